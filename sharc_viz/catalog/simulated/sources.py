"""What stars, galaxies and quasars have in common before a survey observes them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Sources:
    """Sources of one class: their light, free of noise, and the parameters that it came from."""

    fluxes: np.ndarray  # (rows, bands), in maggies
    radius_arcsec: np.ndarray  # half-light, above the atmosphere
    truth: dict[str, np.ndarray]
