import os
import socket
from pathlib import Path

import pytest

from tests.stand_in import StandIn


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


@pytest.fixture(scope="session", autouse=True)
def apart_from_the_user(tmp_path_factory):
    """No test touches the user's folders or, should it forget its stand-in, a real service."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        patch.setenv("SHARC_VIZ_CACHE", str(folder / "cache"))
        patch.setenv("SHARC_VIZ_HOME", str(folder / "data"))
        for service in ("XMATCH", "VIZIER", "SKYSERVER", "CUTOUTS"):
            patch.setenv(f"SHARC_VIZ_{service}_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/")
        yield


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """A local server in place of all services, with an empty cache."""
    with StandIn() as server:
        for name, value in server.environment(tmp_path / "cache").items():
            monkeypatch.setenv(name, value)
        yield server
