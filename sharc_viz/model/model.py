"""The model that a `.sharc` file holds. Loading and applying it needs no TensorFlow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import __version__
from ..archive import Arrays, Manifest, damage_explained, nested, read_archive, within, write_archive
from ..catalog.bands import Band
from ..catalog.catalog import Catalog, read_catalog
from ..catalog.export import provenance, with_columns
from ..classify.classifiers import ClassifierSettings
from ..classify.consolidation import consolidate
from ..classify.scores import Scores
from ..columns import NO_CATEGORY
from ..errors import SharcError
from ..progress import Progress, silent
from ..projection.network import TrainedNetwork
from ..selection.regions import inside_regions
from ..selection.selection import Steps
from .band_matching import BandMap
from .member import Member
from .prediction import Prediction, predict
from .reading import Reading
from .tables import to_astropy
from .tree_member import TreeMember

if TYPE_CHECKING:
    from astropy.table import Table

KIND = "model"
VERSION = 1


@dataclass(frozen=True, eq=False)
class Model:
    """One member for each color set, and the rule that joins their verdicts."""

    members: tuple[Member, ...]
    method: str = "majority"
    entropy_limit: float = 0.1
    scores: Scores | None = None  # of the held-out rows; a flagged one counts as an outlier
    trained_on: str = ""
    simulated: bool = False
    version: str = __version__  # of the SHARC-viz that trained it
    regions: dict[str, Steps] = field(default_factory=dict)  # drawn on the first member's map, by name
    trees: TreeMember | None = None  # if given, they classify, and the members only place

    def __post_init__(self) -> None:
        if len({member.classes for member in self.parts}) != 1:
            raise SharcError(
                "A model needs one or more maps or trees, all with the same classes among their training rows."
            )
        check_consolidation(self.method, self.entropy_limit)
        for steps in self.regions.values():  # a damaged one fails now, and not after the long work
            inside_regions(np.zeros((1, 2), np.float32), steps)

    @property
    def parts(self) -> list[Member | TreeMember]:
        return [*self.members, *filter(None, [self.trees])]

    @property
    def classes(self) -> tuple[str, ...]:
        """Empty for a model that was trained without labels, and only places rows."""
        return self.parts[0].classes

    @property
    def bands(self) -> dict[str, Band]:
        """The bands that a catalog needs, by their columns in the training catalog."""
        return {band.column: band for member in self.parts for band in member.bands}

    @classmethod
    def from_trees(cls, trees: TreeMember, scores: Scores | None = None) -> "Model":
        return cls((), scores=scores, trained_on=trees.trained_on, simulated=trees.simulated, trees=trees)

    @classmethod
    def from_networks(
        cls,
        trained: Sequence[TrainedNetwork],
        classifier: ClassifierSettings | None = None,
        method: str = "majority",
        entropy_limit: float = 0.1,
    ) -> "Model":
        """Fit a classifier on each network's map, and score them together on the rows that all have held out."""
        members = tuple(Member.of(network, classifier or ClassifierSettings()) for network in trained)
        model = cls(members, method, entropy_limit)
        space = trained[0].map.space
        model = replace(model, trained_on=space.catalog.name, simulated=space.catalog.simulated)
        if not model.classes:
            return model
        tested = (each.map.rows[each.map.space.test_codes[each.map.rows] != NO_CATEGORY] for each in trained)
        rows = reduce(np.intersect1d, tested)
        predicted = predict(Reading(model, model.bands), space.catalog.table, silent, rows).codes
        return replace(model, scores=Scores.of(space.codes[rows], predicted, model.classes))

    def predict(
        self,
        catalog: Catalog,
        band_map: BandMap | None = None,
        progress: Progress = silent,
        *,
        trust_shifted: bool = False,
    ) -> Prediction:
        """Place and classify every row. `band_map` names the columns of bands that are not found by themselves.

        A catalog whose colors are shifted as a whole, as by Vega magnitudes, gets no classes unless `trust_shifted`.
        """
        return predict(Reading.of(self, catalog, band_map, trust_shifted), catalog.table, progress)

    def apply(
        self, catalog: Any, band_map: BandMap | None = None, progress: Progress = silent, *, trust_shifted: bool = False
    ) -> "Table":
        """Every row and column of a catalog, a file or a table, with the predictions. `meta` holds the notes."""
        catalog = catalog if isinstance(catalog, Catalog) else read_catalog(catalog)
        prediction = self.predict(catalog, band_map, progress, trust_shifted=trust_shifted)
        table = to_astropy(with_columns(catalog.table, prediction.exported))
        table.meta.update(provenance(catalog), notes=prediction.notes)
        return table

    def save(self, path: str | Path, overwrite: bool = False, inputs: Sequence[str | Path] = ()) -> None:
        write_archive(path, KIND, VERSION, *self.to_parts(), overwrite=overwrite, inputs=inputs)

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        return cls.from_parts(*read_archive(path, KIND, VERSION), name=path)

    def to_parts(self) -> tuple[Manifest, Arrays]:
        manifest: Manifest = {
            "origin": {"catalog": self.trained_on, "simulated": self.simulated, "sharc_viz": self.version},
            "members": [],
            "consolidation": {"method": self.method, "entropy_limit": self.entropy_limit},
        }
        arrays: Arrays = {}
        for index, member in enumerate(self.members):
            description, member_arrays = member.to_parts()
            manifest["members"].append(description)
            arrays |= nested(f"members/{index}", member_arrays)
        if self.trees:
            manifest["trees"], tree_arrays = self.trees.to_parts()
            arrays |= nested("trees", tree_arrays)
        if self.regions:
            manifest["regions"] = self.regions
        if self.scores:
            manifest["scores"] = {"classes": self.scores.classes, "confusion": self.scores.confusion.tolist()}
        return manifest, arrays

    @classmethod
    def from_parts(
        cls, manifest: Mapping[str, Any], arrays: Mapping[str, np.ndarray], name: str | Path = "the model"
    ) -> "Model":
        """Parts that it does not know are left alone. `name` is for messages."""
        with damage_explained(name):
            origin, scores = manifest.get("origin", {}), manifest.get("scores")
            return cls(
                tuple(
                    Member.from_parts(description, within(f"members/{index}", arrays))
                    for index, description in enumerate(manifest["members"])
                ),
                **manifest.get("consolidation", {}),
                scores=Scores(tuple(scores["classes"]), np.array(scores["confusion"], int)) if scores else None,
                trained_on=origin.get("catalog", ""),
                simulated=origin.get("simulated", False),
                version=origin.get("sharc_viz", ""),
                regions=dict(manifest.get("regions", {})),
                trees=TreeMember.from_parts(manifest["trees"], within("trees", arrays))
                if "trees" in manifest
                else None,
            )


def check_consolidation(method: str, entropy_limit: float) -> None:
    """Raise now what `consolidate` would raise later."""
    consolidate(np.full((1, 1, 2), 0.5), method, entropy_limit)
