import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

from sharc_viz import read_catalog, simulated_catalog
from sharc_viz.classify.classifiers import ClassifierSettings
from sharc_viz.model.model import Model
from sharc_viz.projection.maps import make_map
from sharc_viz.projection.network import NetworkSettings, TrainedNetwork, train_networks
from sharc_viz.projection.space import ColorSpace

BANDS = "gmag,rmag,zmag,Jmag,W1mag,W2mag"


@pytest.fixture(scope="module")
def catalog():
    return simulated_catalog(1000).with_roles(bands=BANDS)


@pytest.fixture(scope="module")
def trained(catalog):
    """Networks for the catalog, and for a copy whose held-out labels are all wrong."""
    space, table = ColorSpace(catalog), catalog.table.read()
    labels = np.array(space.classes)[(space.codes + space.held_out) % 3]
    changed = read_catalog(table.append_column("wrong", pa.array(labels)), label="wrong", bands=BANDS)
    return train_networks([make_map(space), make_map(ColorSpace(changed))], NetworkSettings("guided", epochs=30))


def test_held_out_labels_touch_only_the_scores(trained):
    honest, changed = (Model.from_networks([network]) for network in trained)
    np.testing.assert_equal(honest.members[0].to_parts(), changed.members[0].to_parts())
    assert honest.scores.accuracy.value > 0.85 and changed.scores.accuracy.value < 0.15


def test_scores_are_those_of_applying_the_model(trained, catalog):
    model, held_out = Model.from_networks(trained[:1]), trained[0].map.space.held_out
    result = model.predict(catalog)
    tested = held_out & np.isfinite(result.positions[:, 0])
    assert model.scores.rows == tested.sum()
    assert model.scores.accuracy.value == np.mean(result.codes[tested] == catalog.labels.values[tested])


@pytest.mark.parametrize("kind", ["knn", "xgboost"])
def test_a_new_process_predicts_the_same_without_tensorflow(trained, catalog, tmp_path, kind):
    model = Model.from_networks(trained[:1], ClassifierSettings(kind))
    model.save(tmp_path / "m.sharc")
    script = f"""
import sys, numpy, sharc_viz
from sharc_viz.model.model import Model
model = Model.load("m.sharc")
model.save("again.sharc")
table = model.apply(sharc_viz.simulated_catalog({len(catalog)}))
numpy.save("found.npy", [numpy.ma.filled(table[name], numpy.nan) for name in ("map_x", "p_QSO")])
assert not {{"tensorflow", "keras"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    result = model.predict(catalog)
    np.testing.assert_array_equal(np.load(tmp_path / "found.npy"), [result.positions[:, 0], result.probabilities[:, 2]])
    assert (tmp_path / "again.sharc").read_bytes() == (tmp_path / "m.sharc").read_bytes()


def test_without_labels_a_model_only_places_rows(trained, catalog):
    target = make_map(ColorSpace(catalog.with_roles(label="")))
    network = TrainedNetwork(trained[0].network, {}, 0, NetworkSettings(), target)
    result = Model.from_parts(*Model.from_networks([network]).to_parts()).predict(catalog)
    assert [column.name for column in result.columns] == ["map_x", "map_y", "flag", "model_trained_on"]
    np.testing.assert_allclose(result.positions, trained[0].map.positions, atol=1e-5)
