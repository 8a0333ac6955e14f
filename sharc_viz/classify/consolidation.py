"""One verdict from the classifiers of several color sets: section 4.4 of Lourens et al. (2024)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

import numpy as np

from ..catalog.bands import MIN_BANDS
from ..catalog.catalog import Catalog
from ..catalog.color_choice import color_sets
from ..catalog.colors import ColorSet
from ..columns import NO_CATEGORY, Column
from ..errors import SharcError
from ..palette import category_colors
from ..projection.quality import entropy_nats
from .classification import Classification
from .scores import Scores

METHOD_NAMES = {"lowest_entropy": "Lowest entropy", "alternative": "Alternative", "majority": "Majority vote"}
ENTROPY_LIMIT_NATS = 0.1
OUTLIER, OUTLIER_COLOR = "Outlier", "#e0245e"
PUBLISHED_SETS = ("STAR", "GAL", "QSO")


def consolidate(
    probabilities: np.ndarray, method: str = "majority", entropy_limit: float = ENTROPY_LIMIT_NATS
) -> np.ndarray:
    """The class index of each row, or -1 for an outlier, from probabilities as (classifiers, rows, classes).

    - "majority" takes the class that most classifiers name; a tie makes an outlier.
    - "alternative" makes an outlier unless all agree.
    - "lowest_entropy" follows the surest classifier; an entropy above `entropy_limit` nats makes an outlier.

    A classifier abstains on the rows where it gives NaN, and a row on which all abstain gets -1.
    """
    probabilities, method = _checked(probabilities), method_key(method)
    if method == "lowest_entropy":
        if not entropy_limit >= 0:
            raise SharcError(f"The entropy limit is in nats and cannot be {entropy_limit}. Try {ENTROPY_LIMIT_NATS}.")
        surest = _surest(probabilities)
        return np.where(entropy_nats(surest) <= entropy_limit, surest.argmax(axis=1), NO_CATEGORY)
    ballots = np.where(_abstains(probabilities), NO_CATEGORY, probabilities.argmax(axis=2))
    votes = np.stack([(ballots == code).sum(axis=0, dtype=np.int16) for code in range(probabilities.shape[2])])
    most = votes.max(axis=0)
    contenders = (votes == most) if method == "majority" else (votes > 0)
    return np.where((contenders.sum(axis=0) == 1) & (most > 0), votes.argmax(axis=0), NO_CATEGORY)


def consolidated_probabilities(probabilities: np.ndarray, method: str = "majority") -> np.ndarray:
    """(rows, classes): those of the surest classifier for "lowest_entropy", else the mean of all that vote.

    The mean may favor another class than a majority does, where the one dissenter is much the surest.
    """
    probabilities = _checked(probabilities)
    if method_key(method) == "lowest_entropy":
        return _surest(probabilities)
    voting = ~_abstains(probabilities)[..., None]
    with np.errstate(invalid="ignore"):
        return probabilities.sum(axis=0, where=voting) / voting.sum(axis=0, dtype=probabilities.dtype)


def method_key(method: str) -> str:
    """The key in `METHOD_NAMES` of a method, which may be written with spaces or hyphens."""
    key = re.sub(r"[ -]", "_", method.strip().lower()).removesuffix("_vote")
    if key not in METHOD_NAMES:
        raise SharcError(f"There is no consolidation method {method!r}. Choose from {', '.join(METHOD_NAMES)}.")
    return key


def _checked(probabilities: np.ndarray) -> np.ndarray:
    advice = "Give probabilities as numbers in the shape (classifiers, rows, classes)"
    try:
        array = np.asarray(probabilities)
        array = array.astype(np.result_type(array, np.float32), casting="same_kind", copy=False)
        outside = ((array < -1e-6) | (array > 1 + 1e-6)).any()
    except (TypeError, ValueError) as error:
        raise SharcError(f"{advice}.") from error
    if array.ndim != 3 or not array.shape[0] or not array.shape[2]:
        raise SharcError(f"{advice}, not {array.shape}.")
    if outside:
        raise SharcError("Probabilities lie between 0 and 1. Use NaN where a classifier has no answer.")
    return array


def _abstains(probabilities: np.ndarray) -> np.ndarray:
    return np.isnan(np.einsum("...i->...", probabilities))


def _surest(probabilities: np.ndarray) -> np.ndarray:
    chosen = np.nan_to_num(entropy_nats(probabilities), nan=np.inf).argmin(axis=0)
    return probabilities[chosen, np.arange(len(chosen))]


def consolidation_sets(catalog: Catalog, base: ColorSet | None = None) -> tuple[ColorSet, ...]:
    """Color sets whose maps fail in different places: CPz's published three, or three from the bands of `base`."""
    named = {color_set.name: color_set for color_set in color_sets(catalog)}
    base = base or next(iter(named.values()))
    published = tuple(named[name] for name in PUBLISHED_SETS if name in named)
    if published and base in (*published, named["ALL"]):
        return published
    return tuple(islice(_distinct(_variations(base)), 3))


def _variations(base: ColorSet) -> Iterator[ColorSet]:
    """The most useful first. Scaling gives the narrow colors of adjacent bands more weight than they had."""
    yield base
    if len(base.bands) > MIN_BANDS:
        if all(second for _, second in base.colors):
            yield ColorSet("Adjacent bands", tuple(pairwise(base.bands)))
        for band in (base.bands[0], base.bands[-1]):
            yield ColorSet(f"Without {band}", tuple(color for color in base.colors if band not in color))
    for name, left_out in zip(base.names, base.colors, strict=True):
        yield ColorSet(f"Without {name}", tuple(color for color in base.colors if color != left_out))


def _distinct(sets: Iterator[ColorSet]) -> Iterator[ColorSet]:
    """The first, and those of the others that are new and make a map."""
    seen: list[set] = []
    for each in sets:
        if not seen or (len(each.colors) >= 2 and set(each.colors) not in seen):
            seen.append(set(each.colors))
            yield each


@dataclass(frozen=True, eq=False)
class Consolidation:
    """Classifications of one catalog, joined. They keep their probabilities, so another method costs little."""

    classifications: tuple[Classification, ...]
    method: str = "majority"
    entropy_limit: float = ENTROPY_LIMIT_NATS

    def __post_init__(self) -> None:
        object.__setattr__(self, "method", method_key(self.method))

    @property
    def classes(self) -> tuple[str, ...]:
        return self.classifications[0].map.space.classes

    @cached_property
    def predicted(self) -> np.ndarray:
        """The class index of each catalog row; -1 for outliers, and for rows that are on none of the maps."""
        probabilities = np.stack([each.probabilities for each in self.classifications])
        return consolidate(probabilities, self.method, self.entropy_limit).astype(np.int8)

    @cached_property
    def voted(self) -> np.ndarray:
        """The mask of rows that are on at least one of the maps."""
        return np.any([each.predicted != NO_CATEGORY for each in self.classifications], axis=0)

    @cached_property
    def outliers(self) -> np.ndarray:
        return self.voted & (self.predicted == NO_CATEGORY)

    @property
    def outlier_share(self) -> float:
        return float(self.outliers.sum() / self.voted.sum())

    @cached_property
    def test_rows(self) -> np.ndarray:
        return np.flatnonzero(self.voted & (self.classifications[0].map.space.test_codes != NO_CATEGORY))

    @cached_property
    def scores(self) -> Scores:
        """From the held-out rows alone."""
        true = self.classifications[0].map.space.codes[self.test_rows]
        return Scores.of(true, self.predicted[self.test_rows], self.classes)

    @cached_property
    def column(self) -> Column:
        return Column(
            "consolidated_class",
            np.where(self.outliers, np.int8(len(self.classes)), self.predicted),
            "Consolidated class",
            categories=(*self.classes, OUTLIER),
            colors=(*category_colors(self.classes), OUTLIER_COLOR),
        )
