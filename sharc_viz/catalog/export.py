"""Rows of a catalog with derived columns beside them, and a header that says what made them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from .. import __version__
from ..columns import Exportable
from .catalog import SIMULATED_COLUMN, Catalog
from .streams import PIECE_ROWS
from .table import SourceTable
from .write import write_table


def export_rows(
    catalog: Catalog,
    path: Path | str,
    columns: Iterable[Exportable] = (),
    rows: np.ndarray | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> None:
    """Write `rows`, or all rows, with every original column and then `columns`."""
    columns = list(columns)
    rows = np.arange(len(catalog)) if rows is None else np.asarray(rows)
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    pieces = (
        with_columns(catalog.table, columns, rows[start : start + PIECE_ROWS])
        for start in range(0, max(len(rows), 1), PIECE_ROWS)
    )
    write_table(pieces, path, header=provenance(catalog, settings), overwrite=overwrite, inputs=catalog.table.paths)


def with_columns(source: SourceTable, columns: Iterable[Exportable], rows: np.ndarray | None = None) -> pa.Table:
    table = source.read(rows=rows)
    if "simulated" in map(str.lower, source.header) and SIMULATED_COLUMN not in table.column_names:
        table = table.append_column(SIMULATED_COLUMN, pa.repeat(True, len(table)))  # CSV has no header to say so in
    for column in columns:
        field, values = column.to_arrow(slice(None) if rows is None else rows)
        table = table.append_column(field.with_name(free_name(field.name, table.column_names)), values)
    return table


def free_name(name: str, taken: Sequence[str]) -> str:
    """A name for a new column. The user's columns keep theirs, and FITS ignores case."""
    folded = {other.casefold() for other in taken}
    while name.casefold() in folded:
        name += "_sharc"
    return name


def provenance(catalog: Catalog, settings: Mapping[str, Any] | None = None) -> dict[str, str]:
    header = {"creator": f"SHARC-viz {__version__}", "catalog": catalog.name}
    if settings:
        header["settings"] = json.dumps(settings)
    if catalog.simulated:
        header["simulated"] = catalog.table.header.get("simulated", "These sources are not real.")
    return header
