"""`sharc-viz inspect`: what was read from a catalog, and what its columns are taken to mean."""

import argparse
import json
from typing import Any

from .options import add_catalog_options, catalog_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_catalog_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    description = catalog_from(args).describe()
    print(json.dumps(description, indent=2) if args.json else _report(description))


def _band_summary(band: dict[str, Any]) -> str:
    if not band["photometric"]:
        return "taken as it is"
    parts = [
        f"{band['filter']} {band['kind']}".strip(),
        band["wavelength_um"] and f"{band['wavelength_um']:g} µm",
        band["zero_point"] is not None and f"flux with zero point {band['zero_point']:g}",
        band["error"] and f"error {band['error']}",
        band["extinction"] and f"corrected with {band['extinction']}",
    ]
    return ", ".join(str(part) for part in parts if part)


def _report(found: dict[str, Any]) -> str:
    classes = dict(found["classes"])
    if classes and found["unlabeled_rows"]:
        classes["(unlabeled)"] = found["unlabeled_rows"]
    bands = {band["column"]: _band_summary(band) for band in found["band_details"]}
    if found["other_bands"]:
        bands["(not used)"] = ", ".join(found["other_bands"])
    sections = {
        "Roles": {role: column or "(none)" for role, column in found["roles"].items()},
        f"Bands ({found['dereddening']})": bands,
        "Color sets (the first is the default)": {
            name: f"{len(colors)} colors" for name, colors in found["color_sets"].items()
        },
        "Classes": {name: f"{count:,}" for name, count in classes.items()},
        "Unusable rows": {reason: f"{count:,}" for reason, count in found["unusable"].items()},
    }
    simulated = " (simulated)" if found["simulated"] else ""
    lines = [f"{found['name']}{simulated}: {found['usable_rows']:,} of {found['rows']:,} rows usable"]
    for title, entries in sections.items():
        if entries:
            width = max(map(len, entries))
            lines += ["", title, *(f"  {key:<{width}}  {value}" for key, value in entries.items())]
    if found["notes"]:
        lines += ["", "Notes", *(f"  {note}" for note in found["notes"])]
    return "\n".join(lines)
