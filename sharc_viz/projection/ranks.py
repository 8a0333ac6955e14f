"""Rank statistics for the quality metrics, one row at a time: no N x N matrix is ever held."""

import numpy as np

from ..parallel import in_slices, kernel
from .kdtree import FAR, dimension_major
from .scans import HUGE, count_up_to, kth_smallest, squared_distances


def rank_penalties(features: np.ndarray, positions: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
    """For each of `rows`, the summed excess ranks of its false neighbors and of its missing ones."""
    in_features, on_map = dimension_major(features), dimension_major(positions)
    penalties = np.empty((len(rows), 2))

    def work(start: int, stop: int) -> None:
        buffers = np.empty((4, in_features.shape[1] + 1), np.float32)
        _penalties(in_features, on_map, rows[start:stop], k, buffers, penalties[start:stop])

    in_slices(work, len(rows), 64)
    return penalties


@kernel
def _penalties(
    features: np.ndarray, positions: np.ndarray, rows: np.ndarray, k: int, buffers: np.ndarray, out: np.ndarray
) -> None:
    size = features.shape[1]
    in_features, on_map = buffers[0], buffers[1]
    for i, row in enumerate(rows):
        feature_radius = _distances_and_radius(features, row, k, in_features, buffers[2])
        map_radius = _distances_and_radius(positions, row, k, on_map, buffers[2])
        out[i, 0] = _excess_ranks(on_map, map_radius, in_features, feature_radius[0], size, k, buffers)
        out[i, 1] = _excess_ranks(in_features, feature_radius, on_map, map_radius[0], size, k, buffers)


@kernel
def _distances_and_radius(
    points: np.ndarray, row: int, k: int, distances: np.ndarray, query: np.ndarray
) -> tuple[np.float32, int]:
    """Fill `distances` from one point. Return the k-th of them, and how many lie within it."""
    size = points.shape[1]
    for axis in range(len(points)):
        query[axis] = points[axis, row]
    squared_distances(points, size, query[: len(points)], distances)
    distances[row] = FAR * FAR  # a point is not its own neighbor
    # The minima of k separate stretches are k values, so the largest of them bounds the k-th smallest.
    minima = query[:k]
    for j in range(k):
        minima[j] = HUGE
    for stretch in range(size // k):
        values = distances[stretch * k : (stretch + 1) * k]
        for j in range(k):
            minima[j] = values[j] if values[j] < minima[j] else minima[j]
    high, mean = np.float32(0), np.float32(0)
    for j in range(k):
        high, mean = max(high, minima[j]), mean + minima[j] / np.float32(k)
    return kth_smallest(distances, size, k, mean, high, np.int64(count_up_to(distances, size, high)))


@kernel
def _excess_ranks(
    chosen_by: np.ndarray,
    neighborhood: tuple[np.float32, int],
    ranked_by: np.ndarray,
    rank_k_distance: np.float32,
    size: int,
    k: int,
    buffers: np.ndarray,
) -> float:
    """Take the k nearest by one distance, and sum how far beyond k they rank by the other."""
    radius, count = neighborhood
    strangers, rivals = buffers[2], buffers[3]
    found, farthest = 0, np.float32(0)
    for j in range(size):
        if chosen_by[j] <= radius and ranked_by[j] > rank_k_distance:
            strangers[found] = ranked_by[j]
            found, farthest = found + 1, max(farthest, ranked_by[j])
    # Only points nearer than the farthest stranger can outrank one, and they are usually few.
    nearer = np.uint64(0)
    for j in range(size):
        rivals[nearer] = ranked_by[j]
        nearer += np.uint64(ranked_by[j] < farthest)
    total = 0
    for j in range(found):
        total += 1 + count_up_to(rivals, np.int64(nearer), np.nextafter(strangers[j], np.float32(-1))) - k
    return total * k / count  # points that tie with the k-th share its place


def average_ranks(values: np.ndarray) -> np.ndarray:
    """The ranks of float32 values that are not negative; ties share their mean rank."""
    # Sorting the bits with the index attached is several times faster than an argsort.
    keys = values.view(np.uint32).astype(np.uint64) << np.uint64(32) | np.arange(len(values), dtype=np.uint64)
    keys.sort()
    ranks = np.empty(len(values))
    _spread_ranks(keys, ranks)
    return ranks


@kernel
def _spread_ranks(keys: np.ndarray, ranks: np.ndarray) -> None:
    first = 0
    for stop in range(1, len(keys) + 1):
        if stop == len(keys) or keys[stop] >> np.uint64(32) != keys[first] >> np.uint64(32):
            for j in range(first, stop):
                ranks[np.uint32(keys[j])] = (first + stop + 1) / 2
            first = stop


@kernel
def pair_distances(points: np.ndarray, first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    for pair in range(len(out)):
        total = np.float32(0)
        for axis in range(points.shape[1]):
            total += (points[first[pair], axis] - points[second[pair], axis]) ** 2
        out[pair] = np.sqrt(total)
