"""A model applied to a folder of Parquet files, on Dask. Each file gives one, so a run that was killed resumes."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..catalog.export import free_name
from ..catalog.read import open_table
from ..catalog.streams import open_stream
from ..catalog.table import SourceTable
from ..catalog.values import SAMPLE_ROWS
from ..errors import SharcError
from ..files import atomic_path
from ..parallel import THREADS
from ..progress import Progress, silent
from .reading import Reading
from .streaming import Tally, apply_to_stream

FINISHED = "_SUCCESS"
_RECIPE = "_sharc_viz.json"
_SUFFIXES = (".parquet", ".parq", ".pq")
_SAMPLED_FILES = 8
_SCHEDULER_TIMEOUT_S = 15


def partition_files(folder: Path) -> list[Path]:
    """Of a HATS collection those of its main catalog, whose margins repeat rows; never an index or a thumbnail."""
    root, collection = folder, folder / "collection.properties"
    if collection.is_file() and (
        main := re.search(r"^hats_primary_table_url\s*=\s*(.+?)\s*$", collection.read_text("utf-8"), re.MULTILINE)
    ):
        root = folder / Path(main[1]).name
    root = root / "dataset" if any(root.glob("dataset/Norder=*")) else root
    files = [
        path
        for path in root.glob("Norder=*/**/*" if any(root.glob("Norder=*")) else "**/*")
        if path.suffix.lower() in _SUFFIXES
        and path.is_file()
        and not any(name.startswith((".", "_")) for name in path.relative_to(root).parts)
    ]
    if not files:
        raise SharcError(f"{folder} holds no Parquet files. Give a catalog file, or a folder of them.")
    return sorted(files)


def partition_sample(folder: Path) -> SourceTable:
    """Random rows of a few random files, from which bands are recognized."""
    files = partition_files(folder)
    samples = [
        open_stream(files[index]).sample for index in np.random.default_rng(0).permutation(len(files))[:_SAMPLED_FILES]
    ]
    tables = [sample.read()[:: max(len(samples) * sample.n_rows // SAMPLE_ROWS, 1)] for sample in samples]
    try:
        joined = pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise SharcError(
            f"The files in {folder} have different columns ({error}). Apply the model to each alone."
        ) from error
    return replace(open_table(joined), name=folder.name, header=samples[0].header)


def apply_to_folder(
    reading: Reading,
    folder: Path,
    out: Path,
    header: Mapping[str, str],
    *,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Tally:
    """Mirror the files of `folder` in `out`. With a `scheduler`, its workers must see both under the same paths."""
    folder, out = folder.resolve(), out.resolve()
    if out.is_relative_to(folder) or folder.is_relative_to(out):
        raise SharcError(
            f"{out} and the catalog {folder} overlap, and inputs are never replaced. Choose another folder."
        )
    targets = {path: out / path.relative_to(folder) for path in partition_files(folder)}
    _prepare(out, _stamp(reading, folder), set(targets.values()), overwrite)

    tally = Tally()
    for done, result in enumerate(_on_dask(reading, targets, dict(header), scheduler), 1):
        tally.add(result.rows, result.classes, result.flags)
        progress(done / len(targets), f"{done:,} of {len(targets):,} files, {tally.rows:,} rows")
    for leftover in out.glob("**/.partial-*"):  # of workers that were killed
        leftover.unlink(missing_ok=True)
    (out / FINISHED).touch()
    return tally


def _stamp(reading: Reading, folder: Path) -> str:
    manifest, arrays = reading.model.to_parts()
    digest = hashlib.sha256(json.dumps(manifest).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    bands = {name: asdict(band) for name, band in reading.matched.items()}
    return json.dumps(
        {"catalog": str(folder), "model": digest.hexdigest(), "bands": bands, "shifted": reading.is_shifted}, indent=1
    )


def _prepare(out: Path, stamp: str, targets: set[Path], overwrite: bool) -> None:
    """Go on in a folder of the same run, empty that of another if asked to, and touch no other."""
    recipe = out / _RECIPE
    if out.exists() and not recipe.is_file() and (not out.is_dir() or any(out.iterdir())):
        raise SharcError(f"{out} exists, and is not the output of an earlier run. Choose a new folder.")
    is_same = recipe.is_file() and recipe.read_text("utf-8") == stamp
    if recipe.is_file() and not is_same and not overwrite:
        raise SharcError(
            f"{out} holds the output of another model or catalog. Choose a new folder, or use --overwrite."
        )
    (out / FINISHED).unlink(missing_ok=True)
    for path in out.glob("**/*"):
        if (
            path.suffix.lower() in _SUFFIXES
            and path.is_file()
            and not (is_same and path in targets)
            and _source_version(path)
        ):
            path.unlink()
    out.mkdir(parents=True, exist_ok=True)
    with atomic_path(recipe, overwrite=True) as temporary:
        temporary.write_text(stamp, "utf-8")


def _source_version(target: Path) -> str | None:
    """Of the file that one of our outputs was made from."""
    try:
        return open_table(target).header.get("source_version")
    except SharcError:
        return None


def _apply_to_file(reading: Reading, source: Path, target: Path, header: dict[str, str]) -> Tally:
    version = f"{source.stat().st_size} bytes, modified {source.stat().st_mtime_ns}"
    if _source_version(target) == version:
        return _tally_of(open_table(target), open_table(source).schema.names)
    target.parent.mkdir(parents=True, exist_ok=True)
    return apply_to_stream(reading, open_stream(source), target, header | {"source_version": version}, overwrite=True)


def _tally_of(table: SourceTable, own_names: list[str]) -> Tally:
    def counts(name: str) -> dict[str, int]:
        column = free_name(name, own_names)
        found = (
            pc.value_counts(table.read([column]).column(0).drop_null()).to_pylist()
            if column in table.schema.names
            else []
        )
        return {entry["values"]: entry["counts"] for entry in found}

    return Tally(table.n_rows, Counter(counts("pred_class")), Counter(counts("flag")))


def _on_dask(
    reading: Reading, targets: dict[Path, Path], header: dict[str, str], scheduler: str | None
) -> Iterator[Tally]:
    import dask

    shared = dask.delayed(reading, traverse=False)  # sent to each worker once
    tasks = [dask.delayed(_apply_to_file)(shared, source, target, header) for source, target in targets.items()]
    if scheduler is None:
        # Threads do: the kernels release the GIL, and no port is opened.
        for start in range(0, len(tasks), batch := 8 * THREADS):
            yield from dask.compute(*tasks[start : start + batch], scheduler="threads", num_workers=THREADS)
        return

    from distributed import Client, KilledWorker, as_completed

    try:
        with Client(scheduler, timeout=_SCHEDULER_TIMEOUT_S, set_as_default=False) as client:
            yield from (tally for _, tally in as_completed(client.compute(tasks), loop=client.loop, with_results=True))
    except (OSError, ValueError, KilledWorker) as error:
        raise SharcError(
            f"The run on the Dask scheduler at {scheduler} stopped: {error} Run it again to resume."
        ) from error
