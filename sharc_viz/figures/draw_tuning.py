"""A tuning's heat map on Matplotlib axes."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from ..projection.tuning import Tuning
from .paper import WIDTHS_MM, journal_figure


def save_tuning(
    tuning: Tuning,
    path: Path | str,
    *,
    width_mm: float = WIDTHS_MM["one column"],
    simulated: bool = False,
    overwrite: bool = False,
) -> None:
    with journal_figure(path, width_mm, 0.75, simulated=simulated, overwrite=overwrite) as figure:
        draw_tuning(figure.add_subplot(), tuning)


def draw_tuning(axes: Axes, tuning: Tuning) -> None:
    """Cells that were not tried stay blank, and a star marks the best."""
    heat, best = tuning.heat_map(), tuning.best.settings
    scores = np.full((len(heat.ks), len(heat.alphas)), np.nan)
    for (alpha, k), trial in heat.cells.items():
        scores[heat.ks.index(k), heat.alphas.index(alpha)] = trial.score
    image = axes.imshow(scores, cmap="viridis", origin="lower", aspect="auto", interpolation="none")
    axes.figure.colorbar(image, ax=axes, label="Distribution consistency")
    axes.plot(heat.alphas.index(best.alpha), heat.ks.index(best.k), "k*")
    axes.set_xticks(range(len(heat.alphas)), [f"{alpha:.2g}" for alpha in heat.alphas], rotation=60)
    axes.set_yticks(range(len(heat.ks)), map(str, heat.ks))
    axes.set(xlabel="Step length α", ylabel="Neighbors k")
    axes.set_title(f"Best: T = {best.iterations}, landmark ratio {best.landmark_ratio:g}")
    axes.tick_params(length=0)
