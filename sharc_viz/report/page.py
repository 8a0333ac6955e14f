"""A report as a folder: one HTML page that needs no other file, and each figure as PDF and PNG."""

from base64 import b64encode
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..catalog.catalog import Catalog
from ..crossmatch.matching import match
from ..errors import SharcError
from ..figures.paper import WIDTHS_MM, journal_figure
from ..files import atomic_path, check_writable
from ..progress import Progress, part, silent
from . import astrophysics, figures, published, tables
from .content import Drawing, Section
from .study import Study, run_study

PAGE_NAME = "report.html"

# In the order of the page. Each returns None where the catalog lacks what it needs.
SECTIONS = (
    tables.color_set_table,
    figures.maps_figure,
    tables.quality_table,
    figures.network_figure,
    figures.classifiers_figure,
    tables.score_table,
    astrophysics.stars_figure,
    astrophysics.morphology_figure,
    astrophysics.star_formation_figure,
    astrophysics.quasar_figure,
)


def write_report(
    catalog: Catalog,
    folder: Path | str,
    *,
    preset: str = "default",
    epochs: int | None = None,
    cross_match: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Path:
    """Run the paper's pipeline on the catalog, write the report into `folder`, and return the page's path.

    Figures 5 to 7 need `cross_match`, which sends positions to CDS, unless the catalog is simulated.
    """
    _check_folder(Path(folder), overwrite)
    keys = ("gaia", "zoo", "chang") if cross_match or (catalog.simulated and catalog.positions) else ()
    matches = {key: match(catalog, key, progress=part(progress, 0, 0.1)) for key in keys}
    study = replace(run_study(catalog, preset, epochs, part(progress, 0.1, 0.8)), matches=matches)
    return write_study(study, Path(folder), overwrite, part(progress, 0.8, 1))


def write_study(study: Study, folder: Path, overwrite: bool = False, progress: Progress = silent) -> Path:
    folder.mkdir(exist_ok=True)
    sections: list[Section] = []
    pictures = {}
    for index, build in enumerate(SECTIONS):
        progress(index / len(SECTIONS), "Making tables and figures")
        if section := build(study):
            sections.append(section)
            if isinstance(section.body, Drawing):
                pictures[section.slug] = _save(section.body, folder / section.slug, study.catalog.simulated, overwrite)
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    page = templates.get_template("page.html").render(
        study=study, sections=sections, pictures=pictures, cpz_rows=published.CPZ_ROWS, version=version("sharc-viz")
    )
    with atomic_path(folder / PAGE_NAME, overwrite=overwrite) as temporary:
        temporary.write_text(page, encoding="utf-8")
    return folder / PAGE_NAME


def _check_folder(folder: Path, overwrite: bool) -> None:
    """Refuse before the training what would be refused after it."""
    if folder.is_dir():
        for path in [folder / PAGE_NAME, *folder.glob("figure-*.pdf"), *folder.glob("figure-*.png")]:
            check_writable(path, overwrite=overwrite)
    elif folder.exists():
        raise SharcError(f"{folder} is a file, and a report needs a folder. Choose another name.")
    else:
        check_writable(folder)


def _save(drawing: Drawing, stem: Path, simulated: bool, overwrite: bool) -> str:
    """Write both formats, and return the PNG in Base64."""
    for path in (stem.with_suffix(".pdf"), stem.with_suffix(".png")):
        with journal_figure(
            path, WIDTHS_MM["two columns"], drawing.aspect, simulated=simulated, overwrite=overwrite
        ) as figure:
            drawing.draw(figure)
    return b64encode(path.read_bytes()).decode()
