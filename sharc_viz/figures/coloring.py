"""How the values of a column become colors."""

from dataclasses import dataclass

import numpy as np

from ..columns import Column
from ..palette import category_colors
from .viewport import percentile_range


@dataclass(frozen=True, eq=False)
class ByCategory:
    column: Column
    names: tuple[str, ...]
    colors: tuple[str, ...]

    def counts(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The rows in each category, and last those in none."""
        return np.roll(np.bincount(self.column.values[rows] + 1, minlength=len(self.names) + 1), -1)


@dataclass(frozen=True, eq=False)
class ByValue:
    column: Column
    limits: tuple[float, float]  # in powers of ten, for a logarithmic column


@dataclass(frozen=True)
class ByDensity:
    colormap: str = "viridis"


Coloring = ByCategory | ByValue | ByDensity


def coloring_of(column: Column | None, percentiles: tuple[float, float] = (1, 99)) -> Coloring:
    if column is None:
        return ByDensity()
    if column.categories is None:
        return ByValue(column, percentile_range(column.plotted, percentiles))
    return ByCategory(column, column.categories, column.colors or category_colors(column.categories))
