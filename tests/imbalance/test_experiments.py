import json

import numpy as np
import pandas as pd
import pytest
from imblearn.combine import SMOTEENN, SMOTETomek

from sharc_viz import Model, read_catalog, simulated_catalog
from sharc_viz.catalog.simulated import simulate
from sharc_viz.classify.trees import TREE_NAMES
from sharc_viz.cli import main
from sharc_viz.imbalance.experiments import Experiment, compare
from sharc_viz.imbalance.fitting import Training
from sharc_viz.imbalance.resampling import resample


@pytest.mark.parametrize(("name", "original"), [("smoteenn", SMOTEENN), ("smotetomek", SMOTETomek)])
def test_the_fast_search_keeps_the_same_rows(name, original):
    random = np.random.default_rng(0)
    codes = (random.random(1500) < 0.1).astype(int)
    values = random.normal(size=(1500, 5)) + codes[:, None]
    assert resample(name, values, codes)[0][0] == pytest.approx(original(random_state=0).fit_resample(values, codes)[0])


@pytest.fixture(scope="module")
def like_wens():
    """Simulated rows with the columns of an SDSS download, and one row for each cut."""
    rows = simulate(1500).table.to_pandas()
    frame = pd.DataFrame({"ra": rows.RAdeg, "dec": rows.DEdeg, "z": rows.z + 1e-4, "zErr": 1e-4})
    frame["class"] = rows.Hclass.map({0: "STAR", 1: "GALAXY", 3: "QSO"})
    for band in "ugriz":
        frame[f"petroMag_{band}"], frame[f"petroMagErr_{band}"] = rows[f"{band}mag"], 0.05
    for band, like in {"J": "J", "H": "H", "K": "K", "W1": "W1", "W2": "W2", "W3": "W2", "W4": "W1"}.items():
        frame[f"{band}mag"] = rows[f"{like}mag"] - 2
    frame["e_W4mag"] = np.where(np.arange(1500) % 2, 0.1, np.nan)  # upper limits, which the paper keeps
    for row, (column, value) in enumerate(
        {"z": 0, "zErr": -1, "petroMagErr_u": 6, "W3mag": np.nan, "Jmag": np.nan}.items()
    ):
        frame.loc[row, column] = value
    frame.loc[9, ["ra", "dec"]] = frame.loc[8, ["ra", "dec"]]
    return frame


@pytest.mark.parametrize(("preset", "bands", "kept"), [("wen1", 12, 1494), ("wen2", 9, 1495)])
def test_the_papers_presets(like_wens, preset, bands, kept):
    sample = Experiment(("none",), ("forest",), preset=preset).sample(read_catalog(like_wens))
    assert (len(sample.bands), sample.kept.sum()) == (bands, kept)


def test_the_command_scores_real_rows_and_saves_a_model(like_wens, tmp_path, capsys):
    like_wens.to_csv(catalog := tmp_path / "wen.csv", index=False)
    options = [
        "--preset",
        "wen2",
        "--resamplers",
        "smoteenn",
        "--classifiers",
        "lightgbm",
        "--save",
        str(tmp_path / "m.sharc"),
    ]
    assert main(["compare", str(catalog), *options, "--json"]) == 0
    (run,) = json.loads(capsys.readouterr().out)
    assert (run["resampler"], run["classifier"]) == ("smoteenn", "lightgbm")
    assert sum(scores["support"] for scores in run["scores"].values()) == pytest.approx(1495 / 5, abs=1)
    assert (Model.load(tmp_path / "m.sharc").apply(catalog)["pred_class"] == like_wens["class"].to_numpy()).mean() > 0.9


def test_a_failing_run_loses_no_other(like_wens):
    rare = like_wens.drop(like_wens.index[like_wens["class"] == "QSO"][4:])
    failed, scored = compare(read_catalog(rare), Experiment(("smote", "none"), ("lightgbm",), rounds=3))
    assert "needs 6 training rows" in failed.error
    assert scored.scores.accuracy.value > 0.8


@pytest.mark.parametrize("kind", TREE_NAMES)
def test_trees_are_saved_and_the_boosted_ones_classify_rows_with_gaps(kind, tmp_path):
    catalog = simulated_catalog(1500)
    member = Training(Experiment(("none",), (kind,)).sample(catalog), "both", rounds=15).fit(kind)
    Model.from_trees(member).save(tmp_path / "m.sharc")
    model = Model.load(tmp_path / "m.sharc")
    assert model.predict(catalog).probabilities == pytest.approx(member.probabilities(catalog), abs=1e-6, nan_ok=True)

    gappy = catalog.table.read().to_pandas().astype({"umag": float})
    gappy.loc[:199, "umag"] = np.nan
    found = model.predict(read_catalog(gappy))
    assert found.flag_counts["missing_band"] >= 195
    right = (found.codes[:200] == catalog.labels.values[:200]).mean()
    assert right == 0 if kind == "forest" else right > 0.85
