"""The server behind `sharc-viz serve`. It listens on this computer alone, at an address that only its user knows."""

import secrets
import socket
import webbrowser
from contextlib import suppress
from html import escape
from threading import Thread
from typing import Any

import panel as pn
from tornado.web import RequestHandler

from sharc_viz.errors import SharcError

from .entry import Launch, page_for_request, warm_up
from .state.journal import home_folder
from .state.library import read_ahead
from .views.html import render

_USUAL_PORT = 5006
_TOKEN_LIFETIME_S = 7 * 24 * 3600  # a tab that the browser restores days later must still connect
_CLOSED_TAB_LIFETIME_MS = 5000


class _WithoutLink(RequestHandler):
    def get(self) -> None:
        self.set_status(403)
        self.write(render("refusal.html", has_link=True))


def new_server(launch: Launch, port: int | None, **options: Any) -> tuple[Any, str]:
    """A server that has yet to be started, and its link."""
    warm_up()
    port, secret = _free_port(port), _secret()
    server = pn.io.server.get_server(
        {secret: lambda: page_for_request(launch)},
        address="127.0.0.1",
        port=port,
        websocket_origin=[f"localhost:{port}", f"127.0.0.1:{port}"],
        session_token_expiration=_TOKEN_LIFETIME_S,
        check_unused_sessions_milliseconds=_CLOSED_TAB_LIFETIME_MS,
        title="SHARC-viz",
        location=False,
        # The usual front page would list the secret address.
        use_index=False,
        redirect_root=False,
        extra_patterns=[("/?", _WithoutLink)],
        **options,
    )
    return server, f"http://localhost:{port}/{secret}"


def serve(launch: Launch, port: int | None, open_browser: bool) -> None:
    server, link = new_server(launch, port)
    server.start()
    if launch.paths:
        read_ahead(launch.paths, launch.options)
    print(f"SHARC-viz is at {link}\nPress Ctrl-C to stop it.", flush=True)
    if open_browser:
        # Through a private file: other users can read the command line of a browser.
        doorway = home_folder("private") / "open.html"
        doorway.write_text(f'<meta http-equiv="refresh" content="0; url={escape(link)}">', "utf-8")
        Thread(target=webbrowser.open, args=(doorway.as_uri(),), daemon=True).start()
    server.io_loop.start()


def _secret() -> str:
    """The same from run to run, so that an open tab survives a restart."""
    path = home_folder("private") / "link"
    with suppress(OSError, ValueError):
        if len(secret := bytes.fromhex(path.read_text("ascii"))) == 16:
            return secret.hex()
    path.write_text(fresh := secrets.token_hex(16), "ascii")
    return fresh


def _free_port(wanted: int | None) -> int:
    for port in (_USUAL_PORT, 0) if wanted is None else (wanted,):
        with suppress(OSError, OverflowError), socket.create_server(("127.0.0.1", port)) as listener:
            return int(listener.getsockname()[1])
    raise SharcError(f"Port {wanted} is taken or not allowed. Choose another with --port.")
