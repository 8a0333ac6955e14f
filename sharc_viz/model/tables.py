"""Results as astropy tables."""

from typing import TYPE_CHECKING

import pyarrow as pa

from ..catalog.stored import field_text
from ..catalog.values import is_text

if TYPE_CHECKING:
    from astropy.table import Table


def to_astropy(table: pa.Table) -> "Table":
    """Missing cells are masked, so integers stay exact."""
    from astropy.table import Column, MaskedColumn, Table

    columns = []
    for field, cells in zip(table.schema, table.columns, strict=True):
        if is_text(field.type):
            values = cells.fill_null("").to_numpy().astype(str)
        else:
            values = cells.fill_null(pa.scalar(0).cast(field.type)).to_numpy()
        details = {key: field_text(field, key) or None for key in ("unit", "description")}
        if cells.null_count:
            columns.append(MaskedColumn(values, field.name, mask=cells.is_null().to_numpy(), **details))
        else:
            columns.append(Column(values, field.name, **details))
    return Table(columns)
