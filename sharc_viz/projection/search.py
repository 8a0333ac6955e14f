"""The kernel of the exact neighbor search; `neighbors` is its interface.

Consecutive queries lie close together, so the radius of one is a good guess for the next. A query measures its
distance to every point of the leaves within that reach, and widens it until it holds k points. No list of
neighbors is kept or sorted: the k-th distance is found by counting. All lengths here are squared.
"""

from typing import Any, NamedTuple

import numpy as np

from ..lanes import WIDTH, bits_up_to, filled, first_bit, load, maximum, minimum, store, total, where_up_to
from ..parallel import kernel
from .kdtree import Boxes, KdTree
from .scans import FAR, count_up_to, kth_smallest, smallest_above, squared_distances

_ROUNDING = np.float32(1.00001)  # boxes and points round their distances differently
_MARGIN = np.float32(1.2)
_FEW = 8
_PADDING_BEYOND = FAR * FAR / np.float32(2)
_SHORTEST_REACH = np.float32(1e-20)


class Search(NamedTuple):
    """A search and its answers, by input row. Arrays that are not wanted are empty."""

    tree: KdTree
    weights: np.ndarray  # laid out like the points, and summed over the neighbors; without any, their offsets are
    queries: np.ndarray  # (dimension, queries)
    query_rows: np.ndarray
    k: int
    squared_radii: np.ndarray
    counts: np.ndarray
    sums: np.ndarray
    neighbors: np.ndarray  # (queries, k), in no order


@kernel
def answer(search: Search, start: int, stop: int, query: np.ndarray, leaves: np.ndarray, distances: np.ndarray) -> None:
    """Answer a stretch of the queries. The last three arguments are this thread's buffers."""
    radius = np.float32(0)
    for place in range(start, stop):
        step = np.float32(0)
        for axis in range(len(query)):
            step += (search.queries[axis, place] - query[axis]) ** 2
            query[axis] = search.queries[axis, place]
        by_triangle = (np.sqrt(radius) + np.sqrt(step)) ** 2 * _ROUNDING
        reach, scanned_to, found = min(radius * _MARGIN, by_triangle), np.float32(-1), np.int64(0)
        while True:
            found = _scan_leaves(
                search.tree, query, scanned_to * _ROUNDING, reach * _ROUNDING, leaves, distances, found
            )
            reached = count_up_to(distances, found, reach)
            if reached >= search.k:
                break
            scanned_to, reach = reach, max(_widened(reach, reached, search.k, distances, found), _SHORTEST_REACH)

        row = search.query_rows[place]
        radius, count = kth_smallest(distances, found, search.k, reach, reached)
        search.squared_radii[row], search.counts[row] = radius, count
        if len(search.neighbors):
            _list_neighbors(search, row, leaves, distances, found)
        else:
            _sum_neighbors(search, row, query, leaves, distances, found)


@kernel
def _widened(reach: np.float32, reached: int, k: int, distances: np.ndarray, found: int) -> np.float32:
    if k > _FEW:
        return reach * min(np.sqrt(np.float32(k) / np.float32(reached + 1)) * _MARGIN, np.float32(2))
    # A few neighbors vary too much to guess from their count, but those among the scanned points bound them.
    bound = reach
    for _ in range(k - reached):
        bound = smallest_above(distances, found, bound)
    return bound if bound < _PADDING_BEYOND else reach * np.float32(4)


@kernel
def _gaps(boxes: Boxes, row: int, query: np.ndarray) -> Any:
    squares = filled(0)
    for axis in range(len(query)):
        nearest = minimum(maximum(load(boxes.lows, (axis, row)), query[axis]), load(boxes.highs, (axis, row)))
        squares += (nearest - query[axis]) * (nearest - query[axis])
    return squares


@kernel
def _scan_leaves(
    tree: KdTree,
    query: np.ndarray,
    inner: np.float32,
    outer: np.float32,
    leaves: np.ndarray,
    distances: np.ndarray,
    found: int,
) -> int:
    """Append the leaves that lie beyond `inner` and within `outer`, with their distances. Return the new count."""
    known = found
    for row in range(tree.branches.lows.shape[1]):
        near_branches = bits_up_to(_gaps(tree.branches, row, query), outer)
        while near_branches:
            branch = row * WIDTH + first_bit(near_branches)
            near_branches &= near_branches - 1
            gaps = _gaps(tree.leaves, branch, query)
            near_leaves = bits_up_to(gaps, outer) & ~bits_up_to(gaps, inner)
            while near_leaves:
                leaves[found] = branch * WIDTH + first_bit(near_leaves)
                near_leaves &= near_leaves - 1
                found += 1
    for j in range(known, found):
        store(distances, j, squared_distances(tree.points, leaves[j], query))
    return found


@kernel
def _sum_neighbors(
    search: Search, row: int, query: np.ndarray, leaves: np.ndarray, distances: np.ndarray, found: int
) -> None:
    radius, kept = search.squared_radii[row], 0
    for j in range(found):  # keep the leaves that hold a neighbor, with ones for neighbors and zeros for the rest
        any_inside = bits_up_to(load(distances, j), radius) != 0
        store(distances, kept, where_up_to(load(distances, j), radius, 1, 0))
        leaves[kept] = leaves[j]
        kept += any_inside
    for column in range(search.sums.shape[1]):
        sums = filled(0)
        if len(search.weights):
            for j in range(kept):
                sums += load(search.weights, (column, leaves[j])) * load(distances, j)
        else:
            for j in range(kept):
                sums += (load(search.tree.points, (column, leaves[j])) - query[column]) * load(distances, j)
        search.sums[row, column] = total(sums)


@kernel
def _list_neighbors(search: Search, row: int, leaves: np.ndarray, distances: np.ndarray, found: int) -> None:
    radius, surplus_ties, listed = search.squared_radii[row], search.counts[row] - search.k, 0
    for j in range(found):
        inside = bits_up_to(load(distances, j), radius)
        while inside:
            lane = first_bit(inside)
            inside &= inside - 1
            if distances[j, lane] == radius and surplus_ties > 0:
                surplus_ties -= 1
            else:
                search.neighbors[row, listed] = search.tree.order[leaves[j] * WIDTH + lane]
                listed += 1
