"""The groups of controls on the left."""

from functools import partial
from math import inf

import panel as pn

from sharc_viz.catalog.color_choice import color_sets, parse_colors
from sharc_viz.errors import SharcError
from sharc_viz.figures.coloring import ByValue
from sharc_viz.projection.network import NETWORK_TITLES

from ..state.display import DENSITY
from ..state.session import Session
from .html import fragment, render
from .ticks import watch
from .widgets import WIDE, Mirror, below, button, checkbox, column_select, line, segments, slider, stack, with_tip

_ROLES = {
    "label": ("Class", "The column of known classes, such as the spectroscopic one."),
    "redshift": ("Redshift", "The column of redshifts. It never enters the map."),
    "ra": ("RA", "The column of right ascensions."),
    "dec": ("Dec", "The column of declinations."),
    "id": ("Id", "The column that names each source; repeats of a source are never split for scoring."),
}
_NONE = "(none)"


def catalog_controls(session: Session) -> pn.Column:
    data, mirror = session.data, Mirror(session.jobs)
    roles = {role: pn.widgets.Select(label=label, description=tip, **WIDE) for role, (label, tip) in _ROLES.items()}
    tables = pn.widgets.Select(label="Table", description="Which of the file's tables to open.", visible=False, **WIDE)

    def reflect() -> None:
        if (catalog := data.edited) is None:
            return
        options = {_NONE: ""} | {name: name for name in catalog.table.schema.names}
        for role, widget in roles.items():
            mirror.reflect(widget, options=options, value=getattr(catalog.roles, role) or "")
        names = list(catalog.table.table_names)
        mirror.reflect(tables, options=names, value=catalog.table.table_name, visible=len(names) > 1)

    def set_role(role: str, name: str) -> None:
        data.set_roles(**{role: name})

    for role, widget in roles.items():
        mirror.on_input(widget, partial(set_role, role))
    mirror.on_input(tables, lambda name: data.open(data.edited.table.paths, {"table": name}))
    watch([data.param.edited, session.jobs.param.notice], reflect)
    notes = fragment(
        session.jobs,
        lambda: render("catalog_notes.html", catalog=data.edited, space=data.space),
        [data.param.edited, data.param.space],
    )
    return stack(tables, line(roles["label"], roles["redshift"]), line(roles["ra"], roles["dec"]), roles["id"], notes)


def color_controls(session: Session) -> pn.Column:
    data, mirror = session.data, Mirror(session.jobs)
    named = pn.widgets.Select(label="Color set", description="A ready-made choice of colors for this catalog.", **WIDE)
    bands = pn.widgets.CheckBoxGroup(inline=True, css_classes=["bands"], **WIDE)
    typed = pn.widgets.TextAreaInput(
        label="Colors",
        description="The colors that are mapped, such as u-g, g-r. A single column is used as it is.",
        rows=3,
        resizable="height",
        **WIDE,
    )
    scaling = pn.widgets.Select(
        label="Scale each color by",
        description="Percentiles keep one wild magnitude from squeezing the map; the paper uses the extremes.",
        options={"0.1 and 99.9 percentiles": "percentile", "Minimum and maximum": "minmax"},
        **WIDE,
    )

    def reflect() -> None:
        catalog = data.edited
        current = data.space.color_set if catalog is data.catalog else None
        try:
            offered = [*color_sets(catalog), *filter(None, [current])]
        except SharcError:
            offered = [current] if current else []
        mirror.reflect(named, options={color_set.name: color_set for color_set in offered}, value=current)
        used = list(current.bands if current else catalog.roles.bands)
        by_wavelength = sorted(catalog.bands, key=lambda name: catalog.bands[name].wavelength_um or inf)
        choices = [*by_wavelength, *used] if catalog.bands else [*catalog.plottable_names]
        mirror.reflect(bands, options=list(dict.fromkeys(choices)), value=used)
        mirror.reflect(typed, value=current.text if current else "")
        mirror.reflect(scaling, value=data.scaling)

    def set_bands(ticked: list[str]) -> None:
        if len(ticked) > 2:
            data.set_roles(bands=[name for name in bands.options if name in ticked])

    mirror.on_input(named, data.set_colors)
    mirror.on_input(bands, set_bands)
    mirror.on_input(typed, lambda text: data.set_colors(parse_colors(text, data.edited)))
    mirror.on_input(scaling, data.set_scaling)
    watch([data.param.edited, data.param.space], reflect)
    heading = pn.pane.Str("Bands", css_classes=["caption"], **WIDE)
    return stack(
        named,
        with_tip(stack(heading, bands), "The map uses all pairs of the ticked bands; tick at least three."),
        typed,
        scaling,
    )


def sharpening_controls(session: Session) -> pn.Column:
    maps = session.maps

    def auto_tune() -> None:
        session.layout.drawer = "Tune"
        session.tuner.run()

    return stack(
        slider(maps.param.alpha, format="0.0000"),
        slider(maps.param.k),
        slider(maps.param.iterations),
        line(
            button(session.jobs, "Auto-tune", "Search for the settings that best separate the classes.", auto_tune),
            button(session.jobs, "Reset", "Go back to the settings that suit this catalog.", maps.adapt),
        ),
    )


def projection_controls(session: Session) -> pn.Column:
    maps, mirror = session.maps, Mirror(session.jobs)
    kinds = pn.widgets.RadioButtonGroup(
        options={
            "LMDS": "LMDS",
            "SLMDS": "SLMDS",
            "NNP": NETWORK_TITLES["default"],
            "Guided": NETWORK_TITLES["guided"],
        },
        value=maps.kind,
        description=below("The colors as they are, sharpened, learned by a network, or learned with the labels' help."),
        css_classes=["segments"],
        **WIDE,
    )
    mirror.on_input(kinds, maps.show)
    watch([maps.param.kind], lambda: mirror.reflect(kinds, value=maps.kind if maps.kind in kinds.values else None))
    return stack(kinds, slider(maps.param.landmark_ratio, format="0.000"))


def classifier_controls(session: Session) -> pn.Column:
    classifier = session.classifier
    voters = slider(classifier.param.voters)
    watch([classifier.param.kind], lambda: setattr(voters, "visible", classifier.kind == "knn"))
    return stack(segments(classifier.param.kind), voters, checkbox(session.display.param.decision_map))


def coloring_controls(session: Session) -> pn.Column:
    display = session.display
    menu = column_select(
        session.jobs,
        session.shelf,
        display.param.color_by,
        lambda: {"Sources": {"Density": DENSITY}} | session.matcher.on_request(),
    )
    limits = slider(display.param.percentiles, label="Limits (%)")
    limits.visible = False
    watch([display.param.coloring], lambda: setattr(limits, "visible", isinstance(display.coloring, ByValue)))
    return stack(menu, limits)
