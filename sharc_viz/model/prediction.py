"""A model's verdict on the rows of a catalog. That on a row never depends on the other rows."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from ..catalog.colors import MAX_VALUE
from ..catalog.table import SourceTable
from ..classify.classification import most_likely, prediction_columns
from ..classify.consolidation import consolidate, consolidated_probabilities
from ..classify.features import differences
from ..columns import NO_CATEGORY, Column, Exportable
from ..parallel import THREADS
from ..progress import Progress, part, silent
from ..selection.regions import inside_regions
from ..selection.selection import Membership
from .band_matching import read_bands
from .reading import Reading

FLAGS = {
    "missing_band": "lack a band",
    "outside_training": "lie far outside the training colors",
    "outlier": "are outliers, on which the classifiers disagree or are unsure",
    "shifted_colors": "belong to a catalog whose colors are shifted as a whole",
}
MISSING, OUTSIDE, OUTLIER, SHIFTED = range(len(FLAGS))
_BLOCK_ROWS = 65_536


@dataclass(frozen=True, eq=False)
class Prediction:
    """Each array has one entry per row. A flagged row has no class, unless boosted trees can do without its missing band."""

    reading: Reading
    positions: np.ndarray  # on the first member's map
    probabilities: np.ndarray
    codes: np.ndarray
    flags: np.ndarray

    @property
    def bands(self) -> dict[str, str]:
        return self.reading.bands

    @cached_property
    def columns(self) -> list[Column]:
        model = self.reading.model
        title = model.members[0].recipe.get("title", "Map") if model.members else "Map"
        classes = model.classes
        x, y = np.ascontiguousarray(self.positions.T)
        columns = [Column("map_x", x, f"{title} 1"), Column("map_y", y, f"{title} 2")]
        if classes:
            _, *probabilities = prediction_columns(self.probabilities, classes)
            columns += [Column("pred_class", self.codes, "Predicted class", categories=classes), *probabilities]
        columns.append(Column("flag", self.flags, "Why there is no class", categories=tuple(FLAGS)))
        if model.simulated:  # CSV has no header to say so in
            columns.append(Column("model_trained_on", np.zeros_like(self.flags), categories=("simulated rows",)))
        return columns

    @cached_property
    def memberships(self) -> list[Membership]:
        """For each of the model's regions, the rows in it. One far outside the training colors is in none."""
        trusted = ~np.isin(self.flags, [OUTSIDE, SHIFTED])
        return [
            Membership(name, inside_regions(self.positions, steps) & trusted)
            for name, steps in self.reading.model.regions.items()
        ]

    @property
    def exported(self) -> list[Exportable]:
        return [*self.columns, *self.memberships]

    @property
    def class_counts(self) -> dict[str, int]:
        return {name: int(np.count_nonzero(self.codes == code)) for code, name in enumerate(self.reading.model.classes)}

    @property
    def flag_counts(self) -> dict[str, int]:
        return {name: int(np.count_nonzero(self.flags == code)) for code, name in enumerate(FLAGS)}

    @cached_property
    def notes(self) -> list[str]:
        """What a user should know before trusting the result, in sentences."""
        return [*self.reading.notes, *flag_notes(self.flag_counts, len(self.flags))]


def flag_notes(counts: Mapping[str, int], rows: int) -> list[str]:
    return [
        f"{counts[flag]:,} of {rows:,} rows {meaning} (flag {flag})."
        for flag, meaning in FLAGS.items()
        if counts.get(flag)
    ]


def predict(
    reading: Reading, table: SourceTable, progress: Progress = silent, rows: np.ndarray | None = None
) -> Prediction:
    """The verdict on `rows`, or on all."""
    values = read_bands(reading.matched, table, rows, part(progress, 0, 0.1))
    count = table.n_rows if rows is None else len(rows)
    result = Prediction(
        reading,
        positions=np.full((count, 2), np.nan, np.float32),
        probabilities=np.full((count, len(reading.model.classes)), np.nan, np.float32),
        codes=np.full(count, NO_CATEGORY, np.int8),
        flags=np.full(count, MISSING, np.int8),
    )

    def fill(start: int) -> None:
        progress(0.1 + 0.9 * start / count, f"Classifying row {start + 1:,} of {count:,}")
        _fill(result, start, {name: band[start : start + _BLOCK_ROWS] for name, band in values.items()})

    for member in reading.model.members if reading.model.classes and not reading.model.trees else ():
        _ = member.classifier  # fitted once, before the threads need it
    # A block for each core: most steps are not matrix products, which alone would use them all.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(fill, range(0, count, _BLOCK_ROWS)))
    return result


def _fill(result: Prediction, start: int, values: Mapping[str, np.ndarray]) -> None:
    model = result.reading.model
    complete = np.logical_and.reduce([np.abs(band) < MAX_VALUE for band in values.values()])
    rows = start + np.arange(len(complete))
    colors = [differences(each.color_set.colors, values) for each in model.parts]
    outside = np.logical_or.reduce(
        [each.coverage.outside(seen).any(axis=1) for each, seen in zip(model.parts, colors, strict=True)]
    )
    maps = [member.network(seen[complete]) for member, seen in zip(model.members, colors, strict=False)]
    if maps:
        result.positions[rows[complete]] = maps[0]
    result.flags[rows] = np.select(
        [~complete, outside], [MISSING, OUTSIDE], SHIFTED if result.reading.is_shifted else NO_CATEGORY
    )
    if result.reading.is_shifted or not model.classes:
        return
    if model.trees:
        votes = model.trees.votes(values)[~outside]
        result.probabilities[rows[~outside]] = votes
        result.codes[rows[~outside]] = most_likely(votes)
    elif (inside := ~outside[complete]).any():
        votes = np.array(
            [
                member.classifier.probabilities(positions[inside])
                for member, positions in zip(model.members, maps, strict=True)
            ]
        )
        codes = consolidate(votes, model.method, model.entropy_limit)
        rows = rows[complete][inside]
        result.probabilities[rows] = consolidated_probabilities(votes, model.method)
        result.codes[rows] = codes
        result.flags[rows[codes == NO_CATEGORY]] = OUTLIER
