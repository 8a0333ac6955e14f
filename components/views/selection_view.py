"""The card of the selection, and the list of named ones."""

from collections.abc import Callable

import panel as pn

from sharc_viz.charts import Chart
from sharc_viz.figures.coloring import ByCategory, coloring_of
from sharc_viz.palette import NO_VALUE

from ..state.selections import NAMED
from ..state.session import Session
from .chart import chart_view
from .html import Html, fragment, render
from .widgets import segments, stack


def selection_view(session: Session) -> pn.Column:
    explainer = session.explainer

    def card() -> str:
        selection = session.selections.current
        return (
            render("card.html", selection=selection, summary=explainer.summary, reality=explainer.reality)
            if selection
            else ""
        )

    def sed() -> Chart | None:
        return explainer.summary.sed if explainer.summary and session.layout.side == "Selection" else None

    actions = {
        "check": explainer.check,
        "cut": lambda: session.selections.select_where(explainer.summary.cuts.expression, "new"),
    }
    return stack(
        segments(session.selections.param.mode),
        _overview(session),
        _named(session),
        fragment(
            session.jobs,
            card,
            [session.selections.param.current, explainer.param.summary, explainer.param.reality],
            actions,
        ),
        chart_view(session, "Median SED", sed, [explainer.param.summary, session.layout.param.side], 200),
    )


def _overview(session: Session) -> Html:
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
        size = len(selection.rows if selection else catalog)
        return render(
            "selection.html",
            selection=selection,
            size=size,
            mix=mix,
            can_undo=bool(selections.past),
            can_redo=bool(selections.future),
        )

    actions = {
        **{name: getattr(selections, name) for name in ("clear", "invert", "undo", "redo")},
        "where": lambda text: selections.select_where(text),
        "name": lambda text: selections.keep_as(text),
        "only": lambda: data.set_within(selections.required().mask),
    }
    return fragment(
        session.jobs, content, [data.param.catalog, selections.param.current, selections.param.named], actions
    )


def _named(session: Session) -> Html:
    selections = session.selections

    def by_name(action: Callable[..., None]) -> Callable[..., None]:
        def act(name: str, **details: str) -> None:
            names = [each.name for each in selections.named]
            if name in names:  # a quick click can land on one that has just been removed
                action(names.index(name), *details.values())

        return act

    actions = {
        **{verb: by_name(getattr(selections, verb)) for verb in ("recall", "rename", "recolor", "remove")},
        "show": lambda: setattr(session.display, "color_by", NAMED),
    }

    def content() -> str:
        return render("named.html", named=selections.named, are_shown=session.display.color_by == NAMED)

    return fragment(session.jobs, content, [selections.param.named, session.display.param.color_by], actions)
