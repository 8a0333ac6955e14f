"""A table that is written a piece at a time, so that its size is no limit."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_LOWEST_INTEGERS = 2**17  # among which a FITS file finds an unused one, to stand for null


class Pieces(NamedTuple):
    extremes: pa.Table  # a few rows that ask as much of a header as all do: the longest text, a null, and so on
    n_rows: int
    tables: Iterable[pa.Table]


@contextmanager
def surveyed(tables: Iterator[pa.Table], folder: Path) -> Iterator[Pieces]:
    """For formats whose header depends on every row. Several pieces wait in a temporary file meanwhile."""
    first = list(islice(tables, 2))
    if len(first) == 1:
        yield Pieces(first[0], len(first[0]), first)
        return
    with TemporaryFile(dir=folder) as spool:
        extremes, n_rows = first[0][:0], 0
        with pa.ipc.new_stream(spool, extremes.schema) as writer:
            for table in chain(first, tables):
                writer.write_table(table)
                extremes = _extremes(pa.concat_tables([extremes, _extremes(table)]))
                n_rows += len(table)
        spool.seek(0)
        yield Pieces(extremes, n_rows, (pa.Table.from_batches([batch]) for batch in pa.ipc.open_stream(spool)))


def _extremes(table: pa.Table) -> pa.Table:
    rows = []
    for values in table.columns:
        rows.append(pc.indices_nonzero(pc.is_null(values))[:1])
        if pa.types.is_string(values.type):
            lengths = pc.binary_length(values)
            rows += [
                pc.indices_nonzero(pc.equal(lengths, pc.max(lengths)))[:1],
                pc.indices_nonzero(pc.invert(pc.string_is_ascii(values)))[:1],
            ]
        elif pa.types.is_integer(values.type):
            held = pc.unique(values.filter(pc.less_equal(values, _low_end(values.type))))
            rows.append(
                pc.index_in(
                    pa.concat_arrays([held, pa.array(pc.min_max(values).as_py().values(), values.type)]), values
                )
            )
    return table.take(np.unique(np.concatenate([found.drop_null().to_numpy().astype(np.int64) for found in rows])))


def _low_end(type: pa.DataType) -> pa.Scalar:
    limits = np.iinfo(type.to_pandas_dtype())
    return pa.scalar(min(limits.min + _LOWEST_INTEGERS * (type != pa.uint64()), limits.max), type)
