"""Where the services are, how their failures are told apart, and the cache of their replies."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
import pyarrow as pa

from ..errors import SharcError
from ..files import atomic_path
from ..progress import Progress

Reply = TypeVar("Reply")
_ATTEMPTS = 4
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


def _setting(variable: str, default: str) -> Any:
    return field(default_factory=lambda: os.environ.get(variable, default))


def cache_folder() -> Path:
    return Path(os.environ.get("SHARC_VIZ_CACHE") or platformdirs.user_cache_dir("sharc-viz"))


@dataclass(frozen=True)
class Services:
    xmatch: str = _setting("SHARC_VIZ_XMATCH_URL", "https://cdsxmatch.cds.unistra.fr/xmatch/api/v1/sync")
    vizier: str = _setting("SHARC_VIZ_VIZIER_URL", "https://vizier.cds.unistra.fr/viz-bin")
    skyserver: str = _setting(
        "SHARC_VIZ_SKYSERVER_URL", "https://skyserver.sdss.org/dr18/SkyServerWS/SearchTools/SqlSearch"
    )
    cutouts: str = _setting("SHARC_VIZ_CUTOUTS_URL", "https://alasky.cds.unistra.fr/hips-image-services/hips2fits")
    cache: Path | None = field(default_factory=cache_folder)
    connect_timeout_s: float = 4
    greeting_timeout_s: float = 20  # for the small first request, which tells whether the service is there
    reply_timeout_s: float = 600
    first_pause_s: float = 3

    def cached(self, key: tuple[Any, ...], fetch: Callable[[], pa.Table]) -> pa.Table:
        """The table that `fetch` once gave for this key. Failures are not kept, and a damaged entry is rebuilt."""
        import pyarrow.parquet as pq

        if self.cache is None:
            return fetch()
        path = self.cache / "replies" / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.parquet"
        with suppress(OSError, ValueError, pa.ArrowException):
            content = path.read_bytes()
            digest = path.with_suffix(".sha256").read_text("ascii")
            if hashlib.sha256(content).hexdigest() == digest:
                return pq.read_table(pa.BufferReader(content))
        table = fetch()
        with suppress(OSError, SharcError):  # a full or read-only cache must not cost the reply
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(path, overwrite=True) as temporary:
                pq.write_table(table, temporary)
            path.with_suffix(".sha256").write_text(hashlib.sha256(path.read_bytes()).hexdigest(), "ascii")
        return table

    def ask(
        self,
        service: str,
        request: Callable[[tuple[float, float]], Reply],
        progress: Progress,
        *,
        greeting: bool = False,
    ) -> Reply:
        """Make a request with the given timeouts, and again after ever longer pauses while its failure may pass.

        A `greeting` that finds nobody is not repeated: without a network, the user should hear so at once.
        """
        import requests

        timeouts = self.connect_timeout_s, self.greeting_timeout_s if greeting else self.reply_timeout_s
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return request(timeouts)
            except PassingFailure as failure:
                problem = f"{service} failed: {failure}"
            except requests.exceptions.ChunkedEncodingError:
                problem = f"{service} broke off its reply"
            except requests.RequestException as error:
                problem = (
                    f"{service} did not answer in time"
                    if isinstance(error, requests.ReadTimeout)
                    else f"Could not reach {service}"
                )
                if greeting:
                    break
            resume_at = time.monotonic() + self.first_pause_s * 2 ** (attempt - 1) * (attempt < _ATTEMPTS)
            while (left_s := resume_at - time.monotonic()) > 0:
                progress(0, f"{problem}; trying again in {left_s:.0f} s")
                time.sleep(min(left_s, 0.1))
        raise SharcError(f"{problem}. Check the network, or try again later: what has arrived so far is kept.")


class PassingFailure(Exception):
    """A reply that is no good, where the same request may well succeed later."""


def checked(response: Any, service: str) -> Any:
    """The response, if its HTTP status is a success."""
    if response.status_code == 403:
        raise SharcError(
            f"{service} refuses this computer (HTTP 403), as it does after too many parallel jobs. "
            "Trying again would make it worse: write to the service's help desk."
        )
    if response.status_code in _PASSING_STATUSES:
        raise PassingFailure(f"HTTP {response.status_code}")
    return response
