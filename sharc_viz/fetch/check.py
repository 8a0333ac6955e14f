"""Tries each service with a few known sources, so that a user with a network can confirm what we rely on."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import pyarrow as pa

from ..catalog.catalog import read_catalog
from ..crossmatch.matching import match
from ..crossmatch.sources import SOURCES, Source
from ..errors import SharcError
from ..progress import silent
from ..remote import skyserver, vizier
from ..remote.services import Services
from .catalogs import CPZ_CATALOG, SDSS_COLUMNS

# A bright quasar, a bright star, and a galaxy with an SDSS spectrum.
_KNOWN: dict[str, list] = {
    "name": ["3C 273", "HD 209458", "SDSS J000805.62+145023.3"],
    "ra": [187.27792, 330.79502, 2.02345],
    "dec": [2.05239, 18.88432, 14.83982],
}


def check_services(services: Services | None = None) -> Iterator[tuple[str, bool, str]]:
    """For each use of a service: its name, whether it works, and what was found. The cache is not used."""
    services = replace(services or Services(), cache=None, first_pause_s=0.5)
    trials: dict[str, Callable[[], str]] = {
        source.title: partial(_TRIALS[source.route], services, source) for source in SOURCES.values()
    }
    trials["CPz"] = lambda: (
        "found " + vizier.table_with(vizier.first_rows(services, CPZ_CATALOG, silent), "Hclass", CPZ_CATALOG)
    )
    trials["SDSS DR18 sample"] = lambda: (
        f"{skyserver.greet(services, 'SpecPhoto', SDSS_COLUMNS, silent).num_columns} columns"
    )
    for title, trial in trials.items():
        try:
            yield title, True, trial()
        except SharcError as error:
            yield title, False, str(error)


def _match_known(services: Services, source: Source) -> str:
    found = match(read_catalog(pa.table(_KNOWN)), source, services=services, limited=False)
    first = source.quantities[0].remote
    values = zip(found.rows, found.counterparts[first].to_pylist(), strict=True)
    if not len(found.rows):
        raise SharcError("It answers, but has no counterpart for any of the known sources.")
    return "; ".join(
        f"{_KNOWN['name'][row]}: {first} = {'blank' if value is None else format(value, '.5g')}"
        for row, value in values
    )


def _list_skyserver(services: Services, source: Source) -> str:
    return "has " + ", ".join(skyserver.greet(services, source.table, source.remote_columns, silent).column_names)


def _list_vizier(services: Services, source: Source) -> str:
    entries = vizier.layout(services, source.table, source.remote_columns, silent).to_pylist()
    return ", ".join(f"{entry['spelling']} in {entry['table']}" for entry in entries)


_TRIALS = {"xmatch": _match_known, "gaia": _match_known, "skyserver": _list_skyserver, "vizier": _list_vizier}
