"""Exact k-nearest-neighbor search: for sharpening, the label metrics, the classifier and its decision map."""

from typing import NamedTuple

import numpy as np

from ..errors import SharcError
from ..parallel import in_slices
from .kdtree import build_tree, dimension_major
from .search import GROUP_SIZE, Search, new_scratch, search_groups

_LARGEST_COORDINATE = 1e15  # squares must stay finite in float32, and below those of the padding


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
    """Answers queries about fixed points, in float32. Without queries, the points ask about themselves.

    A point is then among its own k neighbors. `hints` are guesses of the squared radii: they only save time.
    """

    def __init__(self, points: np.ndarray) -> None:
        self.size, self.dimension = points.shape
        self._tree = build_tree(points)

    def offset_sums(self, k: int, queries: np.ndarray | None = None, hints: np.ndarray | None = None) -> Neighborhoods:
        """Sum the vectors from each query to its neighbors."""
        found, _ = self._search(k, queries, hints=hints)
        return found._replace(sums=found.sums[:, : self.dimension])

    def class_counts(
        self, k: int, codes: np.ndarray, classes: int, queries: np.ndarray | None = None, *, grouped: bool = False
    ) -> Neighborhoods:
        """Count each query's neighbors by their `codes`. `grouped` promises that consecutive queries are close."""
        # Weights are summed in pairs, and an odd class out follows from the total.
        summed = max(2, classes - classes % 2)
        weights = (codes[self._tree.order] == np.arange(summed)[:, None]).astype(np.float32)
        found, _ = self._search(k, queries, weights=weights, grouped=grouped)
        rest = found.counts.astype(np.float32) - found.sums @ np.ones(summed, np.float32)
        return found._replace(sums=np.column_stack([found.sums, rest])[:, :classes])

    def nearest(self, k: int, queries: np.ndarray | None = None) -> np.ndarray:
        """The rows of exactly k neighbors of each query, in no order."""
        return self._search(k, queries, listing=True)[1]

    def _search(
        self,
        k: int,
        queries: np.ndarray | None,
        *,
        hints: np.ndarray | None = None,
        weights: np.ndarray | None = None,
        listing: bool = False,
        grouped: bool = False,
    ) -> tuple[Neighborhoods, np.ndarray]:
        if not 1 <= k <= self.size:
            raise SharcError(f"Cannot find {k:,} neighbors among {self.size:,} points. Choose a smaller k.")
        if queries is None:
            padded, order = self._tree.points, self._tree.order
        elif grouped or not len(queries):
            padded, order = dimension_major(queries), np.arange(len(queries))
        else:
            padded, order = build_tree(queries)[:2]
        size = len(order)
        search = Search(
            tree=self._tree,
            weights=np.empty((0, 0), np.float32) if weights is None else weights,
            queries=padded,
            k=int(k),
            hinted=hints is not None,
            squared_radii=np.empty(size, np.float32) if hints is None else hints[order].astype(np.float32),
            counts=np.empty(size, np.int32),
            sums=np.empty((size, 0 if listing else len(padded if weights is None else weights)), np.float32),
            neighbors=np.empty((size if listing else 0, k), np.int32),
        )
        groups = -(-size // GROUP_SIZE)
        in_slices(lambda start, stop: search_groups(search, new_scratch(search), start, stop), groups, 48)

        places = np.empty(size, np.intp)
        places[order] = np.arange(size)
        found = Neighborhoods(
            *(answer.take(places, axis=0) for answer in (search.sums, search.counts, search.squared_radii))
        )
        return found, search.neighbors.take(places, axis=0) if listing else search.neighbors
