"""Progress on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from sharc_viz.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws on standard error, if that is a terminal."""
    with tqdm(total=1, bar_format="{percentage:3.0f}% {bar:24} {elapsed} {desc}", leave=False, disable=None) as bar:

        def show(fraction: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.n = min(max(fraction, 0), 1)
            bar.refresh()

        yield show
