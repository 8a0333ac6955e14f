"""The Keras side of neural projection. Only a worker process imports this module."""

import os
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..progress import Progress
from ..worker import Send
from .network import Lesson, Losses, Network, NetworkSettings

os.environ["KERAS_BACKEND"] = "tensorflow"
import keras
import tensorflow as tf

# Such small layers gain nothing from threads, and with one the weights are the same on any number of cores.
tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.threading.set_inter_op_parallelism_threads(1)
threadpool_limits(1)
tf.config.set_visible_devices([], "GPU")

_WIDTHS = {"default": (96, 96, 96, 64), "guided": (128, 128, 64)}
_STEPS = {"default": 12_000, "guided": 6000}
_BATCH_ROWS = 256
_PEAK_LEARNING_RATE = 8e-3
_VALIDATION_SHARE = 0.05
_MOST_DEFAULT_EPOCHS = 600

_PAPER_WIDTHS_PER_COLOR = (1, 3 / 4, 1 / 2, 3 / 8, 1 / 4)
_PAPER_SLOPE = 0.3
_PAPER_EPOCHS = 20_000
_PAPER_VALIDATION_SHARE = 0.25

_REPORTS = 60
_MOST_ROWS_FOR_A_LOSS = 4000


def train(lesson: Lesson, settings: NetworkSettings, progress: Progress, send: Send) -> tuple[Network, Losses, float]:
    """The network, its loss curves, and the seconds that it took."""
    started = time.perf_counter()
    keras.utils.set_random_seed(lesson.seed)
    training = (_PaperTraining if settings.kind == "paper" else _Training)(lesson, settings)
    losses: Losses = {}
    for first, last in pairwise(np.unique(np.linspace(0, training.steps, _REPORTS + 1).astype(int))):
        epoch = last / training.steps * training.epochs
        for name, value in ({"epoch": epoch} | training.advance(int(last - first))).items():
            losses.setdefault(name, []).append(float(value))
        send(losses)
        progress(last / training.steps, f"Epoch {epoch:,.0f}/{training.epochs:,}")
    return training.network(), losses, time.perf_counter() - started


def _descend(optimizer: Any, variables: list[Any], loss: Callable[[], Any]) -> Any:
    with tf.GradientTape() as tape:
        value = loss()
    optimizer.apply(tape.gradient(value, variables), variables)
    return value


class _Split:
    """Fixed training and validation rows, and the errors of a network on them."""

    def __init__(self, lesson: Lesson, validation_share: float) -> None:
        self.lesson, self.random = lesson, np.random.default_rng(lesson.seed)
        rows = self.random.permutation(len(lesson.colors))
        self.validation, self.training = np.split(rows, [max(1, round(validation_share * len(rows)))])
        self.low = lesson.positions.min(axis=0)
        self.span = np.maximum(np.ptp(lesson.positions, axis=0), 1e-6)

    def error(self, network: Network, rows: np.ndarray) -> float:
        rows = rows[:_MOST_ROWS_FOR_A_LOSS]
        return float(np.mean(np.abs(network(self.lesson.colors[rows]) - self.lesson.positions[rows]) / self.span))


class _Training(_Split):
    """Whitened inputs, a wide network and small batches keep the subclusters that the paper's network blurs."""

    def __init__(self, lesson: Lesson, settings: NetworkSettings) -> None:
        super().__init__(lesson, _VALIDATION_SHARE)
        batches = -(-len(self.training) // _BATCH_ROWS)
        self.epochs = settings.epochs or min(-(-_STEPS[settings.kind] // batches), _MOST_DEFAULT_EPOCHS)
        self.steps = self.epochs * batches
        self._waiting_rows = self.training[:0]

        self._center, self._whitening = _whitening(lesson.colors)
        self._origin = lesson.positions.mean(axis=0)
        self._spread = np.maximum(lesson.positions.std(axis=0), 1e-6)
        inputs = tf.constant((lesson.colors - self._center) @ self._whitening, "float32")
        targets = tf.constant((lesson.positions - self._origin) / self._spread, "float32")
        # Unlabeled rows are all zeros here, and add nothing to the class loss.
        classes = tf.constant(lesson.codes[:, None] == np.arange(lesson.classes), "float32")

        hidden = [keras.layers.Dense(width, "relu") for width in _WIDTHS[settings.kind]]
        self._body = keras.Sequential([keras.Input((inputs.shape[1],)), *hidden, keras.layers.Dense(2)])
        variables = self._body.trainable_variables
        if guided := settings.kind == "guided":
            head = keras.Sequential(
                [
                    keras.Input((2,)),
                    *(keras.layers.Dense(32, "relu") for _ in range(2)),
                    keras.layers.Dense(lesson.classes),
                ]
            )
            variables = variables + head.trainable_variables
        warmup = self.steps // 50
        rate = keras.optimizers.schedules.CosineDecay(
            1e-4, self.steps - warmup, warmup_target=_PEAK_LEARNING_RATE, warmup_steps=max(warmup, 1)
        )
        optimizer = keras.optimizers.Adam(rate, beta_2=0.99)
        optimizer.build(variables)

        def loss(rows: Any) -> Any:
            positions = self._body(tf.gather(inputs, rows))
            error = tf.reduce_mean(tf.abs(positions - tf.gather(targets, rows)))
            if not guided:
                return error
            log_likelihood = tf.reduce_sum(tf.gather(classes, rows) * tf.nn.log_softmax(head(positions)))
            return error - settings.guidance * log_likelihood / tf.maximum(tf.reduce_sum(tf.gather(classes, rows)), 1)

        # Many steps per call: one step takes less time than Python needs to start it.
        @tf.function(jit_compile=True)
        def run(batches: Any, count: Any) -> None:
            tf.while_loop(
                lambda step: step < count,
                lambda step: (_descend(optimizer, variables, lambda: loss(batches[step])), step + 1)[1:],
                [0],
            )

        self._run = run

    def advance(self, steps: int) -> dict[str, float]:
        while len(self._waiting_rows) < steps * _BATCH_ROWS:
            self._waiting_rows = np.concatenate([self._waiting_rows, self.random.permutation(self.training)])
        rows, self._waiting_rows = np.split(self._waiting_rows, [steps * _BATCH_ROWS])
        # Always the same shape, or XLA would compile again.
        batches = np.resize(rows, (self.steps // _REPORTS + 1, _BATCH_ROWS)).astype(np.int32)
        self._run(tf.constant(batches), tf.constant(steps))
        network = self.network()
        return {"Training": self.error(network, self.training), "Validation": self.error(network, self.validation)}

    def network(self) -> Network:
        arrays = self._body.get_weights()
        weights, biases = arrays[::2], arrays[1::2]
        weights[0] = (self._whitening @ weights[0]).astype(np.float32)
        biases[0] = (biases[0] - self._center @ weights[0]).astype(np.float32)
        return Network(tuple(weights), tuple(biases), 0.0, False, np.array([self._origin, self._origin + self._spread]))


def _whitening(colors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The center, and a matrix that gives uncorrelated inputs of unit spread. Wild rows have no say in either."""
    low, high = np.percentile(colors, [0.1, 99.9], axis=0)
    span = np.where(high > low, high - low, 1)
    tame = ((colors >= low - span) & (colors <= high + span)).all(axis=1)
    center = colors[tame].mean(axis=0, dtype=float)
    _, spreads, directions = np.linalg.svd((colors[tame] - center) / span / np.sqrt(tame.sum()), full_matrices=False)
    kept = (spreads > 1e-3 * spreads[0]) | (np.arange(len(spreads)) == 0)
    return center, directions[kept].T / np.maximum(spreads[kept], 1e-6) / span[:, None]


class _PaperTraining(_Split):
    """The network and the full-batch training of Lourens et al. (2024), section 4.2."""

    def __init__(self, lesson: Lesson, settings: NetworkSettings) -> None:
        super().__init__(lesson, _PAPER_VALIDATION_SHARE)
        self.steps = self.epochs = settings.epochs or _PAPER_EPOCHS
        inputs = tf.constant(lesson.colors[self.training], "float32")
        targets = tf.constant((lesson.positions[self.training] - self.low) / self.span, "float32")
        layers = keras.layers
        # The paper's dropout layers have a rate of zero, and are left out.
        self._blocks = [
            (
                layers.Dense(max(2, int(share * inputs.shape[1]))),
                layers.BatchNormalization(momentum=0.6),
                layers.LeakyReLU(_PAPER_SLOPE),
            )
            for share in _PAPER_WIDTHS_PER_COLOR
        ]
        self._output = layers.Dense(2, "sigmoid")
        model = keras.Sequential(
            [keras.Input((inputs.shape[1],)), *(layer for block in self._blocks for layer in block), self._output]
        )
        optimizer = keras.optimizers.Adam(1e-3)
        optimizer.build(model.trainable_variables)

        def loss() -> Any:
            return tf.reduce_mean(tf.abs(model(inputs, training=True) - targets))

        self._epoch = tf.function(lambda: _descend(optimizer, model.trainable_variables, loss))

    def advance(self, steps: int) -> dict[str, float]:
        *_, last_loss = (self._epoch() for _ in range(steps))
        network = self.network()
        return {
            "Training": float(last_loss),
            "Training, inference mode": self.error(network, self.training),
            "Validation": self.error(network, self.validation),
        }

    def network(self) -> Network:
        weights, biases = [], []
        for dense, normalization, _ in self._blocks:  # at inference, batch normalization is affine
            (kernel, bias) = dense.get_weights()
            (gain, shift, mean, variance) = normalization.get_weights()
            scale = gain / np.sqrt(variance + normalization.epsilon)
            weights.append(kernel * scale)
            biases.append((bias - mean) * scale + shift)
        kernel, bias = self._output.get_weights()
        return Network(
            (*weights, kernel), (*biases, bias), _PAPER_SLOPE, True, np.array([self.low, self.low + self.span])
        )
