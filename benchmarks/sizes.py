"""Each feature at each size, from Python and from the command line, with its peak memory."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from astropy.table import Table

import sharc_viz as sv
from sharc_viz.classify.classification import classify_map, training_rows

from . import baselines
from .harness import Result, peak_memory, seconds, timed_command
from .inputs import enlarged, real_path

_MOST_ROWS_OF_A_REFERENCE = 500_000


def run(quick: bool) -> Iterator[Result]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        if not quick:
            _from_python(1000, folder)  # loads and compiles
        for rows in [1000] if quick else [5000, 50_000, 500_000, 3_800_000]:
            yield from _from_python(rows, folder)
            yield from _from_commands(rows, folder, quick)


def _from_python(rows: int, folder: Path) -> list[Result]:
    path, results = enlarged(rows), []

    def timed(work: str, action: Callable[[], Any], baseline: Callable[[], object] | None = None) -> Any:
        made = []
        with peak_memory() as megabytes:
            ours = seconds(lambda: made.append(action()))
        notes = f"process peak {megabytes[0]:,.0f} MB"
        results.append(Result(f"Python: {work}, {rows:,} rows", ours, baseline and seconds(baseline), notes))
        return made[0]

    def export_with_astropy() -> None:
        table = Table.from_pandas(pd.read_parquet(path))
        table["map_x"], table["map_y"] = map.positions.T
        table.write(folder / "all.fits", overwrite=True)

    def classify_with_scikit_learn() -> None:
        baselines.vote(map.positions[training_rows(map)], space.codes[training_rows(map)], map.positions[map.rows])

    space = timed("read and scale", lambda: sv.ColorSpace(sv.read_catalog(path)))
    catalog, map = space.catalog, timed("map", lambda: sv.make_map(space))
    timed("metrics", map.quality)
    timed("classify", lambda: classify_map(map).predicted, classify_with_scikit_learn)
    clump = timed("subclusters", lambda: sv.find_subclusters(map)).values == 0
    timed("card", lambda: sv.summarize(space, clump))
    timed("is it real", lambda: sv.check_reality(space, clump))
    timed("condition", lambda: sv.where(catalog, "u - g < 0.6 and redshift > 1"))
    timed("match", lambda: sv.match(catalog, enlarged(min(rows, _MOST_ROWS_OF_A_REFERENCE), 3)))
    timed(
        "export", lambda: sv.export_rows(catalog, folder / "all.fits", map.columns, overwrite=True), export_with_astropy
    )
    return results


def _from_commands(rows: int, folder: Path, quick: bool) -> Iterator[Result]:
    def command(*arguments: object) -> Result:
        return timed_command(f"command: {arguments[0]}, {rows:,} rows", *arguments)

    path, model = enlarged(rows), folder / "model.sharc"
    out = ["--out", folder / "out.parquet", "--overwrite"]
    yield command("inspect", path)
    yield command("match", path, "--with", enlarged(min(rows, _MOST_ROWS_OF_A_REFERENCE), 3), *out)
    if not quick:
        yield command("tune", path)
        yield command("project", path, "--methods", "npe")
        yield command("train", path, "--out", model, "--overwrite")
        yield command("apply", model, path, *out)
        yield command("compare", path, "--resamplers", "smote", "--classifiers", "lightgbm")
        yield command("candidates", real_path("sdss_wise"), "--target", path, "--include-known", "--count", 500, *out)
