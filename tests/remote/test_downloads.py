import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from astropy.table import Table

from sharc_viz import SharcError, match, read_catalog
from sharc_viz.catalog.color_choice import color_sets
from sharc_viz.catalog.simulated import simulate
from sharc_viz.cli import main
from sharc_viz.fetch import catalogs
from sharc_viz.remote.services import Services
from tests.stand_in import gaia_tables

PLACES = {"ra": [10.0, 200.0, 300.0], "dec": [1.0, 2.0, 3.0]}


def test_galaxy_zoo_is_paged_and_limited_to_its_redshifts(stand_in):
    stand_in.sql("zooSpec", pd.DataFrame(PLACES | {"p_cs_debiased": 0.7, "p_el_debiased": 0.2, "nvote": 30}))
    catalog = read_catalog(pa.table(PLACES | {"redshift": [0.1, 0.3, None]}))
    assert match(catalog, "zoo").column("zoo_other").values == pytest.approx([0.1, np.nan, 0.1], nan_ok=True)


def test_a_page_that_was_cut_short_is_an_error(stand_in):
    stand_in.sql(
        "zooSpec", pd.DataFrame({"ra": [1.0] * 9, "dec": 2.0, "p_cs_debiased": 0.7, "p_el_debiased": 0.2, "nvote": 3})
    )
    stand_in.most_rows = 5
    with pytest.raises(SharcError, match="5 rows in place of 9"):
        match(read_catalog(pa.table(PLACES)), "zoo", services=Services(first_pause_s=0))


def test_chang_is_joined_to_its_positions_and_its_nulls_are_masked(stand_in):
    stand_in.vizier = {
        "J/ApJS/219/8/table1": Table({"ID": [3, 2, 1], "RAJ2000": PLACES["ra"][::-1], "DEJ2000": PLACES["dec"][::-1]}),
        "J/ApJS/219/8/table2": Table(
            {"ID": [1, 2, 3], "lmass50": [9.0, -99.99, 11.0], "lssfr50": [-10.0] * 3, "ldust50": [8.0] * 3}
        ),
    }
    found = match(read_catalog(pa.table(PLACES)), "chang")
    assert found.column("chang_log_mass").values == pytest.approx([9, np.nan, 11], nan_ok=True)


def test_viziers_recorded_failure_is_reported(stand_in, data):
    stand_in.faults = [(200, (data / "replies" / "vizier_server_error.xml").read_bytes())] * 4
    with pytest.raises(SharcError, match="VizieR failed"):
        catalogs.fetch_cpz(Services(first_pause_s=0))


def test_cpz_is_counted_and_kept(stand_in, monkeypatch):
    stand_in.vizier["J/A+A/633/A154/cpz"] = Table.from_pandas(simulate(300).table.to_pandas())
    with pytest.raises(SharcError, match="300 rows of CPz, which has 48,686"):
        catalogs.fetch_cpz()
    monkeypatch.setattr(catalogs, "CPZ_ROWS", 300)
    catalog, requests = read_catalog(catalogs.fetch_cpz()), len(stand_in.requests)
    assert (len(catalog), color_sets(catalog)[0].name) == (300, "STAR")
    assert (main(["fetch", "cpz"]), len(stand_in.requests)) == (0, requests)


def test_the_sdss_sample_is_random_cut_and_matched_one_to_one(stand_in, monkeypatch):
    random, rows = np.random.default_rng(0), 3000
    spectra = pd.DataFrame(
        {
            name: random.uniform(0.01, 0.1, rows) + 18 * ("Mag_" in name or "dered" in name)
            for name in catalogs.SDSS_COLUMNS
        }
    )
    spectra = spectra.assign(
        plate=300 + np.arange(rows) // 640, fiberID=np.arange(rows) % 640, mjd=52000, objID=np.arange(rows)
    )
    spectra = spectra.assign(
        specObjID=[str(2**63 + row) for row in range(rows)], ra=np.arange(rows) // 2 / 10, **{"class": "STAR"}, dec=1.0
    )
    spectra.loc[::5, "z"] = 0
    stand_in.sql("SpecPhoto", spectra)
    wise = {
        f"{prefix}{band}mag": np.full(rows // 2, 0.1 if prefix else 15.0)
        for band in ("W1", "W2", "W3", "W4", "J", "H", "K")
        for prefix in ("", "e_")
    }
    stand_in.xmatch["II/328/allwise"] = (
        Table({"AllWISE": np.arange(rows // 2).astype(str), "ra": spectra.ra[::2], "dec": spectra.dec[::2]} | wise),
        "ra",
        "dec",
    )
    monkeypatch.setattr(catalogs, "_SPECTRA_PER_TICKET", 1)
    monkeypatch.setattr(catalogs, "_FEWEST_PAGE_ROWS", 30_000)
    catalog = read_catalog(catalogs.fetch_sdss(150))
    sample = catalog.table.read().to_pandas()
    assert (len(sample), sample.AllWISE.nunique(), (sample.z == 0).sum()) == (150, 150, 0)
    assert (sample.specObjID - 2**63 == sample.objID).all()
    assert sample.ra.mean() == pytest.approx(75, abs=10)
    assert catalog.roles.bands[:2] == ("dered_u", "dered_g")


def test_the_check_says_what_works(stand_in, capsys):
    stand_in.xmatch = gaia_tables([330.79502], [18.88432], np.array([6100.0]))
    stand_in.faults = [None] * 4 + [(403, b"")] * 6
    assert main(["fetch", "--check"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "works  Gaia DR3: HD 209458: Teff = 6100"
    assert len(lines) == 7
    assert all(line.startswith("FAILS") for line in lines[1:])
