import json
import subprocess
import sys

import pytest

from sharc_viz.cli import main


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "small.csv"
    rows = [f"{i + 1},10.{i},5.5,19.1,18.2,17.9,0.2,{'quasar' if i % 2 else ''}" for i in range(30)]
    path.write_text("\n".join(["objid,ra,dec,g,r,i,z,class", *rows, "99,11,5,-9999,18.2,17.9,0,star"]))
    return str(path)


def test_json(path, capsys):
    assert main(["inspect", path, "--json", "--id", ""]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"], found["usable_rows"], found["bands"]) == (31, 30, ["g", "r", "i"])
    assert found["roles"] == {"id": None, "ra": "ra", "dec": "dec", "label": "class", "redshift": "z"}
    assert found["classes"] == {"STAR": 1, "QSO": 15}


def test_report(path, capsys):
    assert main(["inspect", path]) == 0
    report = " ".join(capsys.readouterr().out.split())
    for phrase in ("30 of 31 rows usable", "redshift z", "not dereddened", "(unlabeled) 15", "g is missing 1"):
        assert phrase in report


def test_a_table_without_bands(path, capsys):
    assert main(["inspect", path, "--json", "--bands", ""]) == 0
    assert json.loads(capsys.readouterr().out)["usable_rows"] == 0


def test_bad_input_is_one_message(path, capsys):
    assert main(["inspect", path, "--label", "clas"]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err) == ("", "sharc-viz: small.csv has no column 'clas'. Did you mean class?\n")


def test_ctrl_c_is_quiet(path, capsys, monkeypatch):
    def interrupt(args):
        raise KeyboardInterrupt

    monkeypatch.setattr("sharc_viz.cli.inspect.run", interrupt)
    assert main(["inspect", path]) == 130
    assert capsys.readouterr().err == ""


def test_a_closed_pipe_is_quiet(path):
    command = [sys.executable, "-m", "sharc_viz", "inspect", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
