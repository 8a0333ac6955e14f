"""Ways to even out the classes of training rows. Held-out rows never come here."""

import numpy as np

from ..catalog.values import squeezed
from ..errors import SharcError

RESAMPLER_NAMES = {
    "none": "No resampling",
    "smote": "SMOTE",
    "smoteenn": "SMOTEENN",
    "smotetomek": "SMOTETomek",
    "adasyn": "ADASYN",
    "borderline1": "Borderline SMOTE 1",
    "borderline2": "Borderline SMOTE 2",
    "undersample": "Random undersampling",
    "undersample_then_all": "Undersampling, then all rows",
}

Rows = tuple[np.ndarray, np.ndarray]
"""Features and class indices."""


def resampler_key(name: str) -> str:
    """The key in `RESAMPLER_NAMES` of a key or a title, however it is spelled."""
    for key, title in RESAMPLER_NAMES.items():
        if squeezed(name) in (squeezed(key), squeezed(title)):
            return key
    raise SharcError(f"There is no resampler {name!r}. Choose from {', '.join(RESAMPLER_NAMES)}.")


def resample(name: str, values: np.ndarray, codes: np.ndarray, seed: int = 0) -> list[Rows]:
    """The sets of rows to train on, one after the other. Only "undersample_then_all" has two."""
    key = resampler_key(name)
    if key == "none":
        return [(values, codes)]
    if key == "undersample_then_all":
        return [*resample("undersample", values, codes, seed), (values, codes)]
    from .samplers import SAMPLERS

    return [SAMPLERS[key](seed).fit_resample(values, codes)]
