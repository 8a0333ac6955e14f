"""The quality of the finished map, beside that of the unsharpened one."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import param

from sharc_viz.classify.classification import Classification, classify_map
from sharc_viz.memo import Memo
from sharc_viz.projection.maps import Map, MapSettings, make_map
from sharc_viz.projection.space import FEWEST_ROWS

from .classifier import Classifier
from .jobs import Job, Jobs
from .maps import Maps

Metrics = dict[str, float | None]


class Measured(NamedTuple):
    map: Map
    metrics: Metrics
    unsharpened: Metrics
    test_rows: int


class Readouts(param.Parameterized):
    latest = param.Parameter(None)
    is_current = param.Boolean(False, doc="Whether the numbers belong to the map that the settings ask for.")

    def __init__(self, jobs: Jobs, maps: Maps, classifier: Classifier) -> None:
        super().__init__()
        self._jobs, self._maps, self._classifier = jobs, maps, classifier
        self._unsharpened: Memo[Metrics] = Memo(1)
        maps.param.watch(self._expire, "finished")
        classifier.param.watch(self._expire, ["kind", "voters"])
        classifier.param.watch(self._measure, "result", onlychanged=False)

    def _expire(self, *_: object) -> None:
        self._jobs.cancel("readouts")
        self.is_current = False

    def _measure(self, *_: object) -> None:
        map, classification, settings = self._maps.finished, self._classifier.result, self._classifier.settings
        if map is None or (classification and classification.map is not map):
            return
        if np.isfinite(map.positions[map.space.fitted_rows, 0]).sum() < FEWEST_ROWS:
            self.param.update(latest=None, is_current=True)  # a model that could place next to nothing
            return

        def measure_unsharpened() -> Metrics:
            plain = make_map(map.space, MapSettings(iterations=0, landmark_ratio=map.settings.landmark_ratio))
            return _metrics(plain, classify_map(plain, settings), map.guided)

        def work(job: Job) -> Measured:
            metrics = _metrics(map, classification, map.guided)
            job(0.5, "")
            unsharpened = self._unsharpened.get(
                (map.space, map.settings.landmark_ratio, map.guided, settings), measure_unsharpened
            )
            return Measured(map, metrics, unsharpened, classification.scores.rows if classification else 0)

        self._jobs.start("readouts", work, lambda measured: self.param.update(latest=measured, is_current=True))


def _metrics(map: Map, classification: Classification | None, held_out_only: bool) -> Metrics:
    return asdict(map.quality(held_out_only=held_out_only)) | {
        "accuracy": classification.scores.accuracy.value if classification else None
    }
