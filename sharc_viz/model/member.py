"""One color set of a model, with its network and its classifier."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..archive import Arrays, Manifest, nested, within
from ..catalog.bands import Band
from ..catalog.colors import ColorSet
from ..classify.classification import training_rows
from ..classify.classifiers import ClassifierSettings, MapClassifier, fit_classifier
from ..projection.network import Network, TrainedNetwork
from .coverage import Coverage


@dataclass(frozen=True, eq=False)
class Member:
    color_set: ColorSet
    bands: tuple[Band, ...]  # as the training catalog had them
    dereddening: str
    coverage: Coverage
    network: Network
    positions: np.ndarray  # of the labeled training rows; the classifier is refitted from them
    codes: np.ndarray
    classes: tuple[str, ...]
    classifier_settings: ClassifierSettings
    seed: int
    recipe: dict[str, Any]  # how the network was made; only for the record

    @classmethod
    def of(cls, trained: TrainedNetwork, classifier: ClassifierSettings) -> "Member":
        space, rows = trained.map.space, training_rows(trained.map)
        seen = ~space.held_out[space.fitted_rows]
        codes = space.training_codes[rows]
        return cls(
            color_set=space.color_set,
            bands=tuple(map(space.catalog.band, space.color_set.bands)),
            dereddening=space.dereddening,
            coverage=Coverage.fit(space.colors[seen], space.training_codes[space.fitted_rows[seen]]),
            network=trained.network,
            positions=trained.map.positions[rows],
            codes=codes,
            classes=space.classes if len(np.unique(codes)) > 1 else (),
            classifier_settings=classifier,
            seed=space.seed,
            recipe={
                "title": trained.map.title,
                "scaling": space.scaling_method,
                "map": asdict(trained.target.settings),
                "network": asdict(trained.settings),
                "network_test_error": trained.test_error,
            },
        )

    @cached_property
    def classifier(self) -> MapClassifier:
        return fit_classifier(self.classifier_settings, self.positions, self.codes, len(self.classes), self.seed)

    def to_parts(self) -> tuple[Manifest, Arrays]:
        manifest = {
            "color_set": asdict(self.color_set),
            "bands": [asdict(band) for band in self.bands],
            "dereddening": self.dereddening,
            "classes": self.classes,
            "classifier": asdict(self.classifier_settings),
            "seed": self.seed,
            "recipe": self.recipe,
        }
        arrays = nested("network", self.network.arrays()) | nested("coverage", asdict(self.coverage))
        return manifest, arrays | {"positions": self.positions, "codes": self.codes}

    @classmethod
    def from_parts(cls, manifest: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> "Member":
        member = cls(
            color_set=ColorSet(**manifest["color_set"]),
            bands=tuple(Band(**band) for band in manifest["bands"]),
            dereddening=manifest["dereddening"],
            coverage=Coverage(**within("coverage", arrays)),
            network=Network.from_arrays(within("network", arrays)),
            positions=arrays["positions"],
            codes=arrays["codes"],
            classes=tuple(manifest["classes"]),
            classifier_settings=ClassifierSettings(**manifest["classifier"]),
            seed=int(manifest["seed"]),
            recipe=dict(manifest["recipe"]),
        )
        if not member._is_consistent():
            raise ValueError("its colors, network and training rows do not fit together")
        return member

    def _is_consistent(self) -> bool:
        """The compiled neighbor search checks no bounds, so nothing odd may reach it."""
        return bool(
            tuple(band.column for band in self.bands) == self.color_set.bands
            and self.coverage.limits.shape == self.coverage.typical.shape == (2, len(self.color_set.colors))
            and np.isfinite(self.network(self.coverage.limits)).all()
            and self.positions.shape == (*self.codes.shape, 2) == (len(self.codes), 2)
            and np.isfinite(self.positions).all()
            and (not self.classes or 0 <= self.codes.min() < self.codes.max() < len(self.classes))
        )
