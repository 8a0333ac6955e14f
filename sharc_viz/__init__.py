"""See, explain and classify stars, galaxies and quasars in color space."""

from importlib import import_module
from importlib.metadata import version
from typing import Any

__version__ = version("sharc-viz")

# Names load on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "Catalog": "catalog.catalog",
    "read_catalog": "catalog.catalog",
    "simulated_catalog": "catalog.simulated",
    "sharpen": "projection.sharpening",
    "Sharpener": "projection.estimators",
    "LandmarkMDS": "projection.estimators",
    "projection_quality": "projection.quality",
    "consolidate": "classify.consolidation",
    "match": "crossmatch.matching",
    "Model": "model.model",
    "train_model": "model.training",
    "ColorSpace": "projection.space",
    "MapSettings": "projection.maps",
    "make_map": "projection.maps",
    "parse_colors": "catalog.color_choice",
    "named_map": "projection.recipes",
    "where": "selection.expression",
    "inside_polygon": "selection.regions",
    "unpack_rows": "selection.script",
    "find_subclusters": "selection.subclusters",
    "summarize": "selection.summary",
    "check_reality": "selection.reality",
    "export_rows": "catalog.export",
    "rank_candidates": "imbalance.candidates",
    "explore": "notebook",
    "SharcError": "errors",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sharc_viz' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
