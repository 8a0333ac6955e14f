"""Timing in Chromium: from the user's action to the painted picture."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tests.browser.driver import Dashboard, launch_chromium

_STOPWATCH = Path(__file__).with_name("stopwatch.js").read_text("utf-8")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


def install_stopwatch(tab: Dashboard) -> None:
    tab.page.evaluate(_STOPWATCH)


def paints_after(tab: Dashboard, action: Callable[[], object], quiet_s: float = 1.5) -> list[tuple[str, float]]:
    """Each picture that an action led to, as its layer's name and the seconds since the action."""
    tab.page.evaluate("stopwatch.paints = []")
    action()
    tab.page.wait_for_function(
        "(quiet) => (performance.now() - stopwatch.start) / 1000 - stopwatch.paints.at(-1)?.[1] > quiet",
        arg=quiet_s,
        polling=250,
    )
    return [(name, seconds) for name, seconds in tab.page.evaluate("stopwatch.paints")]
