"""`sharc-viz project`: a catalog under several projections, plain and sharpened, with their metrics."""

import argparse
import json
import math
import re
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import Any

from ..errors import SharcError
from ..files import check_writable
from .console import aligned, progress_bar
from .options import add_catalog_options, catalog_from

_HEADINGS = {
    "trustworthiness": "Trustworthiness",
    "continuity": "Continuity",
    "shepard_goodness": "Shepard",
    "distribution_consistency": "Consistency",
    "neighborhood_hit": "Neighborhood hit",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_catalog_options(parser)
    parser.add_argument(
        "--methods",
        metavar="A,B,C",
        help="beside LMDS: t-sne, umap, lle, laplacian-eigenmaps, ltsa, npe, linear-ltsa (default: all)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for the samples (default: 0)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the catalog with every map's coordinates")
    parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")


def run(args: argparse.Namespace) -> None:
    from ..catalog.export import export_rows
    from ..catalog.write import format_of
    from ..progress import part
    from ..projection.maps import MapSettings, make_map
    from ..projection.methods import METHODS, comparison_rows, project
    from ..projection.space import ColorSpace

    methods = _chosen(args.methods, ["LMDS", *METHODS])
    if args.out:
        format_of(args.out)
        check_writable(args.out, overwrite=args.overwrite, inputs=args.catalog)
    catalog = catalog_from(args)
    space = ColorSpace(catalog, seed=args.seed)
    shared = comparison_rows(space)
    jobs = list(product(methods, (MapSettings(iterations=0), MapSettings())))
    maps = []
    with progress_bar() as progress:
        for done, (method, settings) in enumerate(jobs):
            stage = part(progress, done / len(jobs), (done + 1) / len(jobs))
            maps.append(
                project(space, method, settings, stage) if method in METHODS else make_map(space, settings, stage)
            )
    found: dict[str, Any] = {
        "catalog": catalog.name,
        "simulated": catalog.simulated,
        "compared_rows": len(shared),
        "sharpening": asdict(maps[-1].settings),
        "maps": {map.title: {"rows": len(map.rows), **_known(asdict(map.quality(rows=shared)))} for map in maps},
    }
    print(json.dumps(found, indent=2) if args.json else _report(found))
    if args.out:
        columns = [
            replace(column, name=f"{_key(map.title)}_{axis}")
            for map in maps
            for axis, column in zip("xy", map.columns, strict=True)
        ]
        made_with = found["sharpening"] | {"seed": args.seed}
        export_rows(catalog, args.out, columns, settings=made_with, overwrite=args.overwrite)


def _key(name: str) -> str:
    return re.sub(r"\W+", "_", name.strip().lower())


def _chosen(typed: str | None, names: list[str]) -> list[str]:
    """The first of `names` and those that were typed, however they are capitalized or hyphenated."""
    from sharc_viz.catalog.values import squeezed

    by_letters = {squeezed(name): name for name in names}
    chosen = names[:1]
    for name in names if typed is None else typed.split(","):
        if (letters := squeezed(name)) not in by_letters:
            raise SharcError(f"There is no projection called {name!r}. Choose among {', '.join(names)}.")
        chosen.append(by_letters[letters])
    return list(dict.fromkeys(chosen))


def _known(metrics: dict[str, float | None]) -> dict[str, float | None]:
    """JSON has no NaN."""
    return {name: None if value is None or math.isnan(value) else value for name, value in metrics.items()}


def _report(found: dict[str, Any]) -> str:
    table = [["Map", "Rows", *_HEADINGS.values()]] + [
        [title, f"{map['rows']:,}", *("-" if map[name] is None else f"{map[name]:.3f}" for name in _HEADINGS)]
        for title, map in found["maps"].items()
    ]
    simulated = " (simulated)" if found["simulated"] else ""
    heading = f"{found['catalog']}{simulated}: every map is scored on the same {found['compared_rows']:,} rows"
    return "\n".join([f"{heading}, and 1 is best", "", *aligned(table)])
