from dataclasses import astuple
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from desktop_app.engine.cohort import dates, numbers, table_file
from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.cohort.rules import Rule
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.cohort.variables import Record, describe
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


@given(st.lists(st.text("0123456789.,-+eE '", min_size=1, max_size=8), max_size=4, unique=True))
@settings(max_examples=1000)
def test_a_column_at_once_reads_as_cell_by_cell(texts):
    for mark in numbers.MARKS:
        one_by_one = {text: numbers.parse(text, mark) for text in texts}
        assert numbers.parse_all(texts, mark) == {t: n for t, n in one_by_one.items() if n is not None}
    assert numbers.words_among(texts) == [text for text in texts if not numbers.is_number(text)]


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", ".")])
def test_twenty_thousand_columns(read, separator, mark):
    values = np.random.default_rng(1).normal(7, 2, (3, 20_000)).round(6)
    rows = [[f"gene {number}" for number in range(20_000)], *values.astype(str).tolist()]
    table = read("\n".join(separator.join(cell.replace(".", mark) for cell in row) for row in rows))
    np.testing.assert_array_equal([each.values for each in describe(table).variables], values.T)


@pytest.mark.parametrize(
    "footer",
    [
        "Mean,3,\nSD,1,\nMax,4,\n",
        "* dose in Gy\n",
        "Source: registry\nTotal,4,\n",
        "Exported on 1 May,,\n---\n",
    ],
)
def test_summaries_and_notes_under_the_table_are_no_patients(read, footer):
    table = read(CLEAN + "011,,\n" + footer)
    assert table.ids("id") == ["007", "008", "009", "010", "011"]
    assert len(table.findings) == footer.count("\n")


@pytest.mark.parametrize("labels", ["Total Partial Total", "Partial Total Total", "Y Y N", "Ann Bo Max"])
def test_a_patient_is_not_taken_for_a_summary(read, labels):
    table = read("first,age\n" + "".join(f"{label},{age}\n" for age, label in enumerate(labels.split())))
    assert table.column("age").numbers().tolist() == [0, 1, 2]


def test_an_answer_is_that_number_and_proves_no_decimal_mark(read):
    answer = {"x": {">1": "1.125"}}
    assert read("a;x\n1;1.234\n2;>1\n", decimal=",", values=answer).column("x").numbers().tolist() == [
        1234,
        1.125,
    ]
    with pytest.raises(InputError, match="decimal mark or a thousands"):
        read("a;x\n1;1,234\n2;>1\n", values={"x": {">1": "1.5"}}).column("x").numbers()


def test_a_marked_column_is_the_id_or_holds_a_spreadsheets_days(read):
    table = read("id,Hosp #,day\n1,007,43538\n2,7,36526\n", types={"hosp #": "id", "day": "date"})
    assert table.ids(table.id_column()) == ["007", "7"]
    assert table.column("day").dates().tolist() == [date(2019, 3, 14), date(2000, 1, 1)]


def test_what_is_unclear_becomes_questions(read):
    text = "n;d;g;t\n1;01/02/2024;1,234;yes\n>50;03/04/2024;7;na\n3;;8;no\n>50;;9;no\n5;;1;no\n"
    assert [astuple(each) for each in describe(read(text)).questions] == [
        ("n", "number", ">50", 2, 3),
        ("d", "order", "01/02/2024", 2, 2),
        ("g", "decimal", "1,234", 1, 2),
        ("t", "category", "na", 1, 3),
    ]
    values = {"n": {">50": "50"}, "t": {"na": "na"}}
    answered = describe(read(text, dates="month-first", decimal=",", values=values))
    assert not answered.questions
    assert list(Record(answered.variables, 1)) == [50, "2024-03-04", 7, "na"]


def test_dates_among_many_marks_are_still_dates(read):
    days = [f"2020-01-{day:02}" for day in range(1, 13)] + ["na"] * 40
    (question,) = describe(
        read("id,died\n" + "".join(f"{n},{day}\n" for n, day in enumerate(days)))
    ).questions
    assert (question.topic, question.text, question.rows) == ("date", "na", 40)


@pytest.mark.parametrize(
    ("name", "rows", "id_column", "numeric", "texts", "dated", "unread"),
    [
        ("colon.csv", 1858, "id", 15, 2, 0, []),
        ("gbsg.csv", 686, "pid", 11, 1, 0, []),
        ("hypothyroidism_development.csv", 378, "StudyID", 268, 1, 0, []),
        ("hypothyroidism_external.csv", 49, "StudyID", 268, 1, 0, []),
        ("lung_stage3.csv", 548, "study_id", 23, 1, 0, []),
        ("lymphography.csv", 148, None, 19, 0, 0, []),
        ("osteoradionecrosis.csv", 1259, "ID", 46, 8, 0, []),
        ("radcure.xlsx", 3346, "patient_id", 6, 21, 7, ["Smoking PY"]),
        ("rotterdam.csv", 2982, "pid", 14, 2, 0, []),
        ("wisconsin.csv", 699, "ID", 10, 2, 0, []),
    ],
)
def test_published_tables(reference_data, name, rows, id_column, numeric, texts, dated, unread):
    table = read_table(reference_data / "tables" / name)
    variables = describe(table).variables
    kinds = [each.kind for each in variables]
    assert (len(table.rows), table.id_column()) == (rows, id_column)
    assert [kinds.count(kind) for kind in ("number", "text", "date")] == [numeric, texts, dated]
    assert [each.name for each in variables if not each.read] == unread


@pytest.mark.parametrize("word", ["µg", "≥ 2", "37 °C", "Größe", "Ærø", "naïve ±", "²", "Ñ"])
@pytest.mark.parametrize("encoding", ["utf_8", "cp1252"])
def test_one_accent_is_enough_to_tell_the_encoding(read, word, encoding):
    word = word.encode(encoding, "ignore").decode(encoding).strip()
    assert read(f"id,note\n1,{word}\n2,x\n", encoding).column("note").texts() == [word, "x"]
