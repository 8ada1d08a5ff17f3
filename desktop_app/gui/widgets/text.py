"""Text that stays text: Qt would otherwise read `<b>x` in a name as markup."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QStackedWidget, QWidget


class Label(QLabel):
    """A plain-text label. The roles are those of the theme."""

    def __init__(self, text: str = "", role: str = "", wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setProperty("role", role)
        self.setText(text)

    def say(self, text: str, role: str | None = None) -> None:
        """Show the text, or take up no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))
        if role is not None and role != self.property("role"):
            self.setProperty("role", role)
            self.style().polish(self)


def tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{escape(text)}</p>" if text else ""


class Hinted(QStackedWidget):
    """A panel's content, or while there is none, a hint at what to do next."""

    def __init__(self, content: QWidget, hint: str) -> None:
        super().__init__()
        self.content = content
        self.hint = Label(hint, "muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(16)
        self.addWidget(self.hint)
        self.addWidget(content)

    def show_hint(self, hint: str) -> None:
        self.hint.setText(hint)
        self.setCurrentWidget(self.hint)

    def show_content(self) -> None:
        self.setCurrentWidget(self.content)
