"""Every kind of map, by name. The slow ones are kept until the colors change."""

from collections.abc import Callable, Iterator

import param

from sharc_viz.memo import Memo
from sharc_viz.projection.maps import Map, MapSettings, make_map, map_frames
from sharc_viz.projection.network import NetworkSettings, TrainedNetwork, train_networks
from sharc_viz.projection.recipes import NETWORK_KINDS, OTHER_METHODS, named_map, settings_for

from .data import Data
from .jobs import Job

MODEL_MAP = "Model"

Recipe = Callable[[Job], Iterator[Map]]
"""Yields frames, and last the finished map."""


class Atlas(param.Parameterized):
    guidance = param.Number(
        1.0,
        bounds=(0, 5),
        step=0.1,
        label="Guidance",
        doc="How hard the training labels pull classes apart: more classifies better, and keeps distances less well.",
    )
    losses = param.Parameter(None, doc="The curves of the network that is training, or was last asked for.")
    network = param.Parameter(None, doc="The network that was last asked for, once it is trained.")

    def __init__(self, data: Data) -> None:
        super().__init__()
        self._data = data
        self.model_map: Map | None = None
        self._forget()
        data.param.watch(self._forget, "space")

    def _forget(self, *_: object) -> None:
        self._maps: Memo[Map] = Memo(len(OTHER_METHODS))
        self._networks: Memo[TrainedNetwork] = Memo(4)
        self.model_map = None
        self.param.update(losses=None, network=None)

    def network_settings(self, name: str) -> NetworkSettings:
        kind = NETWORK_KINDS[name]
        return NetworkSettings(kind, round(self.guidance, 3)) if kind == "guided" else NetworkSettings(kind)

    def remember(self, trained: TrainedNetwork) -> None:
        self._networks.get((trained.target.settings, trained.settings), lambda: trained)
        self.param.update(losses=trained.losses, network=trained)

    def recipe(self, name: str, settings: MapSettings) -> Recipe:
        """How to make a map of the present colors, in a job."""
        space = self._data.space
        maps = self._maps
        networks = self._networks
        model_map = self.model_map
        if name == MODEL_MAP and model_map:
            return lambda job: iter([model_map])
        if name in NETWORK_KINDS:
            wanted = self.network_settings(name)

            def train(job: Job) -> TrainedNetwork:
                job.publish(setattr, self, "network", None)
                target = make_map(space, settings, job)
                return train_networks(
                    [target],
                    wanted,
                    job,
                    lambda losses: job.publish_sometimes(setattr, self, "losses", losses, interval_s=1.5),
                )[0]

            def learned(job: Job) -> Iterator[Map]:
                trained = networks.get((settings, wanted), lambda: train(job))
                yield trained.map
                job.publish(self.param.update, {"losses": trained.losses, "network": trained})

            return learned
        settings = settings_for(name, settings)
        if name in OTHER_METHODS:
            return lambda job: iter(
                [maps.get((name, settings), lambda: named_map(space, name, settings, progress=job))]
            )
        return lambda job: map_frames(space, settings, job)
