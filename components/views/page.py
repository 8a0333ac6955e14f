"""The views, each in its place on the page."""

from base64 import b64encode

import panel as pn

from ..state.session import Session
from . import controls, header
from .classify_view import classify_view, consolidate_view
from .compare_view import compare_view
from .html import STATIC
from .imbalance_view import candidates_view, imbalance_view
from .map_view import legend_view, main_map, readouts_view, titled
from .match_view import match_view
from .plots_view import plots_view
from .rows_view import rows_view
from .selection_view import selection_view
from .source_view import source_view, subclusters_view
from .train_view import train_view
from .transfer import Transfer
from .tune_view import tune_view
from .widgets import Tabs

_DRAWER_HEIGHT = 330


def build_page(session: Session) -> pn.Template:
    pn.extension(raw_css=[(STATIC / "views.css").read_text("utf-8")], respect_explicit_sizing=True)
    transfer = Transfer(session.jobs, session.uploads, session.open)
    plot = main_map(session)
    session.exports.param.watch(lambda event: transfer.download(event.new), "written")
    session.journal.param.watch(lambda event: transfer.name_work(event.new), "id")
    shown = session.maps.param.shown
    maps = pn.Row(
        titled(session, plot, lambda: session.maps.shown and session.maps.shown.title, [shown]),
        sizing_mode="stretch_both",
        margin=0,
    )
    drawers = {
        "Map": None,
        "Rows": lambda: rows_view(session),
        "Match": lambda: match_view(session),
        "Classify": lambda: classify_view(session),
        "Consolidate": lambda: consolidate_view(session),
        "Tune": lambda: tune_view(session),
        "Train": lambda: train_view(session),
        "Compare": lambda: compare_view(session, maps),
        "Imbalance": lambda: imbalance_view(session),
        "Candidates": lambda: candidates_view(session),
    }
    drawer = Tabs(session.layout.param.drawer, drawers, height=_DRAWER_HEIGHT, css_classes=["drawer"])
    side = Tabs(
        session.layout.param.side,
        {
            "Selection": lambda: selection_view(session),
            "Plots": lambda: plots_view(session),
            "Clumps": lambda: subclusters_view(session),
            "Source": lambda: source_view(session),
        },
    )

    # Each view is a root of its own, so that a change in one does not lay out the others again.
    page = pn.Template(
        (STATIC / "page.html").read_text("utf-8"),
        items={
            "summary": header.summary_view(session),
            "status": header.status_view(session),
            "notice": header.notice_view(session),
            "open_menu": header.open_menu(session),
            "export_menu": header.ExportMenu(session).view,
            "transfer": transfer,
            "catalog": controls.catalog_controls(session),
            "colors": controls.color_controls(session),
            "sharpening": controls.sharpening_controls(session),
            "projection": controls.projection_controls(session),
            "classifier": controls.classifier_controls(session),
            "coloring": controls.coloring_controls(session),
            "readouts": readouts_view(session),
            "main_map": maps,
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
