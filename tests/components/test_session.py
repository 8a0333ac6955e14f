import gc
import threading
import weakref

import numpy as np
from astropy.table import Table

from components.state.rows import Rows
from sharc_viz import MapSettings, read_catalog
from sharc_viz.figures.coloring import ByValue
from sharc_viz.projection.maps import make_map
from tests.components.headless import HeadlessSession


def test_opens_on_a_finished_and_scored_map(session):
    assert np.array_equal(session.maps.finished.positions, make_map(session.data.space).positions)
    assert session.readouts.is_current
    assert session.readouts.latest.test_rows == 600


def test_the_newest_request_wins_and_numbers_expire_until_then(session):
    for k in (30, 50, 70):
        session.maps.k = k
        assert not session.readouts.is_current
    session.settle()
    assert session.maps.shown.settings.k == session.readouts.latest.map.settings.k == 70


def test_the_map_moves_through_its_iterations(session):
    frames = []
    session.maps.param.watch(lambda event: frames.append(event.new.settings.iterations), "shown")
    session.maps.alpha = 0.011
    session.settle()
    assert (frames[0], frames[-1]) == (1, 10)
    assert frames == sorted(frames)


def test_the_sliders_widen_for_whatever_tuning_finds(session):
    found = MapSettings(alpha=0.09, k=900, iterations=20, landmark_ratio=0.32)
    session.maps.use(found)
    assert session.settle().maps.finished.settings == found


def test_a_radius_of_zero_is_explained(session):
    session.matcher.radius_arcsec = 0
    session.matcher.provide("gaia_teff")
    assert "The radius must lie above 0" in session.settle().jobs.notice.text


def test_the_map_does_not_stay_gray_for_a_column_that_is_gone(session):
    session.consolidator.run()
    assert session.settle().display.color_by == "consolidated_class"
    session.data.set_scaling("minmax")
    assert session.settle().display.coloring.names == ("STAR", "GALAXY", "QSO")


def test_a_map_that_cannot_be_made_leaves_the_earlier_one_usable(session):
    session.data.set_roles(label="")
    session.settle().maps.show("Class-guided NNP")
    assert "nothing can guide the map" in session.settle().jobs.notice.text
    assert (session.maps.kind, session.maps.finished.title) == ("SLMDS", "SLMDS")
    assert session.readouts.is_current


def test_another_kind_of_map_replaces_a_classifier_at_work(session):
    session.classifier.kind = "svm"
    session.maps.show("LMDS")
    assert (session.settle().maps.kind, session.maps.finished.title) == ("LMDS", "LMDS")


def test_cancel_leaves_the_numbers_dimmed(session):
    session.maps.k = 33
    session.jobs.cancel("map")
    assert (session.settle().maps.finished, session.readouts.is_current, session.jobs.statuses) == (None, False, {})


def test_a_bad_file_leaves_the_earlier_catalog_open(session, tmp_path):
    catalog = session.data.catalog
    for path in (tmp_path / "missing.csv", tmp_path / ".." / "outside.csv"):
        session.data.open((path,))
        assert path.name in session.settle().jobs.notice.text
        assert session.data.catalog is catalog


def test_a_file_without_known_bands_waits_for_them(session, tmp_path):
    Table(np.random.default_rng(0).normal(size=(60, 3)), names=["one", "two", "three"]).write(tmp_path / "odd.csv")
    session.data.open((tmp_path / "odd.csv",))
    assert session.settle().jobs.notice.is_error
    session.data.set_roles(bands=["one", "two", "three"])
    assert len(session.settle().maps.finished.rows) == 60


def test_tabs_share_one_catalog(session, new_session, catalog_file):
    assert new_session(catalog_file).data.space is session.data.space


def test_every_offered_column_can_color_the_map(session):
    for offers in list(session.shelf.groups.values()):
        for offer in offers[:3]:
            session.display.color_by = offer.key
            assert session.settle().display.coloring.column is offer.load()
    assert isinstance(session.display.coloring, ByValue)


def test_rows_are_paged_and_sorted_within_the_selection(session):
    catalog = session.data.catalog
    session.selections.select(catalog.labels.values == 2, "quasars")
    rows = Rows(session)
    rows.sort_by(catalog.table.schema.names.index("z"))
    rows.turn_to(1)
    page = session.settle() and rows.page
    redshifts = catalog.redshift.values
    assert np.array_equal(redshifts[page.rows], np.sort(redshifts[catalog.labels.values == 2])[50:100])


def test_exports_of_simulated_rows_say_so(session):
    session.exports.rows(".csv")
    path = session.settle().exports.written
    assert "simulated" in path.name
    assert {"map_x", "pred_class"} <= set(Table.read(path).colnames)
    assert read_catalog(path).simulated


def test_a_closed_session_is_freed(tmp_path, catalog_file):
    session = HeadlessSession(tmp_path)
    session.start((catalog_file,), work_id="new")
    remains = weakref.ref(session.settle().data.space)
    session.close()
    del session
    for thread in threading.enumerate():
        if thread.daemon and not thread.name.startswith(("kernel", "Thread", "tqdm")):
            thread.join(5)
    gc.collect()
    assert remains() is None
