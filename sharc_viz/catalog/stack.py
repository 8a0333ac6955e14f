"""Several files as one catalog."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..errors import SharcError
from .stored import field_text
from .table import SourceTable, listed

LABEL_COLUMN = "class"
SIMULATED = "simulated"  # a key of the header or, in CSV, a column


def with_label(table: SourceTable, label: str) -> SourceTable:
    """The table with a last column that holds `label` in every row."""
    if LABEL_COLUMN in map(str.lower, table.schema.names):
        raise SharcError(f"{table.name} already has a column {LABEL_COLUMN}. Do not label it by its file name.")

    def fetch(positions: Sequence[int], rows: np.ndarray | None) -> list[pa.ChunkedArray]:
        own = [i for i in positions if i < len(table.schema)]
        columns = dict(zip(own, table.fetch(own, rows), strict=True))
        labels = pa.chunked_array([pa.repeat(label, table.n_rows if rows is None else len(rows))])
        return [columns.get(i, labels) for i in positions]

    return replace(table, schema=table.schema.append(pa.field(LABEL_COLUMN, pa.string())), fetch=fetch)


def stack(parts: Sequence[SourceTable]) -> SourceTable:
    """The rows of each part in turn. Columns are matched by name, and are null where a part lacks them."""
    simulated = [part for part in parts if SIMULATED in map(str.lower, [*part.header, *part.schema.names])]
    if 0 < len(simulated) < len(parts):
        raise SharcError(f"{simulated[0].name} is simulated, and cannot be joined to a real catalog.")
    aliases = _match_names(parts)
    if not any(len(own_names) == len(parts) for name, own_names in aliases.items() if name != LABEL_COLUMN):
        names = listed([part.name for part in parts])
        raise SharcError(f"{names} have no column in common. Open them one at a time.")
    fields = [_common_field(name, own_names) for name, own_names in aliases.items()]
    starts = np.cumsum([0] + [part.n_rows for part in parts])

    def from_part(part: SourceTable, wanted: list[pa.Field], rows: np.ndarray | None) -> pa.Table:
        own = {field.name: aliases[field.name][part] for field in wanted if part in aliases[field.name]}
        table = part.read(list(own.values()), rows)
        columns = [
            table[own[field.name]].cast(field.type) if field.name in own else pa.nulls(len(table), field.type)
            for field in wanted
        ]
        return pa.Table.from_arrays(columns, schema=pa.schema(wanted))

    def fetch(positions: Sequence[int], rows: np.ndarray | None) -> list[pa.ChunkedArray]:
        wanted = [fields[i] for i in positions]
        if rows is None:
            return pa.concat_tables(from_part(part, wanted, None) for part in parts).columns
        unique, order = np.unique(rows, return_inverse=True)
        by_part = np.split(unique, np.searchsorted(unique, starts[1:-1]))
        tables = [from_part(part, wanted, by_part[i] - starts[i]) for i, part in enumerate(parts)]
        return pa.concat_tables(tables).take(order).columns

    notes = [f"{part.name}: {note}" for part in parts for note in part.notes]
    for part in parts:
        if lacking := [name for name, own_names in aliases.items() if part not in own_names]:
            notes.append(f"{part.name} lacks {listed(lacking)}, so its rows are empty there.")
    return SourceTable(
        name=listed([part.name for part in parts], at_most=3),
        n_rows=int(starts[-1]),
        schema=pa.schema(fields),
        fetch=fetch,
        paths=tuple(path for part in parts for path in part.paths),
        header={key: text for part in reversed(parts) for key, text in part.header.items()},
        notes=tuple(notes),
    )


def _match_names(parts: Sequence[SourceTable]) -> dict[str, dict[SourceTable, str]]:
    """For each column, its name in each part. Case counts only where it tells two apart, as in b and B."""
    counts = [Counter(map(str.lower, part.schema.names)) for part in parts]
    ambiguous = {name for count in counts for name in count if count[name] > 1}
    first_spelling: dict[str, str] = {}
    aliases: dict[str, dict[SourceTable, str]] = {}
    for part in parts:
        for name in part.schema.names:
            key = name if name.lower() in ambiguous else name.lower()
            aliases.setdefault(first_spelling.setdefault(key, name), {})[part] = name
    return aliases


def _common_field(name: str, own_names: dict[SourceTable, str]) -> pa.Field:
    fields = {part: part.schema.field(own) for part, own in own_names.items()}
    with_unit = {unit: part for part, field in fields.items() if (unit := field_text(field, "unit"))}
    if len({unit.lower() for unit in with_unit}) > 1:
        where = " but ".join(f"in {unit} in {part.name}" for unit, part in with_unit.items())
        raise SharcError(f"{name} is {where}. Convert them to one unit.")
    field = max(fields.values(), key=lambda field: len(field.metadata or {})).with_name(name)
    if len({field.type for field in fields.values()}) == 1:
        return field
    return field.with_type(_common_type([part.read([own]).column(0) for part, own in own_names.items()]))


def _common_type(columns: list[pa.ChunkedArray]) -> pa.DataType:
    """The type that holds every value exactly; text if no other does."""
    types = {column.type for column in columns if column.null_count < len(column)}
    if len(types) == 1:
        return types.pop()
    if all(map(pa.types.is_integer, types)):
        candidates = [pa.int64(), pa.uint64()]
    else:
        candidates = [] if types & {pa.string(), pa.bool_()} else [pa.float64()]
    for type in candidates:
        with suppress(pa.ArrowInvalid):
            for column in columns:
                column.cast(type)  # refuses to round or overflow
            return type
    return pa.string()
