import gc

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from desktop_app.gui.theme import apply_theme
from desktop_app.gui.widgets.dialogs import settings
from desktop_app.gui.window import MainWindow


@pytest.fixture
def window(qtbot, qapp):
    settings().clear()
    apply_theme(qapp)
    # As in the product, only the window's thread collects garbage, which may hold widgets.
    gc.disable()
    main = MainWindow()
    qtbot.addWidget(main)
    main.show()
    qtbot.waitExposed(main)
    yield main
    main.state.jobs.shut_down()
    main.state.study.shut_down()
    gc.enable()


@pytest.fixture
def settle(qtbot, window):
    """Wait until no job is running."""
    return lambda: qtbot.waitUntil(lambda: not window.state.jobs.running, timeout=120_000)


@pytest.fixture
def choose(window):
    """Answer the file dialog that is open."""

    def answer(path):
        (dialog,) = [dialog for dialog in window.findChildren(QFileDialog) if dialog.isVisible()]
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    return answer
