"""Finding a single source, and its neighbors in color."""

import re
from urllib.parse import quote, urlencode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..catalog.catalog import Catalog
from ..catalog.colors import color_values
from ..catalog.identity import id_texts
from ..crossmatch.sky import ARCSEC_PER_RADIAN, unit_vectors
from ..errors import SharcError
from ..projection.space import ColorSpace

_SEARCH_RADIUS_ARCSEC = 60


def find_row(catalog: Catalog, text: str) -> int:
    """The row of an id or else, in degrees or sexagesimal, of the source nearest to a position."""
    text = text.strip()
    if catalog.roles.id:
        if (row := pc.index(id_texts(catalog.table.read([catalog.roles.id]).column(0)), pa.scalar(text)).as_py()) >= 0:
            return int(row)
    elif text.isdecimal() and len(text) < 18 and int(text) < len(catalog):
        return int(text)
    position = _position(text)
    if position is None or catalog.positions is None:
        raise SharcError(f"{catalog.name} has no source {text!r}. Type an id, or a position such as 187.278 +2.052.")
    chords = np.linalg.norm(unit_vectors(*catalog.positions) - unit_vectors(*position), axis=1)
    row = int(np.nan_to_num(chords, nan=np.inf).argmin())
    if not chords[row] * ARCSEC_PER_RADIAN <= _SEARCH_RADIUS_ARCSEC:
        raise SharcError(f"{catalog.name} has no source within {_SEARCH_RADIUS_ARCSEC}″ of {text}.")
    return row


def _position(text: str) -> tuple[np.ndarray, np.ndarray] | None:
    from astropy.coordinates import SkyCoord

    parts = re.split(r"[\s,]+", text.replace("−", "-"))
    in_degrees = len(parts) == 2 and not re.search("[:h]", parts[0])
    try:
        place = SkyCoord(" ".join(parts), unit=("deg" if in_degrees else "hourangle", "deg"))
    except (ValueError, IndexError):
        return None
    return place.ra.deg, place.dec.deg


def nearest_in_color(space: ColorSpace, row: int, count: int = 6) -> np.ndarray:
    """The fitted rows whose unsharpened colors are most like those of a row, nearest first."""
    colors = color_values(space.catalog, space.color_set, np.array([row]))
    if not np.isfinite(colors).all():
        return space.fitted_rows[:0]
    rows = space.fitted_rows[np.argsort(np.linalg.norm(space.points - space.coordinates(colors), axis=1))[: count + 1]]
    return rows[rows != row][:count]


def sky_links(ra_deg: float, dec_deg: float) -> dict[str, str]:
    ra, dec = f"{ra_deg:.6f}", f"{dec_deg:.6f}"
    simbad = {"Coord": f"{ra} {dec_deg:+.6f}", "Radius": 5, "Radius.unit": "arcsec"}
    viewer = {"ra": ra, "dec": dec, "zoom": 16, "layer": "ls-dr10", "mark": f"{ra},{dec}"}
    return {
        "SIMBAD": f"https://simbad.cds.unistra.fr/simbad/sim-coo?{urlencode(simbad, quote_via=quote)}",
        "Legacy Surveys": f"https://www.legacysurvey.org/viewer?{urlencode(viewer, safe=',')}",
    }
