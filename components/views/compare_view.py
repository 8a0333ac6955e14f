"""Two maps side by side, the table of projections and the Shepard diagram."""

import panel as pn

from sharc_viz.figures.coloring import ByDensity
from sharc_viz.figures.scene import Scene
from sharc_viz.projection.recipes import OTHER_METHODS, PROJECTIONS

from ..state.session import Session
from .html import fragment, render
from .map_view import METRICS, frame_key, titled
from .plot import ScenePlot
from .ticks import watch
from .widgets import columns


def compare_view(session: Session, beside: pn.Row) -> pn.Row:
    """The drawer. The second map joins the main one in `beside`."""
    comparison, maps, display = session.comparison, session.maps, session.display
    second = ScenePlot(session, "Second map", is_map=True)
    shepard = ScenePlot(session, "Shepard diagram", selects=False)
    second_pane = titled(session, second, lambda: comparison.map and comparison.map.title, [comparison.param.map])
    beside.append(second_pane)

    def show() -> None:
        second_pane.visible = comparison.is_open
        shown = comparison.is_open and comparison.map and comparison.map.space is session.data.space
        scene = session.map_scene(comparison.map, comparison.classification) if shown else None
        second.show(scene, frame_key(comparison.map))

    def show_shepard() -> None:
        if comparison.shepard:
            x, y = comparison.shepard
            shepard.show(Scene(x, y, ByDensity()), comparison.shepard)

    show()
    show_shepard()
    watch(
        [
            comparison.param.is_open,
            comparison.param.map,
            display.param.coloring,
            display.param.decision_map,
            session.selections.param.current,
        ],
        show,
    )
    watch([comparison.param.shepard], show_shepard)

    def table() -> str:
        return render(
            "projections.html",
            names=PROJECTIONS,
            table=comparison.table,
            left=maps.kind,
            right=comparison.kind,
            metrics=METRICS,
        )

    actions = {
        "left": lambda name: maps.show(name) if name in PROJECTIONS else None,
        "right": lambda name: setattr(comparison, "kind", name),
        "score": lambda: comparison.score(["LMDS", "SLMDS", *OTHER_METHODS]),
    }
    shepard.pane.param.update(sizing_mode="fixed", width=270, height=300)
    follows = [comparison.param.table, comparison.param.kind, maps.param.kind]
    return columns(fragment(session.jobs, table, follows, actions, height=300, css_classes=["fills"]), shepard.pane)
