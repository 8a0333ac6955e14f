"""Neural projection: a network learns a sharpened map, and can then place any source on it.

Keras trains in a worker process. What comes back is plain arrays, so using a network needs only NumPy.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..charts import Chart, Series
from ..columns import NO_CATEGORY, Column
from ..errors import SharcError
from ..progress import Progress, part, silent
from ..worker import Send, run_in_worker
from .maps import Map

NETWORK_TITLES = {"default": "NNP", "guided": "Class-guided NNP", "paper": "Paper's NNP"}
MOST_EPOCHS = 1_000_000
_BLOCK_ROWS = 2048  # the activations of a block stay in the cache
_LOSS_STYLES = {"Training": "#4c78d0", "Training, inference mode": "#8a63d2", "Validation": "#e0712d"}

Losses = dict[str, list[float]]
"""Mean absolute errors by name, for map coordinates scaled to [0, 1], and under "epoch" when each was taken."""


@dataclass(frozen=True)
class NetworkSettings:
    kind: str = "default"
    guidance: float = 1.0  # the weight of the class loss in a guided network
    epochs: int | None = None  # None suits the kind and the size of the catalog

    def __post_init__(self) -> None:
        if self.kind not in NETWORK_TITLES:
            raise SharcError(f"There is no network {self.kind!r}. Choose from {', '.join(NETWORK_TITLES)}.")
        if not 0 <= self.guidance <= 100 or not (self.epochs is None or 1 <= self.epochs <= MOST_EPOCHS):
            raise SharcError(f"Guidance must lie between 0 and 100, and epochs between 1 and {MOST_EPOCHS:,}.")


@dataclass(frozen=True, eq=False)
class Network:
    """Dense layers with leaky rectifiers between them, from raw colors to map coordinates."""

    weights: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]
    negative_slope: float
    sigmoid_output: bool
    output_range: np.ndarray  # the coordinates that outputs of 0 and of 1 stand for

    def __call__(self, colors: np.ndarray) -> np.ndarray:
        outputs = np.empty((len(colors), 2), np.float32)
        for start in range(0, len(colors), _BLOCK_ROWS):
            values = colors[start : start + _BLOCK_ROWS].astype(np.float32)
            for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
                values = values @ weights
                values += biases
                np.maximum(values, values * np.float32(self.negative_slope) if self.negative_slope else 0, out=values)
            outputs[start : start + _BLOCK_ROWS] = values @ self.weights[-1] + self.biases[-1]
        if self.sigmoid_output:
            outputs = (1 + np.tanh(outputs / 2)) / 2
        low, high = self.output_range.astype(np.float32)
        return low + outputs * (high - low)

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            **{f"weights_{layer}": weights for layer, weights in enumerate(self.weights)},
            **{f"biases_{layer}": biases for layer, biases in enumerate(self.biases)},
            "negative_slope": np.array(self.negative_slope),
            "sigmoid_output": np.array(self.sigmoid_output),
            "output_range": self.output_range,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Network":
        layers = range(sum(name.startswith("weights_") for name in arrays))
        return cls(
            tuple(arrays[f"weights_{layer}"] for layer in layers),
            tuple(arrays[f"biases_{layer}"] for layer in layers),
            float(arrays["negative_slope"]),
            bool(arrays["sigmoid_output"]),
            arrays["output_range"],
        )


class Lesson(NamedTuple):
    """All that a network gets to see: rows that are not held out."""

    colors: np.ndarray
    positions: np.ndarray
    codes: np.ndarray
    classes: int
    seed: int


@dataclass(frozen=True, eq=False)
class TrainedNetwork:
    network: Network
    losses: Losses
    seconds: float
    settings: NetworkSettings
    target: Map

    @cached_property
    def map(self) -> Map:
        space = self.target.space
        placed = [self.network(colors) for colors in space.placed_colors()]
        positions = space.spread(self.network(space.colors), np.concatenate(placed))
        return replace(
            self.target,
            positions=positions,
            title=NETWORK_TITLES[self.settings.kind],
            guidance=self.settings.guidance if self.settings.kind == "guided" else None,
        )

    @cached_property
    def errors(self) -> Column:
        """How far the network puts each source from where the sharpened map has it, for a map scaled to [0, 1]."""
        spans = np.ptp(self.target.positions[self.target.space.fitted_rows], axis=0)
        errors = np.abs(self.map.positions - self.target.positions) @ (0.5 / np.maximum(spans, 1e-30))
        return Column("network_error", errors, "Network error", colormap="magma", log=True)

    @property
    def test_error(self) -> float:
        """The mean error of the held-out rows."""
        rows = self.target.space.fitted_rows
        return float(self.errors.values[rows[self.target.space.held_out[rows]]].mean())

    @property
    def loss_chart(self) -> Chart:
        return loss_chart(self.losses)


def loss_chart(losses: Losses) -> Chart:
    curves = [
        Series(name, np.array(losses["epoch"]), np.array(losses[name]), color)
        for name, color in _LOSS_STYLES.items()
        if name in losses
    ]
    return Chart("Epoch", "Mean absolute error", tuple(curves), log_y=True)


def train_networks(
    maps: Sequence[Map],
    settings: NetworkSettings | None = None,
    progress: Progress = silent,
    on_losses: Callable[[Losses], None] = lambda _: None,
) -> list[TrainedNetwork]:
    """Teach a network each of the maps, all in one worker. `on_losses` gets the curves as they grow."""
    settings = settings or NetworkSettings()
    lessons = [_lesson(map, settings) for map in maps]
    results = run_in_worker(_train_all, lessons, settings, progress=progress, receive=on_losses)
    return [
        TrainedNetwork(network, losses, seconds, settings, map)
        for (network, losses, seconds), map in zip(results, maps, strict=True)
    ]


def _lesson(map: Map, settings: NetworkSettings) -> Lesson:
    space = map.space
    seen = ~space.held_out[space.fitted_rows] & np.isfinite(map.positions[space.fitted_rows, 0])
    rows = space.fitted_rows[seen]
    codes = space.training_codes[rows]
    if settings.kind == "guided" and len(set(np.unique(codes)) - {NO_CATEGORY}) < 2:
        raise SharcError(
            f"{space.catalog.name} has fewer than two classes among its labeled training rows, so nothing can guide "
            "the map. Choose the label column, or a network without guidance."
        )
    return Lesson(space.colors[seen], map.positions[rows], codes, len(space.classes), space.seed)


def _train_all(lessons: list[Lesson], settings: NetworkSettings, progress: Progress, send: Send) -> list[Any]:
    progress(0, "Loading TensorFlow")
    from .network_training import train

    count = len(lessons)
    return [
        train(
            lesson,
            settings,
            part(progress, index / count, (index + 1) / count, f"Network {index + 1}/{count}: " * (count > 1)),
            send,
        )
        for index, lesson in enumerate(lessons)
    ]
