"""The classifier on the finished map."""

from collections.abc import Callable

import param

from sharc_viz.catalog.split import HELD_OUT_SHARE
from sharc_viz.classify.classification import Classification, classify_map
from sharc_viz.classify.classifiers import CLASSIFIER_NAMES, ClassifierSettings, default_voters
from sharc_viz.columns import Column
from sharc_viz.projection.maps import Map

from .atlas import MODEL_MAP
from .data import Data
from .jobs import Job, Jobs
from .maps import Maps
from .shelf import Shelf


class Classifier(param.Parameterized):
    kind = param.Selector(
        default="knn",
        objects={name: kind for kind, name in CLASSIFIER_NAMES.items()},
        doc="The rule that turns a place on the map into a class: a vote of neighbors, or a fitted boundary.",
    )
    voters = param.Integer(
        100,
        bounds=(1, 300),
        label="Voting neighbors",
        doc="How many labeled neighbors on the map vote on a source's class: more give smoother boundaries.",
    )
    result = param.Parameter(None, doc="The latest classification; None for a catalog without two classes.")

    def __init__(self, jobs: Jobs, data: Data, maps: Maps, shelf: Shelf) -> None:
        super().__init__()
        self._jobs = jobs
        self._data = data
        self._maps = maps
        self._shelf = shelf
        self.model_columns: list[Column] = []  # what a saved model says, which its own map is shown with
        data.param.watch(self._start_over, "catalog")
        maps.param.watch(self._classify, "finished")
        self.param.watch(self._classify, ["kind", "voters"])

    @property
    def settings(self) -> ClassifierSettings:
        return ClassifierSettings(self.kind, self.voters)

    def recipe(self) -> Callable[[Map], Classification | None]:
        """How to classify a map with the present settings, in a job."""
        settings = self.settings
        return lambda map: None if map.title == MODEL_MAP else classify_map(map, settings)

    def _start_over(self, *_: object) -> None:
        self._publish(None)
        self.voters = default_voters(round(sum(self._data.catalog.classes.values()) * (1 - HELD_OUT_SHARE)))

    def _classify(self, *_: object) -> None:
        map, classify = self._maps.finished, self.recipe()
        if map is None or map.space is not self._data.space:
            self._jobs.cancel("classify")
            return

        def work(job: Job) -> Classification | None:
            classification = classify(map)
            if classification:
                _ = classification.columns, classification.scores  # computed here, off the page's thread
            return classification

        self._jobs.start("classify", work, self._publish, None if self.kind == "knn" else "Classifying")

    def _publish(self, classification: Classification | None) -> None:
        shown = self._maps.finished
        columns = (
            classification.columns
            if classification
            else self.model_columns
            if shown and shown.title == MODEL_MAP
            else []
        )
        self._shelf.add("Classifier", columns)
        self.result = classification
