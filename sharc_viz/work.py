"""Saved work: a catalog by reference, and all that was made from it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from .archive import Arrays, Manifest, damage_explained, nested, read_archive, within, write_archive
from .catalog.catalog import Catalog
from .catalog.table import SourceTable
from .crossmatch.result import Match
from .crossmatch.sources import SOURCES, Source
from .errors import SharcError
from .model.model import Model
from .projection.maps import Map
from .projection.network import Network, NetworkSettings, TrainedNetwork
from .selection.selection import Selection

WORK_SUFFIX = ".sharcwork"
KIND, VERSION = "work", 1

_fingerprints: WeakKeyDictionary[SourceTable, str] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class NamedSelection:
    name: str
    color: str
    selection: Selection


def fingerprint(table: SourceTable) -> str:
    """Of the files as they were when first asked about, so ask as soon as they are opened."""
    if table not in _fingerprints:
        digest = hashlib.sha256(json.dumps([table.n_rows, table.table_name]).encode())
        for path in table.paths:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        if not table.paths:  # made in memory: its first column stands for it
            digest.update(
                repr(table.read(rows=np.arange(0, table.n_rows, table.n_rows // 50 + 1)).to_pylist()).encode()
            )
        _fingerprints[table] = digest.hexdigest()
    return _fingerprints[table]


@dataclass(eq=False)
class Work:
    """`settings` holds plain values, by the part of the page that they belong to. Every other part is optional."""

    paths: tuple[Path, ...]
    options: dict[str, Any]  # of `read_catalog`
    fingerprint: str
    settings: dict[str, Any] = field(default_factory=dict)
    parts: Manifest = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)

    def save(self, path: Path | str, overwrite: bool = False) -> None:
        catalog = {
            "paths": [str(path) for path in self.paths],
            "options": self.options,
            "fingerprint": self.fingerprint,
        }
        manifest = self.parts | {"catalog": catalog, "settings": self.settings}
        write_archive(path, KIND, VERSION, manifest, self.arrays, overwrite=overwrite, inputs=self.paths)

    @classmethod
    def load(cls, path: Path | str) -> "Work":
        manifest, arrays = read_archive(path, KIND, VERSION)
        with damage_explained(path):
            catalog, settings = manifest.pop("catalog"), manifest.pop("settings")
            return cls(
                tuple(map(Path, catalog["paths"])),
                dict(catalog["options"]),
                catalog["fingerprint"],
                dict(settings),
                manifest,
                arrays,
            )

    def check(self, catalog: Catalog) -> None:
        if fingerprint(catalog.table) != self.fingerprint:
            raise SharcError(
                f"{catalog.name} has changed since this work was saved, so its selections would name other rows. "
                "Nothing was restored. Put the earlier file back to go on with it."
            )

    def put_mask(self, name: str, mask: np.ndarray) -> None:
        self.arrays[name] = np.packbits(mask)

    def mask(self, name: str, catalog: Catalog) -> np.ndarray | None:
        return np.unpackbits(self.arrays[name], count=len(catalog)).astype(bool) if name in self.arrays else None

    def put_selections(self, current: Selection | None, named: list[NamedSelection]) -> None:
        """The current one comes last, with no name."""
        self.parts["selections"] = []
        for index, each in enumerate([*named, *([NamedSelection("", "", current)] if current else [])]):
            selection = each.selection
            made = {"recipe": selection.recipe, "steps": selection.steps, "saw_labels": selection.saw_labels}
            self.parts["selections"].append({"name": each.name, "color": each.color, **made})
            self.put_mask(f"selections/{index}", selection.mask)

    def selections(self, catalog: Catalog) -> tuple[Selection | None, list[NamedSelection]]:
        found = []
        for index, entry in enumerate(self.parts.get("selections", [])):
            mask = np.unpackbits(self.arrays[f"selections/{index}"], count=len(catalog)).astype(bool)
            color = f"#{bytes.fromhex(entry['color'][1:])[:3].hex()}"  # it goes into a style sheet
            found.append(
                NamedSelection(
                    str(entry["name"]),
                    color,
                    Selection(mask, str(entry["recipe"]), entry["steps"], bool(entry["saw_labels"])),
                )
            )
        return next((each.selection for each in found if not each.name), None), [each for each in found if each.name]

    def put_matches(self, matches: list[Match]) -> None:
        self.parts["matches"] = []
        for index, match in enumerate(matches):
            source = {name: getattr(match.source, name) for name in ("key", "title", "route", "table")}
            outcome = {
                "radius_arcsec": match.radius_arcsec,
                "asked": int(match.asked),
                "chance_share": match.chance_share,
                "limited": match.limited,
            }
            self.parts["matches"].append({"source": source, **outcome})
            with pa.ipc.new_stream(sink := pa.BufferOutputStream(), match.counterparts.schema) as writer:
                writer.write_table(match.counterparts)
            arrays = {
                "rows": match.rows,
                "separations_arcsec": match.separations_arcsec,
                "counterparts": np.frombuffer(sink.getvalue(), np.uint8),
            }
            self.arrays |= nested(f"matches/{index}", arrays)

    def matches(self, catalog: Catalog) -> list[Match]:
        found = []
        for index, entry in enumerate(self.parts.get("matches", [])):
            arrays, outcome = within(f"matches/{index}", self.arrays), dict(entry)
            described = outcome.pop("source")
            counterparts = pa.ipc.open_stream(arrays.pop("counterparts").tobytes()).read_all()
            counterparts.validate(full=True)
            source = SOURCES.get(described["key"]) or Source(**described)
            separations = arrays["separations_arcsec"]
            found.append(
                Match(
                    catalog,
                    source,
                    rows=arrays["rows"],
                    counterparts=counterparts,
                    separations_arcsec=separations,
                    **outcome,
                )
            )
        return found

    def put_network(self, trained: TrainedNetwork) -> None:
        made = {"settings": asdict(trained.settings), "map": asdict(trained.target.settings)}
        self.parts["network"] = made | {"losses": trained.losses, "seconds": trained.seconds}
        self.arrays |= nested("network", trained.network.arrays())

    def network(self, target: Map) -> TrainedNetwork:
        """`target` is the sharpened map that `parts["network"]["map"]` describes."""
        entry = self.parts["network"]
        network = Network.from_arrays(within("network", self.arrays))
        return TrainedNetwork(network, entry["losses"], entry["seconds"], NetworkSettings(**entry["settings"]), target)

    def put_model(self, model: Model) -> None:
        self.parts["model"], arrays = model.to_parts()
        self.arrays |= nested("model", arrays)

    def model(self) -> Model | None:
        return Model.from_parts(self.parts["model"], within("model", self.arrays)) if "model" in self.parts else None
