"""The selected rows, and the selections that have a name. They stay the same sources, whatever happens to the map."""

import re
from collections import deque
from dataclasses import replace
from functools import cache, partial

import numpy as np
import param

from sharc_viz.columns import NO_CATEGORY, Column
from sharc_viz.errors import SharcError
from sharc_viz.figures.coloring import ByCategory
from sharc_viz.figures.scene import Scene
from sharc_viz.palette import SELECTION_COLORS
from sharc_viz.projection.recipes import map_recipe
from sharc_viz.selection.expression import where
from sharc_viz.selection.regions import inside_polygon, simplified
from sharc_viz.selection.selection import Membership, Mode, Selection, Steps, combine
from sharc_viz.work import NamedSelection

from .data import Data
from .jobs import Jobs
from .shelf import Offer, Shelf

NAMED = "selection"
_UNDO_STEPS = 50
_MOST_NAMED = 100

_State = tuple[Selection | None, tuple[NamedSelection, ...]]


class Selections(param.Parameterized):
    current = param.Parameter(None)
    named = param.Parameter(())
    mode = param.Selector(
        objects={"New": "new", "Add": "add", "Subtract": "subtract", "Within": "intersect"},
        doc="What the next lasso, box or click does to the selection. Holding Shift adds, and holding Alt subtracts.",
    )

    def __init__(self, jobs: Jobs, data: Data, shelf: Shelf) -> None:
        super().__init__()
        self._jobs, self._data, self._shelf = jobs, data, shelf
        self.past: deque[_State] = deque(maxlen=_UNDO_STEPS)
        self.future: list[_State] = []
        data.param.watch(lambda _: self.restore(None, ()), "table")
        data.param.watch(self._forget_steps, "catalog", precedence=1)

    def _forget_steps(self, event: param.parameterized.Event) -> None:
        """With other roles, the same condition or outline could select other rows."""
        if event.old is not None and event.old.roles != event.new.roles:
            self.past = deque((_as_rows(*state) for state in self.past), _UNDO_STEPS)
            self.future = [_as_rows(*state) for state in self.future]
            self._set(*_as_rows(self.current, self.named))

    def select(
        self,
        mask: np.ndarray,
        recipe: str,
        mode: Mode | None = None,
        *,
        steps: Steps | None = None,
        saw_labels: bool = False,
    ) -> None:
        self._change(combine(self.current, Selection(mask, recipe, steps, saw_labels), mode or self.mode))

    def select_region(self, scene: Scene, corners: np.ndarray, mode: Mode | None = None) -> None:
        """Select the points of a plot inside a polygon, given in its plotted coordinates."""
        if len(scene.x.values) != len(self._data.catalog) or len(corners := simplified(corners)) < 3:
            return
        recipe, labels = scene.map and map_recipe(scene.map), self._data.catalog.labels
        self.select(
            inside_polygon(scene.x.plotted, scene.y.plotted, corners),
            f"a region of the {scene.map.title} map"
            if scene.map
            else f"a region of {scene.y.title} against {scene.x.title}",
            mode,
            steps={"map": recipe, "corners": corners.tolist()} if recipe else None,
            saw_labels=bool(labels)
            and isinstance(scene.coloring, ByCategory)
            and scene.coloring.column.values is labels.values,
        )

    def select_where(self, text: str, mode: Mode | None = None) -> None:
        catalog = self._data.require_space().catalog
        offers = {offer.key: offer for group in self._shelf.groups.values() for offer in group}
        derived_names = []

        def derived(name: str) -> Column | None:
            if name in offers:
                derived_names.append(name)
            return offers[name].load() if name in offers else None

        def done(mask: np.ndarray) -> None:
            saw_labels = bool({"class", catalog.roles.label} & set(re.findall(r"\w+", text)))
            self.select(mask, text, mode, steps=None if derived_names else {"expression": text}, saw_labels=saw_labels)

        self._jobs.start("expression", lambda _: where(catalog, text, derived), done)

    def clear(self) -> None:
        self._change(None)

    def invert(self) -> None:
        self._change(self.required().inverted())

    def required(self) -> Selection:
        if self.current is None:
            raise SharcError("Select some sources first: drag on the map.")
        return self.current

    def keep_as(self, name: str) -> None:
        """Name the current selection. An existing name gets the new rows."""
        taken, selection = [each.name for each in self.named], self.required()
        name = name.strip() or next(
            f"Selection {number}" for number in range(1, _MOST_NAMED + 2) if f"Selection {number}" not in taken
        )
        if name in taken:
            self._change(
                None, tuple(replace(each, selection=selection) if each.name == name else each for each in self.named)
            )
        elif len(taken) >= _MOST_NAMED:
            raise SharcError(f"There are {_MOST_NAMED} named selections already. Remove one first.")
        else:
            uses = [each.color for each in self.named]
            self._change(None, (*self.named, NamedSelection(name, min(SELECTION_COLORS, key=uses.count), selection)))

    def adopt(self, regions: list[Membership]) -> None:
        """Name the members of a model's regions, unless their names are taken."""
        taken = {each.name for each in self.named}
        new = [
            NamedSelection(
                region.name,
                SELECTION_COLORS[place % len(SELECTION_COLORS)],
                Selection(region.mask, "a region of the model"),
            )
            for place, region in enumerate(regions, len(taken))
            if region.name not in taken
        ]
        if new:
            self._change(self.current, (*self.named, *new)[:_MOST_NAMED])

    def recall(self, index: int, mode: Mode | None = None) -> None:
        self._change(
            combine(
                self.current,
                replace(self.named[index].selection, recipe=f"“{self.named[index].name}”"),
                mode or self.mode,
            )
        )

    def rename(self, index: int, name: str) -> None:
        if not name.strip() or name.strip() in [each.name for each in self.named if each is not self.named[index]]:
            raise SharcError("Each selection needs a name of its own.")
        self._edit(index, name=name.strip())

    def recolor(self, index: int) -> None:
        color = self.named[index].color
        place = SELECTION_COLORS.index(color) if color in SELECTION_COLORS else -1
        self._edit(index, color=SELECTION_COLORS[(place + 1) % len(SELECTION_COLORS)])

    def remove(self, index: int) -> None:
        self._change(self.current, self.named[:index] + self.named[index + 1 :])

    def undo(self) -> None:
        if self.past:
            self.future.append((self.current, self.named))
            self._set(*self.past.pop())

    def redo(self) -> None:
        if self.future:
            self.past.append((self.current, self.named))
            self._set(*self.future.pop())

    def restore(self, current: Selection | None, named: tuple[NamedSelection, ...]) -> None:
        self._jobs.cancel("expression")
        self.past.clear()
        self.future.clear()
        self._set(current, named)

    def _edit(self, index: int, **changes: str) -> None:
        self._change(
            self.current, (*self.named[:index], replace(self.named[index], **changes), *self.named[index + 1 :])
        )

    def _change(self, current: Selection | None, named: tuple[NamedSelection, ...] | None = None) -> None:
        self.past.append((self.current, self.named))
        self.future.clear()
        self._set(current, self.named if named is None else named)

    def _set(self, current: Selection | None, named: tuple[NamedSelection, ...]) -> None:
        if named is not self.named:
            offers = [Offer(NAMED, "Named selections", cache(partial(_as_column, named)))] if named else []
            self._shelf.put(
                "Selections", offers, [partial(Membership, each.name, each.selection.mask) for each in named]
            )
            self.named = named
        self.current = current


def _as_rows(current: Selection | None, named: tuple[NamedSelection, ...]) -> _State:
    bare = tuple(replace(each, selection=replace(each.selection, steps=None)) for each in named)
    return current and replace(current, steps=None), bare


def _as_column(named: tuple[NamedSelection, ...]) -> Column:
    """Where selections overlap, the smaller one shows."""
    codes = np.full(len(named[0].selection.mask), NO_CATEGORY, np.int8)
    for index, each in sorted(enumerate(named), key=lambda entry: -len(entry[1].selection.rows)):
        codes[each.selection.rows] = index
    return Column(
        NAMED,
        codes,
        "Named selection",
        blank="The rest",
        categories=tuple(each.name for each in named),
        colors=tuple(each.color for each in named),
    )
