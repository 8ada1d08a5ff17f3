"""The speed of a dose-surface map, and of the ensemble against its networks one after another.

python -m tests.benchmarks.spatial DATA
"""

import sys
from pathlib import Path
from time import perf_counter

import numpy as np

from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.learning.learners.ensemble import AT_ONCE, train_members
from desktop_app.engine.learning.scorers import with_constant
from desktop_app.engine.learning.wiring import wire
from desktop_app.engine.spatial.wall import unfold
from desktop_app.engine.workflows.dvh import load_case
from tests.maps import CELLS, HISTOGRAM, map_columns
from tests.monitoring import table_of, trained_on


def best(work, runs=3):
    seconds = []
    for _ in range(runs):
        start = perf_counter()
        work()
        seconds.append(perf_counter() - start)
    return min(seconds)


def maps(folder):
    loaded = load_case(scan([folder]).cases[0], names=["Rectum"])
    for centreline in (False, True):
        seconds = best(
            lambda on=centreline: loaded.dose.sample(unfold("", loaded.structures[0].solid, on).points_mm)
        )
        print(f"A real rectum, {'centreline' if centreline else 'axial'}: {1000 * seconds:.0f} ms")


def networks():
    columns, wiring, random = map_columns(330), wire(CELLS, False), np.random.default_rng(0)
    inputs = with_constant((np.transpose([columns[name] for name in CELLS]) - 30) / 10)
    given = (
        wiring,
        inputs,
        columns["event"],
        1.0 * (random.random((330, 250)) < 2 / 3),
        random.normal(0, 0.3, (len(wiring.fan_ins()), 250)),
    )
    together, alone = (
        best(lambda size=size: train_members(*given, size), runs) for size, runs in ((AT_ONCE, 2), (1, 1))
    )
    print(
        f"250 networks on 330 maps, one core: {together:.1f} s, "
        f"{alone / together:.1f}x as fast as one at a time"
    )
    for shuffled in (False, True):
        for combine in ("plain", "expert"):
            start, keys = (
                perf_counter(),
                {"predictors": ["Rectum map", "Rectum surface histogram"], "validation": {}},
            )
            found = trained_on(
                table_of(map_columns(330, shuffled=shuffled)),
                **keys,
                learner={"kind": "ensemble", "combine": combine},
            ).validation
            print(
                f"{combine}{', shuffled' * shuffled}: AUC {found.main:.2f}, histogram alone "
                f"{found.predictor_sets[0].estimate:.2f}, all in {perf_counter() - start:.0f} s"
            )
    alone = [
        trained_on(
            table_of(map_columns(330, seed)),
            predictors=list(HISTOGRAM),
            learner={"kind": "ensemble", "members": 32},
        ).validation.main.value
        for seed in range(20)
    ]
    print(
        f"The histogram alone, over 20 cohorts: AUC {np.mean(alone):.2f}, "
        f"from {min(alone):.2f} to {max(alone):.2f}"
    )


if __name__ == "__main__":
    maps(Path(sys.argv[1], "dicom", "eclipse_prostate"))
    networks()
