"""Matplotlib figures at the sizes and in the style of a journal."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

import matplotlib as mpl
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from ..errors import SharcError
from ..files import atomic_path

WIDTHS_MM = {"one column": 88.0, "two columns": 180.0}
FIGURE_FORMATS = ("pdf", "svg", "png")
DPI = 400
_MM_PER_INCH = 25.4
_STYLE = {
    "font.family": "STIXGeneral",
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.1,
    "legend.frameon": False,
    "legend.handletextpad": 0.3,
    "legend.columnspacing": 0.7,
    "legend.labelspacing": 0.2,
    "pdf.fonttype": 42,  # journals reject Type 3 fonts
    "svg.fonttype": "none",
    "text.parse_math": False,  # a column may well be called $x$
    "xtick.top": True,
    "ytick.right": True,
    **{f"{axis}tick.direction": "in" for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.minor.width": 0.4 for axis in "xy"},
}
_style_lock = RLock()  # Matplotlib's settings are global


@contextmanager
def journal_figure(
    path: Path | str, width_mm: float, aspect: float, *, simulated: bool = False, overwrite: bool = False
) -> Iterator[Figure]:
    """A figure to draw on, `aspect` times as high as wide, which is then saved in the format of the suffix."""
    if Path(path).suffix[1:].lower() not in FIGURE_FORMATS:
        raise SharcError(f"{Path(path).name}: a figure is saved as .{', .'.join(FIGURE_FORMATS)}.")
    with _style_lock, mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        width = width_mm / _MM_PER_INCH
        figure = Figure((width, width * aspect), dpi=DPI, layout="constrained")
        yield figure
        if simulated:
            first = figure.axes[0]
            first.text(0.02, 0.02, "Simulated data", transform=first.transAxes, color="#b3261e", zorder=10)
        with atomic_path(path, overwrite=overwrite) as temporary:
            figure.savefig(temporary, dpi=DPI)


def plain_log_ticks(axis: Axis, powers: tuple[float, float]) -> None:
    """Ticks as 3000 and 5000, where powers of ten alone would leave the axis bare."""
    decades = powers[1] - powers[0]
    axis.set_major_locator(
        LogLocator(subs=(1,) if decades > 2.5 else (1, 2, 5) if decades > 0.9 else (1, 2, 3, 4, 6, 8))
    )
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())
