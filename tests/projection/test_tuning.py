import numpy as np
import pytest

from sharc_viz import simulated_catalog
from sharc_viz.errors import SharcError
from sharc_viz.progress import Canceled
from sharc_viz.projection import tuning as module
from sharc_viz.projection.maps import MapSettings, make_map, metric_neighbors
from sharc_viz.projection.quality import class_separation
from sharc_viz.projection.space import ColorSpace
from sharc_viz.projection.tuning import tune


def new_space():
    return ColorSpace(simulated_catalog(800))


@pytest.fixture(scope="module")
def tuning():
    return tune(new_space())


def test_scores_are_those_of_the_maps_that_the_settings_give(tuning):
    space = new_space()
    codes = space.training_codes[space.fitted_rows]
    for settings, score in [
        (tuning.best.settings, tuning.best.score),
        (MapSettings(), tuning.default_score),
        (MapSettings(iterations=0), tuning.unsharpened_score),
    ]:
        positions = make_map(space, settings).positions[space.fitted_rows]
        expected = class_separation(positions, codes, metric_neighbors((codes >= 0).sum()))[0]
        assert score == pytest.approx(expected, abs=1e-4)
    assert tuning.trials[0].settings == make_map(space).settings
    assert tuning.best.score > tuning.default_score


def test_a_cell_holds_its_best_trial(tuning):
    heat = tuning.heat_map()
    assert 9 < len(heat.cells) < len(heat.alphas) * len(heat.ks)
    for cell, best in heat.cells.items():
        assert best.score == max(t.score for t in tuning.trials if (t.settings.alpha, t.settings.k) == cell)


def test_only_training_labels_count(tuning):
    held_out, training = new_space(), new_space()
    held_out.codes = np.where(held_out.held_out, (held_out.codes + 1) % 3, held_out.codes)
    training.codes = np.where(training.held_out, training.codes, np.roll(training.codes, 1) % 2)
    assert tune(held_out) == tuning
    assert tune(training) != tuning


def test_the_paper_grid_is_rescaled_from_the_sample(monkeypatch):
    monkeypatch.setattr(module, "MOST_TUNING_ROWS", 400)
    space = ColorSpace(simulated_catalog(1000), most_fitted_rows=800)
    tuning = tune(space, "paper", landmark_ratios=[0.08])
    assert (len({trial.settings for trial in tuning.trials}), tuning.sample_rows) == (252, 400)
    assert tuning.ks == (50, 150, 250, 350, 450, 550, 650)
    assert tuning.alphas == pytest.approx(np.linspace(0.005, 0.06, 12))


def test_results_come_as_they_are_found_and_can_be_canceled(tuning):
    seen = []

    def cancel(fraction, message):
        if len(seen) == 2:
            raise Canceled

    with pytest.raises(Canceled):
        tune(new_space(), progress=cancel, on_trial=seen.append)
    assert [so_far.trials for so_far in seen] == [tuning.trials[:4], tuning.trials[:8]]


def test_one_class_is_refused():
    space = new_space()
    space.codes = np.zeros_like(space.codes)
    with pytest.raises(SharcError, match="two classes"):
        tune(space)
