"""Recognize how a text catalog is laid out. The parsing is left to pyarrow and astropy."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from .cells import NUMBER
from .table import Unreadable

WHITESPACE = " "
DELIMITERS = ("\t", ";", "|", ",")  # a tie goes to the earlier one, since commas also mark decimals
SAMPLE_LINES = 200
HEAD_BYTES = 200_000
COMMON_UNITS = {"deg", "degree", "degrees", "mag", "arcsec", "mas", "jy", "mjy", "ujy", "nmgy", "km/s", "h:m:s"}


@dataclass(frozen=True)
class Layout:
    """Where the rows of a delimited table start, and what the lines above them say."""

    delimiter: str
    names: list[str]
    first_row_offset: int
    units: list[str]
    notes: tuple[str, ...] = ()


class _Line(NamedTuple):
    offset: int
    text: str


def astropy_format(content: bytes) -> str | None:
    """astropy's name for a format that describes its own columns, or None for a delimited table."""
    head = content[:HEAD_BYTES]
    if re.search(rb"^Byte-by-byte Description", head, re.MULTILINE | re.IGNORECASE):
        return "cds"
    if re.match(rb"(\\.*\n|[ ]*\n)*(\|.*\|[ ]*\n){1,4}([^|]*\n|[^|]*\Z)", head) and not _is_piped(head):
        return "ipac"
    return None


def _is_piped(head: bytes) -> bool:
    """Whether the rows, and not only the header as in IPAC, stand between bars."""
    return bool(re.search(rb"^\|(.*\|)? *[+-]?\d[\d.]* *\|", head, re.MULTILINE))


def sections(content: bytes) -> list[tuple[str, int, int]]:
    """The name, start and end of each table. VizieR and SkyServer put several in a file."""
    if b"#Table" not in content[:HEAD_BYTES]:
        return [("", 0, len(content))]
    marks = list(re.finditer(rb"^#(?:Table\t(\S+?):?|(Table\d+))[\s,;]*$", content, re.MULTILINE))
    if not marks:
        return [("", 0, len(content))]
    ends = [mark.start() for mark in marks[1:]] + [len(content)]
    return [((mark[1] or mark[2]).decode(), mark.start(), end) for mark, end in zip(marks, ends, strict=True)]


def vizier_columns(content: bytes) -> dict[str, dict[str, str]]:
    """The description and UCD of each column, from the comments of a VizieR download."""
    pattern = r"^#Column\t(.+?)\t\(.*?\)\t(.*?)\t\[ucd=(.*?)\]"
    found = re.findall(pattern, content[:HEAD_BYTES].decode(errors="ignore"), re.MULTILINE)
    return {name: {"description": description, "ucd": ucd} for name, description, ucd in found}


def find_layout(content: bytes) -> Layout | None:
    """The layout of a delimited table, or None if there is nothing but comments."""
    comments, lines = _head(content)
    if not lines:
        return None
    if sextractor := _sextractor_layout(comments, lines[0]):
        return sextractor
    delimiter = _delimiter(lines)
    rows = [split(line.text, delimiter) for line in lines]
    width = _usual_width(rows)[0]
    header = _header_index(rows, width)
    first_full = next(i for i, row in enumerate(rows) if len(row) == width)

    if header is None:
        if first_full > 0:
            above = first_full - 1
            raise Unreadable(
                f"its rows have {width} values, but the line above them has {len(rows[above])}: "
                f"{lines[above].text[:60]!r}. Give each column one name."
            )
        for comment in reversed(comments):
            names = split(comment.text.lstrip("# "), delimiter)
            if len(names) == width and not _is_data(names) and not _is_rule(names):
                return Layout(delimiter, names, lines[0].offset, [])
        note = "No line names the columns, so they are called col1, col2 and so on."
        return Layout(delimiter, [""] * width, lines[0].offset, [], (note,))

    names = rows[header] + [""] * (width - len(rows[header]))
    below, units = header + 1, []
    if below < len(rows) and _is_units(rows[below], rows[below + 1 : below + 2]):
        units, below = ["" if unit == "-" else unit for unit in rows[below]], below + 1
    if below < len(rows) and _is_rule(rows[below]):
        below += 1
    titles = [line.text for line, row in zip(lines[:header], rows, strict=False) if not _is_rule(row)]
    titles = [title for title in titles if not title.startswith("sep=")]
    notes = (f"Skipped the text above the column names, from {titles[0][:60]!r}.",) if titles else ()
    return Layout(delimiter, names, lines[below].offset if below < len(lines) else len(content), units, notes)


def split(line: str, delimiter: str) -> list[str]:
    """The cells of one line."""
    if delimiter == WHITESPACE:
        line = line.replace("\t", " ").strip()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _head(content: bytes) -> tuple[list[_Line], list[_Line]]:
    """The comments at the top, and the first lines that hold something."""
    comments: list[_Line] = []
    lines: list[_Line] = []
    offset = 0
    for raw in io.BytesIO(content):
        line = _Line(offset, raw.decode().rstrip("\n"))
        offset += len(raw)
        if line.text.lstrip().startswith("#"):
            comments += [] if lines else [line]
        elif line.text.strip(' \t,;|"'):
            lines.append(line)
        if len(lines) == SAMPLE_LINES:
            break
    return comments, lines


def _sextractor_layout(comments: list[_Line], first_row: _Line) -> Layout | None:
    """Comments such as `# 3 MAG_APER Aperture magnitude [mag]`. A gap in their numbers marks a vector."""
    pattern = r"# +(\d+) +([A-Za-z]\w*)(?:\s.*?)?(?:\[([^][]*)\])?\s*"
    columns = [match for comment in comments if (match := re.fullmatch(pattern, comment.text))]
    cells = split(first_row.text, WHITESPACE)
    starts = [int(column[1]) for column in columns] + [len(cells) + 1]
    if len(columns) < 2 or starts[0] != 1 or starts != sorted(set(starts)) or not _has_number(cells):
        return None
    names: list[str] = []
    units: list[str] = []
    for column, (start, stop) in zip(columns, pairwise(starts), strict=True):
        length = stop - start
        names += [f"{column[2]}_{n + 1}" for n in range(length)] if length > 1 else [column[2]]
        units += [column[3] or ""] * length
    return Layout(WHITESPACE, names, first_row.offset, units)


def _delimiter(lines: list[_Line]) -> str:
    """The one that cuts the most lines into the same number of cells."""

    unquoted = [re.sub(r'"[^"]*"', "text", line.text) for line in lines]

    def agreement(delimiter: str) -> int:
        width, count = _usual_width([split(text, delimiter) for text in unquoted])
        return count if width > 1 else 0

    best = max(DELIMITERS, key=agreement)
    if agreement(best) * 2 >= len(lines) or agreement(best) >= max(agreement(WHITESPACE), 1):
        return best
    has_columns = agreement(WHITESPACE) and any(_has_number(split(line.text, WHITESPACE)) for line in lines)
    return WHITESPACE if has_columns else ","


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The most common number of cells, and how many rows have it."""
    return max(Counter(map(len, rows)).items(), key=lambda pair: (pair[1], pair[0]))


def _header_index(rows: list[list[str]], width: int) -> int | None:
    """Of the lines above the first numbers, the one with the most names: titles and units have fewer."""
    first_data = next(
        (i for i, row in enumerate(rows) if len(row) == width and _is_data(row, rows[i + 1 : i + 2])), len(rows)
    )
    # Rows that end in a delimiter have one cell more than their header.
    widths = (width, width - 1) if all(not row[-1] for row in rows if len(row) == width) else (width,)
    candidates = [i for i in range(first_data) if len(rows[i]) in widths and not _is_rule(rows[i])]
    if not candidates:
        return None
    n_names = {i: sum(map(bool, rows[i])) for i in candidates}
    return next(i for i in candidates if n_names[i] >= max(n_names.values()) * 0.6)


def _numbers(row: list[str]) -> list[bool]:
    return [bool(re.match(rf"{NUMBER}|[+-]?\d+[: ]\d+[: ]\d", cell)) for cell in row]


def _has_number(row: list[str]) -> bool:
    return any(_numbers(row))


def _is_data(row: list[str], following: Sequence[list[str]] = ()) -> bool:
    """A header may name a band 3.6 and a title may hold a year, but the rows have numbers elsewhere too."""
    numbers = _numbers(row)
    return sum(numbers) * 2 > len(row) or (any(numbers) and numbers in map(_numbers, following))


def _is_rule(row: list[str]) -> bool:
    return bool(re.fullmatch(r"[-=+:]+", "".join(row))) and any(len(cell) > 2 for cell in row)


def _is_units(row: list[str], following: list[list[str]]) -> bool:
    if _is_rule(row) or _is_data(row):
        return False
    if any(map(_is_rule, following)) or (len(row) > 2 and set(row) - {""} == {"-"}):
        return True
    return not _has_number(row) and any(cell.strip("[]()").lower() in COMMON_UNITS for cell in row)
