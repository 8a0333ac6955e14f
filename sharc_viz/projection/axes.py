"""The few float32 coordinates in which the kernels work."""

from dataclasses import dataclass

import numpy as np

_FEWEST_ROWS_TO_ROTATE = 2000
_STRONG_CORRELATION = 0.3
_NULL_VARIANCE = 1e-9  # of the median squared distance from the center


@dataclass(frozen=True, eq=False)
class WorkingAxes:
    """A shift and rotation that keeps all distances between the points that it was fitted on."""

    center: np.ndarray
    directions: np.ndarray  # (features, axes), orthonormal

    @classmethod
    def fit(cls, points: np.ndarray) -> "WorkingAxes":
        """Principal axes without the null ones: the many colors of b bands span only b − 1 dimensions.

        Few or uncorrelated points are not rotated. They would gain nothing, and lose exact ties to rounding.
        """
        mean = points.mean(axis=0, dtype=np.float64)
        offsets = points - mean
        moments = offsets.T @ offsets / len(points)
        spread = np.sqrt(np.diag(moments))
        correlated = np.abs(np.triu(moments, 1)) > _STRONG_CORRELATION * np.outer(spread, spread)
        if len(points) < _FEWEST_ROWS_TO_ROTATE or not correlated.any():
            return cls(np.quantile(points, 0.5, axis=0, method="lower").astype(np.float64), np.eye(points.shape[1]))
        variances, directions = np.linalg.eigh(moments)
        typical = np.median(np.einsum("ij,ij->i", offsets, offsets))
        return cls(mean, directions[:, variances > _NULL_VARIANCE * typical][:, ::-1].copy())

    def coordinates(self, points: np.ndarray) -> np.ndarray:
        return ((points - self.center) @ self.directions).astype(np.float32)


def working_coordinates(points: np.ndarray) -> np.ndarray:
    return WorkingAxes.fit(points).coordinates(points)
