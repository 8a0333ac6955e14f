"""Arrow columns as numbers, text and categories, with missing values made explicit."""

import difflib
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..columns import NO_CATEGORY
from ..errors import SharcError
from .stored import field_text
from .table import SourceTable, listed

SAMPLE_ROWS = 20_000
MAX_CATEGORIES = 20
# Of either sign. The last is the default of the WFCAM and VISTA archives.
SENTINELS = (99, 99.9, 99.99, 99.999, 999, 999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 99999, 9.999995e8)
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def is_numeric(dtype: pa.DataType) -> bool:
    return pa.types.is_integer(dtype) or pa.types.is_floating(dtype) or pa.types.is_decimal(dtype)


def is_text(dtype: pa.DataType) -> bool:
    if pa.types.is_dictionary(dtype):
        return is_text(dtype.value_type)
    return pa.types.is_string(dtype) or pa.types.is_large_string(dtype)


def squeezed(name: str) -> str:
    """`name` without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def texts(array: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_trim_whitespace(array.cast(pa.string()))


def numbers(array: pa.ChunkedArray) -> np.ndarray:
    """A fresh float64 array, with NaN for blanks, infinities and text that is not a number."""
    if not (is_numeric(array.type) or pa.types.is_boolean(array.type)):
        text = texts(array)
        array = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None)
    values = np.array(array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    values[np.isinf(values)] = np.nan
    return values


def is_sentinel(values: np.ndarray) -> np.ndarray:
    size = np.abs(values)
    found = (size >= SENTINELS[0]) & (size < 1e38)
    large = size[found].astype(np.float32)  # so that 99.99 is found whichever precision stored it
    found[found] = np.isin(large, np.array(SENTINELS, np.float32))
    return found


def without_sentinels(values: np.ndarray) -> np.ndarray:
    """Blanks the sentinels that stand apart from the other values: plate 999 is real, redshift 999 is not."""
    suspect = is_sentinel(values)
    if not suspect.any():
        return values
    others = values[~suspect & np.isfinite(values)]
    if others.size:
        margin = 0.05 * np.ptp(others)
        suspect &= (values < others.min() - margin) | (values > others.max() + margin)
    return np.where(suspect, np.nan, values)


def encode(array: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Each row's index among the distinct values, -1 for a blank, and those values."""
    if pa.types.is_dictionary(array.type) or pa.types.is_null(array.type):
        array = array.cast(pa.string())
    distinct = pc.unique(array).drop_null()
    codes = pc.index_in(array, value_set=distinct).fill_null(NO_CATEGORY)
    return codes.to_numpy(zero_copy_only=False), distinct


def recode(codes: np.ndarray, names: Sequence[str | None], categories: Sequence[str]) -> np.ndarray:
    """Turns indices into `names` into indices into `categories`."""
    lookup = [NO_CATEGORY if name is None else categories.index(name) for name in names]
    return np.array([*lookup, NO_CATEGORY], np.int16)[codes]


def match_name(name: str, names: Iterable[str]) -> str | None:
    """`name` as `names` spell it, folding case where that leaves one choice."""
    names = list(names)
    if name in names:
        return name
    alike = [other for other in names if other.strip().casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def find_column(table: SourceTable, name: str) -> str:
    """The column that a user means by `name`."""
    names = table.schema.names
    if found := match_name(name, names):
        return found
    folded = difflib.get_close_matches(name.lower(), {other.lower() for other in names}, n=4, cutoff=0.5)
    if near := [other for close in folded for other in names if other.lower() == close]:
        raise SharcError(f"{table.name} has no column '{name}'. Did you mean {' or '.join(near)}?")
    raise SharcError(f"{table.name} has no column '{name}'. Its columns are {listed(names, at_most=30)}.")


class Sample:
    """The fixed random rows from which a table's meaning is guessed."""

    def __init__(self, table: SourceTable) -> None:
        self.table = table
        self.fields: dict[str, pa.Field] = {field.name: field for field in table.schema}
        self._rows = None
        if table.n_rows > SAMPLE_ROWS:
            self._rows = np.sort(np.random.default_rng(0).choice(table.n_rows, SAMPLE_ROWS, replace=False))
        self._columns: dict[str, pa.ChunkedArray] = {}

    def load(self, names: Iterable[str]) -> None:
        """Reads several columns in one pass over the file."""
        if missing := [name for name in names if name not in self._columns]:
            self._columns.update(zip(missing, self.table.read(missing, self._rows).columns, strict=True))

    def __getitem__(self, name: str) -> pa.ChunkedArray:
        self.load([name])
        return self._columns[name]

    def known_numbers(self, name: str) -> np.ndarray:
        values = numbers(self[name])
        return values[np.isfinite(values) & ~is_sentinel(values)]

    def named(self, patterns: Iterable[str], ucd: str = "") -> list[str]:
        """The columns whose squeezed name fits a pattern, in the patterns' order, then those with `ucd`."""
        keys = {name: squeezed(name) for name in self.fields}
        found = [name for pattern in patterns for name, key in keys.items() if re.fullmatch(pattern, key)]
        if ucd:
            ucds = {name: field_text(field, "ucd").lower() for name, field in self.fields.items()}
            found += [name for name, text in ucds.items() if re.fullmatch(ucd, text)]
        return list(dict.fromkeys(found))
