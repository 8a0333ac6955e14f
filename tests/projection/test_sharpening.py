import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sharc_viz import SharcError, Sharpener, sharpen
from sharc_viz.progress import Canceled


def brute_force(X, alpha, k, iterations):
    for _ in range(iterations):
        distances = cdist(X, X, "sqeuclidean")
        np.fill_diagonal(distances, np.inf)
        h2 = np.sort(distances, axis=1)[:, k - 1 : k]
        inside = distances <= h2
        gradient = 2 * (inside @ X - inside.sum(axis=1, keepdims=True) * X) / np.where(h2 > 0, h2, np.inf)
        X = X + alpha * gradient / np.maximum(np.linalg.norm(gradient, axis=1, keepdims=True), 1e-5)
    return X


def colors_of_five_bands(rows, seed=0):
    random = np.random.default_rng(seed)
    bands = random.normal(size=(3, 5))[random.integers(3, size=rows)] * 0.2 + random.normal(size=(rows, 5)) * 0.1
    first, second = np.triu_indices(5, 1)
    return bands[:, first] - bands[:, second]


def moved_apart(a, b):
    return np.linalg.norm(a - b, axis=1)


@pytest.mark.parametrize("rows", [300, 2500])
def test_one_step_equals_brute_force(rows):
    X = colors_of_five_bands(rows)
    assert np.quantile(moved_apart(sharpen(X, 0.03, 40, 1), brute_force(X, 0.03, 40, 1)), 0.999) < 1e-5


def test_ten_steps_stay_with_brute_force():
    X = colors_of_five_bands(2000)
    assert np.median(moved_apart(sharpen(X, 0.02, 40, 10), brute_force(X, 0.02, 40, 10))) < 1e-3


def test_all_ties_count_on_a_lattice():
    X = np.stack(np.meshgrid(*[np.arange(13) / 16] * 3), axis=-1).reshape(-1, 3)
    assert sharpen(X, 0.01, 8, 1) == pytest.approx(brute_force(X, 0.01, 8, 1), abs=1e-6)


def test_duplicates_stay_together_and_a_pile_stays_put():
    X = colors_of_five_bands(200)
    X = np.vstack([X, X[:50], np.repeat(X[60:61], 30, axis=0)])
    moved = sharpen(X, 0.03, 20, 1)
    assert moved == pytest.approx(brute_force(X, 0.03, 20, 1), abs=1e-5)
    assert np.array_equal(moved[-30:], X[-30:])


def test_row_order_matters_only_by_rounding():
    X = colors_of_five_bands(3000)
    order = np.random.default_rng(1).permutation(len(X))
    assert moved_apart(sharpen(X, iterations=1)[order], sharpen(X[order], iterations=1)).max() < 1e-5
    assert np.median(moved_apart(sharpen(X)[order], sharpen(X[order]))) < 1e-3


def test_the_number_of_threads_changes_nothing():
    script = (
        "import numpy as np, hashlib, sharc_viz;"
        "print(hashlib.sha1(sharc_viz.sharpen(np.random.default_rng(0).random((9000, 4)))).hexdigest())"
    )
    digests = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"SHARC_VIZ_THREADS": threads})
        for threads in "15"
    }
    assert len(digests) == 1


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.eye(5), {"k": 5}, "k = 5 needs more than 5 rows"),
        (np.eye(5), {"alpha": -1}, "alpha"),
        (np.eye(5), {"iterations": -1}, "iterations"),
        (np.array([[0, 1], [np.nan, 1], [2, 2]]), {}, "1 rows with missing"),
        (np.arange(5), {}, "one row per source"),
    ],
)
def test_bad_input_is_explained(X, options, message):
    with pytest.raises(SharcError, match=message):
        sharpen(X, **options)


def test_progress_can_cancel():
    seen = []

    def stop_at_three(fraction, message):
        seen.append(message)
        if len(seen) == 3:
            raise Canceled

    with pytest.raises(Canceled):
        sharpen(colors_of_five_bands(200), progress=stop_at_three)
    assert seen == ["Sharpening 1/10", "Sharpening 2/10", "Sharpening 3/10"]


def test_new_points_follow_the_fitted_ones():
    X = colors_of_five_bands(2500)
    sharpener = Sharpener()
    fitted = sharpener.fit_transform(X)
    assert np.array_equal(fitted, sharpen(X))
    assert np.median(moved_apart(sharpener.transform(X[:300]), fitted[:300])) < 1e-3
