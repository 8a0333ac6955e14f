"""Tables out of the services' replies, which may hold an error whatever their HTTP status."""

import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from ..catalog.stored import to_source
from ..catalog.table import SourceTable, listed, reading
from ..catalog.values import match_name
from ..errors import SharcError
from .services import PassingFailure

_CASE_MATTERS = {"GMAG"}  # absolute, where Gmag is apparent


def votables(response: Any, service: str) -> dict[str, SourceTable]:
    """The tables of a VOTable reply, by name."""
    from ..catalog.votable import read_votable

    try:
        with reading("its reply"):
            tables = {stored.name: to_source(stored, service) for stored in read_votable(response.content)}
    except SharcError as error:
        cause = re.sub(r"(\. [^.]*)?\.$", "", str(error).removeprefix("Cannot read its reply: "))  # without its advice
        if response.status_code >= 400:
            raise SharcError(f"{service} rejected the request with HTTP {response.status_code}: {cause}.") from error
        raise PassingFailure(cause) from error
    promised = re.search(rb'name="nTuples" value="(\d+)"', response.content)
    if promised and int(promised[1]) > sum(table.n_rows for table in tables.values()) and not is_cut(tables.values()):
        raise PassingFailure("its reply has fewer rows than it announces")
    return tables


def is_cut(tables: Iterable[SourceTable]) -> bool:
    return any("row limit" in note for table in tables for note in table.notes)


def resolve(wanted: str, names: Iterable[str], table: str) -> str:
    """The service's spelling of a column. Only case may differ: a look-alike would give wrong values."""
    names = list(names)
    found = match_name(wanted, names)
    if found is None or (found != wanted and wanted in _CASE_MATTERS):
        raise SharcError(f"{table} has no column {wanted}, so the service has changed. It has {listed(names, 30)}.")
    return found


def select(table: pa.Table, wanted: Iterable[str], name: str) -> pa.Table:
    """The `wanted` columns, under those names."""
    wanted = list(wanted)
    return table.select([resolve(column, table.column_names, name) for column in wanted]).rename_columns(wanted)


def joined(tables: Iterable[pa.Table]) -> pa.Table:
    """Replies one after the other. The service may give a column a narrower type where its values are small."""
    return pa.concat_tables(tables, promote_options="permissive")
