import numpy as np
import pytest

from sharc_viz import projection_quality, read_catalog, simulated_catalog
from sharc_viz.projection.maps import MapSettings, make_map
from sharc_viz.projection.space import ColorSpace


@pytest.mark.parametrize(("name", "rows"), [("sdss_wise", None), ("sdss_dr17", None), ("sdss_wise", 2000)])
def test_default_sharpening_separates_real_classes(data, name, rows):
    catalog = read_catalog(data / f"{name}.csv.gz")
    if rows:
        catalog = read_catalog(catalog.table.read(rows=np.random.default_rng(0).choice(len(catalog), rows, False)))
    space = ColorSpace(catalog)
    before, after = (
        projection_quality(space.points, map.positions[space.fitted_rows], space.codes[space.fitted_rows], sample=1)
        for map in (make_map(space, MapSettings(iterations=0)), make_map(space))
    )
    assert after.distribution_consistency >= before.distribution_consistency + 0.03


def test_the_map_keeps_its_orientation():
    space = ColorSpace(simulated_catalog(3000))
    first = make_map(space).positions
    for settings in [MapSettings(0.04, 200, 15), MapSettings(landmark_ratio=0.01), MapSettings(iterations=0)]:
        other = make_map(space, settings).positions
        assert min(np.corrcoef(first[:, axis], other[:, axis])[0, 1] for axis in (0, 1)) > 0.75


def test_a_sample_is_fitted_and_the_rest_is_placed_among_it():
    catalog = simulated_catalog(6000)
    space = ColorSpace(catalog, most_fitted_rows=3000)
    positions, codes = make_map(space).positions, catalog.labels.values
    assert len(space.fitted_rows) == len(space.placed_rows) == 3000
    for code in range(3):
        fitted, placed = (
            positions[rows[codes[rows] == code]].mean(axis=0) for rows in (space.fitted_rows, space.placed_rows)
        )
        assert fitted == pytest.approx(placed, abs=0.08)
