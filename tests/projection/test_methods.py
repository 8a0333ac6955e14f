from dataclasses import replace

import numpy as np
import psutil
import pytest

from sharc_viz import simulated_catalog
from sharc_viz.errors import SharcError
from sharc_viz.progress import Canceled
from sharc_viz.projection import methods
from sharc_viz.projection.maps import MapSettings, make_map
from sharc_viz.projection.methods import METHODS, comparison_rows, project
from sharc_viz.projection.space import ColorSpace


@pytest.fixture(scope="module")
def space():
    return ColorSpace(simulated_catalog(900), most_fitted_rows=600)


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    for name, method in METHODS.items():
        monkeypatch.setitem(METHODS, name, replace(method, most_rows=min(method.most_rows // 10, 500)))


@pytest.mark.parametrize("name", METHODS)
def test_each_sharpened_map_keeps_neighbors_and_lies_like_lmds(space, name, monkeypatch):
    if name not in ("UMAP", "t-SNE"):  # starting workers takes most of the time
        monkeypatch.setattr(methods, "run_in_worker", lambda work, *given, progress: work(*given, progress, None))
    map, shared = project(space, name), comparison_rows(space)
    assert map.title == f"Sharpened {name}"
    assert len(map.rows) == (len(space) if name in ("NPE", "Linear LTSA") else METHODS[name].most_rows)
    assert np.isin(shared, map.rows).all()
    assert map.quality(rows=shared).trustworthiness > 0.75
    ours = map.positions[shared]
    lmds = make_map(space, MapSettings(iterations=0)).positions[shared]
    assert np.linalg.norm(ours.std(axis=0)) == pytest.approx(np.linalg.norm(lmds.std(axis=0)), rel=0.2)
    assert np.corrcoef(ours[:, 0], lmds[:, 0])[0, 1] > 0.3


def test_plain_and_sharpened_differ_and_repeat(space):
    plain, again, sharpened = (project(space, "NPE", MapSettings(iterations=steps)) for steps in (0, 0, 10))
    assert plain.title == "NPE"
    assert np.array_equal(plain.positions, again.positions, equal_nan=True)
    assert not np.allclose(plain.positions[plain.rows], sharpened.positions[plain.rows], atol=0.01)


def test_cancel_ends_the_worker(space):
    before = psutil.Process().children()

    def cancel(fraction, message):
        if "Embedding" in message:
            raise Canceled

    with pytest.raises(Canceled):
        project(space, "UMAP", progress=cancel)
    assert set(psutil.Process().children()) <= set(before)


def test_an_unknown_method_lists_the_known_ones(space):
    with pytest.raises(SharcError, match="t-SNE, UMAP"):
        project(space, "Isomap")
