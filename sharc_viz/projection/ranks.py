"""Rank statistics for the quality metrics, one row at a time: no N x N matrix is ever held."""

import numpy as np

from ..lanes import WIDTH, bits_up_to, first_bit, load, store
from ..parallel import in_slices, kernel
from .kdtree import in_tree_order
from .scans import FAR, aligned_zeros, count_up_to, in_lanes, kth_smallest, largest_up_to, squared_distances


def rank_penalties(features: np.ndarray, positions: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
    """For each of `rows`, the summed excess ranks of its false neighbors and of its missing ones."""
    # In tree order, near points share rows of lanes, and most rows can be passed over.
    in_features, order = in_tree_order(features)
    on_map, places = in_lanes(positions[order]), np.argsort(order)[rows]
    penalties = np.empty((len(rows), 2))

    def work(start: int, stop: int) -> None:
        buffers = aligned_zeros(3, on_map.shape[1])
        strangers = np.empty(max(features.shape), np.float32)
        _penalties(in_features, on_map, places[start:stop], k, buffers, strangers, penalties[start:stop])

    in_slices(work, len(rows), 64)
    return penalties


@kernel
def _penalties(
    features: np.ndarray,
    positions: np.ndarray,
    places: np.ndarray,
    k: int,
    buffers: np.ndarray,
    strangers: np.ndarray,
    out: np.ndarray,
) -> None:
    in_features, on_map, rivals = buffers[0], buffers[1], buffers[2]
    for i, place in enumerate(places):
        by_features = _distances_and_radius(features, place, k, in_features, strangers[: len(features)])
        by_map = _distances_and_radius(positions, place, k, on_map, strangers[: len(positions)])
        out[i, 0] = _excess_ranks(on_map, by_map, in_features, by_features[0], k, strangers, rivals)
        out[i, 1] = _excess_ranks(in_features, by_features, on_map, by_map[0], k, strangers, rivals)


@kernel
def _distances_and_radius(
    points: np.ndarray, place: int, k: int, distances: np.ndarray, query: np.ndarray
) -> tuple[np.float32, int]:
    """Fill `distances` from one point. Return the k-th of them, and how many lie within it."""
    own_row, own_lane = divmod(place, WIDTH)
    for axis in range(len(points)):
        query[axis] = points[axis, own_row, own_lane]
    for row in range(len(distances)):
        store(distances, row, squared_distances(points, row, query))
    distances[own_row, own_lane] = FAR * FAR  # a point is not its own neighbor
    # The k-th distance among the nearby rows bounds the k-th of all.
    span = k // WIDTH + 4
    nearby = distances[max(own_row - span, 0) : own_row + span]
    high = largest_up_to(nearby, len(nearby), FAR * FAR / np.float32(2))
    high = kth_smallest(nearby, len(nearby), k, high, count_up_to(nearby, len(nearby), high))[0]
    return kth_smallest(distances, len(distances), k, high, count_up_to(distances, len(distances), high))


@kernel
def _excess_ranks(
    chosen_by: np.ndarray,
    neighborhood: tuple[np.float32, int],
    ranked_by: np.ndarray,
    rank_k_distance: np.float32,
    k: int,
    strangers: np.ndarray,
    rivals: np.ndarray,
) -> float:
    """Take the k nearest by one distance, and sum how far beyond k they rank by the other."""
    radius, count = neighborhood
    found, farthest = 0, np.float32(0)
    for row in range(len(chosen_by)):
        lanes = bits_up_to(load(chosen_by, row), radius) & ~bits_up_to(load(ranked_by, row), rank_k_distance)
        while lanes:
            strangers[found] = ranked_by[row, first_bit(lanes)]
            found, farthest, lanes = found + 1, max(farthest, strangers[found]), lanes & (lanes - 1)
    # Only points nearer than the farthest stranger can outrank one.
    rows = 0
    for row in range(len(ranked_by)):
        store(rivals, rows, load(ranked_by, row))
        rows += bits_up_to(load(ranked_by, row), farthest) != 0
    excess = 0
    for j in range(found):
        excess += 1 + count_up_to(rivals, rows, np.nextafter(strangers[j], np.float32(-1))) - k
    return excess * k / count  # points that tie with the k-th share its place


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
