"""The top bar: what is open, what is running, and the ways in and out."""

from pathlib import Path

import panel as pn
import param

from sharc_viz.catalog.write import FORMATS

from ..state.exports import Exports
from ..state.session import Session
from .html import Html, fragment, render
from .plot import ScenePlot
from .widgets import segments, stack

_MOST_LISTED_FILES = 300


def summary_view(session: Session) -> Html:
    data = session.data
    return fragment(session.jobs, lambda: render("summary.html", space=data.space), [data.param.space])


def status_view(session: Session) -> Html:
    jobs = session.jobs
    return fragment(
        jobs, lambda: render("status.html", statuses=jobs.statuses), [jobs.param.statuses], {"cancel": jobs.cancel}
    )


def notice_view(session: Session) -> Html:
    jobs = session.jobs
    actions = {"dismiss": lambda: setattr(jobs, "notice", None)}
    return fragment(jobs, lambda: render("notice.html", notice=jobs.notice), [jobs.param.notice], actions)


class OpenMenu(param.Parameterized):
    """A picker for the files under the allowed folders."""

    folder = param.Parameter()

    def __init__(self, session: Session) -> None:
        self._session, self._folders = session, session.data.folders
        super().__init__(folder=self._folders.roots[0])
        actions = {"pick": self._pick, "simulate": lambda: session.data.open(())}
        self.view = fragment(session.jobs, self._content, [self.param.folder], actions)

    def _content(self) -> str:
        entries = self._folders.listing(self.folder)
        return render(
            "open_menu.html",
            folder=self.folder,
            can_go_up=self.folder.parent != self.folder and self._folders.allows(self.folder.parent),
            entries=entries[:_MOST_LISTED_FILES],
            more=max(len(entries) - _MOST_LISTED_FILES, 0),
            roots=[root for root in self._folders.roots if root != self._session.scratch.resolve()],
        )

    def _pick(self, path: str) -> None:
        chosen: Path = self._folders.checked(path)
        if chosen.is_dir():
            self.folder = chosen
        else:
            self._session.data.open((chosen,))


class ExportMenu(param.Parameterized):
    width_mm = param.Selector(
        objects={"One column": 88.0, "Two columns": 180.0}, doc="The width of the figure in a journal: 88 or 180 mm."
    )

    def __init__(self, session: Session, exports: Exports, plot: ScenePlot) -> None:
        super().__init__()
        selections = session.selections

        def figure(suffix: str) -> None:
            if plot.scene and plot.viewport:
                exports.figure(plot.name, plot.scene, plot.viewport, suffix, self.width_mm)

        actions = {
            "rows": lambda suffix, which: exports.rows(suffix, selected_only=which == "selected"),
            "figure": figure,
        }
        self.view: pn.Column = stack(
            fragment(
                session.jobs,
                lambda: render(
                    "export_menu.html", formats=FORMATS, selection=selections.current, catalog=session.data.catalog
                ),
                [selections.param.current, session.data.param.catalog],
                actions,
            ),
            segments(self.param.width_mm),
        )
