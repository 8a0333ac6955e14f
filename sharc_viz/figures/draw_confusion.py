"""A confusion matrix on Matplotlib axes."""

import numpy as np
from matplotlib.axes import Axes

from ..classify.consolidation import OUTLIER
from ..classify.scores import Scores

_MOST_ROOMY_CLASSES = 5  # with more, a cell has room for its count alone
_MOST_NUMBERED_CLASSES = 12


def draw_confusion(axes: Axes, scores: Scores) -> None:
    """Cells are shaded by their share of the true class. Outliers get a column if there are any."""
    counts = scores.confusion if scores.confusion[:, -1].any() else scores.confusion[:, :-1]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    rows, columns = counts.shape
    roomy = rows <= _MOST_ROOMY_CLASSES
    axes.pcolormesh(range(columns), range(rows), shares, cmap="Blues", vmin=0, vmax=1.15, edgecolor="white", lw=0.8)
    if rows <= _MOST_NUMBERED_CLASSES:
        for (row, column), count in np.ndenumerate(counts):
            text = f"{count:,}\n{shares[row, column]:.1%}" if roomy else str(count)
            color = "white" if shares[row, column] > 0.65 else "black"
            axes.text(column, row, text, ha="center", va="center", color=color, size=8 if roomy else 5)

    names = (*scores.classes, OUTLIER)
    crowded = not roomy or max(map(len, names)) * columns > 36
    axes.set_xticks(range(columns), names[:columns], rotation=90 * crowded)
    axes.set_yticks(range(rows), names[:rows], rotation=90 * (not crowded), va="center")
    axes.set(xlabel="Predicted class", ylabel="True class", aspect="equal", frame_on=False)
    axes.tick_params(length=0, labelsize=8 if roomy else 6)
    axes.invert_yaxis()
