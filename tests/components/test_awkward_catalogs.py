"""Each of these gives a map, or a message that says why not. No step may fail in any other way."""

import numpy as np
import pandas as pd
import pytest

from components.state.rows import Rows
from sharc_viz.figures.paper import WIDTHS_MM


def ordinary(rows=400):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(19, 0.4, (rows, 4)), columns=list("ugri"))
    return frame.assign(ra=random.uniform(0, 9, rows), dec=1.0, **{"class": np.resize(["STAR", "QSO"], rows)})


WORKING = {
    "no labels": ordinary().drop(columns="class"),
    "one class": ordinary().assign(**{"class": "STAR"}),
    "a class of three rows": ordinary().assign(**{"class": ["GALAXY"] * 3 + ["STAR"] * 397}),
    "one labeled row of each class": ordinary().assign(**{"class": ["GALAXY", "STAR"] + [""] * 398}),
    "fewer rows than k": ordinary(12),
    "a constant color": ordinary().assign(g=lambda frame: frame.u - 1),
    "no positions": ordinary().drop(columns=["ra", "dec"]),
    "many identical rows": ordinary().iloc[[*range(30), *[0] * 370]],
    "only identical rows": ordinary().iloc[[0, 1] * 50].assign(u=20.5, g=19.5, r=19.25, i=19.0),
}
REFUSED = {"no usable row": (ordinary().assign(u=-9999.0, g=99.0), "bands"), "five rows": (ordinary(5), "at least 10")}


@pytest.mark.parametrize("name", WORKING)
def test_it_is_mapped_described_and_exported(name, new_session, tmp_path):
    WORKING[name].to_csv(tmp_path / "awkward.csv", index=False)
    session, notices = new_session(tmp_path / "awkward.csv"), []
    assert session.jobs.notice is None
    assert len(session.maps.finished.rows) == len(WORKING[name])
    assert session.readouts.is_current

    session.jobs.param.watch(lambda event: notices.append(event.new), "notice")
    session.selections.select(np.arange(len(WORKING[name])) % 3 == 0, "some")
    session.layout.drawer = "Compare"
    steps = [
        session.explainer.check,
        session.explainer.find_subclusters,
        session.consolidator.run,
        lambda: Rows(session),
    ]
    steps += [lambda: session.inspector.show(0), lambda: session.matcher.provide("gaia_teff")]
    for step in [*steps, lambda: session.exports.rows(".fits")]:
        session.jobs.post(step)
        session.settle()
    scene = session.map_scene(session.maps.shown, session.classifier.result)
    session.exports.offer_figure("Map", (scene, scene.framing(300, 200)))
    session.exports.figure("Map", ".png", WIDTHS_MM["one column"])
    assert session.settle().exports.written.suffix == ".png"
    assert not [notice.text for notice in notices if notice and notice.text.startswith("This step failed")]


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_with_the_cause(name, new_session, tmp_path):
    frame, cause = REFUSED[name]
    frame.to_csv(tmp_path / "awkward.csv", index=False)
    assert cause in new_session(tmp_path / "awkward.csv").jobs.notice.text
