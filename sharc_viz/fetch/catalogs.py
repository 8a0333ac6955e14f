"""The catalogs of the two papers, downloaded once."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..catalog.catalog import read_catalog
from ..catalog.read import open_table
from ..catalog.write import write_table
from ..crossmatch.matching import match
from ..crossmatch.sources import SOURCES
from ..errors import SharcError
from ..progress import Progress, part, silent
from ..remote.replies import joined, select
from ..remote.services import Services, cache_folder

CPZ_CATALOG, CPZ_ROWS = "J/A+A/633/A154", 48_686
SDSS_SIZES = (100, 3_000_000)

_SDSS_BANDS = "ugriz"
SDSS_COLUMNS = [
    *("specObjID", "objID", "ra", "dec", "z", "zErr", "zWarning", "class"),
    *(
        f"{kind}_{band}"
        for kind in ("dered", "petroMag", "petroMagErr", "psfMag", "psfMagErr", "extinction")
        for band in _SDSS_BANDS
    ),
]
_WENS_CUTS = " AND ".join(
    ["z <> 0", "ABS(zErr) < 1", *(f"ABS(petroMagErr_{band}) <= 5 AND petroMag_{band} > 0" for band in _SDSS_BANDS)]
)
# Each spectrum draws a fixed, evenly scattered ticket, so that a range of tickets is a random page that can be resumed.
_TICKETS = 1_000_003
_TICKET = f"((CAST(plate AS BIGINT) * 1000 + fiberID) * 618041 + CAST(mjd AS BIGINT) * 7919) % {_TICKETS}"
_SPECTRA_PER_TICKET = 4
_FEWEST_PAGE_ROWS, _MOST_PAGE_ROWS = 1000, 40_000


def catalogs_folder() -> Path:
    return cache_folder() / "catalogs"


def cpz_path() -> Path:
    return catalogs_folder() / "CPz.parquet"


def fetch_cpz(services: Services | None = None, progress: Progress = silent) -> Path:
    """The file of the CPz catalog (Logan & Fotopoulou 2020), from VizieR unless it is here already."""
    from ..remote import vizier

    services = services or Services()

    def download() -> pa.Table:
        tables = vizier.first_rows(services, CPZ_CATALOG, progress)
        name = vizier.table_with(tables, "Hclass", CPZ_CATALOG)
        columns = [column for column in tables[name].column_names if column != "recno"]
        table = vizier.download(services, name, columns, progress, about_rows=CPZ_ROWS, page_rows=10_000)
        if len(table) != CPZ_ROWS:
            raise SharcError(
                f"VizieR sent {len(table):,} rows of CPz, which has {CPZ_ROWS:,}. Delete {services.cache} and try again."
            )
        return table

    return _kept(cpz_path(), CPZ_ROWS, f"VizieR {CPZ_CATALOG}", download)


def fetch_sdss(size: int, services: Services | None = None, progress: Progress = silent) -> Path:
    """The file of a random SDSS DR18 spectroscopic sample with AllWISE photometry, after the cuts of Wen (2023)."""
    from ..remote import skyserver

    if not SDSS_SIZES[0] <= size <= SDSS_SIZES[1]:
        raise SharcError(f"A sample holds {SDSS_SIZES[0]:,} to {SDSS_SIZES[1]:,} sources, not {size:,}.")
    services = services or Services()
    width = int(np.clip(size, _FEWEST_PAGE_ROWS, _MOST_PAGE_ROWS)) // _SPECTRA_PER_TICKET

    def page(first: int, progress: Progress) -> pa.Table | None:
        source = f"FROM SpecPhoto WHERE {_TICKET} >= {first} AND {_TICKET} < {first + width} AND {_WENS_CUTS}"
        rows = skyserver.query(services, f"SELECT COUNT(*) AS n {source}", progress)["n"][0].as_py()
        if not rows:
            return None
        spectra = skyserver.query(
            services, f"SELECT {', '.join(SDSS_COLUMNS)}, {_TICKET} AS ticket {source}", progress, rows=rows
        )
        spectra = select(spectra, [*SDSS_COLUMNS, "ticket"], "SpecPhoto").sort_by(
            [("ticket", "ascending"), ("specObjID", "ascending")]
        )
        wise = match(
            read_catalog(spectra, ra="ra", dec="dec"), SOURCES["allwise"], services=services, progress=progress
        )
        spectra = (
            spectra.drop_columns("ticket")
            .take(wise.rows)
            .append_column("allwise_sep_arcsec", pa.array(wise.separations_arcsec))
        )
        for name in wise.counterparts.column_names:
            spectra = spectra.append_column(wise.counterparts.field(name), wise.counterparts[name])
        return spectra

    def download() -> pa.Table:
        skyserver.greet(services, "SpecPhoto", SDSS_COLUMNS, progress)
        pages, kept = [], 0
        for first in count(0, width):
            if first >= _TICKETS:
                raise SharcError(f"SDSS has only {kept:,} sources that pass the cuts. Ask for fewer.")
            if rows := page(first, part(progress, kept / size, kept / size, f"{kept:,} of {size:,} sources; ")):
                pages.append(rows)
                sample = _one_row_per_source(joined(pages))
                if (kept := len(sample)) >= size:
                    break
        return sample.slice(0, size)

    return _kept(catalogs_folder() / f"SDSS_DR18_{size}.parquet", size, "SDSS DR18 SpecPhoto and AllWISE", download)


def _one_row_per_source(table: pa.Table) -> pa.Table:
    """Of rows that share an AllWISE source, as repeated positions do, the nearest; and only those with all its bands."""
    table = table.filter(np.all([pc.is_valid(table[f"W{band}mag"]).to_numpy() for band in "1234"], axis=0))
    nearest_first = np.argsort(table["allwise_sep_arcsec"].to_numpy(), kind="stable")
    counterparts = table["AllWISE"].combine_chunks().dictionary_encode().indices.to_numpy()
    return table.take(np.sort(nearest_first[np.unique(counterparts[nearest_first], return_index=True)[1]]))


def is_whole(path: Path, rows: int) -> bool:
    try:
        return len(open_table(path).read()) == rows
    except SharcError:
        return False


def _kept(path: Path, rows: int, origin: str, download: Callable[[], pa.Table]) -> Path:
    if not is_whole(path, rows):
        table = download()
        path.parent.mkdir(parents=True, exist_ok=True)
        write_table(table, path, header={"origin": origin}, overwrite=True)
    return path
