import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from sharc_viz import SharcError
from sharc_viz.projection.neighbors import NeighborIndex


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    size=st.integers(1, 2300),
    dimension=st.integers(1, 7),
    levels=st.sampled_from([1, 2, 5, 300]),
    classes=st.integers(1, 5),
    seed=st.integers(0, 1000),
)
def test_search_equals_brute_force_with_ties(size, dimension, levels, classes, seed):
    # Whole numbers make float32 exact, so every tie must come out right.
    random = np.random.default_rng(seed)
    points = random.integers(levels, size=(size, dimension)).astype(np.float32)
    queries = random.integers(-levels, 2 * levels, size=(70, dimension)).astype(np.float32)
    codes, k = random.integers(classes, size=size), int(random.integers(1, size + 1))
    distances = cdist(queries, points, "sqeuclidean")
    radii = np.sort(distances, axis=1)[:, k - 1]
    inside = distances <= radii[:, None]
    index = NeighborIndex(points)

    found = index.offset_sums(k, queries)
    assert np.array_equal(found.squared_radii, radii)
    assert np.array_equal(found.counts, inside.sum(axis=1))
    assert np.array_equal(found.sums, inside @ points - inside.sum(axis=1)[:, None] * queries)
    assert np.array_equal(index.class_counts(k, codes, classes, queries).sums, inside @ np.eye(classes)[codes])
    listed = np.take_along_axis(distances, index.nearest(k, queries), axis=1)
    assert np.array_equal(np.sort(listed, axis=1), np.sort(distances, axis=1)[:, :k])


def test_search_spans_many_orders_of_magnitude():
    random = np.random.default_rng(0)
    points = (random.normal(size=(4000, 3)) * 10 ** random.uniform(-6, 6, (4000, 1))).astype(np.float32)
    expected = np.sort(cdist(points, points, "sqeuclidean"), axis=1)[:, 19]
    assert NeighborIndex(points).offset_sums(20).squared_radii == pytest.approx(expected, rel=1e-5)


def test_more_neighbors_than_points_is_an_error():
    with pytest.raises(SharcError, match="6 neighbors among 5 points"):
        NeighborIndex(np.zeros((5, 2))).nearest(6)


@pytest.mark.parametrize(("size", "k"), [(32 * 32 + 1, 3), (32**3 + 1, 1), (70_000, 40), (32**4 + 40, 2)])
def test_deeper_trees_equal_scipys(size, k):
    random = np.random.default_rng(size)
    points, queries = (random.lognormal(size=(rows, 3)).astype(np.float32) for rows in (size, 500))
    expected = KDTree(points).query(queries, [k])[0][:, 0] ** 2
    assert NeighborIndex(points).offset_sums(k, queries).squared_radii == pytest.approx(expected, rel=1e-4)
