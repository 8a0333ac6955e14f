"""Remakes the pictures in assets/. Run `python -m docs.screenshots` with SHARC_VIZ_TEST_DATA set."""

from benchmarks.browser import chromium
from benchmarks.inputs import real_path
from tests.browser.driver import ROOT, Dashboard, Server


def save(tab: Dashboard, name: str) -> None:
    tab.settled().page.mouse.move(700, 20)
    tab.page.wait_for_timeout(1500)
    tab.page.screenshot(path=ROOT / "assets" / f"{name}.png")


def main() -> None:
    with Server(real_path("sdss_wise")) as server, chromium() as browser:
        tab = Dashboard(browser, server.url, device_scale_factor=1.5, color_scheme="dark").settled()
        save(tab, "dashboard")


if __name__ == "__main__":
    main()
