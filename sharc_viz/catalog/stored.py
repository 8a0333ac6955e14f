"""What each format's reader delivers, and the one step from there to plain columns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .table import Fetch, SourceTable, Unreadable

MAX_COLUMNS = 10_000
MAX_VECTOR_LENGTH = 1_000
FIELD_KEYS = ("unit", "description", "ucd")
NULL_WORDS = pa.array(["", "--", "null", "NULL", "Null", "nan", "NaN", "NAN"])
# FITS and VOTable lack these, so they are stored in a wider type or as text, with their name as `xtype`.
EXTENDED_TYPES = ("int8", "uint16", "uint32", "uint64")


@dataclass(frozen=True)
class Stored:
    """One table of a file, with the names and types that it has there."""

    schema: pa.Schema
    n_rows: int
    fetch: Fetch
    name: str = ""
    header: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def in_memory(fields: Sequence[pa.Field], columns: Sequence[Any], **details: Any) -> Stored:
    """A table that is already loaded."""
    table = pa.Table.from_arrays(list(columns), schema=pa.schema(fields))

    def fetch(positions: Sequence[int], rows: np.ndarray | None) -> list[pa.ChunkedArray]:
        if rows is not None and is_a_stretch(rows):
            return [table.column(i).slice(rows[0], len(rows)) for i in positions]
        return [table.column(i) if rows is None else table.column(i).take(rows) for i in positions]

    return Stored(table.schema, table.num_rows, fetch, **details)


def is_a_stretch(rows: np.ndarray) -> bool:
    """Whether the rows follow one another, so that a slice can stand for them."""
    return bool(len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all())


def described(name: str, type: pa.DataType, **metadata: object) -> pa.Field:
    """A field with the parts of `metadata` that are not blank."""
    texts = {key: str(value).strip() for key, value in metadata.items() if value is not None}
    return pa.field(name, type, metadata={key: text for key, text in texts.items() if text} or None)


def field_text(field: pa.Field, key: str) -> str:
    """A field's unit, description or UCD; blank if it has none."""
    return (field.metadata or {}).get(key.encode(), b"").decode(errors="replace").strip()


def from_numpy(values: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    """An Arrow array in native byte order, with further dimensions as one vector per row."""
    if missing is None:
        missing = np.ma.getmaskarray(values)
    values = np.asarray(values)
    if values.ndim > 1:
        length = int(np.prod(values.shape[1:]))
        return pa.FixedSizeListArray.from_arrays(from_numpy(values.ravel(), missing.ravel()), length)
    if values.dtype.kind == "O":
        cells = [cell.ravel().tolist() if isinstance(cell, np.ndarray) else cell for cell in values]
        return from_objects([None if gone else cell for cell, gone in zip(cells, missing, strict=True)])
    if values.dtype.kind == "c":
        values = values.astype(str)
    return pa.array(values.astype(values.dtype.newbyteorder("="), copy=False), mask=missing)


def from_objects(cells: Sequence[Any]) -> pa.Array:
    """Python objects as one type if they have one, and otherwise as text."""
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())


def unchanged(path: Path) -> Callable[[], Path]:
    """A getter of `path` that refuses once the file changes, since its rows would no longer line up."""

    def stamp() -> tuple[int, int]:
        status = path.stat()
        return status.st_size, status.st_mtime_ns

    opened = stamp()

    def checked() -> Path:
        if stamp() != opened:
            raise Unreadable("it has changed since it was opened. Open it again.")
        return path

    return checked


def check_width(n_columns: int) -> None:
    """Refuse a table with no column, or with more than any catalog has."""
    if n_columns == 0:
        raise Unreadable("it has no columns. Check that it is the right file.")
    if n_columns > MAX_COLUMNS:
        raise Unreadable(f"it has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. Save fewer.")


class _Origin(NamedTuple):
    position: int
    element: int | None  # of a vector column


def to_source(stored: Stored, name: str) -> SourceTable:
    """Give a stored table unique names, one value per cell, and nulls for whatever is missing."""
    fields, origins, notes = [], [], list(stored.notes)
    for position, column in enumerate(stored.schema):
        title = column.name.strip() or f"col{position + 1}"
        length = _vector_length(stored, position) if _is_vector(column.type) else 1
        type = _plain_type(column)
        if type is None or length > MAX_VECTOR_LENGTH:
            notes.append(f"Left out {title}: its cells are nested or hold over {MAX_VECTOR_LENGTH:,} values.")
            continue
        metadata = {key: field_text(column, key) for key in FIELD_KEYS}
        for element in range(length):
            fields.append(described(f"{title}_{element + 1}" if length > 1 else title, type, **metadata))
            origins.append(_Origin(position, element if _is_vector(column.type) else None))
    check_width(len(fields))
    for i, unique in enumerate(unique_names(column.name for column in fields)):
        if unique != fields[i].name:
            notes.append(f"The name {fields[i].name} repeats, so column {i + 1} is called {unique}.")
            fields[i] = fields[i].with_name(unique)

    def fetch(positions: Sequence[int], rows: np.ndarray | None) -> list[pa.ChunkedArray]:
        needed = sorted({origins[i].position for i in positions})
        loaded = dict(zip(needed, stored.fetch(needed, rows), strict=True))
        return [_plain(loaded[origins[i].position], origins[i].element, fields[i].type) for i in positions]

    return SourceTable(name, stored.n_rows, pa.schema(fields), fetch, header=stored.header, notes=tuple(notes))


def unique_names(names: Iterable[str]) -> list[str]:
    """The names, with _2, _3 and so on after those that repeat."""
    names = list(names)
    taken, unique = set(names), dict[str, None]()
    for name in names:
        candidate, count = name, 1
        while candidate in unique or (count > 1 and candidate in taken):
            count += 1
            candidate = f"{name}_{count}"
        unique[candidate] = None
    return list(unique)


def _is_vector(type: pa.DataType) -> bool:
    return pa.types.is_list(type) or pa.types.is_large_list(type) or pa.types.is_fixed_size_list(type)


def _vector_length(stored: Stored, position: int) -> int:
    type = stored.schema.field(position).type
    if pa.types.is_fixed_size_list(type):
        return type.list_size
    return pc.max(pc.list_value_length(stored.fetch([position], None)[0])).as_py() or 1


def _plain_type(column: pa.Field) -> pa.DataType | None:
    if (xtype := field_text(column, "xtype")) in EXTENDED_TYPES:
        return pa.type_for_alias(xtype)
    type = column.type
    if _is_vector(type) or pa.types.is_dictionary(type):
        type = type.value_type
    if pa.types.is_nested(type) or isinstance(type, pa.BaseExtensionType):
        return None
    if pa.types.is_float16(type):
        return pa.float32()
    if pa.types.is_null(type) or (pa.types.is_decimal(type) and type.scale > 0):
        return pa.float64()
    if pa.types.is_decimal(type) and type.precision <= 18:
        return pa.int64()
    is_plain = pa.types.is_integer(type) or pa.types.is_floating(type) or pa.types.is_boolean(type)
    return type if is_plain else pa.string()


def _plain(values: pa.ChunkedArray, element: int | None, type: pa.DataType) -> pa.ChunkedArray:
    if element is not None:
        padded = pc.list_slice(values, element, element + 1, return_fixed_size_list=True)
        values = pc.list_element(padded, 0)
    if pa.types.is_string(type) or pa.types.is_binary(values.type) or pa.types.is_string(values.type):
        values = blanks_as_nulls(values.cast(pa.string()))
    values = values.cast(type)
    if pa.types.is_floating(type) and pc.any(is_nan := pc.is_nan(values)).as_py():
        values = pc.if_else(is_nan, None, values)
    return values


def blanks_as_nulls(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without its padding, and null where it says that there is no value."""
    return words_as_nulls(pc.utf8_trim_whitespace(text), NULL_WORDS)


def words_as_nulls(text: pa.ChunkedArray, words: pa.Array) -> pa.ChunkedArray:
    """Null where the text is one of `words`."""
    is_blank = pc.is_in(text, words)
    return pc.if_else(is_blank, None, text) if pc.any(is_blank).as_py() else text
