"""The three networks on the seven bands, and the guided one on both catalogs. Figures are means of three seeds."""

from collections.abc import Iterator
from statistics import mean

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from sharc_viz.classify.classification import classify_map
from sharc_viz.projection.maps import Map, make_map
from sharc_viz.projection.network import NetworkSettings, train_networks
from sharc_viz.projection.space import ColorSpace

from .harness import Result
from .inputs import real_catalog


def run(quick: bool) -> Iterator[Result]:
    rows, seeds, epochs = (1000, [0], 3) if quick else (None, [0, 1, 2], None)
    for name in ("sdss_wise", "sdss_dr17")[: 1 if quick else None]:
        catalog = real_catalog(name, rows)
        maps = [make_map(ColorSpace(catalog, seed=seed)) for seed in seeds]
        guided = [trained.map for trained in train_networks(maps, NetworkSettings("guided", epochs=epochs))]
        qualities = [map.quality() for map in guided]
        yield Result(
            f"guided map's accuracy against a forest, {name}",
            100 * mean(classify_map(map).scores.accuracy.value for map in guided),
            100 * mean(forest_accuracy(map) for map in maps),
            f"trustworthiness {mean(quality.trustworthiness for quality in qualities):.3f}, "
            f"Shepard {mean(quality.shepard_goodness for quality in qualities):.3f}",
            unit="%",
        )
        if name == "sdss_wise" and not quick:
            ours, papers = (train_networks(maps, NetworkSettings(kind)) for kind in ("default", "paper"))
            yield Result(
                "default network's test error against the paper's",
                *(mean(each.test_error for each in kind) for kind in (ours, papers)),
                unit="",
            )
            yield Result("its training time", *(mean(each.seconds for each in kind) for kind in (ours, papers)))


def forest_accuracy(map: Map) -> float:
    space = map.space
    held_out, codes = space.held_out[space.fitted_rows], space.codes[space.fitted_rows]
    forest = RandomForestClassifier(n_jobs=-1, random_state=0).fit(space.colors[~held_out], codes[~held_out])
    return float(np.mean(forest.predict(space.colors[held_out]) == codes[held_out]))
