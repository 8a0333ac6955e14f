"""Quasars: an accretion disk with broad lines and a torus of hot dust, in a host galaxy."""

import numpy as np

from .galaxies import galaxy_light, galaxy_radius_arcsec
from .photometry import CENTERS_UM, bump, dust_transmission, maggies, planck, redshifted_fluxes
from .sources import Sources

# Rest wavelength in µm, and peak height over the continuum.
BROAD_LINES = {
    "Lyman α": (0.1216, 1.9),
    "C IV": (0.1549, 0.7),
    "C III]": (0.1909, 0.3),
    "Mg II": (0.2799, 0.35),
    "Hβ and [O III]": (0.492, 0.45),
    "Hα": (0.6563, 1.3),
}
HOST_DOMINATED_SHARE = 0.25


def draw_quasars(rng: np.random.Generator, n_rows: int) -> Sources:
    # Weak nuclei are only found nearby.
    weak = rng.random(n_rows) < HOST_DOMINATED_SHARE
    redshift = 0.05 + np.where(weak, rng.gamma(4, 0.14, n_rows), 5.5 * rng.beta(4, 9, n_rows))
    abs_mag = rng.normal(-22.8 - 4.6 * np.log10(redshift) + 1.7 * weak, 0.85)

    disk = redshifted_fluxes(_disk, redshift) * CENTERS_UM ** rng.normal(0, 0.15, (n_rows, 1))
    torus = redshifted_fluxes(_torus, redshift) * rng.lognormal(0, 0.35, (n_rows, 1))
    reddening = dust_transmission(rng.exponential(np.where(weak, 0.4, 0.09)), redshift)
    nucleus = maggies(abs_mag)[:, None] * (disk + torus) * reddening
    # The bands are observed years apart, and the nucleus varies meanwhile.
    nucleus *= maggies(rng.normal(0, 0.05, nucleus.shape))

    log_mass = rng.normal(10.7, 0.3, n_rows)
    host, _ = galaxy_light(redshift, log_mass, rng.normal(-10, 0.5, n_rows), np.full(n_rows, 0.5))
    fluxes = nucleus + host
    host_share = host.sum(axis=1) / fluxes.sum(axis=1)
    return Sources(fluxes, host_share * galaxy_radius_arcsec(rng, redshift, log_mass), {"redshift": redshift})


def _disk(um: np.ndarray) -> np.ndarray:
    """A power law, 1 at 0.3 µm, with broad lines and the blend of iron lines and Balmer continuum."""
    lines = sum(height * bump(um, center_um, 0.018) for center_um, height in BROAD_LINES.values())
    return (um / 0.3) ** 0.4 / (1 + (um / 2) ** 2) * (1 + lines + 0.25 * bump(um, 0.3, 0.18))


def _torus(um: np.ndarray) -> np.ndarray:
    """Dust on the verge of evaporating, and cooler dust behind it: the mid-infrared excess."""
    hot, warm = (planck(um, kelvin) / planck(np.array(3.5), kelvin) for kelvin in (1300, 550))
    return 4.5 * hot + 1.2 * warm
