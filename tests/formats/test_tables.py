import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parti.errors import PartiError
from parti.formats.tables import read_table, write_table

CLEAN = "name,depth\nCafé,1.5\nHall,2250.25\n"


def table(tmp_path, content, encoding="utf-8", name="t.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return read_table(tmp_path / name, expect=("name",))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN, "cp1252"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        ("sep=;\nNAME;Depth\nCafé;1,5\nHall;2.250,25\n", "utf-8"),
        ('Roof study, March\n\n name , depth ,,\n,,,\nCafe\u0301, 1.5\n\nHall,"2,250.25",,\n', "utf-8"),
        ("name,depth\n,[m]\nCafé,１．５\nHall,2250.25\nTotal,2251.75", "utf-8"),
        ("name;depth\nCafé;1,5\nname;depth\nHall;2 250,25", "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    read = table(tmp_path, text, encoding)
    assert read.text(read.column("name")) == ["Café", "Hall"]
    assert read.numbers(read.column("depth")) == [1.5, 2250.25]


def test_chinese_excel_csv(tmp_path):
    read = table(tmp_path, "name,朝向\n拙政园,南向\n留园,东向\n网师园,南向\n", "gbk")
    assert read.text(0) == ["拙政园", "留园", "网师园"]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["30%", "45 %", ""], [30, 45, None], "%"),
        (["25cm", "0.3m", "n/a"], [25, 30, None], "cm"),
        (["South", "None", "3"], ["South", "None", 3], ""),
        (["1st", "2nd"], ["1st", "2nd"], ""),
        (["2", "2a"], ["2", "2a"], ""),
        (["−1.5", "1e-3", "#DIV/0!", "inf"], [-1.5, 0.001, None, None], ""),
        (["1.234", "2.500"], [1.234, 2.5], ""),
        (["($1.50)", "3-", "#FF0000", "#N/A"], [-1.5, -3, "#FF0000", None], "$"),
    ],
)
def test_words_units_and_blanks(tmp_path, cells, values, unit):
    assert table(tmp_path, "name,x\n" + "".join(f"a,{cell}\n" for cell in cells)).values(1) == (values, unit)


@pytest.mark.parametrize("text", ['name,x\na,"1,234"\n', "name;x\na;1.234\n"])
def test_an_ambiguous_number_is_refused_with_its_line(tmp_path, text):
    with pytest.raises(PartiError, match=r"line 2: '1.234' under 'x' could be"):
        table(tmp_path, text).values(1)


def test_another_column_settles_the_decimal_mark(tmp_path):
    assert table(tmp_path, "name;x;y\na;1,234;0,5\n").numbers(1) == [1.234]


def test_unquoted_points_are_rejoined_but_unquoted_decimal_commas_are_refused(tmp_path):
    assert table(tmp_path, "name,at,x\na,{1, 2, 3},4\n").rows == [["a", "{1, 2, 3}", "4"]]
    with pytest.raises(PartiError, match="line 2: 3 cells stand under 2 headings"):
        table(tmp_path, "name,x\na,1,5\n")


def test_a_workbook_is_read_from_the_sheet_with_the_headings(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "on", "the", "study"])
    sheet = book.create_sheet()
    for row in (["Title"], [], [None, "Name", "x"], [None, 7, 1.234]):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    read = read_table(tmp_path / "t.xlsx", expect=("name",))
    assert (read.text(read.column("name")), read.numbers(read.column("x")), read.lines) == (
        ["7"],
        [1.234],
        [4],
    )


@pytest.mark.parametrize(
    ("name", "content"), [("t.csv", b""), ("t.xlsx", b"name,x"), ("t.csv", b'name\n"' + b"x" * 10**6)]
)
def test_a_broken_table_is_named(tmp_path, name, content):
    with pytest.raises(PartiError, match=name):
        table(tmp_path, content, name=name)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8))
def test_numbers_survive_writing_and_reading(tmp_path_factory, numbers):
    written = write_table(["name", "x"], [["a", number] for number in numbers], ".csv")
    assert table(tmp_path_factory.mktemp("t"), written).numbers(1) == numbers


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_formulas_stay_text(tmp_path, suffix):
    names = ["=1+1", "+x", "@a", "-2+3", "{=1}", 'a,"b"']
    written = write_table(["name", "x"], [[name, -1.5] for name in names], suffix)
    assert table(tmp_path, written, name=f"t{suffix}").text(0) == names
    if suffix == ".csv":
        assert not any(line[0] in "=+@-" for line in written.decode().splitlines())
    else:
        assert b"<f" not in zipfile.ZipFile(io.BytesIO(written)).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ("a,1,x\nb,2,y\nTotal,3,", 2),
        ("a,1,4\nb,2,4\nMean,1.5,4", 2),
        ("a,1,4\nb,2,4\nAverage,7,4", 3),
        ("a,1,x\nb,2,y\nSum,3,z", 3),
        ("average,1,1\nhigh,1,1\naverage,2,2", 3),
        (",m,kWh/m2\na,1,2\nb,2,3", 2),
        ("base,none,auto\n1,1,2\n2,2,3", 3),
    ],
)
def test_only_true_rows_of_totals_and_units_are_left_out(tmp_path, rows, count):
    assert len(table(tmp_path, f"name,x,y\n{rows}").rows) == count


def test_a_typed_comma_does_not_change_a_workbooks_own_numbers(tmp_path):
    written = write_table(["name", "x"], [["a", 1.125], ["b", "2,5"]], ".xlsx")
    assert table(tmp_path, written, name="t.xlsx").numbers(1) == [1.125, 2.5]


def test_german_excel_csv(tmp_path):
    assert table(tmp_path, "name;x\nGrünfläche;1\nSüd;2\n", "cp1252").text(0) == ["Grünfläche", "Süd"]


def test_a_list_in_another_column_does_not_put_decimal_points_in_doubt(tmp_path):
    assert table(tmp_path, 'name,x,y,floors\na,1.125,0.5,"1,2"\n').numbers(1) == [1.125]
