"""From a spectrum to its flux in each band. Spectra are per unit frequency, and fluxes are in maggies."""

from collections.abc import Callable

import numpy as np

Spectrum = Callable[[np.ndarray], np.ndarray]  # of the rest wavelength in µm

BAND_EDGES_UM = {
    "u": (0.32, 0.39),
    "g": (0.40, 0.54),
    "r": (0.55, 0.69),
    "i": (0.69, 0.83),
    "z": (0.83, 0.95),
    "Y": (0.97, 1.07),
    "J": (1.17, 1.33),
    "H": (1.49, 1.79),
    "K": (2.00, 2.30),
    "W1": (2.90, 3.85),
    "W2": (4.05, 5.15),
}
BANDS = tuple(BAND_EDGES_UM)

# One row per band, evenly spaced in log wavelength: the mean along a row is the AB flux through a top hat.
SAMPLES_UM = np.array([np.geomspace(blue, red, 16) for blue, red in BAND_EDGES_UM.values()])
CENTERS_UM = SAMPLES_UM.mean(axis=1)

GRID_SIZE = 160
MAG_PER_E_FOLD = 2.5 / np.log(10)
HUBBLE_DISTANCE_PC = 4.28e9
MATTER_DENSITY = 0.3
LYMAN_ALPHA_UM = 0.1216
LYMAN_LIMIT_UM = 0.0912


def maggies(ab_mag: np.ndarray | float) -> np.ndarray:
    return np.exp(-ab_mag / MAG_PER_E_FOLD)


def planck(wavelength_um: np.ndarray, temperature_k: np.ndarray | float) -> np.ndarray:
    """The shape of a black body's spectrum: its intensity without the factor 2hc."""
    return wavelength_um**-3 / np.expm1(np.minimum(14_388 / (wavelength_um * temperature_k), 500))


def bump(wavelength_um: np.ndarray, center_um: float, relative_width: float) -> np.ndarray:
    """A line or a band of height 1."""
    return np.exp(-0.5 * (np.log(wavelength_um / center_um) / relative_width) ** 2)


def step(x: np.ndarray, at: float, width: float) -> np.ndarray:
    """A smooth rise from 0 to 1."""
    return 0.5 * (1 + np.tanh((x - at) / width))


def tabulated_fluxes(spectrum: Spectrum, x: np.ndarray) -> np.ndarray:
    """Band fluxes (rows, bands) for a family of spectra, integrated on a grid of its parameter `x`.

    `spectrum` maps grid values, shaped (grid, 1, 1), to the fluxes at `SAMPLES_UM`.
    """
    grid, spacing = np.linspace(x.min(), x.max() + 0.01, GRID_SIZE, retstep=True)
    fluxes = spectrum(grid[:, None, None]).mean(axis=2)
    position = (x - grid[0]) / spacing
    below = position.astype(int)
    slopes = np.diff(fluxes, axis=0)
    return fluxes.take(below, axis=0) + (position - below)[:, None] * slopes.take(below, axis=0)


def redshifted_fluxes(spectrum: Spectrum, redshift: np.ndarray) -> np.ndarray:
    """Band fluxes (rows, bands) of a source that would show `spectrum` at 10 pc."""

    def observed(z: np.ndarray) -> np.ndarray:
        rest_um = SAMPLES_UM / (1 + z)
        return spectrum(rest_um) * _intergalactic_transmission(rest_um)

    dimming = (1 + redshift) * (10 / luminosity_distance_pc(redshift)) ** 2
    return tabulated_fluxes(observed, redshift) * dimming[:, None]


def dust_transmission(extinction_v_mag: np.ndarray, redshift: np.ndarray) -> np.ndarray:
    """The share of each band's light (rows, bands) that passes the dust at the source."""
    return maggies(np.outer(extinction_v_mag * (1 + redshift), 0.55 / CENTERS_UM))


def luminosity_distance_pc(redshift: np.ndarray) -> np.ndarray:
    """In a flat ΛCDM universe with H₀ = 70 km/s/Mpc."""
    edges, dz = np.linspace(0, 7, 701, retstep=True)
    expansion_rate = np.sqrt(MATTER_DENSITY * (1 + edges[1:] - dz / 2) ** 3 + 1 - MATTER_DENSITY)
    comoving_pc = HUBBLE_DISTANCE_PC * np.append(0, np.cumsum(dz / expansion_rate))
    return (1 + redshift) * np.interp(redshift, edges, comoving_pc)


def _intergalactic_transmission(rest_um: np.ndarray) -> np.ndarray:
    """Hydrogen on the way absorbs blueward of Lyman α, more in the early universe, and all past the limit."""
    forest_depth = 0.0036 * (SAMPLES_UM / LYMAN_ALPHA_UM) ** 3.46
    return np.exp(-forest_depth * (rest_um < LYMAN_ALPHA_UM)) * (rest_um > LYMAN_LIMIT_UM)
