"""A model applied to a large survey, against Keras and then scikit-learn, and to one ten times as large."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sharc_viz.catalog.catalog import read_catalog
from sharc_viz.catalog.colors import color_values
from sharc_viz.model.member import Member
from sharc_viz.model.training import train_model

from . import baselines
from .harness import Result, timed_command
from .inputs import enlarged, real_catalog


def run(quick: bool) -> Iterator[Result]:
    rows = 2000 if quick else 3_800_000
    model = train_model(real_catalog("sdss_wise", 1000 if quick else None), epochs=5 if quick else None)
    catalog, (member,) = read_catalog(enlarged(rows)), model.members
    model.predict(read_catalog(enlarged(2000)))

    started = time.perf_counter()
    prediction = model.predict(catalog)
    ours, classified = time.perf_counter() - started, prediction.codes >= 0
    renamed = type(member.color_set)(
        "", tuple((prediction.bands[a], prediction.bands[b]) for a, b in member.color_set.colors)
    )
    colors, network = color_values(catalog, renamed, np.arange(rows)), _as_keras(member)

    started = time.perf_counter()
    low, high = member.network.output_range
    positions = low + network.predict(colors, batch_size=8192, verbose=0) * (high - low)
    expected = baselines.vote(member.positions, member.codes, positions, member.classifier.k).argmax(axis=1)
    baseline = time.perf_counter() - started
    same = np.mean(prediction.codes[classified] == expected[classified])
    yield Result(
        f"apply a model to {rows:,} rows",
        ours,
        baseline,
        f"{same:.3%} of classes equal; ours includes reading the bands",
    )

    with TemporaryDirectory() as folder:
        model.save(saved := Path(folder, "model.sharc"))
        for size in (rows, 10 * rows):
            arguments = ["apply", saved, enlarged(size), "--out", Path(folder, "out.parquet"), "--overwrite"]
            yield timed_command(f"sharc-viz apply, {size:,} rows of Parquet", *arguments)


def _as_keras(member: Member):
    import keras

    *hidden, last = member.network.weights
    layers = [keras.layers.Dense(weights.shape[1], "relu") for weights in hidden]
    network = keras.Sequential([keras.Input((len(hidden[0]),)), *layers, keras.layers.Dense(last.shape[1])])
    network.set_weights(
        [array for layer in zip(member.network.weights, member.network.biases, strict=True) for array in layer]
    )
    return network
