"""The decision map as a picture behind the points."""

import numpy as np

from ..classify.decision_map import Decisions, decision_map
from ..palette import category_colors, rgb
from .viewport import Viewport, percentile_range

_LONGEST_SIDE = 512
_OPACITY = 0.2
_FADE_OF_MAP_WIDTH = 0.05
_SUPPORT_CELLS = 192


def decision_backdrop(decisions: Decisions, viewport: Viewport) -> np.ndarray:
    """RGBA for the viewport. It fades where the vote is unsure, and far from the training rows."""
    x, y = viewport.scaled(min(1, _LONGEST_SIDE / max(viewport.width, viewport.height))).pixel_centers()
    support = _support(decisions.training_positions, x, y)
    probabilities = decision_map(decisions.classifier, x, y, support > 0.02)
    classes = decisions.classes
    winner = probabilities.argmax(axis=2)
    share = np.take_along_axis(probabilities, winner[..., None], axis=2)[..., 0]
    certainty = np.clip((share - 1 / len(classes)) / (1 - 1 / len(classes)), 0, 1)
    image = np.pad(rgb(*category_colors(classes)), ((0, 0), (0, 1))).astype(np.uint8).take(winner, axis=0)
    image[..., 3] = 255 * _OPACITY * certainty * support
    return image


def _support(positions: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each pixel, one among the points and zero far from them, whatever the zoom."""
    from scipy.ndimage import gaussian_filter

    ranges = np.array([percentile_range(axis, (0.2, 99.8)) for axis in positions.T])
    width = np.ptp(ranges, axis=1).max()
    cell = 1.5 * width / _SUPPORT_CELLS
    corner = ranges.mean(axis=1) - cell * _SUPPORT_CELLS / 2
    cells = np.floor((positions - corner) / cell).astype(np.intp)
    occupied = np.zeros((_SUPPORT_CELLS, _SUPPORT_CELLS), np.float32)
    occupied[*cells[((cells >= 0) & (cells < _SUPPORT_CELLS)).all(axis=1)].T] = 1
    sigma = _FADE_OF_MAP_WIDTH * width / cell / 2
    nearby_points = gaussian_filter(occupied, sigma, mode="constant") * (2 * np.pi * sigma**2)
    support = (1 - np.exp(-((nearby_points / 5) ** 1.5))).astype(np.float32)

    def interpolation(pixels: np.ndarray, start: float) -> np.ndarray:
        offsets = (pixels[:, None] - start) / cell - 0.5 - np.arange(_SUPPORT_CELLS)
        return np.maximum(1 - np.abs(offsets), 0).astype(np.float32)

    return interpolation(y, corner[1]) @ support.T @ interpolation(x, corner[0]).T
