"""From a catalog to a model, in one call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..catalog.catalog import Catalog
from ..catalog.colors import ColorSet
from ..catalog.split import hold_out
from ..classify.classifiers import ClassifierSettings
from ..classify.consolidation import consolidation_sets
from ..columns import NO_CATEGORY
from ..errors import SharcError
from ..progress import Progress, part, silent
from ..projection.maps import MapSettings, make_map
from ..projection.network import NetworkSettings, train_networks
from ..projection.space import ColorSpace
from .model import Model, check_consolidation


@dataclass(frozen=True)
class Preset:
    scaling: str
    map: MapSettings
    network: str
    several_sets: bool = False
    stratified: bool = False


PRESETS = {
    "default": Preset("percentile", MapSettings(), "guided"),
    "paper": Preset("minmax", MapSettings(alpha=0.03, k=325, iterations=10), "paper", True, True),
}
MOST_SEED = 2**32 - 1


def train_model(
    catalog: Catalog,
    *,
    preset: str = "default",
    color_sets: Sequence[ColorSet] | None = None,
    classifier: ClassifierSettings | None = None,
    method: str = "majority",
    entropy_limit: float = 0.1,
    guidance: float = 1.0,
    epochs: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """Sharpen, train a network and fit a classifier for each color set. Without labels, the model only places rows."""
    if preset not in PRESETS:
        raise SharcError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
    if not 0 <= seed <= MOST_SEED:
        raise SharcError(f"The seed must lie between 0 and {MOST_SEED:,}, not {seed}.")
    check_consolidation(method, entropy_limit)
    recipe = PRESETS[preset]
    network = NetworkSettings(recipe.network, guidance, epochs)

    sets: Sequence[ColorSet | None] = color_sets or (consolidation_sets(catalog) if recipe.several_sets else [None])
    maps = []
    for index, color_set in enumerate(sets):
        space = ColorSpace(catalog, color_set, scaling=recipe.scaling, seed=seed)
        if recipe.stratified:
            space.held_out = hold_out(catalog.objects, seed, strata=space.codes)
        if network.kind == "guided" and not _has_classes(space):
            network = replace(network, kind="default")
        settings = replace(recipe.map, k=recipe.map.k and min(recipe.map.k, len(space.points) - 1))
        maps.append(make_map(space, settings, part(progress, 0.15 * index / len(sets), 0.15 * (index + 1) / len(sets))))

    trained = train_networks(maps, network, part(progress, 0.15, 0.95))
    progress(0.95, "Scoring the held-out rows")
    return Model.from_networks(trained, classifier, method, entropy_limit)


def _has_classes(space: ColorSpace) -> bool:
    return len(np.setdiff1d(space.training_codes[space.fitted_rows], [NO_CATEGORY])) > 1
