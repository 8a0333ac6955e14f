"""`sharc-viz compare`: resamplers against classifiers, on an imbalanced sample."""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import SharcError
from .options import add_catalog_options, catalog_from
from .train import aligned

if TYPE_CHECKING:
    import numpy as np

    from sharc_viz.catalog.catalog import Catalog
    from sharc_viz.imbalance.experiments import Experiment, Run
    from sharc_viz.imbalance.samples import Sample
    from sharc_viz.progress import Progress

SHARES = {"precision": "purity", "recall": "completeness", "f1": "f1"}
RESAMPLERS = "none, smote, smoteenn, smotetomek, adasyn, borderline1, borderline2, undersample, undersample_then_all"


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    summary = "score resamplers and tree classifiers on an imbalanced sample"
    parser = subparsers.add_parser("compare", help=summary, description=summary.capitalize() + ".")
    add_catalog_options(parser)
    add = parser.add_argument_group("experiment").add_argument
    names: dict[str, Any] = {"nargs": "+", "metavar": "A,B"}
    add(
        "--resamplers",
        **names,
        default=["none,smote,smoteenn"],
        help=f"all, or of {RESAMPLERS} (default: the first three)",
    )
    add(
        "--classifiers",
        **names,
        default=["lightgbm"],
        help="all, or of forest, lightgbm (the default), catboost, xgboost",
    )
    add("--features", default="magnitudes", metavar="KIND", help="magnitudes (the default), colors or both")
    add("--preset", metavar="NAME", help="the bands and cuts of Wen (2023): wen1, or wen2 without JHKs")
    add("--split", default="stratified", choices=["stratified", "random"], help="default: stratified")
    add("--seed", type=int, default=0, metavar="N", help="for the split and the training (default: 0)")
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON")
    add("--figure", metavar="FILE", help="draw the rarest class's precision-recall curves, as .pdf, .svg or .png")
    add("--save", metavar="MODEL.sharc", help="save the trees of a single run as a model")
    add("--overwrite", action="store_true", help="replace those files if they exist")


def run(args: argparse.Namespace) -> int:
    from sharc_viz.figures.draw_chart import save_chart
    from sharc_viz.imbalance.experiments import MAP, compare, curve_chart
    from sharc_viz.model.model import Model
    from sharc_viz.progress import part

    from .console import progress_bar

    experiment = _experiment(args)
    _check_outputs(args, experiment)
    catalog = catalog_from(args)
    sample = experiment.sample(catalog)
    notes = ["The rows are simulated, so the scores say nothing about the sky."] * catalog.simulated + sample.notes
    with progress_bar() as progress:
        on_map = None
        if args.figure or not args.json:
            try:
                on_map = _map_probabilities(catalog, sample, args.seed, part(progress, 0, 0.1))
            except SharcError as error:
                notes.append(f"There is no map to compare with. {error}")
        runs = compare(catalog, experiment, map_probabilities=on_map, progress=part(progress, 0.1, 1))

    if args.json:
        print(json.dumps([_describe(each, sample) for each in runs if each.classifier != MAP], indent=2))
        print(*notes, sep="\n", end="\n" * bool(notes), file=sys.stderr)
    else:
        print(_report(runs, sample), *notes, sep="\n")
    if args.figure and (scores := next((each.scores for each in runs if each.scores), None)):
        rarest = min((found.support, name) for name, found in scores.by_class.items() if found.support)[1]
        save_chart(curve_chart(runs, rarest), args.figure, simulated=catalog.simulated, overwrite=args.overwrite)
    if args.save and runs[-1].fitted:
        Model.from_trees(runs[-1].fitted, runs[-1].scores).save(args.save, args.overwrite, catalog.table.paths)
    if not any(each.fitted for each in runs):
        raise SharcError(f"Every run failed. {runs[-1].error}")
    return 0


def _experiment(args: argparse.Namespace) -> "Experiment":
    from sharc_viz.imbalance.experiments import Experiment
    from sharc_viz.imbalance.resampling import RESAMPLER_NAMES
    from sharc_viz.imbalance.trees import TREE_NAMES

    def chosen(words: list[str], every: dict[str, str]) -> tuple[str, ...]:
        return tuple(every if words == ["all"] else filter(None, map(str.strip, ",".join(words).split(","))))

    if args.preset and args.bands:
        raise SharcError("A preset has its own bands. Give --preset or --bands, not both.")
    names = chosen(args.resamplers, RESAMPLER_NAMES), chosen(args.classifiers, TREE_NAMES)
    return Experiment(*names, args.features, args.preset, args.split == "stratified", args.seed)


def _check_outputs(args: argparse.Namespace, experiment: "Experiment") -> None:
    from sharc_viz.figures.paper import FIGURE_FORMATS
    from sharc_viz.files import check_writable

    if args.save and len(experiment.resamplers) * len(experiment.classifiers) > 1:
        raise SharcError("--save keeps a single run. Name one of each, as in --resamplers none --classifiers lightgbm.")
    if args.figure and Path(args.figure).suffix[1:].lower() not in FIGURE_FORMATS:
        raise SharcError(f"{args.figure}: a figure is saved as .{', .'.join(FIGURE_FORMATS)}.")
    for path in filter(None, (args.save, args.figure)):
        check_writable(path, overwrite=args.overwrite, inputs=args.catalog)


def _map_probabilities(catalog: "Catalog", sample: "Sample", seed: int, progress: "Progress") -> "np.ndarray | None":
    from sharc_viz.classify.classification import classify_map
    from sharc_viz.projection.maps import make_map
    from sharc_viz.projection.space import ColorSpace

    space = ColorSpace(catalog, seed=seed, within=sample.kept)
    space.held_out = sample.held_out
    classification = classify_map(make_map(space, progress=progress))
    return classification.probabilities if classification else None


def _describe(run: "Run", sample: "Sample") -> dict[str, Any]:
    scores = {}
    for name, found in (run.scores.by_class if run.scores else {}).items():
        shares = {key: getattr(found, share).value for key, share in SHARES.items()}
        # JSON has no NaN. As in scikit-learn, a share of nothing is 0.
        scores[name] = {key: 0.0 if math.isnan(value) else value for key, value in shares.items()}
        scores[name]["support"] = found.support
    names = {"resampler": run.resampler, "classifier": run.classifier}
    return names | {"scores": scores, "seconds": run.seconds, "error": run.error, "simulated": sample.simulated}


def _report(runs: list["Run"], sample: "Sample") -> str:
    table = [["Run", "Seconds", "Class", "Purity", "Completeness", "F1", "Support"]]
    for each in runs:
        heading = [each.title, f"{each.seconds:.1f}" if each.fitted else "-"]
        for name, found in (each.scores.by_class if each.scores else {}).items():
            shares = (getattr(found, share).value for share in SHARES.values())
            table.append(
                [*heading, name, *("-" if math.isnan(x) else f"{x:.1%}" for x in shares), f"{found.support:,}"]
            )
            heading = ["", ""]
    lines = [
        f"{sample.trained_on}: {len(sample.training_rows):,} training rows and {len(sample.test_rows):,} held-out "
        f"rows, which are never resampled. Bands: {', '.join(sample.magnitudes)}",
        *aligned(table),
        *(f"{each.title} failed: {each.error}" for each in runs if each.error),
    ]
    return "\n".join(lines)
