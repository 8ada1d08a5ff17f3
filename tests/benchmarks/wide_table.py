"""Times reading a synthetic table of gene expression or SNPs, at 2,000 and at 20,000 columns.

Run `python -m tests.benchmarks.wide_table`.
"""

import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.cohort.variables import describe

PATIENTS = 300


def write_table(path, columns, kind):
    random = np.random.default_rng(1)
    with path.open("w") as file:
        file.write(";".join(["patient", "event", *(f"g{number}" for number in range(columns))]) + "\n")
        for number in range(PATIENTS):
            if kind == "SNPs":
                cells = ";".join(random.choice(["AA", "AG", "GG"], columns).tolist())
            else:
                cells = ";".join(f"{value:.5f}" for value in random.normal(7, 2, columns).tolist())
            cells = cells.replace(".", ",") if "commas" in kind else cells
            file.write(f"SYNTH-{number:03};{number % 2};{cells}\n")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        path = Path(folder, "synthetic.csv")
        for kind in ("SNPs", "expression", "expression with decimal commas"):
            totals = []
            for columns in (2_000, 20_000):
                write_table(path, columns, kind)
                start = time.process_time()
                table = read_table(path)
                read = time.process_time() - start
                describe(table)
                totals.append(time.process_time() - start)
                del table
            print(
                f"{kind}, {PATIENTS} x {columns:,}: read in {read:.1f} s of CPU, every column typed by "
                f"{totals[1]:.1f} s; {totals[1] / totals[0]:.1f} times the time of a tenth of the columns"
            )
    print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
