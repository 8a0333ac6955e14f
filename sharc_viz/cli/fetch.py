"""`sharc-viz fetch`: download a catalog, or check the services."""

import argparse

from .console import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=["cpz", "sdss"], type=str.lower, default="cpz")
    parser.add_argument(
        "--size", type=int, default=50_000, metavar="N", help="sources in the SDSS sample (default: 50000)"
    )
    parser.add_argument("--out", metavar="FILE", help="also write it here")
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")
    parser.add_argument("--check", action="store_true", help="only try each service, and say what works")


def run(args: argparse.Namespace) -> int:
    from ..catalog.read import open_table
    from ..catalog.write import format_of, write_table
    from ..fetch.catalogs import fetch_cpz, fetch_sdss
    from ..files import check_writable

    if args.check:
        return _check()
    if args.out:
        check_writable(args.out, overwrite=args.overwrite)
        format_of(args.out)
    with progress_bar() as progress:
        path = fetch_cpz(progress=progress) if args.name == "cpz" else fetch_sdss(args.size, progress=progress)
    if args.out:
        table = open_table(path)
        write_table(table.read(), args.out, header=table.header, overwrite=args.overwrite, inputs=[path])
    print(args.out or path)
    return 0


def _check() -> int:
    from ..fetch.check import check_services

    failures = 0
    for title, works, details in check_services():
        print(f"{'works ' if works else 'FAILS '} {title}: {details}", flush=True)
        failures += not works
    return 1 if failures else 0
