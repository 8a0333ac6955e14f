"""How soon the map answers a slider, for values that nothing has cached."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from tests.browser.driver import Dashboard, Server

from .browser import chromium, install_stopwatch, paints_after
from .harness import Result
from .inputs import real_path


def run(quick: bool) -> Iterator[Result]:
    with Server(real_path("sdss_wise")) as server, chromium() as browser:
        tab = Dashboard(browser, server.url).settled()
        install_stopwatch(tab)
        paints_after(tab, partial(tab.slide, "alpha", 0.33), quiet_s=3)
        for slider in ("alpha", "k"):
            frames = [
                [
                    seconds
                    for layer, seconds in paints_after(tab, partial(tab.slide, slider, fraction))
                    if layer == "Map points"
                ]
                for fraction in (0.5, 0.2, 0.6, 0.3, 0.4)[: 1 if quick else None]
            ]
            yield Result(f"{slider} slider to first frame, sdss_wise", median(times[0] for times in frames))
            yield Result(
                f"{slider} slider to finished map",
                median(times[-1] for times in frames),
                notes=f"{median(map(len, frames))} frames",
            )
