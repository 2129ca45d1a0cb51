"""The build enforces which folders may use which."""
import json
import pathlib
import shlex

import pytest

from program import BINARY, ROOT


def can_include(folder, header):
    """Whether the header is on the include path of the folder's sources."""
    sources = json.loads((BINARY.parent / "compile_commands.json").read_text())
    source = next(one for one in sources if one["file"].startswith(f"{ROOT / folder}/"))
    paths = [word for word in shlex.split(source["command"]) if word.startswith("-I")]
    return any(pathlib.Path(source["directory"], path[2:], header).exists() for path in paths)


@pytest.mark.parametrize("folder, header, allowed", [
    ("report", "engine/view.h", True),
    ("report", "analysis/stats/statistics.h", False),
    ("report", "store/store.h", False),
    ("digest", "analysis/detector.h", False),
    ("engine", "analysis/detector.h", True),
    ("analysis", "store/store.h", False),
    ("model", "engine/view.h", False),
])
def test_a_folder_includes_only_those_that_it_names(folder, header, allowed):
    assert (ROOT / header).exists()
    assert can_include(folder, header) == allowed
