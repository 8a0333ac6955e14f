"""Between a tab's state and saved work."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sharc_viz.archive import damage_explained
from sharc_viz.catalog.colors import ColorSet
from sharc_viz.progress import Progress
from sharc_viz.projection.maps import MapSettings, make_map
from sharc_viz.projection.recipes import NETWORK_KINDS, PROJECTIONS
from sharc_viz.projection.space import ColorSpace
from sharc_viz.selection.subclusters import subcluster_column
from sharc_viz.work import Work, fingerprint

from .atlas import MODEL_MAP
from .explainer import Island
from .library import shared_catalog, shared_space
from .matcher import with_match

if TYPE_CHECKING:
    from .session import Session

# Parameters that are saved as they are, by the part of the session that has them. They are restored in this order.
PLAIN = {
    "atlas": ("guidance",),
    "classifier": ("kind", "voters"),
    "matcher": ("radius_arcsec", "selected_only", "one_to_one", "limited"),
    "consolidator": ("sets", "method", "entropy_limit"),
    "display": ("percentiles", "decision_map", "color_by"),
    "layout": ("views", "side"),
}


def capture(session: "Session") -> Callable[[], Work]:
    """Take what is needed now, and return how to turn it into saved work, in a job."""
    data, space, models = session.data, session.data.require_space(), session.models
    settings: dict[str, Any] = {
        part: {name: getattr(getattr(session, part), name) for name in names} for part, names in PLAIN.items()
    }
    settings |= {
        "roles": space.catalog.choices,
        "joined": session.matcher.joined,
        "colors": asdict(space.color_set),
        "scaling": space.scaling_method,
        "map": {"kind": session.maps.kind, **asdict(session.maps.settings)},
        "plots": [{"kind": plot.kind, "x": plot.x, "y": plot.y} for plot in session.plots],
        "model": {"title": models.title, "band_map": models.band_map},
        "islands": session.explainer.islands,
        "launch": session.journal.launch,
    }
    table = data.table
    options = data.options
    current = session.selections.current
    named = list(session.selections.named)
    matches = list(session.matcher.matches.values())
    network = session.atlas.network
    model = models.model
    subclusters = session.explainer.subclusters

    def build() -> Work:
        work = Work(table.paths, options, fingerprint(table), settings)
        work.put_selections(current, named)
        work.put_matches(matches)
        if space.within is not None:
            work.put_mask("within", space.within)
        if network:
            work.put_network(network)
        if model:
            work.put_model(model)
        if subclusters:
            work.arrays["subclusters"] = subclusters.values
        return work

    return build


def prepare(session: "Session", work: Work, path: Path, progress: Progress) -> Callable[[], None]:
    """Do the slow part of restoring, in a job, and return what then has to happen on the page's thread."""
    with damage_explained(path.name):
        settings = work.settings
        # A catalog that moved together with its work is found beside it.
        paths = tuple(
            session.data.folders.checked(old if old.exists() else path.with_name(old.name)) for old in work.paths
        )
        given = session.data.given
        base = catalog = (
            given if given and fingerprint(given.table) == work.fingerprint else shared_catalog(paths, work.options)
        )
        work.check(base)
        matches = {match.source.key: match for match in work.matches(base)}
        for key in settings["joined"]:
            catalog = with_match(catalog, matches[key])
        if settings["roles"] != catalog.choices:
            catalog = catalog.with_roles(**settings["roles"])
        color_set, within = ColorSet(**settings["colors"]), work.mask("within", catalog)
        if within is None:
            space = shared_space(catalog, color_set, settings["scaling"])
        else:
            space = ColorSpace(catalog, color_set, scaling=settings["scaling"], within=within)
        sliders = dict(settings["map"])
        kind, map_settings = sliders.pop("kind"), MapSettings(**sliders)
        network = (
            work.network(make_map(space, MapSettings(**work.parts["network"]["map"]), progress))
            if "network" in work.parts
            else None
        )
        model = work.model()
        (current, named) = work.selections(catalog)
        islands = [Island(*each) for each in settings["islands"]]

    def apply() -> None:
        with damage_explained(path.name):
            session.data.show(space, table=base.table, options=work.options)
            session.matcher.joined = list(settings["joined"])
            for match in matches.values():
                session.matcher.keep(replace(match, catalog=catalog))
            session.selections.restore(current, tuple(named))
            if "subclusters" in work.arrays:
                session.explainer.show_subclusters(subcluster_column(work.arrays["subclusters"]), islands)
            # A quantity that was never matched must not send positions anywhere just because a file names it.
            with session.matcher.unasked():
                for part, names in PLAIN.items():
                    saved = settings.get(part, {})
                    values = {
                        name: tuple(saved[name]) if name == "percentiles" else saved[name]
                        for name in names
                        if name in saved
                    }
                    getattr(session, part).param.update(values)
            for plot, saved in zip(session.plots, settings["plots"], strict=False):
                plot.kind = saved["kind"]
                plot.param.update(x=saved["x"], y=saved["y"])
            if network:
                session.atlas.remember(network)
            can_show = kind in PROJECTIONS and (kind not in NETWORK_KINDS or network is not None)
            session.maps.use(map_settings, kind if can_show else "SLMDS")
            if model:
                session.models.keep(model, settings["model"]["title"])
                session.models.band_map = dict(settings["model"]["band_map"])
                if kind == MODEL_MAP:
                    session.models.apply()

    return apply
