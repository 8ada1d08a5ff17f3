"""Synthetic cases for the Patient layout, and ways to read its panels."""

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QMenu

from desktop_app.engine.dicom.geometry import AXIAL
from desktop_app.engine.dicom.write import save
from tests.engine.dicom.phantoms import box, centred_grid, centres, trio

# Image Orientation (Patient) of an axial scan in each position: along a row, then down a column.
POSITIONS = {
    "HFS": ((1, 0, 0), (0, 1, 0)),
    "HFP": ((-1, 0, 0), (0, -1, 0)),
    "FFS": ((-1, 0, 0), (0, 1, 0)),
    "FFP": ((1, 0, 0), (0, -1, 0)),
    "HFDL": ((0, -1, 0), (1, 0, 0)),
    "HFDR": ((0, 1, 0), (-1, 0, 0)),
    "FFDL": ((0, 1, 0), (1, 0, 0)),
    "FFDR": ((0, -1, 0), (-1, 0, 0)),
}


def scanner_grid(position=None):
    row, column = POSITIONS.get(position, (AXIAL[2], AXIAL[1]))
    return centred_grid([np.cross(row, column), column, row], (4, 4, 4), (21, 21, 21))


def ct(patient, hu, grid=None):
    grid = grid or scanner_grid()
    return patient.ct(grid, hu(centres(grid)) if callable(hu) else np.full(grid.shape, hu))


def two_boxes(**given):
    """Box is 4 cc at 38.5 to 48.5 Gy. Half is its hotter half in x."""
    return trio(box(), box("Half", x=(10, 20)), **given)


def show(window, settle, folder, datasets):
    save(folder, datasets)
    window.open(folder)
    settle()


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def records(table):
    """A table widget's rows, in the order shown."""
    content = table.content
    return [dict(zip(content.header, content.rows[row], strict=True)) for row in content.order]


def command(window, text):
    (action,) = {
        action
        for menu in window.findChildren(QMenu)
        for action in menu.actions()
        if action.text().replace("&", "") == text
    }
    assert action.isEnabled()
    action.trigger()


def form(window):
    (dialog,) = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
    return dialog
