"""Stars: a main sequence from A to M, a giant branch and white dwarfs."""

import numpy as np

from .photometry import BANDS, CENTERS_UM, SAMPLES_UM, bump, maggies, planck, step, tabulated_fluxes
from .sources import Sources

SOLAR_LOGG = 4.44
SOLAR_RADIUS_AT_10_PC_MAGGIES = 0.175  # π · 2hc · (R☉ / 10 pc)² / 3631 Jy, for wavelengths in µm
KM_S_PER_AU_YR = 4.74
GAIA_G_WEIGHTS = {"g": 0.31, "r": 0.39, "i": 0.23, "z": 0.07}
GAIA_G_AB_MINUS_VEGA = 0.11

MAIN_SEQUENCE_TEFF_K = [2600, 3000, 3200, 3450, 3850, 4400, 5250, 5770, 6500, 7200, 9700]
MAIN_SEQUENCE_RADIUS = [0.11, 0.18, 0.27, 0.40, 0.59, 0.70, 0.82, 1.00, 1.35, 1.65, 2.20]
MAIN_SEQUENCE_MASS = [0.09, 0.16, 0.25, 0.40, 0.57, 0.70, 0.88, 1.00, 1.25, 1.55, 2.20]

Structure = tuple[np.ndarray, np.ndarray, np.ndarray]  # Teff in K, then radius and mass in solar units


def draw_stars(rng: np.random.Generator, n_rows: int) -> Sources:
    kinds = [_dwarfs(rng, n_rows), _giants(rng, n_rows), _white_dwarfs(rng, n_rows)]
    kind = rng.choice(len(kinds), n_rows, p=[0.87, 0.115, 0.015])
    teff_k, radius, mass = np.choose(kind, kinds)
    is_giant = kind == 1

    fluxes_at_10_pc = tabulated_fluxes(lambda log_teff: _spectrum(np.exp(log_teff)), np.log(teff_k))
    fluxes_at_10_pc *= SOLAR_RADIUS_AT_10_PC_MAGGIES * radius[:, None] ** 2
    g_flux = fluxes_at_10_pc @ [GAIA_G_WEIGHTS.get(band, 0) for band in BANDS]
    abs_g_mag = -2.5 * np.log10(g_flux) - GAIA_G_AB_MINUS_VEGA

    # Red stars can be fainter and still be detected in the infrared; giants run out at the edge of the halo.
    g_mag = rng.triangular(14.5, 18.5, 20.3, n_rows) + 1.5 * step(teff_k, 4000, -500) - 2 * is_giant
    distance_pc = 10 ** (1 + (g_mag - abs_g_mag) / 5)
    parallax_mas = 1000 / distance_pc
    dispersion_km_s = np.interp(distance_pc, [300, 5000], [30, 110])  # from the thin disk to the halo
    pmra, pmdec = rng.normal(0, dispersion_km_s, (2, n_rows)) * parallax_mas / KM_S_PER_AU_YR

    # Metals absorb in the ultraviolet, and distant stars have fewer.
    metallicity = rng.normal(np.interp(distance_pc, [300, 5000], [0, -1.2]), 0.35)
    blanketing = maggies(np.outer(metallicity + 0.5, 0.16 * (CENTERS_UM[0] / CENTERS_UM) ** 4))

    return Sources(
        fluxes=fluxes_at_10_pc * blanketing * (10 / distance_pc[:, None]) ** 2,
        radius_arcsec=np.zeros(n_rows),
        truth={
            "teff_k": teff_k,
            "logg": SOLAR_LOGG + np.log10(mass / radius**2),
            "abs_g_mag": abs_g_mag,
            "parallax_mas": parallax_mas,
            "pmra_mas_yr": pmra,
            "pmdec_mas_yr": pmdec,
        },
    )


def _dwarfs(rng: np.random.Generator, n_rows: int) -> Structure:
    """A survey out of the Galactic plane sees mostly nearby M dwarfs and distant F and G stars."""
    quantile = rng.beta(1.15, 1.15, n_rows)
    teff_k = np.interp(
        quantile,
        [0, 0.02, 0.10, 0.30, 0.40, 0.58, 0.72, 0.94, 0.98, 1],
        [2700, 3000, 3250, 3700, 4100, 5100, 5650, 6350, 7000, 9500],
    ) * rng.lognormal(0, 0.015, n_rows)
    # Only the hotter stars have had the time to swell.
    swelling = rng.exponential(0.02 + 0.13 * step(teff_k, 5600, 400))
    radius = np.interp(teff_k, MAIN_SEQUENCE_TEFF_K, MAIN_SEQUENCE_RADIUS)
    radius *= rng.lognormal(swelling - 0.06, 0.05)
    return teff_k, radius, np.interp(teff_k, MAIN_SEQUENCE_TEFF_K, MAIN_SEQUENCE_MASS)


def _giants(rng: np.random.Generator, n_rows: int) -> Structure:
    """Stars climb the branch ever faster, so few are at its tip; then they rest in the red clump."""
    in_clump = rng.random(n_rows) < 0.25
    log_radius = np.where(in_clump, rng.normal(1.03, 0.03, n_rows), 0.2 + 1.55 * rng.beta(0.9, 2.6, n_rows))
    teff_k = np.interp(log_radius, [0.2, 0.4, 1.0, 1.75], [5750, 5150, 4750, 3900]) + 150 * in_clump
    return teff_k * rng.lognormal(0, 0.022, n_rows), 10**log_radius, rng.lognormal(0, 0.12, n_rows)


def _white_dwarfs(rng: np.random.Generator, n_rows: int) -> Structure:
    mass = rng.lognormal(np.log(0.6), 0.13, n_rows)
    return 6000 + rng.gamma(2.5, 2200, n_rows), 0.0105 * mass ** (-1 / 3), mass


def _spectrum(teff_k: np.ndarray) -> np.ndarray:
    """A black body, with the features that bend the stellar locus, in magnitudes."""
    um = SAMPLES_UM
    cool = step(teff_k, 6200, -1800)
    molecular = step(teff_k, 3450, -500)
    balmer_jump = 0.95 * bump(teff_k, 8800, 0.3) * step(um, 0.375, -0.015)
    metal_lines = 0.85 * cool * step(um, 0.39, -0.02)
    magnesium_hydride = 0.45 * bump(teff_k, 3900, 0.16) * step(um, 0.54, -0.03)
    titanium_oxide = 1.1 * molecular * bump(um, 0.6, 0.2)
    water = 0.35 * molecular * step(um, 1.4, 0.1) * step(um, 3.6, -1.0)
    carbon_monoxide = 0.2 * cool * bump(um, 4.7, 0.15)
    opacity_minimum = 0.25 * cool * bump(um, 1.65, 0.25)  # of H⁻: we see deeper, hotter gas
    molecules = magnesium_hydride + titanium_oxide + water + carbon_monoxide
    return planck(um, teff_k) * maggies(balmer_jump + metal_lines + molecules - opacity_minimum)
