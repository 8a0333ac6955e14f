"""The classifier on the finished map."""

import param

from sharc_viz.classify.classification import Classification, classify_map
from sharc_viz.classify.classifiers import default_voters
from sharc_viz.columns import NO_CATEGORY

from .data import Data
from .jobs import Job, Jobs
from .maps import Maps
from .shelf import Offer, Shelf


class Classifier(param.Parameterized):
    voters = param.Integer(
        100,
        bounds=(1, 300),
        label="Voting neighbors",
        doc="How many labeled neighbors on the map vote on a source's class: more give smoother boundaries.",
    )
    result = param.Parameter(None, doc="The latest classification; None for a catalog without two classes.")

    def __init__(self, jobs: Jobs, data: Data, maps: Maps, shelf: Shelf) -> None:
        super().__init__()
        self._jobs, self._data, self._maps, self._shelf = jobs, data, maps, shelf
        data.param.watch(self._start_over, "catalog")
        maps.param.watch(self._classify, "finished")
        self.param.watch(self._classify, "voters")

    def _start_over(self, *_: object) -> None:
        self._publish(None)
        self.voters = default_voters(int((self._data.space.training_codes != NO_CATEGORY).sum()))

    def _classify(self, *_: object) -> None:
        map, k = self._maps.finished, self.voters
        if map is None or map.space is not self._data.space:
            self._jobs.cancel("classify")
            return

        def work(job: Job) -> Classification | None:
            classification = classify_map(map, k)
            if classification:
                _ = classification.columns, classification.scores  # computed here, off the page's thread
            return classification

        self._jobs.start("classify", work, self._publish)

    def _publish(self, classification: Classification | None) -> None:
        self._shelf.put("Classifier", map(Offer.of, classification.columns) if classification else [])
        self.result = classification
