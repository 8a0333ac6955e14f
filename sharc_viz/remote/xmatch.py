"""CDS XMatch, through astroquery. Only row numbers and positions leave this computer."""

import hashlib
import io
from collections.abc import Sequence
from threading import Lock
from typing import Any

import astropy.units as u
import numpy as np
import pyarrow as pa
from astroquery.xmatch import XMatchClass

from ..errors import SharcError
from ..progress import Progress
from .replies import is_cut, joined, resolve, select, votables
from .services import PassingFailure, Services, checked

NAME = "CDS XMatch"
ROW, SEPARATION = "t_idx", "angDist"
LARGEST_RADIUS_ARCSEC = 180
MOST_REPLY_ROWS = 500_000
_UPLOADED = (ROW, "t_ra", "t_dec")  # unusual names: the service does not rename those that clash
_GREETING_POSITIONS_DEG = np.array([[187.27792, 330.79502], [2.05239, 18.88432]])  # 3C 273 and HD 209458

_one_job = Lock()  # the service bans those who send jobs in parallel


class _Answered(Exception):
    """Carries a response past astroquery, which would lose its status."""


class _Client(XMatchClass):
    def is_table_available(self, table_id: object) -> bool:
        # Astroquery would ask for the list of all tables, with no timeout, and keep even a failure for a week.
        return isinstance(table_id, str)

    def _request(self, *arguments: Any, **options: Any) -> None:
        raise _Answered(super()._request(*arguments, **options))


def column_names(services: Services, table: str, progress: Progress) -> list[str]:
    """The columns that the service offers for a table. Any reply lists them."""

    def fetch() -> pa.Table:
        return _job(services, table, _GREETING_POSITIONS_DEG, 1, (), progress, greeting=True)[0].slice(0, 0)

    names = services.cached((services.xmatch, table), fetch).column_names
    return [name for name in names if name not in (*_UPLOADED, SEPARATION)]


def counterparts(
    services: Services,
    table: str,
    positions_deg: np.ndarray,
    radius_arcsec: float,
    columns: Sequence[str],
    progress: Progress,
) -> pa.Table:
    """All rows of `table` near the (2, n) positions: the index of the position, the separation and the columns."""
    offered = column_names(services, table, progress)
    spelled = [resolve(name, offered, table) for name in columns]

    def fetch(positions: np.ndarray) -> pa.Table:
        digest = hashlib.sha256(positions.astype(float).tobytes()).hexdigest()
        return services.cached(
            (services.xmatch, table, digest, float(radius_arcsec), spelled), lambda: fetch_anew(positions)
        )

    def fetch_anew(positions: np.ndarray) -> pa.Table:
        reply, is_whole = _job(services, table, positions, radius_arcsec, spelled, progress)
        if is_whole:
            reply = select(reply, [ROW, SEPARATION, *spelled], table)
            return reply.set_column(0, ROW, reply[ROW].cast(pa.int64()))
        if positions.shape[1] == 1:
            raise SharcError(f"{NAME} finds too many rows of {table} around one position. Choose a smaller radius.")
        half = positions.shape[1] // 2
        first, second = fetch(positions[:, :half]), fetch(positions[:, half:])
        return joined([first, second.set_column(0, ROW, pa.array(second[ROW].to_numpy() + half))])

    return fetch(positions_deg).rename_columns([ROW, SEPARATION, *columns])


def _job(
    services: Services,
    table: str,
    positions_deg: np.ndarray,
    radius_arcsec: float,
    columns: Sequence[str],
    progress: Progress,
    *,
    greeting: bool = False,
) -> tuple[pa.Table, bool]:
    """One reply, and whether it is whole."""
    lines = (f"{row},{ra:.9f},{dec:.9f}" for row, (ra, dec) in enumerate(positions_deg.T.tolist()))
    upload = "\n".join([",".join(_UPLOADED), *lines, ""])
    options = {"selection": "all", "MAXREC": MOST_REPLY_ROWS} | ({"cols2": ",".join(columns)} if columns else {})

    def request(timeouts: tuple[float, float]) -> tuple[pa.Table, bool]:
        client = _Client()
        client.URL, client.TIMEOUT = services.xmatch, timeouts
        try:
            client.query_async(
                io.StringIO(upload),
                table,
                radius_arcsec * u.arcsec,
                colRA1=_UPLOADED[1],
                colDec1=_UPLOADED[2],
                cache=False,
                **options,
            )
        except _Answered as answered:
            (response,) = answered.args
        reply, *_ = votables(checked(response, NAME), NAME).values()
        rows = reply.read([resolve(ROW, reply.schema.names, table)]).column(0)
        if rows.null_count or not np.isin(rows.to_numpy(), np.arange(positions_deg.shape[1])).all():
            raise PassingFailure("its reply names rows that were not sent")
        return reply.read(), not is_cut([reply]) and reply.n_rows < MOST_REPLY_ROWS

    while not _one_job.acquire(timeout=0.1):
        progress(0, f"Waiting for another job at {NAME}")
    try:
        return services.ask(NAME, request, progress, greeting=greeting)
    finally:
        _one_job.release()
