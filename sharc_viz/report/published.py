"""The values that Lourens et al. (2024) give for CPz, in their text and in their notebooks."""

CPZ_ROWS = 48_686

QUALITY = {("LMDS", "distribution_consistency"): "0.899", ("SLMDS", "distribution_consistency"): "0.937"}

# By color set or consolidation method. Percentages, except for the counts of outliers.
ACCURACY = {"STAR": "97.65", "GAL": "97.9", "QSO": "97.9"}
CLASSES = ("STAR", "GALAXY", "QSO")
BY_CLASS = {
    ("STAR", "purity"): ("99.2", "97.9", "92.2"),
    ("STAR", "completeness"): ("97.9", "99.1", "84.3"),
    ("STAR", "f1"): ("98.5", "98.5", "88.0"),
    ("lowest_entropy", "purity"): ("99.7", "98.9", "98.5"),
    ("lowest_entropy", "outliers"): ("26", "427", "246"),
    ("majority", "completeness"): ("97.5", "99.3", "86.8"),
}
SCORES_NOTE = (
    "Published values of the STAR set come from the authors' notebook, which classifies the sharpened map itself. "
    "The majority vote's completeness for stars is that of their section 6; their abstract has 97.8."
)
NETWORK_TEST_ERROR = "0.0101"


def class_score(classifier: str, measure: str, class_name: str) -> str:
    """Empty where none is quoted."""
    return dict(zip(CLASSES, BY_CLASS.get((classifier, measure), ()), strict=False)).get(class_name, "")
