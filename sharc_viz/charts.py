"""Small plots as plain data, which the page and Matplotlib both draw."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True, eq=False)
class Series:
    name: str  # empty to stay out of the legend
    x: np.ndarray
    y: np.ndarray
    color: str
    style: Literal["line", "dashed", "marked", "bars"] = "line"  # bars take one more x than y: their edges
    band: tuple[np.ndarray, np.ndarray] | None = None  # lower and upper y


@dataclass(frozen=True, eq=False)
class Chart:
    x_title: str
    y_title: str
    series: tuple[Series, ...]
    log_x: bool = False
    log_y: bool = False
    flipped_x: bool = False
    flipped_y: bool = False
