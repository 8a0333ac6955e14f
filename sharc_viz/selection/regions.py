"""Which points lie inside a drawn outline."""

import numpy as np

from ..parallel import in_slices, kernel
from .selection import Steps, replay

_BANDS = 256


def inside_polygon(x: np.ndarray, y: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The mask of points inside the polygon of (n, 2) `corners`, by the even-odd rule. NaN is outside."""
    inside = np.zeros(len(x), bool)
    x = np.ascontiguousarray(x)
    y = np.ascontiguousarray(y)
    corners = np.asarray(corners, float)
    if len(corners) < 3 or not np.ptp(corners, axis=0).all():
        return inside
    # A lasso has hundreds of edges, but a horizontal band meets few: a point is tested against those alone.
    edges = np.hstack([corners, np.roll(corners, -1, axis=0)])
    low, high = corners.min(axis=0), corners.max(axis=0)
    bands = np.floor((edges[:, 1::2] - low[1]) * (_BANDS / (high[1] - low[1])))
    every_band = np.arange(_BANDS + 1)[:, None]
    band_of_entry, edge_of_entry = np.nonzero(
        (bands.min(axis=1) <= every_band + 1) & (every_band - 1 <= bands.max(axis=1))
    )
    entries = edges[edge_of_entry]
    firsts = np.searchsorted(band_of_entry, np.arange(_BANDS + 2))

    def work(start: int, stop: int) -> None:
        _cross_edges(x[start:stop], y[start:stop], low, high, entries, firsts, inside[start:stop])

    in_slices(work, len(x), 200_000)
    return inside


@kernel
def _cross_edges(
    x: np.ndarray,
    y: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    edges: np.ndarray,
    firsts: np.ndarray,
    inside: np.ndarray,
) -> None:
    bands_per_unit = _BANDS / (high[1] - low[1])
    for i in range(len(x)):
        if low[0] <= x[i] <= high[0] and low[1] <= y[i] <= high[1]:
            band = int((y[i] - low[1]) * bands_per_unit)
            odd = False
            for edge in range(firsts[band], firsts[band + 1]):
                x0 = edges[edge, 0]
                y0 = edges[edge, 1]
                x1 = edges[edge, 2]
                y1 = edges[edge, 3]
                straddles = (y0 > y[i]) != (y1 > y[i])
                odd ^= straddles & (((x[i] - x0) * (y1 - y0) < (x1 - x0) * (y[i] - y0)) == (y1 > y0))
            inside[i] = odd


def simplified(corners: np.ndarray) -> np.ndarray:
    """An outline with no repeated corner, and no more digits than it takes to draw it."""
    decimals = 5 - int(np.log10(max(np.ptp(corners, axis=0).min(), 1e-30))) if len(corners) else 0
    corners = np.round(corners, decimals)
    return corners[(corners != np.roll(corners, 1, axis=0)).any(axis=1)]


def inside_regions(positions: np.ndarray, steps: Steps) -> np.ndarray:
    """The mask of map positions that a tree of outlines selects."""
    x, y = np.ascontiguousarray(positions.T)
    return replay(steps, lambda leaf: inside_polygon(x, y, leaf["corners"])) & np.isfinite(x)
