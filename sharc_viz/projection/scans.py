"""Vectorized passes over the first `size` entries of a float32 buffer.

A pass handles eight or more values per cycle and never branches, so a handful of them finds a k-th distance
much sooner than a heap or a sort does.
"""

import numpy as np

from ..parallel import kernel

HUGE = np.float32(3e38)


@kernel
def squared_distances(points: np.ndarray, size: int, query: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with distances from `query` to dimension-major `points`, which have an even dimension."""
    x, y = query[0], query[1]
    for j in range(size):
        dx, dy = points[0, j] - x, points[1, j] - y
        out[j] = dx * dx + dy * dy
    for pair in range(1, len(query) // 2):
        x, y = query[2 * pair], query[2 * pair + 1]
        for j in range(size):
            dx, dy = points[2 * pair, j] - x, points[2 * pair + 1, j] - y
            out[j] += dx * dx + dy * dy


@kernel
def count_up_to(values: np.ndarray, size: int, limit: np.float32) -> np.int32:
    count = np.int32(0)
    for j in range(size):
        count = np.int32(count + np.int32(values[j] <= limit))
    return count


@kernel
def span_between(values: np.ndarray, size: int, low: np.float32, high: np.float32) -> tuple[np.float32, np.float32]:
    """The smallest value above `low` and the largest one up to `high`, among values that are not negative."""
    # Such floats sort like their bits, and minima of integers vectorize where those of floats do not.
    none_above = np.int32(0x7F7FFFFF)
    smallest, largest = none_above, np.int32(0)
    for j in range(size):
        bits = np.float32(values[j]).view(np.int32)
        smallest = min(smallest, bits if values[j] > low else none_above)
        largest = max(largest, bits if values[j] <= high else np.int32(0))
    return np.int32(smallest).view(np.float32), np.int32(largest).view(np.float32)


@kernel
def kth_smallest(
    values: np.ndarray, size: int, k: int, guess: np.float32, high: np.float32, up_to_high: int
) -> tuple[np.float32, int]:
    """The k-th smallest value and the number of values up to it, which exceeds k where there are ties.

    `up_to_high` of the values, at least k, are known to lie up to `high`. None is negative.
    """
    low, up_to_low = np.float32(-1), 0
    probe = guess
    attempts = 0
    while up_to_high > k:
        if low < probe < high:
            count = count_up_to(values, size, probe)
            if count < k:
                low, up_to_low = probe, count
            else:
                high, up_to_high = probe, count
        attempts += 1
        if attempts % 3 == 0 and attempts > 3 and up_to_high > k:
            # Clumps and ties defeat interpolation: close in on the values themselves, then bisect.
            first, high = span_between(values, size, low, high)
            if first == high:
                return high, up_to_high
            low = np.nextafter(first, np.float32(-1))
            probe = np.float32(0.5) * (first + high)
            if probe >= high:
                probe = first
        else:
            start = max(low, np.float32(0))
            probe = np.float32(start + (high - start) * (k + 0.25 - up_to_low) / (up_to_high - up_to_low))
    return span_between(values, size, low, high)[1], up_to_high
