"""Each job through the real window, on synthetic inputs of the usual size and ten times it.

Run `xvfb-run -a python -m tests.benchmarks.window FOLDER`. The first run writes the inputs there.
"""

import sys
from multiprocessing import Pool
from pathlib import Path
from time import perf_counter

import numpy as np
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QWizard

from desktop_app.gui.launch import application
from desktop_app.gui.window import MainWindow
from desktop_app.gui.wizards.training import TrainingWizard
from tests.benchmarks.study import write
from tests.benchmarks.viewer import run_until
from tests.benchmarks.wide_table import write_table as write_wide
from tests.cohorts import write_table
from tests.commands import run


def write_inputs(folder, count):
    with Pool() as pool:
        pool.starmap(write, [(folder / "dicom", number) for number in range(count)])
    random = np.random.default_rng(0)
    columns = {f"x{at}": random.normal(size=count).round(3) for at in range(8)}
    events = 1 * (random.logistic(size=count) < columns["x0"] - 1)
    ids = [f"{number:05}" for number in range(count)]
    table = write_table(folder / "table.csv", {"patient": ids, **columns, "event": events})
    assert run("import", folder / "s.isostudy", folder / "dicom", table).exit_code == 0
    write_wide(folder / "wide.csv", 10 * count, "expression")


def jobs(window, folder):
    """Each is a name and what the user does."""

    def wizard():
        return [each for each in window.findChildren(TrainingWizard) if each.isVisible()][-1]

    def train(choose):
        yield "Opening the wizard", window.commands["Train model…"].trigger
        own = wizard()
        while (page := own.currentPage()) is not own.results:
            if page is own.predictors:
                yield "Adding predictors", lambda: choose(own.predictors)
            yield f"Leaving {page.title()}", own.button(QWizard.WizardButton.NextButton).click
            assert own.currentPage() is not page, page.problem.text()
        yield "Finish", own.button(QWizard.WizardButton.FinishButton).click

    def with_dose(page):
        page.suggest.click()
        page.structure.setCurrentText("Rectum")
        page.add_metric.click()

    yield "Opening the study", lambda: window.open(folder / "s.isostudy")
    centre = window.cohort.centre
    for name, page in centre.pages.items():
        yield f"Cohort tab {name}", lambda page=page: centre.tabs.setCurrentWidget(page)
    centre.tabs.setCurrentIndex(0)
    yield from train(with_dose)
    for patient in ("00007", "00008"):
        yield "Another patient's prediction", lambda own=patient: window.state.patient.select_patient(own)
    yield "Closing the study", window.state.study.close
    yield "Opening the wide table", lambda: window.open(folder / "wide.csv")
    yield "Opening the wizard on it", window.commands["Train model…"].trigger
    for _ in range(2):
        yield "Next", wizard().button(QWizard.WizardButton.NextButton).click
    yield "Adding every column", wizard().predictors.suggest.click
    yield "Cancel", wizard().reject


def main(root):
    for count in (200, 2000):
        if not (root / str(count)).exists():
            write_inputs(root / str(count), count)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(root))
    application()
    for count in (200, 2000):
        print(f"{count:,} patients, and a table of {10 * count:,} columns")
        window = MainWindow()
        window.show()
        run_until(lambda: True)
        for name, action in jobs(window, root / str(count)):
            start = perf_counter()
            QTimer.singleShot(0, action)
            stall_ms = max(run_until(lambda own=window: not own.state.jobs.running) for _ in range(4))
            print(f"  {name:32}{perf_counter() - start:6.2f} s, longest stall {stall_ms:5.0f} ms", flush=True)
        window.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
