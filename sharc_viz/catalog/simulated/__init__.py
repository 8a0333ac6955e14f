"""The built-in sample: a simulated catalog with the columns and class shares of CPz.

Each source's photometry follows from a few physical parameters through a toy spectrum. The trends are the
real ones and the numbers are only plausible, so an accuracy measured here says nothing about the sky.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from ...errors import SharcError
from ..catalog import Catalog, read_catalog
from .galaxies import draw_galaxies
from .quasars import draw_quasars
from .sources import Sources
from .stars import draw_stars
from .survey import draw_positions, observe

CPZ_STARS, CPZ_GALAXIES, CPZ_QUASARS = 7_731, 36_763, 4_192
CPZ_ROWS = CPZ_STARS + CPZ_GALAXIES + CPZ_QUASARS
HCLASS_CODES = (0, 1, 3)  # star, galaxy, quasar
MIN_ROWS = 10  # enough for one source of each class

TRUTH_UNITS = {
    "teff_k": "K",
    "logg": "dex(cm/s2)",
    "abs_g_mag": "mag",
    "parallax_mas": "mas",
    "pmra_mas_yr": "mas/yr",
    "pmdec_mas_yr": "mas/yr",
    "redshift": "",
    "spiral_fraction": "",
    "elliptical_fraction": "",
    "log_stellar_mass": "dex(solMass)",
    "log_ssfr": "dex(1/yr)",
    "log_dust_luminosity": "dex(solLum)",
}


@dataclass(frozen=True)
class Simulation:
    """What a survey would publish and, row for row, the parameters behind it (null where none applies)."""

    table: pa.Table
    truth: pa.Table


def simulated_catalog(n_rows: int = CPZ_ROWS, seed: int = 0) -> Catalog:
    """The simulated table, read as any other catalog is."""
    return read_catalog(simulate(n_rows, seed).table)


def simulate(n_rows: int = CPZ_ROWS, seed: int = 0) -> Simulation:
    """Draw stars, galaxies and quasars, and observe them. The same seed gives the same rows."""
    if n_rows < MIN_ROWS:
        raise SharcError(f"A simulated catalog needs at least {MIN_ROWS} rows, not {n_rows}.")
    return _simulate(n_rows, seed)


@lru_cache(maxsize=4)  # behind `simulate`, so that default, named and positional arguments share an entry
def _simulate(n_rows: int, seed: int) -> Simulation:
    rng = np.random.default_rng(seed)
    n_stars, n_quasars = (round(n_rows * count / CPZ_ROWS) for count in (CPZ_STARS, CPZ_QUASARS))
    n_galaxies = n_rows - n_stars - n_quasars
    classes = [draw_stars(rng, n_stars), draw_galaxies(rng, n_galaxies), draw_quasars(rng, n_quasars)]

    order = rng.permutation(n_rows)
    hclass = np.repeat(HCLASS_CODES, [n_stars, n_galaxies, n_quasars])[order]
    sources = _merged(classes, order)
    ra_deg, dec_deg = draw_positions(rng, n_rows)
    magnitudes, radii = observe(rng, sources.fluxes, sources.radius_arcsec)

    columns = {
        "id": np.array([f"SIM-{number:06d}" for number in range(1, n_rows + 1)], dtype=object),
        "RAdeg": ra_deg,
        "DEdeg": dec_deg,
        "z": np.nan_to_num(sources.truth["redshift"]).round(5),
        "Hclass": hclass,
    } | {name: values.round(4) for name, values in (magnitudes | radii).items()}
    units = {"RAdeg": "deg", "DEdeg": "deg"} | dict.fromkeys(magnitudes, "mag") | dict.fromkeys(radii, "arcsec")
    notice = f"Simulated by SHARC-viz from seed {seed}; none of these sources is real."
    return Simulation(_to_table(columns, units, notice), _to_table(sources.truth, TRUTH_UNITS, notice))


def _merged(classes: list[Sources], order: np.ndarray) -> Sources:
    """All classes as one, in the given order, with NaN for the parameters that a class lacks."""

    def parameter(name: str) -> np.ndarray:
        return np.concatenate([part.truth.get(name, np.full(len(part.fluxes), np.nan)) for part in classes])

    return Sources(
        fluxes=np.concatenate([part.fluxes for part in classes])[order],
        radius_arcsec=np.concatenate([part.radius_arcsec for part in classes])[order],
        truth={name: parameter(name)[order] for name in TRUTH_UNITS},
    )


def _to_table(columns: dict[str, np.ndarray], units: dict[str, str], notice: str) -> pa.Table:
    arrays = {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
    fields = [
        pa.field(name, array.type, metadata={"unit": units[name]} if units.get(name) else None)
        for name, array in arrays.items()
    ]
    return pa.table(arrays, schema=pa.schema(fields, metadata={"simulated": notice}))
