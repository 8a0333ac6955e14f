"""Matching a catalog with a source, by whichever route the source names."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..catalog.catalog import Catalog, read_catalog
from ..catalog.values import numbers
from ..errors import SharcError
from ..progress import Progress, part, silent
from ..remote.services import Services
from .result import Match
from .sky import Pairs, SkyIndex, closest_pairs
from .sources import Source, find_source

LARGEST_RADIUS_ARCSEC = 180
_CHUNK_ROWS = (5000, 50_000)
_CHUNKS = 10


def match(
    catalog: Catalog,
    source: Source | str | Path,
    radius_arcsec: float | None = None,
    *,
    rows: np.ndarray | None = None,
    one_to_one: bool = False,
    limited: bool = True,
    epoch: float | None = None,
    services: Services | None = None,
    progress: Progress = silent,
    on_chunk: Callable[[Match], None] = lambda _: None,
) -> Match:
    """Find the nearest counterpart of each of `rows`, or of all rows.

    `source` is a key of `SOURCES`, a VizieR table id or a file. `limited` blanks values where they mean nothing,
    such as Gaia's temperatures of galaxies. `epoch` is the year of the catalog's positions, for proper motions.
    """
    source = source if isinstance(source, Source) else find_source(source)
    radius = source.radius_arcsec if radius_arcsec is None else radius_arcsec
    if not 0 < radius <= LARGEST_RADIUS_ARCSEC:
        raise SharcError(f"The radius must lie above 0 and up to {LARGEST_RADIUS_ARCSEC} arcseconds, not {radius}.")
    rows = np.arange(len(catalog)) if rows is None else rows
    positions, services = np.array(_positions(catalog))[:, rows], services or Services()

    if catalog.simulated or source.route not in ("xmatch", "gaia"):
        reference = _reference(catalog, source, services, part(progress, 0, 0.9))
        progress(0.9, f"Matching {source.title}")
        index = SkyIndex(*_positions(reference))
        pairs = index.match(positions[0], positions[1], radius, one_to_one=one_to_one)
        names = [
            name for name in reference.table.schema.names if not source.quantities or name in source.remote_columns
        ]
        counterparts = reference.table.read(names, pairs.counterparts)
        chance = index.chance_share(positions[0], positions[1], radius)
        return Match(
            catalog,
            source,
            radius,
            len(rows),
            rows[pairs.rows],
            counterparts,
            pairs.separations_arcsec,
            chance,
            limited,
        )

    from ..remote.replies import joined

    if one_to_one and not source.id_column:
        raise SharcError(
            f"{source.title} has no known id, so it cannot be matched one to one. Download it, and match the file."
        )
    chunks = []
    for asked, chunk in _remote_chunks(source, positions, radius, epoch, services, progress):
        chunks.append(chunk)
        pairs, counterparts = _choose(joined(chunks), source, one_to_one)
        found = Match(
            catalog, source, radius, asked, rows[pairs.rows], counterparts, pairs.separations_arcsec, None, limited
        )
        if asked < len(rows):
            on_chunk(found)
    return found


def _positions(catalog: Catalog) -> tuple[np.ndarray, np.ndarray]:
    if catalog.positions is None:
        raise SharcError(f"No positions were found in {catalog.name}. Name its columns of RA and Dec (--ra, --dec).")
    return catalog.positions


def _reference(catalog: Catalog, source: Source, services: Services, progress: Progress) -> Catalog:
    """The table to match against on this computer."""
    if source.route == "file":
        reference = read_catalog(source.table, label="", redshift="")
        if reference.simulated != catalog.simulated:
            raise SharcError(
                f"Only one of {catalog.name} and {reference.name} is simulated, so their matches would mean nothing."
            )
        return reference
    if catalog.simulated:
        from .companions import simulated_companion

        if not source.quantities:
            raise SharcError(
                f"The simulated sources are not on the sky, so {source.title} cannot hold them. Open a real catalog."
            )
        table = simulated_companion(source, catalog)
    elif source.route == "skyserver":
        from ..remote import skyserver

        table = skyserver.download(services, source.table, ["ra", "dec", *source.remote_columns], progress)
    else:
        from ..remote import vizier

        table = vizier.download_with_positions(
            services, source.table, source.remote_columns, progress, about_rows=source.about_rows
        )
    return read_catalog(table, ra="ra", dec="dec", label="", redshift="")


def _remote_chunks(
    source: Source,
    positions: np.ndarray,
    radius_arcsec: float,
    epoch: float | None,
    services: Services,
    progress: Progress,
) -> Iterator[tuple[int, pa.Table]]:
    """How many positions have been looked up, and the candidates of the latest of them."""
    from ..remote import xmatch
    from . import gaia

    usable = np.flatnonzero(np.isfinite(positions).all(axis=0))
    if not len(usable):
        raise SharcError("None of these rows has a position. Select others, or check the columns of RA and Dec.")
    progress(0, f"Asking {xmatch.NAME} for {source.title}")
    columns = source.remote_columns or xmatch.column_names(services, source.table, progress)
    size, matched = int(np.clip(len(usable) // _CHUNKS + 1, *_CHUNK_ROWS)), 0
    for start in range(0, len(usable), size):
        chunk = usable[start : start + size]
        waiting = part(progress, start / len(usable), start / len(usable))
        waiting(0, f"{source.title}: {matched:,} of {start:,} matched")
        if source.route == "gaia":
            found = gaia.candidates(services, source, positions[:, chunk], radius_arcsec, epoch, waiting)
        else:
            found = xmatch.counterparts(services, source.table, positions[:, chunk], radius_arcsec, columns, waiting)
        if source.keep:
            found = found.filter(source.keep(partial(_numbers_of, found)))
        places = chunk[found[xmatch.ROW].to_numpy()]
        matched += len(np.unique(places))
        yield (
            positions.shape[1] if chunk[-1] == usable[-1] else chunk[-1] + 1,
            found.set_column(0, xmatch.ROW, pa.array(places)),
        )


def _numbers_of(table: pa.Table, name: str) -> np.ndarray:
    return numbers(table[name])


def _choose(candidates: pa.Table, source: Source, one_to_one: bool) -> tuple[Pairs, pa.Table]:
    """One counterpart for each row, out of a table that starts with the row and the separation."""
    if source.id_column:  # equally near candidates must not depend on the order of the reply
        candidates = candidates.sort_by(source.id_column)
        identities = candidates[source.id_column].combine_chunks().dictionary_encode("encode").indices.to_numpy()
    else:
        identities = np.arange(len(candidates))
    pairs = Pairs(candidates.column(0).to_numpy(), identities, numbers(candidates.column(1)))
    kept = closest_pairs(pairs, one_to_one=one_to_one)
    return pairs.take(kept), candidates.take(kept).select(range(2, candidates.num_columns))
