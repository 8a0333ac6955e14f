"""How the points are colored."""

import numpy as np
import param

from sharc_viz.columns import NO_CATEGORY, Column
from sharc_viz.figures.coloring import ByDensity, coloring_of

from .data import Data
from .jobs import Jobs
from .shelf import CLASS, Shelf

DENSITY = "density"


class Display(param.Parameterized):
    color_by = param.String(CLASS, label="Color by", doc="The quantity that gives each source its color.")
    percentiles = param.Range(
        (1.0, 99.0),
        bounds=(0, 100),
        step=0.5,
        label="Color limits (percentiles)",
        doc="Values beyond these percentiles take the end colors, so that outliers do not flatten the scale.",
    )
    decision_map = param.Boolean(
        True, label="Decision map", doc="Tint the map with the class that the classifier gives each spot."
    )
    coloring = param.Parameter(ByDensity())

    def __init__(self, jobs: Jobs, data: Data, shelf: Shelf) -> None:
        super().__init__()
        self._jobs, self._data, self._shelf = jobs, data, shelf
        self._loaded: object = None
        data.param.watch(self._start_over, "table", precedence=1)
        jobs.param.watch(self._stop_waiting, "rested")
        shelf.param.watch(self._load, "groups")
        self.param.watch(self._load, ["color_by", "percentiles"])

    def _start_over(self, *_: object) -> None:
        labels = self._data.catalog.labels
        self.param.update(coloring=coloring_of(labels), color_by=CLASS if labels else DENSITY)

    def _stop_waiting(self, *_: object) -> None:
        """For a column that is gone, and that no job will bring."""
        if self._data.catalog is not None and self.color_by != DENSITY and not self._shelf.get(self.color_by):
            self._start_over()

    def _load(self, *events: object) -> None:
        offer, percentiles, _ = wanted = self._shelf.get(self.color_by), self.percentiles, self.color_by
        if wanted != self._loaded:
            self._loaded = wanted
            rows = len(self._data.catalog or ())
            # Gray, until a column that is still being made arrives.
            awaited = (
                None if self.color_by == DENSITY else Column("", np.full(rows, NO_CATEGORY, np.int8), categories=())
            )
            self._jobs.start(
                "coloring",
                lambda _: coloring_of(offer.load() if offer else awaited, percentiles),
                lambda coloring: setattr(self, "coloring", coloring),
            )
