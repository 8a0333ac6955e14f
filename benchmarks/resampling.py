"""SMOTEENN against imbalanced-learn's own, and every resampler with every classifier on real rows."""

from collections.abc import Iterator
from time import perf_counter

import numpy as np
import pandas as pd
from imblearn.combine import SMOTEENN

from sharc_viz.catalog.catalog import Catalog, read_catalog
from sharc_viz.catalog.simulated import simulate
from sharc_viz.imbalance.experiments import Experiment, compare
from sharc_viz.imbalance.fitting import Training
from sharc_viz.imbalance.resampling import RESAMPLER_NAMES, Rows, resample
from sharc_viz.imbalance.trees import TREE_NAMES

from .harness import Result
from .inputs import real_catalog

QUASAR_SHARE = 0.026  # of Wen's sample 1


def thinned(catalog: Catalog, share: float = QUASAR_SHARE) -> Catalog:
    """Without as many random quasars as leave them `share` of the rows."""
    is_quasar = catalog.labels.values == catalog.labels.categories.index("QSO")
    others = np.flatnonzero(~is_quasar)
    quasars = np.random.default_rng(0).permutation(np.flatnonzero(is_quasar))[
        : round(len(others) * share / (1 - share))
    ]
    return read_catalog(catalog.table.read(rows=np.union1d(others, quasars)))


def wen_like(rows: int) -> pd.DataFrame:
    """Simulated rows with the columns of Wen's samples. W3 and W4 are rough extrapolations, without errors."""
    source, random = simulate(rows).table.to_pandas(), np.random.default_rng(0)
    frame = pd.DataFrame({"ra": source.RAdeg, "dec": source.DEdeg, "z": source.z + 1e-4, "zErr": 1e-4})
    labels = read_catalog(source).labels
    frame["class"] = np.array(labels.categories)[labels.values]
    for band in "ugriz":
        frame[f"petroMag_{band}"], frame[f"petroMagErr_{band}"] = source[f"{band}mag"], source[f"e_{band}mag"]
    for band in ("J", "H", "K", "W1", "W2"):
        frame[f"{band}mag"] = source[f"{band}mag"]
    frame["W3mag"] = frame.W2mag - (frame.W1mag - frame.W2mag).clip(-1, 1) + random.normal(0, 0.3, rows)
    frame["W4mag"] = frame.W3mag - 1 + random.normal(0, 0.3, rows)
    return frame.assign(e_W3mag=np.nan, e_W4mag=np.nan, simulated_by_sharc_viz=True)


def scaled_magnitudes(rows: int) -> Rows:
    catalog = thinned(read_catalog(wen_like(rows * 3 // 2)))
    held_out = np.arange(len(catalog)) % 50 == 0
    training = Training(Experiment(("none",), ("forest",), preset="wen1").sample(catalog, None, held_out), "magnitudes")
    return training.values[:rows], training.codes[:rows]


def equal_share(first: np.ndarray, second: np.ndarray) -> float:
    """The rows in both, as a share of those in either."""
    ours, theirs = ({row.tobytes() for row in rows} for rows in (first, second))
    return len(ours & theirs) / len(ours | theirs)


def run(quick: bool) -> Iterator[Result]:
    values, codes = scaled_magnitudes(3000 if quick else 500_000)
    resample("smoteenn", values[:3000], codes[:3000])  # loads and compiles
    start = perf_counter()
    [(ours, _)] = resample("smoteenn", values, codes)
    middle = perf_counter()
    theirs, _ = SMOTEENN(random_state=0, n_jobs=2).fit_resample(values, codes)
    yield Result(
        f"SMOTEENN, {len(values):,} simulated rows x {values.shape[1]}",
        middle - start,
        perf_counter() - middle,
        f"{len(ours):,} and {len(theirs):,} rows kept, {equal_share(ours, theirs):.4%} of them equal",
    )

    catalog = thinned(real_catalog("sdss_wise", 3000 if quick else None))
    experiment = Experiment(tuple(RESAMPLER_NAMES), tuple(TREE_NAMES), rounds=2 if quick else 100)
    held_out = np.bincount(catalog.labels.values[experiment.sample(catalog).test_rows]).tolist()
    for each in compare(catalog, experiment):
        if not each.scores or [found.support for found in each.scores.by_class.values()] != held_out:
            raise SystemExit(f"{each.title}: {each.error or 'the support is not that of the held-out rows'}")
        purity, completeness, _, support = each.scores.by_class["QSO"]
        notes = f"QSO purity {purity.value:.2f}, completeness {completeness.value:.2f}, support {support}"
        yield Result(f"{each.title}, sdss_wise with {QUASAR_SHARE:.1%} quasars", each.seconds, notes=notes)
