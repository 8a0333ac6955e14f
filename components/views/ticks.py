"""When views change: on the next tick of the page's thread, with all of a tick's changes sent in order.

Left to itself, Panel sets a change aside while a large picture is being sent, and may then send it late or never.
While the document is held, changes take Bokeh's own way instead.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import panel as pn
import param

from ..state.jobs import Dispatch


def dispatcher(document: Any) -> Dispatch:
    """The only safe way from any thread to the models of a page."""

    def dispatch(function: Callable[[], None]) -> None:
        def held() -> None:
            document.hold("combine")
            try:
                function()
            finally:
                document.unhold()

        # From the server's loop, so that the request for a tick is not itself caught in a hold.
        with suppress(RuntimeError):  # the server has stopped
            loop.add_callback(lambda: document.session_context and document.add_next_tick_callback(held))

    loop = document.session_context.server_context.application_context.io_loop
    return dispatch


def watch(parameters: Iterable[param.Parameter], callback: Callable[[], Any]) -> None:
    """Call back after any of the parameters has changed: once, when the state has finished reacting."""
    dispatch, is_due = dispatcher(pn.state.curdoc), False

    def run() -> None:
        nonlocal is_due
        is_due = False
        callback()

    def changed(*_: object) -> None:
        nonlocal is_due
        if not is_due:
            is_due = True
            dispatch(run)

    for parameter in parameters:
        parameter.owner.param.watch(changed, parameter.name)
