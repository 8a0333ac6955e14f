"""The survey that observes the sources: its fields, seeing, apertures and noise."""

import numpy as np

from .photometry import BANDS, MAG_PER_E_FOLD, maggies

# Columns: share of the rows, then the center's RA and Dec and the width and height, in degrees.
FIELDS = np.array(
    [
        [0.30, 35.0, -5.0, 8.0, 4.0],
        [0.20, 135.0, 0.5, 12.0, 5.0],
        [0.20, 217.5, 0.5, 12.0, 5.0],
        [0.12, 333.5, 1.5, 5.0, 3.0],
        [0.18, 0.0, -31.0, 14.0, 5.0],
    ]
)
#                        u     g     r     i     z     Y     J     H     K     W1    W2
DEPTH_AB_MAG = np.array([24.6, 25.2, 24.8, 24.3, 23.4, 23.0, 22.8, 22.3, 22.2, 21.9, 21.2])  # at 5σ
CALIBRATION_MAG = np.array([0.03, 0.015, 0.012, 0.012, 0.015, 0.02, 0.02, 0.02, 0.02, 0.03, 0.035])

APERTURE_RADIUS_ARCSEC = 1.5
APERTURE_LABELS = ("u3", "g3", "r3", "i3", "Z3", "Y3", "J3", "H3", "K3")  # WISE resolves nothing so small
RADIUS_BANDS = ("Y", "J", "H", "K")
BLENDED_SHARE = 0.08

Measurements = dict[str, np.ndarray]


def draw_positions(rng: np.random.Generator, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """RA and Dec in degrees."""
    _, ra, dec, width, height = rng.choice(FIELDS, n_rows, p=FIELDS[:, 0]).T
    across, up = rng.uniform(-0.5, 0.5, (2, n_rows))
    return np.round(ra + across * width, 5) % 360, np.round(dec + up * height, 5)


def observe(
    rng: np.random.Generator, fluxes: np.ndarray, radius_arcsec: np.ndarray
) -> tuple[Measurements, Measurements]:
    """The magnitudes with their errors, and the half-light radii in arcseconds, under CPz's labels."""
    n_rows, n_resolved = len(fluxes), len(APERTURE_LABELS)
    seeing_radius_arcsec = rng.lognormal(np.log(0.5), 0.08, (n_rows, n_resolved))
    seen_radius_arcsec = np.hypot(radius_arcsec[:, None], seeing_radius_arcsec)
    aperture_fluxes = fluxes[:, :n_resolved] * _share_in_aperture(seen_radius_arcsec)

    # WISE's wide beam takes in neighbors that the other bands tell apart.
    neighbor = rng.exponential(0.7, n_rows) * (rng.random(n_rows) < BLENDED_SHARE)
    total_fluxes = fluxes * (1 + np.outer(neighbor, np.arange(len(BANDS)) >= n_resolved))

    # A total magnitude sums more sky than the aperture does, and the depth differs from tile to tile.
    sky_noise = maggies(DEPTH_AB_MAG) / 5 * rng.lognormal(0, 0.25, (n_rows, 1))
    magnitudes = _measure(rng, BANDS, total_fluxes, sky_noise * np.hypot(1, radius_arcsec[:, None]))
    magnitudes |= _measure(rng, APERTURE_LABELS, aperture_fluxes, 0.8 * sky_noise[:, :n_resolved])

    radii = {
        f"{band}hlr": seen_radius_arcsec[:, BANDS.index(band)]
        * rng.lognormal(0, 0.02 + 0.5 * magnitudes[f"e_{band}mag"])
        for band in RADIUS_BANDS
    }
    return magnitudes, radii


def _share_in_aperture(half_light_radius_arcsec: np.ndarray) -> np.ndarray:
    """For a profile with a core and wide wings, like a bulge in a disk or a star in the seeing."""
    return 1 / (1 + (half_light_radius_arcsec / APERTURE_RADIUS_ARCSEC) ** 1.6)


def _measure(
    rng: np.random.Generator, labels: tuple[str, ...], fluxes: np.ndarray, sky_noise: np.ndarray
) -> Measurements:
    """Asinh magnitudes, as SDSS gives them: AB for a detection, and still finite for a dropout."""
    calibration_mag = CALIBRATION_MAG[: len(labels)]
    noise = np.sqrt(sky_noise**2 + (fluxes * calibration_mag / MAG_PER_E_FOLD) ** 2)
    measured = fluxes + noise * rng.standard_normal(fluxes.shape)
    softened = np.sqrt(measured**2 + (2 * sky_noise) ** 2)
    mag = -2.5 * np.log10((measured + softened) / 2)
    error = MAG_PER_E_FOLD * noise / softened
    columns = {}
    for band, label in enumerate(labels):
        columns[f"{label}mag"], columns[f"e_{label}mag"] = mag[:, band], error[:, band]
    return columns
