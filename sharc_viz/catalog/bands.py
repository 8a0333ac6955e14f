"""Photometric columns: which they are, how they become magnitudes, and which are used by default."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from .values import is_sentinel, numbers, without_sentinels

MIN_BANDS = 3  # two colors, for the two axes of a map
MAGNITUDE_LIMITS = (-35, 50)
MAG_PER_RELATIVE_FLUX = 2.5 / np.log(10)

Read = Callable[[str], pa.ChunkedArray]


@dataclass(frozen=True)
class Band:
    """How one column gives magnitudes. `filter` and `kind` name it in any catalog."""

    column: str
    filter: str
    kind: str = ""
    wavelength_um: float | None = None
    error: str | None = None
    extinction: str | None = None  # the column to correct with
    dereddened: bool = False  # the column itself is already corrected
    zero_point: float | None = None  # the magnitude of unit flux, if the column holds fluxes
    error_is_ivar: bool = False
    extinction_is_transmission: bool = False
    survey: str = ""
    photometric: bool = True  # otherwise any number, taken as it is

    @property
    def corrected(self) -> bool:
        """Whether its magnitudes are free of Galactic extinction, one way or the other."""
        return self.dereddened or self.extinction is not None


def _measured(band: Band, read: Read) -> np.ndarray:
    values = numbers(read(band.column))
    if not band.photometric:
        return without_sentinels(values)
    if band.zero_point is None:
        low, high = MAGNITUDE_LIMITS
        values[(values < low) | (values > high) | (values == 0)] = np.nan
    else:
        values[(values <= 0) | is_sentinel(values)] = np.nan
    return values


def _errors(band: Band, read: Read) -> np.ndarray | None:
    """In the column's own unit."""
    if band.error is None:
        return None
    errors = numbers(read(band.error))
    if band.error_is_ivar:
        return np.where(errors > 0, errors, np.nan) ** -0.5
    return np.where((errors < 0) | is_sentinel(errors), np.nan, errors)


def extinction_mag(column: str, is_transmission: bool, read: Read) -> np.ndarray:
    values = numbers(read(column))
    if is_transmission:
        return -2.5 * np.log10(np.where(values > 0, values, np.nan))
    return np.where((values < 0) | is_sentinel(values), np.nan, values)


def magnitudes(band: Band, read: Read) -> np.ndarray:
    """Dereddened where the file allows, with NaN for blanks, sentinels and upper limits."""
    values = _measured(band, read)
    if band.zero_point is not None:
        values = band.zero_point - 2.5 * np.log10(values)
    if (errors := _errors(band, read)) is not None:
        values[np.isnan(errors)] = np.nan
    if band.extinction is not None:
        values -= extinction_mag(band.extinction, band.extinction_is_transmission, read)
    return values


def magnitude_errors(band: Band, read: Read) -> np.ndarray | None:
    errors = _errors(band, read)
    if errors is None or band.zero_point is None:
        return errors
    return MAG_PER_RELATIVE_FLUX * errors / _measured(band, read)


def upper_limits(band: Band, read: Read) -> np.ndarray:
    """The mask of rows that have a value but no error."""
    measured, errors = np.isfinite(_measured(band, read)), _errors(band, read)
    return np.zeros_like(measured) if errors is None else measured & np.isnan(errors)
