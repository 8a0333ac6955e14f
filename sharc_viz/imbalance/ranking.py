"""A catalog's rows in order of their probability of a class, and the target lists that are cut from it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..catalog.catalog import Catalog
from ..catalog.export import export_rows
from ..charts import Chart, Series
from ..classify.scores import Share
from ..columns import Column
from ..crossmatch.result import Match
from ..errors import SharcError
from .calibration import Calibration

FAINT_PERCENTILE = 99
GAIA_SIGMAS = 5
_CHART_POINTS = 60


@dataclass(frozen=True, eq=False)
class Ranking:
    target: Catalog
    class_name: str
    classes: tuple[str, ...]
    eligible: np.ndarray  # the target's rows that `calibration` describes
    calibration: Calibration
    shares_estimated: bool  # that of the class, at least
    left_out: dict[str, int]  # the other rows, each under its first reason
    too_faint: np.ndarray  # a mask of the target's rows
    faint_limit: str  # such as "r = 21.3"
    notes: list[str]
    settings: dict[str, Any]

    @cached_property
    def rows(self) -> np.ndarray:
        """All rows that can be candidates, best first."""
        return self.eligible[np.argsort(-self.calibration.scores, kind="stable")]

    @property
    def shares(self) -> dict[str, float]:
        return dict(zip(self.classes, self.calibration.shares.tolist(), strict=True))

    @cached_property
    def probability(self) -> Column:
        """NaN for the rows that are left out."""
        values = np.full(len(self.target), np.nan)
        values[self.eligible] = self.calibration.probabilities[self.calibration.bins]
        return Column("probability", values, f"Calibrated probability of {self.class_name}")

    @cached_property
    def expected_members(self) -> np.ndarray:
        """Among the best row, the best two, and so on."""
        return np.cumsum(self.probability.values[self.rows])

    @cached_property
    def _bin_sizes(self) -> np.ndarray:
        return np.bincount(self.calibration.bins, minlength=len(self.calibration.probabilities))

    def purity(self, count: int) -> Share:
        """Of the best `count` rows. The interval draws the calibration and the shares, and then the members."""
        taken = np.diff(np.minimum(np.cumsum(self._bin_sizes), count), prepend=0)
        members = np.random.default_rng(0).binomial(taken, self.calibration.draws).sum(axis=1)
        value = self.expected_members[count - 1] / count
        low, high = np.percentile(members / count, (2.5, 97.5))
        return Share(float(value), float(min(low, value)), float(max(high, value)))

    def completeness(self, count: int) -> float:
        """The expected share of the members among all ranked rows that the best `count` hold."""
        return float(self.expected_members[count - 1] / (self.expected_members[-1] or np.inf))

    @cached_property
    def chart(self) -> Chart:
        counts = np.unique(np.geomspace(1, len(self.rows), _CHART_POINTS).round().astype(int))
        purity, low, high = np.transpose([self.purity(count) for count in counts])
        completeness = np.array([self.completeness(count) for count in counts])
        series = (
            Series("Purity", counts, purity, "#4c78d0", band=(low, high)),
            Series("Completeness", counts, completeness, "#e0712d", "dashed"),
        )
        return Chart("Targets" + " (simulated)" * self.target.simulated, "Expected share", series, log_x=True)

    def choose(self, *, purity: float | None = None, count: int | None = None) -> "Candidates":
        """The longest list of that expected purity, or the best `count` rows."""
        if purity is not None and count is None:
            return self._of_purity(purity)
        if count is None or purity is not None:
            raise SharcError("Give either a purity or a number of targets.")
        check_request(count=count)
        ranked = len(self.rows)
        shortfall = f"Only {ranked:,} rows can be candidates, not {count:,}." if count > ranked else ""
        return Candidates(self, self.rows[: int(count)], shortfall)

    def _of_purity(self, purity: float) -> "Candidates":
        check_request(purity=purity)
        purities = self.expected_members / np.arange(1, len(self.rows) + 1)
        best, shortfall = purities[0], ""
        if best < purity:
            shortfall = f"A purity of {100 * purity:g}% cannot be reached. The best on offer is {best:.1%}."
        return Candidates(self, self.rows[: np.count_nonzero(purities >= min(purity, best) - 1e-9)], shortfall)


def check_request(purity: float | None = None, count: int | None = None) -> None:
    """Raise now what `Ranking.choose` would raise after the work is done."""
    if purity is not None and not 0 < purity <= 1:
        raise SharcError(f"The purity must lie above 0 and at most at 1, as 0.9 does, not at {purity:g}.")
    if count is not None and count < 1:
        raise SharcError(f"The number of targets must be at least 1, not {count}.")


@dataclass(frozen=True, eq=False)
class Candidates:
    ranking: Ranking
    rows: np.ndarray  # of the target, best first
    shortfall: str = ""  # why this is not the list that was asked for

    @property
    def reached(self) -> bool:
        return not self.shortfall

    @property
    def expected_members(self) -> float:
        return float(self.ranking.expected_members[len(self.rows) - 1])

    @cached_property
    def purity(self) -> Share:
        return self.ranking.purity(len(self.rows))

    @property
    def completeness(self) -> float:
        return self.ranking.completeness(len(self.rows))

    @property
    def too_faint(self) -> int:
        return int(np.count_nonzero(self.ranking.too_faint[self.rows]))

    @property
    def notes(self) -> list[str]:
        """What there is to say about this list, beyond the ranking's notes."""
        notes = [self.shortfall] if self.shortfall else []
        if self.too_faint:
            notes.append(
                f"{self.too_faint:,} of the {len(self.rows):,} candidates are fainter than {FAINT_PERCENTILE}% of the "
                f"labeled rows ({self.ranking.faint_limit}). No estimate of purity holds for them."
            )
        return notes

    def gaia_check(self, match: Match) -> Share:
        """Of the candidates with Gaia astrometry, the share with a significant parallax or proper motion: stars."""
        if len(match.catalog) != len(self.ranking.target):
            raise SharcError(f"The match is of {match.catalog.name}. Match {self.ranking.target.name} with Gaia.")
        chosen = np.isin(match.rows, self.rows)
        with np.errstate(all="ignore"):
            parallax, east, north = (
                (match.numbers(name) / match.numbers(f"e_{name}"))[chosen] for name in ("Plx", "pmRA", "pmDE")
            )
        sigmas = np.fmax(parallax, np.hypot(east, north))
        return Share.of(np.count_nonzero(sigmas > GAIA_SIGMAS), np.count_nonzero(~np.isnan(sigmas)))

    def describe(self) -> dict[str, Any]:
        """As `sharc-viz candidates --json` prints it, and as the header of an export holds it."""
        ranking = self.ranking
        return ranking.settings | {
            "class": ranking.class_name,
            "simulated": ranking.target.simulated,
            "candidates": len(self.rows),
            "reached": self.reached,
            "expected_members": self.expected_members,
            "purity": self.purity._asdict(),
            "completeness": self.completeness,
            "too_faint": self.too_faint,
            "shares": ranking.shares,
            "shares_estimated": ranking.shares_estimated,
            "left_out": ranking.left_out,
            "notes": [*self.notes, *ranking.notes],
        }

    def export(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the list, best first, with every original column."""
        ranking, target = self.ranking, self.ranking.target
        ranks = np.zeros(len(target), np.int64)
        ranks[self.rows] = np.arange(1, len(self.rows) + 1)
        columns = [
            Column("rank", ranks, f"Place among the {ranking.class_name} candidates"),
            ranking.probability,
            Column("too_faint", ranking.too_faint, f"Fainter than {ranking.faint_limit}, where no estimate holds"),
            *(
                Column(name, angle, unit="deg")
                for name, angle in zip(("ra_deg", "dec_deg"), target.positions or (), strict=False)
            ),
        ]
        export_rows(target, path, columns, self.rows, settings=self.describe(), overwrite=overwrite)
