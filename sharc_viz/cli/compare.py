"""`sharc-viz compare`: resamplers against classifiers, scored on real held-out rows."""

import argparse
import json
import math
from typing import TYPE_CHECKING, Any

from ..errors import SharcError
from .console import aligned, progress_bar
from .options import add_catalog_options, catalog_from

if TYPE_CHECKING:
    import numpy as np

    from ..catalog.catalog import Catalog
    from ..imbalance.experiments import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_catalog_options(parser)
    add = parser.add_argument
    resamplers = (
        "none, smote, smoteenn, smotetomek, adasyn, borderline1, borderline2, undersample, undersample_then_all"
    )
    add("--resamplers", nargs="+", default=[resamplers], metavar="A,B", help=f"default: {resamplers}")
    add(
        "--classifiers",
        nargs="+",
        default=["forest,lightgbm,catboost,xgboost"],
        metavar="A,B",
        help="default: forest, lightgbm, catboost, xgboost",
    )
    add("--features", choices=("magnitudes", "colors", "both"), default="magnitudes")
    add("--preset", choices=("wen1", "wen2"), help="the 12 or 9 bands of Wen (2023), and the paper's cuts")
    add("--split", choices=("stratified", "random"), default="stratified")
    add("--seed", type=int, default=0, metavar="N")
    add("--figure", metavar="FILE", help="precision-recall curves of the rarest class, as .pdf, .svg or .png")
    add("--save", metavar="MODEL.sharc", help="save the classifier of a single run, for `apply`")
    add("--overwrite", action="store_true", help="replace those files if they exist")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    from ..files import check_writable
    from ..imbalance.experiments import MAP, Experiment, compare, curve_chart
    from ..model.model import Model

    resamplers, classifiers = (
        tuple(",".join(names).replace(",", " ").split()) for names in (args.resamplers, args.classifiers)
    )
    experiment = Experiment(resamplers, classifiers, args.features, args.preset, args.split == "stratified", args.seed)
    if args.save and len(experiment.resamplers) * len(experiment.classifiers) > 1:
        raise SharcError("--save needs a single run. Name one resampler and one classifier.")
    for path in filter(None, [args.figure, args.save]):
        check_writable(path, overwrite=args.overwrite, inputs=args.catalog)
    catalog = catalog_from(args)
    sample = experiment.sample(catalog)
    with progress_bar() as progress:
        on_map = None if args.json else _map_probabilities(catalog, sample.held_out, sample.kept)
        runs = compare(catalog, experiment, held_out=sample.held_out, map_probabilities=on_map, progress=progress)

    if args.json:
        print(json.dumps([_describe(each) | {"simulated": catalog.simulated} for each in runs], indent=2))
    else:
        title = f"{catalog.name}{' (simulated)' * catalog.simulated}: {len(sample.test_rows):,} real held-out rows"
        print(title, *sample.notes, *_table(runs), sep="\n")
    if args.figure:
        from ..figures.draw_chart import save_chart

        rarest = min(catalog.classes, key=catalog.classes.__getitem__)
        save_chart(
            curve_chart(runs, rarest), args.figure, width_mm=180, simulated=catalog.simulated, overwrite=args.overwrite
        )
    if args.save and runs[-1].fitted:
        Model.from_trees(runs[-1].fitted, runs[-1].scores).save(args.save, args.overwrite)
    return 0 if any(each.scores for each in runs if each.classifier != MAP) else 1


def _map_probabilities(catalog: "Catalog", held_out: "np.ndarray", kept: "np.ndarray") -> "np.ndarray | None":
    from ..classify.classification import classify_map
    from ..projection.maps import make_map
    from ..projection.space import ColorSpace

    try:
        space = ColorSpace(catalog, within=kept)
    except SharcError:  # trees can do with two bands, and a map cannot
        return None
    space.held_out = held_out
    classification = classify_map(make_map(space))
    return classification.probabilities if classification else None


def _describe(run: "Run") -> dict[str, Any]:
    scores = {
        name: {
            key: None if math.isnan(share.value) else share.value
            for key, share in zip(("precision", "recall", "f1"), each[:3], strict=True)
        }
        | {"support": each.support}
        for name, each in (run.scores.by_class if run.scores else {}).items()
    }
    return {
        "resampler": run.resampler,
        "classifier": run.classifier,
        "scores": scores,
        "seconds": run.seconds,
        "error": run.error,
    }


def _table(runs: list["Run"]) -> list[str]:
    rows: list[tuple[str, ...]] = [("Run", "Class", "Purity", "Completeness", "F1", "Support", "Seconds")]
    for each in runs:
        for place, (name, scores) in enumerate(each.scores.by_class.items() if each.scores else ()):
            shares = [f"{share.value:.3f}" for share in scores[:3]]
            rows.append(
                (
                    "" if place else each.title,
                    name,
                    *shares,
                    f"{scores.support:,}",
                    "" if place else f"{each.seconds:.1f}",
                )
            )
    failures = [f"{each.title} failed: {each.error}" for each in runs if each.error]
    return ["", *aligned(rows, text_columns=2), *failures]
