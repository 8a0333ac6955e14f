import numpy as np
import pyarrow as pa
import pytest

from sharc_viz import ColorSpace, SharcError, read_catalog, simulated_catalog, summarize, where
from sharc_viz.selection.one_source import find_row, nearest_in_color

SMALL = {
    "objid": [2**62, 2**62 + 1, 2**62 + 2],
    "ra": [187.2779, 10.0, 20.0],
    "dec": [2.0524, -0.5, 3.0],
    "u": [19.0, 21.0, None],
    "g": [18.8, 19.5, 18.0],
    "r": [18.0, 19.0, 17.0],
    "class": ["QSO", "STAR", ""],
    "a $b": [1, 2, 3],
}


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("u - g < 0.6", [0]),
        ("not (u − g < 0.6)", [1]),
        ("class != 'qso'", [1]),
        ('class = "STAR" | `a $b` >= 3', [1, 2]),
        ("17.5 < r <= 19 AND abs(dec) < 1e0", [1]),
        ("-log10(r ** 2) > -2.5", [2]),
    ],
)
def test_conditions(text, rows):
    assert np.flatnonzero(where(read_catalog(pa.table(SMALL)), text)).tolist() == rows


@pytest.mark.parametrize(
    "text",
    [
        "",
        "u",
        "u.real > 1",
        "__import__('os') > 1",
        "u[0] > 1",
        "(lambda: 1)() > 0",
        "9 ** 9 ** 9",
        "class > 1",
        "nope > 1",
        "u(1) > 2",
        "(" * 300,
        "\0",
        f"objid == {2**62}",
        "u == 'x'",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(SharcError):
        where(read_catalog(pa.table(SMALL)), text)


def test_the_card_recovers_the_cuts_that_made_a_selection(data):
    space = ColorSpace(read_catalog(data / "sdss_wise.csv.gz"))
    mask = where(space.catalog, "u - g < 0.6 and W1 - W2 > 0.8")
    summary = summarize(space, mask, [space.catalog.redshift])
    assert summary.cuts.text == "u−g < 0.6 and W1−W2 > 0.8"
    assert (where(space.catalog, summary.cuts.expression) == mask).all()
    tested = mask & space.held_out
    assert (summary.score.name, summary.score.purity.value) == ("QSO", pytest.approx((space.codes[tested] == 2).mean()))
    assert summary.typical[0].percentiles[1] == np.median(space.catalog.redshift.values[mask])


@pytest.mark.parametrize(
    ("text", "row"), [(str(2**62 + 1), 1), ("12 29 06.7 +02 03 09", 0), ("00:40:00 -00:30:00", 1), ("20.001, 3", 2)]
)
def test_find_by_id_or_position(text, row):
    assert find_row(read_catalog(pa.table(SMALL)), text) == row


@pytest.mark.parametrize("text", ["50 50", "nobody", ""])
def test_nothing_found_is_said(text):
    with pytest.raises(SharcError, match="has no source"):
        find_row(read_catalog(pa.table(SMALL)), text)


def test_neighbors_in_color_are_the_nearest_others():
    space = ColorSpace(simulated_catalog(500))
    scaled = space.scaling(space.colors)
    assert nearest_in_color(space, 7).tolist() == np.argsort(np.linalg.norm(scaled - scaled[7], axis=1))[1:7].tolist()
