"""A large file, uploaded through the page."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from sharc_viz import export_rows, read_catalog
from tests.browser.driver import Dashboard, Server

from .browser import chromium
from .harness import Result, seconds
from .inputs import enlarged


def run(quick: bool) -> Iterator[Result]:
    with TemporaryDirectory() as folder, Server(enlarged(1000), own_command=True) as server, chromium() as browser:
        export_rows(read_catalog(enlarged(120_000 if quick else 3_800_000)), path := Path(folder, "large.csv"))
        tab = Dashboard(browser, f"{server.url}?work=new").settled()
        tab.page.locator("input[type=file]").set_input_files(path)
        elapsed = seconds(lambda: tab.wait_for_text("#catalog-name", path.name))
        yield Result(
            f"upload and read {path.stat().st_size / 1e6:,.0f} MB of CSV",
            elapsed,
            notes=tab.text(".summary .fragment .muted"),
        )
