"""A million positions against a million, of which half have a counterpart."""

from collections.abc import Iterator

import numpy as np
from astropy.coordinates import SkyCoord

from sharc_viz.crossmatch.sky import SkyIndex

from .harness import Result, typical_seconds


def run(quick: bool) -> Iterator[Result]:
    random, rows = np.random.default_rng(0), 10_000 if quick else 1_000_000
    ra = random.uniform(0, 360, (2, rows))
    dec = np.degrees(np.arcsin(random.uniform(-0.3, 0.9, (2, rows))))
    ra[1, ::2] = ra[0, : rows // 2]
    dec[1, ::2] = dec[0, : rows // 2] + random.normal(0, 1e-4, rows // 2)

    def ours() -> int:
        return len(SkyIndex(ra[1], dec[1]).match(ra[0], dec[0], 1).rows)

    def astropy() -> int:
        separations = SkyCoord(ra[0], dec[0], unit="deg").match_to_catalog_sky(SkyCoord(ra[1], dec[1], unit="deg"))[1]
        return int((separations.arcsec <= 1).sum())

    yield Result(
        f"sky match, {rows:,} x {rows:,}",
        typical_seconds(ours, 3),
        typical_seconds(astropy, 1),
        f"{ours():,} and {astropy():,} pairs",
    )
