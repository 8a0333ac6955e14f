import io
from zipfile import ZipFile

import numpy as np
import pytest

from sharc_viz import archive
from sharc_viz.archive import read_archive, write_archive
from sharc_viz.errors import SharcError

MANIFEST = {"name": "α", "id": 2**64 - 1}
ARRAYS = {"a/b": np.arange(600, dtype=np.float32).reshape(3, -1).T, "flag": np.array(True)}


@pytest.fixture
def path(tmp_path):
    write_archive(tmp_path / "a.sharc", "model", 2, MANIFEST, ARRAYS)
    return tmp_path / "a.sharc"


def test_round_trip(path):
    manifest, arrays = read_archive(path, "model", 2)
    assert manifest == MANIFEST
    np.testing.assert_equal(arrays, ARRAYS)
    assert (arrays["a/b"].dtype, arrays["flag"].shape) == (np.float32, ())


def test_same_content_gives_same_bytes(path):
    other = path.with_name("b.sharc")
    write_archive(other, "model", 2, MANIFEST, dict(reversed(ARRAYS.items())))
    assert other.read_bytes() == path.read_bytes()
    with ZipFile(path) as saved:
        assert {entry.date_time[0] for entry in saved.infolist()} == {1980}


def test_nothing_is_replaced_unasked(path):
    with pytest.raises(SharcError, match="already exists"):
        write_archive(path, "model", 2, {}, {})
    with pytest.raises(SharcError, match="is an input"):
        write_archive(path, "model", 2, {}, {}, overwrite=True, inputs=[path])


def test_truncation_is_refused(path):
    content = path.read_bytes()
    for size in range(0, len(content), 41):
        path.write_bytes(content[:size])
        with pytest.raises(SharcError, match=r"a\.sharc: it is truncated or damaged"):
            read_archive(path, "model", 2)


def test_a_flipped_bit_is_refused(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(SharcError, match="damaged"):
        read_archive(path, "model", 2)


def test_other_files_are_named_for_what_they_are(path):
    with pytest.raises(SharcError, match=r"newer SHARC-viz.*Upgrade"):
        read_archive(path, "model", 1)
    with pytest.raises(SharcError, match="is a SHARC-viz model file"):
        read_archive(path, "session", 2)
    with pytest.raises(SharcError, match="No such file"):
        read_archive(path.with_name("none"), "model", 2)
    np.savez(path.with_suffix(".npz"), a=[1])
    path.write_text("ra,dec\n1,2\n")
    for foreign in (path, path.with_suffix(".npz")):
        with pytest.raises(SharcError, match="is not a SHARC-viz model"):
            read_archive(foreign, "model", 2)


def test_pickled_arrays_are_refused(path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]))
    with ZipFile(path, "a") as saved:
        saved.writestr("objects.npy", pickled.getvalue())
    with pytest.raises(SharcError, match="allow_pickle"):
        read_archive(path, "model", 2)


def test_the_unpacked_size_is_limited(path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 2000)
    with pytest.raises(SharcError, match="too large"):
        read_archive(path, "model", 2)
    with pytest.raises(SharcError, match="too large"):
        write_archive(path, "model", 2, MANIFEST, ARRAYS, overwrite=True)
