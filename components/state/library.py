"""Catalogs and their color spaces, shared by all tabs: they are read-only, and can be large."""

import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from threading import RLock, Thread
from typing import Any
from weakref import WeakValueDictionary

from sharc_viz.catalog.catalog import Catalog, read_catalog
from sharc_viz.catalog.color_choice import color_sets
from sharc_viz.catalog.colors import ColorSet
from sharc_viz.catalog.simulated import simulated_catalog
from sharc_viz.errors import SharcError
from sharc_viz.projection.scaling import DEFAULT_SCALING
from sharc_viz.projection.space import ColorSpace

_READ_AHEAD_KEPT_S = 60
_in_use: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_loading = RLock()


def shared_catalog(paths: tuple[Path, ...], options: dict[str, Any]) -> Catalog:
    """The catalog in the files as they are now. No files mean the simulated sample."""
    versions = tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.exists())
    key = paths, versions, repr({name: value for name, value in options.items() if value not in (None, False)})
    return _shared(key, lambda: read_catalog(paths, **options) if paths else simulated_catalog())


def shared_space(catalog: Catalog, color_set: ColorSet | None, scaling: str) -> ColorSpace:
    color_set = color_set or color_sets(catalog)[0]
    return _shared((id(catalog), color_set, scaling), lambda: ColorSpace(catalog, color_set, scaling=scaling))


def read_ahead(paths: tuple[Path, ...], options: dict[str, Any]) -> None:
    """Load what the first tab will ask for, while the browser starts."""

    def load() -> None:
        with suppress(SharcError):  # the tab meets the same error, and shows it
            _kept = shared_space(shared_catalog(paths, options), None, DEFAULT_SCALING)
            time.sleep(_READ_AHEAD_KEPT_S)

    Thread(target=load, name="read ahead", daemon=True).start()


def _shared(key: Hashable, load: Callable[[], Any]) -> Any:
    if (found := _in_use.get(key)) is not None:
        return found
    with _loading:
        if (found := _in_use.get(key)) is None:
            found = _in_use[key] = load()
        return found
