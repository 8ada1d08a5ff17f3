"""Draws the manual's pictures from the synthetic demo, in the real window."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QWizard

from desktop_app.cli.commissioning.window_walk import settle
from desktop_app.gui.launch import application
from desktop_app.gui.window import MainWindow
from desktop_app.gui.wizards.training import TrainingWizard

DOCS = Path(__file__).parents[1] / "docs"


def draw(window):
    def save(name, widget):
        for _ in range(5):
            settle(window)
            time.sleep(0.05)
            QApplication.processEvents()
        assert widget.grab().save(str(DOCS / f"{name}.png"))

    window.show()
    window.open_demo()
    save("demo", window)
    window.docks.reveal("Surface map")
    save("surface", window)
    window.commands["Train again from its recipe…"].trigger()
    settle(window)
    (wizard,) = window.findChildren(TrainingWizard)
    while wizard.currentPage() is not wizard.results:
        page = wizard.currentPage()
        wizard.button(QWizard.WizardButton.NextButton).click()
        settle(window)
        assert wizard.currentPage() is not page, page.problem.text()
    save("training", wizard)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ.update(XDG_CACHE_HOME=folder, XDG_DATA_HOME=folder)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        application()
        draw(main := MainWindow())
        main.close()
