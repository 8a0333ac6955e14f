import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.utils.estimator_checks import check_estimator

from sharc_viz import LandmarkMDS
from sharc_viz.projection.linear import landmark_map


def textbook(X, landmarks):
    """de Silva and Tenenbaum: classical MDS of the landmarks, then distance-based triangulation."""
    squared = cdist(landmarks, landmarks, "sqeuclidean")
    centering = np.eye(len(landmarks)) - 1 / len(landmarks)
    values, vectors = np.linalg.eigh(-0.5 * centering @ squared @ centering)
    inverse = vectors[:, :-3:-1] / np.sqrt(values[:-3:-1])
    return -0.5 * (cdist(X, landmarks, "sqeuclidean") - squared.mean(axis=0)) @ inverse


def test_equals_the_textbook_algorithm_up_to_sign():
    X = np.random.default_rng(0).normal(size=(900, 6)) * [5, 3, 1, 1, 0.5, 0.1] + 7
    mds = LandmarkMDS(0.1).fit(X)
    ours, expected = mds.transform(X), textbook(X, X[mds.landmarks_])
    assert len(mds.landmarks_) == 90
    assert ours * np.sign((ours * expected).sum(axis=0)) == pytest.approx(expected, abs=1e-8)


def test_alignment_undoes_a_turn_and_a_shift():
    X = np.random.default_rng(0).normal(size=(200, 4)) * [3, 2, 1, 1]
    linear = landmark_map(X)
    reference = linear(X) @ [[0.6, 0.8], [0.8, -0.6]] + [4, -1]
    assert linear.aligned(X, reference)(X) == pytest.approx(reference)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_follows_the_estimator_conventions():
    assert {check["status"] for check in check_estimator(LandmarkMDS())} <= {"passed", "skipped"}
