import numpy as np
import pytest
from scipy.special import softmax

from sharc_viz.classify.classifiers import CLASSIFIER_NAMES, ClassifierSettings, fit_classifier
from sharc_viz.classify.trends import score_trend
from sharc_viz.errors import SharcError
from sharc_viz.palette import category_colors

CENTERS = np.array([[0, 0], [3, 0], [0, 3]])


def blobs(size, seed):
    random = np.random.default_rng(seed)
    codes = random.integers(3, size=size)
    return (random.normal(size=(size, 2)) + CENTERS[codes]).astype(np.float32), codes


@pytest.mark.parametrize("kind", CLASSIFIER_NAMES)
def test_probabilities_come_near_the_true_ones_in_any_units(kind):
    (positions, codes), (others, _) = blobs(2000, 0), blobs(1000, 1)
    true = softmax(-((others[:, None] - CENTERS) ** 2).sum(axis=2) / 2, axis=1)
    found = fit_classifier(ClassifierSettings(kind), positions / 100 + 5, codes, 3).probabilities(others / 100 + 5)
    assert (found.argmax(axis=1) == true.argmax(axis=1)).mean() > 0.95
    assert np.abs(found - true).mean() < 0.06


@pytest.mark.parametrize("kind", CLASSIFIER_NAMES)
def test_absent_and_tiny_classes_and_far_points_give_the_same_valid_answer_twice(kind):
    positions, _ = blobs(200, 0)
    codes = np.repeat(np.int8([0, 2]), [197, 3])
    asked = np.vstack([positions, np.float32([[1e6, -1e6]])])
    first, second = (fit_classifier(ClassifierSettings(kind), positions, codes, 3) for _ in range(2))
    found = first.probabilities(asked)
    assert np.array_equal(found, second.probabilities(asked))
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert found[:, 2].any() and not found[:, 1].any()
    assert first.probabilities(asked[:0]).shape == (0, 3)


@pytest.mark.parametrize("wrong", [{"kind": "forest"}, {"k": 0}, {"k": 2.5}])
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(SharcError):
        ClassifierSettings(**wrong)


def test_trends_count_each_class_in_bins_and_leave_out_thin_ones():
    along = np.repeat([18.0, 20.0, 22.0, np.nan, 18.0, 18.0], [100, 5, 100, 50, 30, 40])
    true = np.repeat([0, 1, -1], [255, 30, 40])
    predicted = np.repeat([0, 1, -1, 0, 1, 0], [165, 30, 10, 50, 30, 40])
    classes = ("STAR", "GALAXY", "QSO")
    stars, galaxies = score_trend(true, predicted, classes, along, "r").series
    assert (stars.x.tolist(), stars.y.tolist(), galaxies.y.tolist()) == ([18, 22], [1, 0.6], [1])
    assert stars.band[0][1] < 0.6 < stars.band[1][1]
    assert galaxies.color == category_colors(classes)[1]
    stars, galaxies = score_trend(true, predicted, classes, along, "r", "purity").series
    assert (stars.y.tolist(), galaxies.y.tolist()) == ([1, 1], [1, 0])
