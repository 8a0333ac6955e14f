"""The other projections that Lourens et al. (2024) compare with landmark MDS, plain or sharpened."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..errors import SharcError
from ..progress import Progress, part, silent
from ..worker import Send, run_in_worker
from .linear import LinearMap, rigid_fit
from .local_linear import REGULARIZATION, neighborhood_preserving_map, tangent_alignment_map
from .maps import Map, MapSettings, reference_map
from .neighbors import NeighborIndex
from .space import ColorSpace

_NEIGHBORS = 30
_KERNEL_NEIGHBORS = 100
_WIDE_NEIGHBORS = 200  # to reach from one of sharpening's islands to the next; with half as many LTSA collapses
_JITTER = 0.02  # of the median distance from the center
_TSNE_ITERATIONS = 250, 350  # with exaggeration, and without
_SHARPENING_SHARE = 0.2  # of the progress bar


@dataclass(frozen=True)
class Method:
    description: str
    most_rows: int  # the size of the random sample that it runs on


@dataclass(frozen=True)
class Embedding(Method):
    """Gives positions to its sample alone."""

    embed: Callable[[np.ndarray, int, Progress], np.ndarray]


@dataclass(frozen=True)
class LinearMethod(Method):
    """Is fitted on its sample, and places every row."""

    fit: Callable[[np.ndarray, int], LinearMap]


def _neighbors(points: np.ndarray, most: int) -> int:
    return min(most, len(points) // 3)


def _tsne(points: np.ndarray, seed: int, progress: Progress) -> np.ndarray:
    from openTSNE import TSNE
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import Sklearn

    perplexity = _neighbors(points[1:], _NEIGHBORS)
    # Left to choose a search, openTSNE imports pynndescent, which compiles for longer than t-SNE runs.
    affinities = PerplexityBasedNN(perplexity=perplexity, knn_index=Sklearn(points, 3 * perplexity))
    early, late = _TSNE_ITERATIONS
    reports = iter(range(25, early + late + 1, 25))
    return TSNE(
        early_exaggeration_iter=early,
        n_iter=late,
        negative_gradient_method="bh",
        callbacks=lambda *_: progress(next(reports) / (early + late), "Arranging neighbors"),
        callbacks_every_iters=25,
        random_state=seed,
    ).fit(points, affinities=affinities)


def _umap(points: np.ndarray, seed: int, progress: Progress) -> np.ndarray:
    from sklearn.neighbors import NearestNeighbors
    from umap import UMAP

    progress(0.5, "Arranging neighbors")
    k = _neighbors(points, _NEIGHBORS)
    distances, neighbors = NearestNeighbors(n_neighbors=k).fit(points).kneighbors(points)
    # UMAP's own search takes longer to compile than this to run. Its spectral start would scatter the islands.
    return UMAP(
        k, init="pca", n_epochs=200, precomputed_knn=(neighbors, distances), random_state=seed, n_jobs=1
    ).fit_transform(points)


def _lle(points: np.ndarray, seed: int, progress: Progress, variant: str = "standard") -> np.ndarray:
    from sklearn.manifold import LocallyLinearEmbedding
    from threadpoolctl import threadpool_limits

    k = _neighbors(points, _WIDE_NEIGHBORS)
    # A point that few others count as a neighbor would get an axis to itself, so it is placed afterwards.
    core = np.bincount(NeighborIndex(points).nearest(k).ravel(), minlength=len(points)) >= k / 4
    # The sparse solver fails on the nearly singular matrices of sharpened points.
    model = LocallyLinearEmbedding(n_neighbors=k, reg=REGULARIZATION, method=variant, eigen_solver="dense")
    with threadpool_limits(1):  # one small problem per point, on which threads only wait for each other
        fitted = model.fit_transform(points[core])
        positions = model.transform(points)
    positions[core] = fitted
    return positions


def _ltsa(points: np.ndarray, seed: int, progress: Progress) -> np.ndarray:
    return _lle(points, seed, progress, "ltsa")


def _laplacian_eigenmap(points: np.ndarray, seed: int, progress: Progress) -> np.ndarray:
    from scipy.spatial.distance import cdist
    from sklearn.manifold import spectral_embedding

    radii = np.sqrt(NeighborIndex(points).offset_sums(_neighbors(points, _KERNEL_NEIGHBORS)).squared_radii)
    # A kernel with a long tail keeps the graph in one piece; each separate island would collapse to a point.
    affinities = (1 + cdist(points, points, "sqeuclidean") / np.outer(radii, radii)) ** -3
    return spectral_embedding(affinities, n_components=2, random_state=seed)


METHODS: dict[str, Method] = {
    "t-SNE": Embedding("Keeps close neighbors together; the gaps between groups mean little.", 3000, _tsne),
    "UMAP": Embedding("Lays out the graph of nearest neighbors, in compact groups.", 5000, _umap),
    "LLE": Embedding("Keeps each source the same weighted mean of its neighbors.", 2000, _lle),
    "Laplacian eigenmaps": Embedding(
        "Uses the two smoothest functions on the graph of neighbors as axes.", 3000, _laplacian_eigenmap
    ),
    "LTSA": Embedding("Fits a plane to each neighborhood, and joins the planes into one map.", 2000, _ltsa),
    "NPE": LinearMethod("The linear map that comes closest to LLE's aim.", 10_000, neighborhood_preserving_map),
    "Linear LTSA": LinearMethod("The linear map that comes closest to LTSA's aim.", 10_000, tangent_alignment_map),
}


def project(space: ColorSpace, method: str, settings: MapSettings | None = None, progress: Progress = silent) -> Map:
    """The map by one of `METHODS`, scaled and turned like landmark MDS. No iterations give the plain one."""
    if method not in METHODS:
        raise SharcError(f"There is no projection called {method!r}. Choose one of {', '.join(METHODS)}.")
    chosen, settings = METHODS[method], settings or MapSettings()
    sample = space_sample(space, chosen.most_rows)
    points, placed, title = space.points, space.placed_points, method
    if settings.iterations:
        sharpening = space.sharpening(settings.alpha, settings.k)
        settings = replace(settings, alpha=sharpening.alpha, k=sharpening.k)
        title = f"Sharpened {method}"
        points = sharpening.snapshot(settings.iterations, part(progress, 0, _SHARPENING_SHARE))
    progress = part(progress, _SHARPENING_SHARE, 1, f"{title}: ")

    if isinstance(chosen, LinearMethod):
        progress(0, f"Fitting {len(sample):,} sources")
        linear = chosen.fit(points[sample], _neighbors(sample, _NEIGHBORS))
        if settings.iterations and len(placed):
            placed = sharpening.place(placed, settings.iterations, progress)
        positions = space.spread(linear(points), linear(placed))
    else:
        positions = np.full((len(space.catalog), 2), np.nan, np.float32)
        embedded = run_in_worker(_embed, chosen, points[sample], space.seed, progress=progress)
        positions[space.fitted_rows[sample]] = embedded
    reference = reference_map(space)(space.points[sample])
    return Map(space, _matched(positions, space.fitted_rows[sample], reference), title, settings)


def space_sample(space: ColorSpace, size: int) -> np.ndarray:
    """Random indices into the fitted rows, in order. A smaller sample is part of every larger one."""
    return np.sort(np.random.default_rng([space.seed, 7]).permutation(len(space.fitted_rows))[:size])


def comparison_rows(space: ColorSpace) -> np.ndarray:
    """The catalog rows that are on every method's map, for `Map.quality(rows=…)`."""
    return space.fitted_rows[space_sample(space, min(method.most_rows for method in METHODS.values()))]


def _embed(method: Embedding, points: np.ndarray, seed: int, progress: Progress, send: Send) -> np.ndarray:
    progress(0, f"Embedding {len(points):,} sources")
    # A little noise parts duplicates, and gives a single color the second dimension that the libraries ask for.
    points = np.pad(points.astype(float), [(0, 0), (0, max(0, 2 - points.shape[1]))])
    size = np.median(np.linalg.norm(points - points.mean(axis=0), axis=1)) or 1
    points += np.random.default_rng(seed).normal(0, _JITTER * size / np.sqrt(points.shape[1]), points.shape)
    return np.array(method.embed(points, seed, progress))


def _matched(positions: np.ndarray, rows: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """`positions`, scaled, turned and shifted so that those of `rows` lie like `reference`."""
    spread = np.linalg.norm(positions[rows].std(axis=0, dtype=float))
    scale = np.linalg.norm(reference.std(axis=0, dtype=float)) / spread if spread else 1
    rotation, shift = rigid_fit(positions[rows] * scale, reference)
    return positions @ (scale * rotation).astype(np.float32) + shift.astype(np.float32)
