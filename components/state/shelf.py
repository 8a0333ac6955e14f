"""Every column that a plot can show, whether it comes from the file or was derived."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial

import param

from sharc_viz.catalog.catalog import Catalog
from sharc_viz.columns import Column

from .data import Data

CLASS, REDSHIFT = "class", "redshift"
_GROUP_ORDER = ("Sources", "Classifier", "Map", "Colors", "File")


@dataclass(frozen=True, eq=False)
class Offer:
    """A column by name. Loading it can take long, so that happens in a job."""

    key: str
    label: str
    load: Callable[[], Column]
    exported: bool = False  # it goes into tables and files, beside the catalog's own columns

    @classmethod
    def of(cls, column: Column, *, exported: bool = True) -> "Offer":
        return cls(column.name, column.label or column.name, lambda: column, exported)


class Shelf(param.Parameterized):
    groups = param.Dict({})

    def __init__(self, data: Data) -> None:
        super().__init__()
        self._data = data
        data.param.watch(self._take_stock, ["table", "space"])

    def put(self, group: str, offers: Iterable[Offer]) -> None:
        groups = self.groups | {group: list(offers)}
        # Groups that others add come after those of the map, and before the long lists.
        place = {name: index for index, name in enumerate(_GROUP_ORDER)}
        self.groups = {
            name: groups[name] for name in sorted(groups, key=lambda name: place.get(name, 2.5)) if groups[name]
        }

    def get(self, key: str) -> Offer | None:
        return next((offer for offers in self.groups.values() for offer in offers if offer.key == key), None)

    def exported(self) -> list[Offer]:
        return [offer for offers in self.groups.values() for offer in offers if offer.exported]

    def _take_stock(self, *events: param.parameterized.Event) -> None:
        catalog, color_set = self._data.catalog, self._data.space.color_set
        with param.parameterized.batch_call_watchers(self):
            if any(event.name == "table" for event in events):
                self.groups = {}
            roles = [(CLASS, "Class", catalog.labels), (REDSHIFT, "Redshift", catalog.redshift)]
            self.put(
                "Sources", [Offer.of(replace(c, name=key, label=label), exported=False) for key, label, c in roles if c]
            )
            colors = zip(color_set.names, color_set.colors, strict=True)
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
