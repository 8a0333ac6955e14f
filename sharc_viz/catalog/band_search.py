"""Which columns hold photometry, and which of them are used by default."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from .band_names import KNOWN, MAGNITUDE, UNMISTAKABLE, BandName, parse_band_names
from .bands import MIN_BANDS, Band, extinction_mag, magnitudes
from .filters import GAIA_FILTERS, regime, wavelength_um
from .stored import field_text
from .values import Sample, is_numeric, is_text, squeezed

DETECTED_SHARES = (0.95, 0.8, 0.5, 0.0)  # asked of a default band, relaxed until there are enough
MAGNITUDE_UNITS = ("mag", "mags", "magnitude", "magnitudes", "abmag", "ab mag", "mag(ab)", "ab", "vega")
# Best for colors first: measurements that use the same aperture or profile in every filter.
KIND_ORDER = ("", "model", "gaap", "cmodel", "bdf", "auto", "psf", "pstotal", "aperture", "petro", "kron")
# fmt: off
AB_ZERO_POINTS = {
    "nanomaggy": 22.5, "nanomaggie": 22.5, "nmgy": 22.5, "maggy": 0.0, "maggie": 0.0, "mgy": 0.0,
    "jy": 8.9, "jansky": 8.9, "mjy": 16.4, "millijansky": 16.4, "ujy": 23.9, "µjy": 23.9, "μjy": 23.9,
    "microjy": 23.9, "microjansky": 23.9, "njy": 31.4, "nanojansky": 31.4,
}
# fmt: on
GAIA_ZERO_POINTS = {"G": 25.6874, "BP": 25.3385, "RP": 24.7479}  # EDR3, for electrons per second


def _unit_zero_point(unit: str) -> float | None:
    return AB_ZERO_POINTS.get(unit.lower().removesuffix("s"))


def _zero_point(column: str, name: BandName, unit: str) -> float | None:
    """None for magnitudes. A wrong guess shifts a survey's bands alike, and leaves its colors right."""
    for text in (unit, *name.words):
        if (stated := _unit_zero_point(text)) is not None and not name.has(MAGNITUDE):
            return stated
    if not name.is_flux:
        return None
    if name.filter in GAIA_ZERO_POINTS:
        return GAIA_ZERO_POINTS[name.filter]
    is_rubin = re.fullmatch(r"[ugrizy]_\w+flux", column, re.IGNORECASE)
    return AB_ZERO_POINTS["njy" if is_rubin else "nmgy"]


def _holds_magnitudes(sample: Sample, column: str, min_median: float) -> bool:
    """Keeps out the redshift `z`, the pixel `y`, the velocity `v` and absolute magnitudes."""
    values = sample.known_numbers(column)
    values = values[values != 0]
    if not values.size:
        return False
    low, median, high = np.percentile(values, [10, 50, 80])
    return bool(low > -2 and min_median < median < 35 and high < 40)


def _holds_photometry(sample: Sample, column: str, name: BandName, is_flux: bool) -> bool:
    """The less a name says, the more its values have to."""
    field = sample.fields[column]
    unit = field_text(field, "unit").lower().strip("-")
    says_so = name.has(UNMISTAKABLE) or unit in MAGNITUDE_UNITS
    if unit and not (says_so or is_flux):
        return False
    is_latitude = column in ("b", "B") and {"b": "l", "B": "L"}[column] in sample.fields
    if is_latitude or (pa.types.is_integer(field.type) and not name.has(UNMISTAKABLE)):
        return False
    if not sample.known_numbers(column).size:
        return says_so and (not is_text(field.type) or sample[column].null_count == len(sample[column]))
    if is_flux:
        return True
    if says_so:
        return _holds_magnitudes(sample, column, min_median=1)
    return _holds_magnitudes(sample, column, min_median=9 if name.filter == "z" else 4)


def _error_of(name: BandName, names: dict[str, BandName]) -> str | None:
    """The error column named most like the band. In SDSS, `g`, `dered_g` and `modelMag_g` share one."""
    kinds = {"", "model"} if name.kind in ("", "model") else {name.kind}
    fits = {
        column: (other.kind != name.kind, len(set(other.words) ^ set(name.words)))
        for column, other in names.items()
        if other.is_error
        and (other.filter, other.survey, other.is_flux) == (name.filter, name.survey, name.is_flux)
        and other.kind in kinds
    }
    return min(fits, key=fits.__getitem__, default=None)


def _extinctions(sample: Sample, names: dict[str, BandName]) -> dict[str, str]:
    """Filter to column. Gaia's are left out: they are fitted star by star, and missing for other sources."""
    found: dict[str, str] = {}
    for column, name in names.items():
        if name.is_extinction and name.filter not in GAIA_FILTERS and not name.kind:
            values = extinction_mag(column, "transmission" in name.words, sample.__getitem__)
            if values.size and np.mean(values < 10) >= 0.5 and not pa.types.is_integer(sample[column].type):
                found.setdefault(name.filter, column)
    return found if len(found) > 1 else {}  # correcting one band alone would redden its colors


def _unnamed_bands(sample: Sample, taken: Iterable[str]) -> dict[str, Band]:
    """Magnitudes in filters that have no canonical name, such as `mag1` or `blue_mag`."""
    found = {}
    for column in sample.named([r".*mag.*", r"band\w+"], ucd=r"phot\.mag.*"):
        words = set(re.findall(r"[a-z]+|\d+", column.lower()))
        # SExtractor's MAG_AUTO and MAG_APER_2 measure one filter in two ways.
        is_flavor = not words.isdisjoint(KNOWN - MAGNITUDE - {"band"}) or words <= MAGNITUDE
        is_other = re.search("err|flag|lim|abs|image", squeezed(column))
        is_float = pa.types.is_floating(sample.fields[column].type)
        if column in taken or is_flavor or is_other or not is_float:
            continue
        if _holds_magnitudes(sample, column, min_median=4):
            error = next((e for e in (f"e_{column}", f"{column}_err") if e in sample.fields), None)
            found[column] = Band(column, column, error=error)
    return found


def find_bands(sample: Sample) -> dict[str, Band]:
    """Every column whose name and values are those of a magnitude or a flux."""
    readable = [
        column
        for column, field in sample.fields.items()
        if is_numeric(field.type) or is_text(field.type) or pa.types.is_null(field.type)
    ]
    names = parse_band_names(readable)
    sample.load(names)
    extinctions = _extinctions(sample, names)
    bands = {}
    for column, name in names.items():
        if name.is_error or name.is_extinction:
            continue
        zero_point = _zero_point(column, name, field_text(sample.fields[column], "unit"))
        if not _holds_photometry(sample, column, name, is_flux=zero_point is not None):
            continue
        # KiDS has corrected its GAaP magnitudes since DR4, and lists the extinction beside them.
        is_kids = name.kind.startswith("gaap") and name.words[0] == "mag" and bool(extinctions)
        dereddened = name.dereddened or is_kids
        error = _error_of(name, names)
        extinction = None if dereddened else extinctions.get(name.filter)
        bands[column] = Band(
            column,
            name.filter,
            name.kind,
            wavelength_um(name.filter),
            error,
            extinction,
            dereddened,
            zero_point,
            error_is_ivar=error is not None and "ivar" in names[error].words,
            extinction_is_transmission=extinction is not None and "transmission" in names[extinction].words,
            survey=name.survey,
        )
    if len({band.filter for band in bands.values()}) < MIN_BANDS:
        bands |= _unnamed_bands(sample, taken=names)
    return bands


def detected_share(band: Band, sample: Sample) -> float:
    detected = np.isfinite(magnitudes(band, sample.__getitem__))
    return float(detected.mean()) if detected.size else 0.0


def one_per_filter(bands: Iterable[Band]) -> list[Band]:
    """The best band of each filter, in wavelength order. A flavor that covers more filters wins, because a
    color between two flavors measures a source's size as well."""

    def flavor(band: Band) -> tuple:
        return regime(band.filter), band.kind, band.survey, band.dereddened, band.zero_point is None

    def rank(band: Band) -> tuple:
        kind, *details = band.kind.split() or [""]
        return (
            -n_filters[flavor(band)],
            not band.dereddened,
            KIND_ORDER.index(kind) if kind in KIND_ORDER else len(KIND_ORDER),
            len(details),
            band.zero_point is not None,
            list(n_filters).index(flavor(band)),
            "mpro" not in band.column.lower(),  # beside it, WISE's `w1mag` is an aperture magnitude
        )

    bands = list(bands)
    n_filters = Counter(key for key, _ in dict.fromkeys((flavor(band), band.filter) for band in bands))
    best: dict[str, Band] = {}
    for band in sorted(bands, key=rank):
        best.setdefault(band.filter, band)
    return sorted(best.values(), key=lambda band: band.wavelength_um or np.inf)


def default_bands(bands: Iterable[Band], sample: Sample) -> tuple[tuple[str, ...], list[str]]:
    """The columns to make colors from, and notes on the choice."""
    shares = {band: detected_share(band, sample) for band in bands}
    choices = {
        least: one_per_filter(band for band, share in shares.items() if share >= least and share > 0)
        for least in DETECTED_SHARES
    }
    enough = min(MIN_BANDS, len(choices[0.0]))
    least, chosen = next(choice for choice in choices.items() if len(choice[1]) >= enough)
    notes = []
    if least < DETECTED_SHARES[0]:
        if least == 0:  # every further sparse band would cost most of the rows that are left
            densest = sorted(chosen, key=shares.__getitem__, reverse=True)[:MIN_BANDS]
            chosen = [band for band in chosen if band in densest]
        notes.append(
            f"Fewer than {MIN_BANDS} bands are detected in {DETECTED_SHARES[0]:.0%} of the rows, so bands "
            f"detected in as few as {min(shares[band] for band in chosen):.0%} are used."
        )
    filters = {band.filter for band in chosen}
    if sparse := one_per_filter(band for band in shares if band.filter not in filters):
        listed = ", ".join(f"{band.column} ({np.floor(100 * shares[band]):.0f}%)" for band in sparse)
        notes.append(f"Detected in too few rows to be used by default: {listed}.")
    return tuple(band.column for band in chosen), notes
