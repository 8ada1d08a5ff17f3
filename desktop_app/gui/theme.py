"""The dark look. A widget picks a style with its `role` property."""

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from desktop_app.plots.style import (
    ACCENT,
    BACKGROUND,
    BAD,
    BORDER,
    CAUTION,
    GOOD,
    MUTED,
    PANEL,
    RAISED,
    SELECTION,
    TEXT,
)

STYLE = f"""
QMainWindow::separator {{ background: {BACKGROUND}; width: 4px; height: 4px; }}
QDockWidget::title {{ background: {RAISED}; padding: 3px 8px; }}
QToolBar {{ border: none; spacing: 4px; padding: 2px; }}
QToolTip {{ background: {RAISED}; color: {TEXT}; border: 1px solid {BORDER}; padding: 4px; }}
QHeaderView::section {{ background: {RAISED}; border: none; border-right: 1px solid {PANEL};
    padding: 3px 6px; }}
QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{ border: 1px solid {MUTED};
    border-radius: 2px; }}
QRadioButton::indicator:unchecked {{ border: 1px solid {MUTED}; border-radius: 7px;
    width: 12px; height: 12px; }}
QTableView::item {{ padding: 0 4px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QStatusBar::item {{ border: none; }}
QProgressBar {{ background: {BACKGROUND}; border: none; border-radius: 3px; max-height: 8px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QLabel[role="muted"] {{ color: {MUTED}; }}
QLabel[role="heading"] {{ color: {ACCENT}; font-weight: bold; }}
QLabel[role="strong"] {{ font-weight: bold; }}
QLabel[role="figure"] {{ font-size: 24pt; font-weight: bold; }}
QLabel[role="good"] {{ color: {GOOD}; font-weight: bold; }}
QLabel[role="caution"] {{ color: {CAUTION}; font-weight: bold; }}
QLabel[role="note"] {{ color: {CAUTION}; }}
QLabel[role="bad"] {{ color: {BAD}; font-weight: bold; }}
QLabel[role="badge"] {{ background: {CAUTION}; color: {BACKGROUND}; font-weight: bold;
    border-radius: 3px; padding: 1px 6px; }}
"""


def apply_theme(app: QApplication) -> None:
    if app.styleSheet() == STYLE:
        return
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(PANEL))
    colours = {
        TEXT: (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText),
        BACKGROUND: (role.Base,),
        PANEL: (role.AlternateBase,),
        SELECTION: (role.Highlight,),
        ACCENT: (role.Link,),
        MUTED: (role.PlaceholderText,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(MUTED).darker(140))
    app.setStyle("Fusion")
    app.setPalette(palette)
    app.setStyleSheet(STYLE)
