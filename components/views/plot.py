"""A scene in the browser. The server sends pictures, never points, and gets back views and outlines."""

from dataclasses import replace
from typing import Any

import numpy as np
import panel as pn
import param
from bokeh import models
from bokeh.plotting import figure

from sharc_viz.figures.backdrop import decision_backdrop
from sharc_viz.figures.raster import Raster
from sharc_viz.figures.scene import Scene
from sharc_viz.figures.viewport import Viewport

from ..state.jobs import Job
from ..state.session import Session
from .html import STATIC, guarded
from .plot_style import label_axes, style_plot
from .pointing import Pointing

_SCRIPT = (STATIC / "plot.js").read_text("utf-8")
_MOST_PIXELS = 3_000_000
_LAYERS = ("backdrop", "points", "selected")


class ScenePlot(param.Parameterized):
    """Draws what `show` is given, and selects in it."""

    raster = param.Parameter(None, doc="The latest picture of all points.")

    def __init__(self, session: Session, name: str, *, is_map: bool = False, selects: bool = True) -> None:
        super().__init__(name=name)
        self._session = session
        self.scene: Scene | None = None
        self.viewport: Viewport | None = None
        self._size: tuple[int, int, float] | None = None
        self._frame_key: object = None
        self._is_framed = True  # the user has neither zoomed nor panned
        self._drawn: dict[str, tuple[Any, ...]] = {}

        self.figure = self._new_figure(is_map, selects)
        self._images = {layer: self._new_image_layer(layer) for layer in _LAYERS}
        self._pointing = Pointing(session, self) if selects else None
        self._listen()
        self.pane = pn.pane.Bokeh(self.figure, sizing_mode="stretch_both", margin=0, css_classes=["plot"])

    def show(self, scene: Scene | None, frame_key: object = None) -> None:
        """Draw a scene. The zoom stays as long as the `frame_key` does."""
        self.scene = scene
        if self._pointing:
            self._pointing.mark()
        if scene is not None and frame_key != self._frame_key:
            self.viewport = None
            label_axes(self.figure, scene.x, scene.y)
            self._frame_key = frame_key
            self._take_first_view()
        else:
            self._draw()

    def _take_first_view(self) -> None:
        """The whole plot, or the view that saved work had of these axes."""
        saved = self._session.layout.views.get(self.name)
        if not (self.scene and self._size):
            return
        if saved and saved["axes"] == [self.scene.x.title, self.scene.y.title]:
            viewport = Viewport(tuple(saved["x"]), tuple(saved["y"]), *self._size)
            self.look_at(viewport.with_equal_scales() if self.scene.is_map else viewport)
        else:
            self.frame()

    def _note_view(self, viewport: Viewport | None) -> None:
        layout = self._session.layout
        views = {name: view for name, view in layout.views.items() if name != self.name}
        if viewport and self.scene:
            views[self.name] = {
                "axes": [self.scene.x.title, self.scene.y.title],
                "x": viewport.x_range,
                "y": viewport.y_range,
            }
        layout.views = views

    def frame(self) -> None:
        self._is_framed = True
        self._note_view(None)
        if self.scene and self._size:
            self.look_at(self.scene.framing(*self._size), framed=True)

    def look_at(self, viewport: Viewport, *, framed: bool = False) -> None:
        self.viewport, self._is_framed = viewport, framed
        if self.scene:
            for span, limits, column in [
                (self.figure.x_range, viewport.x_range, self.scene.x),
                (self.figure.y_range, viewport.y_range, self.scene.y),
            ]:
                start, end = sorted(limits, reverse=column.flipped)
                span.update(start=start, end=end, reset_start=start, reset_end=end)
        self._draw()

    def _new_figure(self, is_map: bool, selects: bool) -> figure:
        lasso = models.LassoSelectTool(continuous=False, renderers=[], description="Lasso (Shift adds, Alt subtracts)")
        box = models.BoxSelectTool(renderers=[], description="Box (Shift adds, Alt subtracts)")
        wheel = models.WheelZoomTool(zoom_on_axis=not is_map, description="Zoom with the wheel")
        tools = [
            *([lasso, box] if selects else []),
            models.PanTool(description="Pan"),
            wheel,
            models.ResetTool(description="Show the whole plot"),
        ]
        plot = figure(
            name=self.name,
            x_range=(0, 1),
            y_range=(0, 1),
            tools=tools,
            sizing_mode="stretch_both",
            reset_policy="event_only",
        )
        plot.toolbar.update(active_drag=tools[0], active_scroll=wheel)
        style_plot(plot, axes=not is_map)
        for tool in (lasso, box):
            tool.overlay.update(
                fill_color="#808a99", fill_alpha=0.12, line_color="#808a99", line_width=1.5, line_alpha=1
            )

        return plot

    def _listen(self) -> None:
        plot, jobs, pointing = self.figure, self._session.jobs, self._pointing
        carriers = {name: models.Range1d() for name in ("view", "gesture", "pointer")}  # of tags, nothing more
        report = models.CustomJS(args={"plot": plot, "tip": pointing and pointing.tip, **carriers}, code=_SCRIPT)
        for event in ("selectiongeometry", "mousemove", "mouseleave", "tap"):
            plot.js_on_event(event, report)
        for side in ("inner_width", "inner_height"):
            plot.js_on_change(side, report)
        for span in (plot.x_range, plot.y_range):
            span.js_on_change("start", report)
        handlers: dict[str, Any] = {"view": self._view_changed, "gesture": self._outlined, "pointer": self._pointed}
        for name, handler in handlers.items():
            carriers[name].on_change("tags", lambda attr, old, new, handler=handler: guarded(jobs, handler)(**new[0]))
        plot.on_event("reset", lambda: guarded(jobs, self.frame)())

    def _pointed(self, x: float, y: float, clicked: bool, at: float) -> None:
        if self._pointing:
            self._pointing.point_at(x, y, clicked)

    def _new_image_layer(self, name: str) -> models.GlyphRenderer:
        source = models.ColumnDataSource({key: [] for key in ("image", "x", "y", "dw", "dh")})
        return self.figure.image_rgba(source=source, name=f"{self.name} {name}")

    def _view_changed(self, width: int, height: int, ratio: float, ranges: list[float] | None) -> None:
        ratio = min(max(ratio, 1), (_MOST_PIXELS / (width * height)) ** 0.5)
        self._size = pixels = round(width * ratio), round(height * ratio), ratio
        if self.scene is None or self.viewport is None:
            self._take_first_view()
        elif self._is_framed and not ranges:
            self.frame()
        elif ranges:
            x_range = (min(ranges[:2]), max(ranges[:2]))
            y_range = (min(ranges[2:]), max(ranges[2:]))
            self.viewport, self._is_framed = Viewport(x_range, y_range, *pixels), False
            self._note_view(self.viewport)
            self._draw()
        else:
            resized = replace(self.viewport, width=pixels[0], height=pixels[1], pixel_ratio=ratio)
            self.look_at(resized.with_scale_of(self.viewport) if self.scene.is_map else resized)

    def _outlined(self, x: list[float], y: list[float], mode: Any, at: float) -> None:
        if self.scene:
            self._session.selections.select_region(self.scene, np.column_stack([x, y]), mode)

    def _draw(self) -> None:
        scene, viewport = self.scene, self.viewport
        self._session.exports.offer_figure(self.name, (scene, viewport) if scene and viewport else None)
        if scene is None:
            self._session.jobs.cancel(f"draw {self.name}")
        elif viewport is not None:
            self._session.jobs.start(f"draw {self.name}", lambda job: self._render(job, scene, viewport))

    def _render(self, job: Job, scene: Scene, viewport: Viewport) -> None:
        """Redraw the layers that have changed. A finished layer is shown even if a newer one is on its way."""
        post = self._session.jobs.post
        points = scene.x, scene.y, scene.coloring, viewport
        if self._needs("points", *points):
            raster = scene.points(viewport)
            post(lambda: self._put("points", raster.image, scene, viewport))
            post(lambda: setattr(self, "raster", raster))
        if self._needs("selected", *points, scene.selected):
            selected, part = (
                (None, viewport) if scene.selected is None else _trimmed(scene.points(viewport, scene.selected))
            )
            post(lambda: self._put("selected", selected, scene, part))
        job(0, "")
        if self._needs("backdrop", scene.decisions, viewport):
            backdrop = decision_backdrop(scene.decisions, viewport) if scene.decisions else None
            post(lambda: self._put("backdrop", backdrop, scene, viewport))

    def _needs(self, layer: str, *inputs: Any) -> bool:
        drawn, self._drawn[layer] = self._drawn.get(layer), inputs
        return drawn is None or any(old is not new for old, new in zip(drawn, inputs, strict=True))

    def _put(self, layer: str, image: np.ndarray | None, scene: Scene, viewport: Viewport) -> None:
        source = self._images[layer].data_source
        (left, right), (bottom, top) = viewport.x_range, viewport.y_range
        if image is not None:
            pixels = image.view(np.uint32)[..., 0]
            source.data = {"image": [pixels], "x": [left], "y": [bottom], "dw": [right - left], "dh": [top - bottom]}
        elif source.data["x"]:
            source.data = {key: [] for key in source.data}
        for below, opacity in zip(("backdrop", "points"), scene.opacities, strict=True):
            self._images[below].glyph.global_alpha = opacity


def _trimmed(raster: Raster) -> tuple[np.ndarray, Viewport]:
    """Without its empty margins: a selection is mostly small, and sending pixels is most of its delay."""
    painted, view = raster.image.view(np.uint32)[..., 0], raster.viewport
    rows, columns = (np.flatnonzero(painted.any(axis=axis)) for axis in (1, 0))
    (top, bottom), (left, right) = ((found[0], found[-1] + 1) if len(found) else (0, 1) for found in (rows, columns))
    x = np.linspace(*view.x_range, view.width + 1)
    y = np.linspace(*view.y_range, view.height + 1)
    return raster.image[top:bottom, left:right].copy(), replace(
        view, x_range=(x[left], x[right]), y_range=(y[top], y[bottom])
    )
