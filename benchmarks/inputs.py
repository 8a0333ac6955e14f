"""The real catalogs that the benchmarks run on."""

import os
from pathlib import Path

import numpy as np

from sharc_viz.catalog.catalog import Catalog, read_catalog
from sharc_viz.projection.space import ColorSpace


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
