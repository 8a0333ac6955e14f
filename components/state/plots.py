"""The plots beside the map. They share its colors and its selection."""

from dataclasses import replace

import numpy as np
import param

from sharc_viz.charts import Chart, Series
from sharc_viz.columns import Column
from sharc_viz.figures.viewport import framed_range
from sharc_viz.palette import NO_VALUE

from .data import Data
from .jobs import Jobs
from .shelf import REDSHIFT, Shelf

HISTOGRAM, ANY_TWO = "Histogram", "Any two columns"
_STELLAR = {"HR diagram": ("gaia_teff", "gaia_abs_g"), "log g against Teff": ("gaia_teff", "gaia_logg")}
_USUAL_COLORS = "color:u−g", "color:g−r"
_BINS = 60


class LinkedPlot(param.Parameterized):
    kind = param.Selector(
        objects=["Color-color", *_STELLAR, "Sky", HISTOGRAM, ANY_TWO], label="", doc="What this plot shows."
    )
    x = param.String("", label="x", doc="The column along the horizontal axis.")
    y = param.String("", label="y", doc="The column along the vertical axis.")
    columns = param.Parameter(None, doc="The loaded x and, but for a histogram, y. None while one is lacking.")

    def __init__(self, jobs: Jobs, data: Data, shelf: Shelf, name: str, kind: str) -> None:
        super().__init__(name=name, kind=kind)
        self._jobs, self._data, self._shelf = jobs, data, shelf
        self._loaded: object = None
        data.param.watch(self._choose_columns, "space", precedence=1)
        self.param.watch(self._choose_columns, "kind")
        shelf.param.watch(self._load, "groups")
        self.param.watch(self._load, ["x", "y"])

    @property
    def is_stellar(self) -> bool:
        return self.kind in _STELLAR

    def _choose_columns(self, *_: object) -> None:
        if self._data.space is None:
            return
        roles, groups = self._data.catalog.roles, self._shelf.groups
        keys = [offer.key for group in ("Colors", "File") for offer in groups.get(group, [])]
        x, y = _USUAL_COLORS if set(_USUAL_COLORS) <= set(keys) else keys[:2]
        if self.kind == "Sky":
            x, y = f"file:{roles.ra}", f"file:{roles.dec}"
        elif self.kind == HISTOGRAM and roles.redshift:
            x = REDSHIFT
        elif self.kind == ANY_TWO and self._shelf.get(self.x) and self._shelf.get(self.y):
            x, y = self.x, self.y
        self.param.update(dict(zip("xy", _STELLAR.get(self.kind, (x, y)), strict=True)))
        self._load()

    def _load(self, *_: object) -> None:
        kind, offers = wanted = (
            self.kind,
            [self._shelf.get(key) for key in (self.x, self.y)[: 1 if self.kind == HISTOGRAM else 2]],
        )
        if wanted == self._loaded:
            return
        self._loaded = wanted
        if self.columns and len(self.columns[0].values) != len(self._data.catalog):
            self.columns = None

        def work(_: object) -> tuple[Column, ...] | None:
            columns = tuple(offer.load() for offer in offers if offer)
            if len(columns) < len(offers):
                return None
            return (_in_one_piece(columns[0]), replace(columns[1], label="Dec")) if kind == "Sky" else columns

        self._jobs.start(f"load {self.name}", work, lambda columns: setattr(self, "columns", columns))


def _in_one_piece(ra: Column) -> Column:
    """Right ascension with east to the left, and cut where the sky is emptiest: a field at RA 0 stays whole."""
    occupied = np.flatnonzero(np.histogram(ra.values, 360, (0, 360))[0])
    gaps = np.diff(occupied, append=occupied[:1] + 360)
    cut_deg = occupied[gaps.argmax()] + 1 if len(gaps) and gaps.max() > gaps[-1] else 360
    return replace(ra, values=np.where(ra.values >= cut_deg, ra.values - 360, ra.values), label="RA", flipped=True)


def histogram(column: Column, selected: np.ndarray | None, color: str) -> Chart:
    """All rows in gray, behind the selected ones."""
    limits = framed_range(column.plotted)
    edges = column.unplotted(np.linspace(*limits, _BINS + 1))

    def bars(name: str, rows: np.ndarray | slice, color: str) -> Series:
        return Series(name, edges, np.histogram(column.plotted[rows], _BINS, limits)[0], color, "bars")

    series = (
        [bars("", slice(None), color)]
        if selected is None
        else [bars("All", slice(None), NO_VALUE), bars("Selected", selected, color)]
    )
    return Chart(column.title, "Sources", tuple(series), log_x=column.log, flipped_x=column.flipped)
