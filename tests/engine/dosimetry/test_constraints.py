import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.engine.dosimetry.constraints import (
    Constraint,
    ConstraintSet,
    Relation,
    read_constraints,
    save_constraints,
)
from desktop_app.engine.errors import InputError
from tests.engine.dicom.phantoms import dvhs, trio

TEXT = '[[constraints]]\nstructure = "Œsophage"\nmetric = "Mean[Gy]"\nrelation = "<"\nlimit = 34\n'


def test_pass_fail_and_margin(tmp_path):
    expected = {
        ("Box", "Max[Gy]", "<", 50): (True, 1.5),
        ("box", "Max[cGy]", "<=", 4800): (False, -50),
        ("Box", "Min[Gy]", ">", 40): (False, -1.5),
        ("Box", "V30Gy[%]", ">=", 100): (True, 0),
        ("Box", "V30Gy[%]", ">", 100): (False, 0),
        ("Box", "Mean[Gy]", "<=", 43.5): (True, 0),
        ("Box", "D700cc[Gy]", "<", 99): (None, None),
        ("Heart", "Mean[Gy]", "<", 99): (None, None),
    }
    rules = tuple(Constraint(name, metric, Relation(sign), limit) for name, metric, sign, limit in expected)
    checks = dvhs(tmp_path, trio()).check(ConstraintSet("Set", rules))
    assert [one.passed for one in checks] == [passed for passed, _ in expected.values()]
    assert [one.margin for one in checks] == pytest.approx(
        [margin for _, margin in expected.values()], abs=0.01
    )


@given(st.text(), st.sampled_from(Relation), st.floats(allow_nan=False, allow_infinity=False))
def test_a_saved_set_reads_back(tmp_path_factory, name, relation, limit):
    path = tmp_path_factory.getbasetemp() / "set.toml"
    constraints = ConstraintSet(name, (Constraint(name, "V65Gy[%] EQD2(3)", relation, limit),))
    save_constraints(path, constraints)
    assert read_constraints(path) == constraints


@pytest.mark.parametrize("data", [TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig")])
def test_as_editors_save_it(tmp_path, data):
    (tmp_path / "Lung.toml").write_bytes(data)
    expected = ConstraintSet("Lung", (Constraint("Œsophage", "Mean[Gy]", Relation.BELOW, 34),))
    assert read_constraints(tmp_path / "Lung.toml") == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TEXT.encode("cp1252"), "UTF-8"),
        (TEXT.encode("utf-16"), "UTF-8"),
        (TEXT.replace("34", "34,5").encode(), "line 5"),
        (TEXT.replace("34", "true").encode(), "constraints 1 limit"),
        (TEXT.replace("34", "nan").encode(), "must be a number"),
        (TEXT.replace('"<"', '"="').encode(), "constraints 1 relation"),
        (TEXT.replace("Mean[Gy]", "Dmean").encode(), "not a DVH metric"),
        ((TEXT + 'unit = "cGy"').encode(), "constraints 1 unit"),
        (b"", "constraints"),
        (b"#" * 1_000_001, "at most"),
    ],
    ids=range(10),
)
def test_a_fault_is_named_with_the_file(tmp_path, data, cause):
    (tmp_path / "set.toml").write_bytes(data)
    with pytest.raises(InputError, match=cause) as refusal:
        read_constraints(tmp_path / "set.toml")
    assert "set.toml" in refusal.value.finding.subject
