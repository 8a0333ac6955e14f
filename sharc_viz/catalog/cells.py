"""Between text cells and typed columns, in both directions, without losing a digit."""

from collections.abc import Callable
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from .stored import blanks_as_nulls, words_as_nulls

# Among numbers these mean missing; in a column of text they may be meant.
NO_NUMBER = pa.array(
    [
        *("NA", "N/A", "n/a", "None", "none", "<NA>", "\\N", "-", "---", "–", "—", "...", "?"),
        *("#N/A", "#DIV/0!", "#NUM!", "#VALUE!"),
    ]
)
INTEGER = r"^[+-]?\d+$"
NUMBER = r"^[+\-−]?(\d+[.,]?\d*|[.,]\d+)([eEdD][+\-−]?\d+)?$"
SEXAGESIMAL = r"^[+-]\d+([ :d°]+\d[\d.]*([ :m'′]+\d[\d.]*)?)[ms'′\"″]?$"
FORMULA = r"^'*[=+\-@]"
PROBE_ROWS = 200
ROWS_PER_WRITE = 16_384


def typed(name: str, cells: pa.ChunkedArray, delimiter: str) -> tuple[pa.ChunkedArray, str]:
    """The cells as integers, floats or booleans if all of them are, else as text; and a note or ""."""
    # Most columns of a catalog are clean decimals, which need one pass.
    if _all_match(cells[:PROBE_ROWS], r"^-?\d{1,9}\.\d+$") and (floats := _cast(cells, pa.float64())) is not None:
        return floats, ""
    text = blanks_as_nulls(cells)
    if text.null_count == len(text):
        return text.cast(pa.float64()), ""
    candidates = words_as_nulls(text, NO_NUMBER)
    probe = candidates.drop_null()[:PROBE_ROWS]  # spares most columns most of the passes
    if _all_match(probe, "^(?i:true|false)$") and _all_match(candidates, "^(?i:true|false)$"):
        return candidates.cast(pa.bool_()), ""
    if _all_match(probe, INTEGER) and _all_match(candidates, INTEGER):
        integers = _integers(candidates)
        return (text if integers is None else integers), ""
    if not _any_match(probe, f"{NUMBER}|^[+-]?(?i:inf)"):
        return restore_formulas(text), ""
    if (floats := _cast(candidates, pa.float64())) is None:
        floats = _cast(_respelled(candidates, delimiter), pa.float64())
    if floats is None:
        return restore_formulas(text), _why_text(name, candidates)
    if (pc.max(pc.abs(floats)).as_py() or 0) >= 2**53 and _any_match(candidates, r"^\d{16,}(\.0+)?$"):
        # Long ids that a spreadsheet gave a decimal point, or partly rounded: floats would round them all.
        integers = _integers(pc.replace_substring_regex(candidates, r"\.0+$", ""))
        return (text if integers is None else integers), ""
    return floats, ""


def _integers(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    if _any_match(cells, r"^[+-]?0\d"):  # 007 is a name, and -00 degrees has a sign to keep
        return None
    cells = pc.utf8_ltrim(cells, "+")
    signed = _cast(cells, pa.int64())
    return _cast(cells, pa.uint64()) if signed is None else signed


def _respelled(cells: pa.ChunkedArray, delimiter: str) -> pa.ChunkedArray:
    """With a typeset minus, Fortran's exponent and a decimal comma as the parser expects them."""
    cells = pc.replace_substring_regex(pc.replace_substring(cells, "−", "-"), r"(\.\d*)[dD]", r"\1e")
    # Between commas, "1,234" is as likely to be a thousand.
    may_be_thousands = delimiter == "," and _all_match(cells, r"^[+-]?[1-9]\d{0,2}(,\d{3})+$|^[^,]*$")
    if not may_be_thousands and _any_match(cells, ","):  # beside decimal commas, points group the thousands
        is_grouped = pc.match_substring_regex(cells, r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$")
        cells = pc.if_else(is_grouped, pc.replace_substring(cells, ".", ""), cells) if delimiter != "," else cells
    return cells if may_be_thousands else pc.replace_substring(cells, ",", ".")


def _why_text(name: str, cells: pa.ChunkedArray) -> str:
    is_number = pc.match_substring_regex(cells, NUMBER)
    if pc.mean(is_number).as_py() < 0.8:
        return ""
    row = pc.index(is_number, False).as_py()
    if row < 0:
        return f"{name} is read as text: its commas may mark thousands or decimals. Save it with plain numbers."
    return f"{name} is read as text, because row {row + 1:,} holds {cells[row].as_py()[:40]!r}."


def _cast(cells: pa.ChunkedArray, type: pa.DataType) -> pa.ChunkedArray | None:
    try:
        return cells.cast(type)
    except pa.ArrowInvalid:
        return None


def _all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())


def _any_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def disarm_formulas(text: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run. Signed numbers and angles stay."""
    is_harmless = pc.match_substring_regex(text, rf"{NUMBER}|{SEXAGESIMAL}|^[+-]$")
    is_formula = pc.and_not(pc.match_substring_regex(text, FORMULA), is_harmless)
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)


def restore_formulas(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Undo `disarm_formulas`."""
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    return pc.replace_substring_regex(text, r"^'('*[=+\-@])", r"\1")


def write_rows(
    file: BinaryIO,
    table: pa.Table,
    escape: Callable[[pa.Array], pa.Array],
    opening: str,
    separator: str,
    closing: str,
    *,
    infinity: str = "inf",
    null: str = "",
) -> None:
    """Write each row as its cells between `opening` and `closing`. Text cells pass through `escape`."""
    for batch in table.to_batches(ROWS_PER_WRITE):
        cells = [escape(column) if column.type == pa.string() else _spelled(column, infinity) for column in batch]
        rows = pc.binary_join_element_wise(*cells, separator, null_handling="replace", null_replacement=null)
        file.write("".join(f"{opening}{row}{closing}" for row in rows.to_pylist()).encode())


def _spelled(values: pa.Array, infinity: str) -> pa.Array:
    if pa.types.is_boolean(values.type):
        return pc.if_else(values, "True", "False")
    text = values.cast(pa.string())
    if pa.types.is_integer(values.type):
        return text
    if pc.any(pc.is_inf(values)).as_py():
        text = pc.replace_substring(text, "inf", infinity)
    is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))  # 2.0 must not come back as an integer
    return pc.if_else(is_whole, pc.binary_join_element_wise(text, ".0", ""), text)
