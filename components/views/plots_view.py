"""The linked plots on the right."""

import panel as pn

from sharc_viz.charts import Chart
from sharc_viz.figures.scene import Scene
from sharc_viz.selection.summary import SELECTED_COLOR

from ..state.plots import ANY_TWO, HISTOGRAM, LinkedPlot, histogram
from ..state.session import Session
from .chart import chart_view
from .html import fragment, render
from .plot import ScenePlot
from .ticks import watch
from .widgets import column_select, line, select, stack


def plots_view(session: Session) -> pn.Column:
    return stack(*(_linked_plot(session, plot) for plot in session.plots), css_classes=["stack", "plots"])


def _linked_plot(session: Session, state: LinkedPlot) -> pn.Column:
    plot, selections = ScenePlot(session, state.name), session.selections
    x, y = (column_select(session.jobs, session.shelf, state.param[axis], label="") for axis in "xy")
    axes = line(x, y)
    changes = [state.param.columns, state.param.kind, selections.param.current, session.layout.param.side]

    def loaded(count: int) -> bool:
        in_view = session.layout.side == "Plots" and state.columns and len(state.columns) == count
        return bool(in_view and len(state.columns[0].values) == len(session.data.catalog))

    def show() -> None:
        axes.visible, y.visible = state.kind in ("Color-color", HISTOGRAM, ANY_TWO), state.kind != HISTOGRAM
        plot.pane.visible = bool(state.columns) and state.kind != HISTOGRAM
        if not loaded(2):
            return plot.show(None)
        first, second = state.columns
        scene = Scene(first, second, session.display.coloring, selections.current and selections.current.rows)
        return plot.show(scene, (state.x, state.y, state.kind, id(session.data.table), first.known_count))

    def chart() -> Chart | None:
        return (
            histogram(state.columns[0], selections.current and selections.current.rows, SELECTED_COLOR)
            if loaded(1)
            else None
        )

    def select_range(low: float, high: float) -> None:
        (column,) = state.columns
        selections.select((column.values >= low) & (column.values <= high), f"{low:.4g} ≤ {column.title} ≤ {high:.4g}")

    def hint() -> str:
        return render("plot_hint.html", plot=state, catalog=session.data.catalog)

    show()
    watch([*changes, session.display.param.coloring], show)
    return pn.Column(
        select(state.param.kind, label="", description=None),
        axes,
        plot.pane,
        chart_view(session, f"{state.name} histogram", chart, changes, 270, select_range),
        fragment(session.jobs, hint, changes[:2], {"match": lambda: session.matcher.provide(state.x)}),
        sizing_mode="stretch_width",
        margin=0,
        css_classes=["linked"],
    )
