"""The speed of exact votes, against refitting every world with scikit-learn. All cohorts are synthetic.

Run it from the project's folder: python -m tests.benchmarks.votes [logistic] [svm] [wide] [forest] [large]
"""

import os
import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np

from desktop_app.engine.drift.population import population_votes
from desktop_app.engine.drift.question import Question
from desktop_app.engine.drift.records import RecordWorlds
from desktop_app.engine.drift.worlds import Block
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.learners.svm import Svm
from desktop_app.engine.learning.learners.trees import Forest
from tests.engine.drift.reference import fit_plain, problem


def timed(work, *arguments, **options):
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def start(learner, rows, size, patients, kind="plain"):
    case = problem(kind, rows, size, size, 0.1, seed=11, patients=patients)
    fit = fit_plain(case.cohort, learner)
    return case, fit, RecordWorlds(case.cohort, [fit], case.box)


def refitting_s(case, learner):
    """At scikit-learn's default tolerances, scaled up from a sample of worlds."""
    sample = Block.sample(len(case.cohort), case.box.size, 300)
    alone = replace(case, patients=case.patients[:1])
    seconds = timed(alone.refit, learner, sample.rows, sample.corners, tight=False)[1]
    return seconds / len(sample) * len(case.cohort) * 2**case.box.size


def exact(learner, patients, rows=300, size=10, kind="plain"):
    case, fit, worlds = start(learner, rows, size, patients, kind)
    reference = refitting_s(case, learner)
    votes, batch = timed(
        worlds.votes, case.patients, [Question(0, float(np.median(fit.score(case.patients))))] * patients
    )
    tested = case.patients[:5]
    alone = [
        timed(worlds.votes, row[None], [Question(0, own)])
        for row, own in zip(tested, fit.score(tested), strict=True)
    ]
    hardest = max(seconds for _, seconds in alone)
    methods = {each.method for each in votes} | {found[0].method for found, _ in alone}
    print(
        f"{learner.describe()}, {kind}, n {rows}, S {size}: {'/'.join(methods)}. "
        f"Refitting {reference:,.0f} s. "
        f"{patients} patients from cold {batch:.2f} s, {reference * patients / batch:,.0f}x each. "
        f"One on the threshold, warm, {hardest:.3f} s, {reference / hardest:,.0f}x."
    )


def logistic():
    exact(Logistic(C=1), 100)
    exact(Logistic(C=100), 100, kind="separable")


def svm():
    exact(Svm(C=1, gamma=0.1), 10)
    exact(Svm(C=3, gamma=0.01), 10)


def large():
    exact(Logistic(C=1), 100, rows=3000)
    exact(Svm(C=1, gamma=0.25), 100, rows=3000, size=2)


def wide():
    case, fit, worlds = start(Logistic(C=1), 2000, 30, 400)
    question = [Question(0, fit.calibration.cutoff(case.cohort.event_rate))]
    tracemalloc.start()
    answers = [timed(worlds.votes, row[None], question) for row in case.patients]
    peak_mb = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    proved = [votes.method == "exact" for (votes,), _ in answers]
    split = [votes.low < question[0].cutoff <= votes.high for (votes,), _ in answers]
    seconds = np.array([taken for _, taken in answers])
    print(
        f"Logistic, n 2,000, S 30, 400 patients: unanimity proved for {sum(proved)}, "
        f"dissent found for {sum(split)}, "
        f"{np.mean(np.logical_or(proved, split) & (seconds < 1)):.1%} within 1 s. First {seconds[0]:.2f} s, "
        f"median {np.median(seconds):.3f} s, {peak_mb:.0f} MB of arrays."
    )


def forest():
    case, fit, worlds = start(Forest(trees=500, leaf=3), 300, 12, 2)
    question = Question(0, case.cohort.event_rate)
    first, second = (timed(population_votes, [fit], case.box, row, question)[1] for row in case.patients)
    preview = timed(worlds.votes, case.patients, [question] * 2, sample=16)[1]
    print(
        f"Forest of 500, S 12: population verdict {first:.2f} s at first, then {second:.2f} s. "
        f"First 16 record worlds {preview:.1f} s."
    )


if __name__ == "__main__":
    print(f"{os.cpu_count()} cores")
    for part in sys.argv[1:] or ["logistic", "svm", "wide", "forest"]:
        {each.__name__: each for each in (logistic, svm, wide, forest, large)}[part]()
