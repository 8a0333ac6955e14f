"""How far each source's place on a map can be trusted."""

import numpy as np

from ..columns import Column
from ..progress import Progress, silent
from .maps import Map, metric_neighbors
from .quality import neighborhood_preservation, shepard_distances

_BLOCK_ROWS = 4000
_SHEPARD_DIAGRAM_PAIRS = 200_000


def _fitted_on_map(map: Map) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    on_map = np.isfinite(map.positions[map.space.fitted_rows, 0])
    rows = map.space.fitted_rows[on_map]
    return rows, map.space.points[on_map], map.positions[rows]


def preservation_column(map: Map, progress: Progress = silent) -> Column:
    """The mean of each fitted source's own trustworthiness and continuity."""
    rows, features, positions = _fitted_on_map(map)
    values = np.full(len(map.positions), np.nan, np.float32)
    for block in np.array_split(np.arange(len(rows)), len(rows) // _BLOCK_ROWS + 1):
        progress(block[0] / len(rows), "Ranking neighbors")
        values[rows[block]] = neighborhood_preservation(features, positions, metric_neighbors(len(rows)), block).mean(
            axis=1
        )
    return Column("preservation", values, "Neighborhood preservation", colormap="magma_r")


def shepard_columns(map: Map) -> tuple[Column, Column]:
    """The distances of random pairs of sources: the axes of a Shepard diagram."""
    in_color, on_map = shepard_distances(*_fitted_on_map(map)[1:], _SHEPARD_DIAGRAM_PAIRS)
    return Column("in_color", in_color, "Distance in scaled color"), Column(
        "on_map", on_map, f"Distance in {map.title}"
    )
