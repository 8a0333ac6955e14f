import json
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sharc_viz.catalog.bands import Band
from sharc_viz.catalog.catalog import read_catalog
from sharc_viz.catalog.color_choice import color_sets, dereddening, parse_colors
from sharc_viz.catalog.colors import ColorSet, all_pairs, color_values, mappable_rows
from sharc_viz.errors import SharcError


def catalog_of(**columns):
    return read_catalog(pa.table(columns))


def compute_colors(catalog, color_set=None):
    color_set = color_set or color_sets(catalog)[0]
    rows, unusable = mappable_rows(catalog, color_set)
    values = color_values(catalog, color_set, rows)
    return SimpleNamespace(values=values, rows=rows, unusable=unusable, dereddening=dereddening(catalog, color_set))


@pytest.mark.parametrize("missing", [None, np.nan, np.inf, 0, 99, -99, 99.99, -999, 9999, -9.999995e8])
def test_a_missing_magnitude_never_enters_a_color(missing):
    catalog = catalog_of(g=[19.0] * 39 + [missing], r=[18.0] * 40, i=[17.5] * 40)
    colors = compute_colors(catalog)
    assert_array_equal(colors.values, np.tile(np.float32([1, 1.5, 0.5]), (39, 1)), strict=True)
    assert colors.unusable == {"g is missing": 1}


def test_each_unusable_row_is_counted_once():
    catalog = catalog_of(W1=[None, 15.0, 15, 15, 15], W2=[14.0] * 5, W3=[12.0] * 5, W3err=[None, None, 9999, 0.1, 0.0])
    colors = compute_colors(catalog, all_pairs(["W1", "W2", "W3"], "WISE"))
    assert colors.unusable == {"W1 is missing": 1, "W3 is an upper limit": 2}
    assert_array_equal(colors.rows, [3, 4])


def test_sparse_bands_are_used_only_when_needed():
    def detected_in(n_rows):
        return [18.0] * n_rows + [None] * (100 - n_rows)

    columns = {"u": detected_in(30), "g": detected_in(90), "r": detected_in(100), "i": detected_in(95)}
    relaxed = catalog_of(**columns)
    assert relaxed.roles.bands == ("g", "r", "i")
    assert "as few as 90%" in relaxed.notes[0]
    assert catalog_of(**columns, z=detected_in(99)).roles.bands == ("r", "i", "z")


def test_extinction_is_subtracted():
    colors = compute_colors(catalog_of(g=[19.0], r=[18.0], W1=[15.0], extinction_g=[0.3], extinction_r=[0.2]))
    assert_allclose(colors.values, [[0.9, 3.7, 2.8]], rtol=1e-6)
    assert colors.dereddening == "extinction subtracted, except W1"


def test_nanomaggies():
    catalog = catalog_of(
        flux_g=[10.0, -1, 10], flux_ivar_g=[4.0, 4, 0], mw_transmission_g=[0.1] * 3, mw_transmission_r=[0.5] * 3
    )
    assert_allclose(catalog.magnitudes("flux_g"), [17.5, np.nan, np.nan])
    assert_allclose(catalog.magnitude_errors("flux_g"), [0.05429, np.nan, np.nan], rtol=1e-3)
    band = catalog.band("flux_g")
    assert Band(**json.loads(json.dumps(asdict(band)))) == band


@pytest.mark.parametrize(("unit", "flux"), [("Jy", 3.631e-5), ("mJy", 3.631e-2), ("uJy", 36.31), ("nJy", 36310.0)])
def test_janskys(unit, flux):
    schema = pa.schema([pa.field("g", pa.float64(), metadata={"unit": unit})])
    assert_allclose(read_catalog(pa.table([[flux]], schema=schema)).magnitudes("g"), [20], atol=1e-3)


@pytest.fixture
def catalog():
    bands = {name: [18.0] for name in ("umag", "gmag", "zmag", "psfgmag", "Ks-mag", "W1")}
    return catalog_of(**bands, **{"z": [0.1], "BP-RP": [0.8], "note": ["x"]})


@pytest.mark.parametrize(
    ("text", "colors"),
    [
        ("u-g, g−z; G – w1", [("umag", "gmag"), ("gmag", "zmag"), ("gmag", "W1")]),
        ("u-g g-z", [("umag", "gmag"), ("gmag", "zmag")]),
        ("psfgmag-gmag, Ks-mag-W1, g-K,", [("psfgmag", "gmag"), ("Ks-mag", "W1"), ("gmag", "Ks-mag")]),
        ("BP-RP, z, u", [("BP-RP", None), ("z", None), ("umag", None)]),
    ],
)
def test_typed_colors(catalog, text, colors):
    parsed = parse_colors(text, catalog)
    assert list(parsed.colors) == colors
    assert parse_colors(parsed.text, catalog) == parsed
    assert ColorSet(**json.loads(json.dumps(asdict(parsed)))) == parsed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "No colors"),
        ("u-gmga", "no column 'gmga'.*gmag"),
        ("g-gmag", "from itself"),
        ("u-g-z", "Cannot read 'u-g-z'"),
        ("u-", "Cannot read"),
        ("u-note", "does not hold numbers"),
    ],
)
def test_mistyped_colors(catalog, text, message):
    with pytest.raises(SharcError, match=message):
        parse_colors(text, catalog)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"mass": [1.0]}, "no magnitudes"),
        ({"g": [18.0], "r": [17.0]}, "only g, r"),
        ({"g": [18.0, None], "r": [None, 17.0], "i": [17.0, 17.0]}, "None of the 2 rows.*g is missing in 1"),
    ],
)
def test_no_colors_says_why(columns, message):
    with pytest.raises(SharcError, match=message):
        compute_colors(catalog_of(**columns))
