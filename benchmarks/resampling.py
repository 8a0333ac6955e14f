"""SMOTEENN on our neighbor search against imbalanced-learn's own, and the whole grid of experiments."""

import time
from collections.abc import Iterator

import numpy as np
from imblearn.combine import SMOTEENN

from sharc_viz.catalog.catalog import Catalog, read_catalog
from sharc_viz.catalog.simulated import simulate
from sharc_viz.classify.trees import TREE_NAMES
from sharc_viz.imbalance.experiments import Experiment, compare
from sharc_viz.imbalance.fitting import robust_scaling
from sharc_viz.imbalance.resampling import RESAMPLER_NAMES, resample

from .harness import Result
from .inputs import real_catalog

_WENS_SHARES = {"STAR": 0.304, "GALAXY": 0.67, "QSO": 0.026}


def run(quick: bool) -> Iterator[Result]:
    yield _grid(thinned(real_catalog("sdss_wise", 6000 if quick else None)), rounds=2 if quick else 100)
    yield _smoteenn(2000 if quick else 500_000)


def thinned(catalog: Catalog) -> Catalog:
    """With 2.6% quasars, as in Wen's sample."""
    codes, share = catalog.labels.values, _WENS_SHARES["QSO"]
    others = np.flatnonzero(codes != 2)
    quasars = np.random.default_rng(0).permutation(np.flatnonzero(codes == 2))
    return read_catalog(
        catalog.table.read(rows=np.union1d(others, quasars[: round(len(others) * share / (1 - share))]))
    )


def _grid(catalog: Catalog, rounds: int) -> Result:
    experiment = Experiment(tuple(RESAMPLER_NAMES), tuple(TREE_NAMES), rounds=rounds)
    started = time.perf_counter()
    runs, sample = compare(catalog, experiment), experiment.sample(catalog)
    real = np.bincount(sample.codes[sample.test_rows]).tolist()
    if wrong := [each for each in runs if not each.scores or each.scores.confusion.sum(axis=1).tolist() != real]:
        raise AssertionError([(each.title, each.error) for each in wrong])
    return Result(
        f"{len(runs)} runs on {len(catalog):,} rows", time.perf_counter() - started, notes=f"support {real} in each"
    )


def _smoteenn(rows: int) -> Result:
    """Twelve simulated magnitudes: the total ones, and one in an aperture."""
    table, random = simulate(int(2.2 * rows)).table, np.random.default_rng(0)
    classes = np.minimum(table["Hclass"].to_numpy(), 2)
    picks = np.concatenate(
        [
            random.choice(np.flatnonzero(classes == code), round(share * rows), False)
            for code, share in enumerate(_WENS_SHARES.values())
        ]
    )
    values = np.column_stack([table[f"{band}mag"].to_numpy()[picks] for band in [*"ugrizYJHK", "W1", "W2", "r3"]])
    values, codes = robust_scaling(values)(values).astype(np.float32), classes[picks]
    resample("smoteenn", values[::5][:2000], np.arange(len(values[::5][:2000])) % 2)

    started = time.perf_counter()
    ((ours, _),) = resample("smoteenn", values, codes)
    middle = time.perf_counter()
    theirs, _ = SMOTEENN(random_state=0, n_jobs=2).fit_resample(values, codes)
    baseline = time.perf_counter() - middle
    kept = [set(map(bytes, each)) for each in (ours, theirs)]
    shared = len(kept[0] & kept[1]) / len(kept[0] | kept[1])
    return Result(f"SMOTEENN, {rows:,} x 12", middle - started, baseline, f"{shared:.3%} of the kept rows are the same")
