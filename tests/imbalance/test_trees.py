import pickle

import numpy as np
import pytest

from sharc_viz import SharcError, simulated_catalog
from sharc_viz.classify.features import FeatureSet
from sharc_viz.classify.trees import TREE_NAMES, Trees, fit_trees, tree_kind


@pytest.fixture(scope="module")
def catalog():
    return simulated_catalog(1200, seed=1)


def test_features_are_magnitudes_and_their_differences():
    magnitudes = {"g": np.array([20.0, 21]), "r": np.array([19.0, np.inf]), "i": np.array([17.0, 18])}
    both = FeatureSet(("g", "r", "i")).values(magnitudes)
    np.testing.assert_array_equal(both, [[20, 19, 17, 1, 3, 2], [21, np.nan, 18, np.nan, 3, np.nan]])
    np.testing.assert_array_equal(FeatureSet(("g", "r", "i"), "colors").values(magnitudes), both[:, 3:])
    with pytest.raises(SharcError, match="Too few bands"):
        FeatureSet(("g",), "colors")


def test_names():
    assert {tree_kind(name) for name in ("rf", "random_forest", "RandomForest")} == {"forest"}
    with pytest.raises(SharcError, match="lightgbm"):
        tree_kind("oak")


@pytest.mark.parametrize("kind", TREE_NAMES)
def test_trees_learn_repeat_and_survive_saving(kind, catalog, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    features = FeatureSet(catalog.roles.bands[:7])
    values, codes = features.of(catalog), catalog.labels.values + 1  # class 0 has no rows
    trees, again = (fit_trees(kind, values[:900], codes[:900], 4, features=features, rounds=10) for _ in range(2))
    whole = np.isfinite(values).all(axis=1) & (np.arange(len(values)) >= 900)
    values, codes = values[whole], codes[whole]
    found = trees.probabilities(values)
    assert np.mean(found.argmax(axis=1) == codes) > 0.8 and not found[:, 0].any()
    for other in (again, Trees.from_bytes(kind, trees.to_bytes(), trees.seen), pickle.loads(pickle.dumps(trees))):
        np.testing.assert_array_equal(other.probabilities(values), found)

    gapped = trees.probabilities(np.where(features.needs[-1], np.nan, values))
    assert np.isnan(gapped).all() if kind == "forest" else np.mean(gapped.argmax(axis=1) == codes) > 0.75
    assert np.isnan(trees.probabilities(values * np.nan)).all()
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "")


def test_a_forest_file_may_hold_nothing_else():
    from sklearn.linear_model import LogisticRegression
    from skops.io import dumps

    with pytest.raises(ValueError, match="not one"):
        Trees.from_bytes("forest", dumps(LogisticRegression()), (True, True))
