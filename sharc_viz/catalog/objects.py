"""Tables that are already in memory: Arrow's, astropy's and pandas'."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from .stored import Stored, described, from_numpy, from_objects, in_memory

if TYPE_CHECKING:
    import pandas as pd
    from astropy.table import Table


def schema_header(schema: pa.Schema) -> dict[str, str]:
    """The schema's metadata, without what libraries keep there for themselves."""
    private = (b"pandas", b"ARROW:", b"table_meta_yaml", b"table::", b"org.apache.", b"IVOA.")
    pairs = (schema.metadata or {}).items()
    return {key.decode(): text.decode(errors="replace") for key, text in pairs if not key.startswith(private)}


def from_arrow(table: pa.Table) -> Stored:
    return in_memory(list(table.schema), table.columns, header=schema_header(table.schema))


def from_astropy(table: "Table", name: str = "") -> Stored:
    fields, columns = [], []
    for title, column in table.columns.items():
        info = column.info
        if hasattr(column, "spherical"):  # a SkyCoord
            parts = {f"{title}_{axis}": getattr(column.icrs, axis).deg for axis in ("ra", "dec")}
            metadata: dict[str, object] = {"unit": "deg"}
        else:
            values = column if isinstance(column, np.ndarray) else np.asarray(column.value)
            parts = {title: values}
            metadata = {"unit": info.unit, "description": info.description, "ucd": (info.meta or {}).get("ucd")}
        for part, values in parts.items():
            columns.append(from_numpy(values))
            fields.append(described(part, columns[-1].type, **metadata))
    header = {key: text for key, text in table.meta.items() if isinstance(text, str)}
    return in_memory(fields, columns, name=name, header=header)


def from_pandas(frame: "pd.DataFrame") -> Stored:
    # A named index is usually the id.
    named_levels = [frame.index.get_level_values(name) for name in frame.index.names if name is not None]
    parts = [(level.name, level) for level in named_levels if level.name not in frame.columns]
    parts += frame.items()
    columns = [
        from_numpy(values.to_numpy(), np.asarray(values.isna()))
        if isinstance(values.dtype, np.dtype)
        else from_objects(values)
        for _, values in parts
    ]
    fields = [pa.field(str(name), column.type) for (name, _), column in zip(parts, columns, strict=True)]
    return in_memory(fields, columns)
