"""Small charts, through HoloViews."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import panel as pn
import param
from bokeh.models import BoxSelectTool, PlainText

from sharc_viz.charts import Chart, Series

from ..state.session import Session
from .plot_style import style_plot
from .ticks import watch

_LONGEST_LEGEND_LINE = 26


def chart_view(
    session: Session,
    name: str,
    chart: Callable[[], Chart | None],
    follows: Iterable[param.Parameter],
    height: int,
    on_range: Callable[[float, float], None] | None = None,
) -> pn.pane.Bokeh:
    """Shows `chart()` whenever a parameter that it `follows` changes, and offers it for export."""
    pane = pn.pane.Bokeh(sizing_mode="stretch_width", height=height, margin=0, visible=False, css_classes=["chart"])

    drawn: Chart | None = None

    def show() -> None:
        nonlocal drawn
        shown = chart()
        if shown and not any(len(series.x) for series in shown.series):
            shown = None
        session.exports.offer_figure(name, shown)
        pane.visible = bool(shown)
        if shown is None or shown is drawn:  # hiding is much quicker than taking a figure apart
            return
        drawn, figure = shown, _figure(shown, height)
        if on_range:
            figure.add_tools(box := BoxSelectTool(dimensions="width", renderers=[]))
            figure.toolbar.active_drag = box
            figure.on_event(
                "selectiongeometry",
                lambda event: event.final and on_range(*sorted(event.geometry[end] for end in ("x0", "x1"))),
            )
        pane.object = figure

    watch(follows, show)
    show()
    return pane


def _figure(chart: Chart, height: int) -> Any:
    import holoviews as hv
    import holoviews.plotting.bokeh

    layers = [layer for series in chart.series if len(series.x) for layer in _layers(hv, series)]
    overlay = hv.Overlay(layers).opts(
        backend="bokeh",
        responsive=True,
        height=height,
        logx=chart.log_x,
        logy=chart.log_y,
        invert_xaxis=chart.flipped_x,
        invert_yaxis=chart.flipped_y,
        legend_position="top",
        padding=0.04,
        shared_axes=False,
        title="",
    )
    plot = hv.renderer("bokeh").get_plot(overlay)
    figure, plot.document = plot.state, None  # or Bokeh's global document keeps every chart for good
    style_plot(figure)
    figure.update(toolbar_location=None, tools=[])
    if sum(len(series.name) for series in chart.series) > _LONGEST_LEGEND_LINE:
        for legend in figure.legend:
            legend.update(orientation="vertical", spacing=0, label_height=14, glyph_height=14)
    figure.xaxis.axis_label = PlainText(chart.x_title)
    figure.yaxis.axis_label = PlainText(chart.y_title)
    return figure


def _layers(hv: Any, series: Series) -> list[Any]:
    x = np.asarray(series.x)
    y = np.asarray(series.y)
    style = {"backend": "bokeh", "color": series.color}
    if series.style == "bars":
        return [hv.Histogram((x, y), label=series.name).opts(alpha=0.65, line_alpha=0, **style)]
    dash = "dashed" if series.style == "dashed" else "solid"
    layers = [hv.Curve((x, y), label=series.name).opts(line_width=1.8, line_dash=dash, **style)]
    if series.band is not None:
        layers.insert(
            0, hv.Area((x, *series.band), vdims=["y", "y2"]).opts(alpha=0.16, line_alpha=0, show_legend=False, **style)
        )
    if series.style == "marked":
        layers.append(hv.Scatter((x, y)).opts(size=5, show_legend=False, **style))
    return layers
