"""Catalogs of any size, read a piece at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..progress import Progress, silent
from .layout import Layout
from .long_text import LongText, plain_layout
from .read import open_table
from .stored import in_memory, to_source
from .table import SourceTable, reading
from .values import SAMPLE_ROWS

PIECE_ROWS = 262_144
LARGEST_WHOLE_TEXT_BYTES = 64 * 10**6


@dataclass(frozen=True, eq=False)
class Stream:
    sample: SourceTable  # random rows, from which roles and bands are guessed
    n_rows: int
    pieces: Callable[[], Iterator[SourceTable]]  # all rows, in order; at least one piece


def open_stream(source: Any, progress: Progress = silent, **options: Any) -> Stream:
    """FITS, Parquet and large delimited files are never held whole. `options` are those of `open_table`."""
    paths = [source] if isinstance(source, str | Path) else source if isinstance(source, list | tuple) else []
    path = Path(paths[0]) if len(paths) == 1 and not options.get("label_by_file") else None
    if path and _is_large(path) and (layout := plain_layout(path)):
        with reading(path.name):
            return _text_stream(path, layout, progress)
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


def _is_large(path: Path) -> bool:
    packing = 4 if path.suffix.lower() == ".gz" else 1
    return path.is_file() and path.stat().st_size * packing > LARGEST_WHOLE_TEXT_BYTES


def _text_stream(path: Path, layout: Layout, progress: Progress) -> Stream:
    text = LongText(path, layout, progress)

    def as_source(table: pa.Table) -> SourceTable:
        return replace(to_source(text.stored(table), path.name), paths=(path.resolve(),))

    return Stream(as_source(text.sample), text.n_rows, lambda: map(as_source, text.pieces()))
