"""The two band sets of Wen (2023), and the paper's cuts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..catalog.bands import Band
from ..catalog.catalog import Catalog
from ..catalog.roles import match_band
from ..catalog.values import match_name, numbers
from ..errors import SharcError

PRESET_NAMES = {"wen1": "Wen's sample 1: ugriz, JHKs, W1 to W4", "wen2": "Wen's sample 2: ugriz, W1 to W4"}
_SDSS, _2MASS, _WISE = tuple("ugriz"), ("J", "H", "K"), ("W1", "W2", "W3", "W4")
_INFRARED = {"wen1": _2MASS + _WISE, "wen2": _WISE}
_MOST_REDSHIFT_ERROR, _MOST_MAGNITUDE_ERROR = 1, 5


def preset_bands(preset: str, catalog: Catalog) -> tuple[Band, ...]:
    """As the paper reads them: not dereddened, and with upper limits as values."""
    columns = {f"petroMag_{band}": match_name(f"petroMag_{band}", catalog.table.schema.names) for band in _SDSS}
    columns |= {f"{band}mag": match_band(band, catalog.bands) for band in _INFRARED[preset]}
    if missing := [name for name, column in columns.items() if not column]:
        raise SharcError(
            f"{catalog.name} has no column for {', '.join(missing)}, which the preset {preset} needs. "
            "`sharc-viz fetch sdss` downloads a sample that has them; or leave out the preset."
        )
    return tuple(
        replace(catalog.band(column), error=None, extinction=None) for column in filter(None, columns.values())
    )


def measurement_cuts(catalog: Catalog) -> Iterator[tuple[str, np.ndarray | None]]:
    """Each cut with the mask of the rows that it removes, or None if the catalog lacks its column."""

    def sizes(name: str | None) -> np.ndarray | None:
        column = name and match_name(name, catalog.table.schema.names)
        return np.abs(numbers(catalog.table.read([column]).column(0))) if column else None

    redshift, error = sizes(catalog.roles.redshift), sizes("zErr")
    yield "the redshift is exactly 0", None if redshift is None else redshift == 0
    yield f"|zErr| ≥ {_MOST_REDSHIFT_ERROR}", None if error is None else error >= _MOST_REDSHIFT_ERROR
    for name in (f"petroMagErr_{band}" for band in _SDSS):
        error = sizes(name)
        yield f"|{name}| > {_MOST_MAGNITUDE_ERROR}", None if error is None else error > _MOST_MAGNITUDE_ERROR


def repeated_positions(catalog: Catalog, among: np.ndarray) -> np.ndarray | None:
    """The mask of the rows in `among` whose position an earlier one has."""
    if catalog.positions is None:
        return None
    places = catalog.positions[0] + 1j * catalog.positions[1]
    repeated = among & np.isfinite(places)
    rows = np.flatnonzero(repeated)
    repeated[rows[np.unique(places[rows], return_index=True)[1]]] = False
    return repeated
