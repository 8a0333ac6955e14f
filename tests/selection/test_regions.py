import numpy as np
import pytest
from matplotlib.path import Path

from sharc_viz.selection.regions import inside_polygon


@pytest.mark.parametrize("corners", [3, 4, 17, 400])
def test_equals_matplotlib_also_for_outlines_that_cross_themselves(corners):
    random = np.random.default_rng(corners)
    polygon = random.normal(size=(corners, 2))
    points = random.normal(size=(200_000, 2)).astype(np.float32)
    assert np.array_equal(inside_polygon(*points.T.copy(), polygon), Path(polygon).contains_points(points))


def test_missing_points_and_flat_outlines_select_nothing():
    x, y = np.array([[np.nan, 0.5], [0.5, 0.5]], np.float32)
    assert inside_polygon(x, y, [(0, 0), (1, 0), (1, 1), (0, 1)]).tolist() == [False, True]
    assert not inside_polygon(x, y, [(0, 0.5), (1, 0.5), (2, 0.5)]).any()
