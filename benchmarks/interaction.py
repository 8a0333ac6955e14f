"""Lasso, zoom, recolor and start-up in Chromium, against the stock app in `stock_app.py`."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Browser

from sharc_viz.catalog.catalog import read_catalog
from sharc_viz.projection.maps import MapSettings, make_map
from sharc_viz.projection.space import ColorSpace
from tests.browser.driver import Dashboard, Server

from .browser import chromium, install_stopwatch, paints_after
from .harness import Result, peak_memory, seconds
from .inputs import enlarged

_HAS_PICTURE = "() => [...(window.Bokeh?.documents[0]?.all_models ?? [])].some(m => m.data?.image?.length)"
_ANGLES = np.linspace(0, 2 * np.pi, 40, endpoint=False)


def run(quick: bool) -> Iterator[Result]:
    with chromium() as browser:
        for rows in [5000] if quick else [5000, 50_000, 500_000, 3_800_000]:
            path, repeats = enlarged(rows), 1 if quick else 4
            ours, megabytes = _ours(browser, path, repeats)
            stock = _stock(browser, path, repeats)
            for work in stock:
                yield Result(f"{work}, {rows:,} rows", ours.pop(work), stock[work])
            for work, elapsed in ours.items():
                yield Result(f"{work}, {rows:,} rows", elapsed, notes=f"server peak {megabytes:,.0f} MB")
        if not quick:
            yield from _first_start_ever(browser, enlarged(50_000))


def _interactions(tab: Dashboard, repeats: int, quiet_s: float) -> dict[str, float]:
    """The median time to the last picture of points, after a first try that may compile."""

    def lasso(turn: int) -> None:
        tab.lasso(np.column_stack([0.42 + 0.02 * turn + 0.16 * np.cos(_ANGLES), 0.5 + 0.22 * np.sin(_ANGLES)]))

    def zoom(turn: int) -> None:
        frame = tab.frame()
        tab.page.mouse.move(frame["left"] + frame["width"] / 2, frame["top"] + frame["height"] / 2)
        tab.page.mouse.wheel(0, 100 if turn % 2 else -100)

    def recolor(turn: int) -> None:
        tab.choose("Color by", "Class" if turn % 2 else "Redshift")

    def typical(action: Callable[[int], None], turns: int) -> float:
        paints = [paints_after(tab, partial(action, turn), quiet_s) for turn in range(turns)]
        return median(max(delay for layer, delay in each if "backdrop" not in layer) for each in paints[-repeats:])

    install_stopwatch(tab)
    return {
        "recolor": typical(recolor, 2 + repeats + repeats % 2),
        "zoom": typical(zoom, 1 + repeats),
        "lasso": typical(lasso, 1 + repeats),
    }


def _other_features(tab: Dashboard) -> dict[str, float]:
    """Those that the stock app lacks."""

    def card() -> None:
        tab.where("u - g < 0.6")
        tab.wait_for_text("#cuts", "u−g")

    def subclusters() -> None:
        tab.click("Find subclusters")
        tab.page.locator("#subclusters").wait_for()

    def slider() -> None:
        tab.slide("alpha", 0.5)
        tab.page.locator(".readouts[data-current=false]").wait_for()
        tab.settled()

    with TemporaryDirectory() as folder:
        times = {"export the selected rows": seconds(lambda: tab.export("selected", "Parquet", folder))}
    tab.click("Selection")
    tab.click("Clear")
    times["condition to its card"] = seconds(card)
    tab.click("Clumps")
    return times | {"find subclusters": seconds(subclusters), "slider to every row placed and scored": seconds(slider)}


def _ours(browser: Browser, path: Path, repeats: int) -> tuple[dict[str, float], float]:
    started = time.perf_counter()
    with Server(path, own_command=True) as server, peak_memory(server.process.pid) as megabytes:
        tab = Dashboard(browser, f"{server.url}?work=new")
        tab.page.wait_for_function(_HAS_PICTURE, polling=50)
        tab.page.locator(".job", has_text="Sharpening").wait_for(state="detached")
        times = {"command to first sharpened map": time.perf_counter() - started}
        tab.settled()
        times["command to every row placed and scored"] = time.perf_counter() - started
        tab.click("Plots")
        tab.page.locator(".linked select").nth(3).select_option("HR diagram")  # empty, so that both apps draw two plots
        tab.page.wait_for_timeout(3000)
        times |= _interactions(tab, repeats, quiet_s=1)
        times |= _other_features(tab)
        tab.page.close()
    return times, megabytes[0]


def _stock(browser: Browser, path: Path, repeats: int) -> dict[str, float]:
    x, y = make_map(ColorSpace(read_catalog(path)), MapSettings(iterations=0)).positions.T
    rows = pd.read_parquet(path)
    columns = {
        "x": x,
        "y": y,
        "u_g": rows.u - rows.g,
        "g_r": rows.g - rows.r,
        "class": rows["class"].astype("category"),
        "redshift": rows.redshift,
    }
    with TemporaryDirectory() as folder:
        pd.DataFrame(columns).to_parquet(ready := Path(folder, "map.parquet"))
        started = time.perf_counter()
        with Server(ready, app="benchmarks/stock_app.py") as server:
            tab = Dashboard(browser, server.url)
            tab.page.wait_for_function(_HAS_PICTURE, polling=50)
            times = {"command to first sharpened map": time.perf_counter() - started}
            tab.page.wait_for_timeout(3000)
            times |= _interactions(tab, repeats, quiet_s=2)
            tab.page.close()
    return times


def _first_start_ever(browser: Browser, path: Path) -> Iterator[Result]:
    started = time.perf_counter()
    with TemporaryDirectory() as empty, Server(path, own_command=True, env={"NUMBA_CACHE_DIR": empty}) as server:
        tab = Dashboard(browser, f"{server.url}?work=new")
        tab.page.locator(".job").wait_for()
        yield Result("first start ever, to the page with its progress", time.perf_counter() - started)
        tab.page.wait_for_function(_HAS_PICTURE, polling=50)
        yield Result("first start ever, to a map", time.perf_counter() - started)
