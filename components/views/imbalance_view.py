"""The imbalance experiments, and the list of candidates."""

from pathlib import Path

import panel as pn
import param

from sharc_viz.catalog.write import FORMATS
from sharc_viz.charts import Chart
from sharc_viz.classify.trees import TREE_NAMES
from sharc_viz.crossmatch.sources import SOURCES
from sharc_viz.imbalance.experiments import curve_chart
from sharc_viz.imbalance.resampling import RESAMPLER_NAMES
from sharc_viz.model.model import Model

from ..state.models import MODEL_SUFFIX
from ..state.session import Session
from .chart import chart_view
from .html import fragment, render
from .ticks import watch
from .widgets import WIDE, button, checkbox, columns, line, segments, select, slider, stack, with_tip


class _Focus(param.Parameterized):
    class_name = param.String("QSO")


def imbalance_view(session: Session) -> pn.Row:
    jobs, experiments, focus = session.jobs, session.experiments, _Focus()

    def ticks(name: str, tip: str) -> pn.Row:
        return with_tip(
            pn.widgets.CheckBoxGroup.from_param(experiments.param[name], inline=True, css_classes=["ticks"], **WIDE),
            tip,
        )

    def class_name() -> str:
        classes = session.data.space.classes if session.data.space else ()
        return focus.class_name if focus.class_name in classes or not classes else classes[-1]

    def table() -> str:
        classes = session.data.space.classes if session.data.space else ()
        names = RESAMPLER_NAMES | TREE_NAMES | {"map": "Map classifier"}
        return render(
            "runs.html",
            runs=experiments.runs,
            chosen=experiments.chosen,
            names=names,
            classes=classes,
            focus=class_name(),
        )

    def save() -> None:
        run = experiments.chosen
        session.exports.file(
            f"{run.classifier}{MODEL_SUFFIX}", lambda path: Model.from_trees(run.fitted, run.scores).save(path)
        )

    actions = {
        "choose": lambda index: experiments.choose(experiments.runs[int(index)]),
        "focus": lambda name: setattr(focus, "class_name", name),
        "save": save,
    }
    changes = [experiments.param.runs, focus.param.class_name, experiments.param.chosen]

    def curves() -> Chart | None:
        shown = [
            run
            for run in experiments.runs
            if run.scores and (run.classifier == "map" or run is (experiments.chosen or experiments.runs[-1]))
        ]
        return curve_chart(shown, class_name(), short_names=True) if shown else None

    run = button(jobs, "Compare them", "Only training rows are resampled.", experiments.run, primary=True)
    return columns(
        stack(
            ticks("resamplers", "Ways to even out the classes of the training rows."),
            ticks("classifiers", "Each is trained after each resampler."),
            line(select(experiments.param.features), select(experiments.param.stratified)),
            line(select(experiments.param.preset), run),
            width=262,
            sizing_mode="fixed",
            height=300,
        ),
        fragment(jobs, table, changes, actions, height=300, css_classes=["fills"]),
        stack(
            chart_view(session, "Purity and completeness", curves, changes, 290),
            min_width=210,
            max_width=340,
            styles={"flex": "0 1 24%"},
        ),
    )


def candidates_view(session: Session) -> pn.Row:
    jobs, prospector, matcher = session.jobs, session.prospector, session.matcher
    purity = slider(prospector.param.purity, format="0%")
    count = pn.widgets.IntInput.from_param(prospector.param.count, **WIDE)

    def show_inputs() -> None:
        purity.visible, count.visible = prospector.by_purity, not prospector.by_purity

    def summary() -> str:
        candidates = prospector.candidates
        gaia = matcher.matches.get("gaia") if prospector.is_on_map else None
        moving = candidates.gaia_check(gaia) if candidates and gaia else None
        return render(
            "candidates.html",
            ranking=prospector.ranking,
            candidates=candidates,
            is_on_map=prospector.is_on_map,
            moving=moving,
            formats=FORMATS,
        )

    def export(suffix: str) -> None:
        candidates = prospector.candidates

        def write(path: Path) -> None:
            candidates.export(path)

        session.exports.file(f"{prospector.ranking.class_name}_candidates{suffix}", write)

    show_inputs()
    watch([prospector.param.by_purity], show_inputs)
    actions = {
        "export": export,
        "open": prospector.open_target,
        "gaia": lambda: matcher.run(SOURCES["gaia"], prospector.candidates.rows),
    }
    rank = button(
        jobs, "Rank", "Train and calibrate boosted trees, and rank the target's sources.", prospector.rank, primary=True
    )
    text = [
        pn.widgets.TextInput.from_param(prospector.param[name], placeholder=hint, **WIDE)
        for name, hint in [("class_name", ""), ("shares", "estimate")]
    ]
    return columns(
        stack(
            select(prospector.param.labeled),
            select(prospector.param.target),
            line(*text, rank),
            segments(prospector.param.by_purity),
            purity,
            count,
            checkbox(prospector.param.include_known),
            max_width=250,
        ),
        fragment(
            jobs, summary, [prospector.param.candidates, matcher.param.matches, session.data.param.catalog], actions
        ),
        stack(
            chart_view(
                session,
                "Candidates",
                lambda: prospector.ranking and prospector.ranking.chart,
                [prospector.param.ranking],
                290,
            ),
            min_width=260,
            styles={"flex": "0 1 32%"},
        ),
    )
