"""The selected rows. They stay the same sources, whatever happens to the map."""

import numpy as np
import param

from sharc_viz.figures.scene import Scene
from sharc_viz.selection.regions import inside_polygon
from sharc_viz.selection.selection import Mode, Selection, combine

from .data import Data


class Selections(param.Parameterized):
    current = param.Parameter(None)
    mode = param.Selector(
        objects={"New": "new", "Add": "add", "Subtract": "subtract"},
        doc="What the next lasso or box does. Holding Shift adds, and holding Alt subtracts.",
    )

    def __init__(self, data: Data) -> None:
        super().__init__()
        data.param.watch(lambda _: self.clear(), "table")

    def select(self, mask: np.ndarray, recipe: str, mode: Mode | None = None) -> None:
        self.current = combine(self.current, Selection(mask, recipe), mode or self.mode)

    def select_region(self, scene: Scene, corners: np.ndarray, mode: Mode | None = None) -> None:
        """Select the points of a plot inside a polygon, given in its plotted coordinates."""
        where = (
            f"the {scene.x.label.removesuffix(' 1')} map"
            if scene.is_map
            else f"{scene.y.title} against {scene.x.title}"
        )
        self.select(inside_polygon(scene.x.plotted, scene.y.plotted, corners), f"a region of {where}", mode)

    def clear(self) -> None:
        self.current = None
