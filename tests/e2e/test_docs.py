"""The manual's examples run, and its links lead somewhere. test_nightly.py runs nightly.sh, and
test_workflow.py the workflow for GitHub."""
import re
import shlex
import subprocess

import pytest

from program import BINARY, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")), ROOT / "CHANGELOG.md",
         ROOT / "datasets/llvm-nightly/README.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def bash(lnt, script, **variables):
    env = {**lnt.env, "PATH": f"{BINARY.parent}:{lnt.env['PATH']}", **variables}
    return subprocess.run(["bash", "-e", "-c", script], cwd=lnt.folder, env=env,
                          capture_output=True, text=True)


def calls(page):
    """The words of each call of the program in a page's examples."""
    text = page.read_text().replace("\\\n", " ")
    for line in re.findall(r"^ *(?:\$ )?(lnt-analyze [a-z-].*)$", text, re.M):
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        call = []
        for word in [*words, ";"]:
            if not set(word) <= set("&|;<>()") or not word:
                call.append(word)
                continue
            if call[:1] == ["lnt-analyze"] and not {"--help", "--version", "--"} & set(call):
                yield call[1:]
            call = []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_use_commands_and_options_that_exist(lnt, page):
    for words in calls(page):
        # The parser stops at the first word that it does not know, so nothing is carried out.
        assert "unknown option --the-end" in lnt.error(*words, "--the-end"), words


def test_the_examples_on_the_shipped_dataset_run(lnt):
    (lnt.folder / "datasets").symlink_to(ROOT / "datasets")
    scripts = [script for page in PAGES for script in blocks(page, "sh")
               if "datasets/" in script and "./dev" not in script]
    assert len(scripts) >= 3
    for script in scripts:
        result = bash(lnt, script)
        assert result.returncode == 0, script + result.stderr


def test_the_page_on_replay_shows_what_its_first_command_prints(lnt):
    page = ROOT / "docs/replay.md"
    (lnt.folder / "datasets").symlink_to(ROOT / "datasets")
    printed = lnt(*shlex.split(blocks(page, "sh")[0])[1:]).splitlines()
    for line in blocks(page, "text")[0].splitlines():
        assert line in printed or line == "..."


def test_the_first_command_of_the_readme_finds_regressions(lnt):
    command = blocks(ROOT / "README.md", "sh")[0].splitlines()[0]
    (lnt.folder / "datasets").symlink_to(ROOT / "datasets")
    assert "\nRegressions\n" in lnt(*shlex.split(command, comments=True)[2:])


def anchors(page):
    """The names by which GitHub links to a page's headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"
    readme = (ROOT / "README.md").read_text()
    for page in (ROOT / "docs").glob("*.md"):
        assert f"(docs/{page.name})" in readme
