import json

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sharc_viz.catalog.catalog import read_catalog
from sharc_viz.errors import SharcError

NAN = np.nan


def catalog_of(**columns):
    return read_catalog(pa.table(columns))


@pytest.mark.parametrize(
    ("column", "values", "classes"),
    [
        ("class", ["b'QSO'", " Galaxy", "GAL", "quasar", "star"], {"STAR": 1, "GALAXY": 2, "QSO": 2}),
        ("anything", ["QSO", "", None, "UNKNOWN", "stars"], {"STAR": 1, "QSO": 1}),
        ("Hclass", [3, 0, 1, -1, 1], {"STAR": 1, "GALAXY": 2, "QSO": 1}),
        ("label", [10.0, 2.0, NAN, 2.0], {"2": 2, "10": 1}),
        ("type", ["RRab", "rrab", "Mira"], {"Mira": 1, "RRab": 2}),
        ("class", ["QSO", "QSO"], {"QSO": 2}),
        ("class", ["", "unknown"], {}),
        ("pred_class", ["QSO", "STAR"], {}),
        ("type", [3, 6], {}),
    ],
)
def test_labels(column, values, classes):
    assert list(catalog_of(**{column: values}).classes.items()) == list(classes.items())


def test_too_many_labels_are_refused_if_chosen_and_dropped_if_guessed(monkeypatch):
    monkeypatch.setattr("sharc_viz.catalog.values.SAMPLE_ROWS", 10)
    catalog = catalog_of(label=[f"kind {i}" for i in range(30)])
    assert catalog.roles.label is None
    assert "30 different values" in catalog.notes[-1]
    with pytest.raises(SharcError, match=r"'label'.*at most 20"):
        catalog.with_roles(label="label")


def test_label_by_file_wins_over_a_label_in_the_files(tmp_path):
    paths = [tmp_path / "stars.csv", tmp_path / "quasars.csv"]
    for path in paths:
        path.write_text("spCl,g\nGALAXY,18.1\n")
    assert read_catalog(paths, label_by_file=True).classes == {"STAR": 1, "QSO": 1}


def test_sexagesimal_positions():
    ra, dec = catalog_of(
        RA=["01:00:00", "12 30 00.0", "6h00m36s", "10.5", "25:00:00", "soon"],
        Dec=["-00:30:00", "+10 15", "−5d30m00s", "-3.25", "00:00:00", "00:00:00"],
    ).positions
    assert_allclose(ra, [15, 187.5, 90.15, 10.5, NAN, NAN])
    assert_allclose(dec, [-0.5, 10.25, -5.5, -3.25, NAN, NAN])


def test_positions_split_over_columns():
    columns = {"RAh": [1], "RAm": [30], "RAs": [36.0], "DE-": ["-"], "DEd": [0], "DEm": [30], "DEs": [36]}
    assert_allclose(catalog_of(**columns).positions, [[22.65], [-0.51]])


def test_bad_positions_are_missing():
    ra, dec = catalog_of(ra=[-10.0, 99.0, -9999, 5, 6], dec=[1.0, 2, 3, 91, None]).positions
    assert_array_equal(ra, [350, 99, NAN, NAN, NAN])
    assert_array_equal(dec, [1, 2, NAN, NAN, NAN])


def test_ids_are_exact():
    catalog = catalog_of(specobjid=pa.array([2**63 + 1, None, 2**53 + 1], pa.uint64()))
    assert catalog.ids([2, 1, 0]) == [str(2**53 + 1), "", str(2**63 + 1)]
    assert catalog.with_roles(id="").ids(np.array([False, True, True])) == ["1", "2"]


@pytest.mark.parametrize("ruined", [1.23765e18, "1.23765E+18", 1237650000000000000])
def test_an_id_ruined_by_a_spreadsheet_groups_nothing(ruined):
    catalog = catalog_of(objid=[ruined] * 3, ra=[1.0, 2, 1], dec=[5.0, 5, 5])
    assert catalog.roles.id is None
    assert "objid" in catalog.notes[-1]
    assert_array_equal(catalog.objects, [0, 1, 0])
    assert_array_equal(catalog.with_roles(id="objid").objects, [0, 1, 0])


def test_rows_without_an_id_repeat_by_position():
    catalog = catalog_of(id=[7, 8, 7, None, 0, 0, 9], ra=[1.0, 2, 3, 2, None, None, 4], dec=[5.0] * 7)
    assert_array_equal(catalog.objects, [0, 1, 0, 1, 4, 5, 6])


def test_roles_can_be_overridden():
    catalog = catalog_of(g=[18.0], r=[17.5], i=[17.0], z=[16.5], Size=[1.5], redshift=[0.1], note=["x"])
    other = catalog.with_roles(bands="G, r, size").with_roles(redshift="")
    assert (other.roles.bands, other.redshift) == (("g", "r", "Size"), None)
    assert other.table is catalog.table
    assert catalog.with_roles(redshift="z").roles.bands == ("g", "r", "i")
    assert catalog.roles.redshift == "redshift"
    with pytest.raises(SharcError, match=r"no column 'redshfit'.*redshift"):
        catalog.with_roles(redshift="redshfit")
    with pytest.raises(SharcError, match=r"'note'.*does not hold numbers"):
        catalog.with_roles(bands=["g", "r", "note"])
    with pytest.raises(SharcError, match="no position"):
        catalog.with_roles(ra="note", dec="g")


def test_columns_for_plots():
    catalog = catalog_of(
        gmag=np.array([18, 99.99, 19] * 10, np.float32),
        plate=[300, 999, 4000] * 10,
        teff=[5000.0, -9999, 6000] * 10,
        survey=["boss", "", "apogee"] * 10,
        clean=[True, None, False] * 10,
        remark=[f"remark {i}" for i in range(30)],
    )
    assert catalog.plottable_names == ("gmag", "plate", "teff", "survey", "clean")
    first_rows = [catalog.column(name).values[:3] for name in catalog.plottable_names]
    assert_array_equal(first_rows, [[18, NAN, 19], [300, 999, 4000], [5000, NAN, 6000], [1, -1, 0], [1, -1, 0]])
    assert catalog.column("gmag").flipped
    assert not catalog.column("teff").values.flags.writeable
    with pytest.raises(SharcError, match="cannot be plotted"):
        catalog.column("remark")


def test_an_empty_table_is_described():
    catalog = catalog_of(**{name: pa.array([], pa.float64()) for name in ("id", "ra", "dec", "gmag", "class")})
    assert (catalog.describe()["usable_rows"], len(catalog.objects)) == (0, 0)


def test_sdss_wise(data):
    catalog = read_catalog(data / "sdss_wise.csv.gz")
    found = json.loads(json.dumps(catalog.describe()))
    assert found["bands"] == ["umag", "gmag", "rmag", "imag", "zmag", "W1", "W2"]
    assert found["roles"] == {"id": "ID", "ra": "ra", "dec": "dec", "label": "class", "redshift": "zs"}
    assert found["classes"] == {"STAR": 8016, "GALAXY": 8031, "QSO": 8015}
    assert found["usable_rows"] == 24061
    assert len(catalog) - len(set(catalog.objects)) == 16


@pytest.mark.parametrize(
    ("file", "bands", "redshift"),
    [
        ("sdss_dr17.csv.gz", "u g r i z", "redshift"),
        ("formats/topcat_unique_blazars.csv", "", "z"),
        ("formats/cr_line_endings_SDSS_stars.csv", "u_mag g_mag r_mag i_mag z_mag", None),
        ("formats/vizier_semicolon_gaiaedr3.tsv", "BPmag Gmag RPmag", None),
    ],
)
def test_real_files(data, file, bands, redshift):
    catalog = read_catalog(data / file)
    assert (list(catalog.roles.bands), catalog.roles.redshift) == (bands.split(), redshift)
    assert np.isfinite(catalog.positions).mean() > 0.99
