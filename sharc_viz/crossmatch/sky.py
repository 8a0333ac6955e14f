"""Exact matching on the sphere. Positions become unit vectors, so RA 0 and the poles are nothing special."""

from typing import NamedTuple

import numpy as np

from ..parallel import THREADS

ARCSEC_PER_RADIAN = 180 * 3600 / np.pi
_CHANCE_SHIFT_ARCSEC = 60
_MOST_CHANCE_ROWS = 100_000


class Pairs(NamedTuple):
    rows: np.ndarray
    counterparts: np.ndarray
    separations_arcsec: np.ndarray

    def take(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(*(values[chosen] for values in self))


def unit_vectors(ra_deg: np.ndarray, dec_deg: np.ndarray) -> np.ndarray:
    ra, dec = np.radians(ra_deg), np.radians(dec_deg)
    across = np.cos(dec)
    return np.column_stack([across * np.cos(ra), across * np.sin(ra), np.sin(dec)])


class SkyIndex:
    """Positions to match against. Those that are NaN, on either side, stay unmatched."""

    def __init__(self, ra_deg: np.ndarray, dec_deg: np.ndarray) -> None:
        from scipy.spatial import KDTree

        self._rows = _in_sky_order(ra_deg, dec_deg)
        self._tree = KDTree(
            unit_vectors(ra_deg[self._rows], dec_deg[self._rows]), 32, compact_nodes=False, balanced_tree=False
        )

    def match(
        self, ra_deg: np.ndarray, dec_deg: np.ndarray, radius_arcsec: float, *, one_to_one: bool = False
    ) -> Pairs:
        """Each position's nearest counterpart; `one_to_one`, only the closest of those that share one."""
        rows = _in_sky_order(ra_deg, dec_deg)
        chord = 2 * np.sin(radius_arcsec / ARCSEC_PER_RADIAN / 2)
        vectors = unit_vectors(ra_deg[rows], dec_deg[rows])
        chords, places = self._tree.query(vectors, distance_upper_bound=chord, workers=THREADS)
        near = np.flatnonzero(np.isfinite(chords))
        pairs = Pairs(rows[near], self._rows[places[near]], 2 * np.arcsin(chords[near] / 2) * ARCSEC_PER_RADIAN)
        return pairs.take(closest_pairs(pairs, one_to_one=True) if one_to_one else np.argsort(pairs.rows))

    def chance_share(self, ra_deg: np.ndarray, dec_deg: np.ndarray, radius_arcsec: float) -> float:
        """The share of the positions that find a counterpart when moved well away from their own."""
        step = len(ra_deg) // _MOST_CHANCE_ROWS + 1
        ra_deg = ra_deg[::step]
        dec_deg = dec_deg[::step]
        shift_deg = max(_CHANCE_SHIFT_ARCSEC, 10 * radius_arcsec) / 3600
        # Beyond a pole, such a declination still gives the right unit vector.
        hits = sum(len(self.match(ra_deg, dec_deg + shift, radius_arcsec).rows) for shift in (-shift_deg, shift_deg))
        return hits / max(2 * int(np.isfinite(ra_deg).sum()), 1)


def _in_sky_order(ra_deg: np.ndarray, dec_deg: np.ndarray) -> np.ndarray:
    """The rows with a position, cell by cell: trees are built and searched much faster in that order."""
    rows = np.flatnonzero(np.isfinite(ra_deg) & np.isfinite(dec_deg))
    cells = ((dec_deg[rows] + 90).astype(np.uint16) << 8) + (ra_deg[rows] % 360 * (255 / 360)).astype(np.uint16)
    return rows[np.argsort(cells, kind="stable")]


def closest_pairs(pairs: Pairs, *, one_to_one: bool) -> np.ndarray:
    """The index of each row's closest pair, in the order of the rows; `one_to_one`, of the closest for a counterpart."""
    kept = np.lexsort((pairs.counterparts, pairs.rows, pairs.separations_arcsec))
    for side in (pairs.rows, pairs.counterparts)[: 1 + one_to_one]:
        kept = kept[np.sort(np.unique(side[kept], return_index=True)[1])]
    return kept[np.argsort(pairs.rows[kept])]
