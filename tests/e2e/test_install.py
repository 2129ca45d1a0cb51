"""What `cmake --install` and the Debian package give, used away from the checkout."""
import re
import subprocess

import pytest

from program import BINARY, ROOT

BUILD = BINARY.parent


def shell(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True,
                          **options)


def check_installation(prefix):
    program = prefix / "bin/lnt-analyze"
    dataset = prefix / "share/lnt-analyze/datasets/llvm-nightly"
    assert "Regressions" in shell(program, "report", dataset, "--revision", 19, cwd=prefix).stdout
    shell(program, "import", dataset, cwd=prefix)
    mail = shell(program, "digest", "--always", "--to", "team@example.org", cwd=prefix).stdout
    assert "Subject:" in mail
    for path in ("man/man1/lnt-analyze.1", "bash-completion/completions/lnt-analyze",
                 "zsh/vendor-completions/_lnt-analyze", "doc/lnt-analyze/docs/commands.md"):
        assert (prefix / "share" / path).is_file()


def test_the_installed_program_works(tmp_path):
    shell("cmake", "--install", BUILD, "--prefix", tmp_path)
    check_installation(tmp_path)


@pytest.mark.full
def test_the_package_works_and_names_its_libraries(tmp_path):
    shell("cpack", "-B", tmp_path, cwd=BUILD)
    package, = tmp_path.glob("*.deb")
    depends = shell("dpkg-deb", "--field", package, "Depends").stdout
    for library in ("libsqlite3", "libgsl", "libglib", "libgmime", "libcurl"):
        assert library in depends
    shell("dpkg-deb", "--extract", package, tmp_path / "root")
    check_installation(tmp_path / "root/usr")


def test_the_reference_of_commands_is_current():
    written = (BUILD / "manual/commands.md").read_text()
    assert (ROOT / "docs/commands.md").read_text() == written, "run ./dev docs"


@pytest.mark.full
def test_man_pages_render_and_list_the_options_of_help(lnt):
    for page in (BUILD / "manual/man1").glob("lnt-analyze-*.1"):
        shown = shell("man", "--warnings", "-l", page, env={**lnt.env, "LC_ALL": "C"})
        assert shown.stderr == ""
        listing = lnt(*page.stem.split("-")[2:], "--help").split("Options:")[1]
        for option in re.findall(r"^  (--[a-z-]+)", listing, re.M):
            assert option in shown.stdout


COMPLETIONS = [("", "rep", {"report", "replay"}), ("triage", "acc", {"accept"}),
               ("--db x.db report", "--ex", {"--explain"}), ("compare --format", "j", {"json"}),
               ("import", "", set())]


@pytest.mark.parametrize("typed, current, expected", COMPLETIONS)
def test_bash_completes(typed, current, expected):
    script = ('source "$1"; COMP_WORDS=(lnt-analyze $2 "$3"); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))'
              '; _lnt_analyze lnt-analyze "$3"; echo "${COMPREPLY[@]}"')
    offered = shell("bash", "-c", script, "-", BUILD / "manual/lnt-analyze.bash", typed, current)
    assert set(offered.stdout.split()) == expected


@pytest.mark.full
@pytest.mark.parametrize("typed, current, expected", COMPLETIONS)
def test_zsh_completes(typed, current, expected):
    script = ('compadd() { shift; print -l -- "$@" }; words=(lnt-analyze ${=2} "$3");'
              'CURRENT=$#words; source "$1"')
    offered = shell("zsh", "-fc", script, "-", BUILD / "manual/_lnt-analyze", typed, current)
    assert {word for word in offered.stdout.split() if word.startswith(current)} == expected
