"""Classifiers on several color sets, joined into one verdict."""

from dataclasses import replace

import param

from sharc_viz.catalog.color_choice import parse_colors
from sharc_viz.catalog.colors import ColorSet
from sharc_viz.classify.classification import Classification
from sharc_viz.classify.consolidation import METHOD_NAMES, Consolidation, consolidation_sets
from sharc_viz.errors import SharcError
from sharc_viz.progress import part
from sharc_viz.projection.maps import make_map
from sharc_viz.projection.network import TrainedNetwork, train_networks
from sharc_viz.projection.recipes import NETWORK_KINDS
from sharc_viz.projection.space import ColorSpace

from .atlas import Atlas
from .classifier import Classifier
from .data import Data
from .display import Display
from .jobs import Job, Jobs
from .maps import Maps
from .shelf import Shelf

_GROUP = "Consolidation"


class Consolidator(param.Parameterized):
    sets = param.String(
        label="Color sets", doc="One set in each line, as name: u-g, g-r, … Each gets a map and a classifier."
    )
    method = param.Selector(
        default="majority",
        objects={name: method for method, name in METHOD_NAMES.items()},
        label="Method",
        doc="Trust the surest classifier, demand that all agree, or let them vote; the undecided sources are outliers.",
    )
    entropy_limit = param.Number(
        0.1,
        bounds=(0, 1.1),
        step=0.01,
        label="Entropy limit (nats)",
        doc="A source is an outlier if even the surest vote is less sure than this.",
    )
    result = param.Parameter(None)

    def __init__(
        self, jobs: Jobs, data: Data, shelf: Shelf, atlas: Atlas, maps: Maps, classifier: Classifier, display: Display
    ) -> None:
        super().__init__()
        self._jobs = jobs
        self._data = data
        self._shelf = shelf
        self._atlas = atlas
        self._maps, self._classifier, self._display = maps, classifier, display
        self.networks: list[TrainedNetwork] = []
        data.param.watch(self._start_over, "space")
        self.param.watch(self._rejoin, ["method", "entropy_limit"])

    def _start_over(self, *_: object) -> None:
        self._jobs.cancel("consolidate")
        self._jobs.cancel("rejoin")
        self._shelf.put(_GROUP, [])
        self.networks, self.result = [], None
        try:
            offered = consolidation_sets(self._data.catalog, self._data.space.color_set)
        except SharcError:
            offered = ()
        self.sets = "\n".join(f"{color_set.name}: {color_set.text}" for color_set in offered)

    def _parse_sets(self) -> list[ColorSet]:
        lines = [line.split(":", 1) for line in self.sets.splitlines() if line.strip()]
        if len(lines) < 2:
            raise SharcError("Consolidation needs at least two color sets. Type one in each line.")
        return [
            parse_colors(parts[-1], self._data.catalog, parts[0].strip() if parts[1:] else f"Set {number}")
            for number, parts in enumerate(lines, 1)
        ]

    def run(self) -> None:
        """Classify each set on a sharpened map or, while a network's map is shown, on a network of that kind."""
        main = self._data.require_space()
        color_sets = self._parse_sets()
        classify = self._classifier.recipe()
        network = self._atlas.network_settings(self._maps.kind) if self._maps.kind in NETWORK_KINDS else None

        def work(job: Job) -> tuple[list[Classification], list[TrainedNetwork]]:
            share = (0.2 if network else 1) / len(color_sets)
            maps = []
            for done, color_set in enumerate(color_sets):
                space = ColorSpace(main.catalog, color_set, scaling=main.scaling_method, within=main.within)
                maps.append(make_map(space, None, part(job, done * share, (done + 1) * share, f"{color_set.name}: ")))
            trained = train_networks(maps, network, part(job, 0.2, 1)) if network else []
            classifications = [classify(map) for map in [network.map for network in trained] or maps]
            if None in classifications:
                raise SharcError(
                    f"{main.catalog.name} has fewer than two labeled classes, so there is nothing to consolidate."
                )
            return list(filter(None, classifications)), trained

        def done(found: tuple[list[Classification], list[TrainedNetwork]]) -> None:
            self.networks = found[1]
            self._join(Consolidation(tuple(found[0]), self.method, self.entropy_limit))
            self._display.color_by = "consolidated_class"

        self._jobs.start("consolidate", work, done, "Consolidating")

    def _rejoin(self, *_: object) -> None:
        if self.result:
            self._join(replace(self.result, method=self.method, entropy_limit=self.entropy_limit))

    def _join(self, consolidation: Consolidation) -> None:
        def done(_: object) -> None:
            self._shelf.add(_GROUP, [consolidation.column])
            self.result = consolidation

        self._jobs.start("rejoin", lambda _: (consolidation.column, consolidation.scores), done)
