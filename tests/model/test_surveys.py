"""Streaming and Dask give the rows that one process gives, whatever is killed."""

import time
from pathlib import Path
from threading import Thread

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sharc_viz import Model, read_catalog
from sharc_viz.catalog import long_text, streams
from sharc_viz.catalog.export import with_columns
from sharc_viz.catalog.read import open_table
from sharc_viz.catalog.simulated import simulate
from sharc_viz.catalog.write import write_table
from sharc_viz.cli import main

MODEL = next((Path(__file__).parents[1] / "fixtures").glob("*.sharc"))


def apply(*arguments):
    return main(["apply", str(MODEL), *map(str, arguments)])


def in_one_process(source):
    catalog = read_catalog(source)
    return with_columns(catalog.table, Model.load(MODEL).predict(catalog).exported)


def assert_same_rows(found, expected):
    approximate = [name for name in expected.column_names if name.startswith(("map_", "p_", "entropy"))]
    assert found.drop_columns(approximate).to_pydict() == expected.drop_columns(approximate).to_pydict()
    assert found["map_x"].to_numpy() == pytest.approx(expected["map_x"].to_numpy(), abs=1e-5, nan_ok=True)


@pytest.fixture(scope="module")
def survey():
    """Columns whose last rows alone decide their type, their width and their null."""
    table, rows = simulate(3000, seed=2).table.replace_schema_metadata(), 3000
    late = {
        "note": [*["7"] * (rows - 1), 'two\n"lines", é'],
        "count": [*range(rows - 2), None, -(2**63)],
        "size": [*[1] * (rows - 1), 0.5],
    }
    return table.from_arrays([*table.columns, *map(pa.array, late.values())], [*table.column_names, *late])


@pytest.mark.parametrize(
    ("source", "out"), [("csv", "parquet"), ("csv.gz", "fits"), ("fits", "csv"), ("parquet", "vot")]
)
def test_pieces_give_the_same_file(survey, source, out, tmp_path, monkeypatch):
    for name, size in {"PIECE_ROWS": 700, "LARGEST_WHOLE_TEXT_BYTES": 0}.items():
        monkeypatch.setattr(streams, name, size)
    monkeypatch.setattr(long_text, "_PIECE_CHARACTERS", 200_000)
    write_table(survey, path := tmp_path / f"survey.{source}")
    assert len(list(streams.open_stream(path).pieces())) > 3
    assert apply(path, "--out", tmp_path / f"out.{out}") == 0
    assert_same_rows(open_table(tmp_path / f"out.{out}").read(), in_one_process(path))


def hats(survey, folder, files):
    for pixel in range(files):
        (path := folder / "dataset" / "Norder=1" / "Dir=0" / f"Npix={pixel:02}.parquet").parent.mkdir(
            parents=True, exist_ok=True
        )
        pq.write_table(survey.slice(pixel * len(survey) // files, len(survey) // files), path)
    pq.write_table(survey[:5], folder / "dataset" / "data_thumbnail.parquet")
    return folder


def written(out):
    return sorted(out.glob("**/Npix=*.parquet"))


def test_a_hats_catalog_is_mirrored_and_resumed(survey, tmp_path, capsys):
    folder, out = hats(survey, tmp_path / "in", 4), tmp_path / "out"
    assert apply(folder, "--out", out, "--json") == 0
    summary, (first, second, *_) = capsys.readouterr().out, written(out)
    untouched = first.stat().st_mtime_ns
    second.unlink()
    assert apply(folder, "--out", out, "--json") == 0
    assert (first.stat().st_mtime_ns, capsys.readouterr().out) == (untouched, summary)
    assert_same_rows(open_table(written(out)).read(), in_one_process(survey))

    assert apply(folder, "--out", out, "--map", "gmag=g3mag,g3mag=gmag") == 2
    assert apply(folder, "--out", folder / "inside") == apply(folder, "--out", tmp_path, "--overwrite") == 2


def test_a_killed_worker_loses_no_row(survey, tmp_path):
    from distributed import Client, LocalCluster

    folder, out, killed = hats(survey, tmp_path / "in", 30), tmp_path / "out", []
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=60, **options) as cluster, Client(cluster):
        victim = psutil.Process(next(iter(cluster.workers.values())).pid)

        def kill_midway():
            for _ in range(12_000):
                if len(written(out)) >= 3:
                    victim.kill()
                    return killed.append(len(written(out)))
                time.sleep(0.005)
            return None

        Thread(target=kill_midway, daemon=True).start()
        assert apply(folder, "--out", out, "--scheduler", cluster.scheduler_address) == 0
    assert 3 <= killed[0] < 30
    assert_same_rows(open_table(written(out)).read(), in_one_process(survey))
    assert (out / "_SUCCESS").exists()
