import numpy as np
import pyarrow as pa
import pytest
from astropy.table import Table

from sharc_viz import SharcError, match, read_catalog
from sharc_viz.progress import Canceled, silent
from sharc_viz.remote import xmatch
from sharc_viz.remote.services import Services
from tests.stand_in import gaia_tables, votable

RECORDED_UPLOAD = {"ra": [187.2779154, 330.79502], "dec": [2.0523883, 18.88432]}
TABLE = "II/1/made_up"


def impatient():
    return Services(first_pause_s=0.01, reply_timeout_s=2, greeting_timeout_s=2)


def grid(rows):
    return read_catalog(
        pa.table({"ra": np.linspace(10, 50, rows), "dec": np.full(rows, 5.0), "secret": np.arange(rows)})
    )


def serve_every_other(stand_in, catalog):
    ra, dec = catalog.positions
    stand_in.xmatch[TABLE] = Table({"RA": ra[::2], "DE": dec[::2] + 1e-4, "row": np.arange(0, len(ra), 2)}), "RA", "DE"


def assert_right(found):
    assert found.rows.tolist() == found.counterparts["row"].to_pylist() == list(range(0, len(found.catalog), 2))


def test_recorded_replies_give_the_right_values(stand_in, data):
    for table, name in [("II/328/allwise", "allwise"), ("V/154/sdss16", "sdss16"), ("I/355/gaiadr3", "gaiadr3")]:
        stand_in.recorded[table] = (data / "replies" / f"xmatch_{name}.vot").read_bytes()
    catalog = read_catalog(pa.table(RECORDED_UPLOAD))
    positions = np.array(list(RECORDED_UPLOAD.values()))
    assert match(catalog, "allwise").column("allwise_W1mag").values == pytest.approx([8.395, 6.308])
    gaia = xmatch.counterparts(Services(), "I/355/gaiadr3", positions, 5, ["Source", "Plx"], silent).to_pydict()
    assert (gaia["Source"], gaia["Plx"]) == ([3700386905605055360, 1779546757669063552], [-0.016, 20.7694])
    sdss = xmatch.counterparts(Services(), "V/154/sdss16", positions, 5, ["mode", "zsp"], silent).to_pydict()
    primary = [z for mode, z in zip(sdss["mode"], sdss["zsp"], strict=True) if mode == 1 and z is not None]
    assert match(catalog, "sdss").counterparts["zsp"].to_pylist() == primary


def test_a_recorded_empty_reply_is_no_match(stand_in, data):
    stand_in.recorded[TABLE] = (data / "replies" / "xmatch_gaiadr3_empty.vot").read_bytes()
    found = match(grid(5), TABLE)
    assert (len(found.rows), found.column("II_1_made_up_Plx").known.any()) == (0, False)


def test_only_row_numbers_and_positions_are_sent_and_shuffled_rows_find_their_place(stand_in):
    serve_every_other(stand_in, catalog := grid(40))
    assert_right(match(catalog, TABLE))
    assert {request["cat1"].split()[0] for request in stand_in.requests} == {"t_idx,t_ra,t_dec"}


def test_an_overflowing_chunk_is_split(stand_in):
    serve_every_other(stand_in, catalog := grid(41))
    stand_in.most_rows = 6
    assert_right(match(catalog, TABLE))


FAULTS = [
    (200, votable(status="ERROR")),
    (504, b"<html>Gateway</html>"),
    (200, b"<html>Hello</html>"),
    "hang",
    "cut",
    "cut unannounced",
]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: str(fault)[:20])
def test_a_passing_failure_is_retried(stand_in, fault):
    serve_every_other(stand_in, catalog := grid(40))
    stand_in.faults = [None, fault]
    assert_right(match(catalog, TABLE, services=impatient()))
    assert len(stand_in.requests) == 3


def test_a_lasting_failure_is_an_error_and_is_not_cached(stand_in):
    serve_every_other(stand_in, catalog := grid(40))
    stand_in.faults = [None, *[FAULTS[0]] * 4]
    with pytest.raises(SharcError, match="CDS XMatch failed"):
        match(catalog, TABLE, services=impatient())
    assert_right(match(catalog, TABLE))


@pytest.mark.parametrize(("status", "message"), [(403, "refuses this computer"), (400, "rejected the request")])
def test_a_refusal_is_never_retried(stand_in, status, message):
    stand_in.faults = [(status, votable(status="ERROR"))]
    with pytest.raises(SharcError, match=message):
        match(grid(4), TABLE)
    assert len(stand_in.requests) == 1


def test_no_network_names_the_service():
    with pytest.raises(SharcError, match="Could not reach CDS XMatch"):
        match(grid(4), "gaia")


def test_an_interrupted_match_resumes_a_finished_one_works_offline_and_damage_is_rebuilt(stand_in):
    serve_every_other(stand_in, catalog := grid(6000))

    def interrupt(so_far):
        assert (so_far.asked, len(so_far.rows)) == (5000, 2500)
        raise Canceled

    with pytest.raises(Canceled):
        match(catalog, TABLE, on_chunk=interrupt)
    for requests in (3, 3):
        assert_right(match(catalog, TABLE))
        assert len(stand_in.requests) == requests
    for path in (Services().cache / "replies").glob("*.parquet"):
        path.write_bytes(path.read_bytes()[:-20])
    assert_right(match(catalog, TABLE))


def test_gaia_allows_for_proper_motion_and_keeps_parameters_to_stars(stand_in):
    catalog = read_catalog(
        pa.table({"ra": [10.0, 20, 30, 40], "dec": [0.0] * 4, "class": ["STAR", "STAR", "QSO", "STAR"]})
    )
    # The first star has moved 2.4″ since 2000. The second is as far off, but has always been.
    ra_2016 = np.array([10, 20, 30, 40]) + np.array([2.4, 2.4, 0, 0]) / 3600
    stand_in.xmatch = gaia_tables(
        ra_2016, [0.0] * 4, np.array([3000.0, 4000, 5000, 6000]), pm_ra=np.array([150, 0, 0, 0])
    )
    found = match(catalog, "gaia")
    assert found.column("gaia_teff").values == pytest.approx([3000, np.nan, np.nan, 6000], nan_ok=True)
    assert found.exported("gaia_Source").to_arrow()[1].to_pylist() == [2**62, None, 2**62 + 2, 2**62 + 3]
    assert match(catalog, "gaia", limited=False).column("gaia_teff").values[2] == 5000
    assert match(catalog, "gaia", epoch=2016).rows.tolist() == [2, 3]


def test_a_look_alike_column_is_not_taken(stand_in):
    stand_in.xmatch = gaia_tables([10.0], [5.0], np.array([3000.0]))
    del stand_in.xmatch["I/355/paramp"][0]["GMAG"]
    with pytest.raises(SharcError, match="no column GMAG"):
        match(grid(2), "gaia")
