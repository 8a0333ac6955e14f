"""Resamplers against classifiers, all scored on the same real, untouched rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from itertools import product
from time import perf_counter

import numpy as np

from ..catalog.catalog import Catalog
from ..charts import Chart, Series
from ..classify.classification import most_likely
from ..classify.features import check_feature_kind
from ..classify.scores import Scores
from ..classify.tree_libraries import LIBRARIES
from ..classify.trees import ROUNDS, TREE_NAMES, tree_kind
from ..errors import SharcError
from ..model.tree_member import TreeMember
from ..palette import category_colors
from ..progress import Progress, part, silent
from ..worker import Send, WorkerDied, run_in_worker
from .fitting import Training
from .presets import PRESET_NAMES
from .resampling import RESAMPLER_NAMES, Rows, resampler_key
from .samples import Sample

MAP = "map"  # the classifier of the run that scores the map
_MOST_CURVE_POINTS = 300
_SEEDS = 2**32

Curve = tuple[np.ndarray, np.ndarray]
"""Recall and precision, as the threshold falls."""


@dataclass(frozen=True)
class Experiment:
    resamplers: tuple[str, ...]
    classifiers: tuple[str, ...]
    features: str = "magnitudes"
    preset: str | None = None
    stratified: bool = True
    seed: int = 0
    rounds: int = ROUNDS

    def __post_init__(self) -> None:
        object.__setattr__(self, "resamplers", tuple(dict.fromkeys(map(resampler_key, self.resamplers))))
        object.__setattr__(self, "classifiers", tuple(dict.fromkeys(map(tree_kind, self.classifiers))))
        check_feature_kind(self.features)
        if not self.resamplers or not self.classifiers:
            raise SharcError("Choose at least one resampler, which may be 'none', and one classifier.")
        if self.preset and self.preset not in PRESET_NAMES:
            raise SharcError(f"There is no preset {self.preset!r}. Choose from {', '.join(PRESET_NAMES)}.")
        if not 0 <= self.seed < _SEEDS:
            raise SharcError(f"The seed must lie between 0 and {_SEEDS - 1:,}, not {self.seed}.")

    def sample(
        self, catalog: Catalog, bands: Sequence[str] | None = None, held_out: np.ndarray | None = None
    ) -> Sample:
        """The rows that `compare` uses, with the count of those that each cut removes."""
        return Sample.of(
            catalog, bands, preset=self.preset, held_out=held_out, stratified=self.stratified, seed=self.seed
        )


@dataclass(frozen=True, eq=False)
class Run:
    resampler: str
    classifier: str
    scores: Scores | None = None
    seconds: float = 0.0  # to resample and to fit; the resampling counts in every run that shares it
    error: str | None = None
    curves: dict[str, Curve] = field(default_factory=dict)  # for each class that has held-out rows
    fitted: TreeMember | None = None

    @property
    def title(self) -> str:
        if self.classifier == MAP:
            return "Map classifier"
        return TREE_NAMES[self.classifier] + f", {RESAMPLER_NAMES[self.resampler]}" * (self.resampler != "none")


def compare(
    catalog: Catalog,
    experiment: Experiment,
    *,
    bands: Sequence[str] | None = None,
    held_out: np.ndarray | None = None,
    map_probabilities: np.ndarray | None = None,
    progress: Progress = silent,
    on_run: Callable[[Run], None] | None = None,
) -> list[Run]:
    """Run every resampler with every classifier, in a worker. `on_run` is given each run as it ends.

    `map_probabilities`, of catalog rows by classes, add a first run. Its classifier must not have seen `held_out`.
    """
    progress(0, "Splitting the rows")
    sample, runs = experiment.sample(catalog, bands, held_out), []
    pending = list(product(experiment.resamplers, experiment.classifiers))
    total = len(pending)

    def finished(run: Run) -> None:
        runs.append(run)
        if run.classifier != MAP:
            del pending[0]
        if on_run:
            on_run(run)

    if map_probabilities is not None:
        finished(_scored("none", MAP, map_probabilities[sample.test_rows], sample))
    while pending:
        remaining = part(progress, 1 - len(pending) / total, 1)
        try:
            run_in_worker(_run_all, sample, experiment, tuple(pending), progress=remaining, receive=finished)
        except WorkerDied as error:
            if pending:  # a new worker takes the others
                finished(Run(*pending[0], error=str(error)))
    return runs


def _run_all(
    sample: Sample, experiment: Experiment, pairs: Sequence[tuple[str, str]], progress: Progress, send: Send
) -> None:
    training = Training(sample, experiment.features, experiment.seed, experiment.rounds)
    tested = sample.magnitudes_of(sample.test_rows)

    @lru_cache(1)
    def resampled(resampler: str) -> tuple[list[Rows], float]:
        if resampler != "none":
            import_module(".samplers", __package__)  # imports stay off the clock
        start = perf_counter()
        return training.resampled(resampler), perf_counter() - start

    for done, (resampler, classifier) in enumerate(pairs):
        progress(done / len(pairs), Run(resampler, classifier).title)
        try:
            stages, resampling_s = resampled(resampler)
            import_module(LIBRARIES[classifier].module)
            start = perf_counter()
            fitted = training.fit(classifier, resampler, stages)
            seconds = resampling_s + perf_counter() - start
            run = _scored(resampler, classifier, fitted.votes(tested), sample, seconds, fitted)
        except Exception as error:
            run = Run(resampler, classifier, error=str(error) or type(error).__name__)
        send(run)


def _scored(
    resampler: str,
    classifier: str,
    probabilities: np.ndarray,
    sample: Sample,
    seconds: float = 0.0,
    fitted: TreeMember | None = None,
) -> Run:
    true = sample.codes[sample.test_rows]
    curves = {sample.classes[code]: precision_recall(true == code, probabilities[:, code]) for code in np.unique(true)}
    scores = Scores.of(true, most_likely(probabilities), sample.classes)
    return Run(resampler, classifier, scores, seconds, curves=curves, fitted=fitted)


def precision_recall(is_member: np.ndarray, probability: np.ndarray) -> Curve:
    """A member without a probability is never found. Long curves are thinned to even steps of recall."""
    known = np.flatnonzero(~np.isnan(probability))
    _, level = np.unique(-probability[known], return_inverse=True)
    found = np.bincount(level, is_member[known]).cumsum()
    called = np.bincount(level).cumsum()
    if len(found) > _MOST_CURVE_POINTS:
        shown = np.unique(np.searchsorted(found, np.linspace(0, found[-1], _MOST_CURVE_POINTS)))
        found, called = found[shown], called[shown]
    return found / np.count_nonzero(is_member), found / called


def curve_chart(runs: Sequence[Run], class_name: str, *, short_names: bool = False) -> Chart:
    """The precision-recall curves of one class. The map's is dashed. Short names leave out the resampler."""
    drawn = [run for run in runs if class_name in run.curves]
    names = tuple(TREE_NAMES.get(run.classifier, "Map") if short_names else run.title for run in drawn)
    series = (
        Series(name, *run.curves[class_name], color, "dashed" if run.classifier == MAP else "line")
        for run, name, color in zip(drawn, names, category_colors(names), strict=True)
    )
    return Chart(f"Completeness (recall) of {class_name}", f"Purity (precision) of {class_name}", tuple(series))
