"""The state of one browser tab. Each part watches only those that come before it."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sharc_viz.classify.classification import Classification
from sharc_viz.crossmatch.sources import find_source
from sharc_viz.fetch.catalogs import catalogs_folder
from sharc_viz.figures.scene import Scene
from sharc_viz.projection.maps import Map
from sharc_viz.work import WORK_SUFFIX

from ..access import Folders
from .atlas import MODEL_MAP, Atlas
from .classifier import Classifier
from .comparison import Comparison
from .consolidator import Consolidator
from .data import Data
from .display import Display
from .experiments import Experiments
from .explainer import Explainer
from .exports import Exports
from .inspector import Inspector
from .jobs import Dispatch, Jobs
from .journal import Journal, home_folder
from .layout import Layout
from .maps import Maps
from .matcher import Matcher
from .models import MODEL_SUFFIX, Models
from .plots import LinkedPlot
from .prospector import Prospector
from .readouts import Readouts
from .selections import Selections
from .shelf import Shelf
from .tuner import Tuner


class Session:
    def __init__(self, folders: Folders, dispatch: Dispatch) -> None:
        self._scratch = TemporaryDirectory(prefix="sharc-viz-", ignore_cleanup_errors=True)
        self.scratch, self.uploads = Path(self._scratch.name), home_folder("uploads")
        self.jobs = jobs = Jobs(dispatch)
        self.data = data = Data(jobs, Folders(folders.roots, [self.uploads, home_folder("work"), catalogs_folder()]))
        self.layout = Layout()
        data.param.watch(lambda _: setattr(self.layout, "views", {}), "space")
        self.shelf = Shelf(data)
        self.atlas = Atlas(data)
        self.maps = Maps(jobs, data, self.shelf, self.atlas)
        self.classifier = Classifier(jobs, data, self.maps, self.shelf)
        self.readouts = Readouts(jobs, self.maps, self.classifier)
        self.display = Display(jobs, data, self.shelf)
        self.selections = Selections(jobs, data, self.shelf)
        self.matcher = Matcher(jobs, data, self.shelf, self.display, self.selections)
        self.plots = [
            LinkedPlot(jobs, data, self.shelf, *plot) for plot in [("Upper plot", "Color-color"), ("Lower plot", "Sky")]
        ]
        self.comparison = Comparison(jobs, self.maps, self.classifier)
        self.tuner = Tuner(jobs, data, self.maps)
        self.consolidator = Consolidator(jobs, data, self.shelf, self.atlas, self.maps, self.classifier, self.display)
        self.models = Models(
            jobs, data, self.atlas, self.maps, self.classifier, self.display, self.consolidator, self.selections
        )
        self.explainer = Explainer(jobs, data, self.shelf, self.maps, self.display, self.selections, self.matcher)
        self.inspector = Inspector(jobs, data, self.shelf, self.layout)
        self.experiments = Experiments(jobs, data, self.shelf, self.maps, self.classifier, self.display)
        self.prospector = Prospector(jobs, data, self.shelf, self.selections, self.display)
        self.exports = Exports(self)
        self.journal = Journal(self)
        self.layout.param.watch(lambda event: setattr(self.comparison, "is_open", event.new == "Compare"), "drawer")

    def start(self, paths: tuple[Path, ...] = (), options: dict[str, Any] | None = None, work_id: str = "") -> None:
        self.journal.start(paths, options or {}, work_id)

    def open(self, paths: tuple[Path, ...], purpose: str = "open") -> None:
        """Open files that the user picked or dropped, whatever their kind."""
        if purpose == "match":
            self.matcher.run(find_source(paths[0]))
        elif paths and paths[0].suffix.lower() == WORK_SUFFIX:
            self.journal.restore(paths[0])
        elif paths and paths[0].suffix.lower() == MODEL_SUFFIX:
            self.layout.drawer = "Train"
            self.models.open(paths[0])
        else:
            self.data.open(paths)

    def close(self) -> None:
        self.jobs.close()
        self.journal.close()
        self._scratch.cleanup()

    def map_scene(self, map: Map, classification: Classification | None) -> Scene:
        """What a map looks like now."""
        # The last decision map may stay while a slider moves, but not under another kind of map.
        fits = classification and (classification.map.space, classification.map.title) == (map.space, map.title)
        of_model = self.models.decisions if map.title == MODEL_MAP else None
        decisions = classification.decisions if classification and fits else of_model
        backdrop = decisions if self.display.decision_map else None
        (x, y), selection = map.columns, self.selections.current
        return Scene(x, y, self.display.coloring, selection and selection.rows, backdrop, is_map=True, map=map)

    def settings(self) -> dict[str, Any]:
        """What made the current map and selection, for the header of an export."""
        map, selection = self.maps.shown, self.selections.current
        return {
            "colors": map.space.color_set.text,
            "dereddening": map.space.dereddening,
            "scaling": map.space.scaling_method,
            "seed": map.space.seed,
            "projection": map.title,
            **asdict(map.settings),
            "classifier": asdict(self.classifier.settings),
            "network": asdict(trained.settings) if (trained := self.atlas.network) and trained.map is map else None,
            "matches": {
                found.title: {"radius_arcsec": found.radius_arcsec, "rows": found.asked}
                for found in self.matcher.matches.values()
            },
            "selection": selection and selection.recipe,
        }
