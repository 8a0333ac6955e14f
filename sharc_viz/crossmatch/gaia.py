"""Gaia's counterparts. Its positions are those of 2016, and XMatch applies no proper motion."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..catalog.values import numbers
from ..progress import Progress
from ..remote import xmatch
from ..remote.services import Services
from .sky import ARCSEC_PER_RADIAN, unit_vectors
from .sources import Source

GAIA_EPOCH = 2016.0
SURVEY_EPOCHS = (1998.0, 2026.0)  # where a catalog's own is not known
_FASTEST_ARCSEC_PER_YEAR = 0.25
_PARAMETER_TABLE, _PARAMETERS = "I/355/paramp", ("Teff", "logg", "GMAG")
_SAME_POSITION_ARCSEC = 0.2


def candidates(
    services: Services,
    source: Source,
    positions_deg: np.ndarray,
    radius_arcsec: float,
    epoch: float | None,
    progress: Progress,
) -> pa.Table:
    """The stars that were within the radius at the epoch, with their astrophysical parameters."""
    years = np.array(SURVEY_EPOCHS if epoch is None else (epoch, epoch)) - GAIA_EPOCH
    wide_arcsec = min(radius_arcsec + _FASTEST_ARCSEC_PER_YEAR * np.abs(years).max(), xmatch.LARGEST_RADIUS_ARCSEC)
    columns = ["RAdeg", "DEdeg", *(name for name in source.remote_columns if name not in _PARAMETERS)]
    stars = xmatch.counterparts(services, source.table, positions_deg, wide_arcsec, columns, progress)

    separations = closest_approach_arcsec(positions_deg[:, stars[xmatch.ROW].to_numpy()], stars, years)
    stars = stars.set_column(1, xmatch.SEPARATION, pa.array(separations)).filter(separations <= radius_arcsec)
    if not len(stars):
        return stars
    stars = stars.sort_by(
        [(xmatch.ROW, "ascending"), ("Source", "ascending")]
    )  # the same upload, and cache key, each time

    now_deg = np.array([numbers(stars["RAdeg"]), numbers(stars["DEdeg"])])
    fits = xmatch.counterparts(
        services, _PARAMETER_TABLE, now_deg, _SAME_POSITION_ARCSEC, ["Source", *_PARAMETERS], progress
    )
    fit_of_star = pc.index_in(stars["Source"], fits["Source"].cast(stars["Source"].type))
    for name in _PARAMETERS:
        stars = stars.append_column(fits.field(name), fits[name].take(fit_of_star))
    return stars.drop_columns(["RAdeg", "DEdeg"])


def closest_approach_arcsec(positions_deg: np.ndarray, stars: pa.Table, years: np.ndarray) -> np.ndarray:
    """How near each star comes to its position, between two times counted from Gaia's epoch."""
    ra_deg, dec_deg = numbers(stars["RAdeg"]), numbers(stars["DEdeg"])
    east = unit_vectors(ra_deg + 90, 0 * dec_deg)
    north = unit_vectors(ra_deg, dec_deg + 90)
    toward = (unit_vectors(*positions_deg) - unit_vectors(ra_deg, dec_deg)) * ARCSEC_PER_RADIAN
    offsets = np.array([(toward * east).sum(axis=1), (toward * north).sum(axis=1)])
    motions = np.nan_to_num([numbers(stars["pmRA"]), numbers(stars["pmDE"])]) / 1000
    when = np.clip((offsets * motions).sum(axis=0) / np.maximum((motions**2).sum(axis=0), 1e-30), *years)
    return np.hypot(*(offsets - motions * when))
