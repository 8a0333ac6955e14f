import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.spatial.distance import cdist

from sharc_viz.projection.local_linear import REGULARIZATION, neighborhood_preserving_map, tangent_alignment_map

K = 12
POINTS = (np.random.default_rng(0).random((200, 4)) ** 2 * [3, 2, 1, 0.5]).astype(np.float32)


def npe_matrix(X, nearest):
    W = np.zeros((len(X), len(X)))
    for i, neighbors in enumerate(nearest[:, 1:]):
        gram = (X[neighbors] - X[i]) @ (X[neighbors] - X[i]).T
        weights = np.linalg.inv(gram + REGULARIZATION * np.trace(gram) * np.eye(K)).sum(axis=1)
        W[i, neighbors] = weights / weights.sum()
    return (np.eye(len(X)) - W).T @ (np.eye(len(X)) - W)


def ltsa_matrix(X, nearest):
    B = np.zeros((len(X), len(X)))
    for patch in nearest:
        centered = X[patch] - X[patch].mean(axis=0)
        G = np.column_stack([np.full(K + 1, (K + 1) ** -0.5), eigh(centered @ centered.T)[1][:, -2:]])
        B[np.ix_(patch, patch)] += np.eye(K + 1) - G @ G.T
    return B


@pytest.mark.parametrize(
    ("fit", "matrix"), [(neighborhood_preserving_map, npe_matrix), (tangent_alignment_map, ltsa_matrix)]
)
def test_it_equals_the_dense_textbook_version(fit, matrix):
    X = POINTS - POINTS.mean(axis=0, dtype=float)
    M = matrix(X, cdist(X, X).argsort(axis=1)[:, : K + 1])
    expected = X @ eigh(X.T @ M @ X, X.T @ X)[1][:, :2]
    positions = fit(POINTS, K)(POINTS)
    assert positions * np.sign((positions * expected).sum(axis=0)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("fit", [neighborhood_preserving_map, tangent_alignment_map])
def test_duplicates_and_dependent_colors_do_no_harm(fit):
    points = np.concatenate([POINTS, np.repeat(POINTS[:2], 3 * K, axis=0)])
    points = np.column_stack([points, points[:, 0] - points[:, 1]])
    positions = fit(points, K)(points)
    assert positions.T @ positions == pytest.approx(np.eye(2), abs=1e-4)
    assert np.linalg.norm(fit(points[:, :1], K)(points[:, :1]), axis=0) == pytest.approx([1, 0], abs=1e-4)
