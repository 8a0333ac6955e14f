"""A k-d tree laid out for vector instructions."""

from typing import NamedTuple

import numpy as np

from ..parallel import kernel
from .scans import kth_smallest

LEAF_SIZE = 32
FAR = np.float32(1e18)  # where padding lies: beyond all data, with a square that is still finite


class KdTree(NamedTuple):
    """Nodes are in depth-first order: the first child follows its parent, and `skip` leads past a subtree."""

    points: np.ndarray  # (even dimension, padded size): in tree order, every leaf full
    order: np.ndarray  # the input row of each point
    lows: np.ndarray  # (nodes, even dimension): the corners of each node's bounding box
    highs: np.ndarray
    starts: np.ndarray  # each node's range of points
    stops: np.ndarray
    skip: np.ndarray


def dimension_major(points: np.ndarray) -> np.ndarray:
    """Points as the kernels scan them: transposed, and padded to whole leaves and an even dimension."""
    size, dimension = points.shape
    padded = np.zeros((dimension + dimension % 2, size + -size % LEAF_SIZE), np.float32)
    padded[:dimension, :size] = points.T
    padded[0, size:] = FAR
    return padded


def build_tree(points: np.ndarray) -> KdTree:
    """The tree of at least one finite point."""
    padded = dimension_major(points)
    nodes = 2 * (padded.shape[1] // LEAF_SIZE) - 1
    lows, highs = np.empty((2, nodes, len(padded)), np.float32)
    starts, stops, skip = np.empty((3, nodes), np.int64)
    tree = KdTree(padded, np.arange(len(points), dtype=np.int32), lows, highs, starts, stops, skip)
    keys, spare = np.empty((2, len(points)), np.float32)
    _split_nodes(tree, keys, spare, np.empty(len(points), np.uint32))
    return tree


@kernel
def _split_nodes(tree: KdTree, keys: np.ndarray, spare: np.ndarray, places: np.ndarray) -> None:
    tree.starts[0], tree.stops[0] = 0, len(tree.order)
    for node in range(len(tree.skip)):
        start, stop = tree.starts[node], tree.stops[node]
        leaves = (stop - start + LEAF_SIZE - 1) // LEAF_SIZE
        tree.skip[node] = node + 2 * leaves - 1
        axis, width = _fit_box(tree, node)
        if leaves == 1:
            continue
        middle = start + leaves // 2 * LEAF_SIZE
        along_axis, low = tree.points[axis, start:stop], tree.lows[node, axis]
        for j in range(stop - start):
            keys[j] = abs(along_axis[j] - low)
        _place_lowest_first(keys, stop - start, middle - start, width, places)
        for row in range(len(tree.points)):
            _permute(tree.points[row, start:stop], places, spare)
        _permute(tree.order[start:stop], places, spare.view(np.int32))
        second = node + leaves // 2 * 2
        tree.starts[node + 1], tree.stops[node + 1] = start, middle
        tree.starts[second], tree.stops[second] = middle, stop


@kernel
def _fit_box(tree: KdTree, node: int) -> tuple[int, np.float32]:
    """Set a node's bounding box, and return its widest axis with that width."""
    widest, width = 0, np.float32(0)
    for axis in range(len(tree.points)):
        values = tree.points[axis, tree.starts[node] : tree.stops[node]]
        low = high = values[0]
        for j in range(len(values)):
            low, high = min(low, values[j]), max(high, values[j])
        tree.lows[node, axis], tree.highs[node, axis] = low, high
        if high - low > width:
            widest, width = axis, high - low
    return widest, width


@kernel
def _place_lowest_first(keys: np.ndarray, size: int, first: int, largest: np.float32, places: np.ndarray) -> None:
    """Give the `first` lowest keys the first places."""
    cut, up_to_cut = kth_smallest(keys, size, first, np.float32(0.5) * largest, largest, size)
    surplus_ties = up_to_cut - first
    left, right = 0, first
    for j in range(size):
        goes_left = keys[j] <= cut
        if surplus_ties > 0 and keys[j] == cut:
            goes_left, surplus_ties = False, surplus_ties - 1
        places[j] = left if goes_left else right
        left += goes_left
        right += 1 - goes_left


@kernel
def _permute(values: np.ndarray, places: np.ndarray, spare: np.ndarray) -> None:
    for j in range(len(values)):
        spare[places[j]] = values[j]
    for j in range(len(values)):
        values[j] = spare[j]
