"""The stages of a map as scikit-learn estimators, for pipelines of the user's own."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .axes import WorkingAxes
from .linear import choose_landmarks, landmark_map
from .sharpening import Sharpening


class Sharpener(TransformerMixin, BaseEstimator):
    """Sharpens the rows that it is fitted on, and moves new rows along with them. See `sharpen`."""

    def __init__(self, alpha: float | None = None, k: int | None = None, iterations: int = 10) -> None:
        self.alpha = alpha
        self.k = k
        self.iterations = iterations

    def fit(self, X: np.ndarray, y: None = None) -> Self:
        X = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.axes_ = WorkingAxes.fit(X)
        self.sharpening_ = Sharpening(self.axes_.coordinates(X), self.alpha, self.k)
        self.sharpening_.snapshot(self.iterations)
        self.alpha_, self.k_ = self.sharpening_.alpha, self.sharpening_.k
        return self

    def fit_transform(self, X: np.ndarray, y: None = None) -> np.ndarray:
        start = self.fit(X).sharpening_.snapshot(0)
        end = self.sharpening_.snapshot(self.iterations)
        return np.asarray(X) + (end - start) @ self.axes_.directions.T

    def transform(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        start = self.axes_.coordinates(X)
        return X + (self.sharpening_.place(start, self.iterations) - start) @ self.axes_.directions.T


class LandmarkMDS(TransformerMixin, BaseEstimator):
    """Two-dimensional classical MDS of a random share of the rows, which then places all rows."""

    def __init__(self, landmark_ratio: float = 0.08, random_state: int | None = 0) -> None:
        self.landmark_ratio = landmark_ratio
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: None = None) -> Self:
        X = validate_data(self, X, dtype=np.float64)
        self.landmarks_ = choose_landmarks(len(X), self.landmark_ratio, self.random_state)
        self.map_ = landmark_map(X[self.landmarks_])
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.map_(validate_data(self, X, dtype=np.float64, reset=False))
