"""A selection is a row mask, plus how it was made."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

Mode = Literal["new", "add", "subtract", "intersect"]
_COMBINATIONS = {
    "add": ("plus", lambda old, new: old | new),
    "subtract": ("minus", lambda old, new: old & ~new),
    "intersect": ("within", lambda old, new: old & new),
}


@dataclass(frozen=True, eq=False)
class Selection:
    mask: np.ndarray
    recipe: str

    @cached_property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.mask)


def combine(current: Selection | None, other: Selection, mode: Mode) -> Selection | None:
    if mode == "new" or current is None:
        return other if mode in ("new", "add") else None
    word, operation = _COMBINATIONS[mode]
    return Selection(operation(current.mask, other.mask), f"{current.recipe}, {word} {other.recipe}")
