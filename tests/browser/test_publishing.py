import subprocess
import sys

import pandas as pd

from tests.browser.driver import Server

OUTLINES = {
    "quasars": [(0.25, 0.15), (0.5, 0.15), (0.48, 0.42), (0.25, 0.48)],
    "stars <b>": [(0.05, 0.72), (0.7, 0.72), (0.7, 0.9), (0.05, 0.9)],
    "galaxies": [(0.55, 0.5), (0.85, 0.5), (0.85, 0.7), (0.55, 0.7)],
}


def named(tab):
    return tab.page.locator("#named form").evaluate_all(
        "forms => forms.map(form => [form.text.value, form.querySelector('.link').textContent])"
    )


def test_come_back_after_a_kill_change_a_selection_and_export_again(open_tab, data, tmp_path):
    home = {"SHARC_VIZ_HOME": str(tmp_path / "home")}
    with Server(data / "sdss_wise.csv.gz", env=home) as server:
        tab = open_tab(server)
        for name, outline in OUTLINES.items():
            tab.lasso(outline)
            tab.keep(name)
        tab.click("Show together")
        tab.wait_for_text(".legend", "stars <b>")
        kept = named(tab)
        first_figure = tab.export("figure", "PNG", tmp_path).read_bytes()
        tab.page.reload()
        tab.settled().wait_for_text(".legend", "stars <b>")
        assert named(tab) == kept
        tab.page.goto("about:blank")

    with Server(data / "sdss_wise.csv.gz", env=home) as server:
        tab = open_tab(server, work="")
        tab.wait_for_text(".legend", "stars <b>")
        assert named(tab) == kept
        assert [name for name, _ in kept] == list(OUTLINES)
        assert tab.export("figure", "PNG", tmp_path).read_bytes() == first_figure

        tab.page.locator("#named .link").first.click()
        tab.wait_for_text("#selection-size", kept[0][1])
        tab.lasso([(0.2, 0.35), (0.6, 0.35), (0.6, 0.6), (0.2, 0.6)], key="Alt")
        tab.wait_for_change("#selection-size", f"{kept[0][1]} sources")
        ids = pd.read_csv(tab.export("selected", "CSV", tmp_path)).ID.tolist()
        tab.unfold("Export")
        tab.click("Copy as Python")
        script = tab.page.locator("#script").text_content() + "print(rows['ID'].to_pylist())"
        assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1] == str(ids)

        tab.click("Dismiss")
        legend = tab.text(".legend")
        tab.keep("quasars")
        tab.wait_for_change(".legend", legend)
        assert tab.export("figure", "PNG", tmp_path).read_bytes() != first_figure
        tab.page.goto("about:blank")


def test_subclusters_their_verdict_and_one_source(wise_server, open_tab):
    tab = open_tab(wise_server)
    tab.click("Clumps")
    tab.click("Find subclusters")
    (island := tab.page.locator("#subclusters tr", has_text="STAR").first).click()
    size = island.locator("td").nth(1).text_content()
    tab.click("Selection")
    tab.wait_for_text("#selection-size", size)
    tab.click("Test it")
    tab.wait_for_text("#verdict", "one continuous sequence")

    frame = tab.frame()
    spot = frame["left"] + 0.38 * frame["width"], frame["top"] + 0.3 * frame["height"]
    tab.page.mouse.move(*spot)
    hovered = tab.page.wait_for_function(
        "(tip = Bokeh.documents[0].get_model_by_name('Map tip')).visible && tip.text.text"
    ).json_value()
    tab.page.mouse.click(*spot)
    tab.wait_for_text("#source-name", hovered)
    assert "sim-coo?Coord=" in tab.page.get_by_role("link", name="SIMBAD").get_attribute("href")
    tab.click("Show a cutout")
    tab.wait_for_text(".toast", "Could not reach CDS hips2fits")
    tab.click("Selection")
    assert tab.text("#selection-size").startswith(size)
