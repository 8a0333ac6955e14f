"""The colors of classes, the same in the page and in print."""

import numpy as np

# Okabe and Ito's palette, which stays distinct under color blindness and on light and dark ground.
_USUAL_CLASSES = {"STAR": "#009e73", "GALAXY": "#e69f00", "QSO": "#2b7bd6"}
_OTHERS = (
    *("#cc79a7", "#56b4e9", "#d55e00", "#8a63d2", "#b5b520", "#a6611a", "#17becf", "#e7298a", "#66a61e"),
    *("#7f8fa6", "#f781bf", "#4b5cc4", "#ff7f50", "#2ca58d", "#c9a0dc", "#b22222", "#9acd32"),
)
MOST_COLORS = len(_USUAL_CLASSES) + len(_OTHERS)
SELECTION_COLORS = _OTHERS
NO_VALUE = "#b4b9c0"


def category_colors(names: tuple[str, ...]) -> tuple[str, ...]:
    """A color for each name. Beyond twenty, colors repeat."""
    free = [color for name, color in _USUAL_CLASSES.items() if name not in names]
    palette = [*_OTHERS, *free] if len(free) < len(_USUAL_CLASSES) else [*free, *_OTHERS]
    others = [name for name in names if name not in _USUAL_CLASSES]
    colors = _USUAL_CLASSES | {name: palette[index % len(palette)] for index, name in enumerate(others)}
    return tuple(colors[name] for name in names)


def rgb(*colors: str) -> np.ndarray:
    """Colors written #rrggbb, as rows of three numbers up to 255."""
    return np.array([list(bytes.fromhex(color[1:])) for color in colors], np.float32).reshape(-1, 3)


def ramp(colormap: str) -> np.ndarray:
    """A Matplotlib color map as 256 rows, without the ends that would vanish on a white or a dark page."""
    from matplotlib import colormaps

    start, stop = {"magma": (0.15, 0.88), "viridis": (0.03, 0.95), "plasma": (0.03, 0.9)}.get(colormap, (0.03, 0.97))
    return (colormaps[colormap](np.linspace(start, stop, 256))[:, :3] * 255).astype(np.float32)
