from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from desktop_app.engine.cohort import dates, numbers, table_file
from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.cohort.rules import Rule
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.errors import InputError

CLEAN = "id,dose,côté\n007,1.5,gauche é\n008,1234.25,droit\n009,,Droit \n010,-3,droit\n"


@pytest.fixture
def read(tmp_path):
    def saved(text, encoding="utf-8", name="t.csv", **reading):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_table(tmp_path / name, Reading(**reading))

    return saved


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN, "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", ";").replace(".", ","), "cp1252"),
        (CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"), "utf-8"),
        (CLEAN.replace("1234.25", '"1,234.25"'), "utf-8"),
        ("sep=|\n" + CLEAN.replace(",", "|"), "utf-8"),
        ("Cohort of 2020,,\nExported, today\n\n" + CLEAN + ",,\n\nTotal,1232.75,\n", "utf-8"),
        (CLEAN.replace("\n", ",\n").replace("dose", " DOSE ").replace("009,,", "009,NA,"), "utf-8"),
        (CLEAN.replace("008", "\n,,\nid,dose,côté\n008").replace("-", "−"), "utf-8"),
    ],
)
def test_everyday_ways_of_saving_read_alike(read, text, encoding):
    table = read(text, encoding)
    assert table.ids(table.id_column()) == ["007", "008", "009", "010"]
    np.testing.assert_array_equal(table.column("dose").numbers(), [1.5, 1234.25, np.nan, -3])
    assert table.column("Côté").categories() == ["gauche é", "droit", "droit", "droit"]


def test_a_workbook_is_read_from_its_largest_sheet(tmp_path):
    with Workbook(tmp_path / "t.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Synthetic")
        sheet = book.add_worksheet("Data")
        rows = [["Title"], ["id", "dose", "seen"], [7, 1.234, date(2020, 2, 1)], ["008", "2,5", "2021-03-04"]]
        for at, row in enumerate(rows):
            sheet.write_row(at + 1, 1, row)
    table = read_table(tmp_path / "t.xlsx")
    assert (table.ids("id"), table.lines) == (["7", "008"], [4, 5])
    assert list(table.column("dose").numbers()) == [1.234, 2.5]
    assert table.column("seen").dates().tolist() == [date(2020, 2, 1), date(2021, 3, 4)]
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        read_table(tmp_path / "t.xlsx", Reading(sheet="Date"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,x\n", "no rows"),
        ("a,x\n1,2\n1,2,5\n3,4\n", "Line 3 has 3 values"),
        ('a,x\n1,"2\n3,4\n', "Line 2 cannot be read"),
        ("a,x\n1,2\n2,>50\n3,na\n4,5\n", r"'>50', 'na' \(first on line 3\)"),
        ("a,x\n1,2\n2,inf\n3,1e999\n4,5\n", "'inf', '1e999'"),
        ("a;x\n1;1,234\n2;7\n", "decimal mark or a thousands"),
        ("a;x\n1,5;1.234\n2;7.000\n", "decimal mark or a thousands"),
        ("x,X\n1,2\n", "both named"),
        ("a,xx\n1,2\n", "Did you mean 'xx'"),
        ("a,x\n\0\0\1,2\n", "not text"),
    ],
)
def test_what_cannot_be_read_one_way_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text).column("x").numbers()


def test_the_users_answers_are_followed(read):
    table = read("a;x\n1;1,234\n2;>50\n3;NA \n4;na\n", decimal=",", values={"X": {"> 50": "50", "na": ""}})
    np.testing.assert_array_equal(table.column("x").numbers(), [1.234, 50, np.nan, np.nan])


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(table_file, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        read(CLEAN)


@given(
    st.decimals(-(10**8), 10**8, places=2), st.sampled_from([(".", ","), (",", "."), (",", " "), (".", "'")])
)
def test_grouped_numbers_read_back(number, marks):
    assert numbers.typed(f"{number:,}".translate(str.maketrans(".,", "".join(marks)))) == float(number)


@given(
    st.dates(date(1950, 1, 1), date(2025, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%d", "%Y%m%d", "%d.%m.%y", "%d-%b-%Y", "%B %d, %Y", "%d/%m/%Y 10:30", "%Y/%m/%d"]
    ),
)
def test_dates_read_back(day, form):
    assert dates.parse(day.strftime(form), "day-first") == day


def test_dates_that_read_two_ways_are_never_guessed(read):
    text = "a,d\n1,01/02/2024\n2,03/04/2024\n"
    with pytest.raises(InputError, match="day or the month first"):
        read(text).column("d").dates()
    assert read(text, dates="month-first").column("d").dates()[0] == date(2024, 1, 2)
    assert read(text + "3,25/04/2024\n").column("d").dates()[0] == date(2024, 2, 1)
    with pytest.raises(InputError, match="cannot be read as a date"):
        read(text + "3,25/04/2024\n4,04/25/2024\n").column("d").dates()


@pytest.mark.parametrize(
    ("column", "rule", "expected"),
    [
        ("g", ">= 2", [0, 1, np.nan, 1]),
        ("g", "≥2,5", [0, 0, np.nan, 1]),
        ("g", "2", [0, 1, np.nan, 0]),
        ("t", "== 'Malignant'", [1, 0, 1, np.nan]),
        ("t", "!= benign", [1, 0, 1, np.nan]),
    ],
)
def test_rules(read, column, rule, expected):
    table = read("g,t\n1,malignant\n2.0,benign\n,MALIGNANT\n3,\n")
    np.testing.assert_array_equal(Rule.parse(rule).apply(table.column(column)), expected)


def test_a_rule_is_never_code():
    with pytest.raises(ValueError, match="not a rule"):
        Rule.parse("> len('a')")
