import json
import zipfile
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.engine.errors import InputError
from desktop_app.engine.study.model_file import read_model, write_model
from tests.recipes import synthetic_columns, trained

ROW = np.full((1, 2), 50.0)


@pytest.fixture(scope="module", params=[{"C": 1}, {"kind": "tree", "depth": 2}], ids=["logistic", "tree"])
def saved(request, tmp_path_factory):
    columns = synthetic_columns(60, 2) | {"treated": ["2031-07-19"] * 60}
    model = trained(tmp_path_factory.mktemp("private"), columns, learner=request.param, date="treated")
    write_model(model, file := BytesIO())
    return file.getvalue()


def members(content):
    with zipfile.ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def opened(named):
    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        for name, content in named.items():
            archive.writestr(name, content)
    return read_model(file, "model")


def npy(array):
    np.save(file := BytesIO(), array)
    return file.getvalue()


def test_it_holds_no_ids_dates_or_folders(saved):
    whole = b"".join(members(saved).values())
    assert not any(secret in whole for secret in (b"S00", b"2031-07", b"private"))


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_damage_is_refused_or_changes_nothing(saved, share, truncated):
    at = int(share * len(saved))
    damaged = saved[:at] + (b"" if truncated else bytes([saved[at] ^ 0x55]) + saved[at + 1 :])
    try:
        found = read_model(BytesIO(damaged), "model").risks(ROW)
    except InputError as problem:
        assert "model" in str(problem)
    else:
        assert found == read_model(BytesIO(saved), "model").risks(ROW)


def test_an_array_of_objects_is_never_unpickled(saved, tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    with pytest.raises(InputError, match="damaged"):
        opened(members(saved) | {"arrays/0.npy": npy(np.array([Marker()]))})
    assert not (tmp_path / "ran").exists()


def test_any_array_of_another_shape_is_refused(saved):
    named = members(saved)
    for name in set(named) - {"model.json"}:
        array = np.load(BytesIO(named[name]))
        with pytest.raises(InputError, match="damaged"):
            opened(named | {name: npy(np.concatenate([array, array]))})


def test_a_newer_format_is_refused(saved):
    named = members(saved)
    document = json.loads(named["model.json"]) | {"format": 99}
    with pytest.raises(InputError, match="newer version"):
        opened(named | {"model.json": json.dumps(document)})
