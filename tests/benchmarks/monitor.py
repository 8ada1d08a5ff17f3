"""The monitor's false alarms on random splits of public tables, its power, and the time of drift work.

python -m tests.benchmarks.monitor [SPLITS]
"""

import os
import sys
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows import train as training
from desktop_app.engine.workflows.monitor import monitor
from tests.monitoring import LUNG, THYROID, synthetic_table, trained_on
from tests.recipes import ORN, ORN_14

TABLES = Path(os.environ.get("ISODRIFT_REFERENCE_DATA", "../shared/data"), "tables")
WISCONSIN = {
    "predictors": [f"V{at}" for at in range(1, 10)],
    "outcome": {"column": "class", "positive": "== malignant"},
}
SPLITS = (
    ("lung_stage3.csv", LUNG, 274),
    ("lung_stage3.csv", LUNG, 30),
    ("hypothyroidism_development.csv", THYROID, 130),
    ("wisconsin.csv", WISCONSIN, 300),
)


def false_alarms(splits):
    for name, recipe, later in SPLITS:
        table, alarms = read_table(TABLES / name), []
        for seed in range(splits):
            order = np.random.default_rng(seed).permutation(len(table.rows))
            model = trained_on(table.only(sorted(order[later:])), **recipe | {"date": None})
            found = monitor(model, table.only(sorted(order[:later])))
            alarms.append((found.drifted, found.slipped, bool(found.labels)))
        total, slipped, tested = np.sum(alarms, axis=0)
        print(
            f"{name}, {later} later: {total} alarms in {splits} splits; {slipped} of {tested} on performance"
        )


def power(runs):
    model = [trained_on(synthetic_table(300, 10, seed)) for seed in range(runs)]
    for shift in (0.2, 0.3, 0.5):
        later = (
            synthetic_table(200, 10, 1000 + seed, x1=lambda x, by=shift: x + 2 * by) for seed in range(runs)
        )
        named = sum(monitor(*pair).predictors[1].drifted for pair in zip(model, later, strict=True))
        print(
            f"Synthetic, 300 against 200, one of 10 predictors moved {shift} SD: named in {named} of {runs}"
        )


def times():
    table, spent, with_drift = read_table(TABLES / "osteoradionecrosis.csv"), [], training.with_drift

    def timed(*given):
        start = time.process_time()
        found = with_drift(*given)
        spent.append(time.process_time() - start)
        return found

    start = time.process_time()
    with patch.object(training, "with_drift", timed):
        model = training.train(make_recipe(ORN | {"table": "orn", "predictors": ORN_14}), table).model
    whole = time.process_time() - start
    print(f"Training: {whole:.2f} s of CPU, of which drift {spent[0]:.2f} s ({spent[0] / whole:.0%})")
    age, number = table.header.index("Age"), table.header.index("ID")
    for copies in (1, 10):
        rows = [list(row) for _ in range(copies) for row in table.rows]
        for at, row in enumerate(rows):
            row[number], row[age] = str(at), float(row[age]) + 0.5
        later = replace(table, rows=rows, lines=range(2, len(rows) + 2))
        start = time.process_time()
        monitor(model, later)
        seconds = time.process_time() - start
        tracemalloc.start()
        monitor(model, later)
        print(
            f"Monitor, {len(rows):,} rows: {seconds:.2f} s of CPU, "
            f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
        )
        tracemalloc.stop()


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    false_alarms(count)
    power(count // 2)
    times()
    print(f"Load average: {os.getloadavg()[0]:.1f}")
