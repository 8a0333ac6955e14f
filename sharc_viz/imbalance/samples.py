"""The rows of an experiment: cut, and then split, before anything is fitted or resampled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..catalog.bands import Band
from ..catalog.catalog import Catalog
from ..catalog.colors import MAX_VALUE
from ..catalog.split import hold_out
from ..columns import NO_CATEGORY
from ..errors import SharcError
from ..model.band_matching import read_bands
from .presets import measurement_cuts, preset_bands, repeated_positions


@dataclass(frozen=True, eq=False)
class Sample:
    """The labeled rows that have every band, so that all classifiers can be scored on the same ones."""

    bands: tuple[Band, ...]
    classes: tuple[str, ...]
    magnitudes: dict[str, np.ndarray]  # this and the next three are aligned with the catalog
    codes: np.ndarray
    kept: np.ndarray
    held_out: np.ndarray
    removed: dict[str, int | None]  # each row under its first reason; None for a cut whose column is missing
    keeps_limits: bool  # whether upper limits count as values
    trained_on: str
    simulated: bool

    @property
    def training_rows(self) -> np.ndarray:
        return np.flatnonzero(self.kept & ~self.held_out)

    @property
    def test_rows(self) -> np.ndarray:
        return np.flatnonzero(self.kept & self.held_out)

    def magnitudes_of(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {band: values[rows] for band, values in self.magnitudes.items()}

    @property
    def notes(self) -> list[str]:
        """What was left out, in sentences."""
        return [
            f"Not checked, for lack of the column: {reason}."
            if count is None
            else f"{count:,} rows left out: {reason}."
            for reason, count in self.removed.items()
            if count != 0
        ]

    @classmethod
    def of(
        cls,
        catalog: Catalog,
        bands: Sequence[str] | None = None,
        *,
        preset: str | None = None,
        held_out: np.ndarray | None = None,
        stratified: bool = True,
        seed: int = 0,
    ) -> "Sample":
        """A preset brings its own bands. `held_out` is a mask of the catalog that takes the place of a new split."""
        if catalog.labels is None or len(catalog.classes) < 2:
            raise SharcError(f"{catalog.name} has fewer than two classes. Name the column that holds them (--label).")
        chosen = preset_bands(preset, catalog) if preset else map(catalog.band, bands or catalog.roles.bands)
        by_column = {band.column: band for band in chosen}
        if len(by_column) < 2:
            raise SharcError(f"{catalog.name} gives fewer than two bands. Name the columns to use (--bands a,b,c).")
        magnitudes, codes = read_bands(by_column, catalog.table), catalog.labels.values

        kept, removed = np.ones(len(catalog), bool), dict[str, int | None]()

        def cut(reason: str, lost: np.ndarray | None) -> None:
            removed[reason] = None if lost is None else int(np.count_nonzero(kept & lost))
            if lost is not None:
                kept[lost] = False

        cut("there is no label", codes == NO_CATEGORY)
        for reason, lost in measurement_cuts(catalog) if preset else ():
            cut(reason, lost)
        for column, values in magnitudes.items():
            cut(f"{column} is missing", ~(np.abs(values) < MAX_VALUE))
        if preset:
            cut("the position is repeated", repeated_positions(catalog, kept))

        if held_out is None:
            held_out = np.zeros(len(catalog), bool)
            held_out[kept] = hold_out(catalog.objects[kept], seed, strata=codes[kept] if stratified else None)
        classes, origin = tuple(catalog.classes), (catalog.name, catalog.simulated)
        sample = cls(
            tuple(by_column.values()), classes, magnitudes, codes, kept, held_out, removed, bool(preset), *origin
        )
        if len(np.unique(codes[sample.training_rows])) < 2 or not len(sample.test_rows):
            advice = (
                f"{catalog.name} has too few labeled rows with every band. Choose more rows, or fewer bands (--bands)."
            )
            raise SharcError(" ".join([advice, *sample.notes]))
        return sample
