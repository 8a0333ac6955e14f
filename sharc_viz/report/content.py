"""What a report is made of. Sections fill these in, and the page lays them out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from matplotlib.figure import Figure


class Cell(NamedTuple):
    text: str
    detail: str = ""  # in small print, such as an interval
    published: str = ""


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    groups: tuple[tuple[tuple[Cell, ...], ...], ...]  # of rows; a rule divides the groups
    text_columns: int = 1  # the others hold numbers


@dataclass(frozen=True)
class Drawing:
    """A figure two columns wide, and `aspect` times as high."""

    draw: Callable[[Figure], None]
    aspect: float


@dataclass(frozen=True)
class Section:
    label: str  # as in the paper, such as "Figure 2"
    title: str
    caption: str
    body: Table | Drawing

    @property
    def slug(self) -> str:
        """The name of its files, and its anchor in the page."""
        return self.label.lower().replace(" ", "-")
