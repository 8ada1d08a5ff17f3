"""The Published models dock."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QHeaderView, QWidget

from desktop_app.gui.advice.parts import Questions, ask_report, cautions
from desktop_app.gui.advice.state import RISKS, AdviceState
from desktop_app.gui.panels.banner import Line
from desktop_app.gui.widgets.boxes import button, column, row, scrolling
from desktop_app.gui.widgets.case_text import dose_name, who
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.plots.advice import ScalingChart
from desktop_app.plots.style import MUTED

if TYPE_CHECKING:
    from desktop_app.engine.advice.assessment import Assessment
    from desktop_app.engine.advice.published import PublishedModel
    from desktop_app.engine.workflows.published import CaseRisks

BY_NAME = "(by its name)"
ROWS_IN_VIEW = 5


class PublishedPanel(Hinted):
    def __init__(self, advice: AdviceState, ask_to_confirm: Callable[["PublishedModel"], object]) -> None:
        super().__init__(QWidget(), "")
        self._advice, self._listed = advice, list["Assessment"]()
        self._chosen: tuple[str, str] | None = None
        self.patient, self.synthetic = Line("strong"), Label("Synthetic", "badge", wrap=False)
        self.table = self._table()
        self.title, self.result, self.standing = Label(role="heading"), Label(), Label()
        self.caveats, self.facts = Label(role="note"), Label(role="muted")
        self.confirm = button(
            "Confirm…", lambda: ask_to_confirm(self._listed[self.table.selected_rows()[0]].model)
        )
        self.questions, self.contours = Questions(), Questions()
        self.questions.answered.connect(self._answer)
        self.contours.answered.connect(self._pick)
        self.chart = exportable(ScalingChart(), "Risk against dose")
        self.chart.setFixedHeight(170)
        self.chart.setToolTip(
            "Every dose scaled, in as many fractions. The bar is the range under set-up error."
        )
        self.everything, self.historical = QCheckBox("All organs"), QCheckBox("Historical")
        self.everything.setToolTip("Also list the models whose structures this case lacks")
        self.historical.setToolTip("Also list the fits of 1991, which overstate today's risks")
        self.everything.toggled.connect(lambda: self._show(advice.risks.value))
        self.setup = QDoubleSpinBox(minimum=0.5, maximum=20, decimals=1, value=advice.setup_mm, suffix=" mm")
        self.setup.setKeyboardTracking(False)
        self.setup.setAccessibleName("Set-up error")
        self.setup.setToolTip("The set-up error: how far the dose is moved, in each of six directions")
        for signal in (self.historical.toggled, self.setup.valueChanged):
            signal.connect(self._set)
        self.report = button("Report…", self._report)
        standing = row(self.standing, self.confirm, growing=[self.standing])
        parts = (
            self.caveats,
            self.title,
            self.result,
            standing,
            self.questions,
            self.chart,
            self.contours,
            self.facts,
        )
        details = scrolling(column(*parts, None))
        whole = column(
            row(self.patient, self.synthetic, growing=[self.patient]),
            self.table,
            details,
            row(self.everything, self.historical, None),
            row(Label("Set-up error", wrap=False), self.setup, None, self.report),
            growing=[details],
        )
        whole.setContentsMargins(6, 4, 4, 4)
        whole.setSpacing(4)
        self.content.setLayout(whole)
        advice.risks.watch(self._show)
        advice.app.jobs.changed.connect(lambda: self.report.setEnabled(RISKS not in advice.app.jobs.running))

    def _table(self) -> Table:
        table = Table(self._advice.app.jobs, "Published models")
        table.setSortingEnabled(False)
        table.setSelectionMode(Table.SelectionMode.SingleSelection)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.setWordWrap(True)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.selectionModel().selectionChanged.connect(self._show_details)
        return table

    def _set(self) -> None:
        self._advice.historical, self._advice.setup_mm = self.historical.isChecked(), self.setup.value()
        self._advice.refresh()

    def _answer(self, name: str, text: str) -> None:
        self._advice.typed[name] = text
        self._advice.refresh()

    def _pick(self, structure: str, name: str) -> None:
        self._advice.picked[structure] = name
        if name == BY_NAME:
            del self._advice.picked[structure]
        self._advice.refresh()

    def _show(self, risks: "CaseRisks | str") -> None:
        shelf = self._advice.shelf.value
        if isinstance(risks, str) or shelf is None:
            self._listed = []
            self.table.fill((), [])
            self.show_hint(str(risks))
            return
        from desktop_app.report.published import amount, span_words

        self._listed = listed = risks.listed(self.everything.isChecked())
        rows, colours = [], dict[tuple[int, int], str]()
        for at, each in enumerate(listed):
            model = each.model
            result = "needs answers" if each.inputs and model.questions else "withheld"
            if each.value is None:
                colours |= {(at, 0): MUTED, (at, 1): MUTED}
            else:
                result = (
                    f"{amount(model, each.value)}{' ▲' * (not shelf.confirmed(model))}\n({span_words(each)})"
                )
            marks = " (historical)" * model.historical + " (local)" * bool(model.update)
            rows.append((f"{each.title}: {model.endpoint}{marks}", result))
        tips = {(at, 0): each.model.name for at, each in enumerate(listed)}
        self.show_content()
        self.table.fill(("Model", "Result (set-up)"), rows, tips, colours)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setFixedHeight((2 * min(len(rows), ROWS_IN_VIEW) + 2) * (self.fontMetrics().height() + 3))
        self.patient.put(f"{who(risks.case)} · {dose_name(risks.case)}")
        self.synthetic.setVisible(risks.case.synthetic)
        self.caveats.say(cautions(risks.findings, 2))
        names = [(each.model.name, each.structure) for each in listed]
        self.table.selectRow(names.index(self._chosen) if self._chosen in names else 0)

    def _show_details(self) -> None:
        risks, shelf, rows = self._advice.risks.value, self._advice.shelf.value, self.table.selected_rows()
        loaded = self._advice.app.patient.contents.value
        if isinstance(risks, str) or not (rows and shelf and loaded):
            return
        from desktop_app.engine.advice.assessment import SCALINGS
        from desktop_app.report.published import measure, result_words

        found = self._listed[rows[0]]
        model, confirmed = found.model, shelf.confirmed(found.model)
        self._chosen = (model.name, found.structure)
        self.title.setText(model.name + " (updated on synthetic data)" * model.synthetic)
        self.result.setText(result_words(found, risks.setup_mm))
        self.standing.say("▲ " * (not confirmed) + shelf.standing(model), "muted" if confirmed else "note")
        self.confirm.setVisible(not confirmed)
        self.questions.ask(
            model.questions if found.inputs else {}, found.inputs.given if found.inputs else {}, loaded
        )
        offered = (BY_NAME, *(each.name for each in loaded.structures if each.solid))
        needed = dict.fromkeys(model.structures(found.structure), offered)
        self.contours.ask(needed, dict.fromkeys(needed, BY_NAME) | self._advice.picked, loaded)
        values = found.scaled()
        self.chart.setVisible(values is not None)
        if values is not None:
            self.chart.draw(SCALINGS, values, found.span, measure(model))
        self.facts.setText("\n".join(f"{name}: {fact}" for name, fact in model.facts().items()))

    def _report(self) -> None:
        from desktop_app.report.published import risk_documents
        from desktop_app.report.published_pdf import risks_pdf

        risks, shelf, app = self._advice.risks.value, self._advice.shelf.value, self._advice.app
        if not isinstance(risks, str) and shelf:
            results = {"results": risk_documents(risks, risks.listed(), shelf)}
            record = partial(app.record, "advice", f"Published models for {risks.case.title}", results)
            ask_report(self, app.jobs, "published models", partial(risks_pdf, risks, shelf), record)
