"""Checks against real clients and public data. They need a release build; `.ci/run` installs the rest."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
os.environ["PATH"] += os.pathsep + "/usr/games"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A skipped test would hide a missing client or missing data, so it counts as failed."""
    report = yield
    if report.skipped:
        report.outcome = "failed"
    return report


@pytest.fixture
def diglot():
    return str(ROOT / "target/release/diglot")


@pytest.fixture
def run_sh(tmp_path):
    """xboard passes a path with a space in another way than one without."""
    link = tmp_path / "run diglot.sh"
    link.symlink_to(ROOT / "run.sh")
    return str(link)


@pytest.fixture
def shared():
    directory = Path(os.environ.get("DIGLOT_SHARED", ROOT.parent / "shared"))
    assert directory.is_dir(), "set DIGLOT_SHARED to the directory of shared test data"
    return directory
