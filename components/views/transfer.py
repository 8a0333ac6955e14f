"""Uploads and downloads of any size. Panel's own widgets hold a whole file in one message, or in memory."""

import base64
from collections import deque
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from tempfile import mkdtemp
from typing import Any

import param
from panel.custom import JSComponent

from sharc_viz.errors import SharcError

from ..state.jobs import Jobs, Status
from .html import STATIC

LARGEST_UPLOAD_BYTES = 4 * 10**9
_CHUNK_BYTES = 6 * 2**20


class Transfer(JSComponent):
    """Receives the files that are dropped on the page or chosen in it, and sends files to be saved."""

    work_id = param.String()

    _esm = (STATIC / "transfer.js").read_text("utf-8")

    def __init__(self, jobs: Jobs, folder: Path, receive: Callable[[tuple[Path, ...], str], None]) -> None:
        super().__init__(margin=0)
        self._jobs, self._folder, self._receive = jobs, folder, receive
        self._incoming: list[Path] = []
        self._outgoing: deque[Path] = deque()
        self._sent_bytes = 0

    def download(self, path: Path) -> None:
        """Have the browser save a file, which is then deleted here."""
        self._outgoing.append(path)
        if len(self._outgoing) == 1:
            self._send_chunk()

    def name_work(self, id: str) -> None:
        """Put the id of the tab's saved work in the address, where a reload finds it."""
        self.work_id = id

    def _send_chunk(self) -> None:
        path = self._outgoing[0]
        with path.open("rb") as file:
            file.seek(self._sent_bytes)
            chunk = file.read(_CHUNK_BYTES)
        self._sent_bytes += len(chunk)
        last = self._sent_bytes == path.stat().st_size
        self._send_msg({"type": "download", "name": path.name, "data": base64.b64encode(chunk).decode(), "last": last})

    def _handle_msg(self, message: dict[str, Any]) -> None:
        self._jobs.post(lambda: self._answer(message))

    def _answer(self, message: dict[str, Any]) -> None:
        if "received" in message:
            if self._sent_bytes == self._outgoing[0].stat().st_size:
                self._outgoing.popleft().unlink()
                self._sent_bytes = 0
            if self._outgoing:
                self._send_chunk()
            return
        try:
            self._store_chunk(**message)
        except (SharcError, OSError) as error:
            self._abandon_upload()
            self._jobs.complain(error)

    def _store_chunk(self, name: str, size: int, offset: int, data: str | None, last: bool, purpose: str) -> None:
        if data is None:
            raise SharcError(f"The browser could not read {name}. If it is a folder, drop the files in it instead.")
        if max(size, offset) > LARGEST_UPLOAD_BYTES:
            raise SharcError(f"{name} is over {LARGEST_UPLOAD_BYTES // 10**9} GB. Open it from its folder instead.")
        if self._incoming and "upload" not in self._jobs.statuses:
            self._abandon_upload()  # canceled
            return
        if offset == 0:
            folder = self._incoming[0].parent if self._incoming else Path(mkdtemp(dir=self._folder))
            self._incoming.append(folder / PureWindowsPath(name).name)  # drops folders of either slash
        with self._incoming[-1].open("ab" if offset else "wb") as file:
            file.write(base64.b64decode(data))
        self._jobs.statuses = self._jobs.statuses | {"upload": Status(offset / max(size, 1), f"Uploading {name}")}
        if last:
            paths, self._incoming = tuple(self._incoming), []
            self._jobs.cancel("upload")
            self._receive(paths, purpose)
        else:
            self._send_msg({"type": "more"})

    def _abandon_upload(self) -> None:
        for path in self._incoming:
            if path.is_file():
                path.unlink()
        self._incoming = []
        self._jobs.cancel("upload")
        self._send_msg({"type": "stop"})
