"""The same work done the usual way, with scikit-learn and SciPy on all cores."""

import numpy as np
from scipy.stats import entropy, spearmanr
from sklearn.manifold import trustworthiness
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors


def sharpen(X: np.ndarray, alpha: float, k: int, iterations: int) -> np.ndarray:
    for _ in range(iterations):
        neighbors = NearestNeighbors(n_neighbors=k, n_jobs=-1).fit(X).kneighbors(return_distance=False)
        means = np.concatenate([X[block].mean(axis=1) for block in np.array_split(neighbors, len(X) // 200 + 1)])
        X = X + alpha * (means - X) / np.maximum(np.linalg.norm(means - X, axis=1, keepdims=True), 1e-12)
    return X


def quality(X: np.ndarray, Y: np.ndarray, labels: np.ndarray, k: int) -> list[float]:
    """The five metrics. Shepard goodness takes a million pairs, as ours does."""
    first, second = np.random.default_rng(1).integers(len(X), size=(2, 1_000_000))
    neighbors = labels[NearestNeighbors(n_neighbors=k, n_jobs=-1).fit(Y).kneighbors(return_distance=False)]
    counts = [(neighbors == label).sum(axis=1) for label in np.unique(labels)]
    return [
        trustworthiness(X, Y, n_neighbors=k),
        trustworthiness(Y, X, n_neighbors=k),
        spearmanr(*(np.linalg.norm(space[first] - space[second], axis=1) for space in (X, Y)))[0],
        1 - entropy(counts, base=len(counts)).mean(),
        (neighbors == labels[:, None]).mean(),
    ]


def vote(positions: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int = 100) -> np.ndarray:
    classifier = KNeighborsClassifier(k, n_jobs=-1).fit(positions, labels)
    return np.concatenate(
        [classifier.predict_proba(block) for block in np.array_split(queries, len(queries) // 300_000 + 1)]
    )
