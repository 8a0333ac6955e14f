"""Inputs that other astronomy tools have been reported to get wrong. Those of services are in tests/remote."""

import numpy as np
import pyarrow as pa
import pytest
from astropy.table import MaskedColumn, Table

from sharc_viz import SharcError, export_rows, match, read_catalog
from sharc_viz.remote.replies import resolve


def values(path, name):
    return read_catalog(path).table.read([name]).column(0).to_pylist()


@pytest.mark.parametrize("big", [2**62 + 1, 2**63 + 1])
def test_a_long_id_beside_a_blank_one_stays_exact(big, tmp_path):
    (tmp_path / "ids.csv").write_text(f"source_id,g\n{big},18\n,19\n")
    export_rows(read_catalog(tmp_path / "ids.csv"), tmp_path / "ids.fits")
    assert values(tmp_path / "ids.fits", "source_id") == [big, None]


def test_big_endian_vectors_and_bytes_in_fits(tmp_path):
    Table({"mag": np.array([[18, 19]], ">f8"), "class": [b"QSO"]}).write(tmp_path / "old.fits")
    assert values(tmp_path / "old.fits", "mag_2") == [19]
    assert read_catalog(tmp_path / "old.fits").classes == {"QSO": 1}


def test_the_word_null_in_ecsv_and_a_blank_magnitude_are_missing(tmp_path):
    Table({"g": [18.5, 7.0], "r": [1.0, 2.0]}).write(path := tmp_path / "t.ecsv")
    path.write_text(path.read_text().replace("7.0", "null"))
    (tmp_path / "t.csv").write_text("g,r\n18.5,18\n,18\n")
    for name in ("t.ecsv", "t.csv"):
        assert read_catalog(tmp_path / name).magnitudes("g") == pytest.approx([18.5, np.nan], nan_ok=True)


def test_object_text_and_a_real_999999_survive_fits(tmp_path):
    table = Table({"name": np.array(["α Cen", "b"], object), "n": MaskedColumn([999999, 0], mask=[False, True])})
    export_rows(read_catalog(table), tmp_path / "t.fits")
    assert (values(tmp_path / "t.fits", "name"), values(tmp_path / "t.fits", "n")) == (["α Cen", "b"], [999999, None])


def test_blank_text_and_impossible_positions_stay_unmatched_and_good_ones_keep_their_digits(tmp_path):
    (tmp_path / "other.csv").write_text("ra,dec\n300.0000139,10\n")
    catalog = read_catalog(
        pa.table({"ra": ["300.0", "", "300.0", "300.0"], "dec": ["10", "10", "95", "10"]}), ra="ra", dec="dec"
    )
    found = match(catalog, tmp_path / "other.csv")
    assert found.rows.tolist() == [0, 3]
    assert found.separations_arcsec == pytest.approx(0.0493, abs=1e-3)


def test_an_empty_reference_matches_nothing(tmp_path):
    (tmp_path / "empty.csv").write_text("ra,dec\n")
    assert (
        "0 of 1 matched" in match(read_catalog(pa.table({"ra": [1.0], "dec": [2.0]})), tmp_path / "empty.csv").notes[0]
    )


def test_a_column_that_changed_its_case_is_found():
    assert resolve("source_id", ["SOURCE_ID", "ra"], "Gaia") == "SOURCE_ID"


def test_the_malformed_one_among_several_files_is_named(tmp_path):
    for name in ("good.fits", "bad.fits"):
        Table({"g": np.arange(900.0)}).write(tmp_path / name)
    (tmp_path / "bad.fits").write_bytes((tmp_path / "bad.fits").read_bytes()[:7000])
    with pytest.raises(SharcError, match=r"bad\.fits"):
        read_catalog([tmp_path / "good.fits", tmp_path / "bad.fits"])


def test_a_sentinel_with_a_thousands_point_is_no_magnitude(tmp_path):
    (tmp_path / "t.csv").write_text("J;class\n14,5;Gal.\n9.999;star\n")
    assert read_catalog(tmp_path / "t.csv").magnitudes("J") == pytest.approx([14.5, np.nan], nan_ok=True)
    assert read_catalog(tmp_path / "t.csv").classes == {"STAR": 1, "GALAXY": 1}
