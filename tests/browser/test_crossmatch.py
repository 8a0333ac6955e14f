import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

from tests.browser.driver import Server
from tests.stand_in import StandIn, gaia_tables


@pytest.fixture(scope="module")
def served(browser, data, tmp_path_factory):
    """sdss_dr17, with made-up Gaia parameters and redshifts for some of its rows, and the real Galaxy Zoo rows."""
    rows = pd.read_csv(data / "sdss_dr17.csv.gz")
    stars, quasars = rows[rows["class"] == "STAR"][:2000], rows[rows["class"] == "QSO"][:1500]
    redshifts = Table(
        {
            "objID": quasars.index,
            "ra": quasars.ra,
            "dec": quasars.dec,
            "zsp": quasars.redshift,
            "spCl": quasars["class"].tolist(),
        }
    )
    redshifts["mode"], redshifts["f_zsp"] = 1, 0
    with StandIn() as stand_in:
        stand_in.xmatch = gaia_tables(stars.ra, stars.dec, 9000 / (1.3 + (stars.g - stars.r).clip(-0.3, 2).to_numpy()))
        stand_in.xmatch["V/154/sdss16"] = redshifts, "ra", "dec"
        stand_in.sql("zooSpec", pd.read_csv(data / "reference" / "galaxy_zoo1_zoospec.csv"))
        with Server(data / "sdss_dr17.csv.gz", env=stand_in.environment(tmp_path_factory.mktemp("cache"))) as server:
            yield server


def select_everything_on_the_right(tab, folder):
    tab.lasso([(0.5, 0.03), (0.93, 0.03), (0.93, 0.97), (0.5, 0.97)])
    tab.wait_for_change("#selection-size", "99,999 sources")
    return Table.read(tab.export("selected", "FITS", folder)).to_pandas()


def test_color_by_teff_lasso_a_clump_and_see_it_in_the_hr_diagram(served, open_tab, tmp_path):
    tab = open_tab(served)
    tab.choose("Color by", "Effective temperature")
    tab.wait_for_text(".toast", "Gaia DR3: 2,0")
    tab.click("Dismiss")
    tab.wait_for_text(".legend", "Effective temperature (K)")
    tab.click("Plots")
    tab.page.locator(".linked select").first.select_option("HR diagram")
    red = select_everything_on_the_right(tab, tmp_path).dropna(subset="gaia_teff")
    assert 100 < len(red) < 1500

    frame, drawn = tab.frame("Upper plot"), tab.drawn("Upper plot selected")
    assert frame["x"][0] > frame["x"][1]  # hot stars to the left,
    assert frame["y"][0] > frame["y"][1]  # and bright ones on top
    assert np.percentile(drawn[:, 0], [0, 100]) == pytest.approx(np.log10(red.gaia_teff.agg(["min", "max"])), abs=0.02)

    before = tab.text("#selection-size")
    tab.lasso([(0.02, 0.02), (0.5, 0.02), (0.5, 0.9), (0.02, 0.9)], plot="Upper plot")
    tab.wait_for_change("#selection-size", before)
    assert Table.read(tab.export("selected", "FITS", tmp_path))["gaia_teff"].min() > red.gaia_teff.median()


def test_color_by_redshift_and_by_galaxy_zoo(served, open_tab, tmp_path):
    tab = open_tab(served)
    tab.choose("Color by", "Spiral fraction")
    tab.wait_for_text(".toast", "Galaxy Zoo 1: 11 of 99,999 matched")
    tab.choose("Color by", "Spectroscopic redshift")
    tab.wait_for_text(".toast", "SDSS DR16 redshifts: 1,5")
    tab.click("Dismiss")
    tab.wait_for_text(".legend", "Spectroscopic redshift")
    tab.click("Plots")
    tab.page.locator(".linked select").first.select_option("Any two columns")
    tab.page.locator(".linked select").nth(1).select_option(label="Spiral fraction")
    rows = select_everything_on_the_right(tab, tmp_path)
    assert rows.sdss_redshift.notna().any()
    assert np.nanmedian(abs(rows.sdss_redshift - rows.redshift)) == 0
    assert tab.drawn("Upper plot selected")[:, 0].max() == pytest.approx(rows.zoo_spiral.max(), abs=0.03)


def test_without_a_network_the_page_says_so_and_goes_on(wise_server, open_tab):
    tab = open_tab(wise_server)
    tab.choose("Color by", "Absolute G")
    tab.wait_for_text(".toast", "Could not reach CDS XMatch")
    tab.wait_for_text(".legend", "GALAXY")


def test_select_in_a_histogram(wise_server, open_tab):
    tab = open_tab(wise_server)
    tab.click("Plots")
    tab.page.locator(".linked select").first.select_option("Histogram")
    (chart := tab.page.locator(".linked .chart canvas").first).wait_for()
    tab.page.wait_for_timeout(500)
    box = chart.bounding_box()
    tab.drag([(box["x"] + across * box["width"], box["y"] + 100) for across in (0.5, 0.6, 0.9)])
    tab.wait_for_change("#selection-size", "24,062 sources")
    assert tab.text("#class-mix tr").startswith(("QSO", "GALAXY"))
