"""A catalog's usable rows as points in scaled color space: where every map starts."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..catalog.catalog import Catalog
from ..catalog.color_choice import color_sets, dereddening
from ..catalog.colors import ColorSet, color_values, mappable_rows
from ..catalog.split import hold_out
from ..columns import NO_CATEGORY
from ..errors import SharcError
from ..memo import Memo
from .axes import WorkingAxes
from .scaling import DEFAULT_SCALING, Scaling
from .sharpening import Sharpening, default_k

MOST_FITTED_ROWS = 100_000
FEWEST_ROWS = 10
_BLOCK_ROWS = 200_000


class ColorSpace:
    """Maps are fitted on `fitted_rows` and place `placed_rows`; a catalog of modest size has none of those.

    `within` is a row mask that narrows the catalog. The space is read-only, and may be shared by threads.
    """

    def __init__(
        self,
        catalog: Catalog,
        color_set: ColorSet | None = None,
        *,
        scaling: str = DEFAULT_SCALING,
        seed: int = 0,
        within: np.ndarray | None = None,
        most_fitted_rows: int = MOST_FITTED_ROWS,
    ) -> None:
        self.catalog = catalog
        self.seed = seed
        self.within = within
        self.scaling_method = scaling
        self.color_set = color_set or color_sets(catalog)[0]
        usable, self.unusable = mappable_rows(catalog, self.color_set)
        self.dereddening = dereddening(catalog, self.color_set)

        kept = usable if within is None else usable[within[usable]]
        if len(kept) < FEWEST_ROWS:
            raise SharcError(
                f"{catalog.name}: {len(kept)} rows have all of {', '.join(self.color_set.bands)}, and a map needs "
                f"at least {FEWEST_ROWS}. Choose more rows or fewer bands."
            )
        self.fitted_rows, self.placed_rows = _sample(kept, most_fitted_rows, seed)

        self.colors = color_values(catalog, self.color_set, self.fitted_rows)
        self.scaling = Scaling.fit(self.colors, scaling)
        self.axes = WorkingAxes.fit(self.scaling(self.colors))
        self.points = self.coordinates(self.colors)
        self._first_searches: Memo[Sharpening] = Memo(8)
        self._sharpenings: Memo[Sharpening] = Memo(4)

    def __len__(self) -> int:
        return len(self.fitted_rows) + len(self.placed_rows)

    @cached_property
    def placed_points(self) -> np.ndarray:
        return np.concatenate([self.coordinates(colors) for colors in self.placed_colors()])

    def placed_colors(self) -> Iterator[np.ndarray]:
        """The colors of the placed rows, in blocks: all of a survey's at once would fill the memory."""
        for rows in np.array_split(self.placed_rows, len(self.placed_rows) // _BLOCK_ROWS + 1):
            yield color_values(self.catalog, self.color_set, rows)

    def coordinates(self, colors: np.ndarray) -> np.ndarray:
        """The points of any colors in this space."""
        return self.axes.coordinates(self.scaling(colors))

    def sharpening(self, alpha: float | None = None, k: int | None = None) -> Sharpening:
        """The sharpening of the fitted points. Recent ones are kept, with their snapshots."""
        k = default_k(len(self.points)) if k is None else k
        first = self._first_searches.get(k, lambda: Sharpening(self.points, k=k))
        step = first.default_alpha if alpha is None else alpha
        return self._sharpenings.get((step, k), lambda: first.with_alpha(step))

    def spread(self, fitted: np.ndarray, placed: np.ndarray | None = None, fill: float = np.nan) -> np.ndarray:
        """Values of the fitted and the placed rows, as one array aligned with the catalog."""
        values = np.full((len(self.catalog), *fitted.shape[1:]), fill, fitted.dtype)
        values[self.fitted_rows] = fitted
        if placed is not None:
            values[self.placed_rows] = placed
        return values

    @cached_property
    def held_out(self) -> np.ndarray:
        """The mask of catalog rows whose labels serve for scores alone. It is the same for all color sets."""
        return hold_out(self.catalog.objects, self.seed)

    @property
    def classes(self) -> tuple[str, ...]:
        return (self.catalog.labels and self.catalog.labels.categories) or ()

    @cached_property
    def codes(self) -> np.ndarray:
        """The class index of each catalog row, or -1."""
        labels = self.catalog.labels
        return np.full(len(self.catalog), NO_CATEGORY, np.int8) if labels is None else labels.values

    @cached_property
    def training_codes(self) -> np.ndarray:
        """`codes` without the held-out ones: all that a fit may see."""
        return np.where(self.held_out, NO_CATEGORY, self.codes)

    @cached_property
    def test_codes(self) -> np.ndarray:
        return np.where(self.held_out, self.codes, NO_CATEGORY)


def _sample(indices: np.ndarray, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A random `size` of the indices and the rest, both in order."""
    chosen = np.zeros(len(indices), bool)
    chosen[np.random.default_rng([seed, 2]).choice(len(indices), min(size, len(indices)), replace=False)] = True
    return indices[chosen], indices[~chosen]
