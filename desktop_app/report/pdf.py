"""A printed report, on A4. All text is escaped, so users' text stays text."""

from collections.abc import Sequence
from datetime import datetime
from html import escape
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import QColor, QFont, QImage, QPageSize, QPainter, QPdfWriter, QTextDocument

from desktop_app import product_version
from desktop_app.engine.files import atomic
from desktop_app.plots.chart import Chart
from desktop_app.plots.style import BACKGROUND
from desktop_app.report.spreadsheet import Cell

# Lengths are in pixels at 96 to the inch.
WIDTH, HEIGHT, FOOTER = 680, 990, 24
ROOM = 50
"""What must fit below a heading."""
MARGINS_MM = QMarginsF(15, 14, 15, 10)
STYLE = """
h1 { font-size: 20px; color: #14476b; margin: 0; }
h2 { font-size: 14px; color: #14476b; margin-top: 12px; margin-bottom: 3px; }
p { margin-top: 3px; margin-bottom: 3px; }
th { background-color: #e4ebf2; }
td, th { padding: 2px 5px; }
.rule { border-bottom: 1px solid #d0d7de; }
.muted { color: #55606b; }
.strong { font-weight: bold; }
.figure { font-size: 26px; font-weight: bold; }
.caution { background-color: #fff1c2; }
"""


def _on_paper(picture: QImage) -> QImage:
    """A chart with light and dark swapped, its hues kept, and its background white."""

    def swapped(colours: np.ndarray) -> np.ndarray:
        return colours + 255 - colours.max(axis=-1, keepdims=True) - colours.min(axis=-1, keepdims=True)

    picture = picture.convertToFormat(QImage.Format.Format_RGBX8888)
    colours = np.frombuffer(picture.bits(), np.uint8).reshape(-1, 4)[:, :3]
    white = swapped(np.array(QColor(BACKGROUND).getRgb())[:3])
    colours[:] = np.minimum(swapped(colours.astype(np.float32)) * (255 / white), 255)
    return picture


def _text(text: object) -> str:
    return escape(str(text)).replace("\n", "<br>")


class Pdf:
    """Build it on the window's thread, since charts are widgets. It can be saved on any."""

    def __init__(self, title: str, subject: str, synthetic: bool = False) -> None:
        """`subject` names the patient or the model, and stands at the foot of every page."""
        self._title = title
        self._footer = "SYNTHETIC DATA · " * synthetic + subject
        self._blocks = [f"<h1>{_text(title)}</h1>"]
        self._pictures: dict[str, QImage] = {}
        self.paragraph(subject, "strong")
        if synthetic:
            self.paragraph("Synthetic data. No real patient is in this report.", "caution")

    def heading(self, text: str) -> None:
        self._blocks.append(f"<h2>{_text(text)}</h2>")

    def paragraph(self, text: str, role: str = "") -> None:
        """The roles are `muted`, `strong`, `figure` and `caution`."""
        self._blocks.append(f"<p class='{role}'>{_text(text)}</p>")

    def table(self, rows: Sequence[Sequence[Cell]], number_format: str = ".3g") -> None:
        """The first row is the header, which is repeated on each page."""
        header, *body = rows
        sides = [
            "left" if any(isinstance(row[at], str) for row in body) else "right" for at in range(len(header))
        ]

        def line(row: Sequence[Cell], tag: str) -> str:
            texts = [
                "–" if cell is None else format(cell, number_format if isinstance(cell, float) else "")
                for cell in row
            ]
            cells = zip(sides, map(_text, texts), strict=True)
            return f"<tr>{''.join(f'<{tag} class=rule align={at}>{text}</{tag}>' for at, text in cells)}</tr>"

        self._blocks.append(
            "<table width='100%' cellspacing=0 style='border-collapse: collapse; margin: 3px 0'>"
            f"<thead>{line(header, 'th')}</thead>{''.join(line(row, 'td') for row in body)}</table>"
        )

    def charts(self, *charts: Chart, height: int = 250) -> None:
        """Charts that were drawn for this report, side by side. They are destroyed."""
        width, tags = (WIDTH - 8) // len(charts), []
        for chart in charts:
            chart.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            chart.setFixedSize(width, height)
            chart.show()
            # The axes learn their widths from being drawn once.
            chart.picture()
            chart.plotItem.layout.activate()
            tags.append(f"<img src='{id(self)}-{len(self._pictures)}' width={width} height={height}>")
            self._pictures[f"{id(self)}-{len(self._pictures)}"] = chart.picture()
            chart.hide()
            chart.deleteLater()
        self._blocks.append(f"<p>{''.join(tags)}</p>")

    def append(self, other: "Pdf") -> None:
        """Its content follows on a new page."""
        first, *rest = other._blocks
        self._blocks += [first.replace("<h1>", "<h1 style='page-break-before: always'>"), *rest]
        self._pictures |= other._pictures

    def _laid_out(self) -> QTextDocument:
        document, font = QTextDocument(), QFont()
        font.setPixelSize(11)
        document.setDefaultFont(font)
        document.setDefaultStyleSheet(STYLE)
        document.setDocumentMargin(0)
        document.setUseDesignMetrics(True)
        for name, picture in self._pictures.items():
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), _on_paper(picture))
        document.setPageSize(QSizeF(WIDTH, HEIGHT))
        blocks = list(self._blocks)
        headings = [at for at, block in enumerate(blocks) if block.startswith("<h2")]
        for _ in range(len(headings) + 1):
            document.setHtml("".join(blocks))
            if document.pageCount() == 1 or (stranded := _stranded_heading(document)) is None:
                break
            at = headings[stranded]
            blocks[at] = blocks[at].replace("<h2>", "<h2 style='page-break-before: always'>")
        return document

    def save(self, path: Path) -> None:
        document, content = self._laid_out(), QBuffer()
        content.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(content)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(MARGINS_MM, writer.pageLayout().Unit.Millimeter)
        writer.setResolution(96)
        writer.setTitle(self._title)
        writer.setCreator(made := f"Isodrift {product_version()}")
        pages, foot = document.pageCount(), QRectF(0, HEIGHT + 8, WIDTH, FOOTER)
        with QPainter(writer) as painter:
            for page in range(pages):
                if page:
                    writer.newPage()
                painter.save()
                painter.translate(0, -page * HEIGHT)
                painter.setClipRect(shown := QRectF(0, page * HEIGHT, WIDTH, HEIGHT))
                context = document.documentLayout().PaintContext()
                context.palette.setColor(context.palette.ColorRole.Text, QColor("black"))
                context.clip = shown
                document.documentLayout().draw(painter, context)
                painter.restore()
                painter.setFont(document.defaultFont())
                painter.setPen(QColor("#55606b"))
                subject = painter.fontMetrics().elidedText(
                    self._footer, Qt.TextElideMode.ElideRight, WIDTH // 2
                )
                painter.drawText(foot, Qt.AlignmentFlag.AlignLeft, subject)
                stamp = f"{made} · {datetime.now():%Y-%m-%d %H:%M} · page {page + 1} of {pages}"
                painter.drawText(foot, Qt.AlignmentFlag.AlignRight, stamp)
        with atomic(path) as draft:
            draft.write_bytes(content.data().data())


def _stranded_heading(document: QTextDocument) -> int | None:
    """The place among the headings of the first whose text begins on the next page."""
    layout, block, place = document.documentLayout(), document.begin(), 0
    while (following := block.next()).isValid():
        if block.blockFormat().headingLevel() == 2:
            top, after = (
                layout.blockBoundingRect(block).bottom(),
                layout.blockBoundingRect(following).bottom(),
            )
            if top % HEIGHT > ROOM and top // HEIGHT != (min(after, top + HEIGHT / 3) + ROOM) // HEIGHT:
                return place
            place += 1
        block = following
    return None
