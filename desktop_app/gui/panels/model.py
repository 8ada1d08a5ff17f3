"""What a model is, and how well it validated."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QTabWidget, QVBoxLayout, QWidget

from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.progress import Progress
from desktop_app.gui.state.app import State
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.dialogs import ask_to_save
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.gui.widgets.text import Hinted, Label

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model
    from desktop_app.gui.panels.model_tabs import Tab
    from desktop_app.report.model_figures import Figures

NO_MODEL = "No model yet. Open an outcomes table and choose Train model, or open a saved model."
DRAWING = "Drawing the results"
SAVE_MODEL = "Save model (it holds the cohort's values, with no identifiers or dates)"


def ask_to_save_model(parent: QWidget, state: State, model: "Model") -> None:
    ask_to_save(
        parent,
        SAVE_MODEL,
        "model",
        {"isomodel": "Isodrift model"},
        lambda path: state.modelling.save(model, path),
    )


def ask_to_save_report(parent: QWidget, jobs: JobRunner, model: "Model") -> None:
    from desktop_app.report.model_figures import every_labels_figures
    from desktop_app.report.model_pdf import model_report

    def prepare(path: Path) -> None:
        jobs.submit(
            f"report {path}",
            "Drawing the report",
            partial(every_labels_figures, model),
            lambda figures: jobs.save(path, partial(model_report(figures).save, path)),
        )

    ask_to_save(parent, "Save the TRIPOD+AI report", "model report", {"pdf": "PDF report"}, prepare)


class ModelView(Hinted):
    threshold_chosen = Signal(float)

    def __init__(self, jobs: JobRunner, hint: str, retrains: bool = False) -> None:
        super().__init__(QWidget(), hint)
        self._jobs, self._empty, self._retrains = jobs, hint, retrains
        self._key = f"figures {id(self)}"
        self._model: Model | None = None
        self.title = Label(role="heading")
        self.label = narrow_combo("Class or label", "The class or label to show", letters=14)
        self.label.activated.connect(self._work_out)
        self.synthetic = Label("Synthetic", "badge", wrap=False)
        self.summary, self.warnings = Label(), Label(role="note")
        self.book = QTabWidget(documentMode=True)
        self.tabs: dict[str, Tab] = {}
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("Findings about the model")
        self.book.addTab(self.notes, "Findings")
        heading = QHBoxLayout()
        heading.addWidget(self.title, 1)
        heading.addWidget(self.label)
        heading.addWidget(self.synthetic)
        column = QVBoxLayout(self.content)
        column.setContentsMargins(4, 4, 4, 4)
        column.addLayout(heading)
        for widget in (self.summary, self.warnings):
            column.addWidget(widget)
        column.addWidget(self.book, 1)

    def show_model(self, model: "Model | None", findings: Sequence[Finding] | None = None) -> None:
        self._jobs.drop(self._key)
        self._model = model
        if model is None:
            self.show_hint(self._empty)
            return
        from desktop_app.engine.workflows.model_caveats import flag_finding

        found = [
            *([flag_finding(model.flag)] if model.flag else []),
            *(model.findings if findings is None else findings),
        ]
        serious = [f"▲ {each}" for each in found if each.severity is not Severity.INFO]
        lesser = [str(each) for each in found if each.severity is Severity.INFO]
        more = f" See Findings for {len(serious) - 1} more." * (len(serious) > 1)
        self.warnings.say("".join(serious[:1]) + more)
        self.notes.setPlainText(
            "\n\n".join([*serious, *lesser, *model.updates]) or "There are no findings about this model."
        )
        self.label.clear()
        self.label.addItems(model.cohort.labels)
        self.label.setVisible(len(model.cohort.labels) > 1)
        self.synthetic.setVisible(model.synthetic)
        self._work_out()

    def stop(self) -> None:
        self._jobs.drop(self._key)

    def _work_out(self) -> None:
        model, label = self._model, self.label.currentIndex()
        self.show_hint(f"{DRAWING}…")

        def work(progress: Progress) -> "Figures":
            from desktop_app.report.model_figures import model_figures

            assert model
            return model_figures(model, label, progress)

        self._jobs.submit(self._key, DRAWING, work, self._draw, self._failed)

    def _draw(self, figures: "Figures", place: int = 0) -> None:
        """A tab at a time, since together they would hold up the window."""
        from desktop_app.gui.panels.drift_check import DriftTab
        from desktop_app.gui.panels.model_tabs import TABS
        from desktop_app.report.wording import model_words, title

        kinds: list[type[Tab]] = [*TABS, DriftTab]
        if place < len(kinds):
            tab = self.tabs.get(kinds[place].title) or self._add_tab(kinds[place])
            self.book.setTabVisible(place, tab.draw(figures))
            self._jobs.submit(
                self._key, DRAWING, lambda _: figures, partial(self._draw, place=place + 1), self._failed
            )
            return
        self.title.setText(title(figures.model))
        self.summary.setText(f"{model_words(figures.model)} Method: {figures.model.validation.method}.")
        self.show_content()

    def _add_tab(self, kind: "type[Tab]") -> "Tab":
        from desktop_app.gui.panels.model_tabs import ThresholdTab

        self.book.insertTab(len(self.tabs), tab := kind(self._jobs), kind.title)
        self.book.setCurrentIndex(0)
        self.tabs[kind.title] = tab
        if isinstance(tab, ThresholdTab) and self._retrains:
            tab.use.show()
            tab.chosen.connect(self.threshold_chosen)
        return tab

    def _failed(self, finding: Finding) -> None:
        self.show_hint(str(finding))
