"""Every column that a plot can show, whether it comes from the file or was derived."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise

import param

from sharc_viz.catalog.catalog import Catalog
from sharc_viz.catalog.colors import ColorSet
from sharc_viz.columns import Column, Exportable

from .data import Data

CLASS, REDSHIFT = "class", "redshift"
_GROUP_ORDER = ("Sources", "Classifier", "Map", "Colors", "File")


@dataclass(frozen=True, eq=False)
class Offer:
    """A column by name. Loading it can take long, so that happens in a job."""

    key: str
    label: str
    load: Callable[[], Column]

    @classmethod
    def of(cls, column: Column) -> "Offer":
        return cls(column.name, column.label or column.name, lambda: column)


class Shelf(param.Parameterized):
    groups = param.Dict({})

    def __init__(self, data: Data) -> None:
        super().__init__()
        self._data = data
        self._exported: dict[str, list[Callable[[], Exportable]]] = {}
        data.param.watch(self._take_stock, ["table", "space"])

    def add(self, group: str, columns: Iterable[Column], only_plotted: Iterable[Offer] = ()) -> None:
        """Replace a group by columns that go into plots, and also into tables and files."""
        offers = [Offer.of(column) for column in columns]
        self.put(group, [*offers, *only_plotted], [offer.load for offer in offers])

    def put(self, group: str, offers: Iterable[Offer], exported: Iterable[Callable[[], Exportable]] = ()) -> None:
        self._exported[group] = list(exported)
        groups = self.groups | {group: list(offers)}
        self.groups = {name: groups[name] for name in in_menu_order(groups) if groups[name]}

    def get(self, key: str) -> Offer | None:
        return next((offer for offers in self.groups.values() for offer in offers if offer.key == key), None)

    def exported(self) -> list[Callable[[], Exportable]]:
        """How to load each column that goes beside the catalog's own."""
        return [load for group in self.groups for load in self._exported[group]]

    def _take_stock(self, *events: param.parameterized.Event) -> None:
        catalog, color_set = self._data.catalog, self._data.space.color_set
        with param.parameterized.batch_call_watchers(self):
            if any(event.name == "table" for event in events):
                self.groups, self._exported = {}, {}
            roles = [(CLASS, "Class", catalog.labels), (REDSHIFT, "Redshift", catalog.redshift)]
            self.put("Sources", [Offer.of(replace(c, name=key, label=label)) for key, label, c in roles if c])
            usual = ColorSet("Usual", tuple(pairwise(catalog.roles.bands)))
            colors = {
                name: bands for each in (usual, color_set) for name, bands in zip(each.names, each.colors, strict=True)
            }.items()
            self.put(
                "Colors",
                [
                    Offer(f"color:{name}", name, cache(partial(_color, catalog, name, *bands)))
                    for name, bands in colors
                    if bands[1]
                ],
            )
            self.put(
                "File",
                [Offer(f"file:{name}", name, cache(partial(catalog.column, name))) for name in catalog.plottable_names],
            )


def _color(catalog: Catalog, name: str, first: str, second: str) -> Column:
    return Column(name, catalog.magnitudes(first) - catalog.magnitudes(second), unit="mag", colormap="plasma")


def in_menu_order(groups: Iterable[str]) -> list[str]:
    """Groups that others add come after those of the map, and before the long lists."""
    place = {name: index for index, name in enumerate(_GROUP_ORDER)}
    return sorted(dict.fromkeys(groups), key=lambda name: place.get(name, place["Map"] + 0.5))
