"""Exact k-nearest-neighbor search: for sharpening, the label metrics, the classifier and its decision map."""

from typing import NamedTuple

import numpy as np

from ..errors import SharcError
from ..parallel import in_slices
from .kdtree import build_tree, in_tree_order
from .scans import aligned_zeros, in_lanes
from .search import Search, answer, new_buffers

_LARGEST_COORDINATE = 1e14  # squares must stay finite in float32, and below those of the padding


class Neighborhoods(NamedTuple):
    """For each query, its k nearest points and all that tie with the k-th."""

    sums: np.ndarray
    counts: np.ndarray
    squared_radii: np.ndarray


def as_points(values: np.ndarray, name: str = "X") -> np.ndarray:
    """`values` as a table of finite floats, or an error that says what is wrong with them."""
    points = np.ma.filled(values.astype(float), np.nan) if np.ma.isMaskedArray(values) else np.asarray(values)
    if points.dtype not in (np.float32, np.float64):
        points = points.astype(np.float64)
    if points.ndim != 2 or 0 in points.shape:
        raise SharcError(f"{name} must have one row per source and at least one column, not shape {points.shape}.")
    if not -_LARGEST_COORDINATE < points.min() <= points.max() < _LARGEST_COORDINATE:
        bad_rows = np.count_nonzero(~(np.abs(points) < _LARGEST_COORDINATE).all(axis=1))
        raise SharcError(f"{name} has {bad_rows:,} rows with missing, infinite or huge values. Leave them out.")
    return points


class NeighborIndex:
    """Answers queries about fixed points, in float32.

    Without queries, the points ask about themselves, and each is among its own k neighbors.
    """

    def __init__(self, points: np.ndarray) -> None:
        self.size, self.dimension = points.shape
        self._tree = build_tree(points)

    def offset_sums(self, k: int, queries: np.ndarray | None = None) -> Neighborhoods:
        """Sum the vectors from each query to its neighbors."""
        search = self._search(k, queries, summed=self.dimension)
        return Neighborhoods(search.sums, search.counts, search.squared_radii)

    def class_counts(
        self, k: int, codes: np.ndarray, classes: int, queries: np.ndarray | None = None, *, in_order: bool = False
    ) -> Neighborhoods:
        """Count each query's neighbors by their `codes`. `in_order` promises that consecutive queries are close."""
        memberships = in_lanes(codes[self._tree.order, None] == np.arange(classes), padding=0)
        search = self._search(k, queries, summed=classes, weights=memberships, in_order=in_order)
        return Neighborhoods(search.sums, search.counts, search.squared_radii)

    def nearest(self, k: int, queries: np.ndarray | None = None, *, in_order: bool = False) -> np.ndarray:
        """The rows of exactly k neighbors of each query, in no order."""
        return self._search(k, queries, summed=0, in_order=in_order).neighbors

    def _search(
        self,
        k: int,
        queries: np.ndarray | None,
        *,
        summed: int,
        weights: np.ndarray | None = None,
        in_order: bool = False,
    ) -> Search:
        if not 1 <= k <= self.size:
            raise SharcError(f"Cannot find {k:,} neighbors among {self.size:,} points. Choose a smaller k.")
        if queries is None:
            lanes, rows = self._tree.points, self._tree.order
        elif len(queries) == 0:
            lanes, rows = self._tree.points, self._tree.order[:0]
        elif in_order:
            lanes = in_lanes(as_points(queries))
            rows = np.arange(len(queries), dtype=np.int32)
        else:
            lanes, rows = in_tree_order(as_points(queries))
        search = Search(
            tree=self._tree,
            weights=aligned_zeros(0, 0) if weights is None else weights,
            queries=lanes.reshape(self.dimension, -1),
            k=int(k),
            squared_radii=np.empty(len(rows), np.float32),
            counts=np.empty(len(rows), np.int32),
            sums=np.empty((len(rows), summed), np.float32),
            neighbors=np.empty((0 if summed else len(rows), k), np.int32),
        )

        def work(start: int, stop: int) -> None:
            answer(search, start, stop, new_buffers(self._tree))

        in_slices(work, len(rows), 2048)
        if in_order and queries is not None:
            return search
        # Gathering afterwards is quicker than a search that scatters its answers.
        places = np.empty_like(rows)
        places[rows] = np.arange(len(rows), dtype=rows.dtype)
        answers = {
            name: getattr(search, name) for name in ("squared_radii", "counts", "sums" if summed else "neighbors")
        }
        return search._replace(**{name: values.take(places, axis=0) for name, values in answers.items()})
