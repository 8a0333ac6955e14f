"""The `sharc-viz` command.

Each command is a module with `add_arguments(parser)` and `run(args)`. It imports the science inside `run`,
so that `--help` answers at once.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from ..errors import SharcError

COMMANDS = {
    "serve": "open the dashboard",
    "inspect": "show a catalog's roles, bands, classes and unusable rows",
    "train": "fit a model, score it on held-out rows, and save it",
    "apply": "place and classify a catalog with a saved model",
    "match": "add the columns of another catalog, by position",
    "fetch": "download CPz or a sample of SDSS",
    "tune": "search for the settings that separate the classes best",
    "project": "compare projections of a catalog, plain and sharpened",
    "compare": "compare resamplers and classifiers on an imbalanced catalog",
    "candidates": "rank the candidates of a class, with their expected purity",
    "report": "write the paper's tables and figures for a catalog",
}

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130  # as shells report SIGINT and SIGPIPE
EXIT_BROKEN_PIPE = 141


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sharc-viz", description="See, explain and classify stars, galaxies and quasars in color space."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('sharc-viz')}")
    subparsers = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        module = import_module(f"{__name__}.{name}")
        command = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has ″ or a user's labels
    args = build_parser().parse_args(argv)
    try:
        status = args.run(args)
        sys.stdout.flush()
    except SharcError as error:
        print(f"sharc-viz: {error}", file=sys.stderr)
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BROKEN_PIPE
    return status or 0
