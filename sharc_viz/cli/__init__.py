"""The `sharc-viz` command.

Each command is a module with `add_parser(subparsers)` and `run(args)`. It imports the science inside `run`,
so that `--help` answers at once.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from sharc_viz.errors import SharcError

COMMANDS = (
    "serve",
    "inspect",
    "train",
    "apply",
    "match",
    "fetch",
    "tune",
    "project",
    "compare",
    "candidates",
    "report",
)

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130  # as shells report SIGINT and SIGPIPE
EXIT_BROKEN_PIPE = 141


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sharc-viz", description="See, explain and classify stars, galaxies and quasars in color space."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('sharc-viz')}")
    subparsers = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        module.add_parser(subparsers)
        subparsers.choices[name].set_defaults(run=module.run)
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
