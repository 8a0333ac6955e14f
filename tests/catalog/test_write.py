import csv
import errno
import json
import shutil
import subprocess

import numpy as np
import pyarrow as pa
import pytest
from astropy.io import fits
from astropy.table import Table
from hypothesis import given, settings
from hypothesis import strategies as st

from sharc_viz.catalog.read import open_table
from sharc_viz.catalog.write import FORMATS, write_table
from sharc_viz.errors import SharcError
from sharc_viz.files import atomic_path, check_writable

TYPED_SUFFIXES = [suffix for suffix in FORMATS.values() if suffix != ".csv"]
CHARACTERS = "ab Zé星😀<>&\"',;|#%41=+-@$\\/:"
# Padding and the words for null are not kept, by design.
texts = st.text(CHARACTERS, max_size=8).map(lambda text: f"{text}x".strip())
VALUES = {
    **{
        name: st.integers(np.iinfo(name).min, np.iinfo(name).max)
        for name in ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
    },
    "float32": st.floats(allow_nan=False, width=32),
    "float64": st.floats(allow_nan=False),
    "bool": st.booleans(),
    "string": texts,
}
EXAMPLE = pa.table(
    {
        "id": [2**62 + 1, None, 999999],
        "ra": [300.123456789012, 0.1, 2.0],
        "g": pa.array([None, -1.5, 18.25], pa.float32()),
        "class": ["QSO", None, 'a <b> & "c", d'],
        "n": pa.array([-32768, None, 5], pa.int16()),
    }
)


@st.composite
def tables(draw, types=tuple(VALUES)):
    n_rows = draw(st.integers(0, 5))
    fields, columns = [pa.field("row", pa.int64())], [list(range(n_rows))]
    for name in draw(st.lists(texts.filter(lambda name: len(name.encode()) < 20), max_size=5, unique=True)):
        type = draw(st.sampled_from(types))
        metadata = draw(st.dictionaries(st.sampled_from(["description"]), texts))
        fields.append(pa.field(name, type, metadata=metadata))
        columns.append(draw(st.lists(st.none() | VALUES[type], min_size=n_rows, max_size=n_rows)))
    return pa.table(columns, schema=pa.schema(fields))


@pytest.mark.parametrize("suffix", TYPED_SUFFIXES)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(table=tables(), header=st.dictionaries(texts, st.text(CHARACTERS + "\n", max_size=200), max_size=2))
def test_random_tables_come_back_the_same(tmp_path_factory, suffix, table, header):
    path = tmp_path_factory.getbasetemp() / f"random{suffix}"
    write_table(table, path, header=header, overwrite=True)
    source = open_table(path)
    assert source.read().equals(table)
    assert source.header == header


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(table=tables(["int64", "uint64", "float64", "bool", "string"]))
def test_random_values_come_back_from_csv(tmp_path_factory, table):
    path = tmp_path_factory.getbasetemp() / "random.csv"
    write_table(table, path, overwrite=True)
    assert open_table(path).read().to_pydict() == table.to_pydict()


@pytest.mark.parametrize("suffix", TYPED_SUFFIXES)
def test_units_descriptions_and_a_long_header_are_kept(tmp_path, suffix):
    metadata = {"unit": "mas / yr", "description": "Proper motion, μ " * 6 + "'s", "ucd": "pos.pm"}
    table = pa.table([[1.5]], schema=pa.schema([pa.field("pm", pa.float64(), metadata=metadata)]))
    header = {"recipe": json.dumps({"α": [0.1] * 2000, "note": "it's & "}, indent=1, ensure_ascii=False)}
    write_table(table, path := tmp_path / f"t{suffix}", header=header)
    assert open_table(path).schema.equals(table.schema, check_metadata=True)
    assert open_table(path).header == header


@pytest.mark.parametrize("suffix", FORMATS.values())
def test_a_lone_text_column(tmp_path, suffix):
    table = pa.table({"long name": ["Gaia DR3 1", "Gaia DR3 2", "Gaia DR3 3"]})
    write_table(table, tmp_path / f"t{suffix}")
    assert open_table(tmp_path / f"t{suffix}").read() == table


@pytest.mark.parametrize("suffix", [".fits", ".vot", ".csv", ".ecsv", ".fits.gz"])
def test_astropy_reads_the_same_values(tmp_path, suffix):
    write_table(EXAMPLE, path := tmp_path / f"t{suffix}", header={"recipe": "x" * 300})
    table = Table.read(path)
    table.convert_bytestring_to_unicode()
    values = {name: [None if cell == "" else cell for cell in table[name].tolist()] for name in table.colnames}
    assert values == EXAMPLE.to_pydict()


def test_fits_files_follow_the_standard(tmp_path):
    ids = pa.array([2**64 - 1, 0], pa.uint64())
    write_table(pa.table({"id": ids, "name": ["星", "a"]}), tmp_path / "t.fits", header={"é": "α" * 99})
    with fits.open(tmp_path / "t.fits") as units:
        units.verify("exception")
        assert units[1].data["id"].tolist() == ids.to_pylist()


@pytest.mark.skipif(not shutil.which("stilts"), reason="STILTS is not installed")
@pytest.mark.parametrize("suffix", [".fits", ".vot", ".csv", ".ecsv"])
def test_stilts_reads_the_same_values(tmp_path, suffix):
    write_table(EXAMPLE, path := tmp_path / f"t{suffix}", header={"recipe": "x" * 300})
    subprocess.run(["stilts", "tcopy", path, tmp_path / "copy.vot"], check=True, capture_output=True)
    assert open_table(tmp_path / "copy.vot").read().to_pydict() == EXAMPLE.to_pydict()


def test_csv_text_does_not_become_a_formula(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=quoted"]
    harmless = ["-1.5", "+2e3", "-00:30:15.2", "+35 56 14", "-12d30m05s"]
    table = pa.table({"=name": formulas + harmless, "dec": [-1.5] * 10})
    write_table(table, path := tmp_path / "t.csv")
    names, *rows = csv.reader(path.read_text().splitlines())
    assert names == ["'=name", "dec"]
    assert rows == [[text, "-1.5"] for text in [f"'{text}" for text in formulas] + harmless]
    assert open_table(path).read() == table


def test_a_byte_column_that_uses_every_value_keeps_its_nulls(tmp_path):
    table = pa.table({"flag": pa.array([*range(256), None], pa.uint8())})
    write_table(table, tmp_path / "t.fits")
    assert open_table(tmp_path / "t.fits").read().to_pydict() == table.to_pydict()


@pytest.mark.parametrize(
    ("table", "name", "message"),
    [
        (EXAMPLE, "t.xlsx", "End its name in one of"),
        (EXAMPLE, "gone/t.csv", "does not exist"),
        (pa.table({"x" * 70: [1]}), "t.fits", "too long for FITS"),
        (pa.table({f"c{i}": [1] for i in range(1000)}), "t.fits", "999 columns"),
    ],
)
def test_a_refusal_leaves_no_file(tmp_path, table, name, message):
    with pytest.raises(SharcError, match=message):
        write_table(table, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_file_is_replaced_only_when_asked_and_an_input_never(tmp_path):
    (path := tmp_path / "t.csv").write_text("earlier")
    (tmp_path / "inner").mkdir()
    with pytest.raises(SharcError, match="already exists"):
        write_table(EXAMPLE, path)
    with pytest.raises(SharcError, match="is an input"):
        check_writable(tmp_path / "inner/../t.csv", overwrite=True, inputs=[path])
    assert path.read_text() == "earlier"
    write_table(EXAMPLE, path, overwrite=True)
    assert open_table(path).n_rows == 3


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path):
    (path := tmp_path / "t.csv").write_text("earlier")
    with pytest.raises(SharcError, match=r"t\.csv: No space"), atomic_path(path, overwrite=True) as temporary:
        assert temporary.suffix == ".csv"
        temporary.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_file_that_appears_during_the_write_is_kept(tmp_path):
    with pytest.raises(SharcError, match="already exists"), atomic_path(tmp_path / "t.csv") as temporary:
        temporary.write_text("mine")
        (tmp_path / "t.csv").write_text("theirs")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["theirs"]
