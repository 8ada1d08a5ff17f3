"""Starting Qt and the window."""

import signal
import sys
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import cast

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from desktop_app.engine.crash import explain
from desktop_app.gui.theme import apply_theme
from desktop_app.gui.widgets.dialogs import tell
from desktop_app.gui.window import MainWindow


@cache
def application() -> QApplication:
    app = cast(QApplication | None, QApplication.instance()) or QApplication(["isodrift"])
    app.setApplicationName("Isodrift")
    app.setWindowIcon(QIcon(str(files("resources") / "icon.svg")))
    apply_theme(app)
    # Garbage may hold widgets, which only the window's thread can safely destroy.
    app.setProperty("collector", GarbageCollector())
    return app


def run(paths: Sequence[Path] = (), demo: bool = False) -> int:
    app = application()
    window = MainWindow()
    sys.excepthook = lambda kind, problem, trace: tell(window, explain(problem))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.restore()
    window.show()
    if demo:
        window.state.open_demo()
    if paths:
        window.open(*paths)
    return app.exec()
