"""The kernel of the exact neighbor search; `neighbors` is its interface.

Consecutive queries lie close together, so a recent one's radius is a good guess for the next. A query measures its
distance to every point of the leaves within that reach, and widens it until it holds k points. No list of
neighbors is kept or sorted: the k-th distance is found by counting. All lengths here are squared.
"""

from typing import Any, NamedTuple

import numpy as np

from ..lanes import WIDTH, bits_up_to, filled, first_bit, load, lowest, maximum, minimum, store, total, where_up_to
from ..parallel import kernel
from .kdtree import Boxes, KdTree
from .scans import FAR, aligned_zeros, count_up_to, in_lanes, kth_smallest, smallest_above, squared_distances

_ROUNDING = np.float32(1.00001)  # boxes and points round their distances differently
_FIRST_SHARE = np.float32(0.95)  # of a guessed radius: widening costs less than reaching too far
_SURE_SHARE = np.float32(1.3)  # up to which a reach that cannot fail is better than a guess
_MARGIN = np.float32(1.05)
_MOST_LOCAL_DIMENSIONS = 5
_FEW = 8
_PADDING_BEYOND = FAR * FAR / np.float32(2)
_SHORTEST_REACH = np.float32(1e-20)


class Search(NamedTuple):
    """A search and its answers, in the order of the queries. Arrays that are not wanted are empty."""

    tree: KdTree
    weights: np.ndarray  # laid out like the points, and summed over the neighbors; without any, their offsets are
    queries: np.ndarray  # (dimension, queries)
    k: int
    squared_radii: np.ndarray
    counts: np.ndarray
    sums: np.ndarray
    neighbors: np.ndarray  # (queries, k), in no order


class Buffers(NamedTuple):
    """What one thread works in."""

    query: np.ndarray
    recent_queries: np.ndarray  # one row of lanes, filled in turn
    recent_radii: np.ndarray
    box_rows: np.ndarray  # those that were reached
    gaps: np.ndarray  # to their boxes
    leaves: np.ndarray  # those that were found
    distances: np.ndarray  # to their points


def new_buffers(tree: KdTree) -> Buffers:
    dimension, leaves, _ = tree.points.shape
    return Buffers(
        query=np.zeros(dimension, np.float32),
        recent_queries=in_lanes(np.zeros((1, dimension))),
        recent_radii=np.zeros(WIDTH, np.float32),
        box_rows=np.empty(tree.boxes.lows.shape[1], np.int64),
        gaps=aligned_zeros(tree.boxes.lows.shape[1]),
        leaves=np.empty(leaves, np.int64),
        distances=aligned_zeros(leaves),
    )


@kernel
def answer(search: Search, start: int, stop: int, buffers: Buffers) -> None:
    """Answer a stretch of the queries."""
    query, leaves, distances = buffers.query, buffers.leaves, buffers.distances
    for place in range(start, stop):
        for axis in range(len(query)):
            query[axis] = search.queries[axis, place]
        reach, scanned_to = _first_reach(buffers), np.float32(-1)
        tested, found = np.int64(0), np.int64(0)
        while True:
            tested, found = _scan(search.tree, scanned_to * _ROUNDING, reach * _ROUNDING, buffers, tested, found)
            reached = count_up_to(distances, found, reach)
            if reached >= search.k:
                break
            scanned_to = reach
            reach = max(_widened(reach, reached, search.k, buffers, found), _SHORTEST_REACH)

        found = _keep_leaves_within(reach, leaves, distances, found)
        radius, count = kth_smallest(distances, found, search.k, reach, reached)
        search.squared_radii[place], search.counts[place] = radius, count
        _remember(buffers, (place - start) % WIDTH, radius)
        if len(search.neighbors):
            _list_neighbors(search, place, leaves, distances, found)
        else:
            _sum_neighbors(search, place, query, leaves, distances, found)


@kernel
def _first_reach(buffers: Buffers) -> np.float32:
    """About the radius of the nearest recent query."""
    steps = squared_distances(buffers.recent_queries, 0, buffers.query)
    step = lowest(steps)
    radius = buffers.recent_radii[first_bit(bits_up_to(steps, step))]
    by_triangle = (np.sqrt(radius) + np.sqrt(step)) ** 2 * _ROUNDING
    return by_triangle if by_triangle <= radius * _SURE_SHARE else radius * _FIRST_SHARE


@kernel
def _remember(buffers: Buffers, lane: int, radius: np.float32) -> None:
    buffers.recent_radii[lane] = radius
    for axis in range(len(buffers.query)):
        buffers.recent_queries[axis, 0, lane] = buffers.query[axis]


@kernel
def _widened(reach: np.float32, reached: int, k: int, buffers: Buffers, found: int) -> np.float32:
    if k > _FEW:
        exponent = np.float32(2 / min(len(buffers.query), _MOST_LOCAL_DIMENSIONS))
        return reach * min((np.float32(k) / np.float32(reached + 1)) ** exponent * _MARGIN, np.float32(2))
    # A few neighbors vary too much to guess from their count, but those among the scanned points bound them.
    bound = reach
    for _ in range(k - reached):
        bound = smallest_above(buffers.distances, found, bound)
    return bound if bound < _PADDING_BEYOND else reach * np.float32(4)


@kernel
def _gaps(boxes: Boxes, row: int, query: np.ndarray) -> Any:
    squares = filled(0)
    for axis in range(len(query)):
        nearest = minimum(maximum(load(boxes.lows, (axis, row)), query[axis]), load(boxes.highs, (axis, row)))
        squares += (nearest - query[axis]) * (nearest - query[axis])
    return squares


@kernel
def _scan(
    tree: KdTree, inner: np.float32, outer: np.float32, buffers: Buffers, tested: int, found: int
) -> tuple[int, int]:
    """Append the boxes and leaves that lie beyond `inner` and within `outer`, and return the new counts of both."""
    query, _, _, box_rows, gaps, leaves, distances = buffers
    known_leaves = found
    box_rows[0] = 0
    reached = max(tested, 1)
    j = 0
    while j < reached:
        row = box_rows[j]
        if j >= tested:
            store(gaps, j, _gaps(tree.boxes, row, query))
        near = bits_up_to(load(gaps, j), outer) & ~bits_up_to(load(gaps, j), inner)
        if row < tree.first_leaf_row:
            reached = _append_lanes(near, row * WIDTH + 1, box_rows, reached)
        else:
            found = _append_lanes(near, (row - tree.first_leaf_row) * WIDTH, leaves, found)
        j += 1
    for j in range(known_leaves, found):
        store(distances, j, squared_distances(tree.points, leaves[j], query))
    return reached, found


@kernel
def _append_lanes(bits: int, first: int, numbers: np.ndarray, length: int) -> int:
    while bits:
        numbers[length] = first + first_bit(bits)
        bits &= bits - 1
        length += 1
    return length


@kernel
def _keep_leaves_within(limit: np.float32, leaves: np.ndarray, distances: np.ndarray, found: int) -> int:
    """In many dimensions, most leaves whose box is within the limit have no point there. Return how many have."""
    kept = 0
    for j in range(found):
        row = load(distances, j)
        store(distances, kept, row)
        leaves[kept] = leaves[j]
        kept += bits_up_to(row, limit) != 0
    return kept


@kernel
def _sum_neighbors(
    search: Search, place: int, query: np.ndarray, leaves: np.ndarray, distances: np.ndarray, found: int
) -> None:
    radius = search.squared_radii[place]
    kept = _keep_leaves_within(radius, leaves, distances, found)
    for j in range(kept):
        store(distances, j, where_up_to(load(distances, j), radius, 1, 0))
    for column in range(search.sums.shape[1]):
        sums = filled(0)
        if len(search.weights):
            for j in range(kept):
                sums += load(search.weights, (column, leaves[j])) * load(distances, j)
        else:
            for j in range(kept):
                sums += (load(search.tree.points, (column, leaves[j])) - query[column]) * load(distances, j)
        search.sums[place, column] = total(sums)


@kernel
def _list_neighbors(search: Search, place: int, leaves: np.ndarray, distances: np.ndarray, found: int) -> None:
    radius, surplus_ties, listed = search.squared_radii[place], search.counts[place] - search.k, 0
    for j in range(found):
        inside = bits_up_to(load(distances, j), radius)
        while inside:
            lane = first_bit(inside)
            inside &= inside - 1
            if distances[j, lane] == radius and surplus_ties > 0:
                surplus_ties -= 1
            else:
                search.neighbors[place, listed] = search.tree.order[leaves[j] * WIDTH + lane]
                listed += 1
