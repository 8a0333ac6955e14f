"""The numeric steps, each with a check that the baseline gives the same answer."""

import time
from collections.abc import Iterator
from dataclasses import astuple

import numpy as np

from sharc_viz.classify.classifiers import NeighborVote
from sharc_viz.classify.decision_map import decision_map
from sharc_viz.projection.estimators import LandmarkMDS
from sharc_viz.projection.quality import projection_quality
from sharc_viz.projection.sharpening import sharpen

from . import baselines
from .harness import Result, peak_memory, seconds, typical_seconds
from .inputs import real_catalog, scaled_colors

PAPER = {"alpha": 0.03, "k": 325, "iterations": 10}


def run(quick: bool) -> Iterator[Result]:
    yield metrics(1000 if quick else 10_000)  # first, while the process is small
    yield sharpening("sdss_wise", 1000 if quick else None)
    yield sharpening("sdss_dr17", 1000 if quick else 48_686)
    yield decisions(2000 if quick else 48_686, 64 if quick else 512)


def sharpening(name: str, rows: int | None) -> Result:
    X, _ = scaled_colors(real_catalog(name, rows))
    ours = typical_seconds(lambda: sharpen(X, **PAPER))
    baseline = seconds(lambda: baselines.sharpen(X, **PAPER))
    # Later steps amplify rounding, so the first is compared.
    one_step = PAPER | {"iterations": 1}
    apart = np.median(np.linalg.norm(sharpen(X, **one_step) - baselines.sharpen(X, **one_step), axis=1))
    return Result(f"sharpen {name}, {len(X):,} x {X.shape[1]}", ours, baseline, f"first steps differ by {apart:.0e}")


def metrics(rows: int) -> Result:
    X, labels = scaled_colors(real_catalog("sdss_wise", rows), "percentile")
    Y = LandmarkMDS().fit_transform(sharpen(X))
    with peak_memory() as megabytes:
        ours = typical_seconds(lambda: projection_quality(X, Y, labels))
    start = time.perf_counter()
    expected = baselines.quality(X, Y, labels, 100)
    baseline = time.perf_counter() - start
    apart = np.abs(np.subtract(astuple(projection_quality(X, Y, labels)), expected)).max()
    return Result(
        f"five metrics, {len(X):,} rows",
        ours,
        baseline,
        f"process peak {megabytes[0]:.0f} MB; differ by {apart:.0e} at most",
    )


def decisions(rows: int, side: int) -> Result:
    X, labels = scaled_colors(real_catalog("sdss_dr17", rows), "percentile")
    training = len(X) * 4 // 5
    positions = LandmarkMDS().fit_transform(sharpen(X))[:training].astype(np.float32)
    labels = labels[:training]
    x, y = np.linspace(*np.percentile(positions, [0.2, 99.8], axis=0), side).T

    def draw() -> np.ndarray:
        return decision_map(NeighborVote(positions, labels, 3, 100), x, y)

    ours = typical_seconds(draw)
    start = time.perf_counter()
    expected = baselines.vote(positions, labels, np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))
    baseline = time.perf_counter() - start
    same = np.mean(draw().argmax(axis=2).ravel() == expected.argmax(axis=1))
    return Result(
        f"decision map, {side} x {side}, {training:,} training rows", ours, baseline, f"{same:.2%} of pixels equal"
    )
