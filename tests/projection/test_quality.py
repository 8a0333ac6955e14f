import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import entropy, spearmanr
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

from sharc_viz import SharcError, projection_quality


def labeled_map(rows):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=rows)
    X = random.normal(size=(rows, 5)) + labels[:, None]
    return X, X[:, :2] + 0.2 * random.normal(size=(rows, 2)), labels


@pytest.mark.parametrize(("rows", "k", "shepard_tolerance"), [(21, 10, 1e-5), (900, 30, 1e-5), (2300, 100, 2e-3)])
def test_metrics_agree_with_scikit_learn_and_scipy(rows, k, shepard_tolerance):
    X, Y, labels = labeled_map(rows)
    neighbors = labels[NearestNeighbors(n_neighbors=k).fit(Y).kneighbors(return_distance=False)]
    counts = np.stack([(neighbors == label).sum(axis=1) for label in range(3)])
    quality = projection_quality(X, Y, np.array(["STAR", "GALAXY", "QSO"])[labels], k)
    assert quality.trustworthiness == pytest.approx(trustworthiness(X, Y, n_neighbors=k), abs=1e-5)
    assert quality.continuity == pytest.approx(trustworthiness(Y, X, n_neighbors=k), abs=1e-5)
    assert quality.shepard_goodness == pytest.approx(spearmanr(pdist(X), pdist(Y))[0], abs=shepard_tolerance)
    assert quality.distribution_consistency == pytest.approx(1 - entropy(counts, base=3).mean(), abs=1e-5)
    assert quality.neighborhood_hit == pytest.approx((neighbors == labels[:, None]).mean(), abs=1e-5)


def test_a_perfect_map_of_repeated_points_scores_one():
    X = np.random.default_rng(0).integers(6, size=(400, 2))
    quality = projection_quality(X, X, k=15)
    assert (quality.trustworthiness, quality.continuity, quality.shepard_goodness) == pytest.approx((1, 1, 1))
    assert quality.distribution_consistency is None


def test_unlabeled_rows_are_left_out_of_the_label_metrics():
    X, Y, labels = labeled_map(600)
    partly = np.where(np.arange(600) < 400, labels.astype(str), "")
    expected = projection_quality(X[:400], Y[:400], labels[:400], 20)
    assert projection_quality(X, Y, partly, 20).neighborhood_hit == pytest.approx(expected.neighborhood_hit, abs=1e-4)


def test_a_sample_estimates_the_full_metric():
    X, Y, _ = labeled_map(3000)
    sampled, full = projection_quality(X, Y, sample=800), projection_quality(X, Y)
    assert sampled.trustworthiness != full.trustworthiness
    assert sampled.trustworthiness == pytest.approx(full.trustworthiness, abs=0.01)


def test_too_many_neighbors_is_an_error():
    X, Y, _ = labeled_map(100)
    with pytest.raises(SharcError, match="less than half of the 100 rows"):
        projection_quality(X, Y)
