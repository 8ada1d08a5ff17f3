"""A small dialog that stays open, and says why, until what was entered can be used."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from desktop_app.engine.errors import InputError
from desktop_app.gui.widgets.text import Label

Buttons = QDialogButtonBox.StandardButton


class Form(QDialog):
    def __init__(
        self, parent: QWidget, title: str, about: str = "", apply: Callable[[], object] | None = None
    ) -> None:
        """OK calls `apply`, which may raise `InputError`. Without it there is only Close."""
        super().__init__(parent)
        self._apply = apply
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.body = QVBoxLayout()
        self.problem = Label(role="bad")
        self.problem.hide()
        buttons = QDialogButtonBox(Buttons.Ok | Buttons.Cancel if apply else Buttons.Close)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        if about:
            column.addWidget(Label(about, "muted"))
        column.addLayout(self.body, 1)
        column.addWidget(self.problem)
        column.addWidget(buttons)

    def attempt(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except InputError as problem:
            self.problem.say(f"✖ {problem}")
            return False
        self.problem.say("")
        return True

    def accept(self) -> None:
        if self._apply is None or self.attempt(self._apply):
            super().accept()


def narrow_combo(name: str, tip: str, items: Iterable[str] = (), letters: int = 6) -> QComboBox:
    """A drop-down list whose longest item does not widen the panel."""
    combo = QComboBox(minimumContentsLength=letters)
    combo.setAccessibleName(name)
    combo.setToolTip(tip)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.addItems(list(items))
    return combo


def tool_button(text: str, tip: str, clicked: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tip)
    button.clicked.connect(lambda: clicked())
    return button


def alpha_beta_box() -> QDoubleSpinBox:
    box = QDoubleSpinBox(minimum=0.1, maximum=50, decimals=1, value=3, prefix="α/β ", suffix=" Gy")
    box.setKeyboardTracking(False)
    box.setAccessibleName("Alpha/beta ratio")
    box.setToolTip("The α/β of the linear-quadratic model, in Gy")
    return box
