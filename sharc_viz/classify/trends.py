"""Scores in bins of magnitude or redshift."""

import numpy as np

from ..charts import Chart, Series
from ..columns import NO_CATEGORY
from ..errors import SharcError
from ..palette import category_colors
from .scores import Share

FEWEST_BIN_ROWS = 10
_BINS = 12


def score_trend(
    true: np.ndarray,
    predicted: np.ndarray,
    classes: tuple[str, ...],
    along: np.ndarray,
    title: str,
    measure: str = "completeness",
) -> Chart:
    """Each class's completeness or purity in bins of `along`, with 95% intervals.

    The arrays are aligned. Rows whose true class is -1 are skipped, so pass the held-out labels alone; a
    prediction of -1 is an outlier. Each class has bins of its own, as stars and quasars share no redshifts.
    """
    counted_by = {"completeness": true, "purity": predicted}
    if measure not in counted_by:
        raise SharcError(f"There is no score {measure!r}. Choose from {', '.join(counted_by)}.")
    known = (true != NO_CATEGORY) & np.isfinite(along)
    curves = []
    for code, (name, color) in enumerate(zip(classes, category_colors(classes), strict=True)):
        rows = np.flatnonzero(known & (counted_by[measure] == code))
        if bins := _filled_bins(along[rows]):
            hits = true[rows] == predicted[rows]
            share, low, high = np.transpose([Share.of(hits[members].sum(), len(members)) for members in bins])
            centers = np.array([np.median(along[rows[members]]) for members in bins])
            curves.append(Series(name, centers, share, color, "marked", (low, high)))
    return Chart(title, measure.capitalize(), tuple(curves))


def _filled_bins(values: np.ndarray) -> list[np.ndarray]:
    """The indices in each bin of equal width that holds enough values. Wild values stay out."""
    if len(values) < FEWEST_BIN_ROWS:
        return []
    low = np.percentile(values, 0.5, method="lower")
    high = np.percentile(values, 99.5, method="higher")
    count = int(np.clip(len(values) // (3 * FEWEST_BIN_ROWS), 1, _BINS))
    index = np.digitize(values, np.linspace(low, high, count + 1)[1:-1])
    bins = [np.flatnonzero((index == each) & (values >= low) & (values <= high)) for each in range(count)]
    return [members for members in bins if len(members) >= FEWEST_BIN_ROWS]
