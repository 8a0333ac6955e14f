"""A table together with what its columns mean."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..columns import Column
from ..errors import SharcError
from .band_search import find_bands
from .bands import Band, magnitude_errors, magnitudes, upper_limits
from .color_choice import color_sets, dereddening
from .colors import usable_rows
from .identity import id_texts, number_objects
from .labels import read_labels
from .positions import read_positions
from .read import open_table
from .roles import COLUMN_ROLES, Choice, assign_roles, require_numbers
from .stack import LABEL_COLUMN
from .stored import field_text
from .table import SourceTable
from .values import (
    MAX_CATEGORIES,
    Sample,
    encode,
    find_column,
    is_numeric,
    is_text,
    numbers,
    recode,
    texts,
    without_sentinels,
)

SIMULATED_COLUMN = "simulated_by_sharc_viz"


def _frozen(values: np.ndarray) -> np.ndarray:
    """Cached arrays are shared between tabs, so none may write to them."""
    values.flags.writeable = False
    return values


class Catalog:
    """Read-only, so threads can share it: at worst two of them compute the same cached value."""

    def __init__(self, table: SourceTable, **choices: Choice) -> None:
        self.table = table
        self.sample = Sample(table)
        self.bands = find_bands(self.sample)
        self._cache: dict[tuple[str, str], Any] = {}
        self._assign(choices)

    def _assign(self, choices: Mapping[str, Choice]) -> None:
        if unknown := set(choices) - {*COLUMN_ROLES, "bands"}:
            raise TypeError(f"Not a role: {', '.join(sorted(unknown))}")
        self.choices = {role: choice for role, choice in choices.items() if choice is not None}
        self.roles, notes = assign_roles(self.sample, self.bands, self.choices)
        self.notes = (*self.table.notes, *notes)
        # Read now, so that a wrong choice is refused where it is made.
        self.labels = self._read_labels()
        if self.roles.ra and self.roles.dec and self.choices.keys() & {"ra", "dec"}:
            self._require_positions()

    def with_roles(self, **overrides: Choice) -> "Catalog":
        """The same table with other roles. Earlier choices stay; None guesses again, "" means none."""
        other = object.__new__(Catalog)
        other.table = self.table
        other.sample = self.sample
        other.bands = self.bands
        other._cache = self._cache
        other._assign(self.choices | overrides)
        return other

    def __len__(self) -> int:
        return self.table.n_rows

    def __repr__(self) -> str:
        return f"<Catalog {self.name}: {len(self):,} rows, bands {', '.join(self.roles.bands) or 'none'}>"

    @property
    def simulated(self) -> bool:
        # An exported CSV file has no header, and says so in a column.
        return any(key.lower() == "simulated" for key in self.table.header) or SIMULATED_COLUMN in self.sample.fields

    @property
    def name(self) -> str:
        return "Simulated sample" if self.simulated and not self.table.paths else self.table.name

    def _read(self, column: str) -> pa.ChunkedArray:
        return self.table.read([column]).column(0)

    def _cached(self, what: str, column: str, compute: Callable[[], Any]) -> Any:
        """For values that do not depend on the roles."""
        if (what, column) not in self._cache:
            value = compute()
            self._cache[what, column] = _frozen(value) if isinstance(value, np.ndarray) else value
        return self._cache[what, column]

    def band(self, column: str) -> Band:
        """How a column enters a color. One that is not known as photometry is taken as it is."""
        column = find_column(self.table, column)
        if column in self.bands:
            return self.bands[column]
        require_numbers(self.sample, column, "a band")
        return Band(column, column, photometric=False)

    def magnitudes(self, column: str) -> np.ndarray:
        """Dereddened where the file allows, with NaN for blanks, sentinels and upper limits."""
        band = self.band(column)
        return self._cached("magnitudes", band.column, lambda: magnitudes(band, self._read))

    def magnitude_errors(self, column: str) -> np.ndarray | None:
        band = self.band(column)
        return self._cached("errors", band.column, lambda: magnitude_errors(band, self._read))

    def upper_limits(self, column: str) -> np.ndarray:
        """The mask of rows whose magnitude is missing because it has no error."""
        band = self.band(column)
        return self._cached("limits", band.column, lambda: upper_limits(band, self._read))

    def _read_labels(self) -> Column | None:
        if (name := self.roles.label) is None:
            return None
        try:
            labels = self._cached("labels", name, lambda: read_labels(self._read(name), name, self.name))
        except SharcError as error:
            if "label" in self.choices:
                raise
            # The rows outside the sample proved the guess wrong.
            self._assign(self.choices | {"label": ""})
            self.notes += (str(error),)
            return None
        if labels is not None:
            _frozen(labels.values)
        return labels

    @cached_property
    def classes(self) -> dict[str, int]:
        """The number of rows in each class."""
        if self.labels is None or self.labels.categories is None:
            return {}
        counts = np.bincount(self.labels.values[self.labels.known], minlength=len(self.labels.categories))
        return dict(zip(self.labels.categories, counts.tolist(), strict=True))

    @cached_property
    def positions(self) -> tuple[np.ndarray, np.ndarray] | None:
        """RA and declination in degrees, NaN where either is bad."""
        ra, dec = self.roles.ra, self.roles.dec
        if ra is None or dec is None:
            return None
        ra_deg, dec_deg = read_positions(self.table, ra, dec)
        return _frozen(ra_deg), _frozen(dec_deg)

    def _require_positions(self) -> None:
        if len(self) and self.positions is not None and np.isnan(self.positions[0]).all():
            raise SharcError(
                f"Columns '{self.roles.ra}' and '{self.roles.dec}' of {self.name} hold no position on the "
                "sky. Choose columns in degrees or sexagesimal text (--ra, --dec)."
            )

    @cached_property
    def redshift(self) -> Column | None:
        if (name := self.roles.redshift) is None:
            return None
        values = without_sentinels(numbers(self._read(name)))
        return Column(name, _frozen(np.where(values <= -1, np.nan, values)), label="Redshift")

    def ids(self, rows: Sequence[int] | np.ndarray) -> list[str]:
        """The ids of `rows` (indices or a mask) as exact text; without an id column, the indices."""
        rows = np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
        if self.roles.id is None:
            return [str(row) for row in rows.tolist()]
        return id_texts(self.table.read([self.roles.id], rows).column(0)).to_pylist()

    @cached_property
    def objects(self) -> np.ndarray:
        """An integer for each row, equal for rows that repeat an object."""
        ids = self._read(self.roles.id) if self.roles.id else None
        return _frozen(number_objects(len(self), ids, self.positions))

    def column(self, name: str) -> Column:
        """A numeric column without its sentinels, or one with few different values as categories."""
        name = find_column(self.table, name)
        for column in (self.labels, self.redshift if name == self.roles.redshift else None):
            if column is not None and column.name == name:
                return column
        if name in (self.roles.ra, self.roles.dec) and self.positions is not None:
            return Column(name, self.positions[name == self.roles.dec], unit="deg")
        return self._cached("column", name, lambda: self._plain_column(name))

    def _plain_column(self, name: str) -> Column:
        field, band = self.sample.fields[name], self.bands.get(name)
        unit = field_text(field, "unit")
        if band is not None and band.zero_point is None:
            as_written = Band(name, band.filter, error=band.error)
            return Column(name, _frozen(magnitudes(as_written, self._read)), unit="mag", flipped=True)
        if band is not None or is_numeric(field.type):
            return Column(name, _frozen(without_sentinels(numbers(self._read(name)))), unit=unit)
        if not self._has_few_values(name):
            raise SharcError(
                f"Column '{name}' of {self.name} cannot be plotted. Choose one that holds numbers, or at "
                f"most {MAX_CATEGORIES} different values."
            )
        codes, distinct = encode(texts(self._read(name)))
        names = [text or None for text in distinct.to_pylist()]
        categories = tuple(sorted(filter(None, names)))
        return Column(name, _frozen(recode(codes, names, categories)), categories=categories)

    def _has_few_values(self, name: str) -> bool:
        def few(array: pa.ChunkedArray) -> bool:
            distinct = pc.unique(texts(array))
            return len(distinct.filter(pc.not_equal(distinct, ""))) <= MAX_CATEGORIES

        dtype = self.sample.fields[name].type
        if not is_text(dtype):
            return pa.types.is_boolean(dtype)
        return self._cached("few", name, lambda: few(self.sample[name]) and few(self._read(name)))

    @cached_property
    def plottable_names(self) -> tuple[str, ...]:
        """The names that `column` takes."""
        roles = self.roles
        with_role = {*self.bands, roles.redshift, self.labels and roles.label}
        if roles.ra and roles.dec:
            with_role |= {roles.ra, roles.dec}
        return tuple(
            name
            for name, field in self.sample.fields.items()
            if name in with_role or is_numeric(field.type) or self._has_few_values(name)
        )

    def describe(self) -> dict[str, Any]:
        """What was read, as `sharc-viz inspect --json` prints it."""
        sets = color_sets(self)
        rows, unusable = usable_rows(self, sets[0])
        return {
            "name": self.name,
            "simulated": self.simulated,
            "rows": len(self),
            "usable_rows": len(rows),
            "unusable": unusable,
            "roles": {role: getattr(self.roles, role) for role in COLUMN_ROLES},
            "bands": list(self.roles.bands),
            "band_details": [asdict(self.band(column)) for column in self.roles.bands],
            "other_bands": [column for column in self.bands if column not in self.roles.bands],
            "color_sets": {colors.name: list(colors.names) for colors in sets if colors.colors},
            "dereddening": dereddening(self, sets[0]),
            "classes": self.classes,
            "unlabeled_rows": len(self) - sum(self.classes.values()),
            "notes": list(self.notes),
        }


def read_catalog(
    source: Any,
    *,
    id: str | None = None,
    ra: str | None = None,
    dec: str | None = None,
    label: str | None = None,
    redshift: str | None = None,
    bands: str | Sequence[str] | None = None,
    table: Any = None,
    label_by_file: bool = False,
) -> Catalog:
    """Opens one or more files, an astropy Table, a DataFrame or an Arrow table.

    Each role is a column's name, None to guess it, or "" if there is none. `table` picks one of several
    tables in a file, and `label_by_file` labels each row with the name of its file.
    """
    opened = open_table(source, table=table, label_by_file=label_by_file)
    if label_by_file and label is None:
        label = LABEL_COLUMN
    return Catalog(opened, id=id, ra=ra, dec=dec, label=label, redshift=redshift, bands=bands)
