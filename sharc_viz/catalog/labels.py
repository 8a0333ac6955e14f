"""Class labels, under the same names however a file spells them."""

import re
import unicodedata
from collections.abc import Collection

import pyarrow as pa

from ..columns import Column
from ..errors import SharcError
from .values import MAX_CATEGORIES, Sample, encode, is_text, recode, squeezed

SPELLINGS = {
    "STAR": ("star", "stars", "stellar"),
    "GALAXY": ("galaxy", "galaxies", "gal", "gals", "glx"),
    "QSO": ("qso", "qsos", "quasar", "quasars"),
}
CLASSES = tuple(SPELLINGS)
CLASS_OF = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
INITIALS = {"s": "STAR", "g": "GALAXY", "q": "QSO"}
UNLABELED = {"", "-", "--", "?", "unknown", "unk", "unlabeled", "unlabelled", "unclassified", "none", "null"}
UNLABELED |= {"nan", "na", "n/a", "-1", "-99", "-999", "-9999"}
CPZ_CODES = {"0": "STAR", "1": "GALAXY", "2": "AGN", "3": "QSO"}
SDSS_PHOTO_CODES = {"3": "GALAXY", "6": "STAR"}
TRACTOR_MODELS = {"PSF", "REX", "DEV", "EXP", "SER", "COMP", "SIMP", "DUP"}

# Patterns of squeezed names, best first. Under these any few values are labels, numbers too.
LABEL_NAMES = (
    r"(spec|spectro|spectral|sp|true|sdss|z)(class|cl|label)|class(spec|sp|true)|spectype",
    r"hclass|class|label",
    r"(class|label)(es|s|name|label|id|\d)|(obj|object|source|src)class|classification|target|truth",
)
# Under these, only text.
TYPE_NAMES = (r"(obj|object|source|src|main|o|b)?type|category|kind",)
# Under any other name, only the usual classes, and not if they are a guess or the reason for a spectrum.
NOT_TRUTH = re.compile(r"pred|phot|dsc|best|subcl|targ.|(source|obj)type")


def _plain(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    text = unicodedata.normalize("NFKC", text)  # accents and widths have several spellings
    return re.sub(r"""^b?(['"])(.*)\1$""", r"\2", text.strip()).strip()


def class_names(column: str, values: list) -> list[str | None]:
    """The class that each distinct value of a column stands for; None for unlabeled."""
    texts = [_plain(value) for value in values]
    present = {text.lower() for text in texts} - UNLABELED
    names = CLASS_OF | {f"{spelling}.": name for spelling, name in CLASS_OF.items()}
    if squeezed(column) == "hclass":
        names |= CPZ_CODES
    elif present == set(SDSS_PHOTO_CODES) and squeezed(column) in ("type", "class", "cl"):
        names |= SDSS_PHOTO_CODES
    elif len(present) > 1 and "q" in present and present <= set(INITIALS):
        names |= INITIALS
    for text in sorted(texts):  # "Blazar" and "blazar" are one class
        names.setdefault(text.lower(), text)
    return [None if text.lower() in UNLABELED else names[text.lower()] for text in texts]


def _order(name: str) -> tuple:
    if name in CLASSES:
        return 0, CLASSES.index(name), ""
    return (1, int(name), name) if re.fullmatch(r"-?\d{1,18}", name) else (2, 0, name)


def read_labels(array: pa.ChunkedArray, column: str, catalog_name: str) -> Column | None:
    """The classes in a column, or None if no row has one."""
    codes, distinct = encode(array)
    # Enough to count past the limit, without spelling out a million ids that were chosen by mistake.
    names = class_names(column, distinct[: 50 * MAX_CATEGORIES].to_pylist())
    categories = tuple(sorted({name for name in names if name is not None}, key=_order))
    if len(categories) > MAX_CATEGORIES or len(names) < len(distinct):
        raise SharcError(
            f"Column '{column}' of {catalog_name} has {len(distinct):,} different values, and labels can "
            f"have at most {MAX_CATEGORIES}. Choose another label column (--label), or none (--label '')."
        )
    if not categories:
        return None
    return Column(column, recode(codes, names, categories), label="Class", blank="Unlabeled", categories=categories)


def guess_label(sample: Sample, taken: Collection[str]) -> str | None:
    """The column of true classes: by its values if they are the usual ones, else by its name."""
    named = sample.named(LABEL_NAMES)
    typed = sample.named(TYPE_NAMES, ucd=r"src\.class")
    text_columns = [name for name, field in sample.fields.items() if is_text(field.type)]
    sample.load(text_columns)
    usual, other = [], []
    for column in dict.fromkeys([*named, *typed, *text_columns]):
        if column in taken or pa.types.is_nested(sample.fields[column].type):
            continue
        values = encode(sample[column])[1][: 50 * MAX_CATEGORIES].to_pylist()
        classes = set(class_names(column, values)) - {None}
        plain = {_plain(value) for value in values}
        # Point-like or extended, as judged from the images: not what a source is.
        is_morphology = plain <= TRACTOR_MODELS or {"3", "6"} <= plain <= {"0", "3", "6"}
        is_continuous = any(isinstance(value, float) and value % 1 > 0 for value in values)
        if not 0 < len(classes) <= MAX_CATEGORIES or is_morphology or is_continuous:
            continue
        is_named = column in named or (column in typed and column in text_columns)
        n_usual = len(classes.intersection(CLASSES))
        if column in named and n_usual:
            return column
        if 2 * n_usual > len(classes) and (is_named or not NOT_TRUTH.search(squeezed(column))):
            usual.append(column)
        elif is_named and (column in named or len(classes) > 1):
            other.append(column)
    return next(iter(usual + other), None)
