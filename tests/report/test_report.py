import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.manifold import trustworthiness

from sharc_viz.catalog.catalog import read_catalog
from sharc_viz.catalog.simulated import simulated_catalog
from sharc_viz.cli import build_parser
from sharc_viz.errors import SharcError
from sharc_viz.projection.network import Network, TrainedNetwork
from sharc_viz.report import page, study, tables


@pytest.fixture(autouse=True)
def linear_networks(monkeypatch):
    """Least squares stands in for Keras, which has tests of its own."""

    def fit(map, settings):
        colors = np.pad(map.space.colors, ((0, 0), (0, 1)), constant_values=1)
        weights = np.linalg.lstsq(colors, map.positions[map.space.fitted_rows], rcond=1e-5)[0]
        network = Network((weights[:-1],), (weights[-1],), 0, False, np.array([[0, 0], [1, 1]]))
        return TrainedNetwork(network, {"epoch": [1, 2], "Training": [0.2, 0.1]}, 0, settings, map)

    monkeypatch.setattr(study, "train_networks", lambda maps, settings, _: [fit(map, settings) for map in maps])


@pytest.fixture(autouse=True)
def coarse_pictures(monkeypatch):
    for module in ("paper", "draw_scene"):
        monkeypatch.setattr(f"sharc_viz.figures.{module}.DPI", 60)


@pytest.fixture(scope="module")
def rows():
    table = simulated_catalog(600).table
    return table.read([name for name in table.schema.names if name.endswith(("mag", "Hclass"))]).to_pandas()


def run(*arguments):
    args = build_parser().parse_args(["report", *arguments])
    args.run(args)


def test_the_command_writes_a_page_that_stands_alone_and_keeps_it(rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = rows.Hclass.map({0: "<b>$a$", 1: "b & c", 3: "d"})
    rows[["gmag", "rmag", "zmag", "W1mag"]].assign(kind=labels).to_csv("mine.csv.gz", index=False)
    run("mine.csv.gz", "--label", "kind")
    files = {path.name: path.read_bytes() for path in (tmp_path / "mine-report").iterdir()}
    assert set(files) == {"report.html", *(f"figure-{n}.{kind}" for n in (2, 3, 4) for kind in ("pdf", "png"))}
    html = files["report.html"].decode()
    assert re.findall(r'src="(.{14})', html) == ["data:image/png"] * 3
    assert "&lt;b&gt;$a$" in html and "Majority vote" in html
    assert not re.search("<b>|https?://|<mark>|Simulated", html)
    with pytest.raises(SharcError, match="--overwrite"):
        run("mine.csv.gz")
    with pytest.raises(SharcError, match="needs a folder"):
        run("mine.csv.gz", "--out", "mine.csv.gz", "--overwrite")


def test_only_real_cpz_gets_the_published_values_and_sharpening(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "SECTIONS", (tables.quality_table, tables.score_table))
    real = study.run_study(read_catalog(rows))
    assert (real.sharpened.settings.alpha, real.sharpened.settings.k) == (0.03, 325)
    html = page.write_study(real, tmp_path).read_text("utf-8")
    assert all(text in html for text in ("published 0.937", "published 86.8", "published 427", "samples differ"))
    html = page.write_report(simulated_catalog(600), tmp_path, overwrite=True).read_text("utf-8")
    assert "Simulated data" in html and "<mark>" not in html


def test_the_tables_hold_what_an_independent_count_gives(rows):
    found = replace(study.run_study(read_catalog(rows)), is_cpz=False)
    space, first = found.plain.space, found.classifications[0]
    expected = trustworthiness(space.points, found.sharpened.positions[space.fitted_rows], n_neighbors=len(space) // 20)
    assert float(tables.quality_table(found).body.groups[0][1][1].text) == pytest.approx(expected, abs=1e-3)
    stars = space.held_out & (rows.Hclass == 0) & (first.predicted >= 0)
    completeness = tables.score_table(found).body.groups[0][0][4]
    assert completeness.text == f"{100 * (first.predicted[stars] == 0).mean():.1f}"


def test_a_catalog_without_labels_gets_its_maps_alone(rows, tmp_path):
    html = page.write_report(read_catalog(rows[["gmag", "rmag", "zmag"]]), tmp_path).read_text("utf-8")
    assert re.findall(r'<section id="(.*?)"', html) == ["table-1", "figure-2", "table-2", "figure-3"]
    assert "nothing is classified" in html
