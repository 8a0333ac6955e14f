"""Tables written as CSV and ECSV."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from .cells import disarm_formulas, write_rows
from .stored import field_text


def write_csv(tables: Iterator[pa.Table], path: Path, header: Mapping[str, str]) -> None:
    """Names and rows only: comment lines would break the plain CSV readers of other programs."""
    with path.open("wb") as file:
        _write_delimited(file, next(tables), tables, disarm_formulas)


def write_ecsv(tables: Iterator[pa.Table], path: Path, header: Mapping[str, str]) -> None:
    table, columns = next(tables), []
    for field in table.schema:
        datatype = {"float": "float32", "double": "float64"}.get(str(field.type), str(field.type))
        column: dict[str, Any] = {"name": field.name, "datatype": datatype}
        column |= {key: text for key in ("unit", "description") if (text := field_text(field, key))}
        columns.append(column | ({"meta": {"ucd": ucd}} if (ucd := field_text(field, "ucd")) else {}))
    lines = ["%ECSV 1.0", "---", "delimiter: ','", "datatype:", *(f"- {_yaml(column)}" for column in columns)]
    lines += ["meta:", *(f"  {_yaml(key)}: {_yaml(text)}" for key, text in header.items())] if header else []
    with path.open("wb") as file:
        file.write("".join(f"# {line}\n" for line in lines).encode())
        _write_delimited(file, table, tables, lambda text: text)


def _yaml(value: object) -> str:
    """JSON is YAML, but for characters that YAML takes for line breaks or forbids."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _write_delimited(
    file: BinaryIO, table: pa.Table, rest: Iterator[pa.Table], disarm: Callable[[pa.Array], pa.Array]
) -> None:
    # A lone column has no commas to show that spaces do not delimit, and its nulls would be blank lines.
    is_lone = table.num_columns == 1

    def escape(text: pa.Array) -> pa.Array:
        return _quoted(disarm(text), always=is_lone)

    file.write(f"{','.join(escape(pa.array(table.column_names)).to_pylist())}\n".encode())
    for piece in chain([table], rest):
        write_rows(file, piece, escape, "", ",", "\n", null='""' if is_lone else "")


def _quoted(text: pa.Array, always: bool) -> pa.Array:
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return quoted if always else pc.if_else(pc.match_substring_regex(text, r"""^#|[,;|"\t\r\n]"""), quoted, text)
