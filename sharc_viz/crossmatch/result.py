"""The outcome of a match, as columns aligned with the catalog."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ..catalog.catalog import Catalog
from ..catalog.stored import field_text
from ..catalog.table import SourceTable
from ..catalog.values import is_numeric, numbers, without_sentinels
from ..charts import Chart, Series
from ..columns import NO_CATEGORY, Column
from .sources import Quantity, Source

DEBIASED_REDSHIFTS = (0.001, 0.25)
_LIMIT_NOTES = {
    "stars": "Gaia fits every source as a star, so its parameters are left out for {:,} sources of other classes.",
    "debiased": "The fractions are left out for {:,} sources outside 0.001 < z < 0.25, where their debiasing fails.",
}
_DRAWN_BACKWARDS = re.compile(r"teff|logg|abs_?mag|mag$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class MatchedField:
    """A counterpart's column with its exact values, such as ids, which a `Column` would round."""

    field: pa.Field
    values: pa.ChunkedArray
    match: "Match"

    @property
    def name(self) -> str:
        return str(self.field.name)

    def to_arrow(self, rows: np.ndarray | slice = slice(None)) -> tuple[pa.Field, pa.ChunkedArray]:
        places = self.match.places[rows]
        return self.field.with_nullable(True), self.values.take(pa.array(places, mask=places < 0))


@dataclass(frozen=True, eq=False)
class Match:
    catalog: Catalog
    source: Source
    radius_arcsec: float
    asked: int  # rows that have been looked up
    rows: np.ndarray  # those with a counterpart
    counterparts: pa.Table
    separations_arcsec: np.ndarray
    chance_share: float | None = None  # of rows that would match by chance; known for local matches
    limited: bool = True

    @property
    def title(self) -> str:
        return f"Simulated {self.source.title}" if self.catalog.simulated else self.source.title

    @cached_property
    def places(self) -> np.ndarray:
        """For each catalog row, its place in `counterparts`, or -1."""
        places = np.full(len(self.catalog), -1, np.int32)
        places[self.rows] = np.arange(len(self.rows))
        return places

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        """What can be plotted, by column name."""
        names = self.counterparts.column_names
        quantities = [each for each in self.source.quantities if each.derive or each.remote in names]
        if not self.source.quantities:
            quantities = [
                Quantity(
                    field.name,
                    field.name,
                    field_text(field, "unit"),
                    {"flipped": bool(_DRAWN_BACKWARDS.search(field.name))},
                )
                for field in self.counterparts.schema
                if is_numeric(field.type)
            ]
        separation = Quantity("sep_arcsec", "Separation", "arcsec", derive=lambda _: self.separations_arcsec)
        return {self.source.column_name(quantity): quantity for quantity in [*quantities, separation]}

    def numbers(self, remote: str) -> np.ndarray:
        """A counterpart's column for the matched rows, with NaN for missing values."""
        if remote not in self.counterparts.column_names:  # nothing has matched
            return np.full(len(self.rows), np.nan)
        return without_sentinels(numbers(self.counterparts[remote]))

    def column(self, name: str) -> Column:
        quantity, values = self.quantities[name], np.full(len(self.catalog), np.nan)
        values[self.rows] = quantity.derive(self.numbers) if quantity.derive else self.numbers(quantity.remote)
        values[self.rows[self._excluded(quantity.limit)]] = np.nan
        label = f"{quantity.label} (simulated)" if self.catalog.simulated and not quantity.unit else quantity.label
        return Column(name, values, label, quantity.unit, **quantity.style)

    def exported(self, name: str) -> Column | MatchedField:
        """One of `exported_names`, as it is written to a file."""
        if name in self.quantities and (self.source.quantities or self.quantities[name].derive):
            return self.column(name)
        remote = name.removeprefix(f"{self.source.key}_")
        return MatchedField(self.counterparts.field(remote).with_name(name), self.counterparts[remote], self)

    @property
    def exported_names(self) -> list[str]:
        renamed = {quantity.remote for quantity in self.source.quantities}
        plain = [f"{self.source.key}_{remote}" for remote in self.counterparts.column_names if remote not in renamed]
        return list(dict.fromkeys([*plain, *self.quantities]))

    def _excluded(self, limit: str | None) -> np.ndarray:
        """The mask of matched rows for which a quantity is known to mean nothing."""
        labels, redshift = self.catalog.labels, self.catalog.redshift
        if self.limited and limit == "stars" and labels and "STAR" in (classes := labels.categories or ()):
            return ~np.isin(labels.values[self.rows], [classes.index("STAR"), NO_CATEGORY])
        if self.limited and limit == "debiased" and redshift:
            return (redshift.values[self.rows] <= DEBIASED_REDSHIFTS[0]) | (
                redshift.values[self.rows] >= DEBIASED_REDSHIFTS[1]
            )
        return np.zeros(len(self.rows), bool)

    @property
    def notes(self) -> list[str]:
        notes = [f"{self.title}: {len(self.rows):,} of {self.asked:,} matched within {self.radius_arcsec:g}″."]
        if len(self.rows):
            notes.append(f"The median separation is {np.median(self.separations_arcsec):.2f}″.")
        if self.chance_share is not None:
            notes.append(
                f"Chance matches, from shifted positions: {self.chance_share * self.asked:,.0f} ({self.chance_share:.2%} of the rows)."
            )
        for limit in {quantity.limit for quantity in self.source.quantities if quantity.limit and self.limited}:
            if count := np.count_nonzero(self._excluded(limit)):
                notes.append(_LIMIT_NOTES[limit].format(count))
            elif (self.catalog.labels if limit == "stars" else self.catalog.redshift) is None:
                missing, meaning = ("classes", "stars") if limit == "stars" else ("redshifts", "0.001 < z < 0.25")
                notes.append(f"The values hold only for {meaning}, and the catalog has no {missing} to check that by.")
        return notes

    @property
    def separation_chart(self) -> Chart:
        counts, edges = np.histogram(self.separations_arcsec, 25, (0, self.radius_arcsec))
        series = [Series("Matches", edges, counts, "#4c78d0", "bars")]
        if self.chance_share is not None:
            by_chance = self.chance_share * self.asked * np.diff(edges**2) / self.radius_arcsec**2
            series.append(Series("Expected by chance", (edges[1:] + edges[:-1]) / 2, by_chance, "#e0712d", "dashed"))
        return Chart("Separation (arcsec)", "Sources", tuple(series))

    def joined_table(self, table: SourceTable) -> SourceTable:
        """`table`, which has the catalog's rows, with the counterparts' columns as its own, so that they can be bands."""
        added = [
            MatchedField(self.counterparts.field(name), self.counterparts[name], self)
            for name in self.counterparts.column_names
            if name.casefold() not in map(str.casefold, table.schema.names)
        ]

        def fetch(positions: Sequence[int], rows: np.ndarray | None) -> list[pa.ChunkedArray]:
            own = len(table.schema)
            return [
                table.fetch([place], rows)[0]
                if place < own
                else added[place - own].to_arrow(slice(None) if rows is None else rows)[1]
                for place in positions
            ]

        return replace(table, schema=pa.schema([*table.schema, *(each.field for each in added)]), fetch=fetch)
