"""Open any catalog. A file's format is told by its content, since names such as .cat and .dat say little."""

import codecs
import gzip
import io
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import SharcError
from .long_text import LongText, plain_layout
from .objects import from_arrow, from_astropy, from_pandas
from .stack import stack, with_label
from .stored import Stored, to_source, unique_names
from .table import SourceTable, Unreadable, listed, reading
from .text import read_text

CATALOG_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".dat", ".tbl", ".cat", ".mrt", ".ecsv"),
    *(".fits", ".fit", ".fts", ".ldac", ".vot", ".votable", ".xml", ".parquet", ".parq", ".pq", ".gz"),
)
MAX_LOADED_BYTES = 4 * 10**9  # of a file that is read whole
SPOOLED_TEXT_BYTES = 400 * 10**6  # reading text whole is quicker, and takes three times its size
MAX_GZIP_RATIO = 200  # catalogs reach about 20
ALWAYS_UNPACKED_BYTES = 200 * 10**6
GZIP, FITS, PARQUET = b"\x1f\x8b", b"SIMPLE  =", b"PAR1"
UNSUPPORTED = {
    b"PK\x03\x04": "a spreadsheet or a zip archive",
    b"\xd0\xcf\x11\xe0": "a spreadsheet",
    b"\x89HDF": "an HDF5 file",
    b"%PDF": "a PDF document",
}


def open_table(source: Any, *, table: str | int | None = None, label_by_file: bool = False) -> SourceTable:
    """Open a path, several paths as one catalog, or an Arrow, astropy or pandas table.

    `table` picks one of a file's tables by name or by number from 1; the default is the largest.
    `label_by_file` adds a column `class` that holds the name of each row's file.
    """
    if isinstance(source, SourceTable):
        return source
    if isinstance(source, str | os.PathLike):
        source = [source]
    if not isinstance(source, Sequence):
        return _open_object(source)
    if not source or not all(isinstance(path, str | os.PathLike) for path in source):
        raise SharcError("No catalog was given. Give the path of a file, or a list of paths.")
    parts = [_open_file(Path(path).expanduser(), table) for path in source]
    if len({part.paths for part in parts}) < len(parts):
        raise SharcError(f"A file is given twice among {listed([part.name for part in parts])}. Give it once.")
    if label_by_file:
        parts = [with_label(part, Path(part.name.removesuffix(".gz")).stem) for part in parts]
    return parts[0] if len(parts) == 1 else stack(parts)


def _open_object(source: Any) -> SourceTable:
    # Told by their attributes, so that neither astropy nor pandas has to be imported.
    with reading("the table"):
        if isinstance(source, pa.Table):
            return to_source(from_arrow(source), "the table")
        if hasattr(source, "colnames"):
            return to_source(from_astropy(source), "the table")
        if hasattr(source, "iloc") and hasattr(source, "columns"):
            return to_source(from_pandas(source), "the table")
    raise SharcError(f"A {type(source).__name__} is not a catalog. Give a path, an astropy Table or a DataFrame.")


def _open_file(path: Path, choice: str | int | None) -> SourceTable:
    with reading(path.name or str(path)):
        tables = _read_tables(path.absolute())
        names = unique_names(stored.name or f"table{n}" for n, stored in enumerate(tables, start=1))
        index = _choose(tables, names, choice)
        source = to_source(tables[index], path.name)
    notes = source.notes
    if choice is None and len(tables) > 1:
        others = listed([name for name in names if name != names[index]])
        notes = (f"Took {names[index]}, the largest of {len(tables)} tables. Others: {others}.", *notes)
    return replace(source, paths=(path.resolve(),), notes=notes, table_names=tuple(names), table_name=names[index])


def _choose(tables: list[Stored], names: list[str], choice: str | int | None) -> int:
    if choice is None:
        return max(range(len(tables)), key=lambda i: (tables[i].n_rows, len(tables[i].schema)))
    spellings = {str(i + 1): i for i in range(len(names))} | {name.lower(): i for i, name in enumerate(names)}
    if str(choice).lower() in spellings:
        return names.index(choice) if choice in names else spellings[str(choice).lower()]
    raise Unreadable(f"it has no table {choice!r}. Choose from {listed(names)}, or by number from 1.")


def _read_tables(path: Path) -> list[Stored]:
    if path.exists() and not path.is_file():
        raise Unreadable("it is a folder or a device. Give the path of a catalog file.")
    with path.open("rb") as file:
        magic = file.read(len(FITS))
    content: Path | bytes = path
    if magic.startswith(GZIP):
        content = _unpack(path)
        magic = content[: len(FITS)]
    for signature, kind in UNSUPPORTED.items():
        if magic.startswith(signature):
            raise Unreadable(f"it is {kind}. Save the catalog as CSV, FITS, VOTable, ECSV or Parquet.")

    # Each format's library is imported when a file needs it: astropy alone takes half a second.
    if magic.startswith(FITS):
        from .fits import read_fits

        return read_fits(content)
    if magic.startswith(PARQUET):
        from .parquet import read_parquet

        return read_parquet(content)
    if isinstance(content, Path) and path.stat().st_size > SPOOLED_TEXT_BYTES and (layout := plain_layout(path)):
        return [LongText(path, layout).spooled()]
    content = (_load(content) if isinstance(content, Path) else content).removeprefix(codecs.BOM_UTF8)
    if content[:1000].lstrip().lower().startswith((b"<?xml", b"<votable", b"<!", b"<html")):
        from .votable import read_votable

        return read_votable(content)
    return read_text(content, path)


def _load(path: Path) -> bytes:
    if path.stat().st_size > MAX_LOADED_BYTES:
        raise Unreadable(
            f"files of this format are limited to {MAX_LOADED_BYTES / 1e9:g} GB. "
            "Convert it to FITS, Parquet or CSV, which have no limit."
        )
    return path.read_bytes()


def _unpack(path: Path) -> bytes:
    limit_bytes = min(MAX_LOADED_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_GZIP_RATIO * path.stat().st_size))
    unpacked = io.BytesIO()
    with gzip.open(path) as file:
        while block := file.read(1 << 22):
            unpacked.write(block)
            if unpacked.tell() > limit_bytes:
                raise Unreadable(f"it unpacks to over {limit_bytes / 1e6:,.0f} MB. Unpack it first with gunzip.")
    return unpacked.getvalue()
