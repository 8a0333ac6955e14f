"""A map classifier evaluated at every pixel."""

import numpy as np

from .classifiers import MapClassifier

# The neighbor search is fastest when each 32 consecutive queries form a compact tile.
_TILE_HEIGHT, _TILE_WIDTH = 4, 8


def decision_map(
    classifier: MapClassifier, x: np.ndarray, y: np.ndarray, wanted: np.ndarray | None = None
) -> np.ndarray:
    """Class probabilities on the grid of pixel centers `x` by `y`, as (y, x, class).

    Tiles without a `wanted` pixel are skipped, and left zero.
    """
    down, across = -(-len(y) // _TILE_HEIGHT), -(-len(x) // _TILE_WIDTH)
    padding = (0, down * _TILE_HEIGHT - len(y)), (0, across * _TILE_WIDTH - len(x))
    pixels = np.empty((down, across, _TILE_HEIGHT, _TILE_WIDTH, 2), np.float32)
    pixels[..., 0] = np.pad(x, padding[1], "edge").reshape(1, across, 1, _TILE_WIDTH)
    pixels[..., 1] = np.pad(y, padding[0], "edge").reshape(down, 1, _TILE_HEIGHT, 1)
    tiles: np.ndarray = np.ones((down, across), bool)
    if wanted is not None and wanted.any():
        tiles = np.pad(wanted, padding).reshape(down, _TILE_HEIGHT, across, _TILE_WIDTH).max(axis=(1, 3))

    found = classifier.probabilities(pixels[tiles].reshape(-1, 2), grouped=True)
    grid = np.zeros((down, _TILE_HEIGHT, across, _TILE_WIDTH, found.shape[1]), np.float32)
    grid.transpose(0, 2, 1, 3, 4)[tiles] = found.reshape(-1, _TILE_HEIGHT, _TILE_WIDTH, found.shape[1])
    return grid.reshape(down * _TILE_HEIGHT, across * _TILE_WIDTH, -1)[: len(y), : len(x)]
