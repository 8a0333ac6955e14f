"""Scores SMOTEENN before and after the split. Run `python -m docs.leakage` with SHARC_VIZ_TEST_DATA set."""

from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import precision_score, recall_score
from sklearn.model_selection import train_test_split

from benchmarks.inputs import real_catalog
from benchmarks.resampling import thinned
from sharc_viz.charts import Chart, Series
from sharc_viz.figures.draw_chart import save_chart
from sharc_viz.imbalance.experiments import precision_recall
from sharc_viz.imbalance.fitting import robust_scaling
from sharc_viz.imbalance.resampling import resample

QSO = 2
catalog = thinned(real_catalog("sdss_wise"))
magnitudes = np.column_stack([catalog.magnitudes(band) for band in catalog.roles.bands])
usable = np.isfinite(magnitudes).all(axis=1)
values = robust_scaling(magnitudes[usable])(magnitudes[usable])
codes = catalog.labels.values[usable]


def split(values, codes):
    training, test = train_test_split(np.arange(len(codes)), test_size=0.2, stratify=codes, random_state=0)
    return (values[training], codes[training]), (values[test], codes[test])


training, test = split(values, codes)
orders = {
    "SMOTEENN, then split": (*split(*resample("smoteenn", values, codes)[0]), "#d55e00"),
    "Split, then SMOTEENN": (resample("smoteenn", *training)[0], test, "#2b7bd6"),
    "No resampling": (training, test, "#7f8fa6"),
}
curves = []
for name, (seen, (unseen, truth), color) in orders.items():
    probabilities = RandomForestClassifier(n_jobs=-1, random_state=0).fit(*seen).predict_proba(unseen)
    is_quasar, called = truth == QSO, probabilities.argmax(axis=1) == QSO
    print(
        f"| {name} | {precision_score(is_quasar, called):.2f} | {recall_score(is_quasar, called):.2f} | {is_quasar.sum():,} |"
    )
    curves.append(Series(name, *precision_recall(is_quasar, probabilities[:, QSO]), color))
save_chart(
    Chart("QSO completeness", "QSO purity", tuple(curves)),
    Path(__file__).parents[1] / "assets" / "leakage.png",
    overwrite=True,
)
