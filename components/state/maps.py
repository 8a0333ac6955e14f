"""The sliders, and the map that they ask for."""

import time

import param

from sharc_viz.projection.maps import Map, MapSettings, map_frames
from sharc_viz.projection.sharpening import default_k

from .data import Data
from .jobs import Job, Jobs
from .shelf import Offer, Shelf

_PAPER_LARGEST_ALPHA = 0.06
_LARGEST_K = 600
_DRAG_PAUSE_S = 0.04  # a slider that is still moving starts no work
_FIRST_FRAME_INTERVAL_S = 0.15  # later frames come more slowly: they differ less, and each delays the last


class Maps(param.Parameterized):
    kind = param.Selector(
        default="SLMDS",
        objects=["LMDS", "SLMDS"],
        label="Projection",
        doc="LMDS projects the colors as they are; SLMDS first pulls sources toward their density peaks.",
    )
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
        bounds=(0.005, 0.2),
        step=0.005,
        label="Landmark ratio",
        doc="The share of sources that sets the plane of the map; all others are projected onto it.",
    )

    shown = param.Parameter(None, doc="The map on screen, which may be a frame on the way.")
    finished = param.Parameter(None, doc="The map that the settings ask for, or None while it is computed.")

    def __init__(self, jobs: Jobs, data: Data, shelf: Shelf) -> None:
        super().__init__()
        self._jobs, self._data, self._shelf = jobs, data, shelf
        self._adapting = False
        data.param.watch(self._space_changed, ["table", "space"])
        self.param.watch(self._compute, ["kind", "alpha", "k", "iterations", "landmark_ratio"])

    @property
    def settings(self) -> MapSettings:
        return MapSettings(self.alpha, self.k, self.iterations, self.landmark_ratio)

    def adapt(self) -> None:
        """Set the sliders to what suits the data."""
        if (space := self._data.space) is None:
            return
        self.finished = None

        def work(job: Job) -> MapSettings:
            k = default_k(len(space.points))
            return MapSettings(space.sharpening(k=k).alpha, k)

        self._jobs.start("map", work, self.use, "Finding neighbors")

    def use(self, settings: MapSettings) -> None:
        """Move the sliders, widening them if need be."""
        rows = len(self._data.space.points)
        self._adapting = True
        self.param.alpha.bounds = (0, max(_PAPER_LARGEST_ALPHA, round(2 * (settings.alpha or 0), 2)))
        self.param.k.bounds = (1, min(max(_LARGEST_K, settings.k or 0), rows - 1))
        self.param.iterations.bounds = (0, max(20, settings.iterations))
        self.param.update(vars(settings) | {"k": min(settings.k or 1, rows - 1)})
        self._adapting = False
        self._compute()

    def _space_changed(self, *events: param.parameterized.Event) -> None:
        old, new = self.shown and self.shown.space, self._data.space
        if any(event.name == "table" for event in events):
            self.shown = None
        elif old and (old.color_set, old.scaling_method, len(old)) == (new.color_set, new.scaling_method, len(new)):
            self._compute()  # only a role has changed, and the sliders still fit
            return
        self.adapt()

    def _compute(self, *_: object) -> None:
        if self._adapting or not self._data.space:
            return
        space = self._data.space
        settings = (
            self.settings if self.kind == "SLMDS" else MapSettings(iterations=0, landmark_ratio=self.landmark_ratio)
        )
        self.finished = None

        def work(job: Job) -> Map:
            job.canceled.wait(_DRAG_PAUSE_S)
            next_frame_at, interval_s = 0.0, _FIRST_FRAME_INTERVAL_S
            for frame in map_frames(space, settings, job):
                if time.monotonic() > next_frame_at or frame.settings.iterations == settings.iterations:
                    next_frame_at, interval_s = time.monotonic() + interval_s, min(1.6 * interval_s, 1)
                    job.publish(setattr, self, "shown", frame)
            return frame

        self._jobs.start("map", work, self._finish, "Sharpening" if settings.iterations else "Projecting")

    def _finish(self, map: Map) -> None:
        self._shelf.put("Map", [Offer.of(column) for column in map.columns])
        self.finished = map
