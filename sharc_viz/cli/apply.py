"""`sharc-viz apply`: place and classify a catalog with a saved model."""

import argparse
import json
from pathlib import Path

from .options import add_catalog_options, catalog_from


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    summary = "place and classify a catalog with a saved model"
    parser = subparsers.add_parser("apply", help=summary, description=summary.capitalize() + ".")
    parser.add_argument("model", metavar="MODEL.sharc", help="a model from `sharc-viz train` or from the dashboard")
    add_catalog_options(parser)
    parser.add_argument("--out", required=True, metavar="FILE", help="a .fits, .csv, .vot, .ecsv or .parquet file")
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")
    parser.add_argument(
        "--map", action="append", default=[], metavar="BAND=COLUMN,…", help="the columns for the model's bands"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    from sharc_viz.catalog.export import export_rows
    from sharc_viz.catalog.write import format_of
    from sharc_viz.files import check_writable
    from sharc_viz.model.band_matching import parse_band_map
    from sharc_viz.model.model import Model
    from sharc_viz.progress import part

    from .console import progress_bar

    check_writable(args.out, overwrite=args.overwrite, inputs=[args.model, *args.catalog])
    format_of(args.out)
    model, band_map = Model.load(args.model), parse_band_map(",".join(args.map))
    with progress_bar() as progress:
        progress(0, "Reading the catalog")
        catalog = catalog_from(args)
        prediction = model.predict(catalog, band_map, part(progress, 0.1, 0.8))
        progress(0.8, f"Writing {args.out}")
        record = {"model": Path(args.model).name, "bands": prediction.bands, "notes": prediction.notes}
        export_rows(catalog, args.out, prediction.exported, settings=record, overwrite=args.overwrite)

    if args.json:
        counts = {"rows": len(catalog), "classes": prediction.class_counts, "flags": prediction.flag_counts}
        print(json.dumps(record | counts | {"simulated": catalog.simulated or model.simulated}, indent=2))
        return
    classes = [f"  {name}: {count:,}" for name, count in prediction.class_counts.items()]
    simulated = " simulated" * catalog.simulated
    print(f"Wrote {len(catalog):,}{simulated} rows to {args.out}", *classes, *prediction.notes, sep="\n")
