"""What a scatter plot shows. The page and Matplotlib draw the same scene."""

from dataclasses import dataclass

import numpy as np

from ..classify.decision_map import Decisions
from ..columns import Column
from ..projection.maps import Map
from .coloring import ByCategory, Coloring
from .raster import Raster, rasterize
from .viewport import Viewport

UNSELECTED_OPACITY = 0.22


@dataclass(frozen=True, eq=False)
class Scene:
    x: Column
    y: Column
    coloring: Coloring
    selected: np.ndarray | None = None  # rows drawn in full strength, over the dimmed rest
    decisions: Decisions | None = None
    is_map: bool = False  # its axes have equal scales and no physical meaning
    map: Map | None = None  # which one, where regions of it are to be found again

    @property
    def opacities(self) -> tuple[float, float]:
        """Of the decision map and of all points. Class tints recede where colors have another meaning."""
        points = 1.0 if self.selected is None else UNSELECTED_OPACITY
        by_class = (
            self.decisions
            and isinstance(self.coloring, ByCategory)
            and set(self.decisions.classes) <= set(self.coloring.names)
        )
        return points * (1.0 if by_class else 0.4), points

    def framing(self, width: int, height: int, pixel_ratio: float = 1.0) -> Viewport:
        viewport = Viewport.framing(self.x, self.y, width, height, pixel_ratio)
        return viewport.with_equal_scales() if self.is_map else viewport

    def points(self, viewport: Viewport, rows: np.ndarray | slice = slice(None)) -> Raster:
        return rasterize(self.x.plotted, self.y.plotted, self.coloring, viewport, rows)
