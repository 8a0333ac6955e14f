"""The paper's figures 2 to 4: the maps, the network, and the classifiers."""

from dataclasses import replace
from string import ascii_lowercase

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..classify.classification import Classification
from ..figures.coloring import coloring_of
from ..figures.draw_chart import draw_chart
from ..figures.draw_confusion import draw_confusion
from ..figures.draw_scene import draw_scene
from ..figures.scene import Scene
from ..projection.maps import Map
from . import published
from .content import Drawing, Section
from .study import Study

_PANEL_PIXELS = 800, 680
_NETWORK_KINDS = {"default": "The default network", "paper": "The paper's network"}


def maps_figure(study: Study) -> Section:
    def draw(figure: Figure) -> None:
        _draw_pair(list(figure.subplots(1, 2)), study.plain, study.sharpened)
        _letter_panels(figure)

    caption = (
        f"The set “{study.plain.space.color_set.name}” under landmark MDS, (a) plain and (b) sharpened, with a "
        f"landmark ratio of {study.plain.settings.landmark_ratio}. The axes have no physical meaning."
    )
    return Section("Figure 2", "Plain and sharpened maps", caption, Drawing(draw, 0.46))


def network_figure(study: Study) -> Section:
    trained = study.networks[0]
    held_out = trained.target.space.held_out[:, None]

    def draw(figure: Figure) -> None:
        panels = figure.subplot_mosaic("ab;cc", height_ratios=(1, 0.55))
        maps = (
            replace(map, positions=np.where(held_out, map.positions, np.nan)) for map in (trained.target, trained.map)
        )
        _draw_pair([panels["a"], panels["b"]], *maps)
        draw_chart(panels["c"], trained.loss_chart)
        _letter_panels(figure)

    quoted = f" (published: {published.NETWORK_TEST_ERROR})" if study.is_cpz else ""
    caption = (
        f"The held-out rows (a) on the sharpened map and (b) as the network places them, and (c) its training. "
        f"{_NETWORK_KINDS[trained.settings.kind]} has a mean absolute error of {trained.test_error:.4f}{quoted} on "
        "these rows, for coordinates scaled to [0, 1]."
    )
    return Section("Figure 3", "The neural projection", caption, Drawing(draw, 0.72))


def classifiers_figure(study: Study) -> Section | None:
    if not (count := len(study.classifications)):
        return None

    def draw(figure: Figure) -> None:
        panels = figure.subplots(count, 2, squeeze=False, width_ratios=(1.35, 1))
        for index, ((left, right), each) in enumerate(zip(panels, study.classifications, strict=True)):
            scene = _scene(each.map, each)
            draw_scene(left, scene, scene.framing(800, 560), key=index == 0)
            draw_confusion(right, each.scores)
            _label(left, f"({ascii_lowercase[index]}) {each.map.space.color_set.name}")
        figure.align_ylabels(panels[:, 0])

    caption = (
        "Left: each set's neural projection, over the decision map of its k-NN classifier, which fades where the "
        "vote is unsure and far from the training rows. Right: the held-out rows by true and predicted class, as "
        "counts and as shares of the true class."
    )
    return Section("Figure 4", "Decision maps and confusion matrices", caption, Drawing(draw, 0.03 + 0.4 * count))


def _scene(map: Map, classification: Classification | None = None) -> Scene:
    decisions = classification.decisions if classification else None
    return Scene(*map.columns, coloring_of(map.space.catalog.labels), decisions=decisions, is_map=True)


def _draw_pair(panels: list[Axes], first: Map, second: Map) -> None:
    """Both in the first one's frame, so that they can be compared by eye."""
    viewport = _scene(first).framing(*_PANEL_PIXELS)
    for axes, map in zip(panels, (first, second), strict=True):
        draw_scene(axes, _scene(map), viewport)


def _letter_panels(figure: Figure) -> None:
    for axes, letter in zip(figure.axes, ascii_lowercase, strict=False):
        _label(axes, f"({letter})")


def _label(axes: Axes, text: str) -> None:
    axes.annotate(text, (0, 1), (6, -6), xycoords="axes fraction", textcoords="offset points", va="top")
