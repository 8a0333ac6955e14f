"""Starting a cross-match, and judging it."""

from pathlib import Path

import panel as pn

from sharc_viz.charts import Chart
from sharc_viz.crossmatch.sources import SOURCES, find_source, vizier_source

from ..state.session import Session
from .chart import chart_view
from .html import fragment, render
from .picker import Picker
from .ticks import watch
from .widgets import WIDE, button, checkbox, columns, line, stack

_VIZIER, _FILE = "A VizieR table", "A file"


def match_view(session: Session) -> pn.Row:
    jobs, matcher = session.jobs, session.matcher
    options = {source.title: key for key, source in SOURCES.items()} | {_VIZIER: _VIZIER, _FILE: _FILE}
    source = pn.widgets.Select(
        label="Match with", description="The catalog whose columns are added to yours.", options=options, **WIDE
    )
    table_id = pn.widgets.TextInput(
        label="Table id", description="As VizieR writes it.", placeholder="II/246/out", **WIDE
    )
    radius = pn.widgets.FloatInput.from_param(matcher.param.radius_arcsec, placeholder="usual", width=90, margin=0)

    def start() -> None:
        matcher.run(
            vizier_source(table_id.value_input or table_id.value) if source.value == _VIZIER else SOURCES[source.value]
        )

    def match_file(path: Path) -> None:
        matcher.run(find_source(path))

    go = button(
        jobs,
        "Match",
        "Look up the sources. Only their positions leave this computer.",
        start,
        primary=True,
        sizing_mode="fixed",
        width=70,
    )
    picker = Picker(session, match_file, "match").view

    def show_inputs() -> None:
        table_id.visible = source.value == _VIZIER
        picker.visible = source.value == _FILE
        go.visible = source.value != _FILE

    def separations() -> Chart | None:
        return list(matcher.matches.values())[-1].separation_chart if matcher.matches else None

    def summary() -> str:
        return render("matches.html", matches=list(matcher.matches.values())[::-1], joined=matcher.joined)

    show_inputs()
    watch([source.param.value], show_inputs)
    switches = line(
        *(checkbox(matcher.param[name]) for name in ("selected_only", "one_to_one", "limited")),
        css_classes=["line", "switches"],
    )
    changes = [matcher.param.matches, session.data.param.catalog]
    return columns(
        stack(line(source, radius, go), table_id, switches, picker),
        stack(
            chart_view(session, "Separations", separations, changes[:1], 185),
            fragment(jobs, summary, changes, {"bands": matcher.use_as_bands}),
        ),
    )
