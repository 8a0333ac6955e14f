import numpy as np
import pytest
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE
from imblearn.under_sampling import RandomUnderSampler
from sklearn.neighbors import NearestNeighbors

from sharc_viz import SharcError
from sharc_viz.imbalance.resampling import resample, resampler_key
from sharc_viz.imbalance.samplers import FastNeighbors

ORIGINALS = {
    "smote": SMOTE(),
    "smoteenn": SMOTEENN(),
    "smotetomek": SMOTETomek(),
    "adasyn": ADASYN(),
    "borderline1": BorderlineSMOTE(),
    "borderline2": BorderlineSMOTE(kind="borderline-2"),
    "undersample": RandomUnderSampler(),
}


@pytest.fixture(scope="module")
def rows():
    """Correlated like magnitudes, and enough of them to be rotated."""
    random = np.random.default_rng(0)
    codes = random.choice(3, 2100, p=[0.6, 0.35, 0.05])
    return random.normal(size=(2100, 5)) + 2 * random.normal(size=(2100, 1)) + 2 * np.eye(5)[codes], codes


@pytest.mark.parametrize("name", ORIGINALS)
def test_the_rows_are_those_of_imbalanced_learn(name, rows):
    np.testing.assert_equal(
        resample(name, *rows, seed=4), [ORIGINALS[name].set_params(random_state=4).fit_resample(*rows)]
    )


def test_neighbors_are_those_of_scikit_learn(rows):
    ours, theirs = (search(n_neighbors=4).fit(rows[0]) for search in (FastNeighbors, NearestNeighbors))
    queries = rows[0][:50] + 0.1
    np.testing.assert_allclose(ours.kneighbors(queries), theirs.kneighbors(queries))
    np.testing.assert_array_equal(ours.kneighbors_graph(queries).toarray(), theirs.kneighbors_graph(queries).toarray())


def test_undersampling_then_all_rows(rows):
    (_, even), (_, every) = resample("undersample_then_all", *rows)
    assert set(np.bincount(even)) == {np.bincount(rows[1]).min()} and len(every) == len(rows[1])


def test_names():
    assert [resampler_key(name) for name in ("SMOTE-ENN", "borderline_smote2")] == ["smoteenn", "borderline2"]
    with pytest.raises(SharcError, match="adasyn"):
        resampler_key("magic")


def test_adasyn_fills_the_rare_class_beside_two_nearly_equal_ones():
    codes = np.repeat([0, 1, 2], [500, 498, 40])
    values = np.random.default_rng(0).normal(size=(len(codes), 4)) + codes[:, None]
    ((_, resampled),) = resample("adasyn", values, codes)
    assert np.bincount(resampled)[:2].tolist() == [500, 498]
    assert np.bincount(resampled)[2] > 450
