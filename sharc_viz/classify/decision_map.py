"""A map classifier evaluated at every pixel."""

from dataclasses import dataclass

import numpy as np

from .classifiers import MapClassifier


@dataclass(frozen=True, eq=False)
class Decisions:
    """What it takes to draw a decision map."""

    classifier: MapClassifier
    classes: tuple[str, ...]
    training_positions: np.ndarray


def decision_map(
    classifier: MapClassifier, x: np.ndarray, y: np.ndarray, wanted: np.ndarray | None = None
) -> np.ndarray:
    """Class probabilities on the grid of pixel centers `x` by `y`, as (y, x, class); zero where not `wanted`."""
    pixels = np.arange(len(x) * len(y)) if wanted is None else np.flatnonzero(wanted)
    centers = np.stack(np.meshgrid(x.astype(np.float32), y.astype(np.float32)), axis=-1).reshape(-1, 2)
    found = classifier.probabilities(centers.take(pixels, axis=0), in_order=True)
    if wanted is None:
        return found.reshape(len(y), len(x), -1)
    grid = np.zeros((len(centers), found.shape[1]), np.float32)
    grid[pixels] = found
    return grid.reshape(len(y), len(x), -1)
