"""The islands of a map: density peaks that stand clear of every higher one."""

from itertools import cycle, islice

import numpy as np

from ..columns import NO_CATEGORY, Column
from ..figures.viewport import framed_range
from ..palette import SELECTION_COLORS
from ..projection.maps import Map

_CELLS_ACROSS = 360
_CONTRASTS = (3, 6, 12, 30)  # an island reaches down to its peak's density over the last of these that isolates it
_SMALLEST_SHARE = 0.003
_FEWEST_SOURCES = 10
_MOST_PEAKS = 400
MOST_SUBCLUSTERS = 99


def find_subclusters(map: Map) -> Column:
    """The subcluster of each row, numbered from the largest. Rows between islands are in none."""
    values = np.full(len(map.positions), NO_CATEGORY, np.int8)
    values[map.rows] = island_numbers(map.positions[map.rows])
    return subcluster_column(values)


def subcluster_column(values: np.ndarray) -> Column:
    count = int(values.max()) + 1
    names = tuple(str(number + 1) for number in range(count))
    colors = tuple(islice(cycle(SELECTION_COLORS), count))
    return Column("subcluster", values, "Subcluster", categories=names, colors=colors, blank="In none")


def island_numbers(positions: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    ranges = np.array([framed_range(axis) for axis in positions.T])
    cell = np.ptp(ranges, axis=1).max() / _CELLS_ACROSS
    cells = np.clip((positions - ranges[:, 0]) / cell + 1, 0, _CELLS_ACROSS + 1).astype(np.intp)
    side = _CELLS_ACROSS + 2
    flat_cells = cells[:, 0] * side + cells[:, 1]
    counts = np.pad(np.bincount(flat_cells, minlength=side**2).reshape(side, side)[1:-1, 1:-1], 1)
    # Few sources need more smoothing, or their own noise makes peaks.
    density = ndimage.gaussian_filter(counts.astype(float), np.clip(1.8 * (25_000 / len(positions)) ** 0.3, 1.3, 8))

    fewest = max(_FEWEST_SOURCES, _SMALLEST_SHARE * len(positions))
    return _numbered(_isolated_patches(density), counts, fewest).ravel()[flat_cells]


def _isolated_patches(density: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Each peak with its ever wider surroundings, for as long as they hold no higher one."""
    from scipy import ndimage

    peaks = np.flatnonzero((density == ndimage.maximum_filter(density, 5)) & (density > 0))
    peaks = peaks[np.argsort(-density.flat[peaks])][:_MOST_PEAKS]
    heights, isolated = density.flat[peaks], []
    patch_of_peak = np.zeros(
        len(peaks), int
    )  # at the latest peak's highest level: those joined there stay joined below
    for rank, (peak, height) in enumerate(zip(peaks, heights, strict=True)):
        if patch_of_peak[rank] and patch_of_peak[rank] in patch_of_peak[heights > height]:
            continue
        for contrast in _CONTRASTS:
            patches = ndimage.label(density >= height / contrast)[0]
            if contrast == _CONTRASTS[0]:
                patch_of_peak = patches.flat[peaks]
            if patches.flat[peak] in patches.flat[peaks[heights > height]]:
                break
            isolated.append((int(peak), patches == patches.flat[peak]))
    return isolated


def _numbered(islands: list[tuple[int, np.ndarray]], counts: np.ndarray, fewest: float) -> np.ndarray:
    """Give each peak its widest patch that swallows no other island's core."""
    cores: dict[int, np.ndarray] = {}
    for peak, patch in islands:
        if counts[patch].sum() >= fewest:
            cores.setdefault(peak, patch)
    widest = dict(cores)
    for peak, patch in islands:
        if peak in cores and patch.flat[list(cores)].sum() == 1:
            widest[peak] = patch
    patches = sorted(widest.values(), key=lambda patch: -counts[patch].sum())[:MOST_SUBCLUSTERS]
    numbers = np.full(counts.shape, NO_CATEGORY, np.int8)
    for number, patch in enumerate(patches):
        numbers[patch] = number
    return numbers
