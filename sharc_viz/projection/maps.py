"""Maps of a color space: landmark MDS, plain or sharpened."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..columns import Column
from ..progress import Progress, silent
from .linear import LinearMap, choose_landmarks, landmark_map
from .quality import Quality, score_map
from .space import ColorSpace

METRIC_NEIGHBORS = 100
METRIC_SAMPLE_ROWS = 2000
_METRIC_PAIRS = 200_000


@dataclass(frozen=True)
class MapSettings:
    """None adapts alpha and k to the data. No iterations give plain landmark MDS."""

    alpha: float | None = None
    k: int | None = None
    iterations: int = 10
    landmark_ratio: float = 0.08


@dataclass(frozen=True, eq=False)
class Map:
    """Two coordinates for each catalog row: NaN where a row is unusable, or not placed."""

    space: ColorSpace
    positions: np.ndarray
    title: str
    settings: MapSettings
    guidance: float | None = None  # how strongly the training labels shaped it, if at all

    @property
    def guided(self) -> bool:
        return self.guidance is not None

    @cached_property
    def columns(self) -> tuple[Column, Column]:
        x, y = np.ascontiguousarray(self.positions.T)
        return Column("map_x", x, f"{self.title} 1"), Column("map_y", y, f"{self.title} 2")

    @cached_property
    def rows(self) -> np.ndarray:
        """The rows that are on the map."""
        return np.flatnonzero(np.isfinite(self.positions[:, 0]))

    def quality(
        self, *, held_out_only: bool = False, rows: np.ndarray | None = None, most_neighbors: int = METRIC_NEIGHBORS
    ) -> Quality:
        """Quick estimates of the five metrics, among the fitted rows, or those of them in `rows`."""
        space = self.space
        scored = np.isin(space.fitted_rows, self.rows if rows is None else rows, kind="table")
        rows = space.fitted_rows[scored]
        codes = space.test_codes if self.guided or held_out_only else space.codes
        k = min(metric_neighbors(len(rows)), most_neighbors)
        return score_map(space.points[scored], self.positions[rows], codes[rows], k, METRIC_SAMPLE_ROWS, _METRIC_PAIRS)


def metric_neighbors(rows: int) -> int:
    return max(1, min(METRIC_NEIGHBORS, rows // 10))


def make_map(space: ColorSpace, settings: MapSettings | None = None, progress: Progress = silent) -> Map:
    """The finished map, with every usable row on it."""
    *_, finished = map_frames(space, settings or MapSettings(), progress, animate=False)
    return finished


def map_frames(
    space: ColorSpace, settings: MapSettings, progress: Progress = silent, *, animate: bool = True
) -> Iterator[Map]:
    """The map after each iteration that had to be computed, and last the finished one."""
    if settings.iterations == 0:
        linear = aligned_landmark_map(space, space.points, settings.landmark_ratio)
        yield Map(space, space.spread(linear(space.points), linear(space.placed_points)), "LMDS", settings)
        return

    sharpening = space.sharpening(settings.alpha, settings.k)
    settings = replace(settings, alpha=sharpening.alpha, k=sharpening.k)
    known = max(done for done in range(settings.iterations + 1) if sharpening.has_snapshot(done))
    for done, points in enumerate(sharpening.snapshots(settings.iterations, progress)):
        if done == settings.iterations or (animate and done > known):
            linear = aligned_landmark_map(space, points, settings.landmark_ratio)
            frame = Map(space, space.spread(linear(points)), "SLMDS", replace(settings, iterations=done))
            yield frame
    if len(space.placed_rows):
        progress(0, f"Placing {len(space.placed_rows):,} more sources")
        placed = sharpening.place(space.placed_points, settings.iterations, progress)
        yield replace(frame, positions=space.spread(linear(points), linear(placed)))


def aligned_landmark_map(space: ColorSpace, points: np.ndarray, landmark_ratio: float) -> LinearMap:
    """Landmark MDS of the fitted `points`, turned like every other map of the space."""
    landmarks = choose_landmarks(len(points), landmark_ratio, space.seed)
    return landmark_map(points[landmarks]).aligned(points[landmarks], reference_map(space)(space.points[landmarks]))


def reference_map(space: ColorSpace) -> LinearMap:
    """The orientation that all maps of a space keep. Its sign is set by the colors, and redder is to the right."""
    linear = landmark_map(space.points[:: len(space.points) // 5000 + 1])
    in_colors = space.axes.directions @ linear.components
    reddening_x = in_colors[:, 0].sum()
    strongest_y = in_colors[np.abs(in_colors[:, 1]).argmax(), 1]
    return LinearMap(linear.center, linear.components * np.where(np.array([reddening_x, strongest_y]) < 0, -1, 1))
