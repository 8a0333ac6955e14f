import json

import pytest

from sharc_viz import simulated_catalog
from sharc_viz.catalog.export import export_rows
from sharc_viz.cli import main
from sharc_viz.model import training
from sharc_viz.model.model import Model


@pytest.fixture(autouse=True)
def catalog(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export_rows(simulated_catalog(600), "in.csv")


def test_default(capsys):
    assert main(["train", "in.csv", "--out", "m.sharc", "--bands", "g,r,z,J,W1,W2", "--epochs", "30"]) == 0
    report, model = capsys.readouterr().out, Model.load("m.sharc")
    for phrase in ("Class-guided", f"on {model.scores.rows} held-out rows", "QSO", "trained on simulated rows"):
        assert phrase in report
    assert (len(model.members), len(model.bands), model.simulated) == (1, 6, True)


def test_paper_preset_as_json(capsys):
    assert main(["train", "in.csv", "--out", "m.sharc", "--preset", "paper", "--epochs", "2", "--json"]) == 0
    found = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert [member["color_set"] for member in found["members"]] == ["STAR", "GAL", "QSO"]
    for member in found["members"]:
        assert (member["scaling"], member["network"]["kind"]) == ("minmax", "paper")
        assert member["map"] == {"alpha": 0.03, "k": 325, "iterations": 10, "landmark_ratio": 0.08}
    assert sum(scores["support"] for scores in found["held_out"]["classes"].values()) == found["held_out"]["rows"] > 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out in.csv --overwrite", "is an input"),
        ("--out nowhere/m.sharc", "does not exist"),
        ("--out m.sharc --preset best", "no preset"),
        ("--out m.sharc --classifier forest", "no classifier"),
        ("--out m.sharc --consolidation dice", "no consolidation"),
        ("--out m.sharc --seed -1", "seed must"),
    ],
)
def test_mistakes_are_refused_before_the_work(options, message, capsys, monkeypatch):
    monkeypatch.delattr(training, "make_map")
    assert main(["train", "in.csv", *options.split()]) == 2
    assert message in capsys.readouterr().err
