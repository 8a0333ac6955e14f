"""`sharc-viz apply`: place and classify a catalog with a saved model."""

import argparse
import json
from pathlib import Path

from .console import progress_bar
from .options import add_catalog_options, catalog_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.sharc", help="a model from `sharc-viz train` or from the dashboard")
    add_catalog_options(parser)
    parser.add_argument(
        "--out",
        required=True,
        metavar="FILE",
        help="a .fits, .csv, .vot, .ecsv or .parquet file; for a folder of Parquet files, a folder",
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="a Dask scheduler, for a folder (default: this computer)"
    )
    parser.add_argument(
        "--trust-shifted", action="store_true", help="classify even if the colors are shifted as a whole"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")
    parser.add_argument(
        "--map", action="append", default=[], metavar="BAND=COLUMN,…", help="the columns for the model's bands"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    from ..catalog.catalog import read_catalog
    from ..catalog.export import provenance
    from ..catalog.streams import open_stream
    from ..catalog.write import format_of
    from ..errors import SharcError
    from ..files import check_writable
    from ..model.band_matching import parse_band_map
    from ..model.model import Model
    from ..model.partitions import apply_to_folder, partition_sample
    from ..model.prediction import FLAGS, flag_notes
    from ..model.reading import Reading
    from ..model.streaming import apply_to_stream

    inputs, roles = [Path(args.model), *map(Path, args.catalog)], catalog_options(args)
    layout = {name: roles.pop(name) for name in ("table", "label_by_file")}
    is_folder = len(inputs) == 2 and inputs[1].is_dir()
    if not is_folder:
        if args.scheduler:
            raise SharcError(
                "--scheduler shares out the files of a folder. Give a folder of Parquet files, or leave it out."
            )
        check_writable(args.out, overwrite=args.overwrite, inputs=inputs)
        format_of(args.out)
    model, band_map = Model.load(args.model), parse_band_map(",".join(args.map))
    with progress_bar() as progress:
        progress(0, "Reading the catalog")
        stream = None if is_folder else open_stream(args.catalog, progress, **layout)
        sample = read_catalog(stream.sample if stream else partition_sample(inputs[1]), **roles)
        reading = Reading.of(model, sample, band_map, args.trust_shifted)
        record = {"model": inputs[0].name, "bands": reading.bands, "notes": list(reading.notes)}
        header = provenance(sample, record)
        options = {"overwrite": args.overwrite, "progress": progress}
        if stream:
            tally = apply_to_stream(reading, stream, args.out, header, inputs=inputs, **options)
        else:
            tally = apply_to_folder(reading, inputs[1], Path(args.out), header, scheduler=args.scheduler, **options)

    notes = [*reading.notes, *flag_notes(tally.flags, tally.rows)]
    classes = {name: tally.classes[name] for name in model.classes}
    if args.json:
        counts = {"rows": tally.rows, "classes": classes, "flags": {flag: tally.flags[flag] for flag in FLAGS}}
        print(
            json.dumps(record | counts | {"notes": notes, "simulated": sample.simulated or model.simulated}, indent=2)
        )
    else:
        lines = [f"  {name}: {count:,}" for name, count in classes.items()]
        print(f"Wrote {tally.rows:,}{' simulated' * sample.simulated} rows to {args.out}", *lines, *notes, sep="\n")
