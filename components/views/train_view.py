"""Training a network, and saving and applying a model."""

from functools import partial
from pathlib import Path

import panel as pn

from sharc_viz.projection.network import NETWORK_TITLES, loss_chart

from ..state.models import MODEL_SUFFIX
from ..state.session import Session
from .chart import chart_view
from .html import fragment, render
from .ticks import watch
from .widgets import WIDE, Mirror, button, columns, line, slider, stack

_KINDS = {"Class-guided": "guided", "Keeps the subclusters": "default", "The paper's (minutes)": "paper"}


def train_view(session: Session) -> pn.Row:
    jobs, atlas, models = session.jobs, session.atlas, session.models
    kind = pn.widgets.Select(
        label="Network",
        description="A network learns the sharpened map, so that it can place any source; a guided one also separates the classes.",
        options={label: NETWORK_TITLES[name] for label, name in _KINDS.items()},
        **WIDE,
    )
    guidance = slider(atlas.param.guidance)
    watch([kind.param.value], lambda: setattr(guidance, "visible", kind.value == NETWORK_TITLES["guided"]))

    def save() -> None:
        make, title = models.recipe(), f"the model of {session.data.catalog.name}"

        def write(path: Path) -> None:
            model = make()
            model.save(path)
            jobs.post(lambda: models.keep(model, title))

        session.exports.file(f"model{MODEL_SUFFIX}", write)

    def describe() -> str:
        return render(
            "model.html",
            network=atlas.network,
            model=models.model,
            title=models.title,
            prediction=models.prediction,
            regions=list(models.regions()),
        )

    band_choices = _band_choices(session)
    losses = chart_view(session, "Loss", lambda: atlas.losses and loss_chart(atlas.losses), [atlas.param.losses], 290)
    return columns(
        stack(
            line(
                kind,
                button(
                    jobs,
                    "Train",
                    "Train the network and show its map.",
                    lambda: session.maps.show(kind.value),
                    primary=True,
                    **_NARROW,
                ),
            ),
            guidance,
            fragment(
                jobs,
                describe,
                [atlas.param.network, session.selections.param.named, models.param.model, models.param.prediction],
                {"save": save, "apply": models.apply},
            ),
        ),
        stack(band_choices, losses),
    )


_NARROW = {"sizing_mode": "fixed", "width": 80}


def _band_choices(session: Session) -> pn.FlexBox:
    """A menu of columns for each band of the model in hand."""
    models = session.models
    box = pn.FlexBox(gap="8px", **WIDE)
    mirror = Mirror(session.jobs)

    def reflect() -> None:
        catalog, menus = session.data.catalog, []
        if models.model and catalog and session.atlas.losses is None:
            found = models.prediction.bands if models.prediction else models.band_map
            options = {"(find it)": ""} | {name: name for name in catalog.plottable_names}
            for band in models.model.bands:
                menu = pn.widgets.Select(
                    label=f"Model's {band}", options=options, value=found.get(band, ""), width=122, margin=0
                )
                mirror.on_input(menu, partial(models.map_band, band))
                menus.append(menu)
        if menus or box.objects:
            box.objects = menus
        box.visible = bool(menus)

    reflect()
    watch([models.param.model, models.param.prediction, session.data.param.catalog], reflect)
    return box
