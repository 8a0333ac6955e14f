"""Scores SMOTEENN before and after the split, and draws assets/leakage.png. Run as `python -m docs.leakage`."""

from pathlib import Path

import numpy as np

from benchmarks.inputs import real_catalog
from benchmarks.resampling import thinned
from sharc_viz.classify.scores import Scores
from sharc_viz.classify.split import hold_out
from sharc_viz.figures.charts import Chart, Series
from sharc_viz.figures.draw_chart import save_chart
from sharc_viz.figures.palette import category_colors
from sharc_viz.imbalance.experiments import precision_recall
from sharc_viz.imbalance.features import FeatureSet
from sharc_viz.imbalance.fitting import robust_scaling
from sharc_viz.imbalance.resampling import resample
from sharc_viz.imbalance.samples import Sample
from sharc_viz.imbalance.trees import fit_trees

catalog = thinned(real_catalog("sdss_wise"))
sample = Sample.of(catalog)
quasar = sample.classes.index("QSO")
values, codes = FeatureSet(catalog.roles.bands, "magnitudes").of(catalog), sample.codes
values = robust_scaling(values[sample.training_rows])(values)

training, test = ((values[rows], codes[rows]) for rows in (sample.training_rows, sample.test_rows))
[(mixed, mixed_codes)] = resample("smoteenn", values[sample.kept], codes[sample.kept])
leaked = hold_out(np.arange(len(mixed)), strata=mixed_codes)
trials = {
    "SMOTEENN, then split": ((mixed[~leaked], mixed_codes[~leaked]), (mixed[leaked], mixed_codes[leaked])),
    "Split, then SMOTEENN": (*resample("smoteenn", *training), test),
    "No resampling": (training, test),
}

print(f"{catalog.classes}\n\n| Order | Purity | Completeness | Test quasars |\n|---|---|---|---|")
series = []
for (name, (seen, (tested, true))), color in zip(trials.items(), category_colors(tuple(trials)), strict=True):
    probabilities = fit_trees("forest", *seen, len(sample.classes)).probabilities(tested)
    found = Scores.of(true, probabilities.argmax(axis=1), sample.classes).by_class["QSO"]
    print(f"| {name} | {found.purity.value:.2f} | {found.completeness.value:.2f} | {found.support:,} |")
    series.append(Series(name, *precision_recall(true == quasar, probabilities[:, quasar]), color))
chart = Chart("Completeness of quasars", "Purity of quasars", tuple(series))
save_chart(chart, Path(__file__).parents[1] / "assets" / "leakage.png", overwrite=True)
