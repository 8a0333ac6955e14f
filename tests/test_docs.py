"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import sharc_viz
from sharc_viz.cli import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = rf"^```{language}\n(.*?)^```"
    return [
        pytest.param(code, id=page.stem)
        for page in PAGES
        for code in re.findall(pattern, page.read_text("utf-8"), re.S | re.M)
    ]


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    """The files that the examples name."""
    from sharc_viz.catalog.simulated import simulate
    from sharc_viz.catalog.write import write_table

    monkeypatch.chdir(tmp_path)
    labeled = simulate(1500).table
    survey = simulate(1500, seed=1).table.drop_columns(["Hclass", "z", "id"])
    for name, table in {"labeled.fits": labeled, "survey.fits": survey}.items():
        write_table(table, name, header={"simulated": "For the manual"})


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run_and_show_something(code, example_files, tmp_path, capsys):
    before = set(tmp_path.iterdir())
    exec(code, {})
    assert capsys.readouterr().out or set(tmp_path.iterdir()) > before


@pytest.mark.parametrize("code", [each for each in blocks("sh") if "\nsharc-viz " in "\n" + each.values[0]])
def test_commands_are_understood(code):
    for line in code.replace("\\\n", "").splitlines():
        if line.startswith("sharc-viz "):
            assert build_parser().parse_args(shlex.split(line, comments=True)[1:]).run


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", sharc_viz.__all__)
def test_public_names_lead_somewhere(name):
    assert getattr(sharc_viz, name).__name__ == name
