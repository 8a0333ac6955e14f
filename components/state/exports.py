"""Files for the user to take away."""

from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING

import param

from sharc_viz.catalog.export import export_rows
from sharc_viz.charts import Chart
from sharc_viz.errors import SharcError
from sharc_viz.figures.scene import Scene
from sharc_viz.figures.viewport import Viewport
from sharc_viz.remote.samp import send_table
from sharc_viz.selection.script import python_script

from .jobs import Job, Notice

if TYPE_CHECKING:
    from .session import Session


Picture = Chart | tuple[Scene, Viewport]


class Exports(param.Parameterized):
    figures = param.List([], doc="The names of the plots that have something to show.")
    written = param.Parameter(None, doc="The latest finished file, for the page to hand to the browser.")

    def __init__(self, session: "Session") -> None:
        super().__init__()
        self._session = session
        self._pictures: dict[str, Picture | None] = {}

    def offer_figure(self, name: str, picture: Picture | None) -> None:
        self._pictures[name] = picture
        if (names := [name for name, picture in self._pictures.items() if picture]) != self.figures:
            self.figures = names

    def rows(self, suffix: str, *, selected_only: bool = True) -> None:
        name = "selection" if selected_only and self._session.selections.current else "mapped"
        self.file(name + suffix, self._row_writer(selected_only))

    def send_over_samp(self) -> None:
        session, write = self._session, self._row_writer(selected_only=True)
        name = f"{session.data.catalog.name}: {session.selections.required().recipe}"
        path = Path(mkdtemp(dir=session.scratch), "selection.vot")

        def work(job: Job) -> list[str]:
            write(path)
            return send_table(path, name)

        session.jobs.start(
            "samp", work, lambda names: session.jobs.tell(f"Sent the selection to {', '.join(names)}."), "Sending"
        )

    def script(self) -> None:
        session = self._session
        if session.maps.finished is None:
            raise SharcError("Wait for the map to finish.")
        if session.matcher.joined:
            raise SharcError(
                "These colors use matched bands. Export all rows, and open that file, to get a script for them."
            )
        code = python_script(session.maps.finished, session.selections.current, session.data.options)
        session.jobs.notice = Notice("This script makes the map and the selection again.", code=code)

    def _row_writer(self, selected_only: bool) -> Callable[[Path], None]:
        session = self._session
        if session.maps.finished is None or session.jobs.is_running("classify"):
            raise SharcError("The map is not finished. Wait for it, or move a slider to start it again.")
        selection = session.selections.current if selected_only else None
        catalog = session.data.catalog
        offers = session.shelf.exported()
        settings = session.settings()

        def write(path: Path) -> None:
            columns = [load() for load in offers]
            export_rows(catalog, path, columns, selection and selection.rows, settings=settings)

        return write

    def figure(self, name: str, suffix: str, width_mm: float) -> None:
        picture = self._pictures.get(name)
        simulated = self._session.data.require_space().catalog.simulated

        def write(path: Path) -> None:
            from sharc_viz.figures.draw_chart import save_chart
            from sharc_viz.figures.draw_scene import save_scene

            if picture is None:
                raise SharcError("That plot is empty.")
            if isinstance(picture, Chart):
                save_chart(picture, path, width_mm=width_mm, simulated=simulated)
            else:
                save_scene(picture[0], path, picture[1], width_mm=width_mm, simulated=simulated)

        self.file(name.lower() + suffix, write)

    def file(self, name: str, write: Callable[[Path], object]) -> None:
        """Deliver what `write` puts in a file that is named after the catalog and `name`."""
        catalog = self._session.data.catalog
        stem = "simulated" if catalog.simulated else catalog.name.split(".")[0]
        safe = "".join(letter if letter.isalnum() or letter in "-_.+" else "_" for letter in f"{stem[:80]}_{name}")
        path = Path(mkdtemp(dir=self._session.scratch), safe)

        def work(job: Job) -> Path:
            write(path)
            return path

        self._session.jobs.start(
            f"export {name}", work, lambda path: setattr(self, "written", path), f"Writing {path.name}"
        )
