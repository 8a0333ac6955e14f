"""SQL queries at SDSS SkyServer. Rows are counted first, since a reply that was cut short looks like any other."""

import io

import pyarrow as pa
import requests
from pyarrow import csv

from ..errors import SharcError
from ..progress import Progress
from .replies import joined, select
from .services import PassingFailure, Services, checked

NAME = "SDSS SkyServer"
_STRIP_DEG = 15
_TITLE = b"#Table1"
_ID_TYPES = {name: pa.uint64() for name in ("specObjID", "specobjid", "objID", "objid")}


def query(
    services: Services, sql: str, progress: Progress, *, rows: int | None = None, greeting: bool = False
) -> pa.Table:
    """The result of a query, which must have `rows` rows if that is given."""

    def request(timeouts: tuple[float, float]) -> pa.Table:
        response = checked(requests.get(services.skyserver, {"cmd": sql, "format": "csv"}, timeout=timeouts), NAME)
        if not response.ok:
            raise SharcError(f"{NAME} rejected a query with HTTP {response.status_code}: {response.text[:200]}")
        if not response.content.startswith(_TITLE):
            raise PassingFailure("it sent a message in place of a table")
        try:
            options = csv.ConvertOptions(column_types=_ID_TYPES)
            table = csv.read_csv(io.BytesIO(response.content), csv.ReadOptions(skip_rows=1), convert_options=options)
        except pa.ArrowInvalid as error:
            raise PassingFailure("its table is damaged") from error
        if rows not in (None, len(table)):
            raise PassingFailure(f"it sent {len(table):,} rows in place of {rows:,}")
        return table

    return services.cached((services.skyserver, sql), lambda: services.ask(NAME, request, progress, greeting=greeting))


def greet(services: Services, table: str, columns: list[str], progress: Progress) -> pa.Table:
    """A few rows, which show at once that the service is there and has the columns."""
    return select(
        query(services, f"SELECT TOP 3 {', '.join(columns)} FROM {table}", progress, greeting=True), columns, table
    )


def download(services: Services, table: str, columns: list[str], progress: Progress) -> pa.Table:
    """A whole table, in strips of right ascension: it may have more rows than one query is allowed."""
    greet(services, table, columns, progress)
    strip = f"FLOOR(ra / {_STRIP_DEG})"
    counts = query(services, f"SELECT {strip} AS strip, COUNT(*) AS n FROM {table} GROUP BY {strip}", progress)
    pages, total = list[pa.Table](), sum(counts["n"].to_pylist())
    for entry in counts.sort_by("strip").to_pylist():
        done = sum(map(len, pages))
        progress(done / total, f"{table}: {done:,} of {total:,} rows")
        sql = f"SELECT {', '.join(columns)} FROM {table} WHERE {strip} = {int(entry['strip'])}"
        pages.append(select(query(services, sql, progress, rows=entry["n"]), columns, table))
    return joined(pages)
