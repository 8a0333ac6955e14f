"""Work that saves itself. Each tab has a file of its own, which the address of the page names."""

import filecmp
import hashlib
import os
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import param
import platformdirs

from sharc_viz.errors import SharcError
from sharc_viz.fetch.catalogs import CPZ_ROWS, cpz_path, is_whole
from sharc_viz.work import WORK_SUFFIX, Work, fingerprint

from .jobs import Job
from .saving import PLAIN, capture, prepare

if TYPE_CHECKING:
    from .session import Session

FRESH = "new"
_MOST_KEPT_WITHOUT_SELECTIONS = 30
_SETTING_PAUSE_S = 1.0
_in_use: WeakValueDictionary[str, "Journal"] = WeakValueDictionary()
_closing = Lock()  # or two equal files could each be deleted in favor of the other


def home_folder(name: str) -> Path:
    """One of the user's own folders, which others on this computer cannot read."""
    folder = Path(os.environ.get("SHARC_VIZ_HOME") or platformdirs.user_data_dir("sharc-viz"), name)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def recent_work() -> list[Path]:
    """The files that hold a selection, newest first. Their names are `id.launch.selections.catalog`."""
    return [path for path in _all_work() if path.name.split(".")[2] != "0"]


def _all_work(pattern: str = "[0-9a-f]" * 12) -> list[Path]:
    dated = []
    for path in home_folder("work").glob(f"{pattern}.*.*.*{WORK_SUFFIX}"):
        with suppress(FileNotFoundError):  # another tab has just replaced it
            dated.append((path.stat().st_mtime, path))
    return [path for _, path in sorted(dated, reverse=True)]


class Journal(param.Parameterized):
    id = param.String(
        "", doc="Names this tab's file. A new one is drawn for each catalog, so that no work replaces another."
    )

    def __init__(self, session: "Session") -> None:
        super().__init__()
        self._session, self.launch = session, ""
        self._resumed_id: str | None = None
        self._has_changed = False
        session.data.param.watch(self._new_file, "table")
        session.selections.param.watch(self._selections_changed, ["current", "named"])
        for part, names in [
            *PLAIN.items(),
            ("maps", ("finished",)),
            ("matcher", ("matches",)),
            ("models", ("model",)),
            ("explainer", ("islands",)),
        ]:
            getattr(session, part).param.watch(lambda *_: self._save(_SETTING_PAUSE_S), list(names))

    def start(self, paths: tuple[Path, ...], options: dict[str, Any], id: str) -> None:
        """Go on with the work that `id` names or else, after a restart, with the latest on this catalog."""
        given = self._session.data.given
        self.launch = hashlib.sha256(repr((paths, options, given and fingerprint(given.table))).encode()).hexdigest()[
            :8
        ]
        named = _all_work(id) if re.fullmatch("[0-9a-f]{12}", id) else [] if id == FRESH else recent_work()
        ours = [path for path in named if path.name.split(".")[1] == self.launch]
        if ours and (id or ours[0].name.split(".")[0] not in _in_use):
            self.restore(ours[0], otherwise=partial(self._open, paths, options))
        else:
            self._open(paths, options)

    def _open(self, paths: tuple[Path, ...], options: dict[str, Any], warning: str | None = None) -> None:
        data = self._session.data
        data.say_when_open(warning)
        if data.given:
            data.adopt(data.given)
        else:
            data.open(paths or ((cpz_path(),) if is_whole(cpz_path(), CPZ_ROWS) else ()), options)

    def restore(self, path: Path, otherwise: Callable[[str], None] | None = None) -> None:
        session, jobs = self._session, self._session.jobs

        def work(job: Job) -> Callable[[], None]:
            try:
                return prepare(session, Work.load(session.data.folders.checked(path)), path, job)
            except SharcError as error:
                if otherwise is None:
                    raise
                return partial(otherwise, str(error))

        def done(apply: Callable[[], None]) -> None:
            # Its file may still be that of another tab, so the work goes on in a copy unless that tab is gone.
            id = path.name.split(".")[0]
            self._resumed_id = id if path.parent == home_folder("work") and id not in _in_use else None
            earlier_id = self.id
            apply()
            if self.id == earlier_id:  # the same catalog was open, with work of its own
                self._new_file()

        jobs.start("data", work, done, "Restoring your work")

    def download(self) -> None:
        build = capture(self._session)
        self._session.exports.file(f"work{WORK_SUFFIX}", lambda path: build().save(path))

    def close(self) -> None:
        if _in_use.pop(self.id, None) is None:
            return
        with _closing, suppress(OSError):  # a reload goes on in a copy, and one of the two is enough
            for own in _all_work(self.id):
                if any(other != own and filecmp.cmp(own, other, shallow=False) for other in _all_work()):
                    own.unlink()

    def _new_file(self, *_: object) -> None:
        self.close()
        is_restored = self._session.data.is_restored
        self.id = (is_restored and self._resumed_id) or secrets.token_hex(6)
        self._resumed_id = None
        _in_use[self.id] = self

    def _selections_changed(self, *_: object) -> None:
        self._save(0)

    def _save(self, pause_s: float) -> None:
        """Later in this tick, when all parts of the state agree."""
        if not self._has_changed:
            self._has_changed = True
            self._session.jobs.post(lambda: self._write(pause_s))

    def _write(self, pause_s: float) -> None:
        self._has_changed, session, id = False, self._session, self.id
        if session.data.space is None or session.maps.is_adapting:
            return
        build = capture(session)
        count = len(session.selections.named) + bool(session.selections.current)
        catalog = re.sub(r"[^\w-]+", "_", session.data.catalog.name)[:60]
        path = home_folder("work") / f"{id}.{self.launch}.{count}.{catalog}{WORK_SUFFIX}"
        is_urgent = pause_s == 0 or session.jobs.is_running(f"save {id}")

        def work(job: Job) -> None:
            if job.canceled.wait(0 if is_urgent else pause_s):
                return
            build().save(path, overwrite=True)
            bare = [other for other in _all_work() if other.name.split(".")[2] == "0"]
            for other in {*_all_work(id), *bare[_MOST_KEPT_WITHOUT_SELECTIONS:]} - {path}:
                other.unlink(missing_ok=True)

        session.jobs.start(f"save {id}", work)
