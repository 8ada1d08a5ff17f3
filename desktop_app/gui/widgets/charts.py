"""Copy and export for any chart."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from desktop_app.gui.widgets.dialogs import ask_to_save
from desktop_app.plots.chart import Chart

C = TypeVar("C", bound=Chart)
PICTURES = {"png": "PNG picture", "svg": "SVG drawing"}


def exportable(chart: C, name: str) -> C:
    chart.setAccessibleName(name)
    chart.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    chart.viewport().setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
    chart.addAction("Copy picture").triggered.connect(
        lambda: QGuiApplication.clipboard().setImage(chart.picture())
    )
    chart.addAction("Export picture…").triggered.connect(
        lambda: ask_to_save(chart, f"Export {name}", name, PICTURES, chart.save)
    )
    return chart
