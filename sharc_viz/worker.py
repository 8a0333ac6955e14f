"""Runs a function in a process of its own, which can be killed at any moment and takes its imports with it.

The process is a fresh interpreter, as TensorFlow needs. Unlike `multiprocessing`, it does not run the caller's
main script again, so scripts and notebooks need no guard.
"""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from tempfile import TemporaryFile
from threading import Thread
from typing import IO, Any, TypeVar

from .errors import SharcError
from .progress import Progress, silent

Result = TypeVar("Result")
Send = Callable[[Any], None]
_CANCEL_POLL_S = 0.1


class WorkerDied(SharcError):
    """The process ended without a word."""


def run_in_worker(
    function: Callable[..., Result], *arguments: Any, progress: Progress = silent, receive: Send = lambda _: None
) -> Result:
    """Return `function(*arguments, progress=…, send=…)`. What it sends meanwhile is given to `receive`."""
    command = [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with (
        TemporaryFile() as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=environment
        ) as process,
    ):
        inbox: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        relay = Thread(target=_relay, args=((function, arguments), process.stdin, process.stdout, inbox), daemon=True)
        relay.start()
        try:
            return _await_result(inbox, progress, receive, log)
        finally:
            process.kill()
            relay.join()
            with suppress(OSError):  # a request may be left half written
                process.stdin.close()  # type: ignore[union-attr]


def _relay(request: Any, to_worker: IO[bytes], from_worker: IO[bytes], inbox: SimpleQueue) -> None:
    try:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            pickle.dump(request, to_worker)
            to_worker.flush()
            while True:
                inbox.put(pickle.load(from_worker))
    finally:
        inbox.put(("ended", None))


def _await_result(inbox: SimpleQueue, progress: Progress, receive: Send, log: IO[bytes]) -> Any:
    status = (0.0, "Starting")
    while True:
        try:
            kind, value = inbox.get(timeout=_CANCEL_POLL_S)
        except Empty:
            kind, value = "progress", status
        match kind:
            case "progress":
                progress(*(status := value))
            case "message":
                receive(value)
            case "result":
                return value
            case "refusal":
                raise SharcError(value)
            case "failure":
                raise RuntimeError(f"The worker failed:\n{value}")
            case _:
                log.seek(0)
                last_words = log.read()[-300:].decode(errors="replace").strip()
                raise WorkerDied(f"The worker process died, perhaps for lack of memory. Try fewer rows. {last_words}")


def _serve() -> None:
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not get between the messages

    def post(kind: str, value: Any) -> None:
        channel.write(pickle.dumps((kind, value)))
        channel.flush()

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        Thread(target=end_with_parent, daemon=True).start()
        callbacks = {"progress": lambda *status: post("progress", status), "send": lambda value: post("message", value)}
        post("result", function(*arguments, **callbacks))
    except SharcError as error:
        post("refusal", str(error))
    except Exception:
        post("failure", traceback.format_exc())
