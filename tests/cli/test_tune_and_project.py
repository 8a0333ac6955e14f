import json

import pandas as pd
import pytest

from sharc_viz import simulated_catalog
from sharc_viz.catalog.export import export_rows
from sharc_viz.cli import main


@pytest.fixture
def path(tmp_path):
    export_rows(simulated_catalog(300), tmp_path / "small.csv")
    return str(tmp_path / "small.csv")


def test_tune_reports_the_best_trial_and_draws_it(path, tmp_path, capsys):
    figure = tmp_path / "heat.svg"
    assert main(["tune", path, "--json", "--figure", str(figure)]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["best"] == max(found["trials"], key=lambda trial: trial["score"])
    assert "Simulated data" in figure.read_text()
    assert main(["tune", path]) == 0
    report = " ".join(capsys.readouterr().out.split())
    assert "(simulated)" in report
    assert f"best {found['best']['score']:.3f}" in report


def test_project_compares_and_exports(path, tmp_path, capsys):
    out = tmp_path / "maps.csv"
    assert main(["project", path, "--methods", "linear-ltsa", "--json", "--out", str(out)]) == 0
    maps = json.loads(capsys.readouterr().out)["maps"]
    assert list(maps) == ["LMDS", "SLMDS", "Linear LTSA", "Sharpened Linear LTSA"]
    assert pd.read_csv(out)["sharpened_linear_ltsa_y"].count() == maps["Sharpened Linear LTSA"]["rows"]
    assert main(["project", path, "--methods", "NPE", "--label", ""]) == 0
    lmds = capsys.readouterr().out.splitlines()[3].split()
    assert (lmds[2], lmds[-1]) == (f"{maps['LMDS']['trustworthiness']:.3f}", "-")


@pytest.mark.parametrize(
    ("command", "options", "phrase"),
    [
        ("tune", ["--label", ""], "two classes"),
        ("project", ["--methods", "isomap"], "t-SNE"),
        ("project", ["--overwrite", "--out", "small.csv"], "inputs are never replaced"),
    ],
)
def test_bad_input(path, tmp_path, command, options, phrase, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main([command, path, *options]) == 2
    assert phrase in capsys.readouterr().err
