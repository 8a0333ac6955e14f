"""The few plain color cuts that best reproduce a selection."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..catalog.colors import ColorSet, color_values
from ..classify.scores import Share
from ..projection.space import ColorSpace

MOST_CUTS = 3
_STEPS = 200
_SAMPLE_ROWS = 5000, 15_000  # inside, outside
_STARTS = 5
_WORTHWHILE_GAIN = 0.005  # in F1, of one more cut


class Cut(NamedTuple):
    color: int
    is_upper: bool
    limit: float


@dataclass(frozen=True, eq=False)
class Cuts:
    color_set: ColorSet
    cuts: tuple[Cut, ...]
    purity: Share  # of the mapped rows that pass, the share in the selection
    completeness: Share

    @property
    def text(self) -> str:
        """To quote."""
        return self._joined(self.color_set.names).replace("-", "−")

    @property
    def expression(self) -> str:
        """To select by."""
        return self._joined(tuple(" - ".join(f"`{band}`" for band in color if band) for color in self.color_set.colors))

    def _joined(self, names: tuple[str, ...]) -> str:
        return " and ".join(f"{names[cut.color]} {'<' if cut.is_upper else '>'} {cut.limit:g}" for cut in self.cuts)


def best_cuts(space: ColorSpace, mask: np.ndarray) -> Cuts | None:
    """Up to three one-sided cuts with the highest F1 that a local search finds; None if there is nothing to separate."""
    selected, random = mask[space.fitted_rows], np.random.default_rng(0)
    groups = np.flatnonzero(selected), np.flatnonzero(~selected)
    if not all(map(len, groups)):
        return None
    samples = [random.permutation(rows)[:most] for rows, most in zip(groups, _SAMPLE_ROWS, strict=True)]
    search = _Search(
        *(space.colors[rows] for rows in samples),
        *(len(rows) / len(sample) for rows, sample in zip(groups, samples, strict=True)),
    )

    best_score, best = 0.0, list[Cut]()
    for _, first in search.ranked([])[:_STARTS]:
        cuts = [first]
        for count in range(1, MOST_CUTS + 1):
            score, cuts = search.refine(cuts)
            if score - _WORTHWHILE_GAIN * count > best_score or not best:
                best_score, best = score - _WORTHWHILE_GAIN * count, cuts
            cuts = [*cuts, search.ranked(cuts)[0][1]] if count < MOST_CUTS else cuts

    rows = np.concatenate([space.fitted_rows, space.placed_rows])
    used = ColorSet("", tuple(space.color_set.colors[cut.color] for cut in best))
    passing = _passing(
        color_values(space.catalog, used, rows), [cut._replace(color=place) for place, cut in enumerate(best)]
    )
    hits = np.count_nonzero(passing & mask[rows])
    return Cuts(space.color_set, tuple(sorted(best)), Share.of(hits, passing.sum()), Share.of(hits, mask[rows].sum()))


def _passing(colors: np.ndarray, cuts: list[Cut]) -> np.ndarray:
    passing = np.ones(len(colors), bool)
    for color, is_upper, limit in cuts:
        passing &= colors[:, color] < limit if is_upper else colors[:, color] > limit
    return passing


class _Search:
    """Scores every limit of every color at once, from histograms. Limits are round numbers."""

    def __init__(self, inside: np.ndarray, outside: np.ndarray, inside_weight: float, outside_weight: float) -> None:
        low, high = np.percentile(inside, [0.2, 99.8], axis=0).astype(float)
        widths = np.maximum(high - low, 1e-3)
        self._decimals = np.floor(2 - np.log10(widths / 1.5)).astype(int).clip(max=2 + (widths < 0.1) * 6)
        steps = 10.0**-self._decimals * np.ceil(widths * 1.2 * 10.0**self._decimals / _STEPS)
        self._limits = (np.round((low + high) / 2 / steps)[:, None] + np.arange(-_STEPS // 2, _STEPS // 2)) * steps[
            :, None
        ]
        self._groups = [
            (colors, self._bins(colors), weight)
            for colors, weight in [(inside, inside_weight), (outside, outside_weight)]
        ]
        self._selected = len(inside) * inside_weight

    def _bins(self, colors: np.ndarray) -> np.ndarray:
        places = [np.searchsorted(limits, values) for limits, values in zip(self._limits, colors.T, strict=True)]
        return np.transpose(places) + np.arange(len(places)) * (_STEPS + 1)

    def ranked(self, cuts: list[Cut]) -> list[tuple[float, Cut]]:
        """For each color and side, the best cut to add, with the F1 that it gives. The best comes first."""
        kept = []
        for colors, bins, weight in self._groups:
            counts = np.bincount(bins[_passing(colors, cuts)].ravel(), minlength=len(self._limits) * (_STEPS + 1))
            below = counts.reshape(-1, _STEPS + 1).cumsum(axis=1) * weight
            kept.append(np.stack([below[:, -1:] - below[:, :-1], below[:, :-1]]))
        scores = 2 * kept[0] / (kept[0] + kept[1] + self._selected)
        found = [
            (
                float(scores[side, color, step]),
                Cut(color, bool(side), float(np.round(self._limits[color, step], self._decimals[color])) + 0),
            )
            for (side, color), step in np.ndenumerate(scores.argmax(axis=2))
        ]
        return sorted(found, reverse=True)

    def refine(self, cuts: list[Cut]) -> tuple[float, list[Cut]]:
        """Replace each cut in turn by the best one for the others."""
        for _ in range(2 * len(cuts)):
            score, better = self.ranked(cuts[1:])[0]
            cuts = [*cuts[1:], better]
        return score, cuts
