"""The tabs that show a model's validation and explain it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QHeaderView,
    QPushButton,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from desktop_app.engine.learning import curves
from desktop_app.engine.spelling import percent
from desktop_app.engine.workflows.tree_outline import is_tree
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label
from desktop_app.plots import explanation, validation
from desktop_app.plots.surface import WallChart
from desktop_app.report import model_tables as tables
from desktop_app.report.model_figures import RELIANCE, Figures, draw_reliance

SLIDER_STEPS = 1000


class Tab(QWidget):
    title: str

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(4, 6, 4, 4)
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def draw(self, figures: Figures) -> bool:
        """Whether this model has anything for the tab."""
        raise NotImplementedError

    def table(self, name: str, number_format: str = ".3f") -> Table:
        table = Table(self._jobs, name, number_format)
        table.setSortingEnabled(False)
        return table

    def row(self, *widgets: QWidget, stretch: int = 1) -> None:
        row = QHBoxLayout()
        for widget in widgets:
            row.addWidget(widget, 1)
        self.column.addLayout(row, stretch)


def fill(table: Table, rows: tables.Rows, fitted: bool = False) -> bool:
    """A table with nothing but its header is hidden."""
    table.fill([str(title) for title in rows[0]], rows[1:])
    table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    table.setVisible(len(rows) > 1)
    if fitted:
        table.setFixedHeight(min(len(rows), 10) * table.verticalHeader().defaultSectionSize() + 8)
    return len(rows) > 1


class PerformanceTab(Tab):
    title = "Performance"

    def build(self) -> None:
        self.roc = exportable(validation.RocChart(), "ROC curve")
        self.calibration = exportable(validation.CalibrationChart(), "Calibration")
        self.agreement = exportable(validation.AgreementChart(), "Predicted and observed")
        self.measures, self.classes = self.table("Validation"), self.table("Confusion matrix")
        self.row(self.roc, self.calibration, self.agreement)
        self.row(self.measures, self.classes, stretch=0)

    def draw(self, figures: Figures) -> bool:
        model, held = figures.model, figures.model.validation.held_out
        self.agreement.setVisible(model.cohort.continuous)
        for chart in (self.roc, self.calibration):
            chart.setVisible(not model.cohort.continuous)
        if model.cohort.continuous:
            self.agreement.draw(held.predicted[0, :, 0], held.testing.outcomes)
        else:
            self.roc.draw(figures.curves["roc"], model.validation.by_label[figures.label]["auc"].value)
            self.calibration.draw(figures.curves["calibration"])
        fill(self.measures, tables.validation_rows(model, figures.label), fitted=True)
        fill(
            self.classes,
            tables.class_rows(model) if model.cohort.task == "multi-class" else [()],
            fitted=True,
        )
        return True


class ThresholdTab(Tab):
    title = "Threshold"
    chosen = Signal(float)

    def build(self) -> None:
        self.precision = exportable(validation.PrecisionChart(), "Precision and recall")
        self.decision = exportable(validation.DecisionChart(), "Decision curve")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(1, SLIDER_STEPS - 1)
        self.slider.setSingleStep(5)
        self.slider.setPageStep(50)
        self.slider.setAccessibleName("Threshold")
        self.slider.valueChanged.connect(self._count)
        self.reading = Label(role="strong", wrap=False)
        self.use = QPushButton("Train again with this threshold")
        self.use.clicked.connect(lambda: self.chosen.emit(self.slider.value() / SLIDER_STEPS))
        self.use.hide()
        self.confusion, self.measures = (
            self.table("Confusion matrix"),
            self.table("Measures at the threshold"),
        )
        controls, below = QHBoxLayout(), QGridLayout()
        controls.addWidget(self.reading)
        controls.addWidget(self.slider, 1)
        below.addWidget(self.confusion, 0, 0)
        below.addWidget(self.use, 1, 0, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft)
        below.addWidget(self.measures, 0, 1, 2, 1)
        below.setColumnStretch(0, 2)
        below.setColumnStretch(1, 3)
        self.row(self.precision, self.decision)
        self.column.addLayout(controls)
        self.column.addLayout(below)

    def draw(self, figures: Figures) -> bool:
        self._figures, threshold = figures, figures.model.threshold(figures.label)
        if threshold is None or figures.model.cohort.continuous:
            return False
        rate = figures.model.validation.by_label[figures.label]["observed_rate"].value
        self.precision.draw(figures.curves["precision"], rate)
        self.decision.draw(figures.curves["decision"], threshold)
        self.slider.setValue(round(SLIDER_STEPS * threshold))
        self._show(threshold, ", the model's own")
        return True

    def _count(self, step: int) -> None:
        self._show(step / SLIDER_STEPS, ", for trying out")

    def _show(self, threshold: float, whose: str) -> None:
        counts, found = curves.at_threshold(
            self._figures.model.validation.held_out, self._figures.label, threshold
        )
        self.reading.setText(f"Threshold {percent(threshold)}{whose}")
        self.reading.setFixedWidth(32 * self.reading.fontMetrics().horizontalAdvance("0"))
        self.decision.marker.setValue(100 * threshold)
        fill(self.confusion, tables.confusion_rows(counts), fitted=True)
        fill(self.measures, tables.estimate_rows(found), fitted=not self.measures.minimumHeight())


class ComparisonTab(Tab):
    title = "Comparisons"

    def build(self) -> None:
        self.learners, self.sets = self.table("Learners"), self.table("Sets of predictors")
        self.subgroups = self.table("Subgroups")
        self.note = Label(
            "These ran on the same folds. This model picks its learner within each fold, so its own figure "
            "allows for having tried several.",
            "muted",
        )
        for widget in (self.learners, self.note, self.sets):
            self.column.addWidget(widget)
        self.column.addWidget(self.subgroups, 100)
        self.column.addStretch(1)

    def draw(self, figures: Figures) -> bool:
        model = figures.model
        self.note.setVisible(bool(model.validation.learners))
        shown = [
            fill(self.learners, tables.rival_rows(model, model.validation.learners, "Learner"), fitted=True),
            fill(
                self.sets,
                tables.rival_rows(model, model.validation.predictor_sets, "Predictors"),
                fitted=True,
            ),
            fill(self.subgroups, tables.subgroup_rows(model)),
        ]
        return any(shown)


class ExplanationTab(Tab):
    title = "Explanation"

    def build(self) -> None:
        self.importance = exportable(explanation.ImportanceChart(), "Permutation importance")
        self.dependence = exportable(explanation.DependenceChart(), "Partial dependence")
        self.predictor = narrow_combo("Predictor", "Whose partial dependence to draw")
        self.predictor.activated.connect(self._draw_dependence)
        self.effects, self.chosen = self.table("Effects", ".3g"), self.table("Selection")
        right = QWidget()
        column = QVBoxLayout(right)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.dependence, 1)
        column.addWidget(self.predictor)
        self.row(self.importance, right, stretch=2)
        self._below = QHBoxLayout()
        self._below.addWidget(self.effects, 3)
        self._below.addWidget(self.chosen, 2)
        self.column.addLayout(self._below, 1)

    def draw(self, figures: Figures) -> bool:
        self._figures, model = figures, figures.model
        if not figures.dependence:
            return False
        self.importance.draw(model.insight.importance, tables.main_measure(model))
        self.predictor.clear()
        for place in figures.dependence:
            self.predictor.addItem(model.cohort.predictors[place].name, place)
        self._draw_dependence()
        fill(self.effects, tables.effect_rows(model, figures.label))
        fill(self.chosen, tables.chosen_rows(model))
        return True

    def _draw_dependence(self) -> None:
        place = self.predictor.currentData()
        self.dependence.draw(self._figures.model, place, *self._figures.dependence[place])


class TreeTab(Tab):
    title = "Tree"

    def build(self) -> None:
        self.tree = exportable(explanation.TreeChart(), "Decision tree")
        self.row(self.tree)

    def draw(self, figures: Figures) -> bool:
        if drawn := is_tree(figures.model, figures.label):
            self.tree.draw(figures.model, figures.label)
        return drawn


class WallTab(Tab):
    title = "Wall"

    def build(self) -> None:
        self.chart, self.map = exportable(WallChart(), "Reliance"), narrow_combo("Map", "The map to show")
        self.map.textActivated.connect(lambda name: draw_reliance(self.chart, self._figures, name))
        self.column.addWidget(Label(RELIANCE, "muted"))
        self.column.addWidget(self.chart, 1)
        self.column.addWidget(self.map)

    def draw(self, figures: Figures) -> bool:
        self._figures = figures
        self.map.clear()
        self.map.addItems(list(figures.reliance))
        self.map.setVisible(len(figures.reliance) > 1)
        if figures.reliance:
            draw_reliance(self.chart, figures, self.map.currentText())
        return bool(figures.reliance)


class CohortTab(Tab):
    title = "Cohort"

    def build(self) -> None:
        self.curve, self.reading = (
            exportable(validation.LearningChart(), "Learning curve"),
            Label(role="strong"),
        )
        self.flow = self.table("Patient flow")
        self.row(self.curve)
        self.column.addWidget(self.reading)
        self.column.addWidget(self.flow)

    def draw(self, figures: Figures) -> bool:
        model = figures.model
        self.curve.draw(model.insight.learning_curve, tables.main_measure(model))
        self.reading.setText(tables.LEARNING_CURVE[model.insight.reading])
        return fill(self.flow, tables.flow_rows(model.flow), fitted=True)


TABS: Sequence[type[Tab]] = (
    PerformanceTab,
    ThresholdTab,
    ComparisonTab,
    ExplanationTab,
    TreeTab,
    WallTab,
    CohortTab,
)
