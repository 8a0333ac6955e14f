"""Galaxies: old stars in proportion to mass, young stars to star formation, and the dust they heat."""

import numpy as np

from .photometry import (
    CENTERS_UM,
    bump,
    dust_transmission,
    luminosity_distance_pc,
    maggies,
    planck,
    redshifted_fluxes,
    step,
)
from .sources import Sources

# Spectroscopic catalogs are a patchwork of surveys. Columns: share of the rows, median redshift, the
# scatter of its logarithm, log stellar mass at that redshift, its scatter, and the share that is quiescent.
SURVEYS = np.array(
    [
        [0.12, 0.11, 0.40, 10.35, 0.30, 0.45],  # bright and nearby
        [0.42, 0.23, 0.40, 10.45, 0.30, 0.35],  # two magnitudes deeper
        [0.14, 0.52, 0.16, 11.35, 0.15, 0.95],  # luminous red galaxies
        [0.32, 0.68, 0.24, 10.50, 0.35, 0.22],  # deep and narrow
    ]
)
ARCSEC_PER_RADIAN = 206_265


def draw_galaxies(rng: np.random.Generator, n_rows: int) -> Sources:
    survey = rng.choice(SURVEYS, n_rows, p=SURVEYS[:, 0])
    _, median_z, z_scatter, median_log_mass, mass_scatter, quiescent_share = survey.T
    # A flux limit skews the redshifts low, and lets only massive galaxies be seen far away.
    skewed_deviate = 0.15 + 2.1 * np.log(rng.gamma(5, 1 / 5, n_rows))
    log_z_offset = z_scatter * skewed_deviate
    redshift = np.clip(median_z * np.exp(log_z_offset), 0.005, 2)
    quiescent = rng.random(n_rows) < quiescent_share
    log_mass = rng.normal(median_log_mass + 0.62 * log_z_offset + 0.4 * (quiescent - quiescent_share), mass_scatter)

    star_forming_log_ssfr = -10.0 - 0.3 * (log_mass - 10) + 2.8 * np.log10(1 + redshift)
    log_ssfr = rng.normal(np.where(quiescent, -11.7, star_forming_log_ssfr), np.where(quiescent, 0.55, 0.3))
    dustiness = np.where(quiescent, 0.1, np.interp(log_mass, [8.5, 11], [0.15, 0.9]))
    extinction_v_mag = dustiness * rng.lognormal(0, 0.4, n_rows)
    fluxes, dust_luminosity = galaxy_light(redshift, log_mass, log_ssfr, extinction_v_mag)
    fluxes *= CENTERS_UM ** rng.normal(0, 0.07, (n_rows, 1))  # age and metallicity tilt the spectrum
    hot_dust_luminosity = dust_luminosity * rng.lognormal(-1.8, 1.4, n_rows)
    fluxes += hot_dust_luminosity[:, None] * redshifted_fluxes(_hot_dust, redshift)

    radius_arcsec = galaxy_radius_arcsec(rng, redshift, log_mass) * np.where(quiescent, 0.75, 1.1)
    spiral_fraction, elliptical_fraction = _vote_fractions(rng, log_ssfr)
    return Sources(
        fluxes=fluxes,
        radius_arcsec=radius_arcsec,
        truth={
            "redshift": redshift,
            "spiral_fraction": spiral_fraction,
            "elliptical_fraction": elliptical_fraction,
            "log_stellar_mass": log_mass,
            "log_ssfr": log_ssfr,
            "log_dust_luminosity": np.log10(dust_luminosity),
        },
    )


def galaxy_light(
    redshift: np.ndarray, log_mass: np.ndarray, log_ssfr: np.ndarray, extinction_v_mag: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The band fluxes, and the luminosity in L☉ that the dust absorbs and emits again."""
    mass = 10**log_mass
    star_formation_rate = mass * 10**log_ssfr
    old_light = mass * (1 + redshift)  # stars fade as they age
    dust_luminosity = 1e10 * star_formation_rate * (1 - maggies(2.5 * extinction_v_mag))
    dust_luminosity += 0.3 * old_light * (1 - maggies(extinction_v_mag))

    starlight = old_light[:, None] * redshifted_fluxes(_old_stars, redshift)
    starlight += star_formation_rate[:, None] * redshifted_fluxes(_young_stars, redshift)
    dust_glow = dust_luminosity[:, None] * redshifted_fluxes(_dust, redshift)
    return starlight * dust_transmission(extinction_v_mag, redshift) + dust_glow, dust_luminosity


def galaxy_radius_arcsec(rng: np.random.Generator, redshift: np.ndarray, log_mass: np.ndarray) -> np.ndarray:
    """Half-light radii, scattered about the size–mass relation."""
    radius_pc = 3400 * 10 ** (0.28 * (log_mass - 10.5)) * rng.lognormal(0, 0.35, len(redshift))
    angular_distance_pc = luminosity_distance_pc(redshift) / (1 + redshift) ** 2
    return ARCSEC_PER_RADIAN * radius_pc / np.sqrt(1 + redshift) / angular_distance_pc


def _vote_fractions(rng: np.random.Generator, log_ssfr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shares of votes for spiral and for elliptical. Star formation goes with a disk, though loosely."""
    diskiness = step(rng.normal(log_ssfr, 0.55), -10.9, 1.0)
    decided = rng.beta(14, 1.2, len(log_ssfr))
    return decided * diskiness, decided * (1 - diskiness)


def _old_stars(um: np.ndarray) -> np.ndarray:
    """Per solar mass: cool giants, with the 4000 Å break and the 1.6 µm bump."""
    continuum = planck(um, 4600) / planck(np.array(1.6), 4600) + 0.008
    break_4000 = 0.6 + 0.4 * step(um, 0.40, 0.008)
    return maggies(4.95) * continuum * break_4000 * (1 + 0.3 * bump(um, 1.65, 0.25))


def _young_stars(um: np.ndarray) -> np.ndarray:
    """Per M☉/yr: a flat ultraviolet, the Balmer break, and the lines of [O II], [O III] and Hα."""
    continuum = (1 + 1.1 * step(um, 0.375, 0.015)) * (um / 0.3) ** 0.2 / (1 + (um / 2.2) ** 2.2)
    lines = 1.0 * bump(um, 0.3727, 0.012) + 1.2 * bump(um, 0.498, 0.012) + 3.0 * bump(um, 0.657, 0.012)
    return maggies(-18.5) * (continuum + lines)


def _dust(um: np.ndarray) -> np.ndarray:
    """Per solar luminosity: the warm end of the continuum, and the 3.3 µm band of aromatic molecules."""
    continuum = planck(um, 650) / planck(np.array(3.4), 650)
    return maggies(8.5) * (continuum + 2.5 * bump(um, 3.3, 0.02))


def _hot_dust(um: np.ndarray) -> np.ndarray:
    """Per solar luminosity: dust close to a starburst or a hidden nucleus, which mimics a quasar."""
    return maggies(8.0) * planck(um, 1100) / planck(np.array(3.4), 1100)
