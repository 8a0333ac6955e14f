"""From a classifier's scores to probabilities that hold in a catalog with other class shares.

Rows are sorted into bins of their score. Labeled rows that the classifier has not seen tell how each class spreads
over the bins, and the catalog is a mixture of those spreads. No curve is assumed, so the few contaminants among
the highest scores, which decide the purity, count as they are.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..errors import SharcError

_DRAWS = 400
_MOST_BINS, _FEWEST_MEMBERS_PER_BIN = 40, 10
_PRIOR_ROWS = 0.5  # Jeffreys's: that no contaminant was seen does not mean that there is none
_MOST_STEPS, _TOLERANCE = 500, 1e-6
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Calibration:
    scores: np.ndarray  # of the catalog's rows, which they put in order
    bins: np.ndarray  # of those rows; the best is 0
    shares: np.ndarray  # by class
    probabilities: np.ndarray  # by bin
    draws: np.ndarray  # draws by bins: the probabilities that other samples of both catalogs might have given


def parse_shares(text: str) -> dict[str, float]:
    """Reads "QSO=5%" or "QSO=0.05, STAR=0.6"."""
    shares: dict[str, float] = {}
    for term in filter(None, map(str.strip, text.split(","))):
        name, _, number = map(str.strip, term.rpartition("="))
        try:
            share = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
        except ValueError:
            share = np.nan
        if not name or name in shares or not 0 <= share <= 1:
            raise SharcError(f"Cannot read '{term}' as a share. Name each class once, as in QSO=5% or QSO=0.05.")
        shares[name] = share
    return shares


def calibrate(
    unseen: np.ndarray, codes: np.ndarray, target: np.ndarray, code: int, given: Mapping[int, float], seed: int = 0
) -> Calibration:
    """For class `code`, from the raw probabilities of `unseen` rows, whose classes are `codes`, and of `target` rows.

    Shares that are not `given` are estimated.
    """
    from scipy.optimize import isotonic_regression

    classes = unseen.shape[1]
    trained_shares = np.bincount(codes, minlength=classes) / len(codes)
    unseen, target = (np.maximum(raw, _TINY, dtype=float) / trained_shares for raw in (unseen, target))
    # Rough shares do here: they only weigh the other classes against each other within the score.
    some = target[:: len(target) // 20_000 + 1]
    rough = np.maximum(estimate_shares(some.T, np.ones(len(some)), given), 1e-3)
    (unseen_scores, unseen_rivals), (scores, rivals) = (_scores(each * rough, code) for each in (unseen, target))
    edges = _edges(unseen_scores[codes == code])
    unseen_bins, bins = (len(edges) - np.searchsorted(edges, each, "right") for each in (unseen_scores, scores))

    # Split by the likeliest other class, the bins also tell the shares of the other classes apart.
    width = len(edges) + 1
    both = np.concatenate([unseen_bins * classes + unseen_rivals, bins * classes + rivals])
    cells, cell_of_row = np.unique(both, return_inverse=True)
    labeled_counts = np.zeros((classes, len(cells)))
    np.add.at(labeled_counts, (codes, cell_of_row[: len(codes)]), 1)
    target_counts = np.bincount(cell_of_row[len(codes) :], minlength=len(cells))
    others = np.arange(classes) != code
    labeled_counts[others, 0] += _PRIOR_ROWS * trained_shares[others] / trained_shares[others].sum()
    labeled_counts[code, -1] += _PRIOR_ROWS

    rng = np.random.default_rng([seed, 2])
    spreads, counts = (  # as counted, then the Bayesian bootstrap's draws
        np.concatenate([[each], rng.gamma(each, size=(_DRAWS, *each.shape))])
        for each in (labeled_counts, target_counts)
    )
    spreads /= spreads.sum(axis=-1, keepdims=True)
    shares = estimate_shares(spreads, counts, given)
    mixture = shares[..., None] * spreads @ (cells[:, None] // classes == np.arange(width))
    probabilities = np.array(
        [
            isotonic_regression(members / everyone, weights=everyone, increasing=False).x
            for members, everyone in zip(mixture[:, code], mixture.sum(axis=1) + _TINY, strict=True)
        ]
    ).clip(0, 1)
    return Calibration(scores, bins, shares[0], probabilities[0], probabilities[1:])


def estimate_shares(likelihoods: np.ndarray, counts: np.ndarray, given: Mapping[int, float]) -> np.ndarray:
    """The likeliest shares beside those `given`, by expectation-maximization.

    `likelihoods` is classes by cells, and `counts` has the rows in each cell. Leading axes hold separate problems.
    """
    fixed = np.array([given.get(code, np.nan) for code in range(likelihoods.shape[-2])])
    free, rest = np.isnan(fixed), max(1 - np.nansum(fixed), 0)

    def scaled(members: np.ndarray) -> np.ndarray:
        return np.where(free, rest * members / ((members * free).sum(axis=-1, keepdims=True) + _TINY), fixed)

    shares = scaled(np.ones(likelihoods.shape[:-1]))
    for _ in range(_MOST_STEPS):
        density = np.einsum("...k,...kc->...c", shares, likelihoods) + _TINY
        before = shares
        shares = scaled(shares * np.einsum("...kc,...c->...k", likelihoods, counts / density))
        if np.abs(shares - before).max() < _TOLERANCE:
            break
    return shares


def _scores(weights: np.ndarray, code: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's log odds of the class, and its likeliest other class."""
    others = np.where(np.arange(weights.shape[1]) == code, 0, weights)
    return np.log(weights[:, code] / others.sum(axis=1)), others.argmax(axis=1)


def _edges(member_scores: np.ndarray) -> np.ndarray:
    """Quantiles that crowd toward low scores, where each member has many more contaminants beside it."""
    bins = np.clip(len(member_scores) // _FEWEST_MEMBERS_PER_BIN, 3, _MOST_BINS)
    return np.unique(np.quantile(member_scores, (np.arange(1, bins) / bins) ** 1.5, method="lower"))
