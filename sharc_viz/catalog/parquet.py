"""Parquet files, of which only the columns and row groups that are asked for are decoded."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .objects import schema_header
from .stored import Stored, is_a_stretch, unchanged
from .table import Unreadable

ROWS_PER_GROUP = 65_536  # small enough that a page of rows decodes in a blink


def read_parquet(content: Path | bytes) -> list[Stored]:
    get_content = unchanged(content) if isinstance(content, Path) else lambda: pa.BufferReader(content)
    with pq.ParquetFile(get_content()) as file:
        metadata, schema = file.metadata, file.schema_arrow
    if len(set(schema.names)) < len(schema):
        raise Unreadable("two of its columns have the same name. Rename one.")
    group_starts = np.cumsum([0] + [metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)])
    n_rows = int(group_starts[-1])

    def fetch(positions: Sequence[int], rows: np.ndarray | None) -> list[pa.ChunkedArray]:
        names = [schema.field(i).name for i in positions]
        # A reader for each call, because one cannot be shared between threads.
        with pq.ParquetFile(get_content(), metadata=metadata, page_checksum_verification=True) as file:
            table = file.read(names) if rows is None else _read_rows(file, names, rows, group_starts)
        if rows is None and table.num_rows != n_rows:
            raise Unreadable(f"it holds {table.num_rows:,} of its {n_rows:,} rows. Download or save it again.")
        return table.select(names).columns

    return [Stored(schema, n_rows, fetch, header=schema_header(schema))]


def _read_rows(file: pq.ParquetFile, names: list[str], rows: np.ndarray, group_starts: np.ndarray) -> pa.Table:
    if not len(rows):
        return file.read_row_groups([], names)
    if is_a_stretch(rows):
        first, last = np.searchsorted(group_starts, [rows[0], rows[-1]], "right") - 1
        return file.read_row_groups(range(first, last + 1), names).slice(rows[0] - group_starts[first], len(rows))
    wanted, order = np.unique(rows, return_inverse=True)
    by_group = np.split(wanted, np.searchsorted(wanted, group_starts[1:-1]))
    parts = [
        file.read_row_group(group, names).take(inside - group_starts[group])
        for group, inside in enumerate(by_group)
        if len(inside)
    ]
    return pa.concat_tables(parts).take(order)


def write_parquet(tables: Iterator[pa.Table], path: Path, header: Mapping[str, str]) -> None:
    first = next(tables)
    texts = [field.name for field in first.schema if pa.types.is_string(field.type)]  # measurements rarely repeat
    with pq.ParquetWriter(
        path, first.schema.with_metadata(dict(header)), use_dictionary=texts, write_page_checksum=True
    ) as writer:
        for table in chain([first], tables):
            writer.write_table(table, ROWS_PER_GROUP)
