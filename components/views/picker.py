"""A list of the files under the allowed folders."""

from collections.abc import Callable, Sequence
from pathlib import Path

import param

from sharc_viz.catalog.read import CATALOG_SUFFIXES

from ..state.session import Session
from .html import fragment, render

_MOST_LISTED = 300


class Picker(param.Parameterized):
    """Gives `pick` the file that is clicked. Files that are uploaded from it are meant for its `purpose`."""

    folder = param.Parameter()

    def __init__(
        self, session: Session, pick: Callable[[Path], None], purpose: str, suffixes: Sequence[str] = CATALOG_SUFFIXES
    ) -> None:
        folders = session.data.folders
        super().__init__(folder=folders.roots[0])

        def content() -> str:
            entries, parent = folders.listing(self.folder, suffixes), self.folder.parent
            return render(
                "picker.html",
                folder=self.folder,
                can_go_up=parent != self.folder and folders.allows(parent),
                entries=entries[:_MOST_LISTED],
                more=max(len(entries) - _MOST_LISTED, 0),
                roots=folders.roots,
                purpose=purpose,
            )

        def clicked(path: str) -> None:
            if (chosen := folders.checked(path)).is_dir():
                self.folder = chosen
            else:
                pick(chosen)

        self.view = fragment(
            session.jobs, content, [self.param.folder], {"pick": clicked}, css_classes=[f"picker-{purpose}"]
        )
