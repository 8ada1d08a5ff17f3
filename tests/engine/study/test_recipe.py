import pytest

from desktop_app.engine.errors import InputError
from desktop_app.engine.study.recipe import read_recipe, write_recipe

RECIPE = """\
table = "cohort.csv"
id = "patient"
predictors = ["age", "Mandible D30%[Gy]", "stage", "volume"]
threshold = 0.2
categorical = ["stage"]
log = ["volume"]

[outcome]
column = "grade"
positive = ">= 2"
time = "years"
horizon = 2
harmful = true

[learner]
kind = "svm"
kernel = "rbf"
C = 1.0
gamma = 0.25

[selection]
kind = "filter"
keep = 8

[sigma]
age = 1.0
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "recipe.toml").write_text(text, encoding)
    return read_recipe(tmp_path / "recipe.toml")


def test_a_recipe_survives_its_file_and_moves_with_its_table(tmp_path):
    recipe = read(tmp_path, RECIPE)
    assert (recipe.table, recipe.learner[0].gamma) == (str(tmp_path / "cohort.csv"), 0.25)
    write_recipe(recipe, tmp_path / "again.toml")
    assert read_recipe(tmp_path / "again.toml") == recipe
    assert 'table = "cohort.csv"' in (tmp_path / "again.toml").read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_recipe_as_notepad_saves_it(tmp_path, encoding):
    text = RECIPE.replace('"age"', '"âge"').replace("age =", '"âge" =')
    assert read(tmp_path, text.replace("\n", "\r\n"), encoding) == read(tmp_path, text)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("threshold", "treshold", "Did you mean 'threshold'"),
        ("horizon = 2", "horizn = 2", "Did you mean 'horizon'"),
        ("horizon = 2", "", "'time' and 'horizon' go together"),
        ("gamma", "gama", "Did you mean 'gamma'"),
        ('"svm"', '"svn"', "must be one of"),
        ('"rbf"', '"linear"', "has no 'gamma'"),
        ("C = 1.0", "C = -1", "greater than 0"),
        ("age = 1.0", "aeg = 1.0", "not one of the predictors"),
        ("age = 1.0", "age = nan", "finite"),
        ('"stage", "volume"]', '"stage", "volume", "AGE"]', "listed twice"),
        ('">= 2"', '">= two"', "not a rule"),
        ("0.2\n", "0,2\n", "not valid TOML"),
        ("0.2\n", "[" * 5000 + "\n", "not valid TOML"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, RECIPE.replace(old, new))
