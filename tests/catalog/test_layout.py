import pyarrow as pa
import pytest

from sharc_viz.catalog.read import open_table
from sharc_viz.errors import SharcError

CLEAN = "id,ra,g,class\n1,10.5,18.25,STAR\n2,11.5,,QSO\n3,12.5,-1.5,GALAXY\n"
EXPECTED = {"id": [1, 2, 3], "ra": [10.5, 11.5, 12.5], "g": [18.25, None, -1.5], "class": ["STAR", "QSO", "GALAXY"]}
SPACED = "  id   ra      g  class\n   1 10.5  18.25  STAR\n   2 11.5    nan  QSO \n\n   3 12.5\t-1.5  GALAXY\n"
HEADER, ROWS = CLEAN.split("\n", 1)
MRT_DESCRIPTION = f"""Byte-by-byte Description of file: stars.dat
{"-" * 80}
   Bytes Format Units  Label  Explanations
{"-" * 80}
   1-  1 I1     ---    id     Number
   3-  6 F4.1   deg    ra     Right ascension
   8- 12 F5.2   mag    g      ? Magnitude
  14- 19 A6     ---    class  Class
{"-" * 80}
"""
IPAC = """\\fixlen = T
|id |ra    |g     |class |
|int|double|double|char  |
|   |deg   |mag   |      |
|   |      |null  |      |
 1   10.5   18.25  STAR
 2   11.5   null   QSO
 3   12.5   -1.5   GALAXY
"""
MRT_ROWS = "1 10.5 18.25 STAR\n2 11.5       QSO\n3 12.5 -1.50 GALAXY\n"

FORMS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "bars all around": "".join(f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.splitlines()),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("18.25", '"18,25"').replace("-1.5", '"-1,5"'),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "padded": CLEAN.replace(",", " , "),
    "title": "My sources, as of May\n\n" + CLEAN,
    "padded title": "My sources,,,\nExported,2024,,\n,,,\n" + CLEAN,
    "comments": "# made by hand\n" + CLEAN.replace("\n2", "\n# unsure\n2") + "# end\n",
    "commented names": "# made by hand\n#" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n2", "\n\n,,,\n  \n2") + ",,,\n",
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "trailing delimiter in rows": HEADER + "\n" + ROWS.replace("\n", ",\n"),
    "repeated names": CLEAN.replace("\n3", f"\n{HEADER}\n3"),
    "units": f"{HEADER}\n,deg,mag,\n{ROWS}",
    "no units": f"{HEADER}\n-,-,-,\n{ROWS}",
    "whitespace with comments": SPACED + "# four words here\n",
    "typeset minus": CLEAN.replace("-", "−"),
    "Fortran exponent": CLEAN.replace("18.25", "1.825D+01"),
    "whitespace": SPACED,
    "whitespace with commented names": "#" + SPACED,
    "whitespace with quotes": SPACED.replace("nan", '""').replace("STAR", '"STAR"'),
    "SkyServer": f"#Table1\n{CLEAN}\n#Table2\nquery\nselect 1\n",
    "SExtractor": "#  1 ID Number\n#  2 RA Position [deg]\n#  3 G\n#  4 CLASS\n" + SPACED.split("\n", 1)[1],
    "IPAC": IPAC,
    "MRT": f"Title: Stars\n{'=' * 80}\n{MRT_DESCRIPTION}{MRT_ROWS}\n",
    **{f"missing as {word}": CLEAN.replace(",,", f",{word},") for word in ["null", "--", "NaN", "NA", '""']},
}


@pytest.fixture
def opened(tmp_path):
    def open_text(text):
        path = tmp_path / "stars.dat"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return open_table(path)

    return open_text


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(opened, form):
    table = opened(FORMS[form]).read()
    assert {name.lower(): values for name, values in table.to_pydict().items()} == EXPECTED
    assert table.schema.types == [pa.int64(), pa.float64(), pa.float64(), pa.string()]


def test_a_data_file_is_described_by_the_readme_beside_it(opened, tmp_path):
    other = MRT_DESCRIPTION.replace("stars.dat", "other.dat").replace("ra    ", "wrong ")
    (tmp_path / "ReadMe").write_text(f"Stars\n\n{other}\n{MRT_DESCRIPTION}Note (1): none\n")
    source = opened(MRT_ROWS)
    assert source.read().to_pydict() == EXPECTED
    assert source.schema.field("g").metadata[b"unit"] == b"mag"


@pytest.mark.parametrize("delimiter", "\t;|")
def test_vizier_downloads_keep_units_and_descriptions(opened, delimiter):
    rows = 'RAJ2000,Vmag\n"h:m:s",mag\n----------,-----\n00 24 05.2, 3.95\n00 52 47.5,     \n'
    comments = "#Table\tI_1:\n#Column\tVmag\t(F5.2)\tV magnitude\t[ucd=phot.mag;em.opt]\n"
    source = opened(comments + rows.replace(",", delimiter))
    assert source.read().to_pydict() == {"RAJ2000": ["00 24 05.2", "00 52 47.5"], "Vmag": [3.95, None]}
    expected = {b"unit": b"mag", b"description": b"V magnitude", b"ucd": b"phot.mag;em.opt"}
    assert source.schema.field("Vmag").metadata == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([2**62 + 1, ""], [2**62 + 1, None]),
        ([2**63 + 1, ""], [2**63 + 1, None]),
        ([2**64 + 1, 1], [str(2**64 + 1), "1"]),
        ([2**62 + 1, "1.23765E+18"], [str(2**62 + 1), "1.23765E+18"]),
        ([f"{2**62 + 1}.0", "5.0"], [2**62 + 1, 5]),
        (["1.5", "#DIV/0!"], [1.5, None]),
        (["007", "12"], ["007", "12"]),
        (["0x1F", "12"], ["0x1F", "12"]),
        (["+5", "-3"], [5, -3]),
        (["006.5", "+1e3", "-inf"], [6.5, 1000.0, float("-inf")]),
        (["2024-01-02T03:04:05", "2024-01-03"], ["2024-01-02T03:04:05", "2024-01-03"]),
        (["-00:30:00", "+01:02:03"], ["-00:30:00", "+01:02:03"]),
        (["True", "false", ""], [True, False, None]),
        (["NA", "STAR"], ["NA", "STAR"]),
        (["#12", "#13"], ["#12", "#13"]),
        ([*range(500), 0.5], [*map(float, range(500)), 0.5]),
    ],
)
def test_cells_keep_their_values(opened, cells, expected):
    values = opened("n,value\n" + "".join(f"1,{cell}\n" for cell in cells)).read()["value"].to_pylist()
    assert [(type(value), value) for value in values] == [(type(value), value) for value in expected]


def test_sextractor_vectors_are_split(opened):
    source = opened("#  1 MAG_APER Aperture magnitudes  [mag]\n#  3 FLAGS Flags\n 18.5 18.1  0\n")
    assert source.read().to_pylist() == [{"MAG_APER_1": 18.5, "MAG_APER_2": 18.1, "FLAGS": 0}]
    assert source.schema.field("MAG_APER_2").metadata == {b"unit": b"mag"}


def test_names_are_stripped_and_made_unique(opened):
    source = opened(" g ,g,,g_2,3.6\n1,2,3,4,5\n")
    assert source.schema.names == ["g", "g_3", "col3", "g_2", "3.6"]
    assert "The name g repeats" in source.notes[0]


@pytest.mark.parametrize("text", ["1 2 3\n4 5 6\n", "a,STAR,1.5\nb,QSO,2.5\n"])
def test_a_table_without_names_loses_no_row(opened, text):
    source = opened(text)
    assert (source.schema.names, source.n_rows) == (["col1", "col2", "col3"], 2)


def test_names_alone_make_an_empty_table(opened):
    assert opened("ra,dec\n").read().to_pydict() == {"ra": [], "dec": []}


def test_a_stray_word_among_numbers_is_pointed_out(opened):
    source = opened("n,g\n" + "1,18.5\n" * 9 + "2,>22\n")
    assert source.notes == ("g is read as text, because row 10 holds '>22'.",)


def test_commas_that_may_mark_thousands_are_not_guessed(opened):
    source = opened('n,flux\n1,"1,234"\n2,"12,345"\n')
    assert source.read()["flux"].to_pylist() == ["1,234", "12,345"]
    assert "thousands" in source.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("# nothing\n", "only comments"),
        (CLEAN + "4,13.5", "rows have 4 values, but line 5 has 2"),
        (SPACED + "4 1 2 two words\n", "line 6 has 5"),
        (CLEAN.replace("1,10.5,", "1,"), "line 2 has 3"),
        (CLEAN.replace("id,", ""), "Give each column one name"),
        (CLEAN.replace("QSO", '"QSO') + ROWS, "quote before 'QSO' is not closed"),
        (CLEAN.replace("QSO", "é").encode("latin-1"), "line 3 is not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (IPAC[:-12], "stop within its last row"),
        ("<!DOCTYPE html><html>Not found</html>", "web page"),
        (b"PK\x03\x04", "spreadsheet"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(opened, text, message):
    with pytest.raises(SharcError, match=rf"Cannot read stars\.dat: .*{message}"):
        opened(text)
