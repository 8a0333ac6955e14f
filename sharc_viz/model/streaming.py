"""A model applied to a file of any size, a piece at a time."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from ..catalog.export import with_columns
from ..catalog.streams import Stream
from ..catalog.write import write_table
from ..progress import Progress, silent
from .prediction import predict
from .reading import Reading


@dataclass
class Tally:
    rows: int = 0
    classes: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)

    def add(self, rows: int, classes: Mapping[str, int], flags: Mapping[str, int]) -> None:
        self.rows += rows
        self.classes.update(classes)
        self.flags.update(flags)


def apply_to_stream(
    reading: Reading,
    stream: Stream,
    out: Path | str,
    header: Mapping[str, str],
    *,
    overwrite: bool = False,
    inputs: Sequence[Path] = (),
    progress: Progress = silent,
) -> Tally:
    tally = Tally()

    def classified() -> Iterator[pa.Table]:
        for piece in stream.pieces():
            progress(tally.rows / max(stream.n_rows, 1), f"Row {tally.rows + 1:,} of {stream.n_rows:,}")
            prediction = predict(reading, piece)
            tally.add(piece.n_rows, prediction.class_counts, prediction.flag_counts)
            yield with_columns(piece, prediction.exported)

    write_table(classified(), out, header=header, overwrite=overwrite, inputs=inputs)
    return tally
