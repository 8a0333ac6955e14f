"""From a labeled catalog and a target catalog to a ranking of candidates."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np

from ..catalog.bands import magnitudes
from ..catalog.catalog import Catalog
from ..catalog.colors import MAX_VALUE, all_pairs, mappable_rows
from ..catalog.identity import PLACEHOLDERS
from ..catalog.labels import class_names
from ..catalog.table import listed
from ..catalog.values import match_name
from ..classify.features import FeatureSet
from ..classify.tree_libraries import threads_for
from ..classify.trees import fit_trees
from ..crossmatch.sky import SkyIndex
from ..errors import SharcError
from ..model.band_matching import BandMap, band_notes, match_bands
from ..model.coverage import Coverage
from ..parallel import THREADS
from ..progress import Progress, silent
from .calibration import calibrate, parse_shares
from .ranking import FAINT_PERCENTILE, Candidates, Ranking

__all__ = ["Candidates", "Ranking", "parse_shares", "rank_candidates"]

FOLDS = 5
FEWEST_ROWS = 30  # of the class, and of the others together
SAME_SOURCE_ARCSEC = 1.0
REASONS = {
    "known": "with a spectrum",
    "missing_band": "lacking a band",
    "repeated": "repeating an object",
    "outside_training": "far outside the training colors",
}
_NO_ROW = -1
_SHARE_ROUNDING = 0.011  # three times 33% is all


def rank_candidates(
    labeled: Catalog,
    target: Catalog | None = None,
    class_name: str = "QSO",
    *,
    classifier: str = "lightgbm",
    features: str = "both",
    shares: Mapping[str, float] | None = None,
    include_known: bool = False,
    band_map: BandMap | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Ranking:
    """Rank the rows of `target`, or else the unlabeled rows of `labeled`. Shares that are not given are estimated."""
    progress(0, "Reading the magnitudes")
    target = labeled if target is None else target
    if labeled.simulated != target.simulated:
        raise SharcError(
            f"Only one of {labeled.name} and {target.name} is simulated, so the candidates would mean nothing. "
            "Use two real catalogs."
        )
    if seed < 0:
        raise SharcError(f"The seed must not be negative, as {seed} is.")
    rows, codes, classes = _training_rows(labeled)
    code = _class_code(class_name, classes, labeled)
    if min(members := np.count_nonzero(codes == code), len(codes) - members) < FEWEST_ROWS:
        raise SharcError(
            f"{labeled.name} has {members:,} usable rows of {classes[code]} and {len(codes) - members:,} of other "
            f"classes. Add labeled rows: a calibration needs at least {FEWEST_ROWS} of each."
        )
    given = _given_shares(shares or {}, classes, code, labeled)

    wanted = {name: labeled.band(name) for name in labeled.roles.bands}
    matched = wanted if target is labeled else match_bands(wanted, target, band_map or {})
    trained = {name: labeled.magnitudes(name)[rows] for name in wanted}
    measured = {
        name: magnitudes(band, lambda column: target.table.read([column]).column(0)) for name, band in matched.items()
    }
    counterparts = _counterparts(labeled, target)
    known = counterparts != _NO_ROW
    if target.labels is not None:
        known |= target.labels.known
    eligible, left_out = _eligible(target, known & (not include_known), measured, trained, codes)

    # Each row is scored by one fold's trees, as those of the calibration are, and never by trees that trained on it.
    folds = np.empty(len(rows), int)
    folds[np.lexsort((np.random.default_rng([seed, 3]).random(len(rows)), codes))] = np.arange(len(rows)) % FOLDS
    fold_of_object = np.arange(len(labeled)) % FOLDS
    fold_of_object[labeled.objects[rows]] = folds
    twins = counterparts[eligible]
    target_folds = np.where(twins == _NO_ROW, eligible % FOLDS, fold_of_object[labeled.objects[twins]])
    feature_set = FeatureSet(tuple(wanted), features)
    values = feature_set.values(trained)
    unseen = np.empty((len(rows), len(classes)))
    raw = np.empty((len(eligible), len(classes)))

    def score_fold(fold: int) -> None:
        progress(0.05 + 0.85 * fold / FOLDS, f"Training and scoring, {fold + 1} of {FOLDS}")
        held, scored = folds == fold, target_folds == fold
        trees = fit_trees(classifier, values[~held], codes[~held], len(classes), seed, features=feature_set)
        unseen[held] = trees.probabilities(values[held])
        if scored.any():
            raw[scored] = trees.probabilities(feature_set.values(_taken(measured, eligible[scored])))

    with ThreadPoolExecutor(THREADS // threads_for(values[folds > 0])) as pool:
        list(pool.map(score_fold, range(FOLDS)))
    progress(0.9, "Calibrating")
    calibration = calibrate(unseen, codes, raw, code, given, seed)

    band = next((name for name in wanted if wanted[name].filter == "r"), list(wanted)[len(wanted) // 2])
    limit = np.percentile(trained[band], FAINT_PERCENTILE)
    mix = ", ".join(
        f"{name} {share:.1%} ({'given' if index in given else 'estimated'})"
        for index, (name, share) in enumerate(zip(classes, calibration.shares, strict=True))
    )
    notes = [
        *["These sources are simulated, so the candidates say nothing about the sky."] * target.simulated,
        f"Class shares among the {len(eligible):,} ranked rows: {mix}.",
        *([f"Rows left out: {_by_reason(left_out)}."] if any(left_out.values()) else []),
        *band_notes(wanted, matched),
        "The estimates hold only if each class looks in the target as it does among the labeled rows.",
    ]
    if target.positions is None:
        notes.append(f"{target.name} has no positions, so the list has none.")
    if target is not labeled and None in (labeled.positions, target.positions) and not _share_ids(labeled, target):
        notes.append("The catalogs share neither positions nor ids, so labeled objects may be among the candidates.")
    return Ranking(
        target,
        classes[code],
        classes,
        eligible,
        calibration,
        shares_estimated=code not in given,
        left_out=left_out,
        too_faint=measured[band] > limit,
        faint_limit=f"{band} = {limit:.1f}",
        notes=notes,
        settings={"labeled": labeled.name, "classifier": classifier, "features": features, "seed": seed},
    )


def _training_rows(labeled: Catalog) -> tuple[np.ndarray, np.ndarray, tuple[str, ...]]:
    """One row with a class and all bands for each object, their class indices, and the classes that they have."""
    if labeled.labels is None or labeled.labels.categories is None:
        raise SharcError(f"{labeled.name} has no classes to learn from. Name the column that holds them (--label).")
    rows, _ = mappable_rows(labeled, all_pairs(labeled.roles.bands))
    rows = _one_per_object(labeled, rows[labeled.labels.known[rows]])
    present, codes = np.unique(labeled.labels.values[rows], return_inverse=True)
    return rows, codes, tuple(labeled.labels.categories[code] for code in present)


def _class_code(name: str, classes: tuple[str, ...], labeled: Catalog) -> int:
    if found := match_name(name, classes) or match_name(class_names("", [name])[0] or "", classes):
        return classes.index(found)
    raise SharcError(f"{labeled.name} has no usable rows of class '{name}'. Choose from {listed([*classes])}.")


def _given_shares(
    shares: Mapping[str, float], classes: tuple[str, ...], code: int, labeled: Catalog
) -> dict[int, float]:
    given = {_class_code(name, classes, labeled): share for name, share in shares.items()}
    total, complete = sum(given.values()), len(given) == len(classes)
    adds_up = abs(total - 1) <= _SHARE_ROUNDING if complete else total <= 1 + 1e-9
    if not adds_up or len(given) < len(shares) or any(share < 0 for share in given.values()):
        raise SharcError(
            f"The shares add up to {total:.1%}, but those of {listed([*classes])} must make 100%, each named once "
            f"and none negative. That of {classes[code]} alone is enough."
        )
    if not 0 < given.get(code, 1 - total) < 1 and given:
        raise SharcError(f"The share of {classes[code]} must lie above 0 and below 100%, or there is nothing to rank.")
    return {index: share / total for index, share in given.items()} if complete else given


def _share_ids(labeled: Catalog, target: Catalog) -> bool:
    return bool(labeled.roles.id and target.roles.id and match_name(labeled.roles.id, [target.roles.id]))


def _counterparts(labeled: Catalog, target: Catalog) -> np.ndarray:
    """For each row of the target, a labeled row of the same source, or -1."""
    rows = np.flatnonzero(labeled.labels.known if labeled.labels else [])
    found = np.full(len(target), _NO_ROW)
    placed = np.zeros(len(target), bool)
    if labeled.positions is not None and target.positions is not None:
        ra_deg, dec_deg = labeled.positions
        pairs = SkyIndex(ra_deg[rows], dec_deg[rows]).match(*target.positions, SAME_SOURCE_ARCSEC)
        found[pairs.rows] = rows[pairs.counterparts]
        placed = np.isfinite(target.positions[0])
    if target is labeled:
        found[rows] = rows
    elif _share_ids(labeled, target) and not placed.all():
        # Only for want of a position: two catalogs may both count their rows from 1.
        row_of_id = {name: row for name, row in zip(labeled.ids(rows), rows, strict=True) if name not in PLACEHOLDERS}
        found[~placed] = [row_of_id.get(name, _NO_ROW) for name in target.ids(~placed)]
    return found


def _eligible(
    target: Catalog,
    known: np.ndarray,
    measured: Mapping[str, np.ndarray],
    trained: Mapping[str, np.ndarray],
    codes: np.ndarray,
) -> tuple[np.ndarray, dict[str, int]]:
    """The rows that can be candidates, and how many others fall to each of `REASONS`."""
    unknown = np.flatnonzero(~np.isin(target.objects, target.objects[known]))
    complete = unknown[np.logical_and.reduce([np.abs(band[unknown]) < MAX_VALUE for band in measured.values()])]
    single = _one_per_object(target, complete)
    outside, bands = np.zeros(len(single), bool), _taken(measured, single)
    for first, second in combinations(trained, 2):  # one color at a time, since a target can be large
        coverage = Coverage.fit((trained[first] - trained[second])[:, None], codes)
        outside |= coverage.outside((bands[first] - bands[second])[:, None])[:, 0]
    rows = single[~outside]
    lost = -np.diff([len(each) for each in (target, unknown, complete, single, rows)])
    left_out = dict(zip(REASONS, lost.tolist(), strict=True))
    if not len(rows):
        way_out = (
            "Check its bands."
            if len(unknown)
            else "Search in another catalog (--target), or also rank sources with spectra (--include-known)."
        )
        raise SharcError(
            f"No row of {target.name} can be a candidate: {_by_reason(left_out) or 'it is empty'}. {way_out}"
        )
    return rows, left_out


def _one_per_object(catalog: Catalog, rows: np.ndarray) -> np.ndarray:
    return np.sort(rows[np.unique(catalog.objects[rows], return_index=True)[1]])


def _taken(bands: Mapping[str, np.ndarray], rows: np.ndarray) -> dict[str, np.ndarray]:
    return {name: band[rows] for name, band in bands.items()}


def _by_reason(left_out: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {REASONS[reason]}" for reason, count in left_out.items() if count)
