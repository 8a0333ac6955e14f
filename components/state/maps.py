"""The sliders, and the map that they ask for."""

import time
from functools import cache

import param

from sharc_viz.projection.maps import Map, MapSettings
from sharc_viz.projection.sharpening import default_k
from sharc_viz.projection.trust import preservation_column

from .atlas import Atlas, Recipe
from .data import Data
from .jobs import Job, Jobs
from .shelf import Offer, Shelf

_PAPER_LARGEST_ALPHA = 0.06
_LARGEST_K = 600
_SMALLEST_RATIO, _USUAL_LARGEST_RATIO = 0.005, 0.2
_DRAG_PAUSE_S = 0.04  # a slider that is still moving starts no work
_FIRST_FRAME_INTERVAL_S = 0.15  # later frames come more slowly: they differ less, and each delays the last


class Maps(param.Parameterized):
    kind = param.String("SLMDS", doc="The name of the main map in the atlas.")
    alpha = param.Number(
        0.02,
        bounds=(0, _PAPER_LARGEST_ALPHA),
        step=0.0005,
        label="Step α",
        doc="How far a source moves in each iteration, in scaled color: longer steps give tighter clumps.",
    )
    k = param.Integer(
        100,
        bounds=(1, _LARGEST_K),
        label="Neighbors k",
        doc="How many neighbors define the local density: fewer give more and smaller clumps.",
    )
    iterations = param.Integer(10, bounds=(0, 20), label="Iterations T", doc="How many steps each source takes.")
    landmark_ratio = param.Number(
        0.08,
        bounds=(_SMALLEST_RATIO, _USUAL_LARGEST_RATIO),
        step=0.005,
        label="Landmark ratio",
        doc="The share of sources that sets the plane of the map; all others are projected onto it.",
    )

    shown = param.Parameter(None, doc="The map on screen, which may be a frame on the way.")
    finished = param.Parameter(None, doc="The map that the settings ask for, or None while it is computed.")

    def __init__(self, jobs: Jobs, data: Data, shelf: Shelf, atlas: Atlas) -> None:
        super().__init__()
        self._jobs = jobs
        self._data = data
        self._shelf = shelf
        self._atlas = atlas
        self._moving_sliders = False
        self.is_adapting = False  # the sliders do not fit the colors yet
        self._last_finished: tuple[str, MapSettings] | None = None
        jobs.param.watch(self._go_back, "statuses")
        data.param.watch(self._space_changed, ["table", "space"])
        self.param.watch(self._slid, ["alpha", "k", "iterations", "landmark_ratio"])

    @property
    def settings(self) -> MapSettings:
        return MapSettings(self.alpha, self.k, self.iterations, self.landmark_ratio)

    def adapt(self) -> None:
        """Set the sliders to what suits the data."""
        if (space := self._data.space) is None:
            return
        self.is_adapting, self.finished = True, None

        def work(job: Job) -> MapSettings:
            k = default_k(len(space.points))
            return MapSettings(space.sharpening(k=k).alpha, k)

        self._jobs.start("map", work, self.use, "Finding neighbors")

    def use(self, settings: MapSettings, kind: str = "SLMDS") -> None:
        """Move the sliders, widening them if need be."""
        rows = len(self._data.space.points)
        self.param.alpha.bounds = (0, max(_PAPER_LARGEST_ALPHA, round(2 * (settings.alpha or 0), 2)))
        self.param.k.bounds = (1, min(max(_LARGEST_K, settings.k or 0), rows - 1))
        self.param.iterations.bounds = (0, max(20, settings.iterations))
        self.param.landmark_ratio.bounds = (_SMALLEST_RATIO, max(_USUAL_LARGEST_RATIO, settings.landmark_ratio))
        self._moving_sliders = True
        try:
            self.param.update(vars(settings) | {"k": min(settings.k or 1, rows - 1)})
        finally:
            self._moving_sliders = False
        self.show(kind)

    def _space_changed(self, *events: param.parameterized.Event) -> None:
        self._last_finished = None
        old, new = self.shown and self.shown.space, self._data.space
        if any(event.name == "table" for event in events):
            self.shown = None
        elif old and (old.color_set, old.scaling_method, len(old)) == (new.color_set, new.scaling_method, len(new)):
            self.show("SLMDS")  # only a role has changed, and the sliders still fit
            return
        self.adapt()

    def _slid(self, *events: param.parameterized.Event) -> None:
        """Show the map that the slider acts on: the others take too long to follow it."""
        if not self._moving_sliders and self._data.space:
            self.show("LMDS" if self.kind == "LMDS" and events[0].name == "landmark_ratio" else "SLMDS")

    def _go_back(self, *_: object) -> None:
        """To the map on screen, if another kind failed or was canceled."""
        if self._last_finished and self.finished is None and not self._jobs.is_running("map"):
            kind, settings = self._last_finished
            if kind != self.kind and settings == self.settings:
                self.show(kind)

    def recipe(self, kind: str) -> Recipe:
        return self._atlas.recipe(kind, self.settings)

    def show(self, kind: str) -> None:
        self._data.require_space()
        recipe, iterations = self.recipe(kind), self.iterations
        self.is_adapting = False

        def work(job: Job) -> Map:
            job.canceled.wait(_DRAG_PAUSE_S)
            next_frame_at, interval_s = 0.0, _FIRST_FRAME_INTERVAL_S
            for frame in recipe(job):
                if time.monotonic() > next_frame_at or frame.settings.iterations == iterations:
                    next_frame_at = time.monotonic() + interval_s
                    interval_s = min(1.6 * interval_s, 1)
                    job.publish(setattr, self, "shown", frame)
            return frame

        self._jobs.start("map", work, self._finish, "Sharpening" if kind == "SLMDS" else f"Projecting with {kind}")
        self.param.update(kind=kind, finished=None)

    def _finish(self, map: Map) -> None:
        trained = self._atlas.network
        columns = [*map.columns, *([trained.errors] if trained and trained.map is map else [])]
        preservation = Offer("preservation", "Neighborhood preservation", cache(lambda: preservation_column(map)))
        self._shelf.add("Map", columns, [preservation])
        self._last_finished = self.kind, self.settings
        self.finished = map
