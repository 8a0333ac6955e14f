"""How a model reads a catalog. It is settled once, on a sample, so that every piece of a survey is treated alike."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..catalog.bands import Band
from ..catalog.catalog import Catalog
from ..catalog.table import listed
from ..classify.features import differences
from .band_matching import BandMap, band_notes, match_bands, read_bands

if TYPE_CHECKING:
    from .model import Model

SIMULATED_NOTE = "The model was trained on simulated rows, so its classes and scores say nothing about the sky."
_SAMPLE_ROWS = 20_000
_FEWEST_ROWS_FOR_A_SHIFT = 20
_CALIBRATION_HINT = "Check the bands, and that both catalogs are in AB or both in Vega magnitudes."


@dataclass(frozen=True, eq=False)
class Reading:
    model: "Model"
    matched: dict[str, Band]  # the catalog's, for each of the model's
    notes: tuple[str, ...] = ()
    is_shifted: bool = False  # the colors as a whole, so that no row is classified

    @property
    def bands(self) -> dict[str, str]:
        """The column that is used for each of the model's bands."""
        return {name: band.column for name, band in self.matched.items()}

    @classmethod
    def of(
        cls, model: "Model", catalog: Catalog, band_map: BandMap | None = None, trust_shifted: bool = False
    ) -> "Reading":
        matched = match_bands(model.bands, catalog, band_map or {})
        matched = model.trees.as_in_training(matched) if model.trees else matched
        rows = np.sort(np.random.default_rng(0).choice(len(catalog), min(_SAMPLE_ROWS, len(catalog)), replace=False))
        magnitudes = read_bands(matched, catalog.table, rows)
        complete = np.logical_and.reduce([np.isfinite(values) for values in magnitudes.values()])
        counts = dict[str, np.ndarray]()
        outside = np.zeros(np.count_nonzero(complete), bool)
        for part in model.parts:
            colors = differences(part.color_set.colors, magnitudes)[complete]
            counts |= dict(zip(part.color_set.names, part.coverage.counts(colors).T, strict=True))
            outside |= part.coverage.outside(colors).any(axis=1)

        def named(kind: int, more_than: float) -> str:
            ranked = sorted(counts, key=lambda name: -counts[name][kind])
            return listed([name for name in ranked if counts[name][kind] > more_than], at_most=8)

        warnings, half = [], len(outside) / 2
        if np.count_nonzero(outside) > half:
            worst = max(count[0] for count in counts.values())
            warnings.append(f"Most rows lie far outside the training colors, above all in {named(0, worst / 2)}.")
        sides = {side: names for side, names in [("bluer", named(1, half)), ("redder", named(2, half))] if names}
        if is_shifted := len(outside) >= _FEWEST_ROWS_FOR_A_SHIFT and bool(sides):
            shifts = "; and ".join(f"{side} than any training class in {names}" for side, names in sides.items())
            outcome = (
                ""
                if trust_shifted
                else " No row is classified; if they were chosen for such colors, use `sharc-viz apply --trust-shifted`."
            )
            warnings.append(f"The colors are shifted as a whole: most rows are {shifts}.{outcome}")
        notes = [
            *[SIMULATED_NOTE] * model.simulated,
            *["The model was trained without classes, so it only places rows on its map."] * (not model.classes),
            *[" ".join([*warnings, _CALIBRATION_HINT])] * bool(warnings),
            *band_notes(model.bands, matched),
        ]
        return cls(model, matched, tuple(notes), is_shifted and not trust_shifted)
