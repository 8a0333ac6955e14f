import numpy as np
import pytest

from sharc_viz import SharcError, simulated_catalog
from sharc_viz.projection.maps import make_map
from sharc_viz.projection.network import Network, NetworkSettings, train_networks
from sharc_viz.projection.space import ColorSpace
from sharc_viz.projection.trust import preservation_column


@pytest.fixture(scope="module")
def target():
    return make_map(ColorSpace(simulated_catalog(3000), most_fitted_rows=2500))


@pytest.mark.parametrize(("kind", "epochs", "largest_error"), [("default", 100, 0.02), ("paper", 600, 0.06)])
def test_exported_weights_place_held_out_rows(target, kind, epochs, largest_error):
    updates = []
    (trained,) = train_networks([target], NetworkSettings(kind, epochs=epochs), on_losses=updates.append)
    assert trained.test_error < largest_error
    assert len(trained.map.rows) == 3000
    assert len(updates[0]["epoch"]) == 1 < len(updates[-1]["epoch"])
    colors = target.space.colors
    assert np.array_equal(Network.from_arrays(trained.network.arrays())(colors), trained.network(colors))
    if kind == "paper":  # Keras' own loss agrees with that of the folded NumPy network
        assert trained.losses["Training"][-1] == pytest.approx(trained.losses["Training, inference mode"][-1], rel=0.1)


def test_guidance_needs_labels():
    unlabeled = make_map(ColorSpace(simulated_catalog(300).with_roles(label="")))
    with pytest.raises(SharcError, match="nothing can guide"):
        train_networks([unlabeled], NetworkSettings("guided"))


def test_preservation_averages_to_the_metrics(target):
    quality = target.quality()
    expected = (quality.trustworthiness + quality.continuity) / 2
    assert np.nanmean(preservation_column(target).values) == pytest.approx(expected, abs=0.002)
