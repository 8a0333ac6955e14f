"""The part of a model that classifies with trees, straight from the bands."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from ..archive import Arrays, Manifest, nested, within
from ..catalog.bands import Band
from ..catalog.catalog import Catalog
from ..catalog.colors import ColorSet
from ..classify.features import FeatureSet, differences
from ..classify.trees import Trees
from ..progress import Progress, silent
from ..projection.scaling import Scaling
from .band_matching import match_bands, read_bands
from .coverage import Coverage

_BLOCK_ROWS = 100_000
_PLAIN_FIELDS = ("keeps_limits", "trained_on", "simulated", "recipe")


@dataclass(frozen=True, eq=False)
class TreeMember:
    bands: tuple[Band, ...]  # as the training catalog had them
    features: FeatureSet
    scaling: Scaling
    trees: Trees
    classes: tuple[str, ...]
    coverage: Coverage  # of `color_set`
    keeps_limits: bool = False  # whether upper limits count as values
    trained_on: str = ""
    simulated: bool = False
    recipe: dict[str, Any] = field(default_factory=dict)  # only for the record

    @property
    def color_set(self) -> ColorSet:
        return self.features.colors

    def as_in_training(self, matched: dict[str, Band]) -> dict[str, Band]:
        """A band's errors serve only to tell its upper limits."""
        return {name: replace(band, error=None) for name, band in matched.items()} if self.keeps_limits else matched

    def votes(self, magnitudes: Mapping[str, np.ndarray]) -> np.ndarray:
        """Rows by classes, however odd the colors. NaN where too many bands lack."""
        votes = self.trees.probabilities(self.scaling(self.features.values(magnitudes)).astype(np.float32))
        votes[sum(np.isfinite(magnitudes[band]) for band in self.features.bands) < 2] = np.nan  # not even a color
        return votes

    def probabilities(self, catalog: Catalog, progress: Progress = silent) -> np.ndarray:
        """Catalog rows by classes. NaN where too many bands lack, and far outside the training colors."""
        matched = match_bands({band.column: band for band in self.bands}, catalog, {})
        magnitudes = read_bands(self.as_in_training(matched), catalog.table)
        probabilities = np.empty((len(catalog), len(self.classes)), np.float32)
        for start in range(0, len(catalog), _BLOCK_ROWS):
            progress(start / len(catalog), f"Classifying row {start + 1:,} of {len(catalog):,}")
            block = {band: values[start : start + _BLOCK_ROWS] for band, values in magnitudes.items()}
            outside = self.coverage.outside(differences(self.color_set.colors, block)).any(axis=1, keepdims=True)
            probabilities[start : start + _BLOCK_ROWS] = np.where(outside, np.nan, self.votes(block))
        return probabilities

    def to_parts(self) -> tuple[Manifest, Arrays]:
        manifest = {
            "kind": self.trees.kind,
            "bands": [asdict(band) for band in self.bands],
            "features": self.features.kind,
            "classes": self.classes,
            "seen": self.trees.seen,
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
        }
        arrays = nested("scaling", asdict(self.scaling)) | nested("coverage", asdict(self.coverage))
        return manifest, arrays | {"bytes": np.frombuffer(self.trees.to_bytes(), np.uint8)}

    @classmethod
    def from_parts(cls, manifest: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> "TreeMember":
        bands = tuple(Band(**band) for band in manifest["bands"])
        member = cls(
            bands=bands,
            features=FeatureSet(tuple(band.column for band in bands), manifest["features"]),
            scaling=Scaling(**within("scaling", arrays)),
            trees=Trees.from_bytes(manifest["kind"], arrays["bytes"].tobytes(), manifest["seen"]),
            classes=tuple(manifest["classes"]),
            coverage=Coverage(**within("coverage", arrays)),
            **{name: manifest[name] for name in _PLAIN_FIELDS},
        )
        trial = member.votes(dict.fromkeys(member.features.bands, np.zeros(1)))
        ranges = {member.coverage.limits.shape, member.coverage.typical.shape}
        if trial.shape != (1, len(member.classes)) or ranges != {(2, len(member.color_set.colors))}:
            raise ValueError("its bands, trees and classes do not fit together")
        return member
