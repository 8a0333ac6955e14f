"""Is a clump real? Sharpening also cuts continuous sequences into islands, so the unsharpened colors must agree."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..columns import NO_CATEGORY
from ..progress import Progress, silent
from ..projection.maps import MapSettings, aligned_landmark_map
from ..projection.neighbors import NeighborIndex
from ..projection.sharpening import Sharpening
from ..projection.space import ColorSpace
from .subclusters import island_numbers

FEWEST_SOURCES = 40
_MOST_ROWS = 40_000
_GAP_BELOW, _NO_GAP_ABOVE = 0.35, 0.55  # the density at the border, over that at the peak
_LEAST_SHARE_ABOVE_BORDER = 0.5
_SURVIVES_ABOVE = 0.6
_RESAMPLED_SHARE = 0.8
_NEARBY_FACTORS = [(0.7, 1), (1.4, 1), (1, 0.7), (1, 1.4)]  # of alpha and of k
_REPEATS = 2
_MOST_PROBES = 3000


Verdict = Literal["real", "artifact", "cannot tell"]


class _Border(NamedTuple):
    """Where the selection is best joined to other sources."""

    density: float  # over that of the selection's core
    share_above: float  # of the selection, which lies where it is denser


@dataclass(frozen=True)
class Reality:
    verdict: Verdict
    sentence: str
    border_density: float | None = None  # as a share of the peak's, in the unsharpened colors
    survival: dict[str, float] | None = None  # by test: the mean overlap with the islands of a disturbed map


def check_reality(
    space: ColorSpace, mask: np.ndarray, settings: MapSettings | None = None, progress: Progress = silent
) -> Reality:
    selected = mask[space.fitted_rows]
    if min(selected.sum(), (~selected).sum()) < FEWEST_SOURCES:
        return Reality(
            "cannot tell",
            f"Cannot tell: that takes at least {FEWEST_SOURCES} sources inside the selection and outside it.",
        )
    progress(0, "Looking for a density gap")
    border = _border(space.points, selected)

    overlaps: dict[str, list[float]] = {}
    trials = list(_disturbances(space, settings or MapSettings()))
    for done, (test, rows, points, alpha, k, iterations) in enumerate(trials):
        progress((done + 1) / (len(trials) + 1), f"Testing {test}")
        moved = Sharpening(points, alpha, int(np.clip(k, 1, len(points) - 1))).snapshot(iterations)
        islands = island_numbers(aligned_landmark_map(space, space.points, 1)(moved))
        overlaps.setdefault(test, []).append(_overlap(islands, selected[rows]))
    survival = {test: float(np.mean(values)) for test, values in overlaps.items()}
    return Reality(*_judge(border, survival), border.density, survival)


def _judge(border: _Border, survival: dict[str, float]) -> tuple[Verdict, str]:
    weakest = min(survival, key=survival.__getitem__)
    if border.density > _NO_GAP_ABOVE:
        return (
            "artifact",
            "An artifact: in the unsharpened colors, it and its neighbors are one continuous sequence, with no gap.",
        )
    if border.density > _GAP_BELOW:
        doubt = "the density dips toward its neighbors, but too little to call it a gap"
    elif border.share_above < _LEAST_SHARE_ABOVE_BORDER:
        doubt = "its densest part stands apart, but no gap surrounds most of it"
    elif survival[weakest] < _SURVIVES_ABOVE:
        doubt = f"a density gap surrounds it, but it does not survive {weakest}"
    else:
        return "real", "Real: a density gap surrounds it in the unsharpened colors, and it survives each test."
    return "cannot tell", f"Cannot tell: {doubt}."


def _border(points: np.ndarray, selected: np.ndarray) -> _Border:
    """Densities are counts within one radius, which suits the selection's core."""
    from scipy.spatial import KDTree

    random, index = np.random.default_rng(0), NeighborIndex(points)
    probes = random.permutation(np.flatnonzero(selected))[:_MOST_PROBES]
    counted = int(np.clip(selected.sum() // 5, 15, 120))
    radius = np.sqrt(np.quantile(index.offset_sums(counted, points[probes]).squared_radii, 0.25))
    neighbors = index.nearest(10, points[probes])
    crosses = ~selected[neighbors]
    beside, beside_of_link = np.unique(neighbors[crosses], return_inverse=True)
    tree = KDTree(points)
    inner, outer = (tree.query_ball_point(points[rows], radius, return_length=True) for rows in (probes, beside))
    # A link is as dense as its thinner end: in many dimensions, neighbors lie far toward the nearest peak.
    densest_partner = np.zeros_like(outer)
    np.maximum.at(densest_partner, beside_of_link, inner[np.nonzero(crosses)[0]])
    outer = np.minimum(outer, densest_partner)
    # Not the very densest of either: those are strays, and lucky counts.
    strays = max(3, len(probes) // 100)
    level = np.sort(outer)[-strays] if len(outer) >= strays else 0
    return _Border(float(level / np.quantile(inner, 0.9)), float(np.mean(inner > level)))


def _disturbances(
    space: ColorSpace, settings: MapSettings
) -> Iterator[tuple[str, np.ndarray, np.ndarray, float, int, int]]:
    """Each test's name, its fitted rows and their points, and how to sharpen them."""
    random, size = np.random.default_rng(0), len(space.points)
    sharpening = space.sharpening(settings.alpha, settings.k)
    iterations = settings.iterations or MapSettings.iterations
    kept = min(1, _MOST_ROWS / size)
    alpha = sharpening.alpha
    k = sharpening.k * kept
    rows = random.permutation(size)[: round(kept * size)]
    for _ in range(_REPEATS):
        some = random.permutation(size)[: round(_RESAMPLED_SHARE * len(rows))]
        yield "resampling", some, space.points[some], alpha, round(k * _RESAMPLED_SHARE), iterations
    for alpha_factor, k_factor in _NEARBY_FACTORS:
        yield "nearby settings", rows, space.points[rows], alpha * alpha_factor, round(k * k_factor), iterations
    errors = {band: space.catalog.magnitude_errors(band) for band in space.color_set.bands}
    for _ in range(_REPEATS if any(sigma is not None for sigma in errors.values()) else 0):
        noise = {
            band: np.nan_to_num(sigma[space.fitted_rows[rows]]) * random.normal(size=len(rows))
            for band, sigma in errors.items()
            if sigma is not None
        }
        shifts = [
            np.zeros(len(rows)) + noise.get(first, 0) - noise.get(second or "", 0)
            for first, second in space.color_set.colors
        ]
        yield (
            "photometric noise",
            rows,
            space.coordinates(space.colors[rows] + np.transpose(shifts)),
            alpha,
            round(k),
            iterations,
        )


def _overlap(islands: np.ndarray, selected: np.ndarray) -> float:
    """The Jaccard index of the selection and the islands that are mostly in it, among the rows on any island."""
    on_island = islands != NO_CATEGORY
    sizes = np.bincount(islands[on_island])
    hits = np.bincount(islands[on_island], selected[on_island])
    ours = hits > sizes / 2
    return float(hits[ours].sum() / max(sizes[ours].sum() + hits[~ours].sum(), 1))
