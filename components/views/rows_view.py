"""The paged table of rows."""

from ..state.rows import Rows
from ..state.session import Session
from .html import Html, fragment, render


def rows_view(session: Session) -> Html:
    rows = Rows(session)

    def content() -> str:
        return render("rows.html", page=rows.page, order=rows.order, is_selection=bool(session.selections.current))

    actions = {
        "turn": lambda by: rows.turn_to(rows.number + int(by)),
        "inspect": lambda row: session.inspector.show(int(row)),
        "sort": lambda position: rows.sort_by(int(position)),
    }
    return fragment(
        session.jobs, content, [rows.param.page], actions, sizing_mode="stretch_both", css_classes=["fills"]
    )
