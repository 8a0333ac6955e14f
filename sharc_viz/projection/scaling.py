"""Colors on a common scale, in which the sharpening step is a length."""

from dataclasses import dataclass

import numpy as np

from ..errors import SharcError

# One wild magnitude would set a min-max scale, so the paper's choice is not the default.
SCALING_PERCENTILES = {"percentile": (0.1, 99.9), "minmax": (0.0, 100.0)}
DEFAULT_SCALING = "percentile"
_FARTHEST = 1e6  # in scaled units; keeps absurd values within reach of float32 kernels


@dataclass(frozen=True, eq=False)
class Scaling:
    """Maps each color's `low` to 0 and `low + span` to 1."""

    low: np.ndarray
    span: np.ndarray

    @classmethod
    def fit(cls, colors: np.ndarray, method: str = DEFAULT_SCALING) -> "Scaling":
        if method not in SCALING_PERCENTILES:
            raise SharcError(f"Unknown scaling {method!r}. Choose from {', '.join(SCALING_PERCENTILES)}.")
        low, high = np.percentile(colors.T.astype(np.float64, order="C"), SCALING_PERCENTILES[method], axis=1)
        # A constant color still varies by rounding, which must not be stretched into a feature.
        varies = high - low > 1e-5 * np.maximum(np.abs(low), np.abs(high))
        return cls(low, np.where(varies, high - low, 1.0))

    def __call__(self, colors: np.ndarray) -> np.ndarray:
        return np.clip((colors - self.low) / self.span, -_FARTHEST, _FARTHEST)
