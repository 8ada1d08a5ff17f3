from functools import cache

import numpy as np
import pytest

from desktop_app.engine.advice.pathway import Hypothesis, Pathway, read_pathway, write_pathway
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.errors import InputError
from desktop_app.engine.study.model_file import save_model
from desktop_app.engine.workflows.diagnosis import Tag, open_pathway, walk
from desktop_app.engine.workflows.patients import Patient
from tests.benchmarks.advice import wisconsin_pathway
from tests.commands import printed
from tests.monitoring import table_of, trained_on


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each of a, b, c and d tells its own outcome, with a risk of one half at 0."""
    folder, random = tmp_path_factory.mktemp("pathway"), np.random.default_rng(0)
    for name in "abcd":
        values = random.normal(size=300)
        table = table_of(
            {name: values, "age": [50] * 300, "event": 1 * (random.logistic(size=300) < 3 * values)}
        )
        keys = {"predictors": [name], "threshold": 0.5, "sigma": {name: 0.2}}
        save_model(trained_on(table, **keys, eligibility=["age >= 18"] * (name == "d")), folder / name)
    save_model(trained_on(table, predictors=["d"]), folder / "no threshold")
    stated = [("Mild", 1, "a", "b"), ("Grave", 9, "c", "d")]
    hypotheses = [
        Hypothesis(name=n, severity=s, screen=str(folder / one), confirm=str(folder / two))
        for n, s, one, two in stated
    ]
    write_pathway(Pathway(name="Test", hypothesis=hypotheses), folder / "p.toml")
    return folder


def walked(folder, strategy=Strategy.CAUTIOUS, unavailable=(), **values):
    predict = cache(lambda stage: stage.predict([Patient("", values)])[0])
    found = walk(open_pathway(read_pathway(folder / "p.toml")), predict, strategy, unavailable)
    return found.needs, {line.hypothesis.name: line.tag for line in found.lines}


def test_only_the_next_steps_values_are_asked_and_the_graver_comes_first(folder):
    known = {}
    for needs, answers in [(("age",), [40]), (("a", "c"), [2, 0.6]), (("d",), [-2]), (("b",), [2])]:
        assert set(walked(folder, **known)[0]) == set(needs)
        known |= dict(zip(needs, answers, strict=True))
    needs, tags = walked(folder, **known)
    assert (needs, list(tags.items())) == ((), [("Grave", Tag.DISCARDED), ("Mild", Tag.POSSIBLE)])


def test_what_is_unknown_or_has_no_model_is_never_discarded(folder):
    assert walked(folder, age=10, a=-2) == ((), {"Mild": Tag.DISCARDED, "Grave": Tag.INELIGIBLE})
    assert walked(folder, unavailable=["d"], age=40, a=-2, c=2) == (
        (),
        {"Mild": Tag.DISCARDED, "Grave": Tag.UNTESTED},
    )
    assert walked(folder, age=40, a=-2, c=2, d=-900) == (
        ("d",),
        {"Mild": Tag.DISCARDED, "Grave": Tag.UNTESTED},
    )


@pytest.mark.parametrize(
    ("strategy", "tag"),
    [(Strategy.CAUTIOUS, Tag.UNDECIDED), (Strategy.ASYMMETRIC, Tag.POSSIBLE), (Strategy.VOTE, Tag.DISCARDED)],
)
def test_a_split_call_discards_only_under_the_vote(folder, strategy, tag):
    assert walked(folder, strategy, age=10, a=2, b=-0.25)[1]["Mild"] is tag


def test_a_model_with_no_threshold_cannot_rule_out(folder):
    own = Hypothesis(name="A", severity=1, screen=str(folder / "a"), confirm=str(folder / "no threshold"))
    with pytest.raises(InputError, match="states no threshold"):
        open_pathway(Pathway(name="Test", hypothesis=[own]))


def test_the_command_walks_each_row(folder):
    (folder / "t.csv").write_text("id,a,b,c\n1,2,2,-2\n2,-2,,2\n")
    first, second = printed("pathway", folder / "p.toml", folder / "t.csv", "--set", "age=40")
    assert {each["name"]: each["tag"] for each in first["hypotheses"]} == {
        "Mild": "possible",
        "Grave": "discarded",
    }
    assert (first["next"], second["next"]) == ([], ["d"])


def test_wisconsin_from_90_patients(reference_data, tmp_path):
    found = wisconsin_pathway(reference_data / "tables" / "wisconsin.csv", tmp_path, seed=0)
    assert found["patients"] == 609 and found["wrong"] < 0.1 and found["open"] < 0.25
