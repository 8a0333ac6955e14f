"""Which column is the id, the position, the label, the redshift and the bands."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..errors import SharcError
from .band_search import default_bands, one_per_filter
from .bands import Band
from .identity import guess_id
from .labels import guess_label
from .positions import guess_positions
from .values import Sample, find_column, is_numeric, is_text, match_name

COLUMN_ROLES = ("id", "ra", "dec", "label", "redshift")
# Patterns of squeezed names, spectroscopic ones first.
REDSHIFT_NAMES = (
    r"z(spec|sp|s)|spec(z|redshift)|redshift(spec)?",
    r"z|z(best|helio|hel|cmb|obs|vi|pipe|noqso|qso|sdss|true|\d|x)|(true|sdss|best)(z|redshift)|rvzredshift",
    r"z(phot|ph|photo|b|ml|photmedian|photmean)|photo?z|redshift(phot|photo|qsoc|ugc)|dnfz",
)
REDSHIFT_LIMITS = (-1.0, 15.0)

Choice = str | Sequence[str] | None


@dataclass(frozen=True)
class Roles:
    id: str | None = None
    ra: str | None = None
    dec: str | None = None
    label: str | None = None
    redshift: str | None = None
    bands: tuple[str, ...] = ()


def short_name(column: str) -> str:
    """`Y3mag` as it is written in a color: Y3."""
    return column.removesuffix("mag").rstrip("_") or column


def match_band(name: str, bands: Mapping[str, Band], preferred: Iterable[str] = ()) -> str | None:
    """The photometric column that a column's, a short or a filter's name stands for.

    A filter's name means its band among `preferred`, or else its best one.
    """
    best = [*one_per_filter(bands.values()), *(bands[column] for column in preferred if column in bands)]
    by_filter = {band.filter: band.column for band in best}
    if "K" in by_filter:
        by_filter["Ks"] = by_filter["K"]
    by_column = {column: column for column in bands}
    by_short_name = {short_name(column): column for column in bands}
    aliases = by_short_name | by_filter | by_column
    if name in aliases:
        return aliases[name]
    for names in (by_column, by_filter, by_short_name):
        if found := match_name(name, names):
            return names[found]
    return None


def _chosen_bands(choice: str | Sequence[str], sample: Sample, bands: Mapping[str, Band]) -> tuple[str, ...]:
    if isinstance(choice, str):
        choice = [name.strip() for name in choice.split(",") if name.strip()]
    columns = [match_band(name, bands) or find_column(sample.table, name) for name in choice]
    for column in columns:
        if column not in bands:
            require_numbers(sample, column, "a band")
    return tuple(dict.fromkeys(columns))


def require_numbers(sample: Sample, column: str, purpose: str) -> None:
    dtype = sample.fields[column].type
    if not (is_numeric(dtype) or pa.types.is_null(dtype) or (is_text(dtype) and sample.known_numbers(column).size)):
        raise SharcError(
            f"Column '{column}' of {sample.table.name} does not hold numbers, so it cannot be {purpose}. "
            "Choose a numeric column."
        )


def _guess_redshift(sample: Sample, taken: Collection[str]) -> str | None:
    low, high = REDSHIFT_LIMITS
    for name in sample.named(REDSHIFT_NAMES, ucd=r"src\.redshift(\.phot)?(;meta\.main)?"):
        dtype = sample.fields[name].type
        is_cartesian = name.lower() == "z" and len(sample.named(["x", "y"])) == 2 and "y" not in taken
        if name not in taken and not is_cartesian and (is_numeric(dtype) or is_text(dtype)):
            values = sample.known_numbers(name)
            if values.size and np.mean((values >= low) & (values <= high)) >= 0.9:
                return name
    return None


def assign_roles(sample: Sample, bands: Mapping[str, Band], choices: Mapping[str, Choice]) -> tuple[Roles, list[str]]:
    """The roles, and notes on them. A choice of None is guessed, and an empty one means there is none."""
    roles: dict[str, str | None] = {
        role: find_column(sample.table, str(choice)) if choice else None
        for role in COLUMN_ROLES
        if (choice := choices.get(role)) is not None
    }
    if redshift := roles.get("redshift"):
        require_numbers(sample, redshift, "the redshift")
    notes: list[str] = []
    if (choice := choices.get("bands")) is not None:
        used = _chosen_bands(choice, sample, bands)
    else:
        used, notes = default_bands((b for b in bands.values() if b.column not in roles.values()), sample)

    def taken() -> set[str]:
        return {*bands, *used, *filter(None, roles.values())}

    if all(roles.get(role, "guess") for role in ("ra", "dec")):
        roles["ra"], roles["dec"] = guess_positions(sample, roles.get("ra"), roles.get("dec"))
    if "label" not in roles:
        roles["label"] = guess_label(sample, taken())
    if "redshift" not in roles:
        roles["redshift"] = _guess_redshift(sample, taken())
    if "id" not in roles:
        roles["id"], id_notes = guess_id(sample, taken())
        notes += id_notes
    return Roles(**roles, bands=used), notes
