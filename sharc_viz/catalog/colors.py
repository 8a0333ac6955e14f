"""Colors: the differences of magnitudes from which a map is made."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from ..errors import SharcError
from .band_names import parse_band_names
from .bands import MIN_BANDS
from .roles import short_name

if TYPE_CHECKING:
    from .catalog import Catalog

MAX_VALUE = 1e30  # beyond it, a difference could overflow single precision
BLOCK_ROWS = 8192  # written column by column, so small enough to stay in the cache


Color = tuple[str, str | None]


@dataclass(frozen=True)
class ColorSet:
    """Each color is a pair of columns to subtract, or (column, None) for a column as it is."""

    name: str
    colors: tuple[Color, ...]

    def __post_init__(self) -> None:
        # JSON gives lists back, and a set must stay hashable.
        object.__setattr__(self, "colors", tuple((first, second) for first, second in self.colors))

    @property
    def bands(self) -> tuple[str, ...]:
        """The columns used, in order of first use."""
        return tuple(dict.fromkeys(column for color in self.colors for column in color if column))

    @property
    def names(self) -> tuple[str, ...]:
        """Short names, such as u−g: a band goes by its filter unless that would hide something."""
        parsed = parse_band_names(self.bands)
        uses = Counter(name.filter for name in parsed.values())
        short = {column: short_name(column) for column in self.bands}
        for column, name in parsed.items():
            if uses[name.filter] == 1 and not re.fullmatch(r"[a-zA-Z]3", short[column]):
                short[column] = name.filter
        return tuple(f"{short[first]}−{short[second]}" if second else first for first, second in self.colors)

    @property
    def text(self) -> str:
        """What `parse_colors` reads back as the same colors."""
        return ", ".join(f"{first} - {second}" if second else first for first, second in self.colors)


def all_pairs(bands: Sequence[str], name: str = "All pairs") -> ColorSet:
    return ColorSet(name, tuple(combinations(bands, 2)))


def usable_rows(catalog: "Catalog", color_set: ColorSet) -> tuple[np.ndarray, dict[str, int]]:
    """The rows that have every color, and the number of the others by their first reason."""
    if len(color_set.colors) < MIN_BANDS - 1:
        return np.arange(0), {f"There are fewer than {MIN_BANDS} bands": len(catalog)}
    usable = np.ones(len(catalog), bool)
    unusable = {}
    for column in color_set.bands:
        lost = usable & ~(np.abs(catalog.magnitudes(column)) < MAX_VALUE)
        if lost.any():
            n_limits = int(np.count_nonzero(lost & catalog.upper_limits(column)))
            missing = "missing" if catalog.band(column).zero_point is None else "missing or not positive"
            unusable[f"{column} is {missing}"] = int(np.count_nonzero(lost)) - n_limits
            unusable[f"{column} is an upper limit"] = n_limits
            usable &= ~lost
    return np.flatnonzero(usable), {reason: count for reason, count in unusable.items() if count}


def mappable_rows(catalog: "Catalog", color_set: ColorSet) -> tuple[np.ndarray, dict[str, int]]:
    """Like `usable_rows`, but an error that says why if there are none."""
    if not len(catalog):
        raise SharcError(f"{catalog.name} has no rows.")
    if len(color_set.colors) < MIN_BANDS - 1:
        found = ", ".join(color_set.bands or catalog.roles.bands)
        raise SharcError(
            f"A map needs at least two colors, so {MIN_BANDS} bands, but {catalog.name} gives "
            f"{f'only {found}' if found else 'no magnitudes or fluxes that were recognized'}. "
            "Name the columns to use as bands (--bands a,b,c)."
        )
    rows, unusable = usable_rows(catalog, color_set)
    if not rows.size:
        reasons = "; ".join(f"{reason} in {count:,}" for reason, count in unusable.items())
        raise SharcError(
            f"None of the {len(catalog):,} rows of {catalog.name} has every color: {reasons}. "
            "Leave out the bands that are missing most (--bands a,b,c)."
        )
    return rows, unusable


def color_values(catalog: "Catalog", color_set: ColorSet, rows: np.ndarray) -> np.ndarray:
    magnitudes = {column: catalog.magnitudes(column) for column in color_set.bands}
    values = np.empty((rows.size, len(color_set.colors)), np.float32)
    for start in range(0, rows.size, BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        taken = {column: band[rows[block]] for column, band in magnitudes.items()}
        for index, (first, second) in enumerate(color_set.colors):
            values[block, index] = taken[first] - taken[second] if second else taken[first]
    return values
