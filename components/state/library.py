"""Catalogs and their color spaces, shared by all tabs: they are read-only, and can be large."""

from collections.abc import Callable, Hashable
from pathlib import Path
from threading import RLock
from typing import Any
from weakref import WeakValueDictionary

from sharc_viz.catalog.catalog import Catalog, read_catalog
from sharc_viz.catalog.colors import ColorSet, color_sets
from sharc_viz.catalog.simulated import simulated_catalog
from sharc_viz.projection.space import ColorSpace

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


def _shared(key: Hashable, load: Callable[[], Any]) -> Any:
    if (found := _in_use.get(key)) is not None:
        return found
    with _loading:
        if (found := _in_use.get(key)) is None:
            found = _in_use[key] = load()
        return found
