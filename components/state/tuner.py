"""The search for slider settings."""

import param

from sharc_viz.projection.tuning import Tuning, tune

from .data import Data
from .jobs import Job, Jobs
from .maps import Maps


class Tuner(param.Parameterized):
    preset = param.Selector(
        objects={"Coarse to fine": "default", "Paper's grid": "paper"},
        doc="Search around the settings that suit this catalog, or all of the grid of Lourens et al.",
    )
    result = param.Parameter(None, doc="The trials so far.")

    def __init__(self, jobs: Jobs, data: Data, maps: Maps) -> None:
        super().__init__()
        self._jobs, self._data, self._maps = jobs, data, maps
        data.param.watch(self._forget, "space")

    def _forget(self, *_: object) -> None:
        self._jobs.cancel("tune")
        self.result = None

    def run(self) -> None:
        space, preset = self._data.require_space(), self.preset

        def work(job: Job) -> Tuning:
            return tune(space, preset, job, lambda so_far: job.publish_sometimes(setattr, self, "result", so_far))

        def done(tuning: Tuning) -> None:
            self.result = tuning
            self._maps.use(tuning.best.settings)

        self._jobs.start("tune", work, done, "Tuning")
