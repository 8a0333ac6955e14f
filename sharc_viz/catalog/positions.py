"""Sky positions in degrees, from numbers or sexagesimal text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .values import Sample, is_numeric, is_text, metadata, numbers, squeezed, texts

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
DEC_WORDS = "(dec|de|decl|declination|delta)"


def _degrees(array: pa.ChunkedArray, field: pa.Field, is_ra: bool) -> np.ndarray:
    unit = metadata(field, "unit").lower() or {"rah": "h", "rarad": "rad", "decrad": "rad"}.get(
        squeezed(field.name), ""
    )
    degrees = numbers(array) * DEGREES_PER_UNIT.get(unit.removesuffix("s"), 1.0)
    if not is_text(array.type):
        return degrees
    parts = pc.extract_regex(texts(array), SEXAGESIMAL)

    def is_one_of(part: str, choices: list[str]) -> np.ndarray:
        return pc.is_in(pc.struct_field(parts, part), pa.array(choices)).to_numpy(zero_copy_only=False)

    whole, minutes, seconds = (numbers(pc.struct_field(parts, p)) for p in ("whole", "minutes", "seconds"))
    angle = whole + minutes / 60 + np.nan_to_num(seconds) / 3600
    angle[(minutes >= 60) | (seconds > 60)] = np.nan
    angle[is_one_of("sign", ["-", "−", "–"])] *= -1  # the sign of -00:30 is not in its number
    if is_ra:
        angle[~is_one_of("mark", ["d", "°"])] *= 15
    return np.where(np.isnan(degrees), angle, degrees)


def read_positions(table: pa.Table, ra: str, dec: str) -> tuple[np.ndarray, np.ndarray]:
    """RA in [0, 360) and declination, both NaN where either is missing or off the sky."""
    ra_deg = _degrees(table[ra], table.field(ra), is_ra=True)
    dec_deg = _degrees(table[dec], table.field(dec), is_ra=False)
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
            if known.size and np.mean((known >= low) & (known <= high)) >= 0.5:
                found.append(name)
    return found


def guess_positions(sample: Sample, ra: str | None, dec: str | None) -> tuple[str | None, str | None]:
    """Completes a pair of position columns, preferring two that are named alike."""
    ras = [ra] if ra else _candidates(sample, RA_WORDS, r"pos\.eq\.ra(;meta\.main)?|pos_eq_ra_main", True)
    decs = (
        [dec] if dec else _candidates(sample, DEC_WORDS, r"pos\.eq\.dec(;meta\.main)?|pos_eq_dec_main", False)
    )
    pairs = [(one, other) for one in ras for other in decs if one != other]

    def differ(pair: tuple[str, str]) -> bool:
        return re.sub(RA_WORDS, "", pair[0].lower(), count=1) != re.sub(
            "declination|decl|dec|delta|de", "", pair[1].lower(), count=1
        )

    return min(pairs, key=differ) if pairs else (ra, dec)
