"""The manual, which is installed with the product."""

import re
from importlib.resources import files
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, QUrl
from PySide6.QtGui import QColor, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from desktop_app.gui.widgets.boxes import button, column, row
from desktop_app.plots.style import ACCENT, BORDER

FIRST = "start.md"
"""It links to every other page, in their order."""
IMAGE_WIDTH = 780


def slug(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        found = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return found
        width = round(IMAGE_WIDTH * self.devicePixelRatioF())
        image = QImage.fromData(found).scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        return image

    def dress(self) -> None:
        """Qt's Markdown is cramped, and gives headings no anchors."""
        block = self.document().begin()
        while block.isValid():
            cursor, spacing = QTextCursor(block), block.blockFormat()
            if spacing.headingLevel():
                spacing.setTopMargin(18)
                spacing.setBottomMargin(8)
                cursor.setBlockFormat(spacing)
                cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                letters = cursor.charFormat()
                letters.setAnchor(True)
                letters.setAnchorNames([slug(block.text())])
                letters.setForeground(QColor(ACCENT))
                cursor.setCharFormat(letters)
            block = block.next()
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                lines = table.format()
                lines.setBorderBrush(QColor(BORDER))
                lines.setCellPadding(4)
                table.setFormat(lines)
        QTimer.singleShot(0, self, lambda: self.scrollToAnchor(self.source().fragment()))


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Isodrift manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        first = Path(str(files("isodrift_manual") / FIRST))
        linked = re.findall(r"^- \[.*?\]\((.*?\.md)\)", first.read_text(encoding="utf-8"), re.M)
        self._paths = [first, *map(first.with_name, linked)]
        self.contents, self.page = QListWidget(), Page()
        self.contents.addItems(
            [path.read_text(encoding="utf-8").split("\n")[0].lstrip("# ") for path in self._paths]
        )
        self.contents.setFixedWidth(200)
        self.search = QLineEdit(placeholderText="Find on this page")
        self.search.returnPressed.connect(self._find)
        self.page.document().setDocumentMargin(14)
        self.page.sourceChanged.connect(self._arrived)
        self.contents.currentRowChanged.connect(
            lambda at: self.page.setSource(QUrl.fromLocalFile(self._paths[at]))
        )
        self.contents.setCurrentRow(0)
        right = column(row(button("&Back", self.page.backward), self.search), self.page)
        self.setLayout(row(self.contents, right))
        self.resize(1070, 690)

    def _arrived(self, address: QUrl) -> None:
        self.page.dress()
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow([path.name for path in self._paths].index(address.fileName()))

    def _find(self) -> None:
        if not self.page.find(self.search.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.search.text())
