"""When views change: on the next tick of the page's thread, with all of a tick's changes sent in order.

Left to itself, Panel sets a change aside while a large picture is being sent, and may then send it late or never.
While the document is held, changes take Bokeh's own way instead.
"""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import panel as pn
import param
from panel.io.state import set_curdoc

from ..state.jobs import Dispatch


def dispatcher(document: Any) -> Dispatch:
    """The only safe way from any thread to the models of a page.

    It takes the document's lock itself: a request for a next-tick callback can get lost in another thread's hold.
    """
    context = document.session_context
    loop = context.server_context.application_context.io_loop

    async def tick(function: Callable[[], None]) -> None:
        async def held(_: object) -> None:  # Bokeh keeps a coroutine on the server's loop
            with set_curdoc(document):
                document.hold("combine")
                try:
                    function()
                finally:
                    document.unhold()

        while context.session is None:  # the page is still being built
            await asyncio.sleep(0.01)
        await context.with_locked_document(held)

    def dispatch(function: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # the server has stopped
            loop.add_callback(tick, function)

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
