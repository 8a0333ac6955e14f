"""Which columns of a catalog stand for a model's bands."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..catalog.bands import Band, magnitudes
from ..catalog.catalog import Catalog
from ..catalog.roles import match_band
from ..catalog.table import SourceTable, listed
from ..catalog.values import match_name
from ..errors import SharcError
from ..progress import Progress, silent

BandMap = Mapping[str, str | Band]
"""From a model's band, named by its column or its filter, to a catalog's column or to a band matched earlier."""


def parse_band_map(text: str) -> dict[str, str]:
    """Reads "g=g_mag, r=r_mag"."""
    band_map = {}
    for term in filter(None, map(str.strip, text.split(","))):
        band, _, column = map(str.strip, term.partition("="))
        if not band or not column or band in band_map:
            raise SharcError(f"Cannot read '{term}' in the band map. Name each band once, as in g=g_mag,r=r_mag.")
        band_map[band] = column
    return band_map


def match_bands(wanted: Mapping[str, Band], catalog: Catalog, band_map: BandMap) -> dict[str, Band]:
    """For each band of a model, how to read it from the catalog so that it is dereddened as in training."""
    chosen = {_model_band(name, wanted): choice for name, choice in band_map.items()}
    found = {name: chosen.get(name) or _counterpart(band, catalog) for name, band in wanted.items()}
    if missing := [name for name, choice in found.items() if not choice]:
        raise SharcError(
            f"{catalog.name} has no column for the model's {', '.join(missing)}. "
            f"Its bands are {listed([*catalog.bands]) or 'not recognized'}. Name the columns with "
            f"--map {','.join(f'{name}=COLUMN' for name in missing)}, or train a model on the bands that both have."
        )
    bands = {name: _as_in_training(wanted[name], choice, catalog) for name, choice in found.items()}
    readers: dict[str, str] = {}
    for name, band in bands.items():
        if (other := readers.setdefault(band.column, name)) != name:
            raise SharcError(
                f"Column '{band.column}' of {catalog.name} would stand for both {other} and {name}. "
                "Give each band a column of its own with --map."
            )
    return bands


def read_bands(
    bands: Mapping[str, Band], table: SourceTable, rows: np.ndarray | None = None, progress: Progress = silent
) -> dict[str, np.ndarray]:
    """The magnitudes of `rows`, or of all, under the same names."""
    values = {}
    for done, (name, band) in enumerate(bands.items()):
        progress(done / len(bands), f"Reading {band.column}")
        values[name] = magnitudes(band, lambda column: table.read([column], rows).column(0))
    return values


def band_notes(wanted: Mapping[str, Band], used: Mapping[str, Band]) -> list[str]:
    def columns(corrected_in_training: bool) -> list[str]:
        differing = (name for name, band in wanted.items() if band.corrected != used[name].corrected)
        return [used[name].column for name in differing if wanted[name].corrected == corrected_in_training]

    notes: dict[str, Sequence[str]] = {
        "Bands read under other names: {}.": [
            f"{name} from {band.column}" for name, band in used.items() if band.column != name
        ],
        "The model was trained on dereddened magnitudes, but no extinction was found for {}, so they are used "
        "as they are.": columns(True),
        "The model was trained on magnitudes that were not dereddened, but {} are, and that cannot be undone.": (
            columns(False)
        ),
    }
    return [sentence.format(", ".join(names)) for sentence, names in notes.items() if names]


def _model_band(name: str, wanted: Mapping[str, Band]) -> str:
    if found := match_band(name, wanted):
        return found
    raise SharcError(f"The model has no band '{name}'. Write BAND=COLUMN, where BAND is one of {', '.join(wanted)}.")


def _counterpart(band: Band, catalog: Catalog) -> str:
    """The column of the same name, or else of the same filter and kind, or ""."""
    namesake = match_name(band.column, catalog.table.schema.names) or ""
    if not band.photometric:
        return namesake

    def measurement(other: Band) -> tuple[str, str]:
        return other.filter, other.kind or "model"

    def rank(other: Band) -> tuple[bool, ...]:
        can_be_as_in_training = other.corrected if band.corrected else not other.dereddened
        preferred = other.column in catalog.roles.bands
        return can_be_as_in_training, other.column == namesake, other.survey == band.survey, preferred

    if alike := [other for other in catalog.bands.values() if measurement(other) == measurement(band)]:
        return max(alike, key=rank).column
    # A name alone can deceive: `z` may be a redshift, and Gaia's `Gmag` is not `gmag`.
    is_other_filter = namesake in catalog.bands and catalog.bands[namesake].filter != band.filter
    return "" if is_other_filter or namesake == catalog.roles.redshift else namesake


def _as_in_training(trained: Band, choice: str | Band, catalog: Catalog) -> Band:
    band = catalog.band(choice) if isinstance(choice, str) else choice
    extinction = band.extinction if trained.corrected else None
    return replace(band, extinction=extinction, photometric=band.photometric or trained.photometric)
