"""The scores of the map's classifier, and of several classifiers together."""

from typing import Any

import numpy as np
import panel as pn
import param

from sharc_viz.charts import Chart
from sharc_viz.classify.classifiers import CLASSIFIER_NAMES
from sharc_viz.classify.trends import score_trend
from sharc_viz.palette import category_colors

from ..state.session import Session
from ..state.shelf import REDSHIFT
from .chart import chart_view
from .html import Html, fragment, render
from .ticks import watch
from .widgets import WIDE, button, column_select, columns, line, segments, select, slider, stack


class _Trend(param.Parameterized):
    along = param.String(
        REDSHIFT, label="Scores by", doc="Shows where the classifier fails, such as at faint magnitudes."
    )
    measure = param.Selector(
        objects={"Completeness": "completeness", "Purity": "purity"},
        doc="Completeness: how much of a class is found. Purity: how much of what is found is right.",
    )
    chart = param.Parameter(None)


def _scores_view(session: Session, parameter: param.Parameter, context: Any) -> Html:
    """A confusion matrix whose cells select their sources, for a parameter that holds a classification."""

    def content() -> str:
        result = getattr(parameter.owner, parameter.name)
        colors = category_colors(result.scores.classes) if result else ()
        return render("scores.html", scores=result and result.scores, colors=colors, **context(result))

    def select_cell(true: str, predicted: str) -> None:
        result, space = getattr(parameter.owner, parameter.name), session.data.space
        names = (*space.classes, "outliers")
        on_map = np.zeros(len(space.catalog), bool)
        on_map[result.test_rows] = True
        cell = on_map & (space.codes == int(true)) & (result.predicted == int(predicted))
        session.selections.select(
            cell, f"held-out {names[int(true)]} classified as {names[int(predicted)]}", saw_labels=True
        )

    return fragment(session.jobs, content, [parameter], {"cell": select_cell})


def classify_view(session: Session) -> pn.Row:
    classifier, trend = session.classifier, _Trend()

    def choose_magnitude() -> None:
        if catalog := session.data.catalog:
            bands = session.data.space.color_set.bands
            trend.along = "file:" + next((band for band in bands if catalog.band(band).filter == "r"), bands[0])

    def compute() -> None:
        result = classifier.result
        offer = session.shelf.get(trend.along)
        measure = trend.measure

        def work(_: object) -> Chart | None:
            if result is None or offer is None:
                return None
            rows, column, space = result.test_rows, offer.load(), result.map.space
            return score_trend(
                space.codes[rows],
                result.predicted[rows],
                space.classes,
                column.plotted[rows] if column.categories else column.values[rows],
                column.title,
                measure,
            )

        session.jobs.start("trend", work, lambda chart: setattr(trend, "chart", chart))

    choose_magnitude()
    compute()
    watch([session.data.param.space], choose_magnitude)
    watch([classifier.param.result, trend.param.along, trend.param.measure], compute)

    def context(result: Any) -> dict[str, Any]:
        title = result and f"{CLASSIFIER_NAMES[result.settings.kind]} on {result.map.title}"
        return {
            "title": title,
            "members": [],
            "empty": "Scores need two labeled classes, and a map of this catalog's own.",
        }

    return columns(
        _scores_view(session, classifier.param.result, context),
        stack(
            line(column_select(session.jobs, session.shelf, trend.param.along), segments(trend.param.measure)),
            chart_view(session, "Scores", lambda: trend.chart, [trend.param.chart], 240),
        ),
    )


def consolidate_view(session: Session) -> pn.Row:
    consolidator = session.consolidator
    limit = slider(consolidator.param.entropy_limit)

    def show_limit() -> None:
        limit.visible = consolidator.method == "lowest_entropy"

    show_limit()
    watch([consolidator.param.method], show_limit)

    def context(result: Any) -> dict[str, Any]:
        members = (
            [(each.map.space.color_set.name, each.scores.accuracy.value) for each in result.classifications]
            if result
            else []
        )
        title = result and f"{result.classifications[0].map.title} maps, {result.outlier_share:.1%} outliers"
        return {
            "title": title,
            "members": members,
            "empty": "Each color set gets its own map and classifier. Sources on which they cannot agree become outliers.",
        }

    run = button(
        session.jobs,
        "Consolidate",
        "Map and classify each set, and color the map by their verdict.",
        consolidator.run,
        primary=True,
    )
    return columns(
        stack(
            pn.widgets.TextAreaInput.from_param(consolidator.param.sets, height=165, max_length=100_000, **WIDE),
            line(select(consolidator.param.method), run),
            limit,
        ),
        _scores_view(session, consolidator.param.result, context),
    )
