"""The part of a plot that is in view. Logarithmic axes are measured in powers of ten."""

from dataclasses import dataclass, replace

import numpy as np

from ..columns import Column

_FRAMED_PERCENTILES = (0.2, 99.8)
_MARGIN = 0.06
_MOST_VALUES_FOR_PERCENTILES = 100_000


@dataclass(frozen=True)
class Viewport:
    x_range: tuple[float, float]  # ascending, also on an axis that is drawn backwards
    y_range: tuple[float, float]
    width: int
    height: int
    pixel_ratio: float = 1.0  # picture pixels per point of a screen

    @classmethod
    def framing(cls, x: Column, y: Column, width: int, height: int, pixel_ratio: float = 1.0) -> "Viewport":
        """The view of nearly all points: a few outliers must not shrink the rest into a corner."""
        rows = slice(None, None, max(min(x.known_count, y.known_count) // _MOST_VALUES_FOR_PERCENTILES, 1))
        both = np.isfinite(x.plotted[rows]) & np.isfinite(y.plotted[rows])
        return cls(framed_range(x.plotted[rows][both]), framed_range(y.plotted[rows][both]), width, height, pixel_ratio)

    def with_equal_scales(self) -> "Viewport":
        """Widened along one axis, so that a unit is as long on both."""
        return self._around_center(max(np.ptp(self.x_range) / self.width, np.ptp(self.y_range) / self.height))

    def with_scale_of(self, other: "Viewport") -> "Viewport":
        """Showing more or less, so that a unit is as long on screen as in `other`."""
        return self._around_center(np.ptp(other.x_range) / other.width * other.pixel_ratio / self.pixel_ratio)

    def _around_center(self, per_pixel: float) -> "Viewport":
        x, y = float(np.mean(self.x_range)), float(np.mean(self.y_range))
        half_x = float(per_pixel * self.width / 2)
        half_y = float(per_pixel * self.height / 2)
        return replace(self, x_range=(x - half_x, x + half_x), y_range=(y - half_y, y + half_y))

    def scaled(self, factor: float) -> "Viewport":
        """The same view with `factor` times the pixels along each side."""
        width, height = (max(1, round(side * factor)) for side in (self.width, self.height))
        return replace(self, width=width, height=height, pixel_ratio=self.pixel_ratio * factor)

    def pixel_centers(self) -> tuple[np.ndarray, np.ndarray]:
        x = np.linspace(*self.x_range, 2 * self.width + 1)
        y = np.linspace(*self.y_range, 2 * self.height + 1)
        return x[1::2], y[1::2]


def percentile_range(values: np.ndarray, percentiles: tuple[float, float]) -> tuple[float, float]:
    """A range of the finite values that is never empty."""
    values = values[np.isfinite(values)]
    if not len(values):
        return 0.0, 1.0
    low, high = np.percentile(values[:: len(values) // _MOST_VALUES_FOR_PERCENTILES + 1], percentiles)
    return (float(low), float(high)) if high > low else (float(low) - 0.5, float(low) + 0.5)


def framed_range(values: np.ndarray) -> tuple[float, float]:
    low, high = percentile_range(values, _FRAMED_PERCENTILES if len(values) > 1000 else (0, 100))
    return low - _MARGIN * (high - low), high + _MARGIN * (high - low)
