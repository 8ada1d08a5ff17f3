"""The tabs that list patients: the table itself, and who is unmatched. A double click opens the patient."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QVBoxLayout, QWidget

from desktop_app.engine.cohort.explore.selection import Selection
from desktop_app.engine.cohort.variables import Record
from desktop_app.engine.spelling import counted
from desktop_app.engine.workflows.joined import Joined
from desktop_app.gui.panels.cohort.pages import NO_CASES
from desktop_app.gui.state.cohort import CohortState
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted, Label

WIDEST_COLUMN = 220


class Listing(Hinted):
    def __init__(self, jobs: JobRunner, name: str, open_patient: Callable[[str], object]) -> None:
        super().__init__(QWidget(), "")
        self.name, self._open_patient = name, open_patient
        self._ids: list[str] = []
        self.table = Table(jobs, name, ".6g")
        self.table.activated.connect(self._open)
        self.note = Label(role="muted")
        column = QVBoxLayout(self.content)
        column.setContentsMargins(4, 4, 4, 4)
        column.addWidget(self.table, 1)
        column.addWidget(self.note)

    def _open(self, index: QModelIndex) -> None:
        self._open_patient(self._ids[self.table.source_row(index)])


class RowsPage(Listing):
    def __init__(self, jobs: JobRunner, cohort: CohortState, open_patient: Callable[[str], object]) -> None:
        super().__init__(jobs, "Table", open_patient)
        self._cohort = cohort
        cohort.selection.watch(self._show)

    def _show(self, selection: Selection | None) -> None:
        joined = self._cohort.joined.value
        if not (joined and selection and len(selection.rows)):
            self.table.fill((), ())
            self.show_hint("No row fits the filter. Change it, or clear it." if selection else "Working…")
            return
        rows, first = selection.rows.tolist(), joined.after_id
        variables = [
            *joined.variables[:first],
            *joined.doses,
            *joined.variables[first : len(joined.table.header)],
        ]
        tips = {
            (shown, place): joined.reasons[row, dose.name]
            for place, dose in enumerate(joined.doses, first)
            for shown, row in enumerate(rows)
            if dose.missing[row]
        }
        self._ids = [joined.ids[row] for row in rows]
        self.table.mark = "Synthetic" * joined.synthetic
        header, records = [each.name for each in variables], [Record(variables, row) for row in rows]
        self.table.fill(header, records, tips, widest=WIDEST_COLUMN)
        self.note.say("Double-click a row to see that patient. Click a title to sort.")
        self.show_content()


class MatchingPage(Listing):
    def __init__(self, jobs: JobRunner, cohort: CohortState, open_patient: Callable[[str], object]) -> None:
        super().__init__(jobs, "Matching", open_patient)
        self._cohort = cohort
        cohort.joined.watch(self._show)

    def _show(self, joined: Joined | None) -> None:
        if not (joined and (matching := joined.matching)):
            if not self._cohort.described.value:
                self.show_hint("Open an outcomes table to match it to the cases by patient id.")
            elif joined and not joined.id_column:
                self.show_hint(
                    "No column is named like a patient id. Choose Preview, and give one the type Patient id."
                )
            else:
                self.show_hint(f"There are no cases to match the table to. {NO_CASES}")
            return
        summary = f"{counted(matching.matched, 'patient')} matched by '{joined.id_column}'."
        summary += f" {matching.repeated:,} of the table's have several rows." * bool(matching.repeated)
        sides = (
            ("In the table, with no case", matching.table_only),
            ("Has a case, not in the table", matching.cases_only),
        )
        rows = [(each.patient, side, each.line, each.hint) for side, found in sides for each in found]
        self._ids = [patient or f"line {line}" * bool(line) for patient, _, line, _ in rows]
        self.table.mark = "Synthetic" * joined.synthetic
        self.table.fill(("Patient", "Unmatched", "Line", "Note"), rows)
        self.note.say(
            f"{summary} Only in the table: {len(matching.table_only):,}. Only among the cases: "
            f"{len(matching.cases_only):,}."
        )
        if rows:
            self.show_content()
        else:
            self.show_hint(f"{summary} Nobody is unmatched on either side.")
