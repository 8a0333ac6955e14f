"""VOTables. astropy reads them; Arrow formats the rows to write, which is many times faster."""

import io
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa
import pyarrow.compute as pc
from astropy.io import votable
from astropy.io.votable.tree import TableElement
from astropy.utils.exceptions import AstropyWarning

from .cells import write_rows
from .pieces import Pieces
from .stored import EXTENDED_TYPES, Stored, described, field_text, from_numpy, in_memory
from .table import Unreadable

HEADER_UTYPE = "sharc:header"
NOT_IN_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
DATATYPES = {
    "bool": "boolean",
    "int8": "short",
    "uint8": "unsignedByte",
    "int16": "short",
    "uint16": "int",
    "int32": "int",
    "uint32": "long",
    "int64": "long",
    "float": "float",
    "double": "double",
}


def read_votable(content: bytes) -> list[Stored]:
    if not re.search(rb"<(\w+:)?VOTABLE", content):
        raise Unreadable("it is a web page or other XML, not a VOTable. Download the table again.")
    if re.search(rb"<(\w+:)?STREAM\b[^>]*\bhref\s*=", content):  # astropy would open any path or address
        raise Unreadable("its rows are in another file. Open that file, or save the rows inside the VOTable.")
    with warnings.catch_warnings(action="ignore", category=AstropyWarning):
        document = votable.parse(io.BytesIO(content), verify="ignore")
    infos = list(document.iter_info())
    notes = [
        "The service cut this table short at its row limit."
        for info in infos
        if (info.name, info.value) == ("QUERY_STATUS", "OVERFLOW")
    ]
    tables = [_stored(table, tuple(notes[:1])) for table in document.iter_tables() if table.fields]
    for info in infos:
        failed = (info.name, info.value) == ("QUERY_STATUS", "ERROR")
        if failed or (not tables and str(info.name).lower() == "error"):
            raise Unreadable(f"the service reports an error ({info.content or info.value}). Query it again.")
    if not tables:
        raise Unreadable("it holds no table. Check that the query found something.")
    return tables


def _stored(table: TableElement, notes: tuple[str, ...]) -> Stored:
    columns = [from_numpy(table.array[name]) for name in table.array.dtype.names]
    columns = [  # text without a single value shows no type
        column.cast(pa.string()) if column.type == pa.null() and field.datatype in ("char", "unicodeChar") else column
        for field, column in zip(table.fields, columns, strict=True)
    ]
    fields = [
        described(
            field.name,
            column.type,
            unit=field.unit,
            description=" ".join((field.description or "").split()),
            ucd=field.ucd,
            xtype=field.xtype,
        )
        for field, column in zip(table.fields, columns, strict=True)
    ]
    header = {info.name: info.value for info in table.infos if info.utype == HEADER_UTYPE}
    return in_memory(fields, columns, name=table.name or "", header=header, notes=notes)


def write_votable(pieces: Pieces, path: Path, header: Mapping[str, str]) -> None:
    table = pieces.extremes
    opening = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<VOTABLE version="1.4" xmlns="http://www.ivoa.net/xml/VOTable/v1.3">',
        f'<RESOURCE type="results">\n<TABLE nrows="{pieces.n_rows}">',
        *(_field(field, table[field.name]) for field in table.schema),
        "<DATA><TABLEDATA>\n",
    ]
    closing = [
        "</TABLEDATA></DATA>",
        *(f"<INFO{_attributes(name=key, utype=HEADER_UTYPE)} value={quoteattr(header[key])}/>" for key in header),
        "</TABLE>\n</RESOURCE>\n</VOTABLE>\n",
    ]
    with path.open("wb") as file:
        file.write(re.sub(NOT_IN_XML, "\ufffd", "\n".join(opening)).encode())
        for piece in pieces.tables:
            write_rows(file, piece, _escape_cells, "<TR><TD>", "</TD><TD>", "</TD></TR>\n", infinity="Inf")
        file.write(re.sub(NOT_IN_XML, "\ufffd", "\n".join(closing)).encode())


def _field(field: pa.Field, values: pa.ChunkedArray) -> str:
    type = str(field.type)
    is_unicode = type == "string" and pc.all(pc.string_is_ascii(values)).as_py() is False
    attributes = _attributes(
        name=field.name,
        datatype=DATATYPES.get(type, "unicodeChar" if is_unicode else "char"),
        arraysize="" if type in DATATYPES else "*",
        xtype=type if type in EXTENDED_TYPES else "",
        unit=field_text(field, "unit"),
        ucd=field_text(field, "ucd"),
    )
    description = escape(field_text(field, "description"))
    return f"<FIELD{attributes}>{description and f'<DESCRIPTION>{description}</DESCRIPTION>'}</FIELD>"


def _attributes(**texts: str) -> str:
    return "".join(f" {key}={quoteattr(text)}" for key, text in texts.items() if text)


def _escape_cells(text: pa.Array) -> pa.Array:
    for character, entity in [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;")]:
        text = pc.replace_substring(text, character, entity)
    return pc.replace_substring_regex(text, NOT_IN_XML, "\ufffd")
