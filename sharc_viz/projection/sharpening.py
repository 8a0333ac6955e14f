"""Sharpening by local gradient clustering: every point steps up the density of its k nearest neighbors."""

from collections.abc import Iterator
from copy import copy
from itertools import pairwise
from numbers import Integral

import numpy as np

from ..errors import SharcError
from ..progress import Progress, silent
from .axes import WorkingAxes
from .kdtree import in_tree_order
from .neighbors import Neighborhoods, NeighborIndex, as_points

MOST_ITERATIONS = 100
_GRADIENT_FLOOR = 1e-5
_STEP_PER_RADIUS = 0.1
_BLOCK_ROWS = 65_536


def default_k(rows: int) -> int:
    return min(int(np.clip(rows // 75, 25, 325)), rows - 1)


def sharpen(
    X: np.ndarray,
    alpha: float | None = None,
    k: int | None = None,
    iterations: int = 10,
    *,
    progress: Progress = silent,
) -> np.ndarray:
    """Move each row of `X`, `iterations` times, by `alpha` toward the mean of its `k` nearest other rows.

    `X` holds scaled features; the result has its shape. By default k is N/75, kept within 25 to 325, and
    alpha is a tenth of the median distance to the k-th neighbor.
    """
    X = as_points(X)
    axes = WorkingAxes.fit(X)
    start = axes.coordinates(X)
    moved = Sharpening(start, alpha, k).snapshot(iterations, progress)
    return X + (moved - start) @ axes.directions.T


class Sharpening:
    """The positions of points after each iteration, computed as far as they are asked for.

    All points move at once, from the same snapshot, so the result does not depend on the order of the rows.
    """

    def __init__(self, points: np.ndarray, alpha: float | None = None, k: int | None = None) -> None:
        self.k = default_k(len(points)) if k is None else k
        if not isinstance(self.k, Integral) or not 1 <= self.k < len(points):
            raise SharcError(
                f"k = {self.k} needs more than {self.k} rows and must be a whole number of at least 1; "
                f"there are {len(points):,} rows. Choose k between 1 and the number of rows minus one."
            )
        if alpha is not None and not 0 <= alpha < 1e6:
            raise SharcError(f"alpha is the length of a step and cannot be {alpha}. Try 0.01, or leave it out.")
        self._first: Neighborhoods = NeighborIndex(points).offset_sums(self.k + 1)
        self.default_alpha: float = _STEP_PER_RADIUS * float(np.median(np.sqrt(self._first.squared_radii)))
        self._start(points, self.default_alpha if alpha is None else alpha)

    def _start(self, points: np.ndarray, alpha: float) -> None:
        self.alpha = alpha
        # Keyed by iteration: threads that race for one compute and store the same thing.
        self._snapshots = {0: points}

    def with_alpha(self, alpha: float) -> "Sharpening":
        """The same points and k with another step length, sharing the first neighbor search."""
        other = copy(self)
        other._start(self._snapshots[0], alpha)
        return other

    def snapshots(self, iterations: int, progress: Progress = silent) -> Iterator[np.ndarray]:
        """The positions after 0, 1, … `iterations` steps."""
        if not isinstance(iterations, Integral) or not 0 <= iterations <= MOST_ITERATIONS:
            raise SharcError(f"The number of iterations must lie between 0 and {MOST_ITERATIONS}, not {iterations}.")
        for done in range(iterations + 1):
            if done not in self._snapshots:
                progress((done - 1) / iterations, f"Sharpening {done}/{iterations}")
                points = self._snapshots[done - 1]
                found = self._first if done == 1 else NeighborIndex(points).offset_sums(self.k + 1)
                self._snapshots[done] = self._step(points, found)
            yield self._snapshots[done]

    def snapshot(self, iterations: int, progress: Progress = silent) -> np.ndarray:
        *_, last = self.snapshots(iterations, progress)
        return last

    def has_snapshot(self, iterations: int) -> bool:
        return iterations in self._snapshots

    def place(self, points: np.ndarray, iterations: int, progress: Progress = silent) -> np.ndarray:
        """Step other points through the snapshots: in each, a point moves as the nearest fitted one does."""
        if not len(points) or not iterations:
            return points
        snapshots = list(self.snapshots(iterations))
        steps = [(NeighborIndex(before), after - before) for before, after in pairwise(snapshots)]
        order, placed = in_tree_order(points)[1], np.empty_like(points)
        for start in range(0, len(points), _BLOCK_ROWS):
            progress(start / len(points), f"Placing {len(points):,} more sources")
            moving = points.take(rows := order[start : start + _BLOCK_ROWS], axis=0)
            for index, moves in steps:
                moving += moves.take(index.nearest(1, moving, in_order=True)[:, 0], axis=0)
            placed[rows] = moving
        return placed

    def _step(self, points: np.ndarray, found: Neighborhoods) -> np.ndarray:
        # With g = 2 Σ / h², the step α g / max(|g|, floor) is α Σ / max(|Σ|, floor h² / 2).
        length = np.sqrt(np.einsum("ij,ij->i", found.sums, found.sums))
        divisor = np.maximum(length, np.float32(_GRADIENT_FLOOR / 2) * found.squared_radii)
        factor = np.divide(np.float32(self.alpha), divisor, out=np.zeros_like(divisor), where=divisor > 0)
        return points + found.sums * factor[:, None]
