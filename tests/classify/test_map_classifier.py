import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support
from sklearn.neighbors import KNeighborsClassifier

from sharc_viz.catalog.split import hold_out
from sharc_viz.classify.classifiers import NeighborVote
from sharc_viz.classify.decision_map import decision_map
from sharc_viz.classify.scores import Scores, Share


def test_decision_map_equals_scikit_learn():
    random = np.random.default_rng(0)
    codes = random.integers(3, size=3000)
    positions = (random.normal(size=(3000, 2)) + codes[:, None]).astype(np.float32)
    x, y = np.linspace(-9, 9, 61), np.linspace(-4, 6, 43)
    expected = (
        KNeighborsClassifier(25).fit(positions, codes).predict_proba(np.stack(np.meshgrid(x, y), -1).reshape(-1, 2))
    )
    ours = decision_map(NeighborVote(positions, codes, 3, 25), x, y)
    assert np.isclose(ours, expected.reshape(43, 61, 3), atol=1e-6).mean() > 0.999


def test_scores_equal_scikit_learn_and_outliers_enter_no_purity():
    random = np.random.default_rng(0)
    true = random.integers(3, size=500)
    predicted = np.where(random.random(500) < 0.7, true, random.integers(-1, 3, size=500))
    scores = Scores.of(true, predicted, ("a", "b", "c"))
    ours = [(s.purity.value, s.completeness.value, s.f1.value, s.support) for s in scores.by_class.values()]
    assert np.transpose(ours) == pytest.approx(
        np.array(precision_recall_fscore_support(true, predicted, labels=[0, 1, 2]))
    )
    assert scores.accuracy.value == pytest.approx((true == predicted).mean())


@pytest.mark.parametrize(("hits", "total"), [(0, 4), (7, 9), (900, 1000)])
def test_intervals_are_wilsons(hits, total):
    assert Share.of(hits, total)[1:] == pytest.approx(binomtest(hits, total).proportion_ci(method="wilson"), abs=1e-4)


def test_repeats_of_an_object_fall_on_one_side():
    objects = np.random.default_rng(0).integers(1000, size=3000)
    held_out = hold_out(objects)
    assert not set(objects[held_out]) & set(objects[~held_out])
    assert held_out.mean() == pytest.approx(0.2, abs=0.03)


def test_a_stratified_split_takes_the_same_share_of_each_class():
    strata = np.repeat([0, 1], [950, 50])
    assert np.bincount(strata[hold_out(np.arange(1000), strata=strata)]).tolist() == [190, 10]
