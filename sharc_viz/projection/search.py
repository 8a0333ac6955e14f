"""The kernel of the exact neighbor search; `neighbors` is its interface.

Queries come in groups that lie close together. One walk of the tree copies what any of them can reach into a
buffer, and each query then scans that buffer with vector instructions. A query's reach is a guess of its k-th
distance. Where the guess holds too few points, a second round uses a safe bound.
"""

from typing import NamedTuple

import numpy as np

from ..parallel import kernel
from .kdtree import FAR, LEAF_SIZE, KdTree
from .scans import HUGE, count_up_to, kth_smallest, squared_distances

GROUP_SIZE = LEAF_SIZE
_SETTLED = np.float32(-1)  # the reach of a query that needs no more points
_ROUNDING = np.float32(1.00001)  # boxes and points round their distances differently
_HINT_MARGIN = np.float32(1.1)
_PIVOT_MARGIN = np.float32(1.3)


class Search(NamedTuple):
    """A search and its answers, by query. Arrays that are not wanted are empty."""

    tree: KdTree
    weights: np.ndarray  # (columns, points): summed over the neighbors; without any, their offsets are
    queries: np.ndarray  # dimension-major
    k: int
    hinted: bool  # `squared_radii` starts with guesses
    squared_radii: np.ndarray
    counts: np.ndarray
    sums: np.ndarray
    neighbors: np.ndarray  # (queries, k), in no order


class Scratch(NamedTuple):
    """One thread's buffers."""

    members: np.ndarray  # the tree positions of the candidates
    points: np.ndarray
    weights: np.ndarray
    distances: np.ndarray  # squared, like all lengths here
    group: np.ndarray  # (dimension, GROUP_SIZE)
    reach: np.ndarray
    gaps: np.ndarray
    query: np.ndarray
    low: np.ndarray  # the bounding box of the group's unsettled queries
    high: np.ndarray


def new_scratch(search: Search) -> Scratch:
    dimension, size = search.tree.points.shape
    size += 16  # rows a power of two apart would compete for the same cache lines
    shapes = [(dimension, size), (len(search.weights), size), size, (dimension, GROUP_SIZE)]
    shapes += [GROUP_SIZE] * 2 + [dimension] * 3
    return Scratch(np.empty(size, np.uint32), *(np.empty(shape, np.float32) for shape in shapes))


@kernel
def search_groups(search: Search, scratch: Scratch, first_group: int, last_group: int) -> None:
    for group in range(first_group, last_group):
        first = group * GROUP_SIZE
        size = min(GROUP_SIZE, len(search.counts) - first)
        for member in range(GROUP_SIZE):
            scratch.reach[member] = _SETTLED
            for axis in range(len(scratch.query)):
                scratch.group[axis, member] = search.queries[axis, first + min(member, size - 1)]
        if not search.hinted:
            _guess_from_pivot(search, scratch, first, size)
        for member in range(size):
            scratch.reach[member] = search.squared_radii[first + member] * _HINT_MARGIN
        while _settle(search, scratch, first):
            pass


@kernel
def _guess_from_pivot(search: Search, scratch: Scratch, first: int, size: int) -> None:
    """Answer one query of the group, and guess the radii of the others from it."""
    pivot = size // 2
    _load_query(scratch, pivot)
    search.squared_radii[first + pivot] = scratch.reach[pivot] = _safe_reach(search, scratch)
    while _settle(search, scratch, first):
        pass
    radius = search.squared_radii[first + pivot]
    squared_distances(scratch.group, size, scratch.query, scratch.gaps)
    for member in range(size):
        by_triangle = (np.sqrt(radius) + np.sqrt(scratch.gaps[member])) ** 2 * _ROUNDING
        search.squared_radii[first + member] = min(by_triangle, radius * _PIVOT_MARGIN) / _HINT_MARGIN


@kernel
def _load_query(scratch: Scratch, member: int) -> None:
    for axis in range(len(scratch.query)):
        scratch.query[axis] = scratch.group[axis, member]


@kernel
def _settle(search: Search, scratch: Scratch, first: int) -> bool:
    """Answer the queries that reach k points and widen the others. Return whether any are left."""
    size = _gather(search, scratch)
    distances, k = scratch.distances, search.k
    unsettled = False
    for member in range(GROUP_SIZE):
        reach, row = scratch.reach[member], first + member
        if reach == _SETTLED:
            continue
        _load_query(scratch, member)
        squared_distances(scratch.points, size, scratch.query, distances)
        reached = np.int64(count_up_to(distances, size, reach))
        if reached >= k:
            radius, count = kth_smallest(distances, size, k, search.squared_radii[row], reach, reached)
            search.squared_radii[row], search.counts[row] = radius, count
            _summarize(search, scratch, size, row)
            scratch.reach[member] = _SETTLED
            continue
        unsettled = True
        wider = reach * np.float32(2)
        reached = np.int64(count_up_to(distances, size, wider))
        if reached >= k:
            scratch.reach[member] = kth_smallest(distances, size, k, reach, wider, reached)[0] * _ROUNDING
        else:
            scratch.reach[member] = _safe_reach(search, scratch)
    return unsettled


@kernel
def _summarize(search: Search, scratch: Scratch, size: int, row: int) -> None:
    """Record what was asked about the candidates within the query's radius."""
    distances, radius, zero = scratch.distances, search.squared_radii[row], np.float32(0)
    if len(search.neighbors):
        found, surplus_ties = 0, search.counts[row] - search.k
        for j in range(size):
            if distances[j] == radius and surplus_ties > 0:
                surplus_ties -= 1
            elif distances[j] <= radius:
                search.neighbors[row, found] = search.tree.order[scratch.members[j]]
                found += 1
        return
    weighted = len(search.weights) > 0
    values = scratch.weights if weighted else scratch.points
    for pair in range(len(values) // 2):
        x0, y0 = (zero, zero) if weighted else (scratch.query[2 * pair], scratch.query[2 * pair + 1])
        sum_x = sum_y = zero
        for j in range(size):
            dx, dy = values[2 * pair, j] - x0, values[2 * pair + 1, j] - y0
            inside = np.float32(1) if distances[j] <= radius else zero
            sum_x += dx * inside
            sum_y += dy * inside
        search.sums[row, 2 * pair], search.sums[row, 2 * pair + 1] = sum_x, sum_y


@kernel
def _safe_reach(search: Search, scratch: Scratch) -> np.float32:
    """A reach that holds k points: the k-th distance within a small subtree near the query."""
    tree, query, node = search.tree, scratch.query, 0
    while tree.skip[node] > node + 1:
        left, right = node + 1, tree.skip[node + 1]
        nearer = left if _box_gap(tree, left, query, query) <= _box_gap(tree, right, query, query) else right
        if tree.stops[nearer] - tree.starts[nearer] < search.k:
            break
        node = nearer
    size = tree.stops[node] - tree.starts[node]
    # The candidates are still in use, so the subtree is scanned in place.
    for j in range(size):
        scratch.distances[j] = 0
    for axis in range(len(query)):
        values = tree.points[axis, tree.starts[node] : tree.stops[node]]
        for j in range(size):
            scratch.distances[j] += (values[j] - query[axis]) ** 2
    return kth_smallest(scratch.distances, size, search.k, scratch.distances[0], HUGE, size)[0] * _ROUNDING


@kernel
def _box_gap(tree: KdTree, node: int, low: np.ndarray, high: np.ndarray) -> np.float32:
    total = np.float32(0)
    for axis in range(len(low)):
        gap = max(tree.lows[node, axis] - high[axis], low[axis] - tree.highs[node, axis], np.float32(0))
        total += gap * gap
    return total


@kernel
def _gather(search: Search, scratch: Scratch) -> int:
    """Copy the points that the unsettled queries may reach into the buffers. Return their padded number."""
    tree, low, high, members = search.tree, scratch.low, scratch.high, scratch.members
    farthest = _bound_group(scratch) * _ROUNDING
    size = node = 0
    while node < len(tree.skip):
        if _box_gap(tree, node, low, high) > farthest:
            node = tree.skip[node]
            continue
        if tree.skip[node] == node + 1 and _any_query_reaches(tree, node, scratch):
            start = tree.starts[node]
            _gaps_to_box(tree.points, start, low, high, scratch.gaps)
            for j in range(tree.stops[node] - start):
                members[np.uint64(size)] = start + j
                size += scratch.gaps[j] <= farthest
        node += 1
    padded = size + -size % LEAF_SIZE
    _copy_columns(tree.points, members, size, padded, scratch.points)
    _copy_columns(search.weights, members, size, padded, scratch.weights)
    for j in range(size, padded):
        scratch.points[0, j] = FAR
    return padded


@kernel
def _bound_group(scratch: Scratch) -> np.float32:
    """Set the box of the unsettled queries, and return their largest reach."""
    farthest = np.float32(0)
    for axis in range(len(scratch.low)):
        low, high = HUGE, -HUGE
        for member in range(GROUP_SIZE):
            if scratch.reach[member] != _SETTLED:
                low, high = min(low, scratch.group[axis, member]), max(high, scratch.group[axis, member])
                farthest = max(farthest, scratch.reach[member])
        scratch.low[axis], scratch.high[axis] = low, high
    return farthest


@kernel
def _any_query_reaches(tree: KdTree, node: int, scratch: Scratch) -> bool:
    _gaps_to_box(scratch.group, np.int64(0), tree.lows[node], tree.highs[node], scratch.gaps)
    reaching = False
    for member in range(len(scratch.gaps)):
        reaching |= scratch.gaps[member] <= scratch.reach[member] * _ROUNDING
    return reaching


@kernel
def _gaps_to_box(points: np.ndarray, start: int, low: np.ndarray, high: np.ndarray, gaps: np.ndarray) -> None:
    for j in range(len(gaps)):
        gaps[j] = 0
    for axis in range(len(low)):
        bottom, top = low[axis], high[axis]
        for j in range(len(gaps)):
            value = points[axis, np.uint64(start + j)]
            nearest = bottom if value < bottom else value
            nearest = top if nearest > top else nearest
            gaps[j] += (value - nearest) * (value - nearest)


@kernel
def _copy_columns(source: np.ndarray, columns: np.ndarray, size: int, padded: int, out: np.ndarray) -> None:
    for row in range(len(source)):
        for j in range(size):
            out[row, j] = source[row, columns[j]]
        for j in range(size, padded):
            out[row, j] = 0
