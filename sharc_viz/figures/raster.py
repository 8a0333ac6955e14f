"""Points as a picture: Datashader bins them, and a kernel paints each occupied pixel as a soft dot."""

from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

import numpy as np

from ..palette import MOST_COLORS, NO_VALUE, ramp, rgb
from ..parallel import kernel
from .coloring import ByCategory, ByDensity, ByValue, Coloring
from .viewport import Viewport

# Datashader compiles anew for each number of categories, so only these two are used. The last is for no value.
_CATEGORY_SLOTS = (4, MOST_COLORS + 1)
_compiled: set[int] = set()
_compiling = Lock()


class _Dots(NamedTuple):
    pixels: np.ndarray
    counts: np.ndarray
    colors: np.ndarray


@dataclass(frozen=True, eq=False)
class Raster:
    image: np.ndarray  # (height, width, RGBA), bottom row first
    viewport: Viewport
    shown: int  # points in view
    densest: float  # points in a pixel at the top of the density scale


def rasterize(
    x: np.ndarray, y: np.ndarray, coloring: Coloring, viewport: Viewport, rows: np.ndarray | slice = slice(None)
) -> Raster:
    """Draw `rows` of the points. Those without a value are gray, behind the rest."""
    x, y = x[rows], y[rows]
    if isinstance(coloring, ByValue):
        behind, dots = _dots_by_value(x, y, coloring.column.plotted[rows], coloring, viewport)
    elif isinstance(coloring, ByCategory):
        behind, dots = _dots_by_category(x, y, coloring.column.values[rows], coloring.colors, viewport)
    else:
        behind, dots = _dots_by_category(x, y, np.zeros(len(x), np.int8), (NO_VALUE,), viewport)

    densest = max(float(np.quantile(dots.counts, 0.995)), 3.0) if len(dots.counts) else 3.0
    if isinstance(coloring, ByDensity):
        dots = dots._replace(colors=_along(coloring.colormap, np.log(dots.counts) / np.log(densest)))
    image = np.zeros((viewport.height, viewport.width, 4), np.uint8)
    for layer, opacity in [(behind, 0.55), (dots, 1.0)]:
        if len(layer.pixels):
            # The fewer the points, the larger and more solid each one, so that none is lost at any zoom.
            crowding = np.log10(
                max(layer.counts.sum(), 1) / (viewport.width * viewport.height) * viewport.pixel_ratio**2
            )
            radius = np.interp(crowding, [-4, -2.5, -1.3, 0], [3.0, 1.7, 1.0, 0.6])
            radii = (radius + np.interp(crowding, [-1, 0], [0.2, 0]) * np.log(layer.counts)) * viewport.pixel_ratio
            faintest = np.interp(crowding, [-3, -1.3, 0.5], [0.95, 0.6, 0.35])
            alphas = opacity * (faintest + (1 - faintest) * np.minimum(np.log(layer.counts) / np.log(densest), 1))
            sums = np.zeros((*image.shape[:2], 5), np.float32)
            _paint(layer, radii.astype(np.float32), alphas.astype(np.float32), sums, image)
    return Raster(image, viewport, int(behind.counts.sum() + dots.counts.sum()), densest)


def _bin(x: np.ndarray, y: np.ndarray, values: np.ndarray, slots: int, viewport: Viewport) -> list[np.ndarray]:
    """Counts by category or, without `slots`, the count of all points, that of the valued ones and their sum."""
    import datashader as ds
    import pandas as pd

    if slots:
        column = pd.Categorical.from_codes(values, pd.RangeIndex(slots), validate=False)
        reduction = ds.by("value")
    else:
        column = values
        reduction = ds.summary(all=ds.count(), valued=ds.count("value"), total=ds.sum("value"))
    points = pd.DataFrame({"x": x, "y": y, "value": column}, copy=False)
    canvas = ds.Canvas(viewport.width, viewport.height, viewport.x_range, viewport.y_range)
    if slots not in _compiled:
        with _compiling:  # or each waiting plot would compile a copy of its own
            canvas.points(points[:1], "x", "y", reduction)
            _compiled.add(slots)
    binned = canvas.points(points, "x", "y", reduction)
    return [part.data.ravel() for part in ([binned] if slots else [binned["all"], binned["valued"], binned["total"]])]


def _dots_by_category(
    x: np.ndarray, y: np.ndarray, codes: np.ndarray, colors: tuple[str, ...], viewport: Viewport
) -> tuple[_Dots, _Dots]:
    palette = list(dict.fromkeys(colors))[:MOST_COLORS]
    slots = next(slots for slots in _CATEGORY_SLOTS if slots > len(palette))
    slot_of_code = [palette.index(color) if color in palette else 0 for color in colors]
    (counts,) = _bin(x, y, np.array([*slot_of_code, slots - 1], np.int8).take(codes), slots, viewport)
    cells = np.flatnonzero(counts != 0)
    pixels, slot = np.divmod(cells, slots)
    colors_of_slots = rgb(*palette, *[NO_VALUE] * (slots - len(palette)))
    behind, dots = (
        _Dots(pixels[chosen], counts[cells[chosen]].astype(np.float32), colors_of_slots[slot[chosen]])
        for chosen in (slot == slots - 1, slot < slots - 1)
    )
    return behind, dots


def _dots_by_value(
    x: np.ndarray, y: np.ndarray, values: np.ndarray, coloring: ByValue, viewport: Viewport
) -> tuple[_Dots, _Dots]:
    everything, valued, totals = _bin(x, y, values, 0, viewport)
    blank, pixels = np.flatnonzero(everything != valued), np.flatnonzero(valued != 0)
    low, high = coloring.limits
    colors = _along(coloring.column.colormap, (totals[pixels] / valued[pixels] - low) / (high - low))
    behind = _Dots(
        blank, (everything[blank] - valued[blank]).astype(np.float32), np.repeat(rgb(NO_VALUE), len(blank), 0)
    )
    return behind, _Dots(pixels, valued[pixels].astype(np.float32), colors)


def _along(colormap: str, fractions: np.ndarray) -> np.ndarray:
    return ramp(colormap).take((np.clip(fractions, 0, 1) * 255).astype(np.intp), axis=0)


@kernel
def _paint(dots: _Dots, radii: np.ndarray, alphas: np.ndarray, sums: np.ndarray, image: np.ndarray) -> None:
    """Lay the dots over the image. Where they overlap, colors mix by count, so that no class hides another."""
    height, width = image.shape[:2]
    for dot in range(len(dots.pixels)):
        center_y, center_x = divmod(dots.pixels[dot], width)
        reach = int(radii[dot] + 0.5)
        for y in range(max(center_y - reach, 0), min(center_y + reach + 1, height)):
            for x in range(max(center_x - reach, 0), min(center_x + reach + 1, width)):
                cover = min(radii[dot] + 0.5 - np.sqrt(np.float32((x - center_x) ** 2 + (y - center_y) ** 2)), 1)
                if cover > 0:
                    for channel in range(3):
                        sums[y, x, channel] += dots.colors[dot, channel] * cover * dots.counts[dot]
                    sums[y, x, 3] += cover * dots.counts[dot]
                    sums[y, x, 4] += (1 - sums[y, x, 4]) * cover * alphas[dot]
    for y in range(height):
        for x in range(width):
            above = sums[y, x, 4]
            if above > 0:
                below = image[y, x, 3] / 255 * (1 - above)
                for channel in range(3):
                    color = sums[y, x, channel] / sums[y, x, 3]
                    image[y, x, channel] = (color * above + image[y, x, channel] * below) / (above + below) + 0.5
                image[y, x, 3] = 255 * (above + below) + 0.5


def compile_ahead() -> None:
    """Import and compile what the first pictures need, while the caller does something else."""
    point, viewport = np.zeros(1, np.float32), Viewport((-1, 1), (-1, 1), 2, 2)
    rasterize(point, point, ByDensity(), viewport)
    _bin(point, point, point, 0, viewport)
