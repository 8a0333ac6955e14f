"""The options of every command that reads a catalog."""

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..catalog.catalog import Catalog

ROLE_HELP = {
    "id": "the objects' ids",
    "ra": "right ascension, in degrees or sexagesimal",
    "dec": "declination, in degrees or sexagesimal",
    "label": "the true classes",
    "redshift": "the redshift",
}


def add_catalog_options(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    parser.add_argument(
        "catalog", nargs="*" if optional else "+", metavar="CATALOG", help="a file, or several to read as one"
    )
    group = parser.add_argument_group("columns", "Each is guessed unless given. '' says that there is none.")
    for role, text in ROLE_HELP.items():
        group.add_argument(f"--{role}", metavar="COLUMN", help=text)
    group.add_argument("--bands", metavar="A,B,C", help="the magnitudes or fluxes to make colors from")
    group.add_argument("--table", metavar="NAME", help="which of a file's tables to read (default: the largest)")
    group.add_argument("--label-by-file", action="store_true", help="label each row with its file's name")


def catalog_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `read_catalog`."""
    return {name: getattr(args, name) for name in (*ROLE_HELP, "bands", "table", "label_by_file")}


def catalog_from(args: argparse.Namespace) -> "Catalog":
    from ..catalog.catalog import read_catalog

    return read_catalog(args.catalog, **catalog_options(args))
