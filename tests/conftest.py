"""Fixtures of all the Python tests."""
import pytest

from program import ROOT, Program


@pytest.fixture
def lnt(tmp_path):
    """The program, run in an empty folder of its own."""
    return Program(tmp_path)


@pytest.fixture
def shared():
    """The folder of public samples beside the checkout. Only tests/shared uses it."""
    return ROOT.parent / "shared"
