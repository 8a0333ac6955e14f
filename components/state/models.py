"""Saving a model, and applying one to the open catalog."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import param

from sharc_viz.classify.decision_map import Decisions
from sharc_viz.errors import SharcError
from sharc_viz.model.model import Model
from sharc_viz.model.prediction import Prediction
from sharc_viz.projection.maps import Map, MapSettings
from sharc_viz.projection.recipes import map_recipe
from sharc_viz.selection.selection import Steps, leaves

from .atlas import MODEL_MAP, Atlas
from .classifier import Classifier
from .consolidator import Consolidator
from .data import Data
from .display import Display
from .jobs import Jobs
from .maps import Maps
from .selections import Selections

MODEL_SUFFIX = ".sharc"


class Models(param.Parameterized):
    model = param.Parameter(None, doc="It outlasts the catalog, so that it can be applied to the next one.")
    title = param.String("")
    band_map = param.Dict({}, doc="The columns that the user chose for the model's bands.")
    prediction = param.Parameter(None)

    def __init__(
        self,
        jobs: Jobs,
        data: Data,
        atlas: Atlas,
        maps: Maps,
        classifier: Classifier,
        display: Display,
        consolidator: Consolidator,
        selections: Selections,
    ) -> None:
        super().__init__()
        self._jobs = jobs
        self._data = data
        self._atlas = atlas
        self._maps = maps
        self._classifier, self._display, self._consolidator = classifier, display, consolidator
        self._selections = selections
        self.decisions: Decisions | None = None
        data.param.watch(self._forget_prediction, "space")

    def _forget_prediction(self, *_: object) -> None:
        self._jobs.cancel("apply")
        self.param.update(prediction=None, band_map={})

    def recipe(self) -> Callable[[], Model]:
        """How to make a model of the latest network, or of the consolidated ones if they are of its kind."""
        latest, consolidator, classifier = self._atlas.network, self._consolidator, self._classifier.settings
        if latest is None:
            raise SharcError("A model places new sources with a network. Train one first.")
        regions = self.regions()
        method = consolidator.method
        limit = consolidator.entropy_limit
        networks = (
            consolidator.networks
            if consolidator.networks and consolidator.networks[0].settings == latest.settings
            else []
        )
        # The first network gives the model its map, which must be the one that the regions were drawn on.
        others = [each for each in networks if each.map.space.color_set.colors != latest.map.space.color_set.colors]
        networks = [latest, *others] if regions or not networks else networks
        return lambda: replace(Model.from_networks(networks, classifier, method, limit), regions=regions)

    def regions(self) -> dict[str, Steps]:
        """The named selections that were drawn on the latest network's map alone: they travel with its model."""
        recipe = self._atlas.network and map_recipe(self._atlas.network.map)
        drawn = {each.name: each.selection.steps for each in self._selections.named if each.selection.steps}
        return {
            name: steps
            for name, steps in drawn.items()
            if recipe and all(leaf.get("map") == recipe for leaf in leaves(steps))
        }

    def keep(self, model: Model, title: str) -> None:
        self.param.update(model=model, title=title, band_map={}, prediction=None)

    def open(self, path: Path) -> None:
        def done(model: Model) -> None:
            self.keep(model, path.name)
            self.apply()

        self._jobs.start("apply", lambda _: Model.load(self._data.folders.checked(path)), done, f"Reading {path.name}")

    def map_band(self, band: str, column: str) -> None:
        self.band_map = {name: chosen for name, chosen in (self.band_map | {band: column}).items() if chosen}
        self.apply()

    def apply(self) -> None:
        model, space, band_map = self.model, self._data.require_space(), self.band_map

        def done(prediction: Prediction) -> None:
            self.prediction = prediction
            first = model.members[0] if model.members and model.classes else None
            self.decisions = Decisions(first.classifier, first.classes, first.positions) if first else None
            # Trees have no map of their own, so their classes go on the one that is shown.
            positions = (prediction.positions if model.members else self._maps.shown.positions).copy()
            if space.within is not None:
                positions[~space.within] = np.nan
            self._atlas.model_map = Map(space, positions, MODEL_MAP, MapSettings(), guidance=0)
            self._classifier.model_columns = prediction.columns[2:]  # after the coordinates
            self._selections.adopt(prediction.memberships)
            self._maps.show(MODEL_MAP)
            self._display.color_by = "pred_class"
            if prediction.notes:
                self._jobs.tell(" ".join(prediction.notes))

        self._jobs.start(
            "apply", lambda job: model.predict(space.catalog, band_map, job), done, f"Applying {self.title}"
        )
