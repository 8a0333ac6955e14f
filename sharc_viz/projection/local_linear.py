"""Linear maps that keep neighborhoods: NPE (He et al. 2005) and linear LTSA (Zhang et al. 2007).

Each has a sparse matrix R that turns coordinates into what their neighborhoods fail to explain, and takes the
two directions a with the least |R X a|² / |X a|².
"""

import numpy as np
from scipy import sparse

from .linear import LinearMap
from .neighbors import NeighborIndex

REGULARIZATION = 0.1  # of a neighborhood's summed squared distances; more neighbors than dimensions need it
_NULL_VARIANCE = 1e-9  # of the largest


def neighborhood_preserving_map(points: np.ndarray, k: int) -> LinearMap:
    """Keep the weights with which each point is a mean of its k nearest others."""
    rows = np.arange(len(points))[:, None]
    found = NeighborIndex(points).nearest(k + 1)
    # Drop the point itself. Among many duplicates it may be missing, and another of them goes.
    neighbors = np.take_along_axis(found, np.argsort(found == rows, axis=1, kind="stable")[:, :k], axis=1)
    offsets = points[neighbors].astype(float) - points[:, None]
    gram = offsets @ offsets.mT
    trace = np.einsum("nii->n", gram)[:, None, None]
    weights = np.linalg.solve(gram + REGULARIZATION * np.where(trace > 0, trace, 1) * np.eye(k), np.ones(k))
    weights /= weights.sum(axis=1, keepdims=True)
    return _best_directions(points, sparse.eye_array(len(points)) - _sparse_rows(weights, neighbors, len(points)))


def tangent_alignment_map(points: np.ndarray, k: int) -> LinearMap:
    """Keep the coordinates in the plane that fits each point and its k nearest others."""
    size = k + 1
    patches = NeighborIndex(points).nearest(size)
    offsets = points[patches].astype(float)
    offsets -= offsets.mean(axis=1, keepdims=True)
    bases, lengths, _ = np.linalg.svd(offsets, full_matrices=False)
    tangents = (bases * (lengths**2 > _NULL_VARIANCE * lengths[:, :1] ** 2)[:, None])[:, :, :2]
    off_plane = np.eye(size) - 1 / size - tangents @ tangents.mT
    return _best_directions(points, _sparse_rows(off_plane, np.repeat(patches, size, axis=0), len(points)))


def _sparse_rows(values: np.ndarray, columns: np.ndarray, width: int) -> sparse.csr_array:
    starts = np.arange(len(columns) + 1) * columns.shape[1]
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=(len(columns), width))


def _best_directions(points: np.ndarray, residuals: sparse.csr_array) -> LinearMap:
    """Solve the generalized eigenproblem by whitening, which can leave out the null directions of colors."""
    center = points.mean(axis=0, dtype=float)
    offsets = points - center
    variances, axes = np.linalg.eigh(offsets.T @ offsets)
    spanned = variances > _NULL_VARIANCE * variances[-1]
    whitening = axes[:, spanned] / np.sqrt(variances[spanned])
    unexplained = residuals @ (offsets @ whitening)
    best = whitening @ np.linalg.eigh(unexplained.T @ unexplained)[1][:, :2]
    return LinearMap(center, np.pad(best, [(0, 0), (0, 2 - best.shape[1])]))
