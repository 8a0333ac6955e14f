"""What a column's name says about photometry.

Surveys build names from one small vocabulary in any order, with or without separators: `psfMagErr_g`,
`gMeanPSFMagErr`, `MAGERR_PSF_G`, `e_gpmag`. So a name is cut into words, of which exactly one is a filter.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from .filters import canonical_filter


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MAGNITUDE = _words("mag mags magnitude m mpro kmag pmag")
FLUX = _words("flux fnu f nmgy nanomaggies jy mjy ujy njy")
ERROR = _words("e d err error errs sig sigma unc uncertainty ivar cmsig sigcom")
EXTINCTION = _words("a ext extinction extinct transmission")
DEREDDENED = _words("0 dered dereddened deredden corrected extcorr")
SURVEYS = _words(
    "sdss ps1 ps panstarrs gaia 2mass tmass twomass wise allwise catwise unwise des decam ls hsc lsst kids "
    "vista viking vhs ukidss galex cfht java jpas jplus splus skymapper apass euclid spitzer irac"
)
FILLER = _words("phot mean wavg stack ab vega band mw sof mof obs app apparent best total tot prime")
# fmt: off
KINDS = {
    "psf": "psf", "pmag": "psf", "pstotal": "pstotal", "model": "model", "cmodel": "cmodel", "cm": "cmodel",
    "bdf": "bdf", "petro": "petro", "kron": "kron", "kmag": "kron", "auto": "auto", "iso": "iso",
    "isocor": "isocor", "win": "win", "psfcor": "psfcor", "hybrid": "hybrid", "spheroid": "spheroid",
    "gaap": "gaap", "fiber": "fiber", "fibre": "fiber", "dev": "dev", "exp": "exp", "sersic": "sersic",
    "ap": "aperture", "aper": "aperture", "aperture": "aperture", "stdap": "aperture",
}
# fmt: on
UNMISTAKABLE = (MAGNITUDE | FLUX) - {"m", "f"}
KNOWN = MAGNITUDE | FLUX | ERROR | EXTINCTION | DEREDDENED | SURVEYS | FILLER | set(KINDS)
# Words that turn a magnitude's name into that of something else: `MAG_LIM_u`, `gMeanPSFMagStd`, `o_gmag`.
NOT_PHOTOMETRY = re.compile(
    r"[lnoqs]|nb|num|npt|min|max|over|sn|zp|sb|mu|lc|rest|var|rms|std.*|abs.*|lim.*|.*(flag|flg|frac|chi).*"
    r"|.*(snr|s2n|depth|qual|count|weight|rad|resid|diff|excess|offset|area|mask|sky|blob|color|colour).*"
)
ONLY_FIRST = _words("a d e f")  # `Ar` is an extinction and `ra` is not
AFTER_FILTER = _words("kmag pmag")  # VizieR's `gKmag` is a Kron magnitude and `Kmag` is not
MAX_PIECE_LENGTH = 24  # the ways to cut a name grow exponentially with it
NUMBER = re.compile(r"\d+(p\d+)?")

# The filters of per-band vector columns, by their length, and the stems that are known to be such vectors.
VECTORS = {
    5: (
        r"(psf|c?model|petro|fiber2?|dev|exp|spectro)(mag|flux)_?(err|ivar)?|(gal_?)?extinction|dered",
        ("u", "g", "r", "i", "z"),
    ),
    12: (
        r"(mag|flux|fnu)_(err_)?(auto|petro|iso|psfcor|aper_.*)",
        ("r", "g", "i", "z", "u", "J0378", "J0395", "J0410", "J0430", "J0515", "J0660", "J0861"),
    ),
}


@dataclass(frozen=True)
class BandName:
    filter: str
    spelling: str  # of the filter, in the column's own case
    words: tuple[str, ...]  # the others, in lower case
    place: int  # of the filter among them

    @property
    def template(self) -> tuple[tuple[str, ...], int]:
        """What `psfMag_g` and `psfMag_r` have in common."""
        return self.words, self.place

    def has(self, words: frozenset[str] | set[str]) -> bool:
        return not words.isdisjoint(self.words)

    @property
    def is_flux(self) -> bool:
        return self.has(FLUX) and not self.has(MAGNITUDE)

    @property
    def is_error(self) -> bool:
        return self.has(ERROR)

    @property
    def is_extinction(self) -> bool:
        return self.has(EXTINCTION) and not self.has(MAGNITUDE | FLUX | ERROR)

    @property
    def dereddened(self) -> bool:
        # A zero after an aperture's size is its decimal: `MAG_APER_3_0`.
        return self.has(DEREDDENED - {"0"}) or [w for w in self.words if NUMBER.fullmatch(w)] == ["0"]

    @property
    def survey(self) -> str:
        return " ".join(word for word in self.words if word in SURVEYS)

    @property
    def kind(self) -> str:
        """The flavor of the measurement, with any size or unknown word that sets it apart."""
        kinds = [KINDS[word] for word in self.words if word in KINDS]
        extras = [word for word in self.words if word not in KNOWN]
        if not kinds and extras == ["3"]:  # CPz's 3″ magnitudes
            return "aperture"
        if self.dereddened and "0" in extras:
            extras.remove("0")
        return " ".join(dict.fromkeys(kinds + extras))


def _cuts(piece: str, first: bool, previous: str = "") -> Iterator[tuple[str, ...]]:
    """Every way to spell `piece` with known words, numbers and filters, longest words first."""
    if not piece:
        yield ()
    for end in range(len(piece), 0, -1):
        word, rest = piece[:end], piece[end:]
        if (word in ONLY_FIRST and not first) or (word in AFTER_FILTER and previous not in list("ugrizy")):
            continue
        if (word[-1].isdigit() and rest[:1].isdigit()) or (word in ("rc", "ic") and rest.startswith("model")):
            continue
        if word in KNOWN or canonical_filter(word) or NUMBER.fullmatch(word):
            for others in _cuts(rest, first=word == "e", previous=word):
                yield (word, *others)


def _cut(piece: str, first: bool) -> list[str]:
    """The words of a run of letters and digits. What cannot be cut stays as an unknown word."""
    if len(piece) <= MAX_PIECE_LENGTH and not piece.lower().startswith("mu"):  # μ, not m and u
        for cut in _cuts(piece.lower(), first):
            if sum(canonical_filter(word) is not None for word in cut) <= 1:
                return list(cut)
    humps = re.split(r"(?<=[a-z])(?=[A-Z])", piece)
    return [piece.lower()] if len(humps) == 1 else [word for hump in humps for word in _cut(hump, False)]


def _is_photometry(name: BandName) -> bool:
    says_so = name.has(UNMISTAKABLE)
    if "f" in name.words and name.has(MAGNITUDE):  # VizieR's flag on a magnitude
        return False
    if name.words[-1:] in (("a",), ("d",), ("e",), ("f",)) and name.place < len(name.words):
        return says_so  # `gmag_e` is an error and `r_e` a radius
    if name.words and all(NUMBER.fullmatch(word) and len(word) > 1 for word in name.words):  # `R50`
        return False
    unknown = [word for word in name.words if word not in KNOWN and not NUMBER.fullmatch(word)]
    return not unknown or (says_so and not any(NOT_PHOTOMETRY.fullmatch(word) for word in unknown))


@lru_cache(maxsize=8192)
def _parse(column: str) -> BandName | None:
    text = re.sub(r"(?<=\d)\.(?=\d)", "p", column)
    text = re.sub(r"(?<=[ugriz])Pmag", "petromag", text)  # VizieR's SDSS tables: `gpmag` PSF, `gPmag` Petro
    words: list[str] = []
    filters: list[tuple[str, str, int]] = []
    for piece in re.findall(r"[^\W_]+", text):
        start = 0
        for word in _cut(piece, first=not filters and words in ([], ["e"])):
            if canonical := canonical_filter(word):
                filters.append((canonical, piece[start : start + len(word)], len(words)))
            else:
                words.append(word)
            start += len(word)
    if len(filters) != 1:
        return None
    canonical, spelling, place = filters[0]
    name = BandName(canonical, spelling, tuple(words), place)
    return name if _is_photometry(name) else None


def _vector_elements(columns: Sequence[str]) -> dict[str, str]:
    """Names with a filter for the elements of split vectors: `PSFMAG_1` becomes `PSFMAG_u`."""
    stems = defaultdict(list)
    for column in columns:
        if element := re.fullmatch(r"(.+?)[_\[](\d+)\]?", column):
            stems[element[1]].append((int(element[2]), column))
    renamed = {}
    for stem, elements in stems.items():
        pattern, filters = VECTORS.get(len(elements), ("", ()))
        if re.fullmatch(pattern, stem, re.IGNORECASE):
            for (_, column), name in zip(sorted(elements), filters, strict=True):
                renamed[column] = f"{stem}_{name}"
    return renamed


def _filter_in_context(name: BandName, siblings: set[str]) -> str:
    """Tells Gaia's G from g, and Johnson's U, R and I from u, r and i, by the columns named alike."""
    folded = {spelling.lower() for spelling in siblings}
    if name.filter == "g":
        says_gaia = "gaia" in name.words or {"phot", "mean"} <= set(name.words)
        beside_gaia = bool(folded & {"bp", "rp", "gbp", "grp"})
        capital_stands_out = name.spelling == "G" and "R" not in siblings and bool(siblings & {"g", "r"})
        plain_capital = name.spelling == "G" and not name.has(set(KINDS))
        alone = not folded & {"u", "r", "i", "z"} and (beside_gaia or plain_capital)
        return "G" if says_gaia or capital_stands_out or alone else "g"
    if name.spelling in ("U", "R", "I") and siblings & {"B", "V"}:
        has_sloan_capitals = {"G", "Z"} <= siblings
        return name.filter if has_sloan_capitals else name.spelling
    return "y" if name.spelling == "y" and "Y" in siblings else name.filter


def parse_band_names(columns: Sequence[str]) -> dict[str, BandName]:
    """The columns that are named like a magnitude, a flux, their error or an extinction."""
    renamed = _vector_elements(columns)
    if {"gpmag", "ipmag"} & {column.lower() for column in columns}:  # then `rpmag` is not Gaia's RP
        renamed |= {column: column.replace("rpmag", "rpsfmag") for column in columns if "rpmag" in column}
    names = {column: name for column in columns if (name := _parse(renamed.get(column, column)))}
    siblings = defaultdict(set)
    for name in names.values():
        siblings[name.template].add(name.spelling)

    def is_redshift_error(name: BandName) -> bool:
        is_lone = len(siblings[name.template]) == 1
        return name.filter == "z" and name.is_error and is_lone and not name.has(UNMISTAKABLE)

    return {
        column: replace(name, filter=_filter_in_context(name, siblings[name.template]))
        for column, name in names.items()
        if not is_redshift_error(name)
    }
