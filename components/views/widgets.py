"""Controls in the page's style, each with a tooltip."""

from collections.abc import Callable
from typing import Any

import panel as pn
import param

from ..state.jobs import Jobs
from ..state.shelf import Shelf
from .html import guarded, watch

WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": 0}


def stack(*children: Any, **options: Any) -> pn.Column:
    return pn.Column(*children, **WIDE | {"css_classes": ["stack"]} | options)


def line(*children: Any, **options: Any) -> pn.Row:
    return pn.Row(*children, **WIDE | {"css_classes": ["line"]} | options)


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
    return with_tip(pn.widgets.Checkbox.from_param(parameter, **WIDE), parameter.doc)


def segments(parameter: param.Selector, **options: Any) -> pn.widgets.RadioButtonGroup:
    options = WIDE | {"description": parameter.doc, "css_classes": ["segments"]} | options
    return pn.widgets.RadioButtonGroup.from_param(parameter, **options)


def select(parameter: param.Selector, **options: Any) -> pn.widgets.Select:
    return pn.widgets.Select.from_param(parameter, **WIDE | options)


def button(
    jobs: Jobs, label: str, tip: str, action: Callable[[], Any], *, primary: bool = False, **options: Any
) -> pn.widgets.Button:
    options = WIDE | {"css_classes": ["primary"] if primary else []} | options
    return pn.widgets.Button(label=label, description=tip, on_click=lambda _: guarded(jobs, action)(), **options)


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
    jobs: Jobs, shelf: Shelf, parameter: param.String, extra: Callable[[], dict[str, dict[str, str]]] = dict
) -> pn.widgets.Select:
    """A menu of the columns on the shelf and of `extra` entries, as labels and keys by group."""
    widget, mirror = pn.widgets.Select(label=parameter.label, description=parameter.doc, **WIDE), Mirror(jobs)

    def reflect() -> None:
        groups = {name: {offer.label: offer.key for offer in offers} for name, offers in shelf.groups.items()}
        for name, entries in extra().items():
            groups = groups | {name: entries | groups.get(name, {})} if name in groups else {name: entries} | groups
        changed = {"groups": groups} if groups != widget.groups else {}
        mirror.reflect(widget, **changed, value=getattr(parameter.owner, parameter.name))

    mirror.on_input(widget, lambda key: setattr(parameter.owner, parameter.name, key))
    watch([shelf.param.groups, parameter], reflect)
    reflect()
    return widget


class Tabs(param.Parameterized):
    """A bar of tabs, and a body in which each tab is built when it is first opened."""

    active = param.Selector()

    def __init__(self, builders: dict[str, Callable[[], Any] | None], **body_options: Any) -> None:
        super().__init__()
        self._builders, self._built = builders, dict[str, Any]()
        self.param.active.objects = list(builders)
        self.bar = pn.widgets.RadioButtonGroup.from_param(
            self.param.active, description=None, margin=0, css_classes=["tabs"]
        )
        self.body = pn.Column(**WIDE | body_options)
        self.param.watch(self._show, "active")

    def _show(self, *_: object) -> None:
        build = self._builders[self.active]
        if build and self.active not in self._built:
            self._built[self.active] = build()
            self.body.append(self._built[self.active])
        for name, view in self._built.items():
            view.visible = name == self.active
        self.body.visible = build is not None
