"""A classifier fitted on a map's training rows, with its verdict on every row."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..columns import NO_CATEGORY, Column
from ..projection.maps import Map
from ..projection.quality import entropy_nats
from .classifiers import ClassifierSettings, MapClassifier, fit_classifier
from .decision_map import Decisions
from .scores import Scores


@dataclass(frozen=True, eq=False)
class Classification:
    map: Map
    classifier: MapClassifier
    settings: ClassifierSettings = field(default_factory=ClassifierSettings)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """(catalog rows, classes), with NaN for rows that are not on the map."""
        probabilities = np.full((len(self.map.positions), len(self.map.space.classes)), np.nan, np.float32)
        probabilities[self.map.rows] = self.classifier.probabilities(self.map.positions[self.map.rows])
        return probabilities

    @cached_property
    def predicted(self) -> np.ndarray:
        """The class index of each catalog row, and -1 for those that are not on the map."""
        return most_likely(self.probabilities)

    @cached_property
    def decisions(self) -> Decisions:
        return Decisions(self.classifier, self.map.space.classes, self.map.positions[training_rows(self.map)])

    @cached_property
    def test_rows(self) -> np.ndarray:
        return self.map.rows[self.map.space.test_codes[self.map.rows] != NO_CATEGORY]

    @cached_property
    def scores(self) -> Scores:
        """From the held-out rows alone."""
        predicted = self.classifier.probabilities(self.map.positions[self.test_rows]).argmax(axis=1)
        return Scores.of(self.map.space.codes[self.test_rows], predicted, self.map.space.classes)

    @cached_property
    def columns(self) -> list[Column]:
        return prediction_columns(self.probabilities, self.map.space.classes)


def training_rows(map: Map) -> np.ndarray:
    """The fitted rows on the map whose labels a classifier may see."""
    rows = map.space.fitted_rows
    return rows[(map.space.training_codes[rows] != NO_CATEGORY) & np.isfinite(map.positions[rows, 0])]


def classify_map(map: Map, settings: ClassifierSettings | None = None) -> Classification | None:
    """By default with k-NN. None where the training rows hold fewer than two classes."""
    rows = training_rows(map)
    codes = map.space.training_codes[rows]
    if len(np.unique(codes)) < 2:
        return None
    settings = settings or ClassifierSettings()
    classifier = fit_classifier(settings, map.positions[rows], codes, len(map.space.classes), map.space.seed)
    return Classification(map, classifier, settings)


def most_likely(probabilities: np.ndarray) -> np.ndarray:
    """The class index of each row, and -1 where the probabilities are NaN."""
    return np.where(np.isnan(probabilities[:, 0]), NO_CATEGORY, probabilities.argmax(axis=1)).astype(np.int8)


def prediction_columns(probabilities: np.ndarray, classes: tuple[str, ...]) -> list[Column]:
    return [
        Column("pred_class", most_likely(probabilities), "Predicted class", categories=classes),
        *(Column(f"p_{name}", probabilities[:, index], f"Probability of {name}") for index, name in enumerate(classes)),
        Column("entropy", entropy_nats(probabilities), "Vote entropy in nats", colormap="magma"),
    ]
