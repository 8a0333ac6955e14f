"""Each feature at each size, from Python and from the command line, with its peak memory."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import sharc_viz as sv
from sharc_viz.classify.classification import classify_map

from . import baselines
from .harness import Result, peak_memory, seconds, timed_command, typical_seconds
from .inputs import enlarged, scaled_colors


def run(quick: bool) -> Iterator[Result]:
    yield from _sharpening(quick)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for rows in [1000] if quick else [5000, 50_000, 500_000, 3_800_000]:
            yield from _from_python(enlarged(rows), rows, folder)
            yield from _from_commands(enlarged(rows), rows, folder, quick)


def _sharpening(quick: bool) -> Iterator[Result]:
    small, large = (500, 1000) if quick else (50_000, 500_000)
    few, many = (scaled_colors(sv.read_catalog(enlarged(rows)), "percentile")[0] for rows in (small, large))
    base, ours = typical_seconds(lambda: sv.sharpen(few), 3), seconds(lambda: sv.sharpen(many))
    yield Result(f"sharpen {large:,} rows", ours, notes=f"{ours / base:.1f} times as long as {small:,}")
    for bands in (3, 12, 20):
        X = scaled_colors(sv.read_catalog(enlarged(small // 5, bands)), "percentile")[0]
        settings = {"alpha": 0.02, "k": len(X) // 75, "iterations": 10}
        yield Result(
            f"sharpen {len(X):,} rows of {bands} bands",
            seconds(partial(sv.sharpen, X, **settings)),
            seconds(partial(baselines.sharpen, X, **settings)),
        )


def _measured(work: str, action: Callable[[], object]) -> Result:
    with peak_memory() as megabytes:
        elapsed = seconds(action)
    return Result(work, elapsed, notes=f"peak {megabytes[0]:,.0f} MB")


def _from_python(path: Path, rows: int, folder: Path) -> Iterator[Result]:
    made: dict = {}
    steps: dict[str, Callable[[], object]] = {
        "read and scale": lambda: sv.ColorSpace(sv.read_catalog(path)),
        "map": lambda: sv.make_map(made["read and scale"]),
        "metrics": lambda: made["map"].quality(),
        "classify": lambda: classify_map(made["map"]).predicted,
        "subclusters": lambda: sv.find_subclusters(made["map"]),
        "card": lambda: sv.summarize(made["map"].space, made["subclusters"].values == 0),
        "export": lambda: sv.export_rows(
            made["map"].space.catalog, folder / "all.fits", made["map"].columns, overwrite=True
        ),
    }
    for name, step in steps.items():
        yield _measured(f"Python: {name}, {rows:,} rows", lambda name=name, step=step: made.update({name: step()}))


def _from_commands(path: Path, rows: int, folder: Path, quick: bool) -> Iterator[Result]:
    def command(*arguments: object) -> Result:
        return timed_command(f"command: {arguments[0]}, {rows:,} rows", *arguments)

    model, out = folder / "model.sharc", ["--out", folder / "out.parquet", "--overwrite"]
    yield command("inspect", path)
    yield command("match", path, "--with", enlarged(min(rows, 500_000), 3), *out)
    if not quick:
        yield command("tune", path)
        yield command("train", path, "--out", model, "--overwrite")
        yield command("apply", model, path, *out)
