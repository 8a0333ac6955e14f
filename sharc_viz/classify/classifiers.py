"""Classifiers that see only the two coordinates of a map."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Protocol

import numpy as np

from ..errors import SharcError
from ..projection.neighbors import NeighborIndex

CLASSIFIER_NAMES = {"knn": "k-NN", "svm": "SVM", "mlp": "MLP", "xgboost": "XGBoost"}
MOST_SVM_ROWS = 6000  # the cost of a fit grows with the square of the rows
_MOST_CALIBRATION_ROWS = 20_000
_SVM_GAMMA = 8.0
_SVM_GRID = np.linspace(-8, 8, 1025)
_MLP_LAYERS = (20, 10, 5)
_MLP_STEPS, _MLP_BATCH_ROWS = 3000, 256
_TREE_BINS = 256
_BLOCK_ROWS = 65_536

Predict = Callable[[np.ndarray], np.ndarray]
"""From standardized positions to the probabilities of the classes that were in training."""


@dataclass(frozen=True)
class ClassifierSettings:
    kind: str = "knn"
    k: int | None = None  # the voters of a k-NN; None suits the size of the catalog

    def __post_init__(self) -> None:
        if self.kind not in CLASSIFIER_NAMES:
            raise SharcError(f"There is no classifier {self.kind!r}. Choose from {', '.join(CLASSIFIER_NAMES)}.")
        if self.k is not None and not (isinstance(self.k, Integral) and self.k >= 1):
            raise SharcError(f"k = {self.k} counts the neighbors that vote, so it is a whole number of at least 1.")


class MapClassifier(Protocol):
    def probabilities(self, positions: np.ndarray, *, in_order: bool = False) -> np.ndarray:
        """One column per class. `in_order` promises that consecutive positions are close, like pixels."""


class NeighborVote:
    """The class shares among the k nearest training points."""

    def __init__(self, positions: np.ndarray, codes: np.ndarray, classes: int, k: int) -> None:
        self._index = NeighborIndex(positions)
        self._codes = codes
        self._classes = classes
        self.k = min(k, len(codes))

    def probabilities(self, positions: np.ndarray, *, in_order: bool = False) -> np.ndarray:
        found = self._index.class_counts(self.k, self._codes, self._classes, positions, in_order=in_order)
        return found.sums / found.counts[:, None].astype(np.float32)


def default_voters(training_rows: int) -> int:
    """The paper's 100 neighbors, or fewer where so many would drown the classes of a small catalog."""
    return int(np.clip(training_rows // 20, 1, 100))


def fit_classifier(
    settings: ClassifierSettings, positions: np.ndarray, codes: np.ndarray, classes: int, seed: int = 0
) -> MapClassifier:
    """Fit to positions and their class indices. A class without training rows gets a probability of zero."""
    if settings.kind == "knn" or len(np.unique(codes)) < 2:
        return NeighborVote(positions, codes, classes, settings.k or default_voters(len(codes)))
    return _Standardized(_FITS[settings.kind], positions, codes, classes, seed)


class _Standardized:
    """Gives a learner positions of unit spread and classes without gaps, and translates its answers back."""

    def __init__(
        self, fit: Callable[..., Predict], positions: np.ndarray, codes: np.ndarray, classes: int, seed: int
    ) -> None:
        low, self._center, high = np.percentile(positions, [2.5, 50, 97.5], axis=0)
        self._spread = (high - low).max() / 4 or 1.0  # one for both axes, since a map's distances have meaning
        self._classes = classes
        self._present, codes = np.unique(codes, return_inverse=True)
        self._predict = fit(self._standardized(positions), codes, seed)

    def _standardized(self, positions: np.ndarray) -> np.ndarray:
        return ((positions - self._center) / self._spread).clip(_SVM_GRID[0], _SVM_GRID[-1]).astype(np.float32)

    def probabilities(self, positions: np.ndarray, *, in_order: bool = False) -> np.ndarray:
        probabilities = np.zeros((len(positions), self._classes), np.float32)
        for start in range(0, len(positions), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            probabilities[block, self._present] = self._predict(self._standardized(positions[block]))
        return probabilities


def _fit_svm(positions: np.ndarray, codes: np.ndarray, seed: int) -> Predict:
    """One Gaussian-kernel machine per class, whose margins a logistic regression turns into probabilities."""
    from scipy.ndimage import map_coordinates
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import SVC

    rows = _sample(codes, MOST_SVM_ROWS, seed)
    tables = []
    for code in range(codes.max() + 1):
        machine = SVC(gamma=_SVM_GAMMA).fit(positions[rows], codes[rows] == code)
        # The kernel factors into x and y, so one matrix product gives the margins on a whole grid.
        along_x, along_y = np.exp(-_SVM_GAMMA * (_SVM_GRID[:, None] - machine.support_vectors_.T[:, None]) ** 2)
        along_x[along_x < 1e-12] = along_y[along_y < 1e-12] = 0  # denormal numbers are slow
        tables.append(((along_x * machine.dual_coef_) @ along_y.T + machine.intercept_).astype(np.float32))

    def margins(positions: np.ndarray) -> np.ndarray:
        cells = (positions.T - _SVM_GRID[0]) / (_SVM_GRID[1] - _SVM_GRID[0])
        return np.stack([map_coordinates(table, cells, order=1, mode="nearest") for table in tables], axis=1)

    rows = _sample(codes, _MOST_CALIBRATION_ROWS, seed)
    calibration = LogisticRegression(max_iter=1000).fit(margins(positions[rows]), codes[rows])
    return lambda positions: calibration.predict_proba(margins(positions))


def _sample(codes: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Random rows in the classes' proportions, rounded up so that no class is lost."""
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    shares = np.ceil(np.bincount(codes) * size / len(codes)).astype(int)
    return np.concatenate([shuffled[codes[shuffled] == code][:share] for code, share in enumerate(shares)])


def _fit_mlp(positions: np.ndarray, codes: np.ndarray, seed: int) -> Predict:
    """A fixed number of steps, so that small catalogs converge and large ones take no longer."""
    from sklearn.neural_network import MLPClassifier

    network = MLPClassifier(
        _MLP_LAYERS, activation="tanh", batch_size=_MLP_BATCH_ROWS, learning_rate_init=5e-3, random_state=seed
    )
    rows = np.random.default_rng(seed).integers(len(codes), size=_MLP_STEPS * _MLP_BATCH_ROWS)
    return network.partial_fit(positions[rows], codes[rows], classes=np.unique(codes)).predict_proba


def _fit_xgboost(positions: np.ndarray, codes: np.ndarray, seed: int) -> Predict:
    """The trees see only the bin of each coordinate, so a table over the bins holds all their answers."""
    from xgboost import XGBClassifier

    edges = np.quantile(positions, np.arange(1, _TREE_BINS) / _TREE_BINS, axis=0).T

    def bins(positions: np.ndarray) -> np.ndarray:
        return np.stack([np.searchsorted(*axis) for axis in zip(edges, positions.T, strict=True)], axis=1)

    # One thread keeps the sums, and so the trees, the same on every machine.
    trees = XGBClassifier(n_estimators=50, max_depth=5, learning_rate=0.25, gamma=2, n_jobs=1, random_state=seed)
    trees.fit(bins(positions), codes)
    table = trees.predict_proba(np.indices((_TREE_BINS, _TREE_BINS)).reshape(2, -1).T)
    return lambda positions: table[bins(positions) @ [_TREE_BINS, 1]]


_FITS = {"svm": _fit_svm, "mlp": _fit_mlp, "xgboost": _fit_xgboost}
