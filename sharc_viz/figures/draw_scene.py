"""A scene on Matplotlib axes: rasterized points under vector text."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.lines import Line2D

from ..palette import MOST_COLORS, NO_VALUE, ramp
from .backdrop import decision_backdrop
from .coloring import ByCategory, ByValue, Coloring
from .paper import DPI, WIDTHS_MM, journal_figure, plain_log_ticks
from .raster import Raster
from .scene import Scene
from .viewport import Viewport

_SCREEN_POINTS_ACROSS = 640  # dots are as large, against the axes, as in a plot of this width on screen


def save_scene(
    scene: Scene,
    path: Path | str,
    viewport: Viewport | None = None,
    *,
    width_mm: float = WIDTHS_MM["one column"],
    simulated: bool = False,
    overwrite: bool = False,
) -> None:
    viewport = viewport or scene.framing(800, 640)
    axes_share = (0.86 if isinstance(scene.coloring, ByCategory) else 0.72) if width_mm < 120 else 0.88
    aspect = axes_share * viewport.height / viewport.width + 17 / width_mm
    with journal_figure(path, width_mm, aspect, simulated=simulated, overwrite=overwrite) as figure:
        draw_scene(figure.add_subplot(), scene, viewport)


def draw_scene(axes: Axes, scene: Scene, viewport: Viewport | None = None, *, key: bool = True) -> None:
    viewport = viewport or scene.framing(800, 720)
    inches = axes.get_position().width * axes.get_figure(root=True).get_figwidth()  # type: ignore[union-attr]
    viewport = viewport.scaled(inches * DPI / viewport.width)
    viewport = replace(viewport, pixel_ratio=viewport.width / (_SCREEN_POINTS_ACROSS * max(inches / 4, 0.8) ** 0.7))
    points = scene.points(viewport)
    tint_strength, strength = scene.opacities
    layers = [(points.image, strength)]
    if scene.decisions:
        layers.insert(0, (decision_backdrop(scene.decisions, viewport), tint_strength))
    if scene.selected is not None:
        layers.append((scene.points(viewport, scene.selected).image, 1.0))

    for name, column, limits in [("x", scene.x, viewport.x_range), ("y", scene.y, viewport.y_range)]:
        ends = sorted(column.unplotted(np.array(limits)), reverse=column.flipped)
        axes.update(
            {f"{name}label": column.title, f"{name}scale": "log" if column.log else "linear", f"{name}lim": ends}
        )
        if column.log:
            plain_log_ticks(getattr(axes, f"{name}axis"), limits)
    axes.set_autoscale_on(False)
    axes.set_box_aspect(viewport.height / viewport.width)
    for image, opacity in layers:
        image = image[:: -1 if scene.y.flipped else 1, :: -1 if scene.x.flipped else 1].copy()
        image[..., 3] = image[..., 3] * opacity
        axes.imshow(
            image, origin="lower", extent=(0, 1, 0, 1), transform=axes.transAxes, aspect="auto", interpolation="none"
        )
    if key:
        _draw_key(axes, scene, scene.coloring, points)


def _draw_key(axes: Axes, scene: Scene, coloring: Coloring, points: Raster) -> None:
    if isinstance(coloring, ByCategory):
        counts = coloring.counts(np.flatnonzero(scene.x.known & scene.y.known))
        entries = zip([*coloring.names, coloring.column.blank], [*coloring.colors, NO_VALUE], counts, strict=True)
        present = [(name, color) for name, color, count in entries if count][:MOST_COLORS]
        marks = [Line2D([], [], marker="o", markersize=4, linestyle="", color=color) for _, color in present]
        per_row = max(
            1,
            int(
                axes.get_position().width
                * axes.figure.bbox.width
                / DPI
                * 19
                // (5 + max(len(name) for name, _ in present or [("", "")]))
            ),
        )
        axes.legend(
            marks,
            [name for name, _ in present],
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=per_row,
            handlelength=0.8,
            borderaxespad=0.1,
        )
        return
    if isinstance(coloring, ByValue):
        column, limits = coloring.column, coloring.limits
        label, colormap, log = column.title, column.colormap, column.log
    else:
        label = "Sources per pixel"
        colormap = coloring.colormap
        log = True
        limits = (0, np.log10(points.densest))
    norm = LogNorm(*10 ** np.array(limits)) if log else Normalize(*limits)
    scale = ScalarMappable(norm, ListedColormap(ramp(colormap) / 255))
    bar = axes.figure.colorbar(scale, cax=axes.inset_axes((1.03, 0, 0.035, 1)), label=label)
    if log:
        plain_log_ticks(bar.ax.yaxis, limits)
