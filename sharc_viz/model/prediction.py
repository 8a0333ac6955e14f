"""A model's verdict on the rows of a catalog. That on a row never depends on the other rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..catalog.bands import Band, magnitudes
from ..catalog.catalog import Catalog
from ..catalog.colors import MAX_VALUE, ColorSet
from ..catalog.table import listed
from ..classify.classification import prediction_columns
from ..classify.consolidation import consolidate, consolidated_probabilities
from ..columns import NO_CATEGORY, Column, Exportable
from ..progress import Progress
from ..selection.regions import inside_regions
from ..selection.selection import Membership
from .band_matching import band_notes

if TYPE_CHECKING:
    from .model import Model

FLAGS = {
    "missing_band": "lack a band",
    "outside_training": "lie far outside the training colors",
    "outlier": "are outliers, on which the classifiers disagree or are unsure",
}
MISSING, OUTSIDE, OUTLIER = range(len(FLAGS))
SIMULATED_NOTE = "The model was trained on simulated rows, so its classes and scores say nothing about the sky."
_BLOCK_ROWS = 100_000
_FEWEST_ROWS_FOR_A_SHIFT = 20
_CALIBRATION_HINT = "Check the bands, and that both catalogs are in AB or both in Vega magnitudes."


@dataclass(frozen=True, eq=False)
class Prediction:
    """Each array has one entry per row. A flagged row has no class."""

    model: "Model"
    matched: dict[str, Band]  # as the band map of further chunks of a file, it has them all read alike
    positions: np.ndarray  # on the first member's map
    probabilities: np.ndarray
    codes: np.ndarray
    flags: np.ndarray
    color_counts: list[np.ndarray]  # each member's `Coverage.counts`, which add up over chunks

    @property
    def bands(self) -> dict[str, str]:
        """The column that was used for each of the model's bands."""
        return {name: band.column for name, band in self.matched.items()}

    @cached_property
    def columns(self) -> list[Column]:
        title, classes = self.model.members[0].recipe.get("title", "Map"), self.model.classes
        x, y = np.ascontiguousarray(self.positions.T)
        columns = [Column("map_x", x, f"{title} 1"), Column("map_y", y, f"{title} 2")]
        if classes:
            _, *probabilities = prediction_columns(self.probabilities, classes)
            columns += [Column("pred_class", self.codes, "Predicted class", categories=classes), *probabilities]
        columns.append(Column("flag", self.flags, "Why there is no class", categories=tuple(FLAGS)))
        if self.model.simulated:  # CSV has no header to say so in
            columns.append(Column("model_trained_on", np.zeros_like(self.flags), categories=("simulated rows",)))
        return columns

    @cached_property
    def memberships(self) -> list[Membership]:
        """For each of the model's regions, the rows in it. One far outside the training colors is in none."""
        trusted = self.flags != OUTSIDE
        return [
            Membership(name, inside_regions(self.positions, steps) & trusted)
            for name, steps in self.model.regions.items()
        ]

    @property
    def exported(self) -> list[Exportable]:
        return [*self.columns, *self.memberships]

    @property
    def class_counts(self) -> dict[str, int]:
        return {name: int(np.count_nonzero(self.codes == code)) for code, name in enumerate(self.model.classes)}

    @property
    def flag_counts(self) -> dict[str, int]:
        return {name: int(np.count_nonzero(self.flags == code)) for code, name in enumerate(FLAGS)}

    @cached_property
    def notes(self) -> list[str]:
        """What a user should know before trusting the result, in sentences."""
        notes = [SIMULATED_NOTE] if self.model.simulated else []
        if not self.model.classes:
            notes.append("The model was trained without classes, so it only places rows on its map.")
        flagged = [
            f"{count:,} of {len(self.flags):,} rows {FLAGS[flag]} (flag {flag})."
            for flag, count in self.flag_counts.items()
            if count
        ]
        return [*notes, *self._color_warnings(), *band_notes(self.model.bands, self.matched), *flagged]

    def _color_warnings(self) -> list[str]:
        complete = np.count_nonzero(self.flags != MISSING)
        counts = {
            name: column
            for member, table in zip(self.model.members, self.color_counts, strict=True)
            for name, column in zip(member.color_set.names, table.T, strict=True)
        }

        def colors(row: int, more_than: float) -> str:
            ranked = sorted(counts, key=lambda name: -counts[name][row])
            return listed([name for name in ranked if counts[name][row] > more_than], at_most=8)

        warnings = []
        if np.count_nonzero(self.flags == OUTSIDE) > complete / 2:
            worst = max(outside for outside, _, _ in counts.values())
            warnings.append(f"Most rows lie far outside the training colors, above all in {colors(0, worst / 2)}.")
        sides = {"bluer": colors(1, complete / 2), "redder": colors(2, complete / 2)}
        if complete >= _FEWEST_ROWS_FOR_A_SHIFT and any(sides.values()):
            shifts = "; and ".join(
                f"{side} than any training class in {names}" for side, names in sides.items() if names
            )
            warnings.append(
                f"The colors are shifted as a whole, so do not trust even the unflagged rows: most are {shifts}."
            )
        return [" ".join([*warnings, _CALIBRATION_HINT])] if warnings else []


def predict(
    model: "Model", catalog: Catalog, matched: dict[str, Band], progress: Progress, rows: np.ndarray | None = None
) -> Prediction:
    """The verdict on `rows`, or on all."""
    values = {}
    for done, (name, band) in enumerate(matched.items()):
        progress(0.1 * done / len(matched), f"Reading {band.column}")
        values[name] = magnitudes(band, lambda column: catalog.table.read([column], rows).column(0))
    count = len(catalog if rows is None else rows)
    complete = np.flatnonzero(np.logical_and.reduce([np.abs(band) < MAX_VALUE for band in values.values()]))
    result = Prediction(
        model,
        matched,
        positions=np.full((count, 2), np.nan, np.float32),
        probabilities=np.full((count, len(model.classes)), np.nan, np.float32),
        codes=np.full(count, NO_CATEGORY, np.int8),
        flags=np.full(count, MISSING, np.int8),
        color_counts=[np.zeros((3, len(member.color_set.colors)), np.int64) for member in model.members],
    )
    for start in range(0, len(complete), _BLOCK_ROWS):
        progress(0.1 + 0.9 * start / len(complete), f"Classifying row {start + 1:,} of {len(complete):,}")
        block = complete[start : start + _BLOCK_ROWS]
        _fill(result, block, {name: band[block] for name, band in values.items()})
    return result


def _fill(result: Prediction, rows: np.ndarray, values: Mapping[str, np.ndarray]) -> None:
    model, inside, maps = result.model, np.ones(len(rows), bool), []
    for member, counts in zip(model.members, result.color_counts, strict=True):
        colors = _colors(member.color_set, values)
        counts += member.coverage.counts(colors)
        inside &= ~member.coverage.outside(colors).any(axis=1)
        maps.append(member.network(colors))
    result.positions[rows] = maps[0]
    result.flags[rows] = np.where(inside, NO_CATEGORY, OUTSIDE)
    if model.classes and inside.any():
        pairs = zip(model.members, maps, strict=True)
        votes = np.array([member.classifier.probabilities(positions[inside]) for member, positions in pairs])
        codes, rows = consolidate(votes, model.method, model.entropy_limit), rows[inside]
        result.probabilities[rows] = consolidated_probabilities(votes, model.method)
        result.codes[rows] = codes
        result.flags[rows[codes == NO_CATEGORY]] = OUTLIER


def _colors(color_set: ColorSet, values: Mapping[str, np.ndarray]) -> np.ndarray:
    colors = [values[first] - values[second] if second else values[first] for first, second in color_set.colors]
    return np.array(colors, np.float32).T
