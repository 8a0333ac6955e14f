"""Work off the page's thread. Each kind has a lane, in which a newer request replaces an older one."""

import logging
import time
from collections.abc import Callable
from copy import copy
from threading import Event, Thread
from typing import Any, NamedTuple, TypeVar

import param

from sharc_viz.errors import SharcError
from sharc_viz.progress import Canceled, Progress

Result = TypeVar("Result")
Dispatch = Callable[[Callable[[], None]], Any]
"""Runs a function soon, on the thread that owns the state."""


class Notice(NamedTuple):
    text: str
    is_error: bool = False
    code: str = ""


class Status(NamedTuple):
    fraction: float
    message: str


class Job:
    """What running work sees of the page. It is a progress callback."""

    def __init__(self, jobs: "Jobs", lane: str) -> None:
        self._jobs, self._lane = jobs, lane
        self._published_at: dict[Callable[..., None], float] = {}
        self._progress: Progress | None = None
        self.canceled, self.ended = Event(), Event()

    def __call__(self, fraction: float, message: str) -> None:
        if self._progress:
            return self._progress(fraction, message)
        if self.canceled.is_set():
            raise Canceled
        publish = (
            self.publish if message and not fraction else self.publish_sometimes
        )  # the start of a stage is always shown
        return publish(self._jobs.report, self._lane, Status(fraction, message))

    def reporting_to(self, progress: Progress) -> "Job":
        """This job, for a stage whose progress goes through another callback."""
        stage = copy(self)
        stage._progress = progress
        return stage

    def publish(self, receive: Callable[..., Any], *values: Any) -> None:
        """Hand values to the page's thread, unless the job has been replaced by then."""
        self._jobs.post(lambda: None if self.canceled.is_set() else receive(*values))

    def publish_sometimes(self, receive: Callable[..., Any], *values: Any, interval_s: float = 0.25) -> None:
        """For interim values, of which the page needs only a few."""
        if time.monotonic() - self._published_at.get(receive, 0) > interval_s:
            self._published_at[receive] = time.monotonic()
            self.publish(receive, *values)


class Jobs(param.Parameterized):
    statuses = param.Dict({}, doc="The progress of each lane that the user should know about.")
    notice = param.Parameter(None)
    rested = param.Event(doc="The last running job has ended.")

    def __init__(self, dispatch: Dispatch) -> None:
        super().__init__()
        self._dispatch: Dispatch | None = dispatch
        self._running: dict[str, Job] = {}

    def start(
        self,
        lane: str,
        work: Callable[[Job], Result],
        done: Callable[[Result], None] = lambda _: None,
        message: str | None = None,
    ) -> None:
        """Run `work` in a thread and give `done` its result. With a `message`, the page shows it and Cancel."""
        previous, job = self._running.get(lane), Job(self, lane)
        if previous:
            previous.canceled.set()
        self._running[lane] = job
        if message:
            self.statuses = self.statuses | {lane: Status(0, message)}

        def run() -> None:
            try:
                if previous:
                    previous.ended.wait()  # a dragged slider must not pile up threads on the cores
                if not job.canceled.is_set():
                    job.publish(done, work(job))
            except Canceled:
                pass
            except Exception as error:
                job.publish(self.complain, error.with_traceback(None) if isinstance(error, SharcError) else error)
            finally:
                job.publish(self.cancel, lane)
                job.ended.set()

        Thread(target=run, name=lane, daemon=True).start()

    def cancel(self, lane: str) -> None:
        if job := self._running.pop(lane, None):
            job.canceled.set()
        if lane in self.statuses:
            self.statuses = {other: status for other, status in self.statuses.items() if other != lane}
        if job and not self._running:
            self.rested = True

    def is_running(self, lane: str | None = None) -> bool:
        return lane in self._running if lane else bool(self._running)

    def report(self, lane: str, status: Status) -> None:
        if lane in self.statuses:
            self.statuses = self.statuses | {lane: status}

    def tell(self, text: str) -> None:
        self.notice = Notice(text)

    def complain(self, error: Exception) -> None:
        if isinstance(error, SharcError | OSError):
            self.notice = Notice(str(error), is_error=True)
        else:
            logging.getLogger(__name__).error("A step failed", exc_info=error)
            self.notice = Notice(f"This step failed ({error!r}). The server's log has the details.", is_error=True)

    def post(self, function: Callable[[], None]) -> None:
        """Run a function on the page's thread, and show what it has to complain about."""

        def attempt() -> None:
            try:
                function()
            except Exception as error:
                self.complain(error)

        if dispatch := self._dispatch:
            dispatch(attempt)

    def close(self) -> None:
        self._dispatch = None
        for lane, job in self._running.items():
            if not lane.startswith("save"):
                job.canceled.set()
        self._running.clear()
