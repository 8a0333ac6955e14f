"""The paper's tables: color sets, the quality of the maps, and the scores of the classifiers."""

from dataclasses import asdict

import numpy as np

from ..classify.consolidation import ENTROPY_LIMIT_NATS, METHOD_NAMES, Consolidation
from ..classify.scores import Scores, Share
from ..columns import NO_CATEGORY
from ..projection.quality import score_map
from . import published
from .content import Cell, Section, Table
from .study import Study

_METRIC_ROWS = 10_000
_ROWS_PER_METRIC_NEIGHBOR = 20  # the paper's k = 500, kept in proportion for fewer rows
_MEASURES = {"purity": "Purity", "completeness": "Completeness", "f1": "F1"}
_NOTHING = Cell("–")


def color_set_table(study: Study) -> Section:
    rows = tuple(
        (
            Cell(map.space.color_set.name),
            Cell(", ".join(map.space.color_set.names)),
            Cell(f"{len(map.space):,}"),
            Cell(f"{map.settings.alpha:.2g}"),
            Cell(str(map.settings.k)),
            Cell(str(map.settings.iterations)),
        )
        for map in (trained.target for trained in study.networks)
    )
    space = study.plain.space
    scaling = "0.1 and 99.9 percentiles" if space.scaling_method == "percentile" else "minimum and maximum"
    caption = (
        f"A set maps the rows that have all its colors ({space.dereddening}). Each color is scaled by its {scaling}. "
        "Sharpening takes T steps of length α toward each source's k nearest neighbors."
    )
    table = Table(("Set", "Colors", "Rows", "α", "k", "T"), (rows,), text_columns=2)
    return Section("Table 1", "Color sets and sharpening", caption, table)


def quality_table(study: Study) -> Section:
    space = study.plain.space
    sample = np.random.default_rng(space.seed).permutation(len(space.points))[:_METRIC_ROWS]
    rows = space.fitted_rows[sample]
    labeled = np.count_nonzero(space.codes[rows] != NO_CATEGORY)
    k = max(1, int(labeled or len(rows)) // _ROWS_PER_METRIC_NEIGHBOR)
    qualities = {
        map.title: asdict(score_map(space.points[sample], map.positions[rows], space.codes[rows], k))
        for map in (study.plain, study.sharpened)
    }
    metrics = [name for name, value in qualities[study.plain.title].items() if value is not None]
    quoted = published.QUALITY if study.is_cpz else {}
    lines = tuple(
        (Cell(title), *(Cell(f"{values[name]:.3f}", published=quoted.get((title, name), "")) for name in metrics))
        for title, values in qualities.items()
    )
    caption = (
        f"Landmark MDS of the set “{space.color_set.name}”, plain (LMDS) and sharpened (SLMDS), scored on "
        f"{len(rows):,} random rows with {k} neighbors against the unsharpened colors. One is best."
    )
    header = ("Map", *(name.replace("_", " ").capitalize() for name in metrics))
    return Section("Table 2", "Quality of the maps", caption, Table(header, (lines,)))


def score_table(study: Study) -> Section | None:
    if not study.classifications:
        return None
    scored = [(name := each.map.space.color_set.name, name, each.scores) for each in study.classifications]
    caption = (
        "Scores of the held-out rows in percent, with 95% intervals. Purity is precision, and completeness is recall."
    )
    if len(study.classifications) > 1:
        scored += [(key, name, Consolidation(study.classifications, key).scores) for key, name in METHOD_NAMES.items()]
        caption += (
            " The last three classifiers consolidate the single sets, on every row that one of them maps. They call "
            f"a source an outlier if its lowest entropy exceeds {ENTROPY_LIMIT_NATS} nats, if the sets disagree, and "
            "if the vote is tied, in that order. An outlier lowers accuracy and completeness, and enters no purity."
        )
    if study.is_cpz:
        caption += f" {published.SCORES_NOTE}"
    table = Table(
        ("Classifier", "Class", "Rows", *_MEASURES.values(), "Outliers", "Accuracy"),
        tuple(_score_rows(key if study.is_cpz else "", title, scores) for key, title, scores in scored),
        text_columns=2,
    )
    return Section("Table 3", "Classification and consolidation", caption, table)


def _score_rows(published_as: str, title: str, scores: Scores) -> tuple[tuple[Cell, ...], ...]:
    accuracy = _percent(scores.accuracy, published.ACCURACY.get(published_as, ""))
    return tuple(
        (
            Cell("" if index else title),
            Cell(name),
            Cell(f"{found.support:,}"),
            *(_percent(getattr(found, each), published.class_score(published_as, each, name)) for each in _MEASURES),
            Cell(f"{scores.confusion[index, -1]:,}", published=published.class_score(published_as, "outliers", name)),
            Cell("") if index else accuracy,
        )
        for index, (name, found) in enumerate(scores.by_class.items())
    )


def _percent(share: Share, quoted: str) -> Cell:
    if np.isnan(share.value):
        return _NOTHING._replace(published=quoted)
    return Cell(f"{100 * share.value:.1f}", f"{100 * share.low:.1f}–{100 * share.high:.1f}", quoted)
