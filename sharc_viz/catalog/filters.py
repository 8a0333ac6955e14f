"""Photometric filters: their canonical names, their spellings and their wavelengths."""

import re
from bisect import bisect

# fmt: off
WAVELENGTHS_UM = {
    "FUV": 0.153, "NUV": 0.231,
    "u": 0.355, "g": 0.477, "r": 0.623, "i": 0.763, "z": 0.913, "y": 0.962,
    "U": 0.365, "B": 0.445, "V": 0.551, "R": 0.658, "I": 0.806,
    "BP": 0.511, "G": 0.622, "RP": 0.777, "Ha": 0.657, "VIS": 0.715,
    "Y": 1.02, "J": 1.25, "H": 1.65, "K": 2.16,
    "W1": 3.37, "W2": 4.62, "W3": 12.1, "W4": 22.2,
    "IRAC1": 3.55, "IRAC2": 4.49, "IRAC3": 5.73, "IRAC4": 7.87, "MIPS24": 23.7,
}
# Where case alone separates two filters, the commoner one; `band_names` decides from the other columns.
SPELLINGS = {name.lower(): name for name in WAVELENGTHS_UM} | {
    "u": "u", "g": "g", "r": "r", "i": "i", "y": "Y", "ks": "K", "rc": "R", "ic": "I", "halpha": "Ha",
    "gbp": "BP", "grp": "RP", "ch1": "IRAC1", "ch2": "IRAC2", "ch3": "IRAC3", "ch4": "IRAC4",
    "3p6": "IRAC1", "4p5": "IRAC2", "5p8": "IRAC3", "8p0": "IRAC4",
}
# fmt: on
GAIA_FILTERS = ("BP", "G", "RP")
REGIME_EDGES_UM = (0.3, 1.1, 3.0)


def canonical_filter(spelling: str) -> str | None:
    """The filter that a lower-case word names, if any."""
    if spelling in SPELLINGS:
        return SPELLINGS[spelling]
    if javalambre := re.fullmatch(r"(?:j0|f0?)([3-9]\d\d)|j(100\d)", spelling):  # J-PLUS, S-PLUS, J-PAS
        return f"J{int(javalambre[1] or javalambre[2]):04d}"
    if re.fullmatch(r"f\d{3,4}(w|m|n|lp)|(nb|ia|ib)\d{3,4}", spelling):  # HST, JWST; Subaru, PAUS
        return spelling.upper()
    return None


def wavelength_um(name: str) -> float | None:
    """The central wavelength of a filter that has a canonical name."""
    if name in WAVELENGTHS_UM:
        return WAVELENGTHS_UM[name]
    if canonical_filter(name.lower()) != name:
        return None
    number = int(re.sub(r"\D", "", name))
    # Space telescopes number optical filters in nm and infrared ones in tens of nm.
    in_infrared = name.startswith("F") and (
        number < 218 or number > 999 or name[1:] in ("277W", "356W", "444W", "335M", "410M", "560W", "770W")
    )
    return number / (100 if in_infrared else 1000)


def regime(name: str) -> int:
    """Numbers the groups of filters that one instrument tends to measure together."""
    return -1 if name in GAIA_FILTERS else bisect(REGIME_EDGES_UM, wavelength_um(name) or 0)
