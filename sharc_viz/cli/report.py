"""`sharc-viz report`: the tables and figures of Lourens et al. (2024), for a catalog."""

import argparse
from pathlib import Path

from .console import progress_bar
from .options import add_catalog_options, catalog_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_catalog_options(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder to write (default: NAME-report)")
    parser.add_argument(
        "--preset",
        choices=("default", "paper"),
        default="default",
        help="paper: its scaling, sharpening and network, which trains far longer",
    )
    parser.add_argument("--epochs", type=int, metavar="N", help="how long each network trains")
    parser.add_argument("--match", action="store_true", help="add figures 5 to 7, which sends the positions to CDS")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier report in the folder")


def run(args: argparse.Namespace) -> None:
    from ..report.page import write_report

    catalog = catalog_from(args)
    folder = args.out or Path(f"{Path(Path(args.catalog[0]).name.removesuffix('.gz')).stem}-report")
    with progress_bar() as progress:
        page = write_report(
            catalog,
            folder,
            preset=args.preset,
            epochs=args.epochs,
            cross_match=args.match,
            overwrite=args.overwrite,
            progress=progress,
        )
    print(f"Wrote {page}{' (simulated data)' if catalog.simulated else ''}")
