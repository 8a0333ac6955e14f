"""A k-d tree with 32 points in a leaf, and 32 boxes in each box above.

One row of lanes then tests a query against 32 points, or 32 boxes.
"""

from typing import NamedTuple

import numpy as np

from ..lanes import WIDTH, filled, highest, load, lowest, maximum, minimum, store, total
from ..parallel import kernel
from .scans import HUGE, aligned_zeros, count_up_to, in_lanes, kth_smallest

_MOST_DEPTH = 128  # enough for 2³¹ points, should every split be as lopsided as it may


class Boxes(NamedTuple):
    lows: np.ndarray  # like points: (dimension, rows, lanes)
    highs: np.ndarray


class KdTree(NamedTuple):
    points: np.ndarray  # (dimension, leaves, lanes)
    order: np.ndarray  # the input row of each point
    boxes: Boxes  # a heap: the box in lane i of row r holds those of row 32 r + i + 1
    first_leaf_row: int  # from this row on, the boxes hold the leaves, in order


def build_tree(points: np.ndarray) -> KdTree:
    """The tree of at least one finite point."""
    lanes, order = in_tree_order(points)
    levels, size = [Boxes(lanes, lanes)], len(points)
    while len(levels) == 1 or levels[0].lows.shape[1] > 1:
        levels, size = [_boxes_around(levels[0], size), *levels], levels[0].lows.shape[1]
    first_rows = [(WIDTH**depth - 1) // (WIDTH - 1) for depth in range(len(levels) - 1)]
    heap = aligned_zeros(2, len(lanes), first_rows[-1] + levels[-2].lows.shape[1])
    for first, level in zip(first_rows, levels, strict=False):
        heap[:, :, first : first + level.lows.shape[1]] = level
    return KdTree(lanes, order, Boxes(*heap), first_rows[-1])


def in_tree_order(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points in lanes, ordered so that consecutive ones are close, and the input row of each."""
    lanes, order = in_lanes(points), np.arange(len(points), dtype=np.int32)
    ranges = np.empty((_MOST_DEPTH, 2), np.int64)
    _split(lanes, order, ranges, aligned_zeros(lanes.shape[1]), np.empty(len(points), np.uint32))
    return lanes, order


def _boxes_around(contents: Boxes, size: int) -> Boxes:
    """A box for each row of lanes, of which the first `size` in all are real."""
    lows, highs = np.empty((2, contents.lows.shape[1], len(contents.lows)), np.float32)
    _fit_boxes(contents, size, lows, highs)
    return Boxes(in_lanes(lows), in_lanes(highs))


@kernel
def _fit_boxes(contents: Boxes, size: int, lows: np.ndarray, highs: np.ndarray) -> None:
    for axis in range(lows.shape[1]):
        for row in range(size // WIDTH):
            lows[row, axis] = lowest(load(contents.lows, (axis, row)))
            highs[row, axis] = highest(load(contents.highs, (axis, row)))
        if size % WIDTH:
            lows[-1, axis], highs[-1, axis] = HUGE, -HUGE
            for lane in range(size % WIDTH):
                lows[-1, axis] = min(lows[-1, axis], contents.lows[axis, -1, lane])
                highs[-1, axis] = max(highs[-1, axis], contents.highs[axis, -1, lane])


@kernel
def _split(points: np.ndarray, order: np.ndarray, ranges: np.ndarray, keys: np.ndarray, places: np.ndarray) -> None:
    """Split ranges of leaves along the axis of their largest variance, until each is a single leaf."""
    flat_points, flat_keys = points.reshape(len(points), -1), keys.reshape(-1)
    ranges[0, 0], ranges[0, 1], waiting = 0, points.shape[1], 1
    while waiting:
        waiting -= 1
        first, last = ranges[waiting, 0], ranges[waiting, 1]
        if last - first < 2:
            continue
        start, stop = first * WIDTH, min(last * WIDTH, len(order))

        axis, low, width = _widest_axis(points, first, stop // WIDTH)
        for leaf in range(first, last):
            store(keys, leaf - first, minimum(maximum(load(points, (axis, leaf)) - low, 0), width))
        for j in range(stop - start, (last - first) * WIDTH):
            flat_keys[j] = HUGE
        left = _leaves_on_the_left(count_up_to(keys, last - first, width / np.float32(2)), last - first)
        cut, up_to_cut = kth_smallest(keys, last - first, left * WIDTH, width, count_up_to(keys, last - first, width))
        _place_lowest_first(flat_keys[: stop - start], left * WIDTH, cut, up_to_cut, places)
        for axis in range(len(points)):
            _permute(flat_points[axis, start:stop], places, flat_keys)
        _permute(order[start:stop], places, flat_keys.view(np.int32))

        ranges[waiting, 0], ranges[waiting + 1, 0], ranges[waiting + 1, 1] = first + left, first, first + left
        waiting += 2


@kernel
def _leaves_on_the_left(points_before_middle: int, leaves: int) -> int:
    """A cut near the middle of the axis makes rounder boxes than one at the median. No box may straddle it."""
    unit = 1
    while unit * WIDTH < leaves:
        unit *= WIDTH
    boxes = (leaves + unit - 1) // unit
    wanted = (points_before_middle + unit * WIDTH // 2) // (unit * WIDTH)
    return min(max(wanted, boxes // 4, 1), boxes * 3 // 4) * unit


@kernel
def _widest_axis(points: np.ndarray, first: int, last: int) -> tuple[int, np.float32, np.float32]:
    """The axis, and where the points start on it and how far they extend."""
    widest, largest_spread = 0, np.float32(0)
    for axis in range(len(points)):
        sums, squares = filled(0), filled(0)
        for leaf in range(first, last):
            offsets = load(points, (axis, leaf)) - points[axis, first, 0]
            sums, squares = sums + offsets, squares + offsets * offsets
        spread = total(squares) - total(sums) / np.float32((last - first) * WIDTH) * total(sums)
        if spread > largest_spread:
            widest, largest_spread = axis, spread
    lows, highs = filled(HUGE), filled(-HUGE)
    for leaf in range(first, last):
        lows = minimum(lows, load(points, (widest, leaf)))
        highs = maximum(highs, load(points, (widest, leaf)))
    return widest, lowest(lows), highest(highs) - lowest(lows)


@kernel
def _place_lowest_first(keys: np.ndarray, first: int, cut: np.float32, up_to_cut: int, places: np.ndarray) -> None:
    """Give the `first` lowest keys, which end at `cut`, the first places."""
    surplus_ties, left, right = up_to_cut - first, 0, first
    for j in range(len(keys)):
        goes_left = keys[j] <= cut
        if surplus_ties > 0 and keys[j] == cut:
            goes_left, surplus_ties = False, surplus_ties - 1
        places[j] = right + goes_left * (left - right)
        left += goes_left
        right += 1 - goes_left


@kernel
def _permute(values: np.ndarray, places: np.ndarray, spare: np.ndarray) -> None:
    for j in range(len(values)):
        spare[places[j]] = values[j]
    for j in range(len(values)):
        values[j] = spare[j]
