"""The views, each in its place on the page."""

from base64 import b64encode

import panel as pn

from ..state.exports import Exports
from ..state.session import Session
from . import controls, header
from .html import STATIC
from .map_view import legend_view, main_map, readouts_view
from .rows_view import rows_view
from .selection_view import selection_view
from .transfer import Transfer
from .widgets import Tabs

_DRAWER_HEIGHT = 330


def build_page(session: Session) -> pn.Template:
    pn.extension(raw_css=[(STATIC / "views.css").read_text("utf-8")], loading_indicator=False)
    transfer = Transfer(session.jobs, session.scratch, session.data.open)
    exports, plot = Exports(session, transfer.download), main_map(session)
    drawer = Tabs({"Map": None, "Rows": lambda: rows_view(session)}, height=_DRAWER_HEIGHT, css_classes=["drawer"])
    drawer.active = "Map"
    side = Tabs({"Selection": lambda: selection_view(session)})
    side.active = "Selection"

    # Each view is a root of its own, so that a change in one does not lay out the others again.
    page = pn.Template(
        (STATIC / "page.html").read_text("utf-8"),
        items={
            "summary": header.summary_view(session),
            "status": header.status_view(session),
            "notice": header.notice_view(session),
            "open_menu": header.OpenMenu(session).view,
            "export_menu": header.ExportMenu(session, exports, plot).view,
            "transfer": transfer,
            "catalog": controls.catalog_controls(session),
            "colors": controls.color_controls(session),
            "sharpening": controls.sharpening_controls(session),
            "projection": controls.projection_controls(session),
            "classifier": controls.classifier_controls(session),
            "coloring": controls.coloring_controls(session),
            "readouts": readouts_view(session),
            "main_map": plot.pane,
            "legend": legend_view(session, plot),
            "drawer_tabs": drawer.bar,
            "drawer": drawer.body,
            "side_tabs": side.bar,
            "side": side.body,
        },
    )
    page.add_variable("page_css", (STATIC / "page.css").read_text("utf-8"))
    page.add_variable(
        "app_favicon", "data:image/svg+xml;base64," + b64encode((STATIC / "logo.svg").read_bytes()).decode()
    )
    return page
