"""The paper's 252 sharpening settings on 10,000 rows."""

from collections.abc import Iterator

from sharc_viz.projection.space import ColorSpace
from sharc_viz.projection.tuning import tune

from . import baselines
from .harness import Result, seconds
from .inputs import real_catalog


def run(quick: bool) -> Iterator[Result]:
    space = ColorSpace(real_catalog("sdss_wise", 400 if quick else 10_000), scaling="minmax")
    yield Result(f"default search, {len(space):,} rows", min(seconds(lambda: tune(space)) for _ in range(2)))
    ours = seconds(lambda: tune(space, "paper", landmark_ratios=[0.08]))
    one_run = seconds(lambda: baselines.sharpen(space.scaling(space.colors), 0.03, 325, 10))
    yield Result("the paper's grid, one landmark ratio", ours, 8 * one_run, "the baseline is eight times one run")
