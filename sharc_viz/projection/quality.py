"""How far a map can be trusted: equations 1 to 6 of Lourens et al. (2024)."""

from dataclasses import dataclass

import numpy as np

from ..columns import NO_CATEGORY
from ..errors import SharcError
from ..parallel import in_slices
from .axes import working_coordinates
from .neighbors import NeighborIndex, as_points
from .ranks import average_ranks, pair_distances, rank_penalties

SHEPARD_PAIRS = 1_000_000


@dataclass(frozen=True)
class Quality:
    """One is best. The last two need labels of at least two classes, and are None without them."""

    trustworthiness: float
    continuity: float
    shepard_goodness: float
    distribution_consistency: float | None = None
    neighborhood_hit: float | None = None


def projection_quality(
    X: np.ndarray, Y: np.ndarray, labels: np.ndarray | None = None, k: int = 100, *, sample: int | None = None
) -> Quality:
    """Score the map `Y` of the unsharpened features `X`, with k neighbors.

    Labels of None, NaN, "" or -1 mean unlabeled. With `sample`, trustworthiness and continuity are averaged
    over that many random rows, whose neighbors still come from all rows.
    """
    X, Y = as_points(X), as_points(Y, "Y")
    if len(X) != len(Y) or (labels is not None and len(labels) != len(X)):
        raise SharcError("X, Y and the labels must have one row per source, in the same order.")
    if not 1 <= k < len(X) / 2:
        raise SharcError(f"k = {k} must be at least 1 and less than half of the {len(X):,} rows.")
    features = working_coordinates(X)
    positions = (Y - np.median(Y, axis=0)).astype(np.float32)
    return score_map(features, positions, None if labels is None else _class_codes(labels), k, sample)


def score_map(
    features: np.ndarray,
    positions: np.ndarray,
    codes: np.ndarray | None,
    k: int,
    sample: int | None = None,
    pairs: int = SHEPARD_PAIRS,
) -> Quality:
    """`projection_quality` for checked float32 arrays and class indices."""
    rows = np.random.default_rng(0).permutation(len(features))[:sample]
    trustworthiness, continuity = neighborhood_preservation(features, positions, k, rows).mean(axis=0)
    separation = (None, None) if codes is None else class_separation(positions, codes, k)
    return Quality(float(trustworthiness), float(continuity), shepard_goodness(features, positions, pairs), *separation)


def neighborhood_preservation(features: np.ndarray, positions: np.ndarray, k: int, rows: np.ndarray) -> np.ndarray:
    """Trustworthiness and continuity of each of `rows`; the metrics are their means."""
    return 1 - rank_penalties(features, positions, rows, k) * 2 / (k * (2 * len(features) - 3 * k - 1))


def shepard_distances(features: np.ndarray, positions: np.ndarray, pairs: int = SHEPARD_PAIRS) -> np.ndarray:
    """Distances in color and on the map, as two rows: of all pairs of points, or of `pairs` random ones."""
    size = len(features)
    if size * (size - 1) // 2 <= pairs:
        first, second = np.array(np.triu_indices(size, 1), np.uint32)
    else:
        random = np.random.default_rng(0)
        first = random.integers(size, size=pairs, dtype=np.uint32)
        second = random.integers(size - 1, size=pairs, dtype=np.uint32)
        second += second >= first
    spaces = np.ascontiguousarray(features), np.ascontiguousarray(positions)
    distances = np.empty((2, len(first)), np.float32)
    in_slices(lambda space, _: pair_distances(spaces[space], first, second, distances[space]), 2, 1)
    return distances


def shepard_goodness(features: np.ndarray, positions: np.ndarray, pairs: int = SHEPARD_PAIRS) -> float:
    distances = shepard_distances(features, positions, pairs)
    mean_rank = (distances.shape[1] + 1) / 2
    in_color, on_map = in_slices(lambda space, _: average_ranks(distances[space]) - mean_rank, 2, 1)
    spread = np.sqrt(np.einsum("i,i", in_color, in_color) * np.einsum("i,i", on_map, on_map))
    return float(np.einsum("i,i", in_color, on_map) / spread) if spread else float("nan")


def class_separation(positions: np.ndarray, codes: np.ndarray, k: int) -> tuple[float | None, float | None]:
    """Distribution consistency and neighborhood hit, among the labeled points."""
    labeled = codes != NO_CATEGORY
    present, codes = np.unique(codes[labeled], return_inverse=True)
    if len(present) < 2:
        return None, None
    found = NeighborIndex(positions[labeled]).class_counts(min(k + 1, len(codes)), codes, len(present))
    own_class = np.arange(len(codes)), codes
    found.sums[own_class] -= 1  # a point is not its own neighbor
    shares = found.sums / (found.counts - 1)[:, None]
    return float(1 - entropy_nats(shares).mean() / np.log(len(present))), float(shares[own_class].mean())


def entropy_nats(probabilities: np.ndarray) -> np.ndarray:
    """The entropy over the last axis."""
    return np.abs(np.einsum("...i,...i", probabilities, np.log(np.maximum(probabilities, 1e-30))))


def _class_codes(labels: np.ndarray) -> np.ndarray:
    import pandas as pd

    series = pd.Series(np.ma.asarray(labels).tolist())
    return pd.factorize(series.mask(series.isin(["", NO_CATEGORY])))[0]
