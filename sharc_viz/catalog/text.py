"""Reading text tables: delimited ones and ECSV through pyarrow's parser, fixed-width ones through astropy's."""

import json
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from .cells import NO_NUMBER, restore_formulas, typed
from .layout import WHITESPACE, astropy_format, find_layout, sections, split, vizier_columns
from .objects import from_astropy
from .stored import Stored, blanks_as_nulls, check_width, described, from_objects, in_memory, words_as_nulls
from .table import Unreadable

BLOCK_BYTES = 1 << 23
ECSV_NUMBERS = r"bool|u?int(8|16|32|64)|float(32|64)"


def read_text(content: bytes, path: Path) -> list[Stored]:
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"line {line:,} is not UTF-8 text. Save it as UTF-8 CSV, FITS or Parquet.") from error
    if b"\0" in content:
        raise Unreadable("it holds zero bytes, so it is not UTF-8 text. Save it as UTF-8 CSV, FITS or Parquet.")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")

    if content.startswith(b"# %ECSV"):
        return [_read_ecsv(content)]
    if format := astropy_format(content):
        return [_read_with_astropy(content, format)]
    if description := _readme_section(path):
        return [_read_with_astropy(description + content, "cds")]
    tables = [
        _read_delimited(content[start:end], name, first_line=content.count(b"\n", 0, start) + 1)
        for name, start, end in sections(content)
    ]
    if not any(tables):
        raise Unreadable("it is empty, or holds only comments. Check that it is the right file.")
    return [table for table in tables if table]


def _read_delimited(content: bytes, name: str, first_line: int) -> Stored | None:
    layout = find_layout(content)
    if layout is None:
        return None
    check_width(len(layout.names))
    cells = parse_cells(content, layout.first_row_offset, layout.delimiter, len(layout.names), first_line)
    cells, notes = without_filler(cells, layout.names)
    names = restore_formulas(pa.array(layout.names)).to_pylist()
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        results = list(pool.map(typed, names, cells.columns, [layout.delimiter] * len(names)))

    documented, units = vizier_columns(content), dict(enumerate(layout.units))
    fields, columns = [], []
    for i, (values, note) in enumerate(results):
        if names[i] or values.null_count < len(values):  # a delimiter at the end of each line adds no column
            fields.append(described(names[i], values.type, unit=units.get(i), **documented.get(names[i], {})))
            columns.append(values)
            notes += [note] if note else []
    return in_memory(fields, columns, name=name, notes=(*layout.notes, *notes))


def parse_cells(content: bytes, offset: int, delimiter: str, width: int, first_line: int = 1) -> pa.Table:
    """The cells from `offset` on, as text: the parser's own guess would round long ids and rewrite dates."""
    schema = pa.schema([(str(i), pa.string()) for i in range(width)])
    has_quotes = content.find(b'"', offset) >= 0
    body = _single_spaced(content[offset:], has_quotes) if delimiter == WHITESPACE else memoryview(content)[offset:]
    if not len(body):
        return schema.empty_table()
    ragged = []

    def on_ragged(row: csv.InvalidRow) -> str:
        if row.text.strip(f" \t{delimiter}") and not row.text.lstrip().startswith("#"):
            ragged.append(row)
            return "error"
        return "skip"

    try:
        cells = csv.read_csv(
            pa.BufferReader(body),
            # One thread meets the first ragged row first, and never calls back into Python from another.
            csv.ReadOptions(column_names=schema.names, block_size=BLOCK_BYTES, use_threads=False),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=has_quotes, invalid_row_handler=on_ragged),
            csv.ConvertOptions(column_types=schema, check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise
        text = ragged[0].text.partition("\n")[0]
        line = first_line + content.count(b"\n", 0, offset) + bytes(body).split(b"\n").index(text.encode())
        raise Unreadable(
            f"its rows have {width} values, but line {line:,} has {ragged[0].actual_columns}: "
            f"{text[:60]!r}. Mend or remove that line."
        ) from error
    if has_quotes:
        _check_quotes(cells, delimiter)
    return cells


def _single_spaced(body: bytes, has_quotes: bool) -> bytes:
    words = re.compile(rb'(?:"[^"]*")+|\S+').findall if has_quotes else bytes.split
    # Comments are blanked, since one may happen to have as many words as a row.
    lines = (b" ".join(words(line)) for line in body.split(b"\n"))
    return b"\n".join(b"" if line.startswith(b"#") else line for line in lines)


def _check_quotes(cells: pa.Table, delimiter: str) -> None:
    """A quote that is never closed swallows the rows below it, and the parser does not object."""
    for column in cells.columns:
        for text in column.filter(pc.match_substring(column, "\n")).to_pylist():
            first, second = text.split("\n")[:2]
            if len(split(second, delimiter)) == cells.num_columns > 2:
                raise Unreadable(f"the quote before {first[:40]!r} is not closed. Close or remove it.")


def without_filler(cells: pa.Table, names: list[str]) -> tuple[pa.Table, list[str]]:
    """Drop empty rows, and the repeats of the header that joining files leaves."""

    def rows_equal_to(texts: list[str]) -> pa.ChunkedArray | None:
        matches = []
        for column, text in zip(cells.columns, texts, strict=True):
            matches.append(pc.equal(pc.utf8_trim_whitespace(column), text))
            if not pc.any(matches[-1]).as_py():
                return None
        return reduce(pc.and_, matches)

    notes = []
    for texts, what in [([""] * len(names), "empty rows"), (names, "repeats of the column names")]:
        is_filler = rows_equal_to(texts)
        if is_filler is not None and (count := pc.sum(is_filler).as_py()):
            cells = cells.filter(pc.invert(is_filler))
            notes.append(f"Skipped {what}: {count:,}.")
    return cells, notes


def _read_with_astropy(content: bytes, format: str) -> Stored:
    from astropy.io import ascii
    from astropy.utils.exceptions import AstropyWarning

    lines = content.decode().split("\n")
    # Fixed-width parsers take a row that was cut off for one with blanks.
    if lines[-1].strip() and len(lines[-1]) < min(len(line.rstrip()) for line in lines[-3:-1]):
        raise Unreadable("it seems to stop within its last row. Download it again, or end it with a line break.")
    with warnings.catch_warnings(action="ignore", category=AstropyWarning):
        table = ascii.read([line for line in lines if line.strip()], format=format, guess=False)
    table.meta.clear()
    return from_astropy(table)


def _readme_section(path: Path) -> bytes | None:
    """The description of a CDS data file, from the ReadMe beside it, in the form that heads an MRT."""
    readme, name = path.with_name("ReadMe"), path.name.removesuffix(".gz")
    if not readme.is_file() or not name.endswith(".dat"):
        return None
    pattern = r"^Byte-by-byte Description of files?:(.*)\n(?:(?s:.*?)^-{20,}\s*?\n){3}"
    for section in re.finditer(pattern, readme.read_text("utf-8"), re.MULTILINE | re.IGNORECASE):
        if any(Path(name).match(glob) for glob in section[1].replace(",", " ").split()):
            return section[0].encode()
    return None


def _read_ecsv(content: bytes) -> Stored:
    from astropy.table.meta import get_header_from_yaml

    top = re.match(rb"((?:#.*\n|\s*\n)+)(.+)\n?", content)
    if top is None:
        raise Unreadable("it ends within its header. Download or save it again.")
    comments = [line[2:] for line in top[1].decode().split("\n")[1:] if line.startswith("# ")]
    declared = get_header_from_yaml(comments)
    delimiter, columns = declared.get("delimiter", WHITESPACE), declared["datatype"]
    if split(top[2].decode(), delimiter) != [str(column["name"]).strip() for column in columns]:
        raise Unreadable("its line of column names differs from its header. Download or save it again.")
    cells = parse_cells(content, top.end(), delimiter, len(columns))
    arrays = [_as_declared(text, column) for text, column in zip(cells.columns, columns, strict=True)]
    fields = [
        described(
            str(column["name"]),
            array.type,
            unit=column.get("unit"),
            description=column.get("description"),
            ucd=dict(column.get("meta") or {}).get("ucd"),
        )
        for column, array in zip(columns, arrays, strict=True)
    ]
    header = {key: text for key, text in dict(declared.get("meta") or {}).items() if isinstance(text, str)}
    return in_memory(fields, arrays, header=header)


def _as_declared(text: pa.ChunkedArray, column: dict[str, Any]) -> pa.Array | pa.ChunkedArray:
    text = blanks_as_nulls(text)
    if "[" in column.get("subtype", ""):
        vectors = [cell and np.array(json.loads(cell), object).ravel().tolist() for cell in text.to_pylist()]
        return from_objects(vectors)
    datatype = re.sub("float(16|128)", "float64", column["datatype"])
    if re.fullmatch(ECSV_NUMBERS, datatype):
        return pc.utf8_ltrim(words_as_nulls(text, NO_NUMBER), "+").cast(datatype)
    return text
