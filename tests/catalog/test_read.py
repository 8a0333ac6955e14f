import gzip
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table

from sharc_viz.catalog import long_text, read, stored
from sharc_viz.catalog.read import open_table
from sharc_viz.catalog.write import FORMATS, write_table
from sharc_viz.errors import SharcError

REAL_SHAPES = {
    "formats/skyserver_xid_im.txt": (18, 7),
    "formats/vizier_tab_harris.tsv": (50, 11),
    "formats/vizier_semicolon_gaiaedr3.tsv": (1596, 42),
    "formats/vizier_kang2010.xml": (50, 22),
    "formats/cds_mrt_cds2.dat": (215, 29),
    "formats/ipac_irsa_ibe_pos.tbl": (21, 45),
    "formats/gaia_result_1.vot.gz": (1, 2),
    "formats/topcat_fitsplus_COSMOS_XMM.fits": (1797, 4),
    "formats/topcat_unique_blazars.csv": (2585, 6),
    "formats/sextractor_fits_test.cat": (149, 41),
    "formats/cr_line_endings_SDSS_stars.csv": (5000, 7),
    "reference/galaxy_zoo2_stripe82.csv.gz": (19761, 9),
    "reference/nair_abraham_2010.fits": (13895, 33),
    "reference/segue_bhb_stars.csv": (5699, 31),
    "reference/galaxy_zoo1_zoospec.csv": (695, 20),
}


def numbered(n_rows):
    n = np.arange(n_rows)
    return pa.table({"n": n, "g": n / 4, "name": [f"source {i}" for i in n]})


@pytest.mark.parametrize("name", REAL_SHAPES)
def test_real_files_need_no_option(data, name):
    assert open_table(data / name).read().shape == REAL_SHAPES[name]


@pytest.mark.parametrize("suffix", ["ecsv", "fits", "vot"])
def test_the_gaia_archive_gives_one_row_in_every_format(data, suffix):
    def row(suffix):
        (values,) = open_table(data / f"formats/gaia_dr3_result.{suffix}").read().to_pylist()
        return {name.lower(): value for name, value in values.items()}

    expected = row("csv")
    expected |= {name: pytest.approx(value) for name, value in expected.items() if isinstance(value, float)}
    assert row(suffix) == expected


@pytest.mark.parametrize("format", ["fits", "votable", "ascii.ecsv", "memory"])
def test_astropy_columns_arrive_plain(tmp_path, format):
    table = Table()
    table["id"] = MaskedColumn([2**62 + 1, 5], mask=[False, True])
    table["mag"] = MaskedColumn([[1.5, 2.5], [3.5, 0]], mask=[[0, 0], [0, 1]], unit="mag", dtype=">f8")
    table["class"] = [b"QSO  ", b""]
    table["good"] = [True, False]
    if format != "memory":
        table.write(tmp_path / "t", format=format)
    source = open_table(table if format == "memory" else tmp_path / "t")
    assert source.read().to_pylist() == [
        {"id": 2**62 + 1, "mag_1": 1.5, "mag_2": 2.5, "class": "QSO", "good": True},
        {"id": None, "mag_1": 3.5, "mag_2": None, "class": None, "good": False},
    ]
    assert source.schema.field("mag_2").metadata[b"unit"] == b"mag"


def test_fits_offsets_scales_bits_and_ragged_arrays(tmp_path):
    columns = [
        fits.Column("id", "K", bzero=2**63, null=7, array=np.array([2**64 - 1, 7], "u8")),
        fits.Column("scaled", "I", array=np.array([4, 6], "i2")),
        fits.Column("bits", "2X", array=np.array([[True, False], [False, True]])),
        fits.Column("epochs", "PD()", array=[[1.0], [2.0, 3.0]]),
        fits.Column("grid", "4J", dim="(2,2)", array=np.arange(8).reshape(2, 2, 2)),
    ]
    fits.BinTableHDU.from_columns(columns).writeto(tmp_path / "t.fits")
    fits.setval(tmp_path / "t.fits", "TSCAL2", value=0.5, ext=1)
    rows = open_table(tmp_path / "t.fits").read(rows=np.array([1, 0])).to_pylist()
    assert [list(row.values()) for row in rows] == [
        [None, 3.0, False, True, 2.0, 3.0, 4, 5, 6, 7],
        [2**64 - 1, 2.0, True, False, 1.0, None, 0, 1, 2, 3],
    ]


def test_a_fits_ascii_table(tmp_path):
    fits.TableHDU.from_columns([fits.Column("g", "F6.2", array=[18.25, 19.5])]).writeto(tmp_path / "t.fits")
    assert open_table(tmp_path / "t.fits").read().to_pydict() == {"g": [18.25, 19.5]}


def test_the_word_null_in_ecsv_is_missing(tmp_path):
    Table({"name": ["a b", "c"], "g": [1.5, 2.5]}).write(path := tmp_path / "t.ecsv")
    path.write_text(path.read_text().replace("2.5", "null"))
    assert open_table(path).read().to_pydict() == {"name": ["a b", "c"], "g": [1.5, None]}


def test_quantities_and_coordinates():
    sky = SkyCoord([10.0], [-5.0], unit="deg")
    source = open_table(QTable({"sky": sky, "size": sky.ra / 2}))
    assert source.read().to_pylist() == [{"sky_ra": 10.0, "sky_dec": -5.0, "size": 5.0}]


def test_a_data_frame():
    frame = pd.DataFrame(
        {
            "spec": pd.array([2**63 + 1, None], "UInt64"),
            "g": np.array([1.5, np.nan], ">f8"),
            "class": pd.Categorical(["QSO", None]),
            "raw": [b"STAR ", None],
            7: [1, "a"],
        },
        index=pd.Index([11, 12], name="id"),
    )
    assert open_table(frame).read().to_pylist() == [
        {"id": 11, "spec": 2**63 + 1, "g": 1.5, "class": "QSO", "raw": "STAR", "7": "1"},
        {"id": 12, "spec": None, "g": None, "class": None, "raw": None, "7": "a"},
    ]


def test_parquet_lists_are_split_and_nested_columns_are_noted(tmp_path):
    table = pa.table({"flux": [[1.0, 2.0], None, [3.0]], "curve": [{"t": [1]}] * 3})
    pq.write_table(table, tmp_path / "t.parquet")
    source = open_table(tmp_path / "t.parquet")
    assert source.read().to_pydict() == {"flux_1": [1.0, None, 3.0], "flux_2": [2.0, None, None]}
    assert "Left out curve" in source.notes[0]


def test_an_arrow_table_keeps_its_metadata_as_the_header():
    source = open_table(numbered(3).replace_schema_metadata({"seed": "1"}))
    assert source.header == {"seed": "1"}
    assert open_table(source) is source


def test_the_largest_table_is_taken_unless_one_is_chosen(tmp_path):
    units = [fits.BinTableHDU(Table({"n": range(n)}), name=name) for name, n in [("FEW", 2), ("MANY", 5)]]
    fits.HDUList([fits.PrimaryHDU(), *units]).writeto(path := tmp_path / "t.fits")
    source = open_table(path)
    assert (source.n_rows, source.table_name, source.table_names) == (5, "MANY", ("FEW", "MANY"))
    assert "largest of 2 tables" in source.notes[0]
    assert [open_table(path, table=choice).n_rows for choice in ("few", 1, "2")] == [2, 2, 5]
    with pytest.raises(SharcError, match="Choose from FEW, MANY"):
        open_table(path, table="other")


@pytest.mark.parametrize("suffix", [".fits", ".parquet", ".csv", ".fits.gz", ".parquet.gz"])
def test_any_rows_and_columns_from_many_threads(tmp_path, suffix):
    table = numbered(70_000)  # more than one block of any writer
    write_table(table, path := tmp_path / f"t{suffix}")
    source = open_table(path)
    samples = [np.random.default_rng(seed).integers(0, len(table), 50 * seed) for seed in range(6)]
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(lambda rows: source.read(["name", "n"], rows), samples))
    assert pages == [table.select(["name", "n"]).take(rows) for rows in samples]
    assert source.read([]).shape == (len(table), 0)
    with pytest.raises(SharcError, match="no column 'r'"):
        source.read(["r"])
    with pytest.raises(IndexError):
        source.read(rows=np.array([-1]))


@pytest.mark.parametrize("suffix", [".fits", ".parquet"])
def test_columns_load_on_demand_but_not_from_a_changed_file(tmp_path, suffix):
    write_table(numbered(5), path := tmp_path / f"t{suffix}")
    source = open_table(path)
    write_table(numbered(5000), path, overwrite=True)
    with pytest.raises(SharcError, match="changed since it was opened"):
        source.read(["g"])


def test_several_files_are_one_catalog(tmp_path):
    (tmp_path / "stars.csv").write_text("id,g,z\n1,18,\n2,19,\n")
    write_table(pa.table({"G": [20.5], "ID": pa.array([2**63 + 1], "uint64")}), tmp_path / "qso.fits.gz")
    source = open_table([tmp_path / "stars.csv", tmp_path / "qso.fits.gz"], label_by_file=True)
    assert source.read(rows=np.array([2, 0])).to_pylist() == [
        {"id": 2**63 + 1, "g": 20.5, "z": None, "class": "qso"},
        {"id": 1, "g": 18.0, "z": None, "class": "stars"},
    ]
    assert source.read(["class"])["class"].to_pylist() == ["stars", "stars", "qso"]
    assert source.notes == ("qso.fits.gz lacks z, so its rows are empty there.",)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (b"a,b\n1,2\n", "no column in common"),
        (b"ra,g\ndeg,Jy\n1,2\n", "g is in mag in first.csv but in Jy in second.csv"),
        (b"ra,g,simulated\n1,2,True\n", "second.csv is simulated"),
        (b"SIMPLE  = broken", "Cannot read second.csv"),
    ],
)
def test_files_that_do_not_fit_together(tmp_path, second, message):
    (tmp_path / "first.csv").write_text("ra,g\ndeg,mag\n1,2\n")
    (tmp_path / "second.csv").write_bytes(second)
    with pytest.raises(SharcError, match=message):
        open_table([tmp_path / "first.csv", tmp_path / "second.csv"])


def test_what_is_not_a_catalog(tmp_path):
    fits.PrimaryHDU(np.zeros((2, 2))).writeto(tmp_path / "image.fits")
    cases = [(tmp_path / "image.fits", "image"), (tmp_path / "gone", "No such file"), (tmp_path, "folder")]
    for source, message in [*cases, (3, "not a catalog"), ([], "No catalog")]:
        with pytest.raises(SharcError, match=message):
            open_table(source)


@pytest.mark.parametrize(
    ("inside", "message"),
    [
        ('<INFO name="QUERY_STATUS" value="ERROR">No such table</INFO>', "reports an error .No such table"),
        ('<TABLE><DATA><BINARY><STREAM href="rows.bin"/></BINARY></DATA></TABLE>', "in another file"),
    ],
)
def test_a_votable_without_its_rows(tmp_path, inside, message):
    (tmp_path / "t.vot").write_text(f'<VOTABLE version="1.4"><RESOURCE>{inside}</RESOURCE></VOTABLE>')
    with pytest.raises(SharcError, match=message):
        open_table(tmp_path / "t.vot")


def test_limits(tmp_path, monkeypatch):
    text = b"a,b\n" + b"1,2\n" * 100_000
    (tmp_path / "t.csv").write_bytes(text)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(text))
    (tmp_path / "wide.csv").write_text("a," * stored.MAX_COLUMNS + "a\n")
    monkeypatch.setattr(read, "MAX_LOADED_BYTES", 100_000)
    for name, message in [("t.csv", "limited to"), ("t.csv.gz", "unpacks to over"), ("wide.csv", "10,001")]:
        with pytest.raises(SharcError, match=message):
            open_table(tmp_path / name)


@pytest.mark.parametrize("suffix", [".fits", ".vot", ".parquet", ".csv.gz"])
def test_a_file_cut_short_is_refused(tmp_path, suffix):
    write_table(numbered(500), path := tmp_path / f"t{suffix}")
    whole = path.read_bytes()
    for fraction in (0.2, 0.5, 0.8):
        path.write_bytes(whole[: int(len(whole) * fraction)])
        with pytest.raises(SharcError, match=f"Cannot read {path.name}"):
            open_table(path).read()


@pytest.mark.parametrize("suffix", [*FORMATS.values(), ".csv.gz"])
def test_damaged_copies_give_a_table_or_a_clear_error(tmp_path, suffix):
    write_table(numbered(20), path := tmp_path / f"t{suffix}")
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for _ in range(100):
        start = random.integers(len(whole))
        junk = random.integers(0, random.choice([128, 256]), random.integers(4), np.uint8).tobytes()
        path.write_bytes(whole[:start] + junk + whole[start + random.choice([len(junk), 9]) :])
        try:
            source = open_table(path)
            assert source.read().num_rows == source.n_rows
        except SharcError as error:
            assert path.name in str(error)


def test_csv_needs_no_astropy(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    script = "import sys; from sharc_viz.catalog.read import open_table; open_table('t.csv').read()"
    result = subprocess.run(
        [sys.executable, "-c", f"{script}; print(*sys.modules)"], cwd=tmp_path, capture_output=True, check=True
    )
    assert b"astropy" not in result.stdout.split()


@pytest.mark.parametrize("last_row", ["3000;1,5;7;x", "3000;2;seven;", f"{2**63};;7,5;x"])
def test_long_text_reads_from_its_spool_as_it_does_whole(tmp_path, monkeypatch, last_row):
    rows = [f'{n};{n % 9},25;{n:d};"two\r\nlines"' for n in range(3000)]
    (path := tmp_path / "t.csv").write_text("\r\n".join(["My title", "id;g;n;note", *rows, "", last_row]), "utf-8-sig")
    whole = open_table(path).read()
    monkeypatch.setattr(read, "SPOOLED_TEXT_BYTES", 0)
    monkeypatch.setattr(read, "MAX_LOADED_BYTES", 0)
    monkeypatch.setattr(long_text, "_PIECE_CHARACTERS", 5000)
    assert open_table(path).read().equals(whole)
    assert open_table(path).read(["g"], np.array([2999, 4])).equals(whole.select(["g"]).take([2999, 4]))
