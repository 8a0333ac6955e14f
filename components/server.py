"""From a request to a page: the check of the client, and the server behind `sharc-viz serve`."""

import argparse
import socket
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from threading import Thread
from typing import Any

import panel as pn

from sharc_viz.cli.options import catalog_options
from sharc_viz.cli.serve import add_dashboard_options
from sharc_viz.errors import SharcError
from sharc_viz.figures.raster import compile_ahead

from .access import Folders, admits
from .state.session import Session
from .views.html import render
from .views.page import build_page
from .views.ticks import dispatcher

_USUAL_PORT = 5006
_TOKEN_LIFETIME_S = 7 * 24 * 3600  # a tab that the browser restores days later must still connect


@dataclass(frozen=True)
class Launch:
    """What each new tab starts with."""

    paths: tuple[Path, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)  # of `read_catalog`
    roots: tuple[Path, ...] = ()

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> "Launch":
        paths = tuple(Path(path).absolute() for path in arguments.catalog)
        return cls(paths, catalog_options(arguments), tuple(arguments.root))

    @property
    def folders(self) -> Folders:
        return Folders([*(path.resolve().parent for path in self.paths), Path.cwd(), *self.roots])


def page_for_arguments(arguments: Sequence[str]) -> pn.Template:
    parser = argparse.ArgumentParser(prog="panel serve app.py --args")
    add_dashboard_options(parser)
    return page_for_request(Launch.from_arguments(parser.parse_args(arguments)))


def page_for_request(launch: Launch) -> pn.Template:
    document = pn.state.curdoc
    context = document.session_context
    # Bokeh's public stand-in for the request takes its headers from a token, which a client can write.
    request = getattr(context.request, "_request", None)
    if request is None or not admits(request, pn.state.user):
        return pn.Template(render("refusal.html"))

    _warm_up()
    session = Session(launch.folders, dispatcher(document))
    page, work_id = build_page(session), context.request.arguments.get("work", [b""])[0].decode(errors="replace")
    # A tab that never connects, like a link preview, starts no work.
    document.on_event(
        "document_ready", lambda _: session.jobs.post(lambda: session.start(launch.paths, launch.options, work_id))
    )
    document.on_session_destroyed(lambda _: session.close())
    return page


@cache
def _warm_up() -> None:
    Thread(target=compile_ahead, daemon=True).start()


def serve(launch: Launch, port: int | None, open_browser: bool) -> None:
    """Serve the dashboard to this computer alone, until interrupted."""
    _warm_up()
    port = _free_port(port)
    server = pn.serve(
        lambda: page_for_request(launch),
        address="127.0.0.1",
        port=port,
        websocket_origin=[f"localhost:{port}", f"127.0.0.1:{port}"],
        session_token_expiration=_TOKEN_LIFETIME_S,
        title="SHARC-viz",
        location=False,
        start=False,
        show=False,
        verbose=False,
    )
    link = f"http://localhost:{port}/"
    print(f"SHARC-viz is at {link}\nPress Ctrl-C to stop it.", flush=True)
    server.start()
    if open_browser:
        Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    server.io_loop.start()


def _free_port(wanted: int | None) -> int:
    for port in (_USUAL_PORT, 0) if wanted is None else (wanted,):
        with suppress(OSError, OverflowError), socket.create_server(("127.0.0.1", port)) as listener:
            return int(listener.getsockname()[1])
    raise SharcError(f"Port {wanted} is taken or not allowed. Choose another with --port.")
