"""Progress bars and tables on a terminal."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws on standard error, if that is a terminal."""
    from tqdm import tqdm

    with tqdm(total=1, bar_format="{percentage:3.0f}% {bar:24} {elapsed} {desc}", leave=False, disable=None) as bar:

        def show(fraction: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.n = min(max(fraction, 0), 1)
            bar.refresh()

        yield show


def aligned(rows: Sequence[Sequence[str]], text_columns: int = 1) -> list[str]:
    """The lines of a table: text to the left, and the numbers after it to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    patterns = [f"{'<' if place < text_columns else '>'}{width}" for place, width in enumerate(widths)]
    return ["  ".join(map(format, row, patterns)).rstrip() for row in rows]
