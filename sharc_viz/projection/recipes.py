"""Maps by name, and the plain values from which one can be made again."""

from dataclasses import asdict, replace
from typing import Any

from ..errors import SharcError
from ..progress import Progress, silent
from .maps import Map, MapSettings, make_map
from .methods import METHODS, project
from .network import NETWORK_TITLES, NetworkSettings, train_networks
from .space import ColorSpace

NETWORK_KINDS = {title: kind for kind, title in NETWORK_TITLES.items()}
SHARPENED = "Sharpened "
OTHER_METHODS = [prefix + method for method in METHODS for prefix in ("", SHARPENED)]
PROJECTIONS = ["LMDS", "SLMDS", *NETWORK_KINDS, *OTHER_METHODS]


def settings_for(name: str, settings: MapSettings) -> MapSettings:
    """Without the sharpening, for a map that has none."""
    is_sharpened = name == "SLMDS" or name in NETWORK_KINDS or name.startswith(SHARPENED)
    return settings if is_sharpened else replace(settings, alpha=None, k=None, iterations=0)


def named_map(
    space: ColorSpace,
    name: str,
    settings: MapSettings | None = None,
    guidance: float = 1.0,
    progress: Progress = silent,
) -> Map:
    """Any of `PROJECTIONS`, such as "SLMDS", "Class-guided NNP" or "Sharpened UMAP"."""
    if name not in PROJECTIONS:
        raise SharcError(f"There is no map called {name!r}. Choose from {', '.join(PROJECTIONS)}.")
    settings = settings_for(name, settings or MapSettings())
    if name in OTHER_METHODS:
        return project(space, name.removeprefix(SHARPENED), settings, progress)
    linear = make_map(space, settings, progress)
    return (
        train_networks([linear], NetworkSettings(NETWORK_KINDS[name], guidance), progress)[0].map
        if name in NETWORK_KINDS
        else linear
    )


def map_recipe(map: Map, *, any_rows: bool = False) -> dict[str, Any] | None:
    """What `ColorSpace` and `named_map` need. None for a saved model's map and, unless `any_rows`, one of chosen rows."""
    space = map.space
    if (space.within is not None and not any_rows) or map.title not in PROJECTIONS:
        return None
    return {
        "colors": space.color_set.text,
        "scaling": space.scaling_method,
        "seed": space.seed,
        "name": map.title,
        "settings": asdict(map.settings),
        "guidance": map.guidance,
    }
