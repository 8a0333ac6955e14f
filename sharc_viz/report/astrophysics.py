"""The paper's figures 5 to 8: what the subclusters are, by other catalogs."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from ..columns import NO_CATEGORY, Column
from ..figures.coloring import coloring_of
from ..figures.draw_scene import draw_scene
from ..figures.scene import Scene
from ..selection.subclusters import find_subclusters
from .content import Drawing, Section
from .study import Study

_MOST_STELLAR_CLUSTERS = 12
_FEWEST_STARS = 10


def stars_figure(study: Study) -> Section | None:
    if "gaia" not in study.matches:
        return None
    teff, abs_g, logg = (study.matches["gaia"].column(f"gaia_{name}") for name in ("teff", "abs_g", "logg"))
    islands = find_subclusters(study.sharpened).values
    stars = np.bincount(islands[teff.known & (islands != NO_CATEGORY)])
    chosen = [number for number in np.argsort(-stars)[:_MOST_STELLAR_CLUSTERS] if stars[number] >= _FEWEST_STARS]
    chosen.sort(key=lambda number: -np.nanmedian(teff.values[islands == number]))
    codes = np.select([islands == number for number in chosen] or [False], range(len(chosen) or 1), NO_CATEGORY)
    codes = np.broadcast_to(codes, islands.shape).astype(np.int8)
    coloring = coloring_of(Column("cluster", codes, categories=tuple(str(rank + 1) for rank in range(len(chosen)))))

    def draw(figure: Figure) -> None:
        scenes = (
            Scene(*study.sharpened.columns, coloring, is_map=True),
            Scene(teff, abs_g, coloring),
            Scene(teff, logg, coloring),
        )
        for axes, scene in zip(figure.subplots(1, 3), scenes, strict=True):
            draw_scene(axes, scene, scene.framing(700, 760), key=False)

    caption = f"The subclusters richest in stars, on the map and by their stellar parameters. {study.matches['gaia'].notes[0]}"
    return Section("Figure 5", "Stellar subclusters", caption, Drawing(draw, 0.36))


def morphology_figure(study: Study) -> Section | None:
    if (zoo := study.matches.get("zoo")) is None:
        return None
    columns = [zoo.column(f"zoo_{name}") for name in ("spiral", "elliptical", "other")]
    if redshift := study.catalog.redshift:
        columns.insert(0, _only(redshift, columns[0].known))
    return _maps_by(study, columns, "Figure 6", "Galaxy morphology", f"Debiased vote fractions. {' '.join(zoo.notes)}")


def star_formation_figure(study: Study) -> Section | None:
    if (chang := study.matches.get("chang")) is None:
        return None
    columns = [chang.column(f"chang_log_{name}") for name in ("ssfr", "mass", "dust")]
    return _maps_by(study, columns, "Figure 7", "Star formation, mass and dust", chang.notes[0])


def quasar_figure(study: Study) -> Section | None:
    catalog, classes = study.catalog, study.sharpened.space.classes
    if catalog.redshift is None or "QSO" not in classes:
        return None
    redshifts = _only(catalog.redshift, study.sharpened.space.codes == classes.index("QSO"))
    return _maps_by(study, [redshifts], "Figure 8", "Quasar redshifts", "The quasars, by redshift.")


def _only(column: Column, mask: np.ndarray) -> Column:
    return replace(column, values=np.where(mask, column.values, np.nan))


def _maps_by(study: Study, columns: list[Column], label: str, title: str, caption: str) -> Section:
    across, down = min(len(columns), 2), -(-len(columns) // 2)

    def draw(figure: Figure) -> None:
        for place, column in enumerate(columns, 1):
            scene = Scene(*study.sharpened.columns, coloring_of(column), is_map=True)
            draw_scene(figure.add_subplot(down, across, place), scene, scene.framing(800, 640))

    return Section(label, title, f"{caption} Sources without a value are gray.", Drawing(draw, 0.7 * down / across))
