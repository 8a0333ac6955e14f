"""Distribution consistency (k = 100) with default sharpening. The baseline is the unsharpened map."""

from collections.abc import Iterator

from sharc_viz.projection.maps import MapSettings, make_map
from sharc_viz.projection.space import ColorSpace

from .harness import Result
from .inputs import real_catalog


def run(quick: bool) -> Iterator[Result]:
    for name, rows in [("sdss_wise", 2000), *([] if quick else [("sdss_wise", None), ("sdss_dr17", None)])]:
        space = ColorSpace(real_catalog(name, rows))
        sharpened, plain = (
            make_map(space, settings).quality().distribution_consistency or 0
            for settings in (MapSettings(), MapSettings(iterations=0))
        )
        yield Result(f"consistency, {name}, {len(space):,} rows", sharpened, plain, unit="")
