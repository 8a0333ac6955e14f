"""Sky positions in degrees, from numbers or sexagesimal text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .stored import field_text
from .table import SourceTable
from .values import Sample, is_numeric, is_text, numbers, squeezed, texts

SEXAGESIMAL = (
    r"^(?P<sign>[+\-−–]?)\s*(?P<whole>\d{1,3})(?P<mark>[:hd°\s])\s*(?P<minutes>\d{1,2}(?:\.\d*)?)"
    r"""[:m'′\s]*(?P<seconds>\d{1,2}(?:\.\d*)?)?[s"″]?$"""
)
DEGREES_PER_UNIT = {"rad": 180 / np.pi, "radian": 180 / np.pi, "h": 15.0, "hour": 15.0, "hourangle": 15.0}

# Patterns of squeezed names, best first, with {} for the coordinate's own word.
NAMES = (
    r"{}",
    r"{}(deg|degrees?|icrs|j?2000|mean|stack)(deg)?",
    r"(coord|obj|source|target|plug|fiber|sky|mean|sdss|gaia|j2000|icrs){}(deg)?",
    r"{}(win)?(j2000|sky|hms|dms|string|str|sex|rad|h|hours?|\d|x|sdss|gaia|obj|d)",
)
RA_WORDS = "(ra|rightascension|alpha)"
DEC_WORDS = "(declination|decl|dec|delta|de)"

# Machine-readable tables give each part of an angle a column: its sign, minutes and seconds.
SPLIT_ANGLES = {"RAh": (None, "RAm", "RAs"), "DEd": ("DE-", "DEm", "DEs")}
UNIT_IN_NAME = {"rah": "h", "rahour": "h", "rahours": "h", "rarad": "rad", "decrad": "rad"}
MINUS_SIGNS = ["-", "−", "–"]


def _is_one_of(array: pa.ChunkedArray, choices: list[str]) -> np.ndarray:
    return pc.is_in(texts(array), pa.array(choices)).to_numpy(zero_copy_only=False)


def _degrees(array: pa.ChunkedArray, field: pa.Field, is_ra: bool) -> np.ndarray:
    unit = field_text(field, "unit").lower() or UNIT_IN_NAME.get(squeezed(field.name), "")
    degrees = numbers(array) * DEGREES_PER_UNIT.get(unit.removesuffix("s"), 1.0)
    if not is_text(array.type):
        return degrees
    parts = pc.extract_regex(texts(array), SEXAGESIMAL)
    whole, minutes, seconds = (numbers(pc.struct_field(parts, p)) for p in ("whole", "minutes", "seconds"))
    angle = whole + minutes / 60 + np.nan_to_num(seconds) / 3600
    angle[(minutes >= 60) | (seconds > 60)] = np.nan
    angle[_is_one_of(pc.struct_field(parts, "sign"), MINUS_SIGNS)] *= -1  # the sign of -00:30 is not in its number
    if is_ra:
        angle[~_is_one_of(pc.struct_field(parts, "mark"), ["d", "°"])] *= 15
    return np.where(np.isnan(degrees), angle, degrees)


def _read_degrees(table: SourceTable, name: str, is_ra: bool) -> np.ndarray:
    sign, minutes, seconds = SPLIT_ANGLES.get(name, (None, None, None))
    parts = table.read([part for part in table.schema.names if part in (name, sign, minutes, seconds)])
    if minutes not in parts.column_names:
        return _degrees(parts[name], parts.field(name), is_ra)
    whole = numbers(parts[name])
    angle = np.abs(whole) + numbers(parts[minutes]) / 60
    if seconds in parts.column_names:
        angle += np.nan_to_num(numbers(parts[seconds])) / 3600
    south = _is_one_of(parts[sign], MINUS_SIGNS) if sign in parts.column_names else np.signbit(whole)
    return 15 * angle if is_ra else np.where(south, -angle, angle)


def read_positions(table: SourceTable, ra: str, dec: str) -> tuple[np.ndarray, np.ndarray]:
    """RA in [0, 360) and declination, both NaN where either is missing or off the sky."""
    ra_deg = _read_degrees(table, ra, is_ra=True)
    dec_deg = _read_degrees(table, dec, is_ra=False)
    on_sky = (ra_deg >= -180) & (ra_deg <= 360) & (np.abs(dec_deg) <= 90)
    return np.where(on_sky, ra_deg % 360, np.nan), np.where(on_sky, dec_deg, np.nan)


def _candidates(sample: Sample, words: str, ucd: str, is_ra: bool) -> list[str]:
    low, high = (-180, 360) if is_ra else (-90, 90)
    found = []
    for name in sample.named([pattern.format(words) for pattern in NAMES], ucd):
        field = sample.fields[name]
        if is_numeric(field.type) or is_text(field.type):
            degrees = _degrees(sample[name], field, is_ra)
            known = degrees[np.isfinite(degrees) & (degrees > -99) & (degrees < 999)]
            if not degrees.size or np.count_nonzero((known >= low) & (known <= high)) > known.size / 2:
                found.append(name)
    return found


def guess_positions(sample: Sample, ra: str | None, dec: str | None) -> tuple[str | None, str | None]:
    """Completes a pair of position columns, preferring two that are named alike."""
    ras = [ra] if ra else _candidates(sample, RA_WORDS, r"pos\.eq\.ra(;meta\.main)?|pos_eq_ra_main", True)
    decs = [dec] if dec else _candidates(sample, DEC_WORDS, r"pos\.eq\.dec(;meta\.main)?|pos_eq_dec_main", False)
    pairs = [(one, other) for one in ras for other in decs if one != other]

    def rank(pair: tuple[str, str]) -> tuple[bool, bool]:
        first, second = map(squeezed, pair)
        differ = re.sub(RA_WORDS, "", first, count=1) != re.sub(DEC_WORDS, "", second, count=1)
        return differ, first == "alpha"  # which may be a spectral index

    return min(pairs, key=rank) if pairs else (ra, dec)
