import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real catalogs, which the project does not ship."""
    folder = os.environ.get("SHARC_VIZ_TEST_DATA")
    if not folder:
        pytest.skip("SHARC_VIZ_TEST_DATA does not point at the real catalogs")
    return Path(folder).resolve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where everything is meant to be installed, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("SHARC_VIZ_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skips are not allowed here: {report.longrepr}"
    return report
