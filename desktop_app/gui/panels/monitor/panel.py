"""Comparing the open table with the model's cohort, and making a new version of the model."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import (
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from desktop_app.engine.files import TABLE_SUFFIXES
from desktop_app.engine.findings import Finding
from desktop_app.engine.spelling import key
from desktop_app.gui.panels.activity import JobRow
from desktop_app.gui.panels.model import ModelView, ask_to_save_model
from desktop_app.gui.state.app import State
from desktop_app.gui.state.monitor import JOB, UPDATE, Comparison, MonitorState
from desktop_app.gui.widgets.dialogs import ask_file
from desktop_app.gui.widgets.forms import Form, narrow_combo
from desktop_app.gui.widgets.text import Hinted, Label, tooltip

if TYPE_CHECKING:
    from desktop_app.engine.workflows.train import Training
    from desktop_app.gui.panels.monitor.results import Results

NO_MODEL = "The monitor tells whether a model still fits today's patients. Open or train a model first."
NO_TABLE = "Open a table of the patients who came after the model's cohort. Outcomes may be left out."
READY = "Choose Compare to test the open table against the model's cohort."
NO_DATES = "(none)"


def _button(text: str, tip: str) -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(tip)
    return button


class MonitorPanel(Hinted):
    def __init__(self, state: State) -> None:
        super().__init__(QWidget(), NO_MODEL)
        self._state, self.monitor = state, MonitorState(state)
        self.results: Results | None = None
        self.table_name = QLineEdit(readOnly=True, placeholderText="No table is open")
        self.table_name.setAccessibleName("Later patients")
        self.open = _button("Open…", "Open a table of later patients")
        self.rule = QLineEdit(placeholderText="All, or as in: year > 2020")
        self.rule.setAccessibleName("Rows to include")
        self.rule.setToolTip("Use only the rows that meet a rule. Put ; between several rules.")
        self.dates = narrow_combo("Dates", "The column of treatment dates or years, for the charts")
        self.compare = _button("Compare", "Test every predictor, and the outcomes if they are known")
        self.body = Hinted(QWidget(), NO_TABLE)
        QVBoxLayout(self.body.content).setContentsMargins(0, 0, 0, 0)
        self.recalibrate = _button("Recalibrate…", "")
        self.retrain = _button("Retrain…", "Train the model's recipe on these patients, as a new version")
        self.lift = _button("Lift the flag", "Stop warning of this drift on each prediction")
        self._arrange()
        self.open.clicked.connect(self._ask_table)
        self.compare.clicked.connect(self.start)
        self.rule.returnPressed.connect(self.start)
        self.rule.textEdited.connect(self.monitor.forget)
        self.dates.activated.connect(self._redate)
        self.recalibrate.clicked.connect(lambda: self.monitor.new_version(False, self._offer))
        self.retrain.clicked.connect(lambda: self.monitor.new_version(True, self._offer))
        self.lift.clicked.connect(self.monitor.lift_flag)
        state.modelling.table.watch(lambda _: self._list_columns())
        state.modelling.model.watch(lambda _: self._list_columns(self.dates.currentText()))
        self.monitor.comparison.watch(self._show)
        state.jobs.changed.connect(self._refresh)

    def _arrange(self) -> None:
        grid = QGridLayout()
        grid.addWidget(Label("Table", wrap=False), 0, 0)
        grid.addWidget(self.table_name, 0, 1, 1, 3)
        grid.addWidget(self.open, 0, 4)
        for column, widget in enumerate(
            (Label("Rows", wrap=False), self.rule, Label("Dates", wrap=False), self.dates, self.compare)
        ):
            grid.addWidget(widget, 1, column)
        grid.setColumnStretch(1, 1)
        buttons = QHBoxLayout()
        buttons.addWidget(self.recalibrate)
        buttons.addWidget(self.retrain)
        buttons.addStretch()
        buttons.addWidget(self.lift)
        whole = QVBoxLayout(self.content)
        whole.setContentsMargins(4, 4, 4, 4)
        whole.setSpacing(4)
        whole.addLayout(grid)
        whole.addWidget(self.body, 1)
        whole.addWidget(JobRow(self._state.jobs, key=UPDATE))
        whole.addLayout(buttons)

    def _ask_table(self) -> None:
        kinds = f"Tables (*{' *'.join(TABLE_SUFFIXES)})"
        ask_file(self, "Open a table of later patients", kinds, lambda path: self._state.open([path]))

    def _list_columns(self, chosen: str = NO_DATES) -> None:
        """The dates that the model's recipe names are used wherever the table has them."""
        opened, model = self._state.modelling.table.value, self._state.modelling.model.value
        names = list(opened.table.header) if opened else []
        own = next((n for n in names if model and key(n) == key(model.recipe.date_column or "") != ""), None)
        self.table_name.setText(opened.table.name if opened else "")
        self.dates.clear()
        self.dates.addItems([NO_DATES] * (own is None) + names)
        self.dates.setCurrentText(chosen if chosen in names else own or NO_DATES)
        self._refresh()

    def start(self) -> None:
        rules = tuple(filter(None, map(str.strip, self.rule.text().split(";"))))
        dates = self.dates.currentText()
        self.monitor.compare(rules, None if dates == NO_DATES else dates)

    def _redate(self) -> None:
        if self.monitor.comparison.value or JOB in self._state.jobs.running:
            self.start()

    def _show(self, comparison: Comparison | Finding | None) -> None:
        if isinstance(comparison, Comparison):
            if self.results is None:
                from desktop_app.gui.panels.monitor.results import Results

                self.results = Results(self._state.jobs)
                self.body.content.layout().addWidget(self.results)  # type: ignore[union-attr]
            self.results.show_found(comparison.found)
        self._refresh()

    def _refresh(self) -> None:
        model, opened = self._state.modelling.model.value, self._state.modelling.table.value
        running, shown = self._state.jobs.running, self.monitor.comparison.value
        self.setCurrentWidget(self.content if model else self.hint)
        comparison = shown if isinstance(shown, Comparison) else None
        if comparison:
            self.body.show_content()
        elif shown:
            self.body.show_hint(f"✖ {shown}")
        else:
            self.body.show_hint("Comparing…" if JOB in running else READY if opened else NO_TABLE)
        self.compare.setEnabled(opened is not None)
        idle = comparison is not None and UPDATE not in running
        obstacle = comparison.obstacle if comparison else ""
        self.retrain.setEnabled(idle)
        self.recalibrate.setEnabled(idle and not obstacle)
        self.recalibrate.setToolTip(tooltip(obstacle or "Fit the risks to these patients, as a new version"))
        self.lift.setVisible(bool(model and model.flag))

    def _offer(self, training: "Training") -> None:
        """The new version's validation is shown before it replaces the model in use."""
        state, new = self._state, training.model
        about = (
            new.updates[-1]
            + " The model in use has not been saved, and would be lost." * state.modelling.unsaved
        )

        def use() -> None:
            state.study.add_model(new, new.updates[-1])
            if not state.study.current.value:
                ask_to_save_model(self, state, new)

        form = Form(self, "New version of the model", about, use)
        view = ModelView(state.jobs, "")
        form.body.addWidget(view)
        form.finished.connect(view.stop)
        for box in form.findChildren(QDialogButtonBox):
            box.button(QDialogButtonBox.StandardButton.Ok).setText("&Use this version")
        view.show_model(new, training.findings)
        form.resize(980, 660)
        form.open()
