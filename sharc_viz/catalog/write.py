"""Save a table in the format that its file name asks for."""

import gzip
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from ..errors import SharcError
from ..files import atomic_path
from .objects import from_arrow
from .pieces import Pieces, surveyed
from .stored import to_source
from .table import listed
from .text_writing import write_csv, write_ecsv

FORMATS = {"FITS": ".fits", "CSV": ".csv", "VOTable": ".vot", "ECSV": ".ecsv", "Parquet": ".parquet"}
OTHER_SUFFIXES = {".fit": "FITS", ".xml": "VOTable", ".votable": "VOTable", ".parq": "Parquet", ".pq": "Parquet"}

Writer = Callable[[Iterator[pa.Table], Path, Mapping[str, str]], None]


def format_of(path: str | Path) -> str:
    """The key of `FORMATS` that a file name asks for. Call it before long work to fail early."""
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    by_suffix = {suffix: name for name, suffix in FORMATS.items()} | OTHER_SUFFIXES
    if suffix not in by_suffix:
        raise SharcError(f"Cannot tell the format of {path}. End its name in one of {listed([*FORMATS.values()])}.")
    return by_suffix[suffix]


def write_table(
    table: pa.Table | Iterable[pa.Table],
    path: str | Path,
    *,
    header: Mapping[str, str] = {},
    overwrite: bool = False,
    inputs: Sequence[Path] = (),
) -> None:
    """Write a table, or its pieces, atomically: gzipped if the name ends in .gz. CSV has no place for units or `header`."""
    path = Path(path)
    write = _writer(format_of(path))

    def checked(piece: pa.Table) -> pa.Table:
        if not piece.num_columns:
            raise SharcError(f"There are no columns to write to {path}. Choose at least one.")
        return to_source(from_arrow(piece), path.name).read()

    plain = map(checked, [table] if isinstance(table, pa.Table) else table)
    with atomic_path(path, overwrite=overwrite, inputs=inputs) as temporary:
        if path.suffix.lower() != ".gz":
            write(plain, temporary, header)
            return
        with TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
            unpacked = Path(folder, "table")
            write(plain, unpacked, header)
            # With no name or time in it, the same table gives the same bytes.
            with (
                unpacked.open("rb") as source,
                temporary.open("wb") as target,
                gzip.GzipFile("", "wb", 6, target, mtime=0) as packed,
            ):
                shutil.copyfileobj(source, packed)


def _writer(format: str) -> Writer:
    # Each format's library is imported when a file needs it.
    if format == "FITS":
        from .fits import write_fits

        return partial(_after_a_survey, write_fits)
    if format == "VOTable":
        from .votable import write_votable

        return partial(_after_a_survey, write_votable)
    if format == "Parquet":
        from .parquet import write_parquet

        return write_parquet
    return write_csv if format == "CSV" else write_ecsv


def _after_a_survey(
    write: Callable[[Pieces, Path, Mapping[str, str]], None],
    tables: Iterator[pa.Table],
    path: Path,
    header: Mapping[str, str],
) -> None:
    with surveyed(tables, path.parent) as pieces:
        write(pieces, path, header)
