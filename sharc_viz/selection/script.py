"""A Python script that makes a map and a selection again. All values enter it through `repr`."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from ..catalog.catalog import Catalog
from ..projection.maps import Map
from ..projection.recipes import PROJECTIONS, map_recipe
from .selection import Selection, Steps

_OPERATORS = {"add": "({} | {})", "subtract": "({} & ~{})", "intersect": "({} & {})", "invert": "~{}"}


def pack_rows(mask: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(np.packbits(mask).tobytes(), 9)).decode()


def unpack_rows(text: str, catalog: Catalog) -> np.ndarray:
    """A row mask out of a script."""
    return np.unpackbits(np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8), count=len(catalog)).astype(
        bool
    )


def python_script(map: Map, selection: Selection | None, read_options: dict[str, Any] | None = None) -> str:
    catalog, space = map.space.catalog, map.space
    paths = [str(path) for path in catalog.table.paths]
    options: dict[str, Any] = catalog.choices | (
        {"table": catalog.table.table_name} if len(catalog.table.table_names) > 1 else {}
    )
    options |= {"label_by_file": True} if (read_options or {}).get("label_by_file") else {}
    source = (
        f"sv.read_catalog({paths if paths[1:] else paths[0]!r}{_keywords(options)})"
        if paths
        else "sv.simulated_catalog()"
    )
    if not paths and not catalog.simulated:
        source = f"sv.read_catalog(table{_keywords(options)})  # the table that you explored"
    elif options and not paths:
        source += f".with_roles({_keywords(options).removeprefix(', ')})"
    lines = ["import sharc_viz as sv", "", f"catalog = {source}"]
    names: dict[str, str] = {}

    def define(recipe: dict[str, Any], within: str = "") -> str:
        if (key := json.dumps(recipe, sort_keys=True)) not in names:
            names[key] = name = f"map_{len(names) + 1}" if names else "map"
            settings = _keywords(recipe["settings"]).removeprefix(", ")
            guidance = _keywords({"guidance": recipe["guidance"]} if recipe["guidance"] is not None else {})
            lines.append(f"colors = sv.parse_colors({recipe['colors']!r}, catalog)")
            lines.append(
                f"space = sv.ColorSpace(catalog, colors, scaling={recipe['scaling']!r}, seed={recipe['seed']!r}{within})"
            )
            lines.append(f"{name} = sv.named_map(space, {recipe['name']!r}, sv.MapSettings({settings}){guidance})")
        return names[key]

    def code(steps: Steps) -> str:
        if "operation" in steps:
            return _OPERATORS[steps["operation"]].format(*(code(part) for part in steps["of"]))
        if "expression" in steps:
            return f"sv.where(catalog, {steps['expression']!r})"
        return f"sv.inside_polygon(*{define(steps['map'])}.positions.T, {steps['corners']!r})"

    if map.title in PROJECTIONS:
        within = "" if space.within is None else f", within=sv.unpack_rows({pack_rows(space.within)!r}, catalog)"
        define(map_recipe(map, any_rows=True) or {}, within)
    if selection:
        mask = code(selection.steps) if selection.steps else f"sv.unpack_rows({pack_rows(selection.mask)!r}, catalog)"
        lines += [
            "",
            f"selected = {mask}",
            "rows = catalog.table.read(rows=selected.nonzero()[0])",
            'print(len(rows), "rows selected")',
        ]
    return "\n".join([*lines, ""])


def _keywords(values: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in values.items() if name.isidentifier())
