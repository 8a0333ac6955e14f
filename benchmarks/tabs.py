"""The server's memory after many tabs were used and closed."""

import time
from collections.abc import Iterator

import psutil

from tests.browser.driver import Dashboard, Server

from .browser import chromium
from .harness import Result
from .inputs import real_path

_CLEANUP_S = 25


def run(quick: bool) -> Iterator[Result]:
    first, total = (1, 2) if quick else (5, 50)
    with Server(real_path("sdss_wise"), own_command=True) as server, chromium() as browser:
        process, megabytes = psutil.Process(server.process.pid), []
        for number in range(1, total + 1):
            tab = Dashboard(browser, f"{server.url}?work=new").settled()
            tab.lasso([(0.3, 0.2), (0.6, 0.2), (0.5, 0.6)])
            tab.wait_for_change("#selection-size", "24,062 sources")
            if number % 25 == first:  # closed while its worker trains
                tab.click("NNP")
                tab.page.locator(".job").wait_for()
            tab.page.close()
            if number in (first, total):
                time.sleep(0 if quick else _CLEANUP_S)
                megabytes.append(process.memory_info().rss / 1e6)
        yield Result(
            f"memory after {total} tabs, against after {first}",
            *megabytes[::-1],
            f"{len(process.children())} workers left",
            unit=" MB",
        )
