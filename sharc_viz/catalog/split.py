"""Which rows are held out from training."""

import numpy as np

HELD_OUT_SHARE = 0.2


def hold_out(
    objects: np.ndarray, seed: int = 0, share: float = HELD_OUT_SHARE, strata: np.ndarray | None = None
) -> np.ndarray:
    """A random mask of rows, with all rows of an object on one side.

    Without `strata` it does not depend on any label. With them, each gives up the same share of its objects.
    """
    _, first_rows, object_of_row = np.unique(objects, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng([seed, 1]).permutation(len(first_rows))
    stratum = np.zeros(len(shuffled), np.int8) if strata is None else strata[first_rows[shuffled]]
    chosen = np.zeros(len(shuffled), bool)
    for value in np.unique(stratum):
        members = shuffled[stratum == value]
        chosen[members[: round(share * len(members))]] = True
    return chosen[object_of_row]
