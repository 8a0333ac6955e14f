"""A table as its file holds it, with plain typed columns that load on demand."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..errors import SharcError

Fetch = Callable[[Sequence[int], np.ndarray | None], list[pa.ChunkedArray]]
"""Loads the columns at the given positions, for the given rows or, with None, for all."""


@dataclass(frozen=True, eq=False)
class SourceTable:
    """Read-only, so threads and tabs can share it. Columns are integers, floats, booleans or text."""

    name: str
    n_rows: int
    schema: pa.Schema = field(repr=False)
    fetch: Fetch = field(repr=False)
    paths: tuple[Path, ...] = ()
    header: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    table_names: tuple[str, ...] = ()
    table_name: str | None = None

    def read(self, names: Sequence[str] | None = None, rows: np.ndarray | None = None) -> pa.Table:
        """The columns `names` at the integer indices `rows`, both in the order given. None means all."""
        positions = range(len(self.schema)) if names is None else [self._position(name) for name in names]
        if rows is not None:
            rows = self._checked(np.asarray(rows))
        if not positions:
            return pa.table([pa.nulls(self.n_rows if rows is None else len(rows))], [""]).select([])
        with reading(self.name):
            columns = self.fetch(positions, rows)
        return pa.Table.from_arrays(columns, schema=pa.schema([self.schema.field(i) for i in positions]))

    def _position(self, name: str) -> int:
        position = self.schema.get_field_index(name)
        if position < 0:
            raise SharcError(f"{self.name} has no column {name!r}. It has {listed(self.schema.names)}.")
        return position

    def _checked(self, rows: np.ndarray) -> np.ndarray:
        if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= self.n_rows):
            raise IndexError(f"Rows must be integers from 0 to {self.n_rows - 1}.")
        return rows.astype(np.int64, copy=False)


class Unreadable(Exception):
    """What is wrong with a file and the way out. `reading` adds the file's name."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever a parser raises into an error that names the file."""
    try:
        yield
    except SharcError:
        raise
    except Unreadable as error:
        raise SharcError(f"Cannot read {name}: {error}") from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise SharcError(f"Cannot read {name}: {error.strerror}. Check the path {error.filename}.") from error
    except MemoryError as error:
        raise SharcError(f"Cannot read {name}: it does not fit in memory. Save it as Parquet.") from error
    except Exception as error:  # on damaged bytes, the parsers raise exceptions of every type
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise SharcError(f"Cannot read {name}: it is damaged ({cause}). Download or save it again.") from error


def listed(names: Sequence[str], at_most: int = 12) -> str:
    """Names for a message, cut short if there are many."""
    more = f" and {len(names) - at_most:,} more" if len(names) > at_most else ""
    return ", ".join(names[:at_most]) + more
