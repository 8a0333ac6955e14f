"""The open catalog, and the colors that are mapped."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import param

from sharc_viz.catalog.catalog import Catalog
from sharc_viz.catalog.colors import ColorSet
from sharc_viz.errors import SharcError
from sharc_viz.projection.space import ColorSpace

from ..access import Folders
from .jobs import Job, Jobs
from .library import shared_catalog, shared_space


class Data(param.Parameterized):
    space = param.Parameter(None)
    catalog = param.Parameter(None, doc="The catalog of the space.")
    table = param.Parameter(None, doc="Its rows. Selections and columns last for as long as these do.")
    edited = param.Parameter(None, doc="The catalog in the column controls: the open one, or one that lacks bands.")

    def __init__(self, jobs: Jobs, folders: Folders) -> None:
        super().__init__()
        self._jobs, self.folders = jobs, folders
        self.scaling = "percentile"

    def open(self, paths: tuple[Path, ...], options: dict[str, Any] | None = None) -> None:
        """Open files or, given none, the simulated sample. If that fails, the earlier catalog stays open."""

        def read() -> Catalog:
            return shared_catalog(tuple(self.folders.checked(path) for path in paths), options or {})

        self._load(read, None, f"Reading {paths[0].name}" if paths else "Simulating a sample")

    def download(self, fetch: Callable[..., Path], title: str) -> None:
        self._jobs.start(
            "download", lambda job: fetch(progress=job), lambda path: self.open((path,)), f"Downloading {title}"
        )

    def require_space(self) -> ColorSpace:
        if self.space is None:
            raise SharcError("Open a catalog first.")
        return self.space

    def set_roles(self, **roles: Any) -> None:
        catalog = self.edited
        keep_colors = catalog is self.catalog and "bands" not in roles
        self._load(
            lambda: catalog.with_roles(**roles), self.space.color_set if keep_colors else None, "Reading columns"
        )

    def set_colors(self, color_set: ColorSet) -> None:
        catalog = self.edited
        self._load(lambda: catalog, color_set, "Computing colors")

    def set_scaling(self, scaling: str) -> None:
        self.scaling = scaling
        if self.space:
            self._load(lambda: self.catalog, self.space.color_set, "Computing colors")

    def _load(self, read: Callable[[], Catalog], color_set: ColorSet | None, message: str) -> None:
        def work(job: Job) -> ColorSpace:
            catalog = read()
            try:
                return shared_space(catalog, color_set, self.scaling)
            except SharcError as error:
                if self.catalog is not None and catalog.table is self.catalog.table:
                    raise
                job.publish(setattr, self, "edited", catalog)
                raise SharcError(f"{error} Here, choose its bands or type its colors under Colors.") from None

        self._jobs.start("data", work, self.show, message)

    def show(self, space: ColorSpace, *, same_rows: bool = False) -> None:
        self._jobs.notice = None
        catalog = space.catalog
        same_rows = same_rows or (self.catalog is not None and catalog.table is self.catalog.table)
        values = {
            "table": self.table if same_rows else catalog.table,
            "catalog": catalog,
            "edited": catalog,
            "space": space,
        }
        # Param takes any object that it cannot compare for a changed one.
        self.param.update({name: value for name, value in values.items() if value is not getattr(self, name)})
