"""The paper's pipeline, run once on a catalog: all that the sections of a report show."""

from dataclasses import dataclass, field, replace

from ..catalog.catalog import Catalog
from ..classify.classification import Classification, classify_map
from ..classify.consolidation import PUBLISHED_SETS, consolidation_sets
from ..crossmatch.result import Match
from ..errors import SharcError
from ..progress import Progress, part, silent
from ..projection.maps import Map, MapSettings, make_map
from ..projection.network import NetworkSettings, TrainedNetwork, train_networks
from ..projection.space import ColorSpace

PRESETS = ("default", "paper")
_PAPER_ALPHA, _PAPER_K = 0.03, 325


@dataclass(frozen=True, eq=False)
class Study:
    plain: Map  # of the first color set
    networks: tuple[TrainedNetwork, ...]  # one for each color set
    classifications: tuple[Classification, ...]  # of the networks' maps; none without labels
    is_cpz: bool  # so the published values apply
    matches: dict[str, Match] = field(default_factory=dict)

    @property
    def catalog(self) -> Catalog:
        return self.plain.space.catalog

    @property
    def sharpened(self) -> Map:
        return self.networks[0].target


def run_study(
    catalog: Catalog, preset: str = "default", epochs: int | None = None, progress: Progress = silent
) -> Study:
    """The paper preset takes the paper's scaling, sharpening and network. CPz always gets the first two."""
    if preset not in PRESETS:
        raise SharcError(f"There is no preset {preset!r}. Choose {' or '.join(PRESETS)}.")
    network_settings = NetworkSettings(preset, epochs=epochs)
    sets = consolidation_sets(catalog)
    is_cpz = not catalog.simulated and tuple(color_set.name for color_set in sets) == PUBLISHED_SETS
    as_published = is_cpz or preset == "paper"
    if len(catalog.classes) < 2:
        sets = sets[:1]  # the others serve only the vote

    maps = []
    for index, color_set in enumerate(sets):
        space = ColorSpace(catalog, color_set, scaling="minmax" if as_published else "percentile")
        settings = MapSettings(_PAPER_ALPHA, min(_PAPER_K, len(space) - 1)) if as_published else MapSettings()
        stage = part(progress, 0.15 * index / len(sets), 0.15 * (index + 1) / len(sets), f"{color_set.name}: ")
        maps.append(make_map(space, settings, stage))
    networks = train_networks(maps, network_settings, part(progress, 0.15, 1))
    return Study(
        make_map(maps[0].space, replace(maps[0].settings, iterations=0)),
        tuple(networks),
        tuple(filter(None, (classify_map(trained.map) for trained in networks))),
        is_cpz,
    )
