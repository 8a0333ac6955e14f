"""Passes over the first `rows` rows of a buffer of lanes.

A pass handles many values per cycle and never branches, so a handful of them finds a k-th distance much sooner
than a heap or a sort does.
"""

from math import prod
from typing import Any

import numpy as np

from ..lanes import WIDTH, filled, highest, load, lowest, maximum, minimum, total, where_up_to
from ..parallel import kernel

HUGE = np.float32(3e38)
FAR = np.float32(1e18)  # where padding lies: beyond all data, with a square that is still finite


def in_lanes(points: np.ndarray, padding: float | np.float32 = FAR) -> np.ndarray:
    """Points as (dimension, rows, lanes). The last row is filled up with points at `padding` on the first axis."""
    size, dimension = points.shape
    lanes = aligned_zeros(dimension, -(-size // WIDTH))
    flat = lanes.reshape(dimension, lanes.shape[1] * WIDTH)
    flat[:, :size] = points.T
    flat[:1, size:] = padding
    return lanes


def aligned_zeros(*shape: int) -> np.ndarray:
    """An array of lanes that starts on a cache line, so that no load straddles two."""
    size = prod(shape) * WIDTH
    spacious = np.zeros(size + 16, np.float32)
    start = -spacious.ctypes.data % 64 // 4
    return spacious[start : start + size].reshape(*shape, WIDTH)


@kernel
def squared_distances(points: np.ndarray, row: int, query: np.ndarray) -> Any:
    squares = filled(0)
    for axis in range(len(query)):
        offsets = load(points, (axis, row)) - query[axis]
        squares += offsets * offsets
    return squares


@kernel
def count_up_to(values: np.ndarray, rows: int, limit: np.float32) -> int:
    counts = filled(0)
    for row in range(rows):
        counts += where_up_to(load(values, row), limit, 1, 0)
    return int(total(counts))


@kernel
def largest_up_to(values: np.ndarray, rows: int, limit: np.float32) -> np.float32:
    largest = filled(0)
    for row in range(rows):
        largest = maximum(largest, where_up_to(load(values, row), limit, load(values, row), 0))
    return highest(largest)


@kernel
def smallest_above(values: np.ndarray, rows: int, limit: np.float32) -> np.float32:
    smallest = filled(HUGE)
    for row in range(rows):
        smallest = minimum(smallest, where_up_to(load(values, row), limit, HUGE, load(values, row)))
    return lowest(smallest)


@kernel
def kth_smallest(values: np.ndarray, rows: int, k: int, high: np.float32, up_to_high: int) -> tuple[np.float32, int]:
    """The k-th smallest value and the number of values up to it, which exceeds k where there are ties.

    `up_to_high` of the values, at least k, are known to lie up to `high`. None is negative.
    """
    low, up_to_low = np.float32(-1), 0
    if k == 1 < up_to_high:
        high = smallest_above(values, rows, low)
        return high, count_up_to(values, rows, high)
    # A count of neighbors grows about as the square of their squared distance.
    probe = np.float32(high * np.sqrt(np.float32(k) / np.float32(up_to_high)))
    attempts = 0
    while up_to_high > k:
        if low < probe < high:
            count = count_up_to(values, rows, probe)
            if count < k:
                low, up_to_low = probe, count
            else:
                high, up_to_high = probe, count
        attempts += 1
        if attempts % 3 == 0 and attempts > 3 and up_to_high > k:
            # Clumps and ties defeat interpolation: close in on the values themselves, then bisect.
            first = smallest_above(values, rows, low)
            high = largest_up_to(values, rows, high)
            if first == high:
                return high, up_to_high
            low = np.nextafter(first, np.float32(-1))
            probe = np.float32(0.5) * (first + high)
            if probe >= high:
                probe = first
        else:
            start = max(low, np.float32(0))
            probe = start + (high - start) * np.float32(k - up_to_low + 0.4) / np.float32(up_to_high - up_to_low)
    return largest_up_to(values, rows, high), up_to_high
