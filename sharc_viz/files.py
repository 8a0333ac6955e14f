"""Writes that leave either the whole new file or the earlier one."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import SharcError


def check_writable(path: str | Path, *, overwrite: bool = False, inputs: Sequence[str | Path] = ()) -> None:
    """Raise now what `atomic_path` would raise after the work is done."""
    path = Path(path)
    with _explained(path):
        if not path.parent.is_dir():
            raise SharcError(f"Cannot write {path}: the folder {path.parent} does not exist. Create it first.")
        if path.exists():
            if not path.is_file():
                raise SharcError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
            if any(Path(source).exists() and path.samefile(source) for source in inputs):
                raise SharcError(f"{path} is an input, and inputs are never replaced. Choose another name.")
            if not overwrite:
                raise SharcError(f"{path} already exists. Choose another name, or replace it with --overwrite.")
        if not os.access(path.parent, os.W_OK):
            raise SharcError(f"Cannot write {path}: the folder is read-only. Choose another folder.")


@contextmanager
def atomic_path(path: str | Path, *, overwrite: bool = False, inputs: Sequence[str | Path] = ()) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` if the block succeeds."""
    path = Path(path)
    check_writable(path, overwrite=overwrite, inputs=inputs)
    # In the same folder, because a rename is atomic only within one file system.
    temporary = path.with_name(f".partial-{secrets.token_hex(6)}{''.join(path.suffixes[-2:])}")
    try:
        with _explained(path):
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            check_writable(path, overwrite=overwrite, inputs=inputs)  # a file may have appeared meanwhile
            temporary.replace(path)
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise SharcError(f"Cannot write {path}: {cause}. Free some space or choose another place.") from error
