"""What the selection is, whether it is real, and the subclusters of the map."""

from typing import NamedTuple

import numpy as np
import param

from sharc_viz.columns import NO_CATEGORY, Column
from sharc_viz.errors import SharcError
from sharc_viz.projection.maps import Map
from sharc_viz.selection.reality import check_reality
from sharc_viz.selection.subclusters import find_subclusters
from sharc_viz.selection.summary import Summary, summarize

from .data import Data
from .display import Display
from .jobs import Job, Jobs
from .maps import Maps
from .matcher import Matcher
from .selections import Selections
from .shelf import REDSHIFT, Shelf

_TYPICAL = (REDSHIFT, "gaia_teff", "zoo_spiral", "sdss_redshift", "chang_log_mass")
_CARD_PAUSE_S = 0.35  # the pictures of a new selection come first


class Island(NamedTuple):
    number: int
    size: int
    main_class: str
    class_share: float
    redshift: float


class Explainer(param.Parameterized):
    summary = param.Parameter(None)
    reality = param.Parameter(None)
    subclusters = param.Parameter(None)
    islands = param.List([])

    def __init__(
        self,
        jobs: Jobs,
        data: Data,
        shelf: Shelf,
        maps: Maps,
        display: Display,
        selections: Selections,
        matcher: Matcher,
    ) -> None:
        super().__init__()
        self._jobs = jobs
        self._data = data
        self._shelf = shelf
        self._maps = maps
        self._display, self._selections = display, selections
        data.param.watch(self._forget_islands, "table")
        for cause in (selections.param.current, data.param.space):
            cause.owner.param.watch(self._forget_verdict, cause.name)
        for cause in (selections.param.current, data.param.space, matcher.param.matches, display.param.color_by):
            cause.owner.param.watch(self._summarize, cause.name, precedence=1)

    def _forget_islands(self, *_: object) -> None:
        self._jobs.cancel("subclusters")
        self.param.update(subclusters=None, islands=[])

    def _forget_verdict(self, *_: object) -> None:
        self._jobs.cancel("reality")
        self.param.update(summary=None, reality=None)

    def _summarize(self, *_: object) -> None:
        space, selection = self._data.space, self._selections.current
        if selection is None or not len(selection.rows):
            self._jobs.cancel("summary")
            return
        offers = list(filter(None, map(self._shelf.get, dict.fromkeys([*_TYPICAL, self._display.color_by]))))

        def work(job: Job) -> Summary:
            job.canceled.wait(_CARD_PAUSE_S)
            job(0, "")
            return summarize(
                space, selection.mask, [column for offer in offers if (column := offer.load()).categories is None]
            )

        self._jobs.start("summary", work, lambda summary: setattr(self, "summary", summary))

    def check(self) -> None:
        space = self._data.require_space()
        mask = self._selections.required().mask
        settings = self._maps.settings
        self._jobs.start(
            "reality",
            lambda job: check_reality(space, mask, settings, job),
            lambda found: setattr(self, "reality", found),
            "Testing",
        )

    def find_subclusters(self) -> None:
        if (map := self._maps.finished) is None:
            raise SharcError("Wait for the map to finish.")

        def work(job: Job) -> tuple[Column, list[Island]]:
            column = find_subclusters(map)
            return column, _islands(column, map)

        def done(found: tuple[Column, list[Island]]) -> None:
            self.show_subclusters(*found)
            self._display.color_by = found[0].name

        self._jobs.start("subclusters", work, done, "Finding subclusters")

    def show_subclusters(self, column: Column, islands: list[Island]) -> None:
        self._shelf.add("Subclusters", [column])
        self.param.update(subclusters=column, islands=islands)

    def select_island(self, number: int) -> None:
        self._selections.select(self.subclusters.values == number - 1, f"subcluster {number}")


def _islands(subclusters: Column, map: Map) -> list[Island]:
    space, islands = map.space, []
    for index in range(len(subclusters.categories or ())):
        rows = np.flatnonzero(subclusters.values == index)
        counts = np.bincount(space.codes[rows][space.codes[rows] != NO_CATEGORY])
        main_class = (
            (space.classes[counts.argmax()], float(counts.max() / counts.sum())) if len(counts) else ("", np.nan)
        )
        redshifts = space.catalog.redshift.values[rows] if space.catalog.redshift else np.array([])
        redshifts = redshifts[np.isfinite(redshifts)]
        islands.append(
            Island(index + 1, len(rows), *main_class, float(np.median(redshifts)) if len(redshifts) else np.nan)
        )
    return islands
