"""Files for the user to take away."""

from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp

from sharc_viz.catalog.export import export_rows
from sharc_viz.errors import SharcError
from sharc_viz.figures.scene import Scene
from sharc_viz.figures.viewport import Viewport

from .jobs import Job
from .session import Session


class Exports:
    """Writes files in jobs, and hands each finished one to `deliver`."""

    def __init__(self, session: Session, deliver: Callable[[Path], None]) -> None:
        self._session, self._deliver = session, deliver

    def rows(self, suffix: str, *, selected_only: bool = True) -> None:
        session = self._session
        if session.maps.finished is None or session.jobs.is_running("classify"):
            raise SharcError("The map is not finished. Wait for it, or move a slider to start it again.")
        selection = session.selections.current if selected_only else None
        catalog, offers, settings = session.data.catalog, session.shelf.exported(), session.settings()

        def write(path: Path) -> None:
            columns = [offer.load() for offer in offers]
            export_rows(catalog, path, columns, selection and selection.rows, settings=settings)

        self.file(f"{'selection' if selection else 'mapped'}{suffix}", write)

    def figure(self, name: str, scene: Scene, viewport: Viewport, suffix: str, width_mm: float) -> None:
        simulated = self._session.data.catalog.simulated

        def write(path: Path) -> None:
            from sharc_viz.figures.draw_scene import save_scene

            save_scene(scene, path, viewport, width_mm=width_mm, simulated=simulated)

        self.file(name + suffix, write)

    def file(self, name: str, write: Callable[[Path], object]) -> None:
        """Deliver what `write` puts in a file that is named after the catalog and `name`."""
        catalog = self._session.data.catalog
        stem = "simulated" if catalog.simulated else catalog.name.split(".")[0]
        safe = "".join(letter if letter.isalnum() or letter in "-_.+" else "_" for letter in f"{stem[:80]}_{name}")
        path = Path(mkdtemp(dir=self._session.scratch), safe)

        def work(job: Job) -> Path:
            write(path)
            return path

        self._session.jobs.start(f"export {name}", work, self._deliver, f"Writing {path.name}")
