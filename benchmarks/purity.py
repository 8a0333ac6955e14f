"""The promised purity of quasar candidates against the true one, on held-out rows thinned to 5% quasars."""

from collections.abc import Iterator

import numpy as np

from sharc_viz.catalog.catalog import Catalog, read_catalog
from sharc_viz.catalog.split import hold_out
from sharc_viz.imbalance.candidates import Ranking, rank_candidates

from .harness import Result
from .inputs import real_catalog

QUASAR_SHARE = 0.05
PURITIES = (0.7, 0.9)


def thinned_trial(catalog: Catalog, seed: int) -> tuple[Ranking, np.ndarray]:
    """A ranking of held-out rows without their labels and redshifts, and which of them are quasars."""
    assert catalog.labels is not None and catalog.labels.categories is not None
    is_quasar = catalog.labels.values == catalog.labels.categories.index("QSO")
    held = hold_out(catalog.objects, seed)
    others = np.flatnonzero(held & catalog.labels.known & ~is_quasar)
    rng = np.random.default_rng(seed)
    quasars = rng.choice(
        np.flatnonzero(held & is_quasar), round(len(others) * QUASAR_SHARE / (1 - QUASAR_SHARE)), False
    )
    rows = np.sort(np.concatenate([others, quasars]))
    hidden = (catalog.roles.label, catalog.roles.redshift)
    columns = [name for name in catalog.table.schema.names if name not in hidden]
    labeled = read_catalog(catalog.table.read(rows=np.flatnonzero(~held)))
    target = read_catalog(catalog.table.read(columns, rows), label="")
    return rank_candidates(labeled, target, seed=seed), is_quasar[rows]


def run(quick: bool) -> Iterator[Result]:
    """Ours is the true purity and the baseline the promised one, both averaged over the splits."""
    for name in ("sdss_wise", "sdss_dr17"):
        catalog = real_catalog(name, 4000 if quick else None)
        trials = [thinned_trial(catalog, seed) for seed in range(1 if quick else 10)]
        share = np.mean([ranking.shares["QSO"] for ranking, _ in trials])
        for purity in PURITIES:
            lists = [(ranking.choose(purity=purity), is_quasar) for ranking, is_quasar in trials]
            promised, low, high = np.transpose([chosen.purity for chosen, _ in lists])
            true = np.array([is_quasar[chosen.rows].mean() for chosen, is_quasar in lists])
            # Of all the target's quasars, also those that were left out of the ranking.
            completeness = np.mean([is_quasar[chosen.rows].sum() / is_quasar.sum() for chosen, is_quasar in lists])
            notes = (
                f"completeness {completeness:.3f}; estimated share {share:.2%}; the interval held the truth in "
                f"{np.count_nonzero((low <= true) & (true <= high))} of {len(trials)} splits"
            )
            yield Result(
                f"true and promised purity, {name}, {purity:.0%}", true.mean(), promised.mean(), notes, unit=""
            )
