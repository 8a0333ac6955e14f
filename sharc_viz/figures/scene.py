"""What a scatter plot shows. The page and Matplotlib draw the same scene."""

from dataclasses import dataclass

import numpy as np

from ..classify.classification import Classification
from ..columns import Column
from .coloring import Coloring
from .raster import Raster, rasterize
from .viewport import Viewport

UNSELECTED_OPACITY = 0.22


@dataclass(frozen=True, eq=False)
class Scene:
    x: Column
    y: Column
    coloring: Coloring
    selected: np.ndarray | None = None  # rows drawn in full strength, over the dimmed rest
    classification: Classification | None = None  # for the decision map
    is_map: bool = False  # its axes have equal scales and no physical meaning

    def framing(self, width: int, height: int, pixel_ratio: float = 1.0) -> Viewport:
        viewport = Viewport.framing(self.x, self.y, width, height, pixel_ratio)
        return viewport.with_equal_scales() if self.is_map else viewport

    def points(self, viewport: Viewport, rows: np.ndarray | slice = slice(None)) -> Raster:
        return rasterize(self.x.plotted, self.y.plotted, self.coloring, viewport, rows)
