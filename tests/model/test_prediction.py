from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.table import MaskedColumn, Table

from sharc_viz import SharcError, read_catalog, simulated_catalog
from sharc_viz.model import prediction
from sharc_viz.model.model import Model

FIXTURES = Path(__file__).parents[1] / "fixtures"
BANDS = ["gmag", "rmag", "zmag", "Jmag", "W1mag", "W2mag"]


@pytest.fixture(scope="module")
def model():
    return Model.load(FIXTURES / "simulated-v1.sharc")


@pytest.fixture(scope="module")
def unseen():
    return simulated_catalog(3000, seed=2)


@pytest.fixture
def frame(model, unseen):
    """The rows that get no flag."""
    return unseen.table.read(BANDS).to_pandas().astype(float)[model.predict(unseen).flags == -1]


def predict(model, frame, band_map=None):
    return model.predict(read_catalog(frame), band_map)


def said(result, phrase):
    return phrase in " ".join(result.notes)


def test_a_version_1_model_keeps_its_predictions(model):
    expected = pd.read_csv(FIXTURES / "simulated-v1-predictions.csv")
    found = model.apply(expected[BANDS]).to_pandas()
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_dtype=False, atol=1e-4)


def test_a_like_catalog_is_classified_and_hardly_flagged(model, unseen):
    result = model.predict(unseen)
    assert np.mean(result.codes == unseen.labels.values) > 0.9
    assert result.flag_counts["outside_training"] < 0.005 * len(unseen)
    assert said(result, "trained on simulated rows") and not said(result, "Vega")


def test_probabilities_are_a_vote_of_the_stored_rows(model, frame):
    result, member = predict(model, frame[:50]), model.members[0]
    distances = np.linalg.norm(result.positions[:, None] - member.positions, axis=2)
    voters = member.codes[distances.argsort(axis=1)[:, : member.classifier.k]]
    np.testing.assert_allclose(result.probabilities, (voters[..., None] == range(3)).mean(axis=1), atol=1e-6)


def test_bad_rows_are_kept_and_flagged(model, frame):
    table = Table.from_pandas(frame[:30])
    table["id"] = MaskedColumn(np.arange(30, dtype=np.uint64) + np.uint64(2**63), mask=np.arange(30) == 5)
    table["flag"] = "mine"
    table["gmag"].unit = "mag"
    table["gmag"][:3] = np.nan, -9999, table["gmag"][2] + 9
    found = model.apply(table)
    assert found.colnames[:8] == table.colnames and found["gmag"].unit == "mag"
    assert found["id"].tolist() == table["id"].tolist() and set(found["flag"]) == {"mine"}
    assert found["flag_sharc"][:4].tolist() == ["missing_band", "missing_band", "outside_training", None]
    for name in ("pred_class", "p_QSO", "entropy"):
        assert np.flatnonzero(found[name].mask).tolist() == [0, 1, 2]
    assert len(model.apply(table[:0])) == 0


def test_blocks_and_chunks_change_nothing(model, frame, monkeypatch):
    whole = predict(model, frame)
    monkeypatch.setattr(prediction, "_BLOCK_ROWS", 300)
    chunks = [predict(model, chunk, whole.reading.matched) for chunk in (frame[:1], frame[1:])]
    np.testing.assert_array_equal(np.concatenate([chunk.codes for chunk in chunks]), whole.codes)


def test_bands_are_found_by_filter_or_mapped(model, frame):
    expected = predict(model, frame).positions
    renamed = frame.set_axis(["modelMag_g", "r", "modelMag_z", "j_m", "w1mpro", "fourth"], axis=1)
    renamed = renamed.assign(psfMag_g=frame.gmag + 1, z=0.1)
    with pytest.raises(SharcError, match="--map W2mag=COLUMN"):
        predict(model, renamed)
    result = predict(model, renamed, {"W2": "fourth"})
    assert list(result.bands.values()) == list(renamed.columns[:6])
    np.testing.assert_array_equal(result.positions, expected)


@pytest.mark.parametrize(
    ("band_map", "message"),
    [({"u": "gmag"}, "has no band 'u'"), ({"g": "gmog"}, "Did you mean gmag"), ({"g": "rmag"}, "both gmag and rmag")],
)
def test_bad_band_maps(model, frame, band_map, message):
    with pytest.raises(SharcError, match=message):
        predict(model, frame, band_map)


def test_dereddening_follows_the_training(model, frame):
    member = model.members[0]
    bands = tuple(replace(band, dereddened=band.filter in "gr") for band in member.bands)
    corrected = replace(model, members=(replace(member, bands=bands),))
    dusty = frame.assign(extinction_g=0.5, extinction_r=0.25)
    clean = frame.assign(gmag=frame.gmag - 0.5, rmag=frame.rmag - 0.25)
    np.testing.assert_array_equal(predict(model, dusty).positions, predict(model, frame).positions)
    np.testing.assert_array_equal(predict(corrected, dusty).positions, predict(model, clean).positions)
    assert said(predict(corrected, frame), "no extinction was found for gmag, rmag")
    assert said(predict(model, frame.rename(columns={"gmag": "dered_g"})), "cannot be undone")


def test_vega_magnitudes_are_noticed(model, frame, unseen):
    result = predict(model, frame.assign(W1mag=frame.W1mag - 2.699, W2mag=frame.W2mag - 3.339))
    for phrase in ("Most rows lie far outside", "redder than any training class", "J−W2", "Vega"):
        assert said(result, phrase)
    assert not said(result, "g−r")
    assert (result.codes == -1).all()
    assert not said(predict(model, frame[unseen.labels.values[frame.index] == 2]), "Vega")  # quasars alone are no shift


def test_disagreeing_members_make_outliers(model, frame):
    member = model.members[0]
    split = replace(model, members=(member, replace(member, codes=(member.codes + 1) % 3)))
    result = predict(split, frame[:20])
    assert result.flag_counts["outlier"] == 20 and (result.codes == -1).all()


def test_unknown_parts_are_ignored_and_broken_ones_refused(model):
    manifest, arrays = model.to_parts()
    assert Model.from_parts({"members": manifest["members"], "regions": []}, arrays).classes == model.classes
    for name in ("positions", "codes", "coverage/limits", "network/weights_0", "network/biases_1"):
        with pytest.raises(SharcError, match="damaged"):
            Model.from_parts(manifest, arrays | {f"members/0/{name}": arrays[f"members/0/{name}"][:-1]})
