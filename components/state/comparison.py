"""A second map beside the main one, and the table that compares projections."""

from typing import NamedTuple

import param

from sharc_viz.columns import Column
from sharc_viz.errors import SharcError
from sharc_viz.progress import part
from sharc_viz.projection.maps import Map
from sharc_viz.projection.methods import comparison_rows
from sharc_viz.projection.quality import Quality
from sharc_viz.projection.recipes import PROJECTIONS
from sharc_viz.projection.trust import shepard_columns

from .classifier import Classifier
from .jobs import Job, Jobs
from .maps import Maps

_NEIGHBORS = 15  # few of the shared rows have a held-out label


class Scored(NamedTuple):
    quality: Quality
    mapped_rows: int
    scored_rows: int


class Comparison(param.Parameterized):
    is_open = param.Boolean(False)
    kind = param.Selector(
        default="LMDS", objects=PROJECTIONS, label="Beside the map", doc="The second map. Both show the same selection."
    )
    map = param.Parameter(None)
    classification = param.Parameter(None)
    shepard = param.Parameter(None, doc="The two columns of the main map's Shepard diagram.")
    table = param.Dict({}, doc="For each projection that was tried, its scores or why it failed.")

    def __init__(self, jobs: Jobs, maps: Maps, classifier: Classifier) -> None:
        super().__init__()
        self._jobs, self._maps, self._classifier = jobs, maps, classifier
        self._scored_for: object = None
        maps.param.watch(self._refresh, "finished")
        classifier.param.watch(self._refresh, ["kind", "voters"])
        self.param.watch(self._refresh, ["is_open", "kind"])

    def _refresh(self, *_: object) -> None:
        main = self._maps.finished
        if main is None or not self.is_open:
            self._jobs.cancel("second map")
            return
        if self._scored_for != (wanted := (main.space, self._maps.settings)):
            self._jobs.cancel("projections")
            self._scored_for, self.table = wanted, {}
        if self.map and self.map.space is not main.space:
            self.param.update(map=None, classification=None)
        names = (self._maps.kind, self.kind)
        recipe = self._maps.recipe(self.kind)
        classify = self._classifier.recipe()

        def work(job: Job) -> tuple[Column, Column]:
            *_, second = recipe(job)
            job.publish(self.param.update, {"map": second, "classification": classify(second)})
            for name, map in zip(names, (main, second), strict=True):
                if name in PROJECTIONS:
                    job.publish(self._enter, name, _score(map))
            return shepard_columns(main)

        self._jobs.start(
            "second map", work, lambda columns: setattr(self, "shepard", columns), f"Projecting with {self.kind}"
        )

    def score(self, names: list[str]) -> None:
        """Add projections to the table. One that fails does not stop the others."""
        if self._maps.finished is None:
            raise SharcError("Wait for the map to finish.")
        recipes = {name: self._maps.recipe(name) for name in names if name not in self.table}

        def work(job: Job) -> None:
            for done, (name, recipe) in enumerate(recipes.items()):
                try:
                    *_, map = recipe(job.reporting_to(part(job, done / len(recipes), (done + 1) / len(recipes))))
                    job.publish(self._enter, name, _score(map))
                except SharcError as error:
                    job.publish(self._enter, name, str(error))

        self._jobs.start("projections", work, message="Projecting")

    def _enter(self, name: str, result: Scored | str) -> None:
        self.table = self.table | {name: result}


def _score(map: Map) -> Scored:
    shared = comparison_rows(map.space)
    # Held-out labels for all, or a guided map would be judged on those that it has seen.
    return Scored(map.quality(held_out_only=True, rows=shared, most_neighbors=_NEIGHBORS), len(map.rows), len(shared))
