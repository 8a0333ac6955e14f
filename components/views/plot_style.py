"""The look of Bokeh plots. Their ground is transparent and their ink a middle gray, so they suit both themes."""

from typing import Any

import numpy as np
from bokeh import models

from sharc_viz.columns import Column
from sharc_viz.figures.viewport import percentile_range

INK = "#7a8494"
_TEXT = {"text_color": INK, "text_font": "Inter, system-ui, sans-serif", "text_font_size": "11px"}
_TOOLBAR = (
    ":host(.bk-inner) { background: none; opacity: 1; --icon-color: var(--muted); } .bk-divider { display: none; }"
)


def style_plot(plot: Any, *, axes: bool = True) -> None:
    plot.update(
        background_fill_color=None, border_fill_color=None, outline_line_color=None, min_border=6 if axes else 0
    )
    plot.update(toolbar_location="right", toolbar_inner=True, context_menu=None)
    plot.stylesheets = ["* { --outline-width: 0 !important; }"]  # or a click leaves a frame around it
    plot.toolbar.update(logo=None, autohide=axes, stylesheets=[_TOOLBAR])
    for grid in plot.grid:
        grid.update(grid_line_color=INK, grid_line_alpha=0.14, visible=axes)
    for legend in plot.legend:
        legend.update(
            background_fill_color=None, border_line_color=None, padding=0, margin=0, spacing=8, click_policy="none"
        )
        legend.update(**{f"label_{name}": value for name, value in _TEXT.items()})
    for axis in plot.axis:
        axis.update(
            visible=axes,
            axis_line_color=INK,
            axis_line_alpha=0.5,
            major_tick_line_color=INK,
            major_tick_in=0,
            major_tick_out=3,
            minor_tick_line_color=None,
            axis_label_standoff=3,
            axis_label_text_font_style="normal",
            **{f"{part}_label_{name}": value for part in ("axis", "major") for name, value in _TEXT.items()},
        )


def label_axes(plot: Any, x: Column, y: Column) -> None:
    """Titles and ticks for two columns. Logarithmic ones are plotted as powers of ten, and labeled as values."""
    for axis, column in [(plot.xaxis[0], x), (plot.yaxis[0], y)]:
        axis.axis_label = models.PlainText(column.title)  # or Bokeh would typeset what lies between dollar signs
        names = dict(enumerate(column.categories or ()))
        axis.major_label_overrides = {place: models.PlainText(name) for place, name in names.items()}
        if column.log:
            low, high = np.floor(percentile_range(column.plotted, (0, 100))).astype(int)
            steps = (1,) if high - low > 3 else (1, 2, 5) if high - low > 1 else (1, 2, 3, 4, 6)
            axis.ticker = [np.log10(step) + power for power in range(low, high + 2) for step in steps]
            axis.formatter = models.CustomJSTickFormatter(code="return String(Number((10 ** tick).toPrecision(2)))")
        else:
            axis.ticker = list(names) or models.BasicTicker(desired_num_ticks=5)
            axis.formatter = models.BasicTickFormatter()
