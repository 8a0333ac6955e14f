"""From a request to a page: the client is checked before any state is built."""

import argparse
import ctypes
import gc
import platform
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from threading import Thread, Timer
from typing import Any

import panel as pn
import pyarrow as pa

from sharc_viz.catalog.catalog import Catalog
from sharc_viz.cli.options import catalog_options
from sharc_viz.cli.serve import add_dashboard_options
from sharc_viz.figures.raster import compile_ahead

from .access import Folders, admits
from .state.session import Session
from .views.html import render
from .views.page import build_page
from .views.ticks import dispatcher

_JOBS_END_S = 2

# The browser spells out, with a click, any button that joined the page late.
warnings.filterwarnings("ignore", "reference already known")


@dataclass(frozen=True)
class Launch:
    """What each new tab starts with."""

    paths: tuple[Path, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)  # of `read_catalog`
    roots: tuple[Path, ...] = ()
    catalog: Catalog | None = None  # in place of paths
    on_session: Callable[[Session], None] | None = None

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
        return pn.Template(render("refusal.html", has_link=False))

    warm_up()
    session = Session(launch.folders, dispatcher(document))
    session.data.given = launch.catalog
    if launch.on_session:
        launch.on_session(session)
    page = build_page(session)
    work_id = context.request.arguments.get("work", [b""])[0].decode(errors="replace")
    # A tab that never connects, like a link preview, starts no work.
    document.on_event(
        "document_ready", lambda _: session.jobs.post(lambda: session.start(launch.paths, launch.options, work_id))
    )
    document.on_session_destroyed(lambda _: _close(session))
    return page


def _close(session: Session) -> None:
    def give_back_memory() -> None:
        gc.collect()
        pa.default_memory_pool().release_unused()
        if platform.libc_ver()[0] == "glibc":  # which otherwise keeps what NumPy has freed
            ctypes.CDLL(None).malloc_trim(0)

    session.close()
    timer = Timer(_JOBS_END_S, give_back_memory)
    timer.daemon = True
    timer.start()


@cache
def warm_up() -> None:
    Thread(target=compile_ahead, daemon=True).start()
