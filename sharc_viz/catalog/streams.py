"""Catalogs of any size, read a piece at a time."""

import gzip
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..progress import Progress, silent
from .cells import restore_formulas, typed
from .layout import HEAD_BYTES, Layout, astropy_format, find_layout
from .read import open_table
from .stored import blanks_as_nulls, described, in_memory, to_source
from .table import SourceTable, reading
from .text import parse_cells, without_filler

PIECE_ROWS = 262_144
SAMPLE_ROWS = 20_000
LARGEST_WHOLE_TEXT_BYTES = 64 * 10**6
_TEXT_PIECE_CHARACTERS = 16 * 10**6
_DELIMITED = (".csv", ".tsv", ".txt")
_MOST_LINES_IN_A_CELL = 10_000
_TYPES = (pa.bool_(), pa.int64(), pa.uint64(), pa.float64(), pa.string())


@dataclass(frozen=True, eq=False)
class Stream:
    sample: SourceTable  # random rows, from which roles and bands are guessed
    n_rows: int
    pieces: Callable[[], Iterator[SourceTable]]  # all rows, in order; at least one piece


def open_stream(source: Any, progress: Progress = silent, **options: Any) -> Stream:
    """FITS, Parquet and large delimited files are never held whole. `options` are those of `open_table`."""
    paths = [source] if isinstance(source, str | Path) else source if isinstance(source, list | tuple) else []
    if len(paths) == 1 and not options.get("label_by_file") and (layout := _streamable_layout(Path(paths[0]))):
        with reading(Path(paths[0]).name):
            return _text_stream(Path(paths[0]), layout, progress)
    table = open_table(source, **options)
    some = np.sort(np.random.default_rng(0).choice(table.n_rows, min(SAMPLE_ROWS, table.n_rows), replace=False))
    return Stream(
        _loaded(table, table.read(rows=some)),
        table.n_rows,
        lambda: (_loaded(table, piece) for piece in in_pieces(table)),
    )


def in_pieces(table: SourceTable) -> Iterator[pa.Table]:
    for start in range(0, max(table.n_rows, 1), PIECE_ROWS):
        yield table.read(rows=np.arange(start, min(start + PIECE_ROWS, table.n_rows)))


def _loaded(like: SourceTable, rows: pa.Table) -> SourceTable:
    return replace(like, n_rows=len(rows), fetch=in_memory(list(rows.schema), rows.columns).fetch)


@contextmanager
def _as_text(path: Path) -> Iterator[IO[str]]:
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        yield file


def _streamable_layout(path: Path) -> Layout | None:
    """That of a large file with one plain delimited table."""
    packing = 4 if path.suffix.lower() == ".gz" else 1
    if (
        not (path.name.lower().removesuffix(".gz").endswith(_DELIMITED) and path.is_file())
        or path.stat().st_size * packing <= LARGEST_WHOLE_TEXT_BYTES
    ):
        return None
    with reading(path.name), _as_text(path) as file:
        head = (file.read(HEAD_BYTES) + file.readline()).encode()
        return (
            None
            if head.startswith((b"# %ECSV", b"<")) or b"#Table\t" in head or astropy_format(head)
            else find_layout(head)
        )


def _text_cells(path: Path, layout: Layout) -> Iterator[pa.Table]:
    with reading(path.name), _as_text(path) as file:
        offset, line = layout.first_row_offset, 1
        while text := file.read(max(_TEXT_PIECE_CHARACTERS, offset)) + file.readline():
            quotes = text.count('"')
            for _ in range(_MOST_LINES_IN_A_CELL):  # a piece must not end within quotes
                if not quotes % 2:
                    break
                more = file.readline()
                text, quotes = text + more, quotes + more.count('"')
            yield without_filler(
                parse_cells(text.encode(), offset, layout.delimiter, len(layout.names), line), layout.names
            )[0]
            offset, line = 0, line + text.count("\n")


def _text_stream(path: Path, layout: Layout, progress: Progress) -> Stream:
    """A first pass finds each column's type: a word in the last row makes it text, and every piece must agree."""
    names = restore_formulas(pa.array(layout.names)).to_pylist()
    kinds: list[list[set[pa.DataType]]] = [[] for _ in names]
    random = np.random.default_rng(0)
    n_rows = 0
    kept = None
    tickets = np.empty(0)
    for cells in _text_cells(path, layout):
        progress(0, f"Checking row {n_rows + 1:,} of {path.name}")
        for found, name, column in zip(kinds, names, cells.columns, strict=True):
            values = typed(name, column, layout.delimiter)[0]
            found += [_fitting_types(values)] if values.null_count < len(values) else []
        kept = pa.concat_tables([kept or cells[:0], cells])
        tickets = np.append(tickets, random.random(len(cells)))
        winners = np.sort(np.argsort(tickets)[:SAMPLE_ROWS])
        kept = kept.take(winners)
        tickets = tickets[winners]
        n_rows = n_rows + len(cells)
    units = dict(enumerate(layout.units))
    fields = {
        i: described(name, _common_type(kinds[i]), unit=units.get(i))
        for i, name in enumerate(names)
        if name or kinds[i]
    }

    def table_of(cells: pa.Table) -> SourceTable:
        columns = [
            restore_formulas(blanks_as_nulls(cells.column(i)))
            if field.type == pa.string()
            else typed(field.name, cells.column(i), layout.delimiter)[0].cast(field.type)
            for i, field in fields.items()
        ]
        return replace(
            to_source(in_memory(list(fields.values()), columns, notes=layout.notes), path.name), paths=(path.resolve(),)
        )

    return Stream(table_of(kept), n_rows, lambda: map(table_of, _text_cells(path, layout)))


def _fitting_types(values: pa.ChunkedArray) -> set[pa.DataType]:
    """The types that hold a piece of a column without loss."""
    if values.type != pa.int64():
        return {values.type, pa.string()}
    low, high = pc.min_max(values).as_py().values()
    return {pa.int64(), pa.string(), *[pa.uint64()] * (low >= 0), *[pa.float64()] * (max(-low, high) <= 2**53)}


def _common_type(pieces: list[set[pa.DataType]]) -> pa.DataType:
    return next(type for type in _TYPES if all(type in fitting for fitting in pieces)) if pieces else pa.float64()
