"""The search for the settings that separate the classes best, judged on training labels alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..columns import NO_CATEGORY
from ..errors import SharcError
from ..progress import Progress, silent
from .linear import choose_landmarks, landmark_map
from .maps import MapSettings, metric_neighbors
from .methods import space_sample
from .quality import class_separation
from .sharpening import Sharpening
from .space import ColorSpace

MOST_TUNING_ROWS = 10_000
PRESETS = ("default", "paper")
_DEFAULTS = MapSettings()
_ALPHA_FACTORS = 2 ** (np.arange(-4, 5) / 2)
_K_FACTORS = 2 ** (np.arange(-3, 4) / 2)
_MOST_CELLS = 24

Cell = tuple[float, int]  # alpha and k


@dataclass(frozen=True)
class Trial:
    """The settings are for the whole fitted catalog; the score is the sample's distribution consistency."""

    settings: MapSettings
    score: float


@dataclass(frozen=True)
class HeatMap:
    """The best trial of each visited cell, over the iterations and the landmark ratio."""

    alphas: tuple[float, ...]
    ks: tuple[int, ...]
    cells: dict[Cell, Trial]


@dataclass(frozen=True)
class Tuning:
    alphas: tuple[float, ...]
    ks: tuple[int, ...]
    default_score: float
    unsharpened_score: float
    sample_rows: int  # how many
    trials: tuple[Trial, ...] = ()

    @property
    def best(self) -> Trial:
        """The first of equals, so the default wins a tie."""
        return max(self.trials, key=lambda trial: trial.score)

    def heat_map(self) -> HeatMap:
        cells: dict[Cell, Trial] = {}
        for trial in sorted(self.trials, key=lambda trial: -trial.score):
            cells.setdefault(_cell(trial), trial)
        return HeatMap(self.alphas, self.ks, cells)


def tune(
    space: ColorSpace,
    preset: str = "default",
    progress: Progress = silent,
    on_trial: Callable[[Tuning], None] | None = None,
    *,
    landmark_ratios: Sequence[float] | None = None,
) -> Tuning:
    """Search alpha, k, the iterations and the landmark ratio. `on_trial` gets the results so far, cell by cell.

    The default goes from coarse to fine around the default settings; "paper" tries the paper's whole grid.
    """
    if preset not in PRESETS:
        raise SharcError(f"There is no tuning preset called {preset!r}. Choose {' or '.join(PRESETS)}.")
    progress(0, "Tuning")
    sample = _Sample(space, rescale_metric=preset != "paper")
    search = _paper_grid if preset == "paper" else _coarse_to_fine
    for fraction, tuning in search(sample, landmark_ratios):
        if on_trial:
            on_trial(tuning)
        progress(fraction, f"Tuning: {len(tuning.trials):,} tried, best {tuning.best.score:.3f}")
    return tuning


class _Sample:
    """Scores settings on a sample of the fitted rows, and keeps what settings have in common."""

    def __init__(self, space: ColorSpace, *, rescale_metric: bool) -> None:
        chosen = space_sample(space, MOST_TUNING_ROWS)
        self.points, self.codes = space.points[chosen], space.training_codes[space.fitted_rows[chosen]]
        self.seed, self.fitted_count = space.seed, len(space.points)
        labeled = self.codes[self.codes != NO_CATEGORY]
        if len(np.unique(labeled)) < 2:
            raise SharcError(
                f"{space.catalog.name}: tuning needs training labels of at least two classes, and its sample of "
                f"{len(chosen):,} rows has fewer. Choose the column that holds the classes (--label)."
            )
        # A hundred neighbors reach farther in a sample, and would favor islands too coarse for the whole catalog.
        share = len(chosen) / self.fitted_count if rescale_metric else 1
        self._metric_k = max(1, round(share * metric_neighbors(round(len(labeled) / share))))
        self._first_searches: dict[int, Sharpening] = {}
        whole = Sharpening(space.points)
        self.default: Cell = whole.alpha, whole.k

    def sharpening(self, cell: Cell) -> Sharpening:
        """k is a count, so the same neighborhoods hold fewer rows of the sample."""
        k = int(np.clip(round(cell[1] * len(self.points) / self.fitted_count), 1, len(self.points) - 1))
        if k not in self._first_searches:
            self._first_searches[k] = Sharpening(self.points, k=k)
        return self._first_searches[k].with_alpha(cell[0])

    def score(self, points: np.ndarray, landmark_ratio: float = _DEFAULTS.landmark_ratio) -> float:
        linear = landmark_map(points[choose_landmarks(len(points), landmark_ratio, self.seed)])
        return class_separation(linear(points), self.codes, self._metric_k)[0] or 0.0

    def untried(self, alphas: Sequence[float], ks: Sequence[int]) -> Tuning:
        """A tuning with no trials yet, on the `ks` that the catalog has rows for."""
        possible = sorted({min(k, self.fitted_count - 1) for k in ks})
        default_score = self.score(self.sharpening(self.default).snapshot(_DEFAULTS.iterations))
        return Tuning(tuple(alphas), tuple(possible), default_score, self.score(self.points), len(self.points))

    def visit(self, tuning: Tuning, cell: Cell, iterations: Sequence[int], ratios: Sequence[float]) -> Tuning:
        """`tuning` with more trials, all from the snapshots of one run."""
        sharpening = self.sharpening(cell)
        trials = (
            Trial(MapSettings(*cell, steps, ratio), self.score(sharpening.snapshot(steps), ratio))
            for steps, ratio in product(iterations, ratios)
        )
        return replace(tuning, trials=(*tuning.trials, *trials))


def _paper_grid(sample: _Sample, ratios: Sequence[float] | None) -> Iterator[tuple[float, Tuning]]:
    ks = [round(k * sample.fitted_count / len(sample.points)) for k in range(25, 326, 50)]
    tuning = sample.untried([step / 200 for step in range(1, 13)], ks)
    cells = list(product(tuning.alphas, tuning.ks))
    for done, cell in enumerate(cells, 1):
        tuning = sample.visit(tuning, cell, (10, 15, 20), ratios or [step / 200 for step in range(1, 21)])
        yield done / len(cells), tuning


def _coarse_to_fine(sample: _Sample, ratios: Sequence[float] | None) -> Iterator[tuple[float, Tuning]]:
    """Nine far-apart cells, then the neighbors of the best until it stays, then its landmark ratio."""
    alpha, k = sample.default
    tuning = sample.untried(sorted({*(alpha * _ALPHA_FACTORS).tolist()}), [round(k * f) for f in _K_FACTORS.tolist()])
    first_ratio, *other_ratios = ratios or (_DEFAULTS.landmark_ratio, 0.01, 0.02, 0.04, 0.16, 0.32)
    coarse = _around(tuning, sample.default, alpha_stride=3, k_stride=2)
    for done in range(1, _MOST_CELLS + 1):
        visited = tuning.heat_map().cells
        wanted = coarse + (_around(tuning, _cell(tuning.best)) if visited else [])
        if not (cell := next((cell for cell in wanted if cell not in visited), None)):
            break
        tuning = sample.visit(tuning, cell, (_DEFAULTS.iterations, 5, 15, 20), [first_ratio])
        yield done / (_MOST_CELLS + 1), tuning
    yield 1, sample.visit(tuning, _cell(tuning.best), [tuning.best.settings.iterations], other_ratios)


def _around(tuning: Tuning, cell: Cell, alpha_stride: int = 1, k_stride: int = 1) -> list[Cell]:
    """`cell` first, then the up to eight around it."""
    column, row = tuning.alphas.index(cell[0]), tuning.ks.index(cell[1])
    return [
        (tuning.alphas[i], tuning.ks[j])
        for i, j in product(
            (column, column + alpha_stride, column - alpha_stride), (row, row + k_stride, row - k_stride)
        )
        if 0 <= i < len(tuning.alphas) and 0 <= j < len(tuning.ks)
    ]


def _cell(trial: Trial) -> Cell:
    return trial.settings.alpha, trial.settings.k  # type: ignore[return-value]
