"""What a selection is: its class, its spectrum, and the colors that set it apart."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..catalog.catalog import Catalog
from ..charts import Chart, Series
from ..classify.scores import Share
from ..columns import NO_CATEGORY, Column
from ..palette import NO_VALUE
from ..projection.space import ColorSpace
from .cuts import Cuts, best_cuts

SELECTED_COLOR = "#4c78d0"
_SAMPLE_ROWS = 4000
_TELLING_COLORS = 3


class ClassScore(NamedTuple):
    name: str
    purity: Share
    completeness: Share
    test_rows: int  # held-out labeled rows in the selection


class Contrast(NamedTuple):
    color: str
    median: float
    median_of_rest: float


class Typical(NamedTuple):
    column: Column
    percentiles: np.ndarray  # 16, 50 and 84
    known_share: float


@dataclass(frozen=True, eq=False)
class Summary:
    score: ClassScore | None
    sed: Chart | None
    contrasts: list[Contrast]
    typical: list[Typical]
    cuts: Cuts | None


def summarize(space: ColorSpace, mask: np.ndarray, columns: Iterable[Column] = ()) -> Summary:
    """Describe the rows of a mask against the rest of the map. `columns` get their typical values."""
    random, selected = np.random.default_rng(0), mask[space.fitted_rows]
    inside, outside = (random.permutation(np.flatnonzero(side))[:_SAMPLE_ROWS] for side in (selected, ~selected))
    typical = []
    for column in columns:
        if len(values := column.values[mask & column.known]):
            typical.append(Typical(column, np.percentile(values, [16, 50, 84]), len(values) / mask.sum()))
    groups = {
        "Selected": (space.fitted_rows[inside], SELECTED_COLOR),
        "The rest": (space.fitted_rows[outside], NO_VALUE),
    }
    return Summary(
        _class_score(space, mask),
        sed_chart(space, groups),
        _contrasts(space, inside, outside),
        typical,
        best_cuts(space, mask),
    )


def _class_score(space: ColorSpace, mask: np.ndarray) -> ClassScore | None:
    """For the commonest class among the selection's training rows, from the held-out rows."""
    training, test = (codes[mask & (codes != NO_CATEGORY)] for codes in (space.training_codes, space.test_codes))
    if not len(training) or not len(test):
        return None
    code = np.bincount(training).argmax()
    hits = np.count_nonzero(test == code)
    return ClassScore(
        space.classes[code],
        Share.of(hits, len(test)),
        Share.of(hits, np.count_nonzero(space.test_codes == code)),
        len(test),
    )


def _contrasts(space: ColorSpace, inside: np.ndarray, outside: np.ndarray) -> list[Contrast]:
    """The colors in which the fewest other sources fall within the selection's range."""
    if not len(inside) or not len(outside):
        return []
    (low, median, high) = np.percentile(space.colors[inside], [10, 50, 90], axis=0)
    rest = space.colors[outside]
    overlap = ((rest >= low) & (rest <= high)).mean(axis=0)
    names, rest_median = space.color_set.names, np.median(rest, axis=0)
    return [
        Contrast(names[color], median[color], rest_median[color]) for color in np.argsort(overlap)[:_TELLING_COLORS]
    ]


def sed_chart(space: ColorSpace, groups: dict[str, tuple[np.ndarray, str]]) -> Chart | None:
    """The median shape of each group's spectrum, given its rows and color, with the range of the middle 68%."""
    catalog = space.catalog
    bands = _sed_bands(catalog, space.color_set.bands)
    if len(bands) < 2:
        return None
    series, reference = [], len(bands) // 2
    for name, (rows, color) in groups.items():
        magnitudes = np.array([catalog.magnitudes(band)[rows] for band in bands.values()])
        shapes = (magnitudes - magnitudes[reference])[:, np.isfinite(magnitudes).all(axis=0)]
        if shapes.size:
            low, median, high = np.percentile(shapes, [16, 50, 84], axis=1)
            series.append(
                Series(name, np.array(list(bands)), median, color, "marked", (low, high) if len(rows) > 1 else None)
            )
    zero = catalog.band(list(bands.values())[reference]).filter
    return Chart("Wavelength (µm)", f"Magnitude relative to {zero}", tuple(series[::-1]), log_x=True, flipped_y=True)


def _sed_bands(catalog: Catalog, used: tuple[str, ...]) -> dict[float, str]:
    """One column for each wavelength: the default bands if they are all mapped, else those that are."""
    columns = catalog.roles.bands if set(catalog.roles.bands) <= set(used) else used
    wavelengths = {catalog.band(column).wavelength_um: column for column in columns[::-1]}
    return {wavelength: wavelengths[wavelength] for wavelength in sorted(filter(None, wavelengths))}
