"""Ids, and the rows that repeat an object."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .values import Sample, encode, is_numeric, is_text, numbers, texts

# Patterns of squeezed names, best first: an object's id before that of one of its spectra.
ID_NAMES = (
    r"(obj|object|source|ls|coaddobjects?|bestobj|photoobj|uniquepspsob)id",
    r"id|source|targetid|(sdss|gaia|ps1|wise|kids|des|dr\d+)(obj|source)?id|(obj|source)?id(\d|x)",
    r"specobjid|designation|allwise|2mass|wise|sdss\d*|mainid|identifier|uid|cntr",
    r"(obj|object|source|sdss|iau|target|b)?name|object|number",
)
# Beside these columns, the numbers start over in each patch of sky.
COUNTS_WITHIN = {"objid": "brickid|brickname", "number": "tileid", "id": "camcol"}
MAX_PER_PATCH = 10**6
PLACEHOLDERS = ("", "0", "-1", "-99", "-999", "-9999")
MAX_EXACT_FLOAT = 2**53
MAX_REPEATS = 100  # more rows than this at one position share a placeholder, not an object


def id_texts(array: pa.ChunkedArray) -> pa.ChunkedArray:
    """Ids as exact text, empty where blank."""
    if pa.types.is_floating(array.type):
        values = numbers(array)
        known = values[np.isfinite(values)]
        if np.all((known % 1 == 0) & (np.abs(known) <= MAX_EXACT_FLOAT)):
            array = pa.chunked_array([pa.array(values, from_pandas=True).cast(pa.int64())])
    return texts(array).fill_null("")


def is_rounded(array: pa.ChunkedArray) -> bool:
    """Whether long ids have lost their last digits, as in a spreadsheet's 1.23765E+18."""
    text = id_texts(array)
    text = text.filter(pc.not_equal(text, ""))
    rounded = pc.match_substring_regex(text, r"^\d([.,]\d+)?[eE]\+?\d\d$|^\d{13,}000$|^\d{16,}\.0*$")
    return bool(len(text)) and pc.sum(rounded).as_py() > len(text) / 2


def _starts_over(sample: Sample, name: str) -> bool:
    patch = COUNTS_WITHIN.get(name.lower())
    return bool(patch and sample.named([patch]) and np.all(numbers(sample[name]) < MAX_PER_PATCH))


def guess_id(sample: Sample, taken: Collection[str]) -> tuple[str | None, list[str]]:
    """The column that names the objects, and notes on any that cannot."""
    notes = []
    for name in sample.named(ID_NAMES, ucd=r"meta\.id;meta\.main|id_main"):
        dtype = sample.fields[name].type
        if name in taken or not (is_numeric(dtype) or is_text(dtype)) or _starts_over(sample, name):
            continue
        if is_rounded(sample[name]):
            notes.append(f"'{name}' is not used as the id: its last digits are lost, as in 1.23765E+18.")
            continue
        codes = _id_codes(sample[name])
        known = codes[codes >= 0]
        if known.size >= len(codes) / 2 and np.unique(known).size > known.size / 10:
            return name, notes
    return None, notes


def _id_codes(array: pa.ChunkedArray) -> np.ndarray:
    codes, distinct = encode(array if pa.types.is_integer(array.type) else id_texts(array))
    is_placeholder = pc.is_in(distinct.cast(pa.string()), pa.array(PLACEHOLDERS))
    return np.where(np.append(is_placeholder.to_numpy(zero_copy_only=False), True)[codes], -1, codes)


def _position_codes(ra_deg: np.ndarray, dec_deg: np.ndarray) -> np.ndarray:
    ra_codes, dec_codes = (encode(pa.chunked_array([angle]))[0] for angle in (ra_deg, dec_deg))
    codes = encode(pa.chunked_array([ra_codes.astype(np.int64) * len(ra_deg) + dec_codes]))[0]
    is_placeholder = (np.bincount(codes)[codes] > MAX_REPEATS) | ((ra_deg == 0) & (dec_deg == 0))
    return np.where(np.isnan(ra_deg) | is_placeholder, -1, codes)


def number_objects(
    n_rows: int, ids: pa.ChunkedArray | None, positions: tuple[np.ndarray, np.ndarray] | None
) -> np.ndarray:
    """The first row that has each row's id or, where it has no usable id, its position."""
    objects = np.arange(n_rows)
    by_id = np.full(n_rows, -1) if ids is None or is_rounded(ids[:1000]) else _id_codes(ids)
    groupings = [by_id]
    if positions is not None and (by_id < 0).any():
        groupings.append(_position_codes(*positions))
    unplaced = np.ones(n_rows, bool)
    for codes in groupings:
        rows = np.flatnonzero(codes >= 0)
        first = np.full(n_rows, n_rows)
        np.minimum.at(first, codes[rows], objects[rows])
        rows = rows[unplaced[rows]]
        objects[rows] = first[codes[rows]]
        unplaced[rows] = False
    return objects
