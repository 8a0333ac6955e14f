"""The real catalogs that the benchmarks run on."""

import os
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sharc_viz.catalog.catalog import Catalog, read_catalog
from sharc_viz.files import atomic_path
from sharc_viz.projection.space import ColorSpace

_BLOCK_ROWS = 200_000


def real_path(name: str) -> Path:
    folder = os.environ.get("SHARC_VIZ_TEST_DATA")
    if not folder:
        raise SystemExit("Point SHARC_VIZ_TEST_DATA at the folder that holds sdss_wise.csv.gz and sdss_dr17.csv.gz.")
    return Path(folder, f"{name}.csv.gz").resolve()


def real_catalog(name: str, rows: int | None = None) -> Catalog:
    """A real catalog, or a random `rows` of it."""
    catalog = read_catalog(real_path(name))
    if rows is None or rows >= len(catalog):
        return catalog
    return read_catalog(catalog.table.read(rows=np.random.default_rng(0).choice(len(catalog), rows, replace=False)))


def scaled_colors(catalog: Catalog, scaling: str = "minmax") -> tuple[np.ndarray, np.ndarray]:
    """All scaled colors, as any library would be given them, and the class indices."""
    space = ColorSpace(catalog, scaling=scaling, most_fitted_rows=len(catalog))
    return space.scaling(space.colors), space.codes[space.fitted_rows]


def enlarged(rows: int, bands: int = 7) -> Path:
    """A Parquet file of `sdss_wise`, resampled with photometric noise. It is made once, in the temporary folder.

    Three bands are g, r and i. Beyond seven, further ones are interpolated between the real ones.
    """
    path = Path(gettempdir(), "sharc-viz-benchmarks", f"survey_{rows}_{bands}.parquet")
    if path.exists():
        return path
    real, random = real_catalog("sdss_wise"), np.random.default_rng(rows)
    spectra = np.column_stack([real.magnitudes(band) for band in real.roles.bands])
    usable = np.flatnonzero(np.isfinite(spectra).all(axis=1))
    names = {3: list("gri"), 7: ["u", "g", "r", "i", "z", "W1", "W2"]}.get(bands) or [
        f"band{n:02}_mag" for n in range(bands)
    ]
    places = np.arange(1, 4) if bands == 3 else np.linspace(0, 6, bands)
    spectra = spectra[usable] @ np.maximum(1 - np.abs(places - np.arange(7)[:, None]), 0)
    others = real.table.read(["class", "zs"], usable).rename_columns(["class", "redshift"])

    def block(start: int) -> pa.Table:
        picks = random.integers(len(usable), size=min(_BLOCK_ROWS, rows - start))
        magnitudes = spectra[picks] + random.normal(size=(len(picks), bands)) * (
            0.03 + 0.05 * 10 ** (0.3 * (spectra[picks].clip(max=24) - 22))
        )
        sky = {
            "ra": random.uniform(0, 360, len(picks)),
            "dec": np.degrees(np.arcsin(random.uniform(-0.2, 0.9, len(picks)))),
        }
        columns = {
            "objid": 2**60 + start + np.arange(len(picks)),
            **sky,
            **dict(zip(names, magnitudes.astype(np.float32).T, strict=True)),
        }
        return pa.table(columns | {name: others[name].take(picks) for name in others.column_names})

    path.parent.mkdir(exist_ok=True)
    first = block(0)
    with atomic_path(path) as temporary, pq.ParquetWriter(temporary, first.schema, use_dictionary=["class"]) as writer:
        for start in range(0, rows, _BLOCK_ROWS):
            writer.write_table(block(start) if start else first)
    return path
