"""The open catalog, and the colors that are mapped."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import param

from sharc_viz.catalog.catalog import Catalog
from sharc_viz.catalog.colors import ColorSet
from sharc_viz.catalog.table import SourceTable
from sharc_viz.errors import SharcError
from sharc_viz.projection.scaling import DEFAULT_SCALING
from sharc_viz.projection.space import ColorSpace
from sharc_viz.work import fingerprint

from ..access import Folders
from .jobs import Job, Jobs, Notice
from .library import shared_catalog, shared_space


class Data(param.Parameterized):
    space = param.Parameter(None)
    catalog = param.Parameter(None, doc="The catalog of the space.")
    table = param.Parameter(None, doc="Its rows. Selections and columns last for as long as these do.")
    edited = param.Parameter(None, doc="The catalog in the column controls: the open one, or one that lacks bands.")

    def __init__(self, jobs: Jobs, folders: Folders) -> None:
        super().__init__()
        self._jobs, self.folders = jobs, folders
        self.scaling = DEFAULT_SCALING
        self.options: dict[str, Any] = {}  # with which the table was read
        self.given: Catalog | None = None  # by a notebook, and in no file
        self.is_restored = False  # it came with saved work
        self._pending_notice: str | None = None

    def open(self, paths: tuple[Path, ...], options: dict[str, Any] | None = None) -> None:
        """Open files or, given none, the simulated sample. If that fails, the earlier catalog stays open."""
        options = options or {}

        def read() -> Catalog:
            catalog = shared_catalog(tuple(self.folders.checked(path) for path in paths), options)
            fingerprint(catalog.table)
            return catalog

        self._load(read, None, f"Reading {paths[0].name}" if paths else "Simulating a sample", options)

    def adopt(self, catalog: Catalog) -> None:
        """Open a catalog that has been read already."""
        self._load(lambda: catalog, None, "Computing colors", {})

    def say_when_open(self, warning: str | None) -> None:
        self._pending_notice = warning

    def set_within(self, mask: np.ndarray | None) -> None:
        """Map only the rows of a mask, or all again."""
        space = self.require_space()
        catalog, colors, scaling = space.catalog, space.color_set, space.scaling_method

        def work(job: Job) -> ColorSpace:
            return (
                shared_space(catalog, colors, scaling)
                if mask is None
                else ColorSpace(catalog, colors, scaling=scaling, within=mask)
            )

        self._jobs.start("data", work, self.show, "Computing colors")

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

    def _load(
        self,
        read: Callable[[], Catalog],
        color_set: ColorSet | None,
        message: str,
        options: dict[str, Any] | None = None,
    ) -> None:
        def work(job: Job) -> ColorSpace:
            catalog = read()
            try:
                return shared_space(catalog, color_set, self.scaling)
            except SharcError as error:
                if self.catalog is not None and catalog.table is self.catalog.table:
                    raise
                job.publish(setattr, self, "edited", catalog)
                raise SharcError(f"{error} Here, choose its bands or type its colors under Colors.") from None

        self._jobs.start("data", work, lambda space: self.show(space, options=options), message)

    def show(
        self, space: ColorSpace, *, table: SourceTable | None = None, options: dict[str, Any] | None = None
    ) -> None:
        """`table` is the one that was read, where the catalog has gained columns since; `options` are how."""
        self._jobs.notice = self._pending_notice and Notice(self._pending_notice, is_error=True)
        catalog, self._pending_notice, self.scaling = space.catalog, None, space.scaling_method
        self.is_restored = table is not None and options is not None
        same_rows = self.catalog is not None and catalog.table is self.catalog.table
        table = table or (self.table if same_rows else catalog.table)
        if options is not None or table is not self.table:
            self.options = options or {"table": table.table_name}
        values = {"table": table, "catalog": catalog, "edited": catalog, "space": space}
        # Param takes any object that it cannot compare for a changed one.
        self.param.update({name: value for name, value in values.items() if value is not getattr(self, name)})
