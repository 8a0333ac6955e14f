"""A selection is a row mask, plus how it was made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa

Mode = Literal["new", "add", "subtract", "intersect"]
Steps = dict[str, Any]
"""A tree of plain values. A branch is {"operation", "of"}; a leaf is {"expression"}, or {"corners"} with the
recipe of a "map"."""

OPERATIONS: dict[str, Callable[..., np.ndarray]] = {
    "add": lambda old, new: old | new,
    "subtract": lambda old, new: old & ~new,
    "intersect": lambda old, new: old & new,
    "invert": lambda old: ~old,
}
_WORDS = {"add": "plus", "subtract": "minus", "intersect": "within"}
_MOST_LEAVES = 40
_LONGEST_RECIPE = 400


@dataclass(frozen=True, eq=False)
class Selection:
    mask: np.ndarray
    recipe: str
    steps: Steps | None = None  # None where only the rows themselves can say
    saw_labels: bool = False  # made with the true classes in view, so its scores are optimistic

    @cached_property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.mask)

    def inverted(self) -> "Selection":
        return Selection(~self.mask, f"all but ({self.recipe})", _branch("invert", self), self.saw_labels)


def combine(current: Selection | None, other: Selection, mode: Mode) -> Selection | None:
    if mode == "new" or current is None:
        return other if mode in ("new", "add") else None
    recipe = f"{current.recipe}, {_WORDS[mode]} {other.recipe}"
    return Selection(
        OPERATIONS[mode](current.mask, other.mask),
        recipe if len(recipe) < _LONGEST_RECIPE else "many steps",
        _branch(mode, current, other),
        current.saw_labels or other.saw_labels,
    )


def _branch(operation: str, *parts: Selection) -> Steps | None:
    steps = {"operation": operation, "of": [part.steps for part in parts]}
    return steps if all(part.steps for part in parts) and len(list(leaves(steps))) <= _MOST_LEAVES else None


def leaves(steps: Steps) -> Iterator[Steps]:
    if "operation" not in steps:
        yield steps
    for part in steps.get("of", []):
        yield from leaves(part)


def replay(steps: Steps, mask_of: Callable[[Steps], np.ndarray]) -> np.ndarray:
    """The mask of a tree, given that of each leaf."""
    if "operation" not in steps:
        return mask_of(steps)
    return OPERATIONS[steps["operation"]](*(replay(part, mask_of) for part in steps["of"]))


@dataclass(frozen=True, eq=False)
class Membership:
    """A named mask as a column of a file."""

    name: str
    mask: np.ndarray

    def to_arrow(self, rows: np.ndarray | slice = slice(None)) -> tuple[pa.Field, pa.Array]:
        name = "".join(letter if letter.isalnum() else "_" for letter in self.name)
        return pa.field(f"in_{name}", pa.bool_(), metadata={"description": self.name}), pa.array(self.mask[rows])
