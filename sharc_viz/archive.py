"""Saved files: a zip of one JSON manifest and NumPy arrays. Nothing is pickled, so opening one runs no code."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from .errors import SharcError
from .files import atomic_path

MOST_UNPACKED_BYTES = 2 * 10**9
MOST_MANIFEST_BYTES = 50 * 10**6
_MANIFEST = "manifest.json"
_FORMAT = "sharc-viz"
_ZIP_SIGNATURE = b"PK\x03\x04"

Manifest = dict[str, Any]
Arrays = dict[str, np.ndarray]


def write_archive(
    path: str | Path,
    kind: str,
    version: int,
    manifest: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    *,
    overwrite: bool = False,
    inputs: Sequence[str | Path] = (),
) -> None:
    """Write atomically. The same content gives the same bytes. `kind` is a noun for messages, such as "model"."""
    envelope = {"format": _FORMAT, "kind": kind, "version": version, "parts": manifest}
    entries = {_MANIFEST: json.dumps(envelope, indent=1).encode()}
    entries |= {f"{name}.npy": _npy(arrays[name]) for name in sorted(arrays)}
    _check_sizes(path, {name: len(content) for name, content in entries.items()})
    with atomic_path(path, overwrite=overwrite, inputs=inputs) as temporary, ZipFile(temporary, "w") as archive:
        for name, content in entries.items():
            # A bare ZipInfo has a fixed date. Work is saved after each lasso, so speed counts for more than size.
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)


def read_archive(path: str | Path, kind: str, newest_version: int) -> tuple[Manifest, Arrays]:
    foreign = SharcError(f"{path} is not a SHARC-viz {kind}. Choose a file that SHARC-viz saved.")
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise SharcError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    with file, damage_explained(path):
        if not _ZIP_SIGNATURE.startswith(file.read(len(_ZIP_SIGNATURE))):
            raise foreign
        archive = ZipFile(file)
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        if _MANIFEST not in sizes:
            raise foreign
        _check_sizes(path, sizes)

        def unpacked(name: str) -> io.BytesIO:
            with archive.open(name) as entry:
                return io.BytesIO(entry.read(sizes[name] + 1))  # no more than was checked, whatever the entry holds

        envelope = json.load(unpacked(_MANIFEST))
        if not isinstance(envelope, dict) or envelope.get("format") != _FORMAT:
            raise foreign
        if envelope["kind"] != kind:
            raise SharcError(f"{path} is a SHARC-viz {envelope['kind']} file. Choose a {kind} file.")
        if envelope["version"] > newest_version:
            raise SharcError(
                f"{path} was saved by a newer SHARC-viz, in version {envelope['version']} of the format. This one "
                f"reads up to version {newest_version}. Upgrade SHARC-viz."
            )
        return dict(envelope["parts"]), {
            name.removesuffix(".npy"): np.lib.format.read_array(unpacked(name), allow_pickle=False)
            for name in sizes
            if name.endswith(".npy")
        }


@contextmanager
def damage_explained(name: str | Path) -> Iterator[None]:
    """For code that unpacks or interprets an archive, and on bad content may raise an exception of any type."""
    try:
        yield
    except SharcError:
        raise
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        raise SharcError(f"Cannot read {name}: it is truncated or damaged ({cause}). Copy or save it again.") from error


def nested(folder: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The arrays of one part, named so that they can share an archive with those of others."""
    return {f"{folder}/{name}": array for name, array in arrays.items()}


def within(folder: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The inverse of `nested`."""
    return {name.removeprefix(f"{folder}/"): array for name, array in arrays.items() if name.startswith(f"{folder}/")}


def _npy(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, np.asarray(array, order="C"), allow_pickle=False)
    return buffer.getvalue()


def _check_sizes(path: str | Path, sizes: Mapping[str, int]) -> None:
    if sum(sizes.values()) > MOST_UNPACKED_BYTES or sizes[_MANIFEST] > MOST_MANIFEST_BYTES:
        raise SharcError(
            f"{path} is too large: a saved file may unpack to {MOST_UNPACKED_BYTES / 1e9:g} GB, of which "
            f"{MOST_MANIFEST_BYTES / 1e6:g} MB are its manifest. Save fewer rows."
        )
