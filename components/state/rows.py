"""One page of the selected rows, as text: a browser would round long ids."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import param
import pyarrow as pa
import pyarrow.compute as pc

from sharc_viz.catalog.catalog import Catalog
from sharc_viz.columns import Exportable

if TYPE_CHECKING:
    from .session import Session

PAGE_ROWS = 50
_MOST_COLUMNS = 200
Exported = list[Callable[[], Exportable]]


class Page(NamedTuple):
    names: list[str]
    cells: list[list[str]]
    rows: list[int]
    first: int
    total: int


class Rows(param.Parameterized):
    number = param.Integer(0)
    order = param.Parameter(None, doc="The position of the column to sort by, and whether downward.")
    page = param.Parameter(None)

    def __init__(self, session: "Session") -> None:
        super().__init__()
        self._session = session
        session.data.param.watch(lambda _: self.param.update(order=None), "table")
        session.selections.param.watch(lambda _: self.turn_to(0), "current")
        session.shelf.param.watch(lambda _: self.turn_to(self.number), "groups")
        self.turn_to(0)

    def sort_by(self, position: int) -> None:
        self.order = position, self.order == (position, False)
        self.turn_to(0)

    def turn_to(self, number: int) -> None:
        session = self._session
        catalog = session.data.catalog
        selection = session.selections.current
        offers = session.shelf.exported()
        order = self.order
        if catalog is None:
            return
        rows = selection.rows if selection and len(selection.mask) == len(catalog) else np.arange(len(catalog))
        self.number = number = max(0, min(number, (len(rows) - 1) // PAGE_ROWS))
        session.jobs.start(
            "rows", lambda _: _page(catalog, offers, rows, order, number), lambda page: setattr(self, "page", page)
        )


def _page(catalog: Catalog, offers: Exported, rows: np.ndarray, order: tuple[int, bool] | None, number: int) -> Page:
    own = catalog.table.schema.names[:_MOST_COLUMNS]

    def values(position: int, rows: np.ndarray) -> pa.Array:
        if position < len(own):
            return catalog.table.read([own[position]], rows).column(0)
        return offers[position - len(own)]().to_arrow(rows)[1]

    if order and order[0] < len(own) + len(offers):
        direction = "descending" if order[1] else "ascending"
        rows = rows[pc.array_sort_indices(values(order[0], rows), order=direction).to_numpy()]
    shown = rows[number * PAGE_ROWS : (number + 1) * PAGE_ROWS]
    return Page(*table_text(catalog, offers, shown), shown.tolist(), number * PAGE_ROWS, len(rows))


def table_text(catalog: Catalog, exported: Exported, rows: np.ndarray) -> tuple[list[str], list[list[str]]]:
    """The names of the catalog's columns and the derived ones, and their cells by row."""
    own = catalog.table.schema.names[:_MOST_COLUMNS]
    derived = [load().to_arrow(rows) for load in exported]
    columns = [as_text(column) for column in catalog.table.read(own, rows).columns] + [
        as_text(values, 5) for _, values in derived
    ]
    return [*own, *(field.name for field, _ in derived)], [list(row) for row in zip(*columns, strict=True)]


def as_text(values: pa.Array, digits: int = 10) -> list[str]:
    digits = min(digits, 7) if values.type == pa.float32() else digits
    return [
        "" if value is None else f"{value:.{digits}g}" if isinstance(value, float) else str(value)
        for value in values.to_pylist()
    ]
