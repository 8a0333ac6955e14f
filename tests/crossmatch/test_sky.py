import shutil
import subprocess

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table

from sharc_viz import SharcError, match, read_catalog, simulated_catalog
from sharc_viz.cli import main
from sharc_viz.crossmatch.sky import SkyIndex

KNOWN_COUNTS = {
    "galaxy_zoo2_stripe82.csv.gz": (595, 732),
    "nair_abraham_2010.fits": (45, 252),
    "segue_bhb_stars.csv": (15, 127),
    "galaxy_zoo1_zoospec.csv": (0, 11),
}


def crowded_sky(seed):
    """Dense patches on RA 0 and on both poles."""
    random = np.random.default_rng(seed)
    ra = np.concatenate([random.uniform(-0.01, 0.01, 400) % 360, random.uniform(0, 360, 800)])
    offsets = random.uniform(0, 0.01, (3, 400))
    return ra, np.concatenate([offsets[0], 90 - offsets[1], offsets[2] - 90])


def astropy_pairs(ours, theirs, radius_arcsec):
    nearest, separations, _ = SkyCoord(*ours, unit="deg").match_to_catalog_sky(SkyCoord(*theirs, unit="deg"))
    rows = np.flatnonzero(separations.arcsec <= radius_arcsec)
    return rows, nearest[rows], separations.arcsec[rows]


def test_nearest_equals_astropy_through_ra_zero_and_the_poles():
    pairs = SkyIndex(*crowded_sky(1)).match(*crowded_sky(0), 1.5)
    expected = astropy_pairs(crowded_sky(0), crowded_sky(1), 1.5)
    assert 300 < len(pairs.rows) < 1200
    assert np.array(pairs) == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize(("find", "one_to_one"), [("best1", False), ("best", True)])
def test_pairs_equal_those_of_stilts(find, one_to_one, tmp_path):
    if not shutil.which("stilts"):
        pytest.skip("STILTS is not installed")
    for seed in (0, 1):
        Table([np.arange(1200), *crowded_sky(seed)], names=["n", "ra", "dec"]).write(tmp_path / f"{seed}.fits")
    options = [
        "in1=0.fits",
        "in2=1.fits",
        "matcher=sky",
        "params=1.5",
        "values1=ra dec",
        "values2=ra dec",
        "out=pairs.fits",
    ]
    subprocess.run(["stilts", "tmatch2", *options, f"find={find}"], cwd=tmp_path, check=True, capture_output=True)
    expected = Table.read(tmp_path / "pairs.fits")
    pairs = SkyIndex(*crowded_sky(1)).match(*crowded_sky(0), 1.5, one_to_one=one_to_one)
    assert list(zip(pairs.rows, pairs.counterparts, strict=True)) == sorted(
        zip(expected["n_1"], expected["n_2"], strict=True)
    )


@pytest.mark.parametrize("index", [0, 1])
def test_real_catalogs_give_the_known_counts_and_astropys_pairs(data, index):
    catalog = read_catalog(data / ("sdss_wise.csv.gz", "sdss_dr17.csv.gz")[index])
    for name, counts in KNOWN_COUNTS.items():
        reference = read_catalog(data / "reference" / name)
        found = match(catalog, data / "reference" / name)
        rows, nearest, separations = astropy_pairs(catalog.positions, reference.positions, 1)
        assert len(found.rows) == counts[index]
        assert np.array_equal(found.rows, rows)
        assert found.separations_arcsec == pytest.approx(separations, abs=1e-6)
        assert found.counterparts[reference.roles.ra] == reference.table.read(rows=nearest)[reference.roles.ra]


def test_missing_positions_and_empty_tables_match_nothing():
    ra, dec = np.array([np.nan, 10.0]), np.array([5.0, 5.0])
    assert SkyIndex(ra, dec).match(ra, dec, 1).rows.tolist() == [1]
    assert len(SkyIndex(ra[:0], dec[:0]).match(ra, dec, 1).rows) == 0


def test_the_chance_rate_is_that_of_the_density():
    ours, theirs = np.random.default_rng(0).uniform(0, 1, (2, 2, 40_000))
    assert SkyIndex(*theirs).chance_share(*ours, 2) == pytest.approx(40_000 * np.pi * (2 / 3600) ** 2, rel=0.1)


def test_the_simulated_sample_matches_its_own_companions_only(tmp_path):
    catalog = simulated_catalog(3000)
    found = match(catalog, "gaia")
    assert found.title == "Simulated Gaia DR3"
    assert set(catalog.labels.values[found.column("gaia_teff").known]) == {0}
    assert all(len(match(catalog, key).rows) > 100 for key in ("zoo", "chang", "sdss", "allwise"))
    (tmp_path / "real.csv").write_text("ra,dec\n1,2\n")
    for source in (tmp_path / "real.csv", "II/246/out"):
        with pytest.raises(SharcError, match="simulated"):
            match(catalog, source)


def test_the_command_keeps_every_row_and_exact_ids(tmp_path):
    (tmp_path / "mine.csv").write_text("name,ra,dec\na,10,20\nb,30,40\nc,,\n")
    (tmp_path / "theirs.csv").write_text(f"objid,ra,dec,mass\n{2**63 + 1},30,40.0001,9.5\n")
    assert (
        main(
            [
                "match",
                *map(
                    str, [tmp_path / "mine.csv", "--with", tmp_path / "theirs.csv", "--out", tmp_path / "out.parquet"]
                ),
            ]
        )
        == 0
    )
    out = read_catalog(tmp_path / "out.parquet").table.read().to_pydict()
    assert (out["name"], out["theirs_objid"]) == (list("abc"), [None, 2**63 + 1, None])
    assert out["theirs_sep_arcsec"] == [None, pytest.approx(0.36), None]
