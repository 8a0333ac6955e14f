"""`sharc-viz tune`: the sharpening settings that separate a catalog's classes best."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..files import check_writable
from .console import progress_bar
from .options import add_catalog_options, catalog_from

_SCALINGS = {"default": "percentile", "paper": "minmax"}  # alpha is a length in the scaled colors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_catalog_options(parser)
    parser.add_argument("--preset", choices=_SCALINGS, default="default", help="paper: its whole grid and scaling")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for the sample and the split (default: 0)")
    parser.add_argument("--json", action="store_true", help="print JSON, with every trial")
    parser.add_argument("--figure", type=Path, metavar="FILE", help="save the heat map as .pdf, .svg or .png")
    parser.add_argument("--overwrite", action="store_true", help="replace the figure if it exists")


def run(args: argparse.Namespace) -> None:
    from ..figures.draw_tuning import save_tuning
    from ..projection.space import ColorSpace
    from ..projection.tuning import tune

    if args.figure:
        check_writable(args.figure, overwrite=args.overwrite, inputs=args.catalog)
    catalog = catalog_from(args)
    space = ColorSpace(catalog, scaling=_SCALINGS[args.preset], seed=args.seed)
    with progress_bar() as progress:
        tuning = tune(space, args.preset, progress)
    found = {
        "catalog": catalog.name,
        "simulated": catalog.simulated,
        "preset": args.preset,
        "scaling": space.scaling_method,
        "fitted_rows": len(space.fitted_rows),
        "best": asdict(tuning.best),
        **asdict(tuning),
    }
    print(json.dumps(found, indent=2) if args.json else _report(found))
    if args.figure:
        save_tuning(tuning, args.figure, simulated=catalog.simulated, overwrite=args.overwrite)


def _report(found: dict[str, Any]) -> str:
    best = found["best"]["settings"]
    return f"""\
{found["catalog"]}{" (simulated)" if found["simulated"] else ""}: {len(found["trials"]):,} settings tried

Distribution consistency of the training labels, on {found["sample_rows"]:,} rows
  unsharpened     {found["unsharpened_score"]:.3f}
  default         {found["default_score"]:.3f}
  best            {found["best"]["score"]:.3f}

Best settings for {found["fitted_rows"]:,} rows, with {found["scaling"]} scaling
  alpha           {best["alpha"]:.4g}
  k               {best["k"]}
  iterations      {best["iterations"]}
  landmark ratio  {best["landmark_ratio"]:g}"""
