import re

import numpy as np
import pandas as pd
import pytest


def test_find_the_coolest_stars_and_export_their_hr_diagram_and_catalog(sample_server, open_tab, tmp_path):
    tab = open_tab(sample_server)
    tab.choose("Color by", "Effective temperature")
    tab.wait_for_text(".toast", "Simulated Gaia DR3")
    tab.click("Plots")
    tab.page.locator(".linked select").first.select_option("HR diagram")
    tab.drawn("Upper plot points")
    tab.lasso([(0.75, 0.4), (0.99, 0.4), (0.99, 0.99), (0.75, 0.99)], plot="Upper plot")
    tab.drawn("Upper plot selected")

    stars = pd.read_csv(tab.export("selected", "CSV", tmp_path))
    assert len(stars) > 200
    assert stars.gaia_teff.max() < 4400
    assert stars.simulated_by_sharc_viz.all()
    tab.unfold("Export")
    tab.choose("Figure", "Upper plot")
    tab.unfold("Export")
    figure = tab.export("figure", "SVG", tmp_path).read_text("utf-8")
    assert all(text in figure for text in ("Absolute G (mag)", "Effective temperature (K)", "Simulated data"))


def test_match_a_galaxy_zoo_file_lasso_the_spirals_and_get_their_cuts(wise_server, open_tab, tmp_path):
    tab = open_tab(wise_server)
    whole = tab.settled().frame()
    tab.click("Match")
    tab.choose("Match with", "A file")
    tab.page.locator(".picker-match").get_by_text("reference", exact=True).click()
    tab.page.locator(".picker-match").get_by_text("galaxy_zoo2_stripe82.csv.gz").click()
    tab.wait_for_text(".match", "595 of 24,062 matched")
    tab.click("Map")
    tab.where('class == "GALAXY" and redshift < 0.15')
    tab.wait_for_text("#selection-size", "1,999")
    assert np.mean(tab.frame()["y"]) == pytest.approx(np.mean(whole["y"]), abs=0.1)  # the drawer left no shift
    tab.click("Map only these")  # on the whole map, the bluest galaxies lie among the stars
    tab.wait_for_text(".legend", "of 1,999")
    tab.choose("Color by", disk := "t01_smooth_or_features_a02_features_or_disk_debiased")
    tab.wait_for_text(".legend", disk)
    tab.settled().drawn("Map points")
    tab.lasso([(0.02, 0.72), (0.25, 0.76), (0.45, 0.82), (0.45, 0.98), (0.02, 0.98)])
    assert re.fullmatch(r"\S+ [<>] \S+( and \S+ [<>] \S+){0,2}", tab.text("#cuts"))
    spirals, everything = (pd.read_csv(tab.export(which, "CSV", tmp_path)) for which in ("selected", "all"))
    assert set(spirals["class"]) == {"GALAXY"}
    assert spirals[f"galaxy_zoo2_stripe82_{disk}"].mean() > everything[f"galaxy_zoo2_stripe82_{disk}"].mean() + 0.1
