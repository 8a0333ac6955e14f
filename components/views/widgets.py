"""Controls in the page's style, each with a tooltip."""

from collections.abc import Callable
from typing import Any

import panel as pn
import param
from bokeh.models import Tooltip

from ..state.jobs import Jobs
from ..state.shelf import Shelf, in_menu_order
from .html import afresh, guarded
from .ticks import watch

WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": 0}


def stack(*children: Any, **options: Any) -> pn.Column:
    return pn.Column(*children, **WIDE | {"css_classes": ["stack"]} | options)


def line(*children: Any, **options: Any) -> pn.Row:
    return pn.Row(*children, **WIDE | {"css_classes": ["line"]} | options)


def columns(*children: Any) -> pn.Row:
    """The parts of a drawer, side by side."""
    return pn.Row(*children, sizing_mode="stretch_both", margin=0, css_classes=["columns"])


def below(tip: str) -> Tooltip:
    """A button's tooltip, where it covers no neighbor."""
    return Tooltip(
        content=tip,
        position="bottom",
        stylesheets=[":host { max-width: 240px; white-space: normal; pointer-events: none; }"],
    )


def with_tip(widget: pn.widgets.Widget, tip: str) -> pn.Row:
    """For the widgets that have no tooltip of their own."""
    icon = pn.widgets.TooltipIcon(value=tip, margin=0, width=16, height=16, css_classes=["corner-tip"])
    return pn.Row(widget, icon, **WIDE)


def slider(parameter: param.Number, **options: Any) -> pn.Row:
    kinds = {param.Integer: pn.widgets.IntSlider, param.Range: pn.widgets.RangeSlider}
    kind = kinds.get(type(parameter), pn.widgets.FloatSlider)
    options = WIDE | {"css_classes": [f"slider-{parameter.name}"]} | options
    return with_tip(kind.from_param(parameter, tooltips=False, **options), parameter.doc)


def checkbox(parameter: param.Boolean) -> pn.Row:
    """A group of one, since a click on the text of a lone checkbox does nothing."""
    owner, ticks = parameter.owner, {False: [], True: [parameter.label]}
    widget = pn.widgets.CheckBoxGroup(options=ticks[True], value=ticks[getattr(owner, parameter.name)], **WIDE)
    widget.param.watch(lambda event: setattr(owner, parameter.name, bool(event.new)), "value")
    watch([parameter], lambda: setattr(widget, "value", ticks[getattr(owner, parameter.name)]))
    return with_tip(widget, parameter.doc)


def segments(parameter: param.Selector, **options: Any) -> pn.widgets.RadioButtonGroup:
    options = WIDE | {"description": below(parameter.doc), "css_classes": ["segments"], "align": "end"} | options
    return pn.widgets.RadioButtonGroup.from_param(parameter, **options)


def select(parameter: param.Selector, **options: Any) -> pn.widgets.Select:
    return pn.widgets.Select.from_param(parameter, **WIDE | options)


def button(
    jobs: Jobs, label: str, tip: str, action: Callable[[], Any], *, primary: bool = False, **options: Any
) -> pn.widgets.Button:
    options = WIDE | {"css_classes": ["primary"] if primary else [], "align": "end"} | options
    return pn.widgets.Button(label=label, description=below(tip), on_click=lambda _: afresh(jobs, action)(), **options)


class Mirror:
    """Keeps widgets in step with the state, and tells what the user did from what the state did."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._reflecting = jobs, False

    def reflect(self, widget: pn.widgets.Widget, **values: Any) -> None:
        self._reflecting = True
        try:
            widget.param.update(values)
        finally:
            self._reflecting = False

    def on_input(self, widget: pn.widgets.Widget, action: Callable[[Any], Any]) -> None:
        widget.param.watch(lambda event: self._reflecting or guarded(self._jobs, action)(event.new), "value")


def column_select(
    jobs: Jobs,
    shelf: Shelf,
    parameter: param.String,
    extra: Callable[[], dict[str, dict[str, str]]] = dict,
    **options: Any,
) -> pn.widgets.Select:
    """A menu of the columns on the shelf and of `extra` entries, as labels and keys by group."""
    options = WIDE | {"label": parameter.label} | options
    widget = pn.widgets.Select(description=parameter.doc if options["label"] else None, **options)
    mirror = Mirror(jobs)

    def reflect() -> None:
        groups = {name: {offer.label: offer.key for offer in offers} for name, offers in shelf.groups.items()}
        more = extra()
        groups = {name: groups.get(name, {}) | more.get(name, {}) for name in in_menu_order([*groups, *more])}
        changed = {"groups": groups} if groups != widget.groups else {}
        mirror.reflect(widget, **changed, value=getattr(parameter.owner, parameter.name))

    mirror.on_input(widget, lambda key: setattr(parameter.owner, parameter.name, key))
    watch([shelf.param.groups, parameter], reflect)
    reflect()
    return widget


class Tabs:
    """A bar of tabs for a parameter, and a body in which each tab is built when it is first opened."""

    def __init__(
        self, active: param.String, builders: dict[str, Callable[[], Any] | None], **body_options: Any
    ) -> None:
        self._active, self._builders, self._built = active, builders, dict[str, Any]()
        self.bar = pn.widgets.RadioButtonGroup(options=list(builders), margin=0, css_classes=["tabs"])
        self.bar.param.watch(lambda event: setattr(active.owner, active.name, event.new), "value")
        self.body = pn.Column(**WIDE | body_options)
        watch([active], self._show)
        self._show()

    def _show(self) -> None:
        self.bar.value = active = getattr(self._active.owner, self._active.name)
        build = self._builders[active]
        for name, view in self._built.items():
            view.visible = name == active
        self.body.visible = build is not None
        if build and active not in self._built:
            self._built[active] = build()
            self.body.append(self._built[active])
