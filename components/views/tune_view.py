"""The heat map of the search for slider settings."""

import panel as pn

from sharc_viz.palette import ramp

from ..state.session import Session
from .html import fragment, render
from .widgets import button, columns, segments, stack


def tune_view(session: Session) -> pn.Row:
    jobs, tuner, maps = session.jobs, session.tuner, session.maps

    def heat_map() -> str:
        if tuner.result is None or not tuner.result.trials:
            return ""
        grid, colors = tuner.result.heat_map(), ramp("viridis").astype(int)
        scores = sorted(trial.score for trial in grid.cells.values())
        low, high = scores[len(scores) // 10], scores[-1]
        shades = {cell: max(0, (trial.score - low) / (high - low or 1)) for cell, trial in grid.cells.items()}
        return render("heat_map.html", grid=grid, shades=shades, colors=colors, current=(maps.alpha, maps.k))

    def use(column: str, row: str) -> None:
        grid = tuner.result.heat_map()
        maps.use(grid.cells[grid.alphas[int(column)], grid.ks[int(row)]].settings)

    return columns(
        stack(
            segments(tuner.param.preset),
            button(
                jobs,
                "Search",
                "Try settings on the training labels, and move the sliders to the best.",
                tuner.run,
                primary=True,
            ),
            fragment(jobs, lambda: render("tuning.html", tuning=tuner.result), [tuner.param.result]),
            max_width=230,
        ),
        fragment(jobs, heat_map, [tuner.param.result, maps.param.alpha, maps.param.k], {"use": use}),
    )
