"""Random forests and boosted trees, which classify from features and need no map."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..catalog.values import squeezed
from ..errors import SharcError
from .features import FeatureSet
from .tree_libraries import LIBRARIES

TREE_NAMES = {"forest": "Random forest", "lightgbm": "LightGBM", "catboost": "CatBoost", "xgboost": "XGBoost"}
ROUNDS = 100
_ALIASES = {"rf": "forest", "randomforest": "forest"}
_BLANKED_SHARE = 0.4  # of the training rows are seen a second time, without some bands
_SEEDS = 2**31  # as many as every library takes


@dataclass(frozen=True, eq=False)
class Trees:
    kind: str
    model: Any  # the library's own
    seen: tuple[bool, ...]  # for each class, whether it had training rows

    @property
    def takes_gaps(self) -> bool:
        """Whether it classifies rows that lack some features."""
        return self.kind != "forest"

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """Rows by classes, with NaN for the rows that it cannot classify."""
        rows = _readable(values, self.takes_gaps)
        probabilities = np.full((len(values), len(self.seen)), np.nan, np.float32)
        if rows.any():
            probabilities[rows] = 0
            probabilities[np.ix_(rows, np.array(self.seen))] = LIBRARIES[self.kind].predict(self.model, values[rows])
        return probabilities

    def to_bytes(self) -> bytes:
        """In the library's own format, or that of skops for the forest. None of them is a pickle."""
        return LIBRARIES[self.kind].dump(self.model)

    @classmethod
    def from_bytes(cls, kind: str, data: bytes, seen: tuple[bool, ...]) -> "Trees":
        kind = tree_kind(kind)
        return cls(kind, LIBRARIES[kind].load(data), tuple(map(bool, seen)))


def tree_kind(name: str) -> str:
    """The key in `TREE_NAMES` of a name, however it is spelled."""
    key = squeezed(name)
    if (key := _ALIASES.get(key, key)) not in TREE_NAMES:
        raise SharcError(f"There is no classifier {name!r}. Choose from {', '.join(TREE_NAMES)}.")
    return key


def fit_trees(
    kind: str,
    values: np.ndarray,
    codes: np.ndarray,
    classes: int,
    seed: int = 0,
    *,
    features: FeatureSet | None = None,
    rounds: int = ROUNDS,
    start: Trees | None = None,
) -> Trees:
    """Fit to features and their class indices. A class without training rows gets a probability of zero.

    `features` tells which columns are lost together with a band; without it, each column counts as a band.
    Training goes on from `start`, which must have seen the same classes.
    """
    kind = tree_kind(kind)
    boosted = kind != "forest"
    rows = _readable(values, boosted) & (codes >= 0)
    present, codes = np.unique(codes[rows], return_inverse=True)
    if len(present) < 2:
        raise SharcError(f"{TREE_NAMES[kind]} needs training rows of two classes or more. Check the labels and bands.")
    values = values[rows].astype(np.float32, copy=False)
    if boosted:
        needs = features.needs if features else np.eye(values.shape[1], dtype=bool)
        values, codes = _with_gaps(values, codes, needs, seed)
    model = LIBRARIES[kind].fit(values, codes, rounds, seed % _SEEDS, start and start.model)
    return Trees(kind, model, tuple(np.isin(range(classes), present).tolist()))


def _readable(values: np.ndarray, takes_gaps: bool) -> np.ndarray:
    known = ~np.isnan(values)
    return known.any(axis=1) if takes_gaps else known.all(axis=1)


def _with_gaps(values: np.ndarray, codes: np.ndarray, needs: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Adds copies of rows that lack bands. Trees that never met a gap would take it for an extreme value."""
    random, bands = np.random.default_rng([seed, 3]), len(needs)
    rows = random.choice(len(values), int(_BLANKED_SHARE * len(values)), replace=False)
    # A run of neighboring bands, as when a survey missed the source; and now and then another band.
    length = random.integers(1, max(bands // 2, 1) + 1, (len(rows), 1))
    first = random.integers(1 - length, bands)
    lacking = (first <= np.arange(bands)) & (np.arange(bands) < first + length)
    lacking |= random.random(lacking.shape) < 0.3 / bands
    copies = np.where(lacking @ needs, np.float32(np.nan), values[rows])
    return np.concatenate([values, copies]), np.concatenate([codes, codes[rows]])
