"""imbalanced-learn's samplers with their usual settings, on the fast neighbor search."""

from collections.abc import Callable
from typing import Any

import numpy as np
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE
from imblearn.under_sampling import EditedNearestNeighbours, RandomUnderSampler, TomekLinks
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator

from ..errors import SharcError
from ..projection.axes import WorkingAxes
from ..projection.neighbors import NeighborIndex

_BLOCK_ROWS = 4096
# Each counts the row itself.
_SMOTE_NEIGHBORS, _BORDER_NEIGHBORS, _EDITING_NEIGHBORS = 6, 11, 4


class FastNeighbors(BaseEstimator):
    """As much of scikit-learn's `NearestNeighbors` as the samplers use."""

    def __init__(self, n_neighbors: int = 5, n_jobs: int | None = None) -> None:
        self.n_neighbors, self.n_jobs = n_neighbors, n_jobs  # the samplers set n_jobs; the search has its own threads

    def fit(self, points: np.ndarray, codes: None = None) -> "FastNeighbors":
        if len(points) < self.n_neighbors:
            raise SharcError(
                f"This resampler needs {self.n_neighbors} training rows in each class, and one has {len(points)}. "
                "Leave that class out, or undersample."
            )
        self._points, self._axes = points, WorkingAxes.fit(points)
        self._index = NeighborIndex(self._axes.coordinates(points))
        return self

    def kneighbors(self, queries: np.ndarray, return_distance: bool = True) -> Any:
        """The nearest first."""
        rows = self._index.nearest(self.n_neighbors, self._axes.coordinates(queries))
        squares = np.empty(rows.shape)
        for start in range(0, len(rows), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            offsets = self._points[rows[block]] - queries[block, None]
            squares[block] = np.einsum("ijk,ijk->ij", offsets, offsets)
        rows = np.take_along_axis(rows, squares.argsort(axis=1, kind="stable"), axis=1)
        return (np.sqrt(np.sort(squares, axis=1)), rows) if return_distance else rows

    def kneighbors_graph(self, queries: np.ndarray) -> csr_array:
        rows = self.kneighbors(queries, return_distance=False).ravel()
        starts = np.arange(len(queries) + 1) * self.n_neighbors
        return csr_array((np.ones(len(rows)), rows, starts), shape=(len(queries), len(self._points)))


class _FastTomekLinks(TomekLinks):
    """Drops mutual nearest neighbors of different classes. The original accepts no other search."""

    def _fit_resample(self, values: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nearest = FastNeighbors(2).fit(values).kneighbors(values, return_distance=False)[:, 1]
        kept = (codes[nearest] == codes) | (nearest[nearest] != np.arange(len(codes)))
        return values[kept], codes[kept]


class _PerClassADASYN(ADASYN):
    """Leaves alone a class that lacks too few rows to round to one new row. The original then fails for all classes."""

    def _fit_resample(self, values: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shortfalls: dict[int, int] = self.sampling_strategy_
        all_values, all_codes = [values], [codes]
        for code, shortfall in shortfalls.items():
            self.sampling_strategy_: dict[int, int] = {code: shortfall}
            try:
                more_values, more_codes = super()._fit_resample(values, codes)
            except ValueError as error:
                if "No samples will be generated" not in str(error):
                    raise
            else:
                all_values.append(more_values[len(codes) :])
                all_codes.append(more_codes[len(codes) :])
        return np.vstack(all_values), np.concatenate(all_codes)


def _smote(seed: int) -> SMOTE:
    return SMOTE(k_neighbors=FastNeighbors(_SMOTE_NEIGHBORS), random_state=seed)


def _borderline(kind: str) -> Callable[[int], BorderlineSMOTE]:
    near, border = FastNeighbors(_SMOTE_NEIGHBORS), FastNeighbors(_BORDER_NEIGHBORS)
    return lambda seed: BorderlineSMOTE(kind=kind, k_neighbors=near, m_neighbors=border, random_state=seed)


def _editing() -> EditedNearestNeighbours:
    return EditedNearestNeighbours(sampling_strategy="all", n_neighbors=FastNeighbors(_EDITING_NEIGHBORS))


SAMPLERS: dict[str, Callable[[int], Any]] = {
    "smote": _smote,
    "smoteenn": lambda seed: SMOTEENN(smote=_smote(seed), enn=_editing()),
    "smotetomek": lambda seed: SMOTETomek(smote=_smote(seed), tomek=_FastTomekLinks(sampling_strategy="all")),
    "adasyn": lambda seed: _PerClassADASYN(
        n_neighbors=FastNeighbors(_SMOTE_NEIGHBORS), random_state=np.random.RandomState(seed)
    ),
    "borderline1": _borderline("borderline-1"),
    "borderline2": _borderline("borderline-2"),
    "undersample": lambda seed: RandomUnderSampler(random_state=seed),
}
