"""Remakes the pictures in assets/. Run `python -m docs.screenshots` with SHARC_VIZ_TEST_DATA set."""

from benchmarks.browser import chromium
from benchmarks.harness import private_home
from benchmarks.inputs import real_path
from tests.browser.driver import ROOT, Dashboard, Server


def save(tab: Dashboard, name: str) -> None:
    tab.settled().page.mouse.move(700, 20)
    tab.page.wait_for_timeout(2000)
    tab.page.screenshot(path=ROOT / "assets" / f"{name}.png")


def main() -> None:
    with private_home(), Server(real_path("sdss_wise")) as server, chromium() as browser:
        tab = Dashboard(browser, server.url, device_scale_factor=1.5, color_scheme="dark").settled()
        tab.click("Plots")
        tab.page.locator(".linked select").nth(3).select_option("Color-color")
        tab.page.locator(".linked select").nth(4).select_option(label="g−z")
        tab.page.locator(".linked select").nth(5).select_option(label="z−W1")
        save(tab, "dashboard")

        tab.page.get_by_label("Switch theme").click()
        tab.click("Selection")
        tab.choose("Color by", "Redshift")
        tab.lasso([(0.24, 0.42), (0.27, 0.27), (0.38, 0.17), (0.5, 0.2), (0.49, 0.33), (0.37, 0.41), (0.29, 0.48)])
        tab.click("Test it")
        tab.page.locator("#verdict").wait_for()
        save(tab, "explain")

        tab.click("Clear")
        tab.choose("Color by", "Class")
        tab.click("Guided")
        tab.wait_for_text(".map-title .fragment", "guided")
        tab.click("Compare")
        tab.page.locator("#projections tr[data-name=SLMDS]").get_by_text("right").click()
        tab.wait_for_text("#projections tr[data-name=SLMDS]", "0.9")
        tab.page.locator("#projections tr[data-name=LMDS]").get_by_text("right").click()
        save(tab, "compare")


if __name__ == "__main__":
    main()
