"""Hover names the nearest source of a plot, and a click inspects it."""

from typing import TYPE_CHECKING

import numpy as np
from bokeh import models

from sharc_viz.figures.scene import Scene
from sharc_viz.figures.viewport import Viewport

from ..state.inspector import source_name
from ..state.session import Session
from .ticks import watch

if TYPE_CHECKING:
    from .plot import ScenePlot

_REACH_POINTS = 8


class Pointing:
    def __init__(self, session: Session, plot: "ScenePlot") -> None:
        self._session, self._plot = session, plot
        self._ring = models.ColumnDataSource({"x": [], "y": []})
        plot.figure.scatter(source=self._ring, size=15, fill_color=None, line_color="#e0245e", line_width=2)
        self._tip = models.Label(
            name=f"{plot.name} tip",
            x=0,
            y=0,
            padding=4,
            visible=False,
            text_font_size="12px",
            text_color="#f4f6fa",
            background_fill_color="#273044",
            border_radius=4,
        )
        plot.figure.add_layout(self._tip)
        watch([session.inspector.param.row], self.mark)

    @property
    def tip(self) -> models.Label:
        return self._tip

    def point_at(self, x: float, y: float, clicked: bool) -> None:
        scene, viewport, space = self._plot.scene, self._plot.viewport, self._session.data.space
        if not (scene and viewport and len(scene.x.values) == len(space.catalog)):
            return

        def work(_: object) -> tuple[int, str] | None:
            row = _nearest(scene, viewport, x, y)
            return None if row is None else (row, source_name(space, row))

        def done(found: tuple[int, str] | None) -> None:
            if found and clicked:
                self._session.inspector.show(found[0])
            elif found:
                side = -1 if (x > np.mean(viewport.x_range)) != scene.x.flipped else 1
                align = "right" if side < 0 else "left"
                self._tip.update(
                    x=x,
                    y=y,
                    text=models.PlainText(found[1]),
                    x_offset=12 * side,
                    y_offset=8,
                    text_align=align,
                    visible=True,
                )

        self._session.jobs.start("click" if clicked else "hover", work, done)

    def mark(self) -> None:
        """Ring the inspected source."""
        scene, row = self._plot.scene, self._session.inspector.row
        rows = [row] if scene and row is not None and row < len(scene.x.values) else []
        if scene and (rows or len(self._ring.data["x"])):
            self._ring.data = {"x": scene.x.plotted[rows], "y": scene.y.plotted[rows]}


def _nearest(scene: Scene, viewport: Viewport, x: float, y: float) -> int | None:
    reach = _REACH_POINTS * viewport.pixel_ratio
    reach_x = reach * np.ptp(viewport.x_range) / viewport.width
    reach_y = reach * np.ptp(viewport.y_range) / viewport.height
    rows = np.flatnonzero((scene.x.plotted > np.float32(x - reach_x)) & (scene.x.plotted < np.float32(x + reach_x)))
    distances = np.nan_to_num(
        np.hypot((scene.x.plotted[rows] - x) / reach_x, (scene.y.plotted[rows] - y) / reach_y), nan=np.inf
    )
    return int(rows[distances.argmin()]) if len(rows) and distances.min() <= 1 else None
