import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from benchmarks.purity import thinned_trial
from sharc_viz import cli
from sharc_viz.catalog.catalog import read_catalog
from sharc_viz.catalog.simulated import simulated_catalog
from sharc_viz.crossmatch.result import Match
from sharc_viz.crossmatch.sources import SOURCES
from sharc_viz.errors import SharcError
from sharc_viz.imbalance.calibration import calibrate, estimate_shares
from sharc_viz.imbalance.candidates import parse_shares, rank_candidates
from tests.stand_in import gaia_tables

CLASSES = np.array(["STAR", "GALAXY", "QSO"])
CENTERS = np.array([[0, 0], [3, 0], [1.5, 3]])


def draw(counts, seed):
    codes = np.repeat(range(3), counts)
    return CENTERS[codes] + np.random.default_rng(seed).normal(size=(len(codes), 2)), codes


def log_density(points):
    return -((points[:, None] - CENTERS) ** 2).sum(axis=2) / 2


def columns_of(counts, seed):
    points, codes = draw(counts, seed)
    rng = np.random.default_rng([seed, 9])
    r = rng.uniform(17, 20, len(codes))
    sky = {"ra": rng.uniform(0, 360, len(r)), "dec": rng.uniform(-60, 60, len(r))}
    return sky | {"g": r + points[:, 0] / 4, "r": r, "i": r - points[:, 1] / 4, "class": CLASSES[codes]}


def catalog_of(columns, without=()):
    return read_catalog(pa.table({name: values for name, values in columns.items() if name not in without}))


@pytest.fixture(scope="module")
def labeled():
    return catalog_of(columns_of((500, 500, 500), 0))


@pytest.fixture(scope="module")
def ranking(labeled):
    target = columns_of((1200, 600, 200), 1)
    target["ra"][0], target["dec"][0] = labeled.positions[0][7], labeled.positions[1][7] + 0.5 / 3600
    target["g"][1] = np.nan
    target["ra"][3], target["dec"][3] = target["ra"][2], target["dec"][2]
    target["g"][4] += 6
    for band in "gri":
        target[band][-20:] += 4
    return rank_candidates(labeled, catalog_of(target, ["class"]))


def test_estimated_shares_maximize_the_likelihood():
    spreads = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]])
    counts = np.array([50, 30, 20])
    best = minimize_scalar(lambda share: -counts @ np.log([share, 1 - share] @ spreads), bounds=(0, 1)).x
    assert estimate_shares(spreads, counts, {}) == pytest.approx([best, 1 - best], abs=1e-3)


@pytest.mark.parametrize("given", [{}, {2: 0.05}])
def test_overconfident_scores_become_the_true_posterior(given):
    (unseen, codes) = draw((20_000,) * 3, 0)
    (target, _) = draw((28_000, 10_000, 2000), 1)

    unseen_raw, raw = (softmax(1.5 * log_density(points), axis=1) for points in (unseen, target))
    found = calibrate(unseen_raw, codes, raw, 2, given)
    exact = softmax(log_density(target) + np.log([0.7, 0.25, 0.05]), axis=1)[:, 2]
    assert found.shares == pytest.approx([0.7, 0.25, 0.05], abs=0.01)
    assert np.abs(found.probabilities[found.bins] - exact)[exact > 0.2].mean() < 0.05


def test_the_interval_mostly_holds_the_truth(ranking):
    held = []
    for seed in range(20):
        (unseen, codes) = draw((500,) * 3, 2 * seed)
        (target, true) = draw((1200, 600, 200), 2 * seed + 1)
        unseen_raw, raw = (softmax(log_density(points), axis=1) for points in (unseen, target))
        trial = replace(ranking, eligible=np.arange(len(true)), calibration=calibrate(unseen_raw, codes, raw, 2, {}))
        chosen = trial.choose(purity=0.7)
        held.append(chosen.purity.low <= np.mean(true[chosen.rows] == 2) <= chosen.purity.high)
        assert chosen.purity.high - chosen.purity.low < 0.25
    assert sum(held) >= 15


def test_rows_are_left_out_and_counted(ranking):
    assert list(ranking.left_out.values())[:3] == [1, 1, 1]
    assert np.flatnonzero(~ranking.probability.known[:5]).tolist() == [0, 1, 3, 4]
    assert len(ranking.rows) + sum(ranking.left_out.values()) == len(ranking.target)


def test_a_purity_gives_the_longest_list_that_has_it(ranking):
    chosen = ranking.choose(purity=0.7)
    assert chosen.reached and chosen.purity.value >= 0.7 > ranking.choose(count=len(chosen.rows) + 1).purity.value
    assert np.all(np.diff(ranking.probability.values[ranking.rows]) <= 0)
    assert chosen.too_faint >= np.count_nonzero(chosen.rows >= 1980) > 0
    assert "fainter" in chosen.notes[0]
    assert ranking.chart.series[1].y[-1] == pytest.approx(1)


def test_what_cannot_be_reached_is_said(ranking):
    purest, longest = ranking.choose(purity=1), ranking.choose(count=10**6)
    assert not purest.reached and "cannot be reached" in purest.notes[0]
    assert purest.purity.value == pytest.approx(np.nanmax(ranking.probability.values))
    assert not longest.reached and len(longest.rows) == len(ranking.rows)
    for request in [{}, {"purity": 90}, {"count": 0}, {"purity": 0.9, "count": 5}]:
        with pytest.raises(SharcError):
            ranking.choose(**request)


def test_gaia_check_counts_only_candidates_with_astrometry(ranking):
    values = {"Plx": [9, 0, -9, np.nan, 9], "pmRA": [0, -4, 0, np.nan, 0], "pmDE": [0, 4, 0, np.nan, 0]}
    table = pa.table(values | {f"e_{name}": np.ones(5) for name in values})
    match = Match(ranking.target, SOURCES["gaia"], 1, 5, ranking.rows[[0, 1, 2, 3, 50]], table, np.zeros(5))
    assert ranking.choose(count=10).gaia_check(match).value == pytest.approx(2 / 3)


def test_known_rows_are_scored_by_trees_that_never_saw_them():
    columns = columns_of((300, 300, 300), 2)
    columns["class"] = np.random.default_rng(0).permutation(columns["class"])
    ranking = rank_candidates(catalog_of(columns), include_known=True)
    assert np.mean(columns["class"][ranking.choose(count=200).rows] == "QSO") < 0.5


def test_shares_are_parsed():
    assert parse_shares("QSO=5%, STAR = 0.6") == {"QSO": 0.05, "STAR": 0.6}
    for text in ["QSO", "QSO=5", "QSO=nan", "=0.1", "QSO=0.1,QSO=0.2"]:
        with pytest.raises(SharcError, match="Cannot read"):
            parse_shares(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "1,500 with a spectrum"),
        ({"class_name": "comet"}, "Choose from"),
        ({"shares": {"QSO": 0.6, "STAR": 0.6}}, "add up"),
        ({"shares": {"QSO": 0}}, "above 0"),
    ],
)
def test_bad_requests_are_refused(labeled, options, message):
    with pytest.raises(SharcError, match=message):
        rank_candidates(labeled, **options)


def test_simulated_and_real_never_mix(labeled):
    with pytest.raises(SharcError, match="simulated"):
        rank_candidates(labeled, simulated_catalog(2000))


@pytest.mark.parametrize("suffix", ["fits", "csv"])
def test_command_writes_the_unlabeled_rows_in_order(tmp_path, capsys, stand_in, suffix):
    columns = columns_of((300, 300, 300), 3)
    source = tmp_path / "in.parquet"
    out = tmp_path / f"out.{suffix}"
    columns["class"][::3] = ""
    stand_in.xmatch = gaia_tables(columns["ra"], columns["dec"], np.full(900, 5000.0), pm_ra=30.0)
    pq.write_table(pa.table(columns), source)
    command = ["candidates", str(source), "--count", "40", "--shares", "quasar=30%", "--out", str(out), "--json"]
    assert cli.main([*command, "--gaia"]) == 0
    record = json.loads(capsys.readouterr().out)
    written = read_catalog(out).table.read().to_pydict()
    assert record["shares"]["QSO"] == 0.3 and not record["shares_estimated"] and record["left_out"]["known"] == 600
    assert record["gaia_moving"]["value"] == 1
    assert written["rank"] == list(range(1, 41)) and written["ra_deg"] == written["ra"] and not any(written["class"])
    assert sum(written["probability"]) == pytest.approx(record["expected_members"])
    assert cli.main(command) == cli.EXIT_BAD_INPUT


def test_the_promise_holds_on_real_rows(data):
    ranking, is_quasar = thinned_trial(read_catalog(data / "sdss_wise.csv.gz"), seed=0)
    chosen = ranking.choose(purity=0.9)
    assert is_quasar[chosen.rows].mean() == pytest.approx(0.9, abs=0.06)
    assert is_quasar[chosen.rows].sum() > 0.6 * is_quasar.sum()
