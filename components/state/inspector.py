"""The one source that the user has clicked or looked up."""

from base64 import b64encode
from typing import NamedTuple

import numpy as np
import param

from sharc_viz.charts import Chart
from sharc_viz.palette import NO_VALUE
from sharc_viz.projection.space import ColorSpace
from sharc_viz.selection.one_source import find_row, nearest_in_color, sky_links
from sharc_viz.selection.summary import SELECTED_COLOR, sed_chart

from .data import Data
from .jobs import Job, Jobs
from .layout import Layout
from .rows import Exported, table_text
from .shelf import Shelf


class Profile(NamedTuple):
    name: str
    values: dict[str, str]
    probabilities: dict[str, float]
    neighbors: list[tuple[int, str]]
    sed: Chart | None
    position_deg: tuple[float, float] | None  # None for a simulated source, which is not on the sky
    links: dict[str, str]


class Inspector(param.Parameterized):
    row = param.Parameter(None)
    profile = param.Parameter(None)
    cutout = param.String("", doc="A picture of the sky, as a data URL.")

    def __init__(self, jobs: Jobs, data: Data, shelf: Shelf, layout: Layout) -> None:
        super().__init__()
        self._jobs = jobs
        self._data = data
        self._shelf = shelf
        self._layout = layout
        data.param.watch(self._forget, "table", precedence=0)
        shelf.param.watch(self._describe, "groups")

    def _forget(self, *_: object) -> None:
        for lane in ("profile", "cutout", "find"):
            self._jobs.cancel(lane)
        self.param.update(row=None, profile=None, cutout="")

    def show(self, row: int) -> None:
        self._jobs.cancel("cutout")
        self.param.update(row=row, cutout="")
        self._layout.side = "Source"
        self._describe()

    def find(self, text: str) -> None:
        catalog = self._data.require_space().catalog
        self._jobs.start("find", lambda _: find_row(catalog, text), self.show)

    def fetch_cutout(self) -> None:
        position = self.profile.position_deg

        def work(job: Job) -> str:
            from sharc_viz.remote.cutouts import sky_cutout

            return "data:image/jpeg;base64," + b64encode(sky_cutout(position[0], position[1], progress=job)).decode()

        self._jobs.start("cutout", work, lambda url: setattr(self, "cutout", url), "Fetching a cutout")

    def _describe(self, *_: object) -> None:
        space, row, exported = self._data.space, self.row, self._shelf.exported()
        if row is not None and row < len(space.catalog):
            self._jobs.start(
                "profile", lambda _: _profile(space, row, exported), lambda profile: setattr(self, "profile", profile)
            )


def source_name(space: ColorSpace, row: int) -> str:
    """Its id or row number, with its class and redshift where they are known."""
    catalog = space.catalog
    parts = [
        catalog.ids([row])[0] if catalog.roles.id else f"Row {row}",
        *(space.classes[code] for code in [space.codes[row]] if code >= 0),
    ]
    if catalog.redshift and catalog.redshift.known[row]:
        parts.append(f"z = {catalog.redshift.values[row]:.3f}")
    return " · ".join(parts)


def _profile(space: ColorSpace, row: int, exported: Exported) -> Profile:
    catalog, neighbors = space.catalog, nearest_in_color(space, row)
    names, (cells,) = table_text(catalog, exported, np.array([row]))
    derived = dict(zip(names[len(names) - len(exported) :], cells[len(names) - len(exported) :], strict=True))
    probabilities = {
        name.removeprefix("p_"): float(text) for name, text in derived.items() if name.startswith("p_") and text
    }
    position = None
    if catalog.positions and not catalog.simulated and np.isfinite(catalog.positions[0][row]):
        position = float(catalog.positions[0][row]), float(catalog.positions[1][row])
    return Profile(
        source_name(space, row),
        dict(zip(names, cells, strict=True)),
        probabilities,
        [(int(other), source_name(space, other)) for other in neighbors],
        sed_chart(space, {"This source": (np.array([row]), SELECTED_COLOR), "Its neighbors": (neighbors, NO_VALUE)}),
        position,
        sky_links(*position) if position else {},
    )
