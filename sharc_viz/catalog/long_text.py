"""Delimited files that are too large to hold as text, read a piece at a time."""

import gzip
import mmap
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..progress import Progress, silent
from .cells import restore_formulas, typed
from .layout import HEAD_BYTES, Layout, astropy_format, find_layout
from .stored import Stored, blanks_as_nulls, check_width, described, in_memory
from .table import Unreadable, reading
from .text import parse_cells, without_filler
from .values import SAMPLE_ROWS

Result = TypeVar("Result")
_PIECE_CHARACTERS = 16 * 10**6
_MOST_PIECES_AT_ONCE = 4
_DELIMITED = (".csv", ".tsv", ".txt")
_MOST_LINES_IN_A_CELL = 10_000
_TYPES = (pa.bool_(), pa.int64(), pa.uint64(), pa.float64(), pa.string())


def plain_layout(path: Path) -> Layout | None:
    """That of a file with one delimited table and nothing else."""
    if not path.name.lower().removesuffix(".gz").endswith(_DELIMITED):
        return None
    with reading(path.name), _open_text(path) as file:
        head = (file.read(HEAD_BYTES) + file.readline()).encode()
        is_other_format = head.startswith((b"# %ECSV", b"<")) or b"#Table\t" in head or astropy_format(head)
        return None if is_other_format else find_layout(head)


class LongText:
    """A first pass finds each column's type: a word in the last row makes it text, and every piece must agree."""

    def __init__(self, path: Path, layout: Layout, progress: Progress = silent) -> None:
        check_width(len(layout.names))
        self._path, self.layout, self.n_rows = path, layout, 0
        self._names = restore_formulas(pa.array(layout.names)).to_pylist()
        kinds: list[list[set[pa.DataType]]] = [[] for _ in self._names]
        random, kept, tickets = np.random.default_rng(0), None, np.empty(0)
        for cells, fitting in self._each_piece(lambda cells: (cells, self._fitting_types(cells))):
            progress(0, f"Checking row {self.n_rows + 1:,} of {path.name}")
            for position, types in fitting.items():
                kinds[position].append(types)
            tickets = np.append(tickets, random.random(len(cells)))
            winners = np.sort(np.argsort(tickets)[:SAMPLE_ROWS])
            kept, tickets = pa.concat_tables([kept or cells[:0], cells]).take(winners), tickets[winners]
            self.n_rows += len(cells)
        units = dict(enumerate(layout.units))
        self._fields = {
            position: described(name, _common_type(kinds[position]), unit=units.get(position))
            for position, name in enumerate(self._names)
            if name or kinds[position]
        }
        self.sample = self._typed(kept)  # random rows

    def pieces(self) -> Iterator[pa.Table]:
        return self._each_piece(self._typed)

    def stored(self, table: pa.Table) -> Stored:
        return in_memory(list(table.schema), table.columns, notes=self.layout.notes)

    def spooled(self) -> Stored:
        """All rows, in a temporary file from which only the columns in use are loaded."""
        with TemporaryFile() as spool:
            try:
                with pa.ipc.new_stream(spool, self.sample.schema) as writer:
                    for piece in self.pieces():
                        writer.write_table(piece)
                spool.flush()
            except OSError as error:
                raise Unreadable(f"its temporary copy failed ({error}). Free some space, or set TMPDIR.") from error
            return self.stored(pa.ipc.open_stream(mmap.mmap(spool.fileno(), 0, access=mmap.ACCESS_READ)).read_all())

    def _each_piece(self, work: Callable[[pa.Table], Result]) -> Iterator[Result]:
        """`work` on the cells of each piece: a few at once, and in order."""
        layout = self.layout

        def parsed(text: str, offset: int, first_line: int) -> Result:
            cells = parse_cells(text.encode(), offset, layout.delimiter, len(layout.names), first_line)
            return work(without_filler(cells, layout.names)[0])

        running: deque[Future[Result]] = deque()
        with reading(self._path.name), ThreadPoolExecutor(_MOST_PIECES_AT_ONCE) as pool:
            for piece in _texts(self._path, layout.first_row_offset):
                running.append(pool.submit(parsed, *piece))
                if len(running) == _MOST_PIECES_AT_ONCE:
                    yield running.popleft().result()
            yield from (each.result() for each in running)

    def _fitting_types(self, cells: pa.Table) -> dict[int, set[pa.DataType]]:
        """For each column that has a value here, the types that hold it without loss."""
        columns = (typed(*pair, self.layout.delimiter)[0] for pair in zip(self._names, cells.columns, strict=True))
        return {i: _types_for(values) for i, values in enumerate(columns) if values.null_count < len(values)}

    def _typed(self, cells: pa.Table) -> pa.Table:
        columns = [
            restore_formulas(blanks_as_nulls(cells.column(position)))
            if field.type == pa.string()
            else typed(field.name, cells.column(position), self.layout.delimiter)[0].cast(field.type)
            for position, field in self._fields.items()
        ]
        return pa.Table.from_arrays(columns, schema=pa.schema(self._fields.values()))


def _open_text(path: Path) -> IO[str]:
    return (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig")


def _texts(path: Path, offset: int) -> Iterator[tuple[str, int, int]]:
    """Stretches of whole rows, each with the offset of its first row and the number of its first line."""
    with _open_text(path) as file:
        line = 1
        while text := file.read(max(_PIECE_CHARACTERS, offset)) + file.readline():
            quotes = text.count('"')
            for _ in range(_MOST_LINES_IN_A_CELL):  # a piece must not end within quotes
                if not quotes % 2:
                    break
                more = file.readline()
                text, quotes = text + more, quotes + more.count('"')
            yield text, offset, line
            offset, line = 0, line + text.count("\n")


def _types_for(values: pa.ChunkedArray) -> set[pa.DataType]:
    if values.type != pa.int64():
        return {values.type, pa.string()}
    low, high = pc.min_max(values).as_py().values()
    return {pa.int64(), pa.string(), *[pa.uint64()] * (low >= 0), *[pa.float64()] * (max(-low, high) <= 2**53)}


def _common_type(pieces: list[set[pa.DataType]]) -> pa.DataType:
    return next(type for type in _TYPES if all(type in fitting for fitting in pieces)) if pieces else pa.float64()
