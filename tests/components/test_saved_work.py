import subprocess
import sys
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import pytest
from astropy.table import Table

from sharc_viz import Model, simulated_catalog
from sharc_viz.catalog.simulated import simulate
from sharc_viz.catalog.write import write_table
from sharc_viz.crossmatch.sources import SOURCES
from sharc_viz.work import Work

FIXTURES = Path(__file__).parents[1] / "fixtures"


def lasso(session, corners, mode=None):
    session.selections.select_region(session.map_scene(session.maps.shown, None), np.array(corners, float), mode)


def test_naming_combining_and_undoing(session):
    selections, codes = session.selections, session.data.space.codes
    for code, name in enumerate(["stars", "galaxies"]):
        selections.select(codes == code, name)
        selections.keep_as(name)
    selections.recall(0)
    selections.recall(1, "add")
    selections.invert()
    assert np.array_equal(selections.current.mask, codes == 2)
    selections.rename(0, "=suns")
    selections.remove(1)
    selections.undo()
    assert [each.name for each in selections.named] == ["=suns", "galaxies"]
    selections.redo()
    assert session.shelf.get("selection").load().categories == ("=suns",)


def test_map_only_these_keeps_the_selection(session):
    mask = session.data.space.codes == 0
    session.selections.select(mask, "stars")
    session.data.set_within(mask)
    assert np.array_equal(session.settle().maps.finished.rows, np.flatnonzero(mask))
    assert session.selections.current.mask is mask


def test_the_script_keeps_its_rows_when_a_role_changes(session):
    session.selections.select_where("redshift > 1")
    session.settle().data.set_roles(redshift="Yhlr")
    session.settle().exports.script()
    exec(session.jobs.notice.code, made := {})
    assert np.array_equal(made["selected"], session.data.catalog.column("z").values > 1)


def test_the_script_selects_the_same_rows_in_a_new_process(session):
    lasso(session, [(-1, -1), (0.3, -1), (0.1, 1), (-1, 1)])
    session.maps.k = 55
    session.settle()
    lasso(session, [(0, 0), (1, 0), (1, 1)], "add")
    session.selections.select_where("rmag > 20", "subtract")
    session.settle().exports.script()
    script = session.jobs.notice.code
    assert "unpack_rows" not in script
    printed = subprocess.check_output(
        [sys.executable, "-c", script + "print(selected.nonzero()[0].tolist())"], text=True
    )
    assert printed.splitlines()[-1] == str(session.selections.current.rows.tolist())


def test_work_comes_back_whole_and_a_region_travels_with_the_model(session, new_session, catalog_file):
    session.maps.k = 60
    session.maps.show("Class-guided NNP")
    session.matcher.run(SOURCES["gaia"])
    session.settle().explainer.find_subclusters()
    lasso(session.settle(), [(-1, -1), (0.1, -1), (0.1, 1), (-1, 1)])
    session.selections.keep_as("blue side")
    session.display.color_by = "gaia_teff"
    session.settle().journal.download()
    saved, (kept,) = session.settle().exports.written, session.selections.named

    other = new_session()
    other.open((saved.rename(catalog_file.with_name(saved.name)),))
    assert other.settle().jobs.notice is None
    assert np.array_equal(other.maps.finished.positions, session.maps.finished.positions)
    assert np.array_equal(other.selections.named[0].selection.mask, kept.selection.mask)
    assert np.array_equal(other.display.coloring.column.values, session.display.coloring.column.values, equal_nan=True)
    assert (other.maps.k, other.explainer.islands) == (60, session.explainer.islands)

    other.models.recipe()().save(path := catalog_file.with_name("model.sharc"))
    applied = Model.load(path).apply(catalog_file)
    assert np.array_equal(applied["in_blue_side"], kept.selection.mask & np.ma.getmaskarray(applied["flag"]))


def test_a_changed_catalog_is_named_and_no_other_rows_are_selected(session, new_session, catalog_file):
    session.selections.select(np.arange(3000) < 10, "first")
    session.settle().close()
    assert len(new_session(catalog_file, work=session.journal.id).selections.current.rows) == 10

    write_table(simulate(3000, seed=1).table, catalog_file, overwrite=True)
    later = new_session(catalog_file, work=session.journal.id)
    assert "small.parquet has changed" in later.jobs.notice.text
    assert (later.selections.current, len(later.maps.finished.rows)) == (None, 3000)


def test_saved_work_opens_no_file_outside_the_allowed_folders(session, tmp_path, tmp_path_factory):
    (secret := tmp_path_factory.mktemp("elsewhere") / "secret.csv").write_text("u,g,r\n1,2,3\n")
    Work((secret,), {}, "").save(tmp_path / "sly.sharcwork")
    session.open((tmp_path / "sly.sharcwork",))
    assert "outside the folders" in session.settle().jobs.notice.text


def test_work_of_version_1_opens(new_session, tmp_path):
    session = new_session()
    (path := tmp_path / "old.sharcwork").write_bytes((FIXTURES / "work_v1.sharcwork").read_bytes())
    session.open((path,))
    (stars,) = session.settle().selections.named
    assert (stars.name, session.maps.k) == ("stars", 90)
    assert np.array_equal(stars.selection.mask, simulated_catalog().labels.values == 0)


@pytest.fixture
def samp_inbox(tmp_path, monkeypatch):
    from pyvo import samp

    monkeypatch.setenv("SAMP_HUB", f"std-lockurl:{(tmp_path / 'lock').as_uri()}")
    with samp.conf.set_temp("use_internet", False):
        hub = samp.SAMPHubServer(addr="127.0.0.1", web_profile=False, lockfile=str(tmp_path / "lock"))
        inbox = SimpleQueue()
        hub.start()
        client = samp.SAMPIntegratedClient(name="Test viewer", addr="127.0.0.1")
        client.connect()
        client.bind_receive_notification(
            "table.load.votable", lambda key, sender, kind, values, extra: inbox.put(values)
        )
        yield inbox
        client.disconnect()
        hub.stop()


def test_a_samp_hub_delivers_the_selection(session, samp_inbox):
    session.selections.select(np.arange(3000) % 100 == 0, "some")
    session.settle().exports.send_over_samp()
    assert session.settle().jobs.notice.text == "Sent the selection to Test viewer."
    delivered = Table.read(samp_inbox.get(timeout=30)["url"].removeprefix("file://"))
    assert list(delivered["id"]) == session.data.catalog.ids(session.selections.current.rows)
