"""`sharc-viz match`: add the columns of another catalog."""

import argparse
from pathlib import Path

from .console import progress_bar
from .options import add_catalog_options, catalog_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_catalog_options(parser)
    parser.add_argument(
        "--with",
        dest="source",
        required=True,
        metavar="NAME_OR_FILE",
        help="gaia, zoo, chang, sdss, allwise, a VizieR table id or a file",
    )
    parser.add_argument("--radius", type=float, metavar="ARCSEC", help="default: 1, and 2 for AllWISE")
    parser.add_argument("--one-to-one", action="store_true", help="give no counterpart to two rows")
    parser.add_argument(
        "--epoch", type=float, metavar="YEAR", help="of the positions, for Gaia (default: any from 1998 to 2026)"
    )
    parser.add_argument(
        "--no-limits",
        action="store_true",
        help="keep Gaia's parameters for all classes, and Galaxy Zoo's at all redshifts",
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="a .fits, .csv, .vot, .ecsv or .parquet file")
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")


def run(args: argparse.Namespace) -> None:
    from ..catalog.export import export_rows
    from ..catalog.write import format_of
    from ..crossmatch.matching import match
    from ..files import check_writable

    check_writable(args.out, overwrite=args.overwrite, inputs=[*args.catalog, Path(args.source)])
    format_of(args.out)
    catalog = catalog_from(args)
    with progress_bar() as progress:
        options = {"one_to_one": args.one_to_one, "limited": not args.no_limits, "epoch": args.epoch}
        found = match(catalog, args.source, args.radius, progress=progress, **options)
    settings = {"matched_with": found.title, "radius_arcsec": found.radius_arcsec, **options}
    export_rows(
        catalog, args.out, map(found.exported, found.exported_names), settings=settings, overwrite=args.overwrite
    )
    print(*found.notes, f"Wrote {len(catalog):,} rows to {args.out}", sep="\n")
