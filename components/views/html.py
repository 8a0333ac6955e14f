"""Pieces of the page that are rendered from templates. Templates escape all that they are given."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from math import isfinite
from pathlib import Path
from typing import Any

import jinja2
import param
from panel.custom import JSComponent

from ..state.jobs import Jobs
from .ticks import watch

STATIC = Path(__file__).parent.parent / "static"


def _formatter(pattern: str) -> Callable[..., str]:
    def format_number(value: float | None, digits: int = 1) -> str:
        if value is None or not isfinite(value):
            return "–"
        return pattern.format(value, digits=digits).replace("-", "−")

    return format_number


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("components"), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
)
_templates.filters.update(
    count=_formatter("{:,.0f}"),
    percent=_formatter("{:.{digits}%}"),
    fixed=_formatter("{:.{digits}f}"),
    signed=_formatter("{:+.{digits}f}"),
    figures=_formatter("{:.{digits}g}"),
)
_templates.filters["brief"] = lambda value: (
    _templates.filters["count"](value)
    if 1000 <= abs(value) < 1e7
    else _templates.filters["figures"](value, 2 + (abs(value) >= 1))
)
_templates.filters["without_flags"] = partial(re.sub, r" \(--[a-z][^()]*\)", "")  # they are for the command line
_templates.globals.update(zip=zip)


def render(template: str, **context: Any) -> str:
    return _templates.get_template(template).render(context)


def guarded(jobs: Jobs, action: Callable[..., Any]) -> Callable[..., None]:
    """`action`, run on the next tick, with its complaints shown in the page."""
    return lambda *arguments, **keywords: jobs.post(lambda: action(*arguments, **keywords))


def afresh(jobs: Jobs, action: Callable[..., Any]) -> Callable[..., None]:
    """Like `guarded`, for a new try: the complaint about the last one goes away."""

    def attempt(**keywords: Any) -> None:
        if jobs.notice and jobs.notice.is_error:
            jobs.notice = None
        action(**keywords)

    return guarded(jobs, attempt)


class Html(JSComponent):
    html = param.String()

    _esm = (STATIC / "html.js").read_text("utf-8")


def fragment(
    jobs: Jobs,
    content: Callable[[], str],
    follows: Iterable[param.Parameter],
    actions: Mapping[str, Any] | None = None,
    **options: Any,
) -> Html:
    """HTML that is rendered anew when the parameters that it `follows` change.

    A click on `<button data-action="pick" data-row="3">` calls `actions["pick"](row="3")`.
    """
    view = Html(html=content(), **{"sizing_mode": "stretch_width", "margin": 0} | options)
    watch(follows, lambda: setattr(view, "html", content()))

    def act(event: Any) -> None:
        arguments = dict(event.data)
        afresh(jobs, (actions or {})[arguments.pop("action")])(**arguments)

    view.on_msg(act)
    return view
