import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM, Dashboard, Server, launch_chromium


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on the PATH, nor named by SHARC_VIZ_CHROMIUM")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="package")
def wise_server(browser, data):
    with Server(data / "sdss_wise.csv.gz") as server:
        yield server


@pytest.fixture(scope="package")
def sample_server(browser):
    with Server(own_command=True) as server:
        yield server


@pytest.fixture
def open_tab(browser):
    """Opens tabs, and checks at the end that they logged no error and asked for nothing outside the server."""
    tabs = []

    def open_settled(server, work="new", **options):
        address = server.url + ("&" if "?" in server.url else "?") + f"work={work}"
        tabs.append((server, Dashboard(browser, address, **options)))
        return tabs[-1][1].settled()

    yield open_settled
    for server, tab in tabs:
        errors = list(tab.errors)
        tab.page.close()
        assert (errors, tab.outside_requests) == ([], [])
        assert "Traceback" not in server.log, server.log
