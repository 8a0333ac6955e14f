"""`sharc-viz serve`: the dashboard."""

import argparse
from pathlib import Path

from ..errors import SharcError
from .options import add_catalog_options


def add_dashboard_options(parser: argparse.ArgumentParser) -> None:
    add_catalog_options(parser, optional=True)
    parser.add_argument(
        "--root", type=Path, action="append", default=[], metavar="DIR", help="another folder that the page may open"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dashboard_options(parser)
    parser.add_argument("--port", type=int, metavar="N", help="default: 5006, or another if that is taken")
    parser.add_argument("--no-browser", action="store_true", help="only print the link")


def run(args: argparse.Namespace) -> None:
    for path in [*args.catalog, *args.root]:
        if not Path(path).exists():
            raise SharcError(f"{path} does not exist. Check its name and folder.")

    from components.entry import Launch  # noqa: TID251
    from components.serving import serve  # noqa: TID251

    serve(Launch.from_arguments(args), args.port, open_browser=not args.no_browser)
