"""`sharc-viz candidates`: a ranked target list with an expected purity."""

import argparse
import json
import math

from .console import progress_bar
from .options import add_catalog_options, catalog_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_catalog_options(parser)
    parser.add_argument("--target", metavar="FILE", help="the catalog to search (default: CATALOG's unlabeled rows)")
    parser.add_argument("--target-label", metavar="COLUMN", help="its classes from spectra: guessed, or '' for none")
    parser.add_argument("--map", action="append", default=[], metavar="BAND=COLUMN,…", help="its columns for the bands")
    parser.add_argument("--class", dest="class_name", default="QSO", metavar="NAME", help="default: QSO")
    size = parser.add_mutually_exclusive_group(required=True)
    size.add_argument("--purity", type=float, metavar="SHARE", help="the longest list of this purity, such as 0.9")
    size.add_argument("--count", type=int, metavar="N", help="this many targets")
    parser.add_argument("--shares", default="", metavar="QSO=0.05,…", help="in the target (default: estimated)")
    parser.add_argument("--classifier", default="lightgbm", metavar="NAME", help="as for `compare` (default: lightgbm)")
    parser.add_argument("--features", default="both", choices=("both", "colors", "magnitudes"), help="default: both")
    parser.add_argument("--include-known", action="store_true", help="also rank the rows that have spectra")
    parser.add_argument("--gaia", action="store_true", help="ask Gaia, through CDS, how many candidates move")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--out", required=True, metavar="FILE", help="a .fits, .csv, .vot, .ecsv or .parquet file")
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    from ..catalog.catalog import read_catalog
    from ..catalog.write import format_of
    from ..crossmatch.matching import match
    from ..errors import SharcError
    from ..files import check_writable
    from ..imbalance.candidates import parse_shares, rank_candidates
    from ..imbalance.ranking import check_request
    from ..model.band_matching import parse_band_map
    from ..progress import part

    check_writable(args.out, overwrite=args.overwrite, inputs=[*args.catalog, *filter(None, [args.target])])
    format_of(args.out)
    check_request(args.purity, args.count)
    options = {name: getattr(args, name) for name in ("classifier", "features", "include_known", "seed")}
    options |= {"shares": parse_shares(args.shares), "band_map": parse_band_map(",".join(args.map))}
    with progress_bar() as progress:
        progress(0, "Reading the catalogs")
        labeled = catalog_from(args)
        target = None if args.target is None else read_catalog(args.target, label=args.target_label)
        ranking = rank_candidates(labeled, target, args.class_name, progress=part(progress, 0.05, 0.9), **options)
        chosen = ranking.choose(purity=args.purity, count=args.count)
        chosen.export(args.out, args.overwrite)
        record = chosen.describe()
        if args.gaia:
            try:
                found = match(ranking.target, "gaia", rows=chosen.rows, progress=part(progress, 0.9, 1))
            except SharcError as error:
                raise SharcError(f"Wrote {args.out}, but could not check it with Gaia. {error}") from error
            moving = chosen.gaia_check(found)
            measured = not math.isnan(moving.value)
            record["gaia_moving"] = moving._asdict() if measured else None
            verdict = f"Of those with astrometry, {_percent(*moving)} have a significant parallax or proper motion."
            record["notes"].append(f"{found.notes[0]} {verdict if measured else 'None has astrometry.'}")

    if args.json:
        print(json.dumps(record, indent=2))
        return
    simulated = " simulated" * ranking.target.simulated
    print(
        f"Wrote {len(chosen.rows):,}{simulated} {ranking.class_name} candidates to {args.out}",
        f"  Expected members: {chosen.expected_members:,.0f}",
        f"  Purity: {_percent(*chosen.purity)}",
        f"  Completeness: {chosen.completeness:.1%}",
        *record["notes"],
        sep="\n",
    )


def _percent(value: float, low: float, high: float) -> str:
    return f"{value:.1%} (95% interval {low:.1%} to {high:.1%})"
