"""The catalogs that can be matched, as a table of definitions."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..errors import SharcError

Route = Literal["xmatch", "gaia", "skyserver", "vizier", "file"]
Numbers = Callable[[str], np.ndarray]
"""The values of a counterpart's column, with NaN for missing."""


@dataclass(frozen=True)
class Quantity:
    remote: str  # the column at the service
    label: str
    unit: str = ""
    style: dict[str, Any] = field(default_factory=dict)  # further fields of its Column
    name: str = ""  # ours, after the source's key; by default the remote one
    limit: Literal["stars", "debiased", None] = None  # the rows for which it means something
    derive: Callable[[Numbers], np.ndarray] | None = None
    offered: bool = True  # listed under "Color by" before any match


@dataclass(frozen=True)
class Source:
    key: str
    title: str
    route: Route
    table: str
    quantities: tuple[Quantity, ...] = ()  # none means all of the table's columns
    radius_arcsec: float = 1.0
    id_column: str | None = None
    other_columns: tuple[str, ...] = ()  # needed, and exported, but not plotted
    keep: Callable[[Numbers], np.ndarray] | None = None  # which candidates count
    about_rows: int = 0

    @property
    def remote_columns(self) -> list[str]:
        measured = [quantity.remote for quantity in self.quantities if not quantity.derive]
        return [*filter(None, [self.id_column]), *measured, *self.other_columns]

    def column_name(self, quantity: Quantity) -> str:
        return f"{self.key}_{quantity.name or quantity.remote}"


_FRACTION = {"colormap": "plasma"}
_MAGNITUDE = {"flipped": True}
_TEMPERATURE = {"colormap": "turbo_r", "log": True, "flipped": True}
_ASTROMETRY = {
    "Plx": ("Parallax", "mas"),
    "pmRA": ("Proper motion in RA", "mas/yr"),
    "pmDE": ("Proper motion in Dec", "mas/yr"),
}
_WISE_BANDS = ("W1", "W2", "W3", "W4", "J", "H", "K")

SOURCES = {
    source.key: source
    for source in [
        Source(
            "gaia",
            "Gaia DR3",
            "gaia",
            "I/355/gaiadr3",
            (
                Quantity("Teff", "Effective temperature", "K", _TEMPERATURE, "teff", "stars"),
                Quantity("logg", "Surface gravity log g", "cgs", {"flipped": True}, "logg", "stars"),
                Quantity("GMAG", "Absolute G", "mag", _MAGNITUDE | {"colormap": "plasma_r"}, "abs_g", "stars"),
                *(Quantity(remote, label, unit, offered=False) for remote, (label, unit) in _ASTROMETRY.items()),
            ),
            id_column="Source",
            other_columns=tuple(f"e_{remote}" for remote in _ASTROMETRY),
        ),
        Source(
            "zoo",
            "Galaxy Zoo 1",
            "skyserver",
            "zooSpec",
            (
                Quantity("p_cs_debiased", "Spiral fraction", "", _FRACTION, "spiral", "debiased"),
                Quantity("p_el_debiased", "Elliptical fraction", "", _FRACTION, "elliptical", "debiased"),
                Quantity(
                    "other",
                    "Other fraction",
                    "",
                    _FRACTION,
                    "other",
                    "debiased",
                    derive=lambda zoo: np.clip(1 - zoo("p_cs_debiased") - zoo("p_el_debiased"), 0, 1),
                ),
            ),
            other_columns=("nvote",),
        ),
        Source(
            "chang",
            "Chang et al. 2015",
            "vizier",
            "J/ApJS/219/8",
            (
                Quantity("lmass50", "Log stellar mass", "solMass", name="log_mass"),
                Quantity("lssfr50", "Log specific star formation rate", "1/yr", {"colormap": "turbo_r"}, "log_ssfr"),
                Quantity("lDust50", "Log dust luminosity", "solLum", {"colormap": "magma"}, "log_dust"),
            ),
            about_rows=858_365,
        ),
        Source(
            "sdss",
            "SDSS DR16 redshifts",
            "xmatch",
            "V/154/sdss16",
            (Quantity("zsp", "Spectroscopic redshift", name="redshift"),),
            id_column="objID",
            other_columns=("mode", "f_zsp", "spCl"),
            # The table also holds repeated detections, which may lie nearer than the primary one.
            keep=lambda sdss: (sdss("mode") == 1) & np.isfinite(sdss("zsp")),
        ),
        Source(
            "allwise",
            "AllWISE",
            "xmatch",
            "II/328/allwise",
            tuple(Quantity(f"{band}mag", f"AllWISE {band}", "mag", _MAGNITUDE, offered=False) for band in _WISE_BANDS),
            radius_arcsec=2.0,
            id_column="AllWISE",
            other_columns=tuple(f"e_{band}mag" for band in _WISE_BANDS[:4]),
        ),
    ]
}
_VIZIER_ID = re.compile(r"(?:vizier:)?((?:[IVX]+|B|J)/[\w+./-]+)")


def find_source(name: str | Path) -> Source:
    """A known source by its key, a file, or a VizieR table by its id."""
    text = str(name).strip()
    if isinstance(name, str) and text.lower() in SOURCES:
        return SOURCES[text.lower()]
    if isinstance(name, Path) or Path(text).is_file():
        return Source(_key(Path(text).name.split(".")[0]), Path(text).name, "file", text)
    return vizier_source(text)


def vizier_source(table_id: str) -> Source:
    if not (table := _VIZIER_ID.fullmatch(table_id.strip())):
        raise SharcError(
            f"{table_id!r} is no file, no VizieR table id such as II/246/out, and none of {', '.join(SOURCES)}."
        )
    return Source(_key(table[1]), table[1], "xmatch", table[1])


def _key(name: str) -> str:
    key = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")[:32] or "file"
    return f"{key}_file" if key in SOURCES else key
