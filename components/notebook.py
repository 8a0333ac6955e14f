"""The dashboard in a notebook, on a table in memory."""

import asyncio
from concurrent.futures import Future
from html import escape
from threading import Thread
from typing import Any

import numpy as np

from sharc_viz.catalog.catalog import Catalog, read_catalog

from .entry import Launch
from .serving import new_server
from .state.session import Session


class Explorer:
    """Shows itself as the last value of a cell. `url` opens it in a tab of its own."""

    def __init__(self, table: Any, height: int, port: int | None, **roles: Any) -> None:
        self._table, self._height = table, height
        self._catalog = table if isinstance(table, Catalog) else read_catalog(table, **roles)
        self.mask = np.zeros(len(self._catalog), bool)
        self.named: dict[str, np.ndarray] = {}
        started: Future[tuple[Any, str]] = Future()

        def serve() -> None:
            asyncio.set_event_loop(asyncio.new_event_loop())  # a cell that runs must not stall the page
            try:
                server, url = new_server(Launch(catalog=self._catalog, on_session=self._follow), port)
                server.start()
            except Exception as error:
                return started.set_exception(error)
            started.set_result((server, url))
            return server.io_loop.start()

        Thread(target=serve, name="dashboard", daemon=True).start()
        self._server, self.url = started.result()

    def _follow(self, session: Session) -> None:
        def note(*_: object) -> None:
            selections = session.selections
            if session.data.table is self._catalog.table:  # and not another, which the user opened in the page
                self.mask = selections.current.mask if selections.current else np.zeros(len(self._catalog), bool)
                self.named = {each.name: each.selection.mask for each in selections.named}

        session.selections.param.watch(note, ["current", "named"])

    @property
    def selection(self) -> Any:
        """The selected rows, as the kind of table that was given; for a file or a catalog, as an Arrow table."""
        if hasattr(self._table, "iloc") or hasattr(self._table, "colnames"):
            return self._table[self.mask]
        return self._catalog.table.read(rows=np.flatnonzero(self.mask))

    def close(self) -> None:
        self._server.io_loop.add_callback(self._server.stop)
        self._server.io_loop.add_callback(self._server.io_loop.stop)

    def _repr_html_(self) -> str:
        # The page is laid out for a desktop, so a narrow cell gets a smaller copy.
        frame = f"width: 133.3%; height: {self._height * 4 // 3}px; border: 0; scale: 0.75; transform-origin: 0 0"
        page = f'<iframe src="{escape(self.url)}" style="{frame}"></iframe>'
        return f'<div style="height: {self._height}px; overflow: hidden">{page}</div>'


def explore(table: Any, *, height: int = 640, port: int | None = None, **roles: Any) -> Explorer:
    """Open the dashboard on an astropy table, a data frame or a file. `roles` are those of `read_catalog`."""
    return Explorer(table, height, port, **roles)
