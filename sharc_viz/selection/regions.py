"""Which points lie inside a drawn outline."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..parallel import in_slices, kernel
from .selection import Steps, replay

_CELLS = 256  # across the outline
_MARGIN_CELLS = 3
_OUTSIDE, _INSIDE, _UNSEEN, _NEAR_OUTLINE = range(4)


class _Grid(NamedTuple):
    """A cell that the outline does not come near lies on one side of it, so one point answers for all."""

    origin: np.ndarray
    cells_per_unit: np.ndarray
    cells: np.ndarray


def inside_polygon(x: np.ndarray, y: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The mask of points inside the polygon of (n, 2) `corners`, by the even-odd rule. NaN is outside."""
    inside = np.zeros(len(x), bool)
    x = np.ascontiguousarray(x)
    y = np.ascontiguousarray(y)
    corners = np.asarray(corners, float)
    if len(corners) < 3 or not np.isfinite(corners).all() or not np.ptp(corners, axis=0).all():
        return inside
    outline = np.vstack([corners, corners[0]])
    grid, by_axis = _grid_over(outline), np.ascontiguousarray(outline.T)

    def work(start: int, stop: int) -> None:
        _look_up(x[start:stop], y[start:stop], grid, by_axis, inside[start:stop])

    in_slices(work, len(x), 20_000)
    return inside


def _grid_over(outline: np.ndarray) -> _Grid:
    cells_per_unit = _CELLS / np.ptp(outline, axis=0)
    origin = outline.min(axis=0) - _MARGIN_CELLS / cells_per_unit
    path = (outline - origin) * cells_per_unit
    along = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
    across, up = (np.interp(np.arange(along[-1]), along, axis).astype(int) for axis in path.T)
    cells = np.pad(np.full((_CELLS + 2 * _MARGIN_CELLS - 2,) * 2, _UNSEEN, np.uint8), 1, constant_values=_OUTSIDE)
    for step_across, step_up in product((-1, 0, 1), repeat=2):
        cells[across + step_across, up + step_up] = _NEAR_OUTLINE
    return _Grid(origin, cells_per_unit, cells)


@kernel
def _look_up(x: np.ndarray, y: np.ndarray, grid: _Grid, outline: np.ndarray, inside: np.ndarray) -> None:
    for i in range(len(x)):
        cell = _cell_index(x[i], grid, 0), _cell_index(y[i], grid, 1)
        known = grid.cells[cell]
        inside[i] = known == _INSIDE if known < _UNSEEN else _has_odd_crossings(x[i], y[i], outline)
        if known == _UNSEEN:  # threads that race for a cell store the same thing
            grid.cells[cell] = _INSIDE if inside[i] else _OUTSIDE


@kernel
def _cell_index(coordinate: float, grid: _Grid, axis: int) -> int:
    """Points beyond the grid, and NaN, land on its border."""
    index = (coordinate - grid.origin[axis]) * grid.cells_per_unit[axis]
    return int(min(index if index > 0 else 0.0, len(grid.cells) - 1.0))


@kernel
def _has_odd_crossings(x: float, y: float, outline: np.ndarray) -> bool:
    crossings = 0
    for i in range(outline.shape[1] - 1):
        x0, y0 = outline[0, i], outline[1, i]
        x1, y1 = outline[0, i + 1], outline[1, i + 1]
        straddles = (y0 > y) != (y1 > y)
        crossings += straddles & (((x - x0) * (y1 - y0) < (x1 - x0) * (y - y0)) == (y1 > y0))
    return crossings % 2 == 1


def simplified(corners: np.ndarray) -> np.ndarray:
    """An outline with no repeated corner, and no more digits than it takes to draw it."""
    decimals = 5 - int(np.log10(max(np.ptp(corners, axis=0).min(), 1e-30))) if len(corners) else 0
    corners = np.round(corners, decimals)
    return corners[(corners != np.roll(corners, 1, axis=0)).any(axis=1)]


def inside_regions(positions: np.ndarray, steps: Steps) -> np.ndarray:
    """The mask of map positions that a tree of outlines selects."""
    x, y = np.ascontiguousarray(positions.T)
    return replay(steps, lambda leaf: inside_polygon(x, y, leaf["corners"])) & np.isfinite(x)
