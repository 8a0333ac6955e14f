"""Classifiers that see only the two coordinates of a map."""

from typing import Protocol

import numpy as np

from ..projection.neighbors import NeighborIndex


class MapClassifier(Protocol):
    def probabilities(self, positions: np.ndarray, *, in_order: bool = False) -> np.ndarray:
        """One column per class. `in_order` promises that consecutive positions are close, like pixels."""


class NeighborVote:
    """The class shares among the k nearest training points."""

    def __init__(self, positions: np.ndarray, codes: np.ndarray, classes: int, k: int) -> None:
        self._index, self._codes, self._classes = NeighborIndex(positions), codes, classes
        self.k = min(k, len(codes))

    def probabilities(self, positions: np.ndarray, *, in_order: bool = False) -> np.ndarray:
        found = self._index.class_counts(self.k, self._codes, self._classes, positions, in_order=in_order)
        return found.sums / found.counts[:, None].astype(np.float32)


def default_voters(training_rows: int) -> int:
    """The paper's 100 neighbors, or fewer where so many would drown the classes of a small catalog."""
    return int(np.clip(training_rows // 20, 1, 100))
