"""From the training rows of a sample to trees that can classify any catalog."""

from collections.abc import Sequence

import numpy as np

from ..classify.features import FeatureSet, differences
from ..classify.trees import ROUNDS, fit_trees
from ..model.coverage import Coverage
from ..model.tree_member import TreeMember
from ..projection.scaling import Scaling
from .resampling import Rows, resample
from .samples import Sample


class Training:
    """All that is learned before any resampling, from the training rows alone."""

    def __init__(self, sample: Sample, features: str, seed: int = 0, rounds: int = ROUNDS) -> None:
        self.sample, self.seed, self.rounds = sample, seed, rounds
        self.features = FeatureSet(tuple(sample.magnitudes), features)
        magnitudes = sample.magnitudes_of(sample.training_rows)
        self.codes = sample.codes[sample.training_rows]
        self.coverage = Coverage.fit(differences(self.features.colors.colors, magnitudes), self.codes)
        values = self.features.values(magnitudes)
        self.scaling = robust_scaling(values)
        self.values = self.scaling(values).astype(np.float32)

    def resampled(self, resampler: str) -> list[Rows]:
        return resample(resampler, self.values, self.codes, self.seed)

    def fit(self, kind: str, resampler: str = "none", stages: Sequence[Rows] | None = None) -> TreeMember:
        """`stages` are the resampler's rows, if they are at hand. Each grows its share of the trees."""
        sample, trees = self.sample, None
        stages = stages or self.resampled(resampler)
        rounds = max(self.rounds // len(stages), 1)
        for values, codes in stages:
            trees = fit_trees(
                kind, values, codes, len(sample.classes), self.seed, features=self.features, rounds=rounds, start=trees
            )
        assert trees
        recipe = {"resampler": resampler, "training_rows": len(self.codes), "seed": self.seed}
        return TreeMember(
            bands=sample.bands,
            features=self.features,
            scaling=self.scaling,
            trees=trees,
            classes=sample.classes,
            coverage=self.coverage,
            keeps_limits=sample.keeps_limits,
            trained_on=sample.trained_on,
            simulated=sample.simulated,
            recipe=recipe,
        )


def robust_scaling(values: np.ndarray) -> Scaling:
    """The median to 0 and the interquartile range to 1."""
    low, median, high = np.percentile(values.astype(np.float64), [25, 50, 75], axis=0)
    return Scaling(median, np.where(high > low, high - low, 1.0))
