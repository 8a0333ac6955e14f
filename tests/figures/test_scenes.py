import numpy as np
import pytest

from sharc_viz import simulated_catalog
from sharc_viz.classify.classification import classify_map
from sharc_viz.columns import Column
from sharc_viz.figures.backdrop import decision_backdrop
from sharc_viz.figures.coloring import ByValue, coloring_of
from sharc_viz.figures.draw_scene import save_scene
from sharc_viz.figures.raster import rasterize
from sharc_viz.figures.scene import Scene
from sharc_viz.figures.viewport import Viewport
from sharc_viz.palette import NO_VALUE, category_colors, ramp, rgb
from sharc_viz.projection.maps import make_map
from sharc_viz.projection.space import ColorSpace

VIEW = Viewport((0, 100), (0, 50), 100, 50)
X, Y = np.array([[10.5, 50.5, 90.5, 500], [40.5, 20.5, 10.5, 0]], np.float32)


def test_single_points_show_in_their_class_colors_and_blanks_in_gray():
    classes = Column("class", np.array([0, 1, -1, 0], np.int8), categories=("QSO", "STAR"))
    raster = rasterize(X, Y, coloring_of(classes), VIEW)
    assert raster.shown == 3
    assert np.array_equal(
        raster.image[[40, 20, 10], [10, 50, 90], :3], rgb(*category_colors(("QSO", "STAR")), NO_VALUE)
    )
    assert raster.image[40, 10, 3] > 200
    assert raster.image[0, 0, 3] == 0


def test_values_take_their_place_on_the_color_bar():
    coloring = ByValue(Column("t", np.array([1, 1e4, np.nan, 1]), log=True), (0, 2))
    expected = np.vstack([ramp("viridis")[[0, -1]], rgb(NO_VALUE)])
    assert rasterize(X, Y, coloring, VIEW).image[[40, 20, 10], [10, 50, 90], :3] == pytest.approx(expected, abs=1)


def test_outliers_do_not_shrink_the_first_view():
    x, y = np.random.default_rng(0).normal(size=(2, 5000))
    x[0] = 1e4
    view = Scene(Column("x", x), Column("y", y), coloring_of(None), is_map=True).framing(800, 400)
    assert np.ptp(view.x_range) == pytest.approx(2 * np.ptp(view.y_range))
    assert np.ptp(view.y_range) < 8


def test_the_decision_map_fades_far_from_the_data():
    map = make_map(ColorSpace(simulated_catalog(3000)))
    opacity = decision_backdrop(classify_map(map).decisions, Viewport((-9, 9), (-9, 9), 200, 200))[..., 3]
    assert opacity[90:110, 90:110].max() > 40
    assert opacity[:40].max() == 0


def test_figures_keep_text_as_text(tmp_path):
    classes = Column("class", np.array([0, 1, 1, 0], np.int8), categories=("$a_$", "_b"))
    scene = Scene(Column("x", X, r"$\bad{$ <x>"), Column("y", Y), coloring_of(classes))
    save_scene(scene, tmp_path / "plot.svg", simulated=True)
    svg = (tmp_path / "plot.svg").read_text("utf-8")
    assert all(f">{text}<" in svg for text in (r"$\bad{$ &lt;x&gt;", "$a_$", "_b", "Simulated data"))
