"""The main job in the real window: DICOM and a table in, a model trained, and a prediction out."""

import time
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QWizard

from desktop_app.cli.commissioning.known_answers import Check
from desktop_app.cli.commissioning.phantom import AGE, CLOSED_FORMS, Phantom
from desktop_app.engine.errors import InputError
from desktop_app.gui.launch import application
from desktop_app.gui.manual import Manual
from desktop_app.gui.window import MainWindow
from desktop_app.gui.wizards.training import TrainingWizard
from desktop_app.report.model_figures import every_labels_figures
from desktop_app.report.model_pdf import model_report

PATIENCE_SECONDS = 300


def settle(window: MainWindow) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    QApplication.processEvents()
    while window.state.jobs.running:
        if time.monotonic() > deadline:
            raise InputError("The window", f"A job had not ended after {PATIENCE_SECONDS} s.")
        time.sleep(0.005)
        QApplication.processEvents()


def window_walk(phantom: Phantom) -> Iterator[Check]:
    # The user's own layout and recent files are left alone.
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(phantom.table.parent))
    application()
    window = MainWindow()
    window.show()
    try:
        yield from _walk(window, phantom)
    finally:
        window.state.jobs.shut_down()
        window.hide()


def _walk(window: MainWindow, phantom: Phantom) -> Iterator[Check]:
    window.open(phantom.dicom, phantom.table)
    settle(window)
    shown = [
        cell for row in window.case_panels.dvh.table.content.rows for cell in row if isinstance(cell, float)
    ]
    mean_gy = CLOSED_FORMS["Mean[Gy]"]
    nearest = min(shown, key=lambda cell: abs(cell - mean_gy), default=None)
    yield Check.near("Window: mean dose in the DVH table", mean_gy, nearest, 0.01)
    window.commands["Train model…"].trigger()
    settle(window)
    (wizard,) = window.findChildren(TrainingWizard)
    for _ in wizard.pageIds():
        wizard.button(QWizard.WizardButton.NextButton).click()
        settle(window)
    yield Check.near("Window: wizard pages passed with Next alone", 8, len(wizard.visitedIds()))
    wizard.button(QWizard.WizardButton.FinishButton).click()
    settle(window)
    window.state.prediction.type("age", f"{AGE:g}")
    settle(window)
    model = window.state.modelling.model.value
    assert model
    expected = 100 * model.risks(np.array([[mean_gy, AGE]])).item()
    found = window.prediction.answer.risk.text().rstrip("%")
    yield Check.near("Window: risk (%) from the case's dose", expected, float(found) if found else None, 0.1)
    model_report(every_labels_figures(model)).save(report := phantom.table.with_name("synthetic.pdf"))
    start = report.read_bytes()[:4].decode()
    yield Check("The model report is written", "%PDF", start, start == "%PDF")
    window.commands["Manual"].trigger()
    (manual,) = window.findChildren(Manual)
    title = manual.page.document().firstBlock().text()
    manual.close()
    yield Check("The manual opens", "Getting started", title, title == "Getting started")
