"""How the time of exact sharpening grows with the rows, and with the bands."""

from collections.abc import Iterator
from functools import partial

import sharc_viz as sv

from . import baselines
from .harness import Result, seconds, typical_seconds
from .inputs import enlarged, scaled_colors


def run(quick: bool) -> Iterator[Result]:
    small, large = (500, 1000) if quick else (50_000, 500_000)
    few, many = (scaled_colors(sv.read_catalog(enlarged(rows)), "percentile")[0] for rows in (small, large))
    base = typical_seconds(lambda: sv.sharpen(few), 9)
    ours = typical_seconds(lambda: sv.sharpen(many), 3)
    yield Result(f"sharpen {large:,} rows", ours, notes=f"{ours / base:.1f} times as long as {small:,}")
    for bands in (3, 12, 20):
        X = scaled_colors(sv.read_catalog(enlarged(small // 5, bands)), "percentile")[0]
        settings = {"alpha": 0.02, "k": len(X) // 75, "iterations": 10}
        yield Result(
            f"sharpen {len(X):,} rows of {bands} bands",
            seconds(partial(sv.sharpen, X, **settings)),
            seconds(partial(baselines.sharpen, X, **settings)),
        )
