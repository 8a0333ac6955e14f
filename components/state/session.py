"""The state of one browser tab. Each part watches only those that come before it."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sharc_viz.figures.scene import Scene
from sharc_viz.projection.maps import Map

from ..access import Folders
from .classifier import Classifier
from .data import Data
from .display import Display
from .jobs import Dispatch, Jobs
from .maps import Maps
from .readouts import Readouts
from .selections import Selections
from .shelf import Shelf


class Session:
    def __init__(self, folders: Folders, dispatch: Dispatch) -> None:
        self._scratch = TemporaryDirectory(prefix="sharc-viz-", ignore_cleanup_errors=True)
        self.scratch = Path(self._scratch.name)
        self.jobs = jobs = Jobs(dispatch)
        self.data = data = Data(jobs, Folders([*folders.roots, self.scratch]))
        self.shelf = Shelf(data)
        self.maps = Maps(jobs, data, self.shelf)
        self.classifier = Classifier(jobs, data, self.maps, self.shelf)
        self.readouts = Readouts(jobs, self.maps, self.classifier)
        self.display = Display(jobs, data, self.shelf)
        self.selections = Selections(data)

    def start(self, paths: tuple[Path, ...] = (), options: dict[str, Any] | None = None) -> None:
        self.data.open(paths, options)

    def close(self) -> None:
        self.jobs.close()
        self._scratch.cleanup()

    def map_scene(self, map: Map | None = None) -> Scene | None:
        """What a map looks like now; by default, the main one."""
        map = map or self.maps.shown
        if map is None:
            return None
        classification, selection = self.classifier.result, self.selections.current
        fits = self.display.decision_map and classification and classification.map.space is map.space
        x, y = map.columns
        return Scene(
            x, y, self.display.coloring, selection and selection.rows, classification if fits else None, is_map=True
        )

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
            "classifier_k": self.classifier.voters,
            "selection": selection and selection.recipe,
        }
