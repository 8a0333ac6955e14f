import base64

import numpy as np
import pandas as pd
import requests
from astropy.table import Table
from matplotlib.path import Path as Polygon

CLUMP = [(0.3, 0.2), (0.55, 0.15), (0.6, 0.6), (0.45, 0.4), (0.25, 0.55)]


def test_slide_lasso_and_download_exactly_the_sources_inside(wise_server, open_tab, data, tmp_path):
    tab = open_tab(wise_server)
    assert tab.text(".map-title .fragment") == "SLMDS"
    before, view = tab.text("#distribution_consistency"), tab.frame()
    tab.slide("alpha", 0.5)
    tab.wait_for_change("#distribution_consistency", before)
    assert tab.settled().frame() == view

    corners = tab.lasso(CLUMP)
    tab.wait_for_change("#selection-size", "24,062 sources")
    selected = Table.read(tab.export("selected", "FITS", tmp_path))
    everything = pd.read_csv(tab.export("all", "CSV", tmp_path), dtype={"ID": str})
    original = pd.read_csv(data / "sdss_wise.csv.gz", dtype={"ID": str})

    inside = Polygon(corners).contains_points(everything[["map_x", "map_y"]].astype(np.float32))
    assert 1000 < inside.sum() == tab.selected
    assert [str(value) for value in selected["ID"]] == original.ID[inside].tolist()
    assert selected.colnames[: len(original.columns)] == list(original.columns)

    tab.click("Rows")
    tab.wait_for_text("#rows", original.ID[inside].iloc[0])
    tab.click("Next ›")
    tab.wait_for_text("#rows", original.ID[inside].iloc[50])


def test_a_selection_grows_shrinks_and_outlasts_the_map(wise_server, open_tab):
    tab = open_tab(wise_server)
    sizes = []
    for outline, key in [(CLUMP, None), ([(0.1, 0.6), (0.8, 0.6), (0.5, 0.95)], "Shift"), (CLUMP, "Alt")]:
        before = tab.text("#selection-size")
        tab.lasso(outline, key=key)
        tab.wait_for_change("#selection-size", before)
        sizes.append(tab.selected)
    assert sizes[2] == sizes[1] - sizes[0] > 0

    mix = tab.text("#class-mix")
    tab.click("LMDS")
    tab.page.locator(".map-title .fragment", has_text="SLMDS").wait_for(state="detached")
    assert tab.settled().text("#class-mix") == mix

    tab.page.get_by_title("Box (Shift adds, Alt subtracts)").click()
    tab.lasso([(0.3, 0.3), (0.35, 0.35), (0.5, 0.5)])
    tab.wait_for_change("#class-mix", mix)


def test_color_by_redshift_and_export_the_figure(wise_server, open_tab, tmp_path):
    tab = open_tab(wise_server)
    tab.choose("Color by", "Redshift")
    tab.page.locator(".color-bar").wait_for()
    assert "Redshift" in tab.text(".legend")
    assert tab.export("figure", "PDF", tmp_path).read_bytes().startswith(b"%PDF")
    assert tab.export("figure", "PNG", tmp_path).read_bytes().startswith(b"\x89PNG")


def test_two_tabs_do_not_disturb_each_other(wise_server, open_tab):
    first, second, control = (open_tab(wise_server) for _ in range(3))
    start = control.text(".readouts")
    for fraction in (0.9, 0.2, 0.7):
        first.slide("k", fraction)
        second.slide("k", 1 - fraction)
    control.slide("k", 0.7)
    for tab in (first, second, control):
        tab.wait_for_change(".readouts", start)
    first.wait_for_text(".readouts", control.settled().text("#accuracy b"))
    assert first.settled().text(".readouts") == control.text(".readouts") != second.settled().text(".readouts")


def test_open_by_dropping_and_by_the_picker(sample_server, open_tab):
    tab = open_tab(sample_server)
    assert tab.text(".badge") == "Simulated data"

    def drop(name, text):
        tab.page.evaluate(
            """([name, data]) => {
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([atob(data)], name));
                document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
            }""",
            [name, base64.b64encode(text.encode()).decode()],
        )

    drop("broken.fits", "not a table")
    tab.wait_for_text(".toast", "broken.fits")
    assert tab.text("#catalog-name") == "Simulated sample"

    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(19, 0.5, (400, 4)), columns=list("ugri"))
    table["class"] = random.choice(["<img src=x onerror=alert(1)>", "$x$"], 400)
    drop("mine.csv", table.to_csv(index=False))
    tab.wait_for_text("#catalog-name", "mine.csv")
    tab.wait_for_text(".legend", "<img src=x onerror=alert(1)>")
    assert tab.page.locator(".badge").count() == 0

    tab.unfold("Catalog")
    tab.choose("Class", "(none)")
    tab.wait_for_text("#accuracy b", "–")

    tab.unfold("Open")
    tab.click("Simulated sample")
    tab.wait_for_text("#catalog-name", "Simulated sample")


def test_the_picker_opens_a_file_beside_the_catalog(wise_server, open_tab):
    tab = open_tab(wise_server)
    tab.unfold("Open")
    tab.page.locator(".files").get_by_text("sdss_dr17.csv.gz").click()
    tab.wait_for_text("#shown", "of 99,999 shown")


def test_only_the_printed_link_admits(sample_server):
    base = sample_server.url.rsplit("/", 1)[0]
    for path, status in [("/", 403), ("/app", 404), ("/ws", 404), (f"/{'0' * 32}", 404)]:
        reply = requests.get(base + path, timeout=30, allow_redirects=False)
        assert reply.status_code == status
        assert sample_server.url.rsplit("/", 1)[1] not in reply.text
