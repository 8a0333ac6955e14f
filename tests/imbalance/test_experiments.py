import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve
from sklearn.preprocessing import RobustScaler

from benchmarks.resampling import thinned, wen_like
from sharc_viz import SharcError, cli, read_catalog, simulated_catalog
from sharc_viz.imbalance import experiments, fitting
from sharc_viz.imbalance.experiments import Experiment, compare, curve_chart, precision_recall
from sharc_viz.imbalance.resampling import RESAMPLER_NAMES
from sharc_viz.imbalance.trees import TREE_NAMES
from sharc_viz.model.model import Model
from sharc_viz.progress import silent

ONE = Experiment(("none",), ("lightgbm",), rounds=20)


@pytest.fixture(scope="module")
def frame():
    return wen_like(1500).dropna(subset=[*(f"petroMag_{b}" for b in "ugriz"), "Jmag", "Hmag", "Kmag", "W3mag"])


@pytest.fixture
def no_worker(monkeypatch):
    def run_here(function, *arguments, progress=silent, receive):
        return function(*arguments, progress=progress, send=receive)

    monkeypatch.setattr(experiments, "run_in_worker", run_here)
    return run_here


def test_every_pair_is_scored_on_the_real_held_out_rows(data):
    whole = read_catalog(data / "sdss_wise.csv.gz")
    catalog = thinned(read_catalog(whole.table.read(rows=np.arange(0, len(whole), len(whole) // 2500))))
    held_out, codes, streamed = np.arange(len(catalog)) % 4 == 0, catalog.labels.values, []
    experiment = Experiment(tuple(RESAMPLER_NAMES), tuple(TREE_NAMES), rounds=4)
    runs = compare(catalog, experiment, held_out=held_out, map_probabilities=np.eye(3)[codes], on_run=streamed.append)
    assert runs == streamed and [run.error for run in runs] == [None] * 37
    complete = np.isfinite(runs[1].fitted.features.of(catalog)).all(axis=1)
    for run in runs:
        np.testing.assert_array_equal(run.scores.confusion.sum(axis=1), np.bincount(codes[held_out & complete]))
    assert (runs[0].classifier, runs[0].scores.accuracy.value) == ("map", 1)
    assert len(curve_chart(runs, "QSO").series) == 37


def test_training_sees_nothing_of_the_held_out_rows(frame):
    sample = ONE.sample(read_catalog(frame))
    training = fitting.Training(sample, "magnitudes")
    raw = np.column_stack(list(sample.magnitudes_of(sample.training_rows).values()))
    np.testing.assert_allclose(training.values, RobustScaler().fit_transform(raw), atol=1e-4)
    assert np.bincount(sample.codes[sample.test_rows]).tolist() == [
        round(n / 5) for n in np.bincount(sample.codes[sample.kept])
    ]


def test_failed_runs_and_a_dead_worker_spare_the_others(frame, no_worker, monkeypatch):
    def dies_on_the_forest(function, sample, experiment, pairs, **callbacks):
        if pairs[0] == ("none", "forest"):
            raise SharcError("The worker process died")
        no_worker(function, sample, experiment, pairs, **callbacks)

    monkeypatch.setattr(experiments, "run_in_worker", dies_on_the_forest)
    few = frame.drop(frame.index[frame["class"] == "QSO"][4:])
    runs = compare(read_catalog(few), Experiment(("none", "smote", "undersample"), ("rf", "lightgbm"), rounds=2))
    assert [bool(run.scores) for run in runs] == [False, True, False, False, True, True]
    assert "died" in runs[0].error and "needs 6 training rows" in runs[2].error


def test_curves_are_those_of_scikit_learn():
    random = np.random.default_rng(0)
    truth, probability = random.random(200) < 0.3, random.random(200).round(1)
    precision, recall, _ = precision_recall_curve(truth, probability)
    np.testing.assert_allclose(precision_recall(truth, probability), (recall[-2::-1], precision[-2::-1]))


@pytest.mark.parametrize(("preset", "bands", "without_j"), [("wen1", 12, 1), ("wen2", 9, None)])
def test_presets_apply_the_cuts(frame, no_worker, preset, bands, without_j):
    experiment = replace(ONE, preset=preset)
    clean = frame[replace(ONE, preset="wen1").sample(read_catalog(frame)).kept].reset_index(drop=True)
    for row, (column, value) in enumerate([("z", 0), ("zErr", -1), ("petroMagErr_u", 5.1), ("Jmag", np.nan)]):
        clean.loc[row, column] = value
    clean.loc[5, ["ra", "dec"]] = clean.loc[4, ["ra", "dec"]]
    catalog = read_catalog(clean)
    sample = experiment.sample(catalog)
    assert len(sample.bands) == bands and sample.removed.get("Jmag is missing") == without_j
    assert np.flatnonzero(~sample.kept).tolist() == [0, 1, 2, *[3] * bool(without_j), 5]
    assert set(sample.removed.values()) == {0, 1}
    [run] = compare(catalog, experiment)
    assert run.scores.accuracy.value > 0.8
    assert Model.from_trees(run.fitted).predict(catalog).flag_counts["missing_band"] == bool(without_j)
    with pytest.raises(SharcError, match="no column for W4mag"):
        experiment.sample(read_catalog(clean.drop(columns="W4mag")))


@pytest.mark.parametrize("kind", TREE_NAMES)
def test_saved_trees_classify_and_flag(frame, no_worker, tmp_path, kind):
    catalog = read_catalog(frame)
    [run] = compare(catalog, replace(ONE, classifiers=(kind,), features="both", rounds=8))
    Model.from_trees(run.fitted, run.scores).save(tmp_path / "m.sharc")
    model = Model.load(tmp_path / "m.sharc")
    result = model.predict(catalog)
    np.testing.assert_array_equal(result.probabilities, run.fitted.probabilities(catalog))

    odd = frame[result.flags == -1].reset_index(drop=True)
    odd.loc[0, "Jmag"] = np.nan
    odd.loc[1, "petroMag_g"] += 12
    found = model.apply(odd.rename(columns={"W1mag": "w1mpro"}))
    assert found["flag"][:3].tolist() == ["missing_band", "outside_training", None] and found["map_x"].mask.all()
    assert found["pred_class"].mask[:3].tolist() == [kind == "forest", True, False]

    manifest, arrays = model.to_parts()
    with pytest.raises(SharcError, match="damaged"):
        Model.from_parts(manifest, arrays | {"trees/bytes": arrays["trees/bytes"][:500]})


def test_trees_beside_a_map_and_shifted_colors(no_worker):
    mapped, catalog = Model.load(Path(__file__).parents[1] / "fixtures/simulated-v1.sharc"), simulated_catalog(800)
    [run] = compare(catalog, ONE, bands=list(mapped.bands))
    both, rows = replace(mapped, trees=run.fitted), catalog.table.read(list(mapped.bands)).to_pandas()
    np.testing.assert_array_equal(both.predict(catalog).positions, mapped.predict(catalog).positions)
    assert np.isnan(both.predict(read_catalog(rows.assign(Jmag=np.nan)), {"Jmag": "Jmag"}).positions).all()
    shifted = read_catalog(rows.assign(W1mag=rows.W1mag - 1.5, W2mag=rows.W2mag - 1.5))
    for model in (mapped, both):
        refused, trusted = model.predict(shifted), model.predict(shifted, trust_shifted=True)
        assert (refused.flags != -1).all() and (refused.codes == -1).all() and (trusted.codes != -1).any()
        assert "--trust-shifted" in " ".join(refused.notes)


def test_command(frame, no_worker, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "COMMANDS", ("compare",))
    frame.to_csv("in.csv", index=False)
    command = ["compare", "in.csv", "--resamplers", "undersample"]
    assert cli.main([*command, "--json", "--save", "m.sharc"]) == 0
    [found] = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert found["scores"]["QSO"]["recall"] == Model.load("m.sharc").scores.by_class["QSO"].completeness.value
    assert cli.main([*command, "--figure", "curves.svg"]) == 0
    assert "Map classifier" in capsys.readouterr().out and "Map classifier" in Path("curves.svg").read_text()
    assert cli.main([*command, "smote", "--save", "other.sharc"]) == 2
