import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from sharc_viz.cli import main

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXPECTED = pd.read_csv(FIXTURES / "simulated-v1-predictions.csv")


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FIXTURES / "simulated-v1.sharc", "m.sharc")
    source = EXPECTED.iloc[:, :6].rename(columns={"gmag": "blue"}).assign(objid=EXPECTED.index + 2**60)
    source.loc[0, "rmag"] = -9999
    source.to_csv("in.csv", index=False)
    return source


def test_every_row_and_column_comes_back(source, capsys):
    assert main(["apply", "m.sharc", "in.csv", "--out", "out.csv", "--map", "g=blue"]) == 0
    found = pd.read_csv("out.csv")
    pd.testing.assert_frame_equal(found[source.columns], source)
    assert list(found.columns[7:]) == [*EXPECTED.columns[6:-1], "flag", "model_trained_on"]
    assert found.pred_class[1:].tolist() == EXPECTED.pred_class[1:].tolist()
    assert found.flag.dropna().to_dict() == {0: "missing_band"}
    report = capsys.readouterr().out
    assert "1 of 12 rows lack a band" in report and "simulated" in report


def test_json_and_overwrite(capsys):
    Path("out.fits").touch()
    command = ["apply", "m.sharc", "in.csv", "--out", "out.fits", "--map", "gmag=blue", "--json"]
    assert (main(command), main([*command, "--overwrite"])) == (2, 0)
    found = json.loads(capsys.readouterr().out)
    assert found["bands"]["gmag"] == "blue"
    assert sum(found["classes"].values()) + found["flags"]["missing_band"] == found["rows"] == 12


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("m.sharc in.csv --out out.csv", "--map gmag=COLUMN"),
        ("m.sharc in.csv --out out.csv --map blue", "Cannot read 'blue'"),
        ("m.sharc in.csv --out m.sharc --overwrite", "is an input"),
        ("m.sharc in.csv --out out.xlsx", "Cannot tell the format"),
        ("in.csv m.sharc --out out.csv", "in.csv is not a SHARC-viz model"),
    ],
)
def test_mistakes(arguments, message, capsys):
    assert main(["apply", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(Path().glob("out*"))
