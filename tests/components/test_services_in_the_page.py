import numpy as np
import pytest
from astropy.table import Table

from components.state import journal
from sharc_viz.catalog.simulated import simulate
from sharc_viz.crossmatch.sources import SOURCES
from sharc_viz.fetch import catalogs


@pytest.fixture
def optical(tmp_path, stand_in):
    """6,000 sources with ugriz, of which AllWISE knows every other."""
    rows = Table.from_pandas(simulate(6000).table.to_pandas())
    rows["id", "RAdeg", "DEdeg", "Hclass", "umag", "gmag", "rmag", "imag", "zmag"].write(tmp_path / "optical.fits")
    wise = Table({"AllWISE": rows["id"], "ra": rows["RAdeg"], "dec": rows["DEdeg"]})
    for band, like in {"W1": "W1", "W2": "W2", "W3": "W2", "W4": "W2", "J": "J", "H": "H", "K": "K"}.items():
        wise[f"{band}mag"] = np.where(band in ("W1", "W2") or np.arange(6000) % 8 == 0, rows[f"{like}mag"] - 3, np.nan)
        wise[f"e_{band}mag"] = 0.05
    stand_in.xmatch["II/328/allwise"] = wise[::2], "ra", "dec"
    return tmp_path / "optical.fits"


def test_matched_bands_join_the_colors_and_selections_stay(new_session, optical):
    session = new_session(optical)
    session.selections.select(np.arange(6000) < 9, "nine")
    session.matcher.run(SOURCES["allwise"])
    session.settle().matcher.use_as_bands("allwise")
    assert session.settle().data.catalog.roles.bands[-2:] == ("W1mag", "W2mag")
    assert (len(session.maps.finished.rows), len(session.selections.current.rows)) == (pytest.approx(3000, abs=5), 9)

    later = new_session(optical, work=session.journal.id)
    assert np.array_equal(later.maps.finished.positions, session.maps.finished.positions, equal_nan=True)


def test_the_map_fills_in_and_a_failure_leaves_no_half_column(new_session, optical, stand_in):
    session, seen = new_session(optical), []
    session.shelf.param.watch(lambda _: seen.append(session.shelf.get("allwise_W1mag")), "groups")
    stand_in.faults = [None, None, (403, b"")]
    session.display.color_by = "allwise_W1mag"
    assert "403" in session.settle().jobs.notice.text
    assert seen[0].load().known_count == pytest.approx(2500, abs=5)
    assert (session.shelf.get("allwise_W1mag"), session.display.color_by) == (None, "class")


def test_once_downloaded_cpz_is_what_the_page_opens_on(new_session, stand_in, monkeypatch):
    stand_in.vizier["J/A+A/633/A154/cpz"] = Table.from_pandas(simulate(300).table.to_pandas())
    for module in (catalogs, journal):
        monkeypatch.setattr(module, "CPZ_ROWS", 300)
    catalogs.fetch_cpz()
    assert new_session().data.catalog.name == "CPz.parquet"


def test_a_cutout_is_fetched_only_on_request(new_session, optical, stand_in):
    session = new_session(optical)
    session.inspector.find("SIM-000007")
    assert (session.settle().inspector.row, stand_in.requests) == (6, [])
    stand_in.faults = [(200, b"\xff\xd8picture")]
    session.inspector.fetch_cutout()
    assert session.settle().inspector.cutout.startswith("data:image/jpeg;base64,/9h")
    assert float(stand_in.requests[0]["ra"]) == session.data.catalog.positions[0][6]
