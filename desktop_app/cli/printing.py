"""Writing a PDF from the command line, where there may be no display."""

import os

from desktop_app.gui.system import require_qt_libraries


def start_qt() -> None:
    """Charts and PDFs need Qt to be running. Call it before a long job, since it may be refused."""
    os.environ["QT_QPA_PLATFORM"] = "windows" if os.name == "nt" else "offscreen"
    require_qt_libraries()
    from PySide6.QtWidgets import QApplication

    from desktop_app.gui.launch import application

    if not QApplication.instance():
        application()
