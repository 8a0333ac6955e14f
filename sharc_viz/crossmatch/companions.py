"""Simulated stand-ins for the known sources, made from the true parameters of the simulated sample."""

import numpy as np
import pyarrow as pa

from ..catalog.catalog import Catalog
from ..catalog.simulated import simulate
from ..catalog.values import numbers
from .sources import Source

_POSITION_ERROR_DEG = 0.12 / 3600
_AB_MINUS_VEGA = {"W1": 2.699, "W2": 3.339, "J": 0.91, "H": 1.39, "K": 1.85}
_ASTROMETRY = {"Plx": "parallax_mas", "pmRA": "pmra_mas_yr", "pmDE": "pmdec_mas_yr"}


def simulated_companion(source: Source, catalog: Catalog) -> pa.Table:
    """A table with the source's columns, and about its depth and errors, for the sample that `catalog` is from."""
    simulation = simulate() if catalog.table.paths else simulate(len(catalog))
    random = np.random.default_rng(list(source.key.encode()))

    def true(name: str, error: float | np.ndarray = 0) -> np.ndarray:
        table = simulation.truth if name in simulation.truth.column_names else simulation.table
        return numbers(table[name]) + error * random.normal(size=len(table))

    r_mag, is_galaxy = true("rmag"), np.isfinite(true("spiral_fraction"))
    match source.key:
        case "gaia":
            seen = ~is_galaxy & (r_mag < 21)
            errors = 0.02 + 0.5 * 10 ** (0.3 * (np.minimum(r_mag, 22) - 20))
            fitted = np.where(r_mag < 19, 1, np.nan)
            columns = {
                "Teff": true("teff_k", 70) * fitted,
                "logg": true("logg", 0.06) * fitted,
                "GMAG": true("abs_g_mag", 0.12) * fitted,
            }
            for remote, name in _ASTROMETRY.items():
                columns |= {
                    remote: np.nan_to_num(true(name)) + errors * random.normal(size=len(errors)),
                    f"e_{remote}": errors,
                }
        case "zoo":
            seen = is_galaxy & (r_mag < 18.5)
            columns = {"p_cs_debiased": true("spiral_fraction"), "p_el_debiased": true("elliptical_fraction")}
        case "chang":
            seen = is_galaxy & (r_mag < 18.5)
            columns = {
                "lmass50": true("log_stellar_mass", 0.1),
                "lssfr50": true("log_ssfr", 0.2),
                "lDust50": true("log_dust_luminosity", 0.2),
            }
        case "sdss":
            seen, columns = r_mag < 22, {"zsp": true("z"), "mode": np.ones(len(r_mag))}
        case _:
            seen = true("W1mag") < 20
            columns = {f"{band}mag": true(f"{band}mag", 0.02) - offset for band, offset in _AB_MINUS_VEGA.items()}
    columns |= {"ra": true("RAdeg", _POSITION_ERROR_DEG) % 360, "dec": true("DEdeg", _POSITION_ERROR_DEG)}
    return pa.table({name: pa.array(values[seen], from_pandas=True) for name, values in columns.items()})
