import numpy as np
import pytest

from desktop_app.engine.errors import InputError
from desktop_app.engine.workflows.train import train_from_files
from tests.recipes import recipe_for, synthetic_columns


def said(folder, first):
    columns = synthetic_columns(60, 2)
    columns["x0"] = np.array([first, *np.linspace(40, 80, 59)])
    findings = train_from_files(recipe_for(folder, columns)).model.findings
    return [each.subject.strip("'") for each in findings if "far from" in each.cause]


def test_a_code_for_a_missing_value_is_pointed_out(tmp_path):
    assert [said(tmp_path, first) for first in (18, 999, -999)] == [[], ["x0 = 999"], ["x0 = -999"]]


def test_a_value_that_the_arithmetic_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"1e\+30"):
        said(tmp_path, 1e30)
