"""The top bar: what is open, what is running, and the ways in and out."""

import time
from functools import partial
from pathlib import Path

import panel as pn
import param

from sharc_viz.catalog.read import CATALOG_SUFFIXES
from sharc_viz.catalog.write import FORMATS
from sharc_viz.fetch.catalogs import SDSS_SIZES, fetch_cpz, fetch_sdss
from sharc_viz.work import WORK_SUFFIX

from ..state.journal import recent_work
from ..state.models import MODEL_SUFFIX
from ..state.session import Session
from .html import Html, fragment, render
from .picker import Picker
from .ticks import watch
from .widgets import button, line, segments, select, stack


def summary_view(session: Session) -> Html:
    data = session.data
    return fragment(
        session.jobs,
        lambda: render("summary.html", space=data.space),
        [data.param.space],
        {"cpz": lambda: data.download(fetch_cpz, "CPz"), "all": lambda: data.set_within(None)},
    )


def status_view(session: Session) -> Html:
    jobs = session.jobs
    return fragment(
        jobs, lambda: render("status.html", statuses=jobs.statuses), [jobs.param.statuses], {"cancel": jobs.cancel}
    )


def notice_view(session: Session) -> Html:
    jobs = session.jobs
    actions = {"dismiss": lambda: setattr(jobs, "notice", None)}
    return fragment(jobs, lambda: render("notice.html", notice=jobs.notice), [jobs.param.notice], actions)


def open_menu(session: Session) -> pn.Column:
    jobs, data = session.jobs, session.data
    size = pn.widgets.IntInput(
        label="Sources",
        description="The size of the SDSS sample.",
        value=50_000,
        start=SDSS_SIZES[0],
        end=SDSS_SIZES[1],
        step=10_000,
        width=100,
        margin=0,
    )
    sdss_tip = "Download a random sample of SDSS DR18 spectra, with AllWISE photometry."
    return stack(
        Picker(
            session, lambda path: session.open((path,)), "open", (*CATALOG_SUFFIXES, MODEL_SUFFIX, WORK_SUFFIX)
        ).view,
        fragment(
            jobs,
            _recent,
            [session.journal.param.id, session.selections.param.named],
            {"restore": lambda path: session.open((Path(path),))},
        ),
        line(
            button(jobs, "Simulated sample", "A made-up catalog with the columns of CPz.", lambda: data.open(())),
            button(
                jobs,
                "Download CPz",
                "The 48,686 sources of Lourens et al., from VizieR.",
                lambda: data.download(fetch_cpz, "CPz"),
            ),
        ),
        line(
            size,
            button(
                jobs,
                "Download an SDSS sample",
                sdss_tip,
                lambda: data.download(partial(fetch_sdss, size.value or 0), "SDSS"),
            ),
        ),
    )


def _recent() -> str:
    def entry(path: Path) -> tuple[Path, str, str, str]:
        _, _, count, catalog, _ = path.name.split(".")
        return path, catalog, count, time.strftime("%d %b %H:%M", time.localtime(path.stat().st_mtime))

    return render("recent.html", recent=[entry(path) for path in recent_work()[:30]])


class ExportMenu(param.Parameterized):
    width_mm = param.Selector(
        objects={"One column": 88.0, "Two columns": 180.0}, doc="The width of the figure in a journal: 88 or 180 mm."
    )

    figure = param.Selector(label="Figure", doc="Which plot to export. It is drawn as it appears on screen.")

    def __init__(self, session: Session) -> None:
        super().__init__()
        exports, selections = session.exports, session.selections

        def list_figures() -> None:
            self.param.figure.objects = exports.figures
            if exports.figures and self.figure not in exports.figures:
                self.figure = exports.figures[0]

        def rows() -> str:
            return render(
                "export_rows.html", formats=FORMATS, selection=selections.current, catalog=session.data.catalog
            )

        watch([exports.param.figures], list_figures)
        save_rows = {"rows": lambda suffix, which: exports.rows(suffix, selected_only=which == "selected")}
        save_figure = {"figure": lambda suffix: exports.figure(self.figure, suffix, self.width_mm)}
        self.view: pn.Column = stack(
            fragment(session.jobs, rows, [selections.param.current, session.data.param.catalog], save_rows),
            line(select(self.param.figure, max_width=125), segments(self.param.width_mm)),
            fragment(session.jobs, lambda: render("export_figure.html"), [], save_figure),
            fragment(
                session.jobs,
                lambda: render("export_work.html"),
                [],
                {"work": session.journal.download, "script": exports.script, "samp": exports.send_over_samp},
            ),
        )
