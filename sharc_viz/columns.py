"""A value for each row of a catalog. Plots, tables and exports take any column, wherever it came from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pyarrow as pa

NO_CATEGORY = -1


class Exportable(Protocol):
    """Anything with a value for each row that a file can hold."""

    def to_arrow(self, rows: np.ndarray | slice = ...) -> tuple[pa.Field, pa.Array]: ...


@dataclass(frozen=True, eq=False)
class Column:
    """Floats with NaN for missing or, given `categories`, indices into them with -1 for missing."""

    name: str
    values: np.ndarray
    label: str = ""
    unit: str = ""
    categories: tuple[str, ...] | None = None
    colors: tuple[str, ...] | None = None  # of the categories, where they have their own
    blank: str = "No value"  # what a legend calls the rows without one
    colormap: str = "viridis"
    log: bool = False
    flipped: bool = False  # axes run backwards, as for magnitudes and temperatures

    @property
    def title(self) -> str:
        """What an axis or a color bar says."""
        label = self.label or self.name
        return f"{label} ({self.unit})" if self.unit else label

    @property
    def known(self) -> np.ndarray:
        """The mask of rows that have a value."""
        return np.isfinite(self.values) if self.categories is None else self.values != NO_CATEGORY

    @cached_property
    def known_count(self) -> int:
        return int(np.count_nonzero(self.known))

    @cached_property
    def plotted(self) -> np.ndarray:
        """The values along an axis: float32, and in powers of ten where the column is logarithmic."""
        with np.errstate(all="ignore"):
            values = np.ascontiguousarray(np.log10(self.values) if self.log else self.values, np.float32)
        if self.categories is not None or np.isinf(values).any():
            return np.where(self.known & np.isfinite(values), values, np.float32(np.nan))
        return values

    def unplotted(self, values: np.ndarray) -> np.ndarray:
        return 10**values if self.log else values

    def to_arrow(self, rows: np.ndarray | slice = slice(None)) -> tuple[pa.Field, pa.Array]:
        """The field and the values of `rows`, as a file holds them: text for categories, nulls for missing."""
        values = self.values[rows]
        if self.categories is None:
            array = pa.array(values, from_pandas=True)
        else:
            array = pa.array(self.categories, pa.string()).take(pa.array(values, mask=values == NO_CATEGORY))
        metadata = {key: text for key, text in [("unit", self.unit), ("description", self.label)] if text}
        return pa.field(self.name, array.type, metadata=metadata), array
