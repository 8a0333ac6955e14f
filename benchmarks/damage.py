"""Damaged copies of catalogs, models and saved work, opened as the page opens them."""

import gzip
import io
import shutil
import time
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sharc_viz.catalog.simulated import simulate
from sharc_viz.catalog.write import FORMATS, write_table
from tests.components.headless import HeadlessSession

from .harness import Result

_MODEL = next(Path(__file__).parents[1].glob("tests/fixtures/*.sharc"))


def spoiled(content: bytes, random: np.random.Generator) -> bytes:
    """Cut off, with a stretch lost, zeroed or repeated, or with a few bytes changed."""
    start = int(len(content) * random.random() ** 2)
    stop = start + int(random.integers(1, 200))
    changed = np.frombuffer(content, np.uint8).copy()
    changed[random.integers(min(stop, len(content)), size=3)] = random.integers(32, 127, size=3)
    head, tail = content[:start], content[stop:]
    return [head, head + tail, head + bytes(stop - start) + tail, content[:stop] + content[start:], changed.tobytes()][
        random.integers(5)
    ]


def spoiled_inside(content: bytes, random: np.random.Generator) -> bytes:
    """A sound zip with one spoiled entry, which no checksum will catch."""
    source, copy = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    victim = random.choice(["manifest.json", random.choice(source.namelist())])
    with zipfile.ZipFile(copy, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, spoiled(source.read(name), random) if name == victim else source.read(name))
    return copy.getvalue()


def run(quick: bool) -> Iterator[Result]:
    random, outcomes, slowest_s = np.random.default_rng(0), Counter[str](), 0.0
    with TemporaryDirectory() as name:
        folder = Path(name)
        originals = [folder / f"sound{suffix}" for suffix in FORMATS.values()]
        for path in originals:
            write_table(simulate(120).table, path)
        (zipped := folder / "sound.csv.gz").write_bytes(gzip.compress((folder / "sound.csv").read_bytes()))
        session = HeadlessSession(folder)
        session.start((originals[0],))
        session.settle().selections.select(np.arange(120) < 50, "some")
        session.journal.download()
        originals += [zipped, _MODEL, Path(shutil.move(session.settle().exports.written, folder / "sound.sharcwork"))]

        for number in range(40 if quick else 2000):
            original = originals[number % len(originals)]
            spoil = spoiled_inside if "sharc" in original.suffix and random.random() < 0.6 else spoiled
            (path := folder / original.name.replace(original.name.split(".")[0], f"copy{number}", 1)).write_bytes(
                spoil(original.read_bytes(), random)
            )
            session.jobs.notice, started = None, time.perf_counter()
            session.open((path,))
            notice = session.settle().jobs.notice
            slowest_s = max(slowest_s, time.perf_counter() - started)
            if notice and notice.text.startswith("This step failed"):
                raise AssertionError(f"{path.name}: {notice.text}")
            if session.maps.finished is None:
                raise AssertionError(f"{path.name} left the page without a map: {notice}")
            outcomes["refused" if notice and notice.is_error else "opened"] += 1
        session.close()
    yield Result(
        f"slowest of {outcomes.total():,} damaged files",
        slowest_s,
        notes=f"{outcomes['opened']} opened, {outcomes['refused']} refused",
    )
