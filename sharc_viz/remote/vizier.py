"""Whole tables from VizieR, page by page."""

from collections.abc import Sequence
from functools import partial
from itertools import count

import pyarrow as pa
from astroquery.vizier import VizierClass

from ..catalog.catalog import read_catalog
from ..catalog.values import match_name
from ..errors import SharcError
from ..progress import Progress
from .replies import is_cut, joined, resolve, select, votables
from .services import PassingFailure, Services, checked

NAME = "VizieR"
_LISTED_ROWS = 20


class _Client(VizierClass):
    address = ""

    def _server_to_url(self, return_type: str = "votable") -> str:
        return f"{self.address}/{return_type}"  # astroquery insists on its own scheme and path


def _query(
    services: Services, catalog: str, columns: Sequence[str], rows: int, progress: Progress, **constraints: str
) -> dict[str, pa.Table]:
    def request(timeouts: tuple[float, float]) -> dict[str, pa.Table]:
        client = _Client(columns=list(columns), row_limit=rows)
        client.address, client.TIMEOUT = services.vizier, timeouts
        response = checked(client.query_constraints_async(catalog=catalog, cache=False, **constraints), NAME)
        if (
            constraints
            and response.ok
            and b"</VOTABLE>" in response.content
            and not any(word in response.content for word in (b"TABLE ", b"rror"))
        ):
            return {}  # a page past the end
        tables = votables(response, NAME)
        if constraints and is_cut(tables.values()):
            raise PassingFailure("it cut its reply short")
        return {name: table.read() for name, table in tables.items()}

    return services.ask(NAME, request, progress, greeting=not constraints)


def first_rows(services: Services, catalog: str, progress: Progress) -> dict[str, pa.Table]:
    """A few rows of each table of a catalog, with all columns."""
    return _query(services, catalog, ["**"], _LISTED_ROWS, progress)


def table_with(tables: dict[str, pa.Table], column: str, catalog: str) -> str:
    """The name of the table that holds a column."""
    for name, table in tables.items():
        if match_name(column, table.column_names):
            return name
    raise SharcError(f"No table of {catalog} at {NAME} has a column {column}. Its tables are {', '.join(tables)}.")


def download(
    services: Services,
    table: str,
    columns: Sequence[str],
    progress: Progress,
    *,
    about_rows: int,
    page_rows: int = 50_000,
) -> pa.Table:
    def fetch(first: int) -> pa.Table:
        found = _query(services, table, columns, -1, progress, recno=f"{first}..{first + page_rows - 1}")
        return next((select(rows, columns, table) for rows in found.values() if len(rows)), pa.table({}))

    pages = []
    for first in count(1, page_rows):
        progress(min(first / about_rows, 1), f"{table}: {first - 1:,} rows")
        page = services.cached((services.vizier, table, list(columns), first, page_rows), partial(fetch, first))
        if len(page) == 0:
            break
        pages.append(page)
        if len(page) > page_rows:  # the table has no record numbers, and came whole
            break
    if not pages:
        raise SharcError(f"{NAME} sent no rows of {table}. Try again later.")
    return joined(pages)


def layout(services: Services, catalog: str, columns: Sequence[str], progress: Progress) -> pa.Table:
    """Which table holds the columns and which the positions, and how each spells them: a row for each."""

    def discover() -> pa.Table:
        tables = first_rows(services, catalog, progress)
        holder = table_with(tables, columns[0], catalog)
        entries = [(column, holder, resolve(column, tables[holder].column_names, holder)) for column in columns]
        for name in dict.fromkeys([holder, *tables]):
            roles = read_catalog(tables[name]).roles
            if roles.ra and roles.dec:
                entries += [("ra", name, roles.ra), ("dec", name, roles.dec)]
                if name != holder:
                    entries += [("ID", each, resolve("ID", tables[each].column_names, each)) for each in (holder, name)]
                return pa.table(list(zip(*entries, strict=True)), names=["column", "table", "spelling"])
        raise SharcError(f"No table of {catalog} at {NAME} has positions, so it cannot be matched.")

    return services.cached((services.vizier, catalog, list(columns)), discover)


def download_with_positions(
    services: Services, catalog: str, columns: Sequence[str], progress: Progress, *, about_rows: int
) -> pa.Table:
    """The columns, and `ra` and `dec`. Where those lie in another table of the catalog, the two are joined by id."""
    by_table: dict[str, dict[str, str]] = {}
    for entry in layout(services, catalog, columns, progress).to_pylist():
        by_table.setdefault(entry["table"], {})[entry["column"]] = entry["spelling"]
    values, *others = (
        download(services, table, list(spellings.values()), progress, about_rows=about_rows).rename_columns(
            list(spellings)
        )
        for table, spellings in by_table.items()
    )
    if not others:
        return values
    together = values.join(others[0], "ID", join_type="inner")
    if len(together) != len(values):
        raise SharcError(f"The tables of {catalog} at {NAME} do not pair up by ID, so they cannot be matched.")
    return together.sort_by("ID")
