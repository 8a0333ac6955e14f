"""Cross-matches. Positions go to a service only when the user asks for one of its quantities."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial

import numpy as np
import param

from sharc_viz.catalog.band_search import one_per_filter
from sharc_viz.catalog.catalog import Catalog
from sharc_viz.crossmatch.matching import LARGEST_RADIUS_ARCSEC, match
from sharc_viz.crossmatch.result import Match
from sharc_viz.crossmatch.sources import SOURCES, Source
from sharc_viz.errors import SharcError
from sharc_viz.projection.space import ColorSpace

from .data import Data
from .display import Display
from .jobs import Job, Jobs
from .selections import Selections
from .shelf import Offer, Shelf


class Matcher(param.Parameterized):
    radius_arcsec = param.Number(
        None,
        softbounds=(0.01, LARGEST_RADIUS_ARCSEC),  # the match explains what it refuses
        step=0.1,
        allow_None=True,
        label="Radius (″)",
        doc="How far apart two positions of one source may be. Left empty, it is 1″, and 2″ for AllWISE.",
    )
    selected_only = param.Boolean(
        False, label="Selection only", doc="Look up only the selected sources, if there are any."
    )
    one_to_one = param.Boolean(False, label="One to one", doc="Give each counterpart to its closest source alone.")
    limited = param.Boolean(
        True,
        label="Where valid",
        doc="Keep Gaia's parameters to stars, and Galaxy Zoo's fractions to 0.001 < z < 0.25.",
    )
    matches = param.Dict({}, doc="The finished ones, by their source's key, with the latest last.")

    def __init__(self, jobs: Jobs, data: Data, shelf: Shelf, display: Display, selections: Selections) -> None:
        super().__init__()
        self._jobs = jobs
        self._data = data
        self._shelf = shelf
        self._selections = selections
        self._provides = True
        self._pending: dict[str, Source] = {}
        self.joined: list[str] = []  # the matches whose columns have become the catalog's own
        data.param.watch(self._start_over, "table")
        data.param.watch(self._restate, "catalog")
        self.param.watch(self._restate, "limited")
        display.param.watch(lambda event: self.provide(event.new) if self._provides else None, "color_by")
        jobs.param.watch(self._drop_unfinished, "statuses")

    def _start_over(self, *_: object) -> None:
        self.matches, self.joined = {}, []
        for key in list(self._pending):
            self._jobs.cancel(f"match {key}")

    def _title(self, source: Source) -> str:
        return f"Simulated {source.title}" if self._data.catalog and self._data.catalog.simulated else source.title

    def on_request(self) -> dict[str, dict[str, str]]:
        """The quantities that a match would bring, as labels and column keys by group."""
        if not self._data.catalog or self._data.catalog.positions is None:
            return {}
        return {
            self._title(source): {
                quantity.label: source.column_name(quantity) for quantity in source.quantities if quantity.offered
            }
            for source in SOURCES.values()
            if source.key not in self.matches and any(quantity.offered for quantity in source.quantities)
        }

    @contextmanager
    def unasked(self) -> Iterator[None]:
        """While the colors are set by something other than the user, they start no match."""
        self._provides = False
        try:
            yield
        finally:
            self._provides = True

    def provide(self, key: str) -> None:
        """Start the match that brings a column, unless it is here or on its way."""
        for source in SOURCES.values():
            if key in map(source.column_name, source.quantities) and source.key not in self.matches | self._pending:
                self.run(source)

    def run(self, source: Source, rows: np.ndarray | None = None) -> None:
        catalog = self._data.require_space().catalog
        selection = self._selections.current
        rows = selection.rows if rows is None and selection and self.selected_only else rows
        run = partial(
            match, catalog, source, self.radius_arcsec, rows=rows, one_to_one=self.one_to_one, limited=self.limited
        )

        def work(job: Job) -> Match:
            return run(progress=job, on_chunk=lambda so_far: job.publish(self._offer, so_far, False))

        def done(found: Match) -> None:
            del self._pending[source.key]
            self.keep(found)
            self._jobs.tell(" ".join(found.notes))

        self._jobs.start(f"match {source.key}", work, done, f"Matching {self._title(source)}")
        self._pending[source.key] = source

    def keep(self, found: Match) -> None:
        self.matches = {key: other for key, other in self.matches.items() if key != found.source.key} | {
            found.source.key: found
        }
        self._offer(found, True)

    def _offer(self, found: Match, is_finished: bool) -> None:
        shown = {name: quantity.label for name, quantity in found.quantities.items()}
        offers = [Offer(name, label, cache(partial(found.column, name))) for name, label in shown.items()]
        exported = [partial(found.exported, name) for name in found.exported_names] if is_finished else []
        self._shelf.put(found.title, offers, exported)

    def _drop_unfinished(self, *_: object) -> None:
        """After a failure or a cancel: half a column must not pass for a whole one."""
        for key in [key for key in self._pending if not self._jobs.is_running(f"match {key}")]:
            source = self._pending.pop(key)
            if key in self.matches:
                self._offer(self.matches[key], True)
            else:
                self._shelf.put(self._title(source), [])

    def _restate(self, *_: object) -> None:
        for found in list(self.matches.values()):
            self.keep(replace(found, catalog=self._data.catalog, limited=self.limited))

    def use_as_bands(self, key: str) -> None:
        """Make a match's columns the catalog's own, and guess the bands again."""
        found, catalog, scaling = self.matches[key], self._data.catalog, self._data.scaling

        def work(job: Job) -> ColorSpace:
            return ColorSpace(with_match(catalog, found), scaling=scaling)

        def done(space: ColorSpace) -> None:
            self.joined = [*self.joined, key]
            self._data.show(space, table=self._data.table)

        self._jobs.start("data", work, done, "Computing colors")


def with_match(catalog: Catalog, found: Match) -> Catalog:
    """The catalog with the counterparts' columns, and as further bands those of them that most matches have."""
    roles = {role: getattr(catalog.roles, role) or "" for role in ("id", "ra", "dec", "label", "redshift")}
    joined = Catalog(found.joined_table(catalog.table), **roles)
    filters = {catalog.band(column).filter for column in catalog.roles.bands}
    added = [
        band.column
        for band in one_per_filter(
            band for band in joined.bands.values() if band.column not in catalog.table.schema.names
        )
        if band.filter not in filters
        and len(found.rows)
        and np.isfinite(joined.magnitudes(band.column)[found.rows]).mean() >= 0.9
    ]
    if not added:
        raise SharcError(f"{found.title} adds no band that {catalog.name} lacks and that nine in ten matches have.")
    return joined.with_roles(bands=[*catalog.roles.bands, *added])
