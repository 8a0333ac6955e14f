"""What the trees see of a row: its magnitudes, its colors, or both."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..catalog.catalog import Catalog
from ..catalog.colors import MAX_VALUE, Color, ColorSet
from ..errors import SharcError

FEATURE_KINDS = {"magnitudes": "Magnitudes", "colors": "Colors", "both": "Colors and magnitudes"}
_WIDEST_COLOR_BANDS = 6  # every pair of seven bands, and no flood of pairs from fifty


@dataclass(frozen=True)
class FeatureSet:
    bands: tuple[str, ...]  # columns, in order of wavelength
    kind: str = "both"

    def __post_init__(self) -> None:
        object.__setattr__(self, "bands", tuple(dict.fromkeys(self.bands)))
        check_feature_kind(self.kind)
        if not self.terms:
            raise SharcError(
                f"Too few bands for {FEATURE_KINDS[self.kind].lower()}: {', '.join(self.bands) or 'none recognized'}. "
                "Name the columns to use as bands (--bands a,b,c)."
            )

    @property
    def colors(self) -> ColorSet:
        """The colors of the bands, whether or not they are features."""
        pairs = (
            (blue, red)
            for after, blue in enumerate(self.bands, start=1)
            for red in self.bands[after : after + _WIDEST_COLOR_BANDS]
        )
        return ColorSet("Colors", tuple(pairs))

    @property
    def terms(self) -> tuple[Color, ...]:
        """For each feature, a band and the band to subtract from it, if any."""
        magnitudes = tuple((band, None) for band in self.bands)
        colors = self.colors.colors
        return {"magnitudes": magnitudes, "colors": colors, "both": magnitudes + colors}[self.kind]

    @property
    def needs(self) -> np.ndarray:
        """A mask of bands by features: which features are lost with a band."""
        return np.array([[band in term for term in self.terms] for band in self.bands])

    def values(self, magnitudes: Mapping[str, np.ndarray]) -> np.ndarray:
        """Rows by features, with NaN where a band lacks."""
        return differences(self.terms, {band: magnitudes[band] for band in self.bands})

    def of(self, catalog: Catalog, rows: np.ndarray | None = None) -> np.ndarray:
        return self.values(
            {band: catalog.magnitudes(band)[slice(None) if rows is None else rows] for band in self.bands}
        )


def differences(terms: tuple[Color, ...], magnitudes: Mapping[str, np.ndarray]) -> np.ndarray:
    """Rows by terms, in float32."""
    known = {band: np.where(np.abs(values) < MAX_VALUE, values, np.nan) for band, values in magnitudes.items()}
    table = np.empty((len(terms), len(next(iter(known.values())))), np.float32).T  # filled column by column
    for index, (first, second) in enumerate(terms):
        table[:, index] = known[first] - known[second] if second else known[first]
    return table


def check_feature_kind(kind: str) -> None:
    if kind not in FEATURE_KINDS:
        raise SharcError(f"There are no features {kind!r}. Choose from {', '.join(FEATURE_KINDS)}.")
