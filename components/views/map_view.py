"""The main map, with its readouts above and its legend below."""

from collections.abc import Callable
from html import escape
from typing import Any

import numpy as np
import panel as pn
import param

from sharc_viz.figures.coloring import ByCategory, ByDensity, ByValue, Coloring
from sharc_viz.memo import Memo
from sharc_viz.palette import MOST_COLORS, NO_VALUE, ramp
from sharc_viz.projection.maps import METRIC_SAMPLE_ROWS, Map, metric_neighbors
from sharc_viz.projection.network import NETWORK_TITLES

from ..state.session import Session
from ..state.shelf import CLASS
from .html import Html, fragment, render
from .plot import ScenePlot
from .ticks import watch

METRICS = {
    "trustworthiness": ("Trustworthiness", "Near 1, neighbors on the map are also neighbors in color."),
    "continuity": ("Continuity", "Near 1, neighbors in color stay neighbors on the map."),
    "shepard_goodness": ("Shepard", "Near 1, distances on the map rank like distances in color."),
    "distribution_consistency": ("Consistency", "Near 1, each neighborhood on the map holds a single class."),
    "neighborhood_hit": ("Neighbor hit", "The share of a source's neighbors on the map that have its class."),
}


def main_map(session: Session) -> ScenePlot:
    plot = ScenePlot(session, "Map", is_map=True)
    maps = session.maps
    display = session.display

    def show() -> None:
        plot.show(maps.shown and session.map_scene(maps.shown, session.classifier.result), frame_key(maps.shown))

    watch([maps.param.shown, display.param.coloring, display.param.decision_map], show)
    watch([session.classifier.param.result, session.selections.param.current], show)
    return plot


def frame_key(map: Map | None) -> object:
    """Equal for maps that line up, between which the zoom is kept."""
    if map is None:
        return None
    space = map.space
    lines_up = map.title in ("LMDS", "SLMDS", *NETWORK_TITLES.values())
    return id(space.catalog.table), space.color_set, space.scaling_method, len(space), lines_up or id(map)


def titled(
    session: Session, plot: ScenePlot, title: Callable[[], str | None], follows: list[param.Parameter]
) -> pn.Column:
    """A map with its name in the corner."""
    label = fragment(
        session.jobs,
        lambda: escape(title() or ""),
        follows,
        sizing_mode="fixed",
        width=260,
        height=20,
        css_classes=["map-title"],
    )
    return pn.Column(plot.pane, label, sizing_mode="stretch_both", margin=0, css_classes=["titled"])


def readouts_view(session: Session) -> Html:
    readouts = session.readouts

    def content() -> str:
        latest = readouts.latest
        rows = len(latest.map.space.fitted_rows) if latest else 0
        return render(
            "readouts.html",
            metrics=METRICS,
            latest=latest,
            is_current=readouts.is_current,
            neighbors=metric_neighbors(rows),
            sample=METRIC_SAMPLE_ROWS if rows > METRIC_SAMPLE_ROWS else None,
        )

    return fragment(session.jobs, content, [readouts.param.latest, readouts.param.is_current])


def legend_view(session: Session, plot: ScenePlot) -> Html:
    keys: Memo[dict[str, Any]] = Memo(1)  # counting millions of rows again would slow each zoom

    def content() -> str:
        map = session.maps.shown
        if not (plot.scene and plot.raster and map):
            return ""
        if len(plot.scene.x.values) != len(map.positions):
            return ""
        coloring, densest = plot.scene.coloring, plot.raster.densest
        key = keys.get(
            (coloring, map, isinstance(coloring, ByDensity) and densest), lambda: _key(coloring, map.rows, densest)
        )
        return render(
            "legend.html",
            map=map,
            shown=plot.raster.shown,
            no_value=NO_VALUE,
            blank_name="" if isinstance(coloring, ByDensity) else coloring.column.blank,
            **key,
        )

    def select_category(index: str) -> None:
        coloring = session.display.coloring
        if isinstance(coloring, ByCategory):
            name = (*coloring.names, "unknown")[int(index)]
            session.selections.select(
                coloring.column.values == int(index),
                f"{coloring.column.title} is {name}",
                saw_labels=session.display.color_by == CLASS,
            )

    return fragment(session.jobs, content, [plot.param.raster], {"select": select_category})


def _key(coloring: Coloring, rows: np.ndarray, densest: float) -> dict[str, Any]:
    if isinstance(coloring, ByCategory):
        *counts, blank = coloring.counts(rows)
        entries = [
            entry for entry in enumerate(zip(coloring.names, coloring.colors, counts, strict=True)) if entry[1][2]
        ]
        return {
            "bar": None,
            "entries": entries[:MOST_COLORS],
            "more": max(len(entries) - MOST_COLORS, 0),
            "blank": blank,
        }
    if isinstance(coloring, ByValue):
        column = coloring.column
        title = column.title
        colormap = column.colormap
        ticks = column.unplotted(np.linspace(*coloring.limits, 3))
        blank = len(rows) - np.count_nonzero(column.known[rows])
    else:
        title = "Sources per pixel"
        colormap = coloring.colormap
        ticks = np.geomspace(1, densest, 3).round()
        blank = 0
    stops = ", ".join("rgb({:.0f} {:.0f} {:.0f})".format(*color) for color in ramp(colormap)[::17])
    return {"bar": {"title": title, "stops": stops, "ticks": ticks}, "blank": blank}
