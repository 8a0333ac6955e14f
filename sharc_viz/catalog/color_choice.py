"""Which colors to map: the sets that suit a catalog, and those that a user types."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import SharcError
from .band_search import DETECTED_SHARES, detected_share, one_per_filter
from .bands import MIN_BANDS
from .colors import Color, ColorSet, all_pairs
from .roles import match_band, short_name
from .values import find_column, is_numeric, match_name

if TYPE_CHECKING:
    from .catalog import Catalog

DASH = re.compile(r"[-‐‑‒–—−]")
MAX_BANDS_IN_ALL_PAIRS = 20  # the 57 of J-PAS would make 1,596 colors
# Logan & Fotopoulou (2020), tables 2 and 3. A 3 marks a magnitude in a 3″ aperture.
CPZ_SETS = {
    "STAR": """K-Y3 K-J3 K-Z3 K-H3 J3-K3 Y3-K3 J3-W1 Y3-W1 J-K H3-K3 H3-W1 Y-K H-Y3 Y3-W2 J3-W2 i-g3 Z3-W1
        Z3-K3 z-u3 H-J3""",
    "GAL": """g-J Y-W1 J3-W1 Y3-W1 J3-W2 H3-W2 Y3-W2 Z3-W2 K-J3 H3-W1 Z3-W1 K-H3 H-W2 K-W2 W1-W2 i-W2 g-K
        g-H i-W1 r-H g3-i3 r-Z3 r-i r3-i3 K3-W2 r-z r-Y3 H-J3 i-u3""",
    "QSO": """J3-W1 Y3-W1 J3-W2 H3-W2 Y3-W2 Z3-W2 K-J3 H3-W1 Z3-W1 K-H3 H-W2 K-W2 W1-W2 g-J i-W2 g-K
        g-H i-W1 r-H g3-i3 r-Z3 r-i r3-i3 K3-W2 r-z r-Y3 H-J3 i-u3""",
    "ALL": "K-Y3 K-J3 K-H3 J3-W1 J3-K3 Y3-W1 H3-W1 H3-K3 J-K Y3-K3",
}


def _default_set(bands: Sequence[str], name: str = "") -> ColorSet:
    if len(bands) <= MAX_BANDS_IN_ALL_PAIRS:
        return all_pairs(bands, name or "All pairs")
    middle = bands[len(bands) // 2]
    colors = tuple((band, middle) for band in bands if band != middle)
    return ColorSet(name or f"Each band − {short_name(middle)}", colors)


def _cpz_sets(catalog: "Catalog") -> list[ColorSet]:
    """The published sets, if the catalog has CPz's bands."""
    suffixes = {"": "", "aperture": "3"}
    columns = {
        (band.filter + suffixes[band.kind]).lower(): band.column
        for band in reversed(catalog.bands.values())
        if band.kind in suffixes
    }
    sets = {name: [color.split("-") for color in text.lower().split()] for name, text in CPZ_SETS.items()}
    if not all(band in columns for colors in sets.values() for color in colors for band in color):
        return []
    return [
        ColorSet(name, tuple((columns[first], columns[second]) for first, second in colors))
        for name, colors in sets.items()
    ]


def _psf_sets(catalog: "Catalog") -> list[ColorSet]:
    """Beside a total magnitude, a PSF magnitude tells how extended a source is."""
    bands = catalog.roles.bands
    filters = {band.filter for band in map(catalog.band, bands) if band.kind != "psf"}
    extra = one_per_filter(
        band
        for band in catalog.bands.values()
        if band.kind == "psf" and band.filter in filters and detected_share(band, catalog.sample) >= DETECTED_SHARES[0]
    )
    added = [band.column for band in extra if band.column not in bands]
    return [_default_set([*bands, *added], "With PSF magnitudes")] if added else []


def _ready_made_sets(catalog: "Catalog") -> list[ColorSet]:
    """Columns that are colors already, such as `u_g` or `BP-RP`."""
    band = r"([ugrizyjhkbv]|ks|w[1-4]|bp|rp|[fn]uv)"
    colors = tuple(
        (field.name, None)
        for field in catalog.table.schema
        if re.fullmatch(rf"(colou?r_?)?{band}(_|-|−|_?minus_?|m)?{band}(_?colou?r)?", field.name.lower())
        and field.name.lower() not in ("rv", "z_b")
        and field.name not in catalog.bands
        and is_numeric(field.type)
    )
    return [ColorSet("Colors in the file", colors)] if len(colors) >= MIN_BANDS - 1 else []


def color_sets(catalog: "Catalog") -> tuple[ColorSet, ...]:
    """The named options, the default first."""
    pairs, published = _default_set(catalog.roles.bands), _cpz_sets(catalog)
    if "bands" in catalog.choices:
        return (pairs, *_psf_sets(catalog), *published)
    if len(catalog.roles.bands) < MIN_BANDS:
        return tuple(_ready_made_sets(catalog)) or (pairs,)
    return (*published, pairs, *_psf_sets(catalog))


def _parse_color(term: str, catalog: "Catalog") -> Color:
    columns = catalog.table.schema.names

    def operand(name: str) -> str | None:
        return match_band(name, catalog.bands, catalog.roles.bands) or match_name(name, columns)

    if term in columns:
        return term, None
    splits = [(term[: dash.start()].strip(), term[dash.end() :].strip()) for dash in DASH.finditer(term)]
    # The spaced dash of `text` comes first, since names may hold dashes of their own.
    for left, right in sorted(splits, key=lambda split: f"{split[0]} - {split[1]}" != term):
        first, second = operand(left), operand(right)
        if first and second:
            if first == second:
                raise SharcError(f"The color '{term}' subtracts {first} from itself. Use two different bands.")
            return first, second
    if whole := operand(term):
        return whole, None
    if len(splits) == 1 and all(splits[0]):
        unknown = next(name for name in splits[0] if not operand(name))
        find_column(catalog.table, unknown)  # raises, with the near names
    if splits:
        raise SharcError(f"Cannot read '{term}' as a color. Write two bands with a dash between, as in g-r.")
    return find_column(catalog.table, term), None


def parse_colors(text: str, catalog: "Catalog", name: str = "Custom") -> ColorSet:
    """Reads colors as typed: "u-g, g-r, W1-W2". A name on its own stands for that column as it is."""
    terms = [term.strip() for term in re.split(r"[,;\n]", text) if term.strip()]
    if len(terms) == 1 and re.fullmatch(rf"(\w+{DASH.pattern}\w+(\s+|$)){{2,}}", terms[0]):
        terms = terms[0].split()
    if not terms:
        raise SharcError("No colors are given. Separate them with commas, as in u-g, g-r, r-i.")
    color_set = ColorSet(name, tuple(dict.fromkeys(_parse_color(term, catalog) for term in terms)))
    for column in color_set.bands:
        catalog.band(column)  # refuses text
    return color_set


def dereddening(catalog: "Catalog", color_set: ColorSet) -> str:
    """How the colors are corrected for Galactic extinction, in a phrase."""
    bands = [band for band in map(catalog.band, color_set.bands) if band.photometric]
    ways = []
    if any(band.dereddened for band in bands):
        ways.append("dereddened in the file")
    if any(band.extinction for band in bands):
        ways.append("extinction subtracted")
    if not ways:
        return "as in the file; CPz is dereddened" if _cpz_sets(catalog) else "not dereddened"
    left_out = ", ".join(band.column for band in bands if not band.corrected)
    return " or ".join(ways) + (f", except {left_out}" if left_out else "")
