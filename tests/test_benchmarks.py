"""The benchmarks run, at small sizes. Their times are not judged here."""

from importlib import import_module

import pytest

from benchmarks.__main__ import SUITES
from tests.browser.driver import CHROMIUM

IN_BROWSER = {"sliders", "tabs", "interaction", "upload"}


@pytest.mark.parametrize("suite", SUITES)
def test_suite_gives_results(suite, data):
    if suite in IN_BROWSER and not CHROMIUM:
        pytest.skip("Chromium is not on the PATH, nor named by SHARC_VIZ_CHROMIUM")
    results = list(import_module(f"benchmarks.{suite}").run(quick=True))
    assert results
    assert all(result.ours > 0 for result in results)
