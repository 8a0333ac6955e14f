"""The colors that a model was trained on. Far from them, a network's answer means nothing."""

from dataclasses import dataclass

import numpy as np

from ..columns import NO_CATEGORY

_RANGE_PERCENTILES = (0.1, 99.9)
_TYPICAL_PERCENTILES = (5, 95)
_MARGIN = 0.15  # as a share of the range, on either side


@dataclass(frozen=True, eq=False)
class Coverage:
    """Two ranges for each color, both with a row of lower ends and a row of upper ends."""

    limits: np.ndarray  # a row beyond them is not classified
    typical: np.ndarray  # a catalog that lies mostly on one side of them is shifted

    @classmethod
    def fit(cls, colors: np.ndarray, codes: np.ndarray) -> "Coverage":
        # Class by class, so that neither a rare class nor a catalog of quasars alone looks foreign.
        groups = [colors, *(colors[codes == code] for code in np.unique(codes) if code != NO_CATEGORY)]
        typical = _envelope([np.percentile(group, _TYPICAL_PERCENTILES, axis=0) for group in groups])
        low, high = _envelope([typical, np.percentile(colors, _RANGE_PERCENTILES, axis=0)])
        margin = _MARGIN * (high - low)
        return cls(np.array([low - margin, high + margin], np.float32), typical.astype(np.float32))

    def outside(self, colors: np.ndarray) -> np.ndarray:
        """A mask of rows by colors."""
        return (colors < self.limits[0]) | (colors > self.limits[1])

    def counts(self, colors: np.ndarray) -> np.ndarray:
        """For each color, how many rows lie outside, below the typical range, and above it."""
        masks = self.outside(colors), colors < self.typical[0], colors > self.typical[1]
        return np.array([np.count_nonzero(mask, axis=0) for mask in masks])


def _envelope(ranges: list[np.ndarray]) -> np.ndarray:
    return np.array([np.min(ranges, axis=(0, 1)), np.max(ranges, axis=(0, 1))])
