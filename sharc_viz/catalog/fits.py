"""FITS tables. astropy handles the headers; NumPy maps the rows, so that columns load on demand."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from astropy.io import fits
from astropy.table import Table
from astropy.utils.exceptions import AstropyWarning

from ..errors import SharcError
from .objects import from_astropy
from .pieces import Pieces
from .stored import EXTENDED_TYPES, Stored, described, field_text, from_numpy, unchanged
from .table import Unreadable

BLOCK_BYTES = 2880
MAX_FITS_COLUMNS = 999
MAX_NAME_LENGTH = 68
ROWS_PER_WRITE = 65_536
KEYWORDS = {"unit": "TUNIT", "description": "TCOMM", "ucd": "TUCD", "xtype": "TXTYP"}
TYPE_CODES = {"u1": "B", "i2": "I", "i4": "J", "i8": "K", "f4": "E", "f8": "D"}
ESCAPED = "SVESCAPE"  # headers are ASCII, so ours percent-encode the rest, and say so with this keyword


def read_fits(content: Path | bytes) -> list[Stored]:
    n_bytes = content.stat().st_size if isinstance(content, Path) else len(content)
    tables = []
    with (
        warnings.catch_warnings(action="ignore", category=AstropyWarning),
        content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream,
        fits.open(stream, character_as_bytes=True) as units,
    ):
        for unit in units:
            place = unit.fileinfo()
            if place["datSpan"] < 0 or place["datLoc"] + min(unit.size, place["datSpan"]) > n_bytes:
                raise Unreadable("it ends before its last row. Download or save it again.")
            if isinstance(unit, fits.BinTableHDU):
                tables.append(_binary_table(unit, content))
            elif isinstance(unit, fits.TableHDU):
                tables.append(from_astropy(Table.read(unit, unit_parse_strict="silent"), unit.name))
            elif not isinstance(unit, fits.PrimaryHDU | fits.ImageHDU | fits.CompImageHDU):
                raise Unreadable("one of its extensions is neither table nor image. Download or save it again.")
        stream.seek(place["datLoc"] + place["datSpan"])
        if stream.read(BLOCK_BYTES).strip(b"\0 \n"):  # astropy stops at a broken header with only a warning
            raise Unreadable(f"the header of extension {len(units)} is damaged. Download or save it again.")
    if not tables:
        raise Unreadable("it holds no table, and may be an image. Open a catalog of sources.")
    return tables


def _binary_table(unit: fits.BinTableHDU, content: Path | bytes) -> Stored:
    cards, columns = unit.header, list(unit.columns)
    n_rows = cards["NAXIS2"]
    offset = unit.fileinfo()["datLoc"]
    row_type = _row_type(unit)
    get_path = unchanged(content) if isinstance(content, Path) else None
    # Bit fields and arrays of varying length are rare, and astropy unpacks them at once.
    unpacked = {i: _unpack(unit, i) for i, column in enumerate(columns) if column.format.format in ("P", "Q", "X")}

    def fetch(positions: Sequence[int], rows: np.ndarray | None) -> list[pa.ChunkedArray]:
        buffer = np.memmap(get_path(), mode="r") if get_path else content
        records = np.ndarray(n_rows, row_type, buffer, offset)  # type: ignore[arg-type]
        wanted = slice(None) if rows is None else rows
        arrays = [
            (unpacked[i] if rows is None else unpacked[i].take(rows))
            if i in unpacked
            else _decode(records[f"f{i}"][wanted], columns[i])
            for i in positions
        ]
        return [pa.chunked_array(array) for array in arrays]

    def text(keyword: str) -> str:
        value = str(cards.get(keyword) or "")
        return unquote(value) if ESCAPED in cards else value

    fields = [
        described(text(f"TTYPE{n}"), empty.type, **{key: text(f"{word}{n}") for key, word in KEYWORDS.items()})
        for n, empty in enumerate(fetch(range(len(columns)), np.empty(0, int)), start=1)
    ]
    header = {text(key): text(key.replace("KEY", "VAL")) for key in cards["SVKEY*"]}
    return Stored(pa.schema(fields), n_rows, fetch, name=unit.name, header=header)


def _row_type(unit: fits.BinTableHDU) -> np.dtype:
    # By position, since names may be missing or repeat.
    row_type = np.dtype([(f"f{i}", column.dtype) for i, column in enumerate(unit.columns)]).newbyteorder(">")
    if row_type.itemsize != unit.header["NAXIS1"] or unit.header["NAXIS2"] < 0:
        raise Unreadable("its columns do not add up to the length of a row. Download or save it again.")
    return row_type


def _unpack(unit: fits.BinTableHDU, position: int) -> pa.Array:
    values = unit.data.field(position)
    if unit.columns[position].format.p_format == "A":
        return pa.array(["".join(np.asarray(cell).astype(str)) for cell in values], pa.string())
    return from_numpy(np.array(values))


def _decode(raw: np.ndarray, column: fits.Column) -> pa.Array:
    values = raw.astype(raw.dtype.newbyteorder("="))  # a copy, which outlives the mapping
    if column.format.format == "L":
        return from_numpy(values == ord("T"), values == 0)
    if values.dtype.kind not in "iuf":
        return from_numpy(values)
    scale, zero, null = column.bscale or 1, column.bzero or 0, column.null
    has_null = values.dtype.kind != "f" and isinstance(null, int)
    missing = values == null if has_null else None
    half_range = 2 ** (8 * values.itemsize - 1)
    if scale == 1 and (values.dtype.kind, zero) in (("i", half_range), ("u", -half_range)):
        # The offset stands for the other signedness, and flipping the top bit keeps 64-bit ids exact.
        flipped = values.view(f"u{values.itemsize}") ^ half_range
        values = flipped if zero > 0 else flipped.view("i1")
        if has_null and zero > 0 and null >= 0 and null != half_range - 1:
            missing = values == null  # astropy states TNULL after the offset, and the standard before it
    elif (scale, zero) != (1, 0):
        values = values.astype(np.float64) * scale + zero
    return from_numpy(values, missing)


def write_fits(pieces: Pieces, path: Path, header: Mapping[str, str]) -> None:
    table = pieces.extremes
    if table.num_columns > MAX_FITS_COLUMNS:
        raise SharcError(f"FITS holds {MAX_FITS_COLUMNS} columns, not {table.num_columns:,}. Use Parquet.")
    cards = fits.BinTableHDU().header
    encoders = []
    for n, (field, values) in enumerate(zip(table.schema, table.columns, strict=True), start=1):
        if len(_escape(field.name).replace("'", "''")) > MAX_NAME_LENGTH:
            raise SharcError(f"The column name {field.name!r} is too long for FITS. Use VOTable or Parquet.")
        keywords, encode = _encoder(values)
        keywords |= {word: _escape(text) for key, word in KEYWORDS.items() if (text := field_text(field, key))}
        cards.extend((f"{word}{n}", value) for word, value in {"TTYPE": _escape(field.name), **keywords}.items())
        encoders.append(encode)

    def records(part: pa.Table) -> np.ndarray:
        return np.rec.fromarrays([encode(values) for encode, values in zip(encoders, part.columns, strict=True)])

    cards.update(NAXIS1=records(table[:0]).itemsize, NAXIS2=pieces.n_rows, TFIELDS=table.num_columns)
    cards[ESCAPED] = (True, "text in this header is percent-encoded")
    cards["LONGSTRN"] = ("OGIP 1.0", "long text goes on in CONTINUE cards")
    for n, (key, text) in enumerate(header.items(), start=1):
        cards.extend([(f"SVKEY{n}", _escape(key)), (f"SVVAL{n}", _escape(text))])
    with path.open("wb") as file:
        file.write((fits.PrimaryHDU().header.tostring() + cards.tostring()).encode("ascii"))
        for piece in pieces.tables:
            for start in range(0, piece.num_rows, ROWS_PER_WRITE):
                file.write(records(piece.slice(start, ROWS_PER_WRITE)).tobytes())
        file.write(bytes(-file.tell() % BLOCK_BYTES))


def _encoder(values: pa.ChunkedArray) -> tuple[dict[str, object], Callable[[pa.ChunkedArray], np.ndarray]]:
    """A column's keywords, and the function that turns a part of it into what the file holds."""
    type = values.type
    if pa.types.is_boolean(type):
        return {"TFORM": "L"}, lambda part: pc.if_else(part, "T", "F").fill_null("").to_numpy().astype("S1")
    if pa.types.is_uint64(type) and not values.null_count:
        return {"TFORM": "K", "TZERO": 2**63}, lambda part: (part.to_numpy() ^ 2**63).astype(">u8")
    keywords: dict[str, object] = {"TXTYP": str(type)} if str(type) in EXTENDED_TYPES else {}
    # Readers disagree on what TNULL means beside an offset, so unsigned ids with gaps go as text.
    if pa.types.is_string(type) or pa.types.is_uint64(type):
        width = pc.max(pc.binary_length(values.cast(pa.string()))).as_py() or 1
        keywords["TFORM"] = f"{width}A"
        return keywords, lambda part: _utf8(part).astype(f"S{width}")
    dtype = np.dtype(type.to_pandas_dtype())
    fill = np.nan if dtype.kind == "f" else 0
    if keywords or (dtype.itemsize < 4 and values.null_count and _absent_value(values, dtype) is None):
        dtype = np.dtype(f"i{2 * dtype.itemsize}")
    if dtype.kind != "f" and values.null_count:
        keywords["TNULL"] = fill = _absent_value(values, dtype)  # type: ignore[assignment]
    keywords["TFORM"] = TYPE_CODES[dtype.str[1:]]
    wide, big_endian = pa.from_numpy_dtype(dtype), dtype.newbyteorder(">")
    return keywords, lambda part: part.cast(wide).fill_null(fill).to_numpy().astype(big_endian)


def _utf8(values: pa.ChunkedArray) -> np.ndarray:
    return values.cast(pa.string()).fill_null("").cast(pa.binary()).to_numpy()


def _absent_value(values: pa.ChunkedArray, dtype: np.dtype) -> int | None:
    """The lowest integer of `dtype` that the column does not hold."""
    limits = np.iinfo(dtype)
    lowest = pc.min(values).as_py()
    if lowest is None or lowest > limits.min:
        return limits.min
    held = set(pc.unique(values).to_pylist())
    return next((value for value in range(limits.min, limits.max + 1) if value not in held), None)


def _escape(text: str) -> str:
    # Besides what is not ASCII: what a card could lose at a break, at its end or as a seeming comment.
    fragile = r"|['&]" if len(text) > MAX_NAME_LENGTH // 2 else ""
    pattern = rf"[^ -~]|%(?=[0-9A-Fa-f]{{2}})|[ &]\Z|'(?= */){fragile}"
    return re.sub(pattern, lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), text)
