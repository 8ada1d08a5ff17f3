import zipfile

import pytest

from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.errors import InputError
from desktop_app.report.spreadsheet import save_rows

NAMES = ["=1+1", "{=1+1}", "+1", "@x", "<b>x", "<r>x</r>", "'; DROP", "007", "mailto:x"]


def test_text_stays_text_in_a_workbook(tmp_path):
    save_rows(tmp_path / "t.xlsx", [["name", "n"], *([name, 1.5] for name in NAMES)])
    assert read_table(tmp_path / "t.xlsx").column("name").texts() == NAMES
    with zipfile.ZipFile(tmp_path / "t.xlsx") as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")


def test_a_csv_file_holds_no_formula(tmp_path):
    save_rows(tmp_path / "t.csv", [["=a", " @b", "c"], [-1.5, float("nan"), None]])
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == "'=a,' @b,c\n-1.5,,\n"


@pytest.mark.parametrize("row", [[1.0] * 16_385, ["x" * 32_768]])
def test_what_a_workbook_cannot_hold_is_refused_and_not_cut_off(tmp_path, row):
    with pytest.raises(InputError, match="Export it as CSV"):
        save_rows(tmp_path / "t.xlsx", [row])
    assert not list(tmp_path.iterdir())
