import numpy as np
import pyarrow as pa
import pytest

from sharc_viz import (
    ColorSpace,
    MapSettings,
    check_reality,
    find_subclusters,
    make_map,
    parse_colors,
    read_catalog,
    simulated_catalog,
)


def space_of(points):
    catalog = read_catalog(pa.table(dict(zip("abc", points.T, strict=True))))
    return ColorSpace(catalog, parse_colors("a, b, c", catalog))


@pytest.mark.parametrize("seed", range(4))
def test_a_separate_blob_is_real(seed):
    points = np.random.default_rng(seed).normal(size=(3000, 3))
    points[:1000, 0] += 7
    space = space_of(points)
    x = make_map(space).positions[:, 0]
    assert check_reality(space, x > (x[:1000].mean() + x[1000:].mean()) / 2).verdict == "real"


@pytest.mark.parametrize("seed", range(3))
def test_a_blob_close_to_a_larger_one_is_no_artifact(seed):
    points = np.random.default_rng(seed).normal(size=(3000, 3))
    points[:1000, 0] += 5
    assert check_reality(space_of(points), points[:, 0] > 2.5).verdict != "artifact"


@pytest.mark.parametrize("seed", range(4))
def test_half_of_a_gaussian_is_an_artifact(seed):
    space = space_of(np.random.default_rng(seed).normal(size=(3000, 3)))
    x = make_map(space).positions[:, 0]
    assert check_reality(space, x > np.median(x)).verdict == "artifact"


@pytest.mark.parametrize("seed", range(4))
def test_an_island_of_a_uniform_filament_is_an_artifact(seed):
    random = np.random.default_rng(seed)
    space = space_of(random.uniform(0, 40, (6000, 1)) + 0.5 * random.normal(size=(6000, 3)))
    settings = MapSettings(alpha=0.006, k=300)
    islands = find_subclusters(make_map(space, settings))
    assert len(islands.categories) > 3
    assert check_reality(space, islands.values == seed, settings).verdict == "artifact"


@pytest.mark.parametrize("seed", range(3))
def test_a_dense_knot_does_not_make_half_of_a_cloud_real(seed):
    points = np.random.default_rng(seed).normal(size=(6000, 3))
    points[:1200] = 0.15 * points[:1200] + (2, 0, 0)
    found = check_reality(space_of(points), points[:, 0] > 0)
    assert found.border_density < 0.35
    assert found.sentence == "Cannot tell: its densest part stands apart, but no gap surrounds most of it."


def test_islands_of_the_real_stellar_locus_are_one_sequence(data):
    space = ColorSpace(read_catalog(data / "sdss_wise.csv.gz"))
    islands = find_subclusters(make_map(space)).values
    stellar = [number for number in range(islands.max() + 1) if (space.codes[islands == number] == 0).mean() > 0.7]
    assert len(stellar) >= 6
    for number in stellar[:2]:
        assert "one continuous sequence" in check_reality(space, islands == number).sentence


def test_errors_are_used_where_the_file_has_them_and_few_rows_tell_nothing():
    space = ColorSpace(simulated_catalog(2000))
    assert list(check_reality(space, space.codes == 0).survival) == [
        "resampling",
        "nearby settings",
        "photometric noise",
    ]
    assert check_reality(space, np.arange(2000) < 10).verdict == "cannot tell"
