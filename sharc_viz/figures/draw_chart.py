"""A chart on Matplotlib axes."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from ..charts import Chart
from .paper import WIDTHS_MM, journal_figure, plain_log_ticks

_LINE_FORMATS = {"line": "-", "dashed": "--", "marked": "o-"}


def save_chart(
    chart: Chart,
    path: Path | str,
    *,
    width_mm: float = WIDTHS_MM["one column"],
    simulated: bool = False,
    overwrite: bool = False,
) -> None:
    aspect = 0.75 if width_mm < 120 else 0.45
    with journal_figure(path, width_mm, aspect, simulated=simulated, overwrite=overwrite) as figure:
        draw_chart(figure.add_subplot(), chart)


def draw_chart(axes: Axes, chart: Chart) -> None:
    handles, names = [], []
    for series in chart.series:
        if series.band is not None:
            axes.fill_between(series.x, *series.band, color=series.color, alpha=0.18, linewidth=0)
        handle = (
            axes.stairs(series.y, series.x, color=series.color, fill=True, alpha=0.65)
            if series.style == "bars"
            else axes.plot(series.x, series.y, _LINE_FORMATS[series.style], color=series.color, markersize=2.5)[0]
        )
        if series.name:
            handles.append(handle)
            names.append(series.name)
    for name, title, log, flipped in [
        ("x", chart.x_title, chart.log_x, chart.flipped_x),
        ("y", chart.y_title, chart.log_y, chart.flipped_y),
    ]:
        axis = getattr(axes, f"{name}axis")
        axes.update({f"{name}label": title} | ({f"{name}scale": "log"} if log else {}))
        if log:
            plain_log_ticks(axis, tuple(np.log10(axis.get_view_interval())))
        axis.set_inverted(flipped)
    if names:
        axes.legend(handles, names, handletextpad=0.6)
