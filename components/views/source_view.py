"""One source, and the list of subclusters."""

from math import isnan

import panel as pn
import param

from ..state.explainer import Island
from ..state.session import Session
from .chart import chart_view
from .html import Html, fragment, render
from .widgets import stack


def source_view(session: Session) -> pn.Column:
    inspector = session.inspector
    changes = [inspector.param.profile, inspector.param.cutout]
    actions = {
        "find": lambda text: inspector.find(text),
        "cutout": inspector.fetch_cutout,
        "show": lambda row: inspector.show(int(row)),
    }
    return stack(
        fragment(
            session.jobs,
            lambda: render("source.html", source=inspector.profile, cutout=inspector.cutout),
            changes,
            actions,
        ),
        chart_view(session, "Source SED", lambda: inspector.profile and inspector.profile.sed, changes[:1], 190),
        fragment(session.jobs, lambda: render("source_values.html", source=inspector.profile), changes[:1], actions),
    )


class _Order(param.Parameterized):
    field = param.Selector(objects=list(Island._fields))
    descending = param.Boolean(False)


def subclusters_view(session: Session) -> Html:
    explainer, order = session.explainer, _Order()

    def rank(island: Island) -> tuple[bool, object]:
        value = getattr(island, order.field)
        return isinstance(value, float) and isnan(value), value

    def content() -> str:
        islands = sorted(explainer.islands, key=rank, reverse=order.descending)
        colors = explainer.subclusters and explainer.subclusters.colors
        return render(
            "subclusters.html", islands=islands, colors=colors, order=order, searched=explainer.subclusters is not None
        )

    actions = {
        "find": explainer.find_subclusters,
        "select": lambda number: explainer.select_island(int(number)),
        "sort": lambda field: order.param.update(field=field, descending=field == order.field and not order.descending),
    }
    return fragment(
        session.jobs, content, [explainer.param.islands, order.param.field, order.param.descending], actions
    )
