"""`sharc-viz train`: fit a model, score it on held-out rows, and save it."""

import argparse
import json
import math
from typing import TYPE_CHECKING, Any

from .console import aligned, progress_bar
from .options import add_catalog_options, catalog_from

if TYPE_CHECKING:
    from ..catalog.catalog import Catalog
    from ..classify.scores import Scores, Share
    from ..model.model import Model

SHARES = ("purity", "completeness", "f1")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_catalog_options(parser)
    parser.add_argument("--out", required=True, metavar="MODEL.sharc", help="where to save the model")
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add = parser.add_argument_group("model").add_argument
    add("--preset", default="default", help="default (one class-guided map), or paper (Lourens et al. 2024)")
    add("--colors", action="append", metavar="U-G,G-R", help="a color set; repeat it to consolidate several")
    add("--classifier", default="knn", metavar="NAME", help="knn (the default), svm, mlp or xgboost")
    add("--neighbors", type=int, metavar="K", help="the voters of knn (default: up to 100)")
    add("--consolidation", default="majority", metavar="NAME", help="majority, alternative or lowest_entropy")
    add("--entropy-limit", type=float, default=0.1, metavar="NATS", help="for lowest_entropy (default: 0.1)")
    add("--guidance", type=float, default=1.0, metavar="WEIGHT", help="how hard classes pull the map (default: 1)")
    add("--epochs", type=int, metavar="N", help="default: suits the preset and the catalog's size")
    add("--seed", type=int, default=0, metavar="N", help="for the split and the training (default: 0)")


def run(args: argparse.Namespace) -> None:
    from ..catalog.color_choice import parse_colors
    from ..classify.classifiers import ClassifierSettings
    from ..files import check_writable
    from ..model.training import train_model

    check_writable(args.out, overwrite=args.overwrite, inputs=args.catalog)
    catalog = catalog_from(args)
    with progress_bar() as progress:
        model = train_model(
            catalog,
            preset=args.preset,
            color_sets=[parse_colors(text, catalog, f"Set {n}") for n, text in enumerate(args.colors or (), start=1)],
            classifier=ClassifierSettings(args.classifier, args.neighbors),
            method=args.consolidation,
            entropy_limit=args.entropy_limit,
            guidance=args.guidance,
            epochs=args.epochs,
            seed=args.seed,
            progress=progress,
        )
    model.save(args.out, args.overwrite, catalog.table.paths)
    description = _describe(model, catalog, args.out)
    print(json.dumps(description, indent=2) if args.json else _report(description))


def _describe(model: "Model", catalog: "Catalog", path: str) -> dict[str, Any]:
    from ..catalog.colors import ColorSet, usable_rows
    from ..model.reading import SIMULATED_NOTE

    every_color = ColorSet("", tuple(color for member in model.members for color in member.color_set.colors))
    usable, unusable = usable_rows(catalog, every_color)
    unlabeled = "There are fewer than two classes, so the model only places rows. To classify, name the --label column."
    return {
        "model": path,
        "catalog": model.trained_on,
        "simulated": model.simulated,
        "rows": len(catalog),
        "usable_rows": len(usable),
        "unusable": unusable,
        "bands": list(model.bands),
        "members": [
            {
                "color_set": member.color_set.name,
                "colors": member.color_set.names,
                "dereddening": member.dereddening,
                "classifier": member.classifier_settings.kind,
                "training_rows": len(member.codes),
                **member.recipe,
            }
            for member in model.members
        ],
        "consolidation": model.method,
        "held_out": _scores(model.scores) if model.scores and model.scores.rows else None,
        "notes": [SIMULATED_NOTE] * model.simulated + [unlabeled] * (not model.classes),
    }


def _scores(scores: "Scores") -> dict[str, Any]:
    classes = {
        name: _shares(**{key: getattr(found, key) for key in SHARES}) | {"support": found.support}
        for name, found in scores.by_class.items()
    }
    unclassified = int(scores.confusion[:, -1].sum())
    return {"rows": scores.rows, "unclassified": unclassified, **_shares(accuracy=scores.accuracy), "classes": classes}


def _shares(**shares: "Share") -> dict[str, Any]:
    """JSON has no NaN."""
    described: dict[str, Any] = {}
    for name, (value, *interval) in shares.items():
        described[name], described[f"{name}_interval"] = (None, None) if math.isnan(value) else (value, interval)
    return described


def _percent(scores: dict[str, Any], name: str) -> str:
    if scores[name] is None:
        return "-"
    low, high = scores[f"{name}_interval"]
    return f"{scores[name]:.1%} ({100 * low:.1f}-{100 * high:.1f})"


def _report(found: dict[str, Any]) -> str:
    lines = [f"{found['catalog']}: {found['usable_rows']:,} of {found['rows']:,} rows usable"]
    lines += [f"  {reason} in {count:,}" for reason, count in found["unusable"].items()]
    lines += [
        f"{member['color_set']}: {len(member['colors'])} colors, {member['dereddening']}; {member['title']}, "
        f"{member['training_rows']:,} labeled training rows"
        for member in found["members"]
    ]
    if scores := found["held_out"]:
        table = [("Class", "Rows", "Purity", "Completeness", "F1")] + [
            (name, f"{each['support']:,}", *(_percent(each, key) for key in SHARES))
            for name, each in scores["classes"].items()
        ]
        lines += [
            "",
            f"Accuracy {_percent(scores, 'accuracy')} on {scores['rows']:,} held-out rows, "
            f"{scores['unclassified']:,} of them flagged and counted as wrong",
            *(f"  {line}" for line in aligned(table)),
            "Intervals are 95%. Purity holds among the labeled rows, with this mix of classes.",
        ]
    return "\n".join([*lines, "", *found["notes"], f"Saved {found['model']}"])
