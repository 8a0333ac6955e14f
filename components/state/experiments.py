"""Resamplers against classifiers, beside the map's classifier."""

import numpy as np
import param

from sharc_viz.catalog.split import hold_out
from sharc_viz.classify.classification import most_likely
from sharc_viz.classify.trees import TREE_NAMES
from sharc_viz.columns import NO_CATEGORY, Column
from sharc_viz.errors import SharcError
from sharc_viz.imbalance.experiments import Experiment, Run, compare
from sharc_viz.imbalance.resampling import RESAMPLER_NAMES
from sharc_viz.projection.maps import make_map
from sharc_viz.projection.space import ColorSpace

from .classifier import Classifier
from .data import Data
from .display import Display
from .jobs import Job, Jobs
from .maps import Maps
from .shelf import Shelf

FEATURES = {"Magnitudes": "magnitudes", "Colors": "colors", "Both": "both"}
_GROUP = "Trees"


class Experiments(param.Parameterized):
    resamplers = param.ListSelector(
        ["none", "smote", "undersample"], objects={name: key for key, name in RESAMPLER_NAMES.items()}
    )
    classifiers = param.ListSelector(["forest", "lightgbm"], objects={name: key for key, name in TREE_NAMES.items()})
    features = param.Selector(objects=FEATURES, label="Features", doc="What the classifiers see; Wen used magnitudes.")
    preset = param.Selector(
        objects={"As mapped": "", "Wen's sample 1": "wen1", "Wen's sample 2": "wen2"},
        label="Bands",
        doc="The bands of the map, or Wen's 12 or 9 bands with her cuts, for a downloaded SDSS sample.",
    )
    stratified = param.Selector(
        objects={"Random": False, "Stratified": True},
        label="Split",
        doc="Hold out the map's random fifth, or a fifth of each class.",
    )
    runs = param.List([])
    chosen = param.Parameter(None, doc="The run that colors the map.")

    def __init__(
        self, jobs: Jobs, data: Data, shelf: Shelf, maps: Maps, classifier: Classifier, display: Display
    ) -> None:
        super().__init__()
        self._jobs = jobs
        self._data = data
        self._shelf = shelf
        self._maps = maps
        self._classifier, self._display = classifier, display
        self._predicted: np.ndarray | None = None
        data.param.watch(self._forget, "catalog")
        classifier.param.watch(self._offer, "result")

    def _forget(self, *_: object) -> None:
        self._jobs.cancel("experiments")
        self._jobs.cancel("trees")
        self._shelf.put(_GROUP, [])
        self.param.update(runs=[], chosen=None)

    def run(self) -> None:
        space = self._data.require_space()
        on_map = self._classifier.result
        classify = self._classifier.recipe()
        settings = self._maps.settings
        if not (self.resamplers and self.classifiers):
            raise SharcError("Tick at least one resampler and one classifier.")
        experiment = Experiment(
            tuple(self.resamplers), tuple(self.classifiers), self.features, self.preset or None, self.stratified
        )
        self._forget()

        def work(job: Job) -> list[Run]:
            split, classification = space, on_map
            if experiment.stratified:  # the map's classifier has seen some of those rows, and is fitted again
                split = ColorSpace(space.catalog, space.color_set, scaling=space.scaling_method)
                split.held_out = hold_out(space.catalog.objects, strata=space.codes)
                classification = classify(make_map(split, settings, job))
            return compare(
                space.catalog,
                experiment,
                bands=None if experiment.preset else space.color_set.bands,
                held_out=split.held_out,
                map_probabilities=classification and classification.probabilities,
                progress=job,
                on_run=lambda run: job.publish(lambda: setattr(self, "runs", [*self.runs, run])),
            )

        self._jobs.start("experiments", work, message="Comparing")

    def choose(self, run: Run) -> None:
        """Color the map by where a run disagrees with the map's classifier."""
        catalog, fitted = self._data.catalog, run.fitted
        if fitted is None:
            return

        def done(predicted: np.ndarray) -> None:
            self._predicted, self.chosen = predicted, run
            self._offer()
            self._display.color_by = "trees_disagree" if self._classifier.result else "trees_class"

        self._jobs.start("trees", lambda _: most_likely(fitted.probabilities(catalog)), done, "Classifying")

    def _offer(self, *_: object) -> None:
        if self.chosen is None or self._predicted is None:
            return
        title, classes, on_map = TREE_NAMES[self.chosen.classifier], self._data.space.classes, self._classifier.result
        columns = [Column("trees_class", self._predicted, f"Class by {title}", categories=classes)]
        if on_map:
            differing = np.where(self._predicted == on_map.predicted, np.int8(NO_CATEGORY), self._predicted)
            columns.append(
                Column(
                    "trees_disagree",
                    differing,
                    f"Class by {title}, where the map's differs",
                    categories=classes,
                    blank="They agree",
                )
            )
        self._shelf.add(_GROUP, columns)
