"""The progress-and-cancel callback that every long function takes."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the finished fraction and what is going on. It cancels the work by raising `Canceled`."""


class Canceled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def silent(fraction: float, message: str) -> None:
    """The callback for callers who do not watch."""


def part(progress: Progress, start: float, stop: float, prefix: str = "") -> Progress:
    """The callback for one stage, which covers `start` to `stop` of the whole."""
    return lambda fraction, message: progress(start + fraction * (stop - start), prefix + message)
