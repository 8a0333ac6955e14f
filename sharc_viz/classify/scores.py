"""Purity, completeness and their intervals, from true and predicted classes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_Z_95 = 1.96


class Share(NamedTuple):
    """A fraction with its 95% interval. All are NaN where there is nothing to count."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, hits: float | np.integer, total: float | np.integer) -> "Share":
        """Wilson's interval, which holds for few rows and for shares near 0 or 1."""
        if total == 0:
            return cls(np.nan, np.nan, np.nan)
        center = (hits + _Z_95**2 / 2) / (total + _Z_95**2)
        half = _Z_95 * np.sqrt(hits * (total - hits) / total + _Z_95**2 / 4) / (total + _Z_95**2)
        return cls(float(hits / total), float(max(center - half, 0)), float(min(center + half, 1)))


class ClassScores(NamedTuple):
    purity: Share
    completeness: Share
    f1: Share
    support: int


@dataclass(frozen=True, eq=False)
class Scores:
    """A confusion matrix: true classes by predicted ones, with a last column for outliers.

    An outlier lowers the completeness of its true class, and enters no purity.
    """

    classes: tuple[str, ...]
    confusion: np.ndarray

    @classmethod
    def of(cls, true: np.ndarray, predicted: np.ndarray, classes: tuple[str, ...]) -> "Scores":
        """From class indices. A prediction of -1 is an outlier."""
        width = len(classes) + 1
        cells = true.astype(np.intp) * width + predicted % width
        return cls(classes, np.bincount(cells, minlength=len(classes) * width).reshape(-1, width))

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> Share:
        return Share.of(np.trace(self.confusion), self.rows)

    @property
    def by_class(self) -> dict[str, ClassScores]:
        scores = {}
        for index, name in enumerate(self.classes):
            hits = self.confusion[index, index]
            called = self.confusion[:, index].sum()
            true = self.confusion[index].sum()
            # F1 rises with the Jaccard index, which is a plain share, so the interval carries over.
            f1 = Share(*(2 * jaccard / (1 + jaccard) for jaccard in Share.of(hits, called + true - hits)))
            scores[name] = ClassScores(Share.of(hits, called), Share.of(hits, true), f1, int(true))
        return scores
