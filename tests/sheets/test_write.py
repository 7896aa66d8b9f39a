import csv
from pathlib import Path

import openpyxl
import pytest

from kbcheck.domain.errors import InputError, StorageError
from kbcheck.sheets import read_table, write_table

AWKWARD = [
    "=1+1",
    "'=1",
    "-5 days",
    "@home",
    'a "b", c;\nd',
    "\x1b[31mred",
    "007",
    "<r>a & b</r>",
    "_x0041_",
    "休暇 🙂",
]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".json", ".jsonl"])
def test_what_is_written_is_read_back(suffix):
    path = Path("new", f"table{suffix}")
    write_table(path, ["Question", "Label", "Alternatives"], [(text, False, ("a|b", "c")) for text in AWKWARD])
    rows = read_table(path, ["question", "label", "alternatives"])
    assert [row.text("question") for row in rows] == AWKWARD
    assert {(row.flag("label"), row.texts("alternatives")) for row in rows} == {(False, ("a|b", "c"))}


def test_csv_holds_no_formula_and_nothing_unstorable():
    write_table(Path("t.csv"), ["a", "b", "c", "d"], [("=1+1", "＝1", -5, "\0\ud800")])
    _, row = csv.reader(Path("t.csv").read_text("utf-8-sig").splitlines())
    assert row == ["'=1+1", "'＝1", "-5", "\ufffd\ufffd"]


def test_a_sheet_is_ready_to_work_in():
    rows = [("=1+1", None, 66), ("x" * 40_000, "keep", 0)]
    write_table(Path("t.xlsx"), ["Text", "Review", "Score"], rows, choices={"Review": ["keep", "drop"]})
    sheet = openpyxl.load_workbook("t.xlsx").active
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:C3")
    assert (sheet["A2"].data_type, sheet["C2"].value) == ("s", 66)
    assert len(sheet["A3"].value) == 32_767
    assert sheet["A3"].value.endswith("too long for a cell]")
    assert sheet.data_validations.dataValidation[0].formula1 == '"keep,drop"'


def test_a_bad_target_is_explained():
    with pytest.raises(InputError, match=r"End it with \.xlsx"):
        write_table(Path("t.pdf"), ["a"], [])
    Path("t.csv").mkdir()
    with pytest.raises(StorageError, match="Can't write"):
        write_table(Path("t.csv"), ["a"], [])
    assert not Path(".t.csv.part").exists()
