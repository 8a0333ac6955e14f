"""What the selection holds."""

import panel as pn

from sharc_viz.figures.coloring import ByCategory, coloring_of
from sharc_viz.figures.palette import NO_VALUE

from ..state.session import Session
from .html import fragment, render
from .widgets import segments, stack


def selection_view(session: Session) -> pn.Column:
    data, selections = session.data, session.selections

    def content() -> str:
        catalog, selection = data.catalog, selections.current
        if catalog is None:
            return ""
        mix = []
        if isinstance(classes := coloring_of(catalog.labels), ByCategory):
            counts = classes.counts(selection.rows if selection else slice(None))
            entries = zip((*classes.names, "Unlabeled"), (*classes.colors, NO_VALUE), counts, strict=True)
            mix = [entry for entry in entries if entry[2]]
        return render(
            "selection.html", selection=selection, size=len(selection.rows if selection else catalog), mix=mix
        )

    summary = fragment(
        session.jobs, content, [data.param.catalog, selections.param.current], {"clear": selections.clear}
    )
    return stack(segments(selections.param.mode), summary)
