"""Clocks, memory gauges and the rows of the result table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event, Thread
from unittest.mock import patch

import psutil

HEADER = "| Work | Ours | Baseline | Ratio | Notes |\n|---|---|---|---|---|"


@dataclass(frozen=True)
class Result:
    work: str
    ours: float
    baseline: float | None = None
    notes: str = ""
    unit: str = " s"

    def __str__(self) -> str:
        baseline = "" if self.baseline is None else f"{self.baseline:.4g}{self.unit}"
        ratio = f"{self.baseline / self.ours:.1f}x" if self.baseline and self.unit == " s" else ""
        return f"| {self.work} | {self.ours:.4g}{self.unit} | {baseline} | {ratio} | {self.notes} |"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def typical_seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The median of several runs, after one that loads and compiles."""
    work()
    return median(seconds(work) for _ in range(runs))


@contextmanager
def peak_memory(pid: int | None = None) -> Iterator[list[float]]:
    """Yields a list whose one item becomes the peak resident MB of a process and its children."""
    process, done = psutil.Process(pid), Event()
    peak = [process.memory_info().rss / 1e6]

    def gauge() -> None:
        while not done.wait(0.02):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak[0] = max(peak[0], sum(member.memory_info().rss for member in family) / 1e6)

    thread = Thread(target=gauge)
    thread.start()
    try:
        yield peak
    finally:
        done.set()
        thread.join()


@contextmanager
def private_home() -> Iterator[None]:
    """Keeps saved work out of the user's own folders, and theirs out of the run."""
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        patch.dict(os.environ, SHARC_VIZ_HOME=folder, SHARC_VIZ_CACHE=folder),
    ):
        yield


def timed_command(work: str, *arguments: object) -> Result:
    command = [sys.executable, "-m", "sharc_viz", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process, peak_memory(process.pid) as megabytes:
        elapsed = seconds(process.wait)
    if process.returncode:
        raise RuntimeError(f"{work} failed")
    return Result(work, elapsed, notes=f"peak {megabytes[0]:,.0f} MB")
