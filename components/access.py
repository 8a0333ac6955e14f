"""Who may use the dashboard, and which files it opens for them."""

from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path

from tornado.httputil import HTTPServerRequest

from sharc_viz.catalog.read import CATALOG_SUFFIXES
from sharc_viz.errors import SharcError

_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip")


def admits(request: HTTPServerRequest, user: str | None) -> bool:
    """Whether the client is signed in, or sits at this computer and asked for it by a local name."""
    if user not in (None, "guest"):
        return True
    # `remote_ip` can be set by a header. The address of the socket cannot.
    address = getattr(getattr(request.connection, "context", None), "address", None)
    return (
        isinstance(address, tuple)
        and _is_loopback(address[0])
        and (request.host_name == "localhost" or _is_loopback(request.host_name.strip("[]")))
        and not any(header in request.headers for header in _PROXY_HEADERS)
    )


def _is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


class Folders:
    """The folders under which the page may open files."""

    def __init__(self, roots: Iterable[Path], unlisted: Iterable[Path] = ()) -> None:
        self.roots = tuple(dict.fromkeys(root.resolve() for root in roots))
        self._unlisted = tuple(folder.resolve() for folder in unlisted)  # our own, for uploads and downloads

    def allows(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(root) for root in self.roots + self._unlisted)

    def checked(self, path: Path | str) -> Path:
        if "\0" in str(path) or not self.allows(Path(path)):
            raise SharcError(
                f"{path} lies outside the folders that this page may open. "
                "Drop the file on the page, or start the server with --root and its folder."
            )
        return Path(path).absolute()

    def listing(self, folder: Path, suffixes: Iterable[str] = CATALOG_SUFFIXES) -> list[Path]:
        """Subfolders, then the files with one of the suffixes."""
        endings = tuple(suffix + zipped for suffix in suffixes for zipped in ("", ".gz"))
        entries = [
            entry
            for entry in self.checked(folder).iterdir()
            if not entry.name.startswith((".", "__"))
            and (entry.is_dir() or (entry.is_file() and entry.name.lower().endswith(endings)))
            and self.allows(entry)
        ]
        return sorted(entries, key=lambda entry: (entry.is_file(), entry.name.casefold()))
