"""Candidates of one class: learned from a labeled catalog, and searched for in a target."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import param

from sharc_viz.catalog.catalog import Catalog
from sharc_viz.errors import SharcError
from sharc_viz.imbalance.candidates import parse_shares, rank_candidates
from sharc_viz.imbalance.ranking import Ranking

from .data import Data
from .display import Display
from .jobs import Job, Jobs
from .library import shared_catalog
from .selections import Selections
from .shelf import Shelf

OPEN = "The open catalog"
_MOST_LISTED = 100


class Prospector(param.Parameterized):
    labeled = param.Selector(objects={OPEN: ()}, label="Learn from", doc="A catalog with spectroscopic classes.")
    target = param.Selector(objects={OPEN: ()}, label="Search in", doc="The catalog to pick from.")
    class_name = param.String("QSO", label="Class", doc="The class to look for.")
    shares = param.String(
        "", label="Its share", doc="How common the class is in the target, such as 5%. Left empty, it is estimated."
    )
    by_purity = param.Selector(
        objects={"By purity": True, "By number": False},
        doc="Ask for a purity, or for as many targets as you can observe.",
    )
    purity = param.Number(
        0.9, bounds=(0.3, 0.99), step=0.01, label="Purity", doc="The share of the list that should be true members."
    )
    count = param.Integer(
        500, softbounds=(1, None), allow_None=True, step=50, label="Targets", doc="How many of the best to take."
    )
    include_known = param.Boolean(
        False,
        label="Also rank sources with spectra",
        doc="To try a search on a catalog in which every source has a class.",
    )
    ranking = param.Parameter(None)
    candidates = param.Parameter(None)

    def __init__(self, jobs: Jobs, data: Data, shelf: Shelf, selections: Selections, display: Display) -> None:
        super().__init__()
        self._jobs = jobs
        self._data = data
        self._shelf = shelf
        self._selections = selections
        self._display = display
        self._opened: list[tuple[Path, ...]] = []
        self._last_labeled: tuple[Path, ...] = ()
        data.param.watch(self._list_catalogs, "catalog", precedence=2)
        self.param.watch(self._choose, ["by_purity", "purity", "count"])

    @property
    def is_on_map(self) -> bool:
        return bool(self.ranking and self._data.catalog and self.ranking.target.table is self._data.table)

    def _list_catalogs(self, *_: object) -> None:
        """Those that this tab has opened, and those beside them."""
        catalog, folders = self._data.catalog, self._data.folders
        self._opened += [catalog.table.paths] if catalog.table.paths else []
        nearby: Sequence[tuple[Path, ...]] = []
        with suppress(SharcError, OSError):
            nearby = [(path,) for path in folders.listing(folders.roots[0]) if path.is_file()][:_MOST_LISTED]
        choices = {OPEN: ()} | {
            paths[0].name: paths for paths in [*self._opened, *nearby] if paths != catalog.table.paths
        }
        self.param.labeled.objects = self.param.target.objects = choices
        earlier = self._last_labeled if not catalog.labels and self._last_labeled in choices.values() else ()
        self.param.update(labeled=earlier, target=())
        self._last_labeled = catalog.table.paths if catalog.labels else self._last_labeled
        if self.is_on_map:
            self._choose()

    def rank(self) -> None:
        opened = self._data.require_space().catalog
        sides = (self.labeled, self.target)
        class_name = self.class_name.strip()
        include_known = self.include_known
        typed = self.shares.strip()
        shares = parse_shares(typed if "=" in typed else f"{class_name}={typed}") if typed else None

        def read(paths: tuple[Path, ...]) -> Catalog:
            return opened if not paths else shared_catalog(tuple(map(self._data.folders.checked, paths)), {})

        def work(job: Job) -> Ranking:
            labeled, target = map(read, sides)
            return rank_candidates(
                labeled,
                None if target is labeled else target,
                class_name,
                shares=shares,
                include_known=include_known,
                progress=job,
            )

        def done(ranking: Ranking) -> None:
            self.ranking = ranking
            self._choose()

        self._jobs.start("candidates", work, done, "Ranking")

    def _choose(self, *_: object) -> None:
        if self.ranking is None:
            return
        wish = {"purity": self.purity} if self.by_purity else {"count": max(self.count or 0, 1)}
        self.candidates = self.ranking.choose(**wish)
        if self.is_on_map:
            mask = np.zeros(len(self.ranking.target), bool)
            mask[self.candidates.rows] = True
            self._shelf.add("Candidates", [self.ranking.probability])
            self._display.color_by = self.ranking.probability.name
            self._selections.select(mask, f"the best {self.ranking.class_name} candidates", "new")

    def open_target(self) -> None:
        self._data.adopt(self.ranking.target)
