"""Colors: the differences of magnitudes from which a map is made."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from sharc_viz.errors import SharcError

from .band_names import parse_band_names
from .bands import DETECTED_SHARES, MIN_BANDS, detected_share, one_per_filter
from .roles import match_band, short_name
from .values import find_column, is_numeric, match_name

if TYPE_CHECKING:
    from .catalog import Catalog

DASH = re.compile(r"[-‐‑‒–—−]")
MAX_BANDS_IN_ALL_PAIRS = 20  # the 57 of J-PAS would make 1,596 colors
MAX_VALUE = 1e30  # beyond it, a difference could overflow single precision
BLOCK_ROWS = 8192  # written column by column, so small enough to stay in the cache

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

Color = tuple[str, str | None]


@dataclass(frozen=True)
class ColorSet:
    """Each color is a pair of columns to subtract, or (column, None) for a column as it is."""

    name: str
    colors: tuple[Color, ...]

    def __post_init__(self) -> None:
        # JSON gives lists back, and a set must stay hashable.
        object.__setattr__(self, "colors", tuple((first, second) for first, second in self.colors))

    @property
    def bands(self) -> tuple[str, ...]:
        """The columns used, in order of first use."""
        return tuple(dict.fromkeys(column for color in self.colors for column in color if column))

    @property
    def names(self) -> tuple[str, ...]:
        """Short names, such as u−g: a band goes by its filter unless that would hide something."""
        parsed = parse_band_names(self.bands)
        uses = Counter(name.filter for name in parsed.values())
        short = {column: short_name(column) for column in self.bands}
        for column, name in parsed.items():
            if uses[name.filter] == 1 and not re.fullmatch(r"[a-zA-Z]3", short[column]):
                short[column] = name.filter
        return tuple(f"{short[first]}−{short[second]}" if second else first for first, second in self.colors)

    @property
    def text(self) -> str:
        """What `parse_colors` reads back as the same colors."""
        return ", ".join(f"{first} - {second}" if second else first for first, second in self.colors)


@dataclass(frozen=True, eq=False)
class Colors:
    color_set: ColorSet
    values: np.ndarray  # float32, usable rows by colors
    rows: np.ndarray  # the usable rows' indices in the catalog
    unusable: dict[str, int]  # each of the other rows, counted under its first reason
    dereddening: str


def all_pairs(bands: Sequence[str], name: str = "All pairs") -> ColorSet:
    return ColorSet(name, tuple(combinations(bands, 2)))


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


def usable_rows(catalog: "Catalog", color_set: ColorSet) -> tuple[np.ndarray, dict[str, int]]:
    """The rows that have every color, and the number of the others by their first reason."""
    if len(color_set.colors) < MIN_BANDS - 1:
        return np.arange(0), {f"There are fewer than {MIN_BANDS} bands": len(catalog)}
    usable = np.ones(len(catalog), bool)
    unusable = {}
    for column in color_set.bands:
        lost = usable & ~(np.abs(catalog.magnitudes(column)) < MAX_VALUE)
        if lost.any():
            n_limits = int(np.count_nonzero(lost & catalog.upper_limits(column)))
            missing = "missing" if catalog.band(column).zero_point is None else "missing or not positive"
            unusable[f"{column} is {missing}"] = int(np.count_nonzero(lost)) - n_limits
            unusable[f"{column} is an upper limit"] = n_limits
            usable &= ~lost
    return np.flatnonzero(usable), {reason: count for reason, count in unusable.items() if count}


def compute_colors(catalog: "Catalog", color_set: ColorSet | None = None) -> Colors:
    """The colors of every row that has them all; by default those of the first of `color_sets`."""
    color_set = color_set or color_sets(catalog)[0]
    rows, unusable = mappable_rows(catalog, color_set)
    return Colors(color_set, color_values(catalog, color_set, rows), rows, unusable, dereddening(catalog, color_set))


def mappable_rows(catalog: "Catalog", color_set: ColorSet) -> tuple[np.ndarray, dict[str, int]]:
    """Like `usable_rows`, but an error that says why if there are none."""
    if not len(catalog):
        raise SharcError(f"{catalog.name} has no rows.")
    if len(color_set.colors) < MIN_BANDS - 1:
        found = ", ".join(color_set.bands or catalog.roles.bands)
        raise SharcError(
            f"A map needs at least two colors, so {MIN_BANDS} bands, but {catalog.name} gives "
            f"{f'only {found}' if found else 'no magnitudes or fluxes that were recognized'}. "
            "Name the columns to use as bands (--bands a,b,c)."
        )
    rows, unusable = usable_rows(catalog, color_set)
    if not rows.size:
        reasons = "; ".join(f"{reason} in {count:,}" for reason, count in unusable.items())
        raise SharcError(
            f"None of the {len(catalog):,} rows of {catalog.name} has every color: {reasons}. "
            "Leave out the bands that are missing most (--bands a,b,c)."
        )
    return rows, unusable


def color_values(catalog: "Catalog", color_set: ColorSet, rows: np.ndarray) -> np.ndarray:
    magnitudes = {column: catalog.magnitudes(column) for column in color_set.bands}
    values = np.empty((rows.size, len(color_set.colors)), np.float32)
    for start in range(0, rows.size, BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        taken = {column: band[rows[block]] for column, band in magnitudes.items()}
        for index, (first, second) in enumerate(color_set.colors):
            values[block, index] = taken[first] - taken[second] if second else taken[first]
    return values
