"""The cohort on show: the table's columns as read, joined to the cases, filtered and split by outcome.

Each step is a job that is dropped when an earlier one changes. All but the first wait until the layout is
shown.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from desktop_app.engine.cohort.explore.selection import Query, Selection, select
from desktop_app.engine.cohort.variables import Described, describe
from desktop_app.engine.findings import Finding, Severity, warning
from desktop_app.engine.progress import Progress
from desktop_app.engine.spatial.names import split_computed
from desktop_app.engine.spelling import key, listed
from desktop_app.engine.workflows.joined import Joined, join
from desktop_app.gui.state.app import State
from desktop_app.gui.state.modelling import OpenTable
from desktop_app.gui.state.value import Value

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model

COLUMNS, JOIN, DOSES, SELECT = "cohort columns", "cohort join", "cohort doses", "cohort rows"
MOST_SHOWN_DOSES = 25
NOTHING_OPEN = (
    "Open an outcomes table, or drop one here: a row for each patient, and a column for the outcome."
)


class CohortState:
    def __init__(self, state: State) -> None:
        self._state, self._jobs, self._modelling = state, state.jobs, state.modelling
        self.described: Value[Described | None] = Value(None)
        self.joined: Value[Joined | None] = Value(None)
        self.query: Value[Query] = Value(Query())
        self.selection: Value[Selection | None] = Value(None)
        """Always of `joined`."""
        self.status: Value[str] = Value(NOTHING_OPEN)
        """What to say while there is no selection."""
        self.doses: Value[tuple[str, ...]] = Value(())
        """The dose metrics that are shown as columns."""
        self.columns: Value[list[str] | None] = Value(None)
        """Those that the multivariate tabs use. None for all that are numeric, but the outcome's."""
        self._watched, self._stale = False, False
        self._previewed: Described | None = None
        self._path: Path | None = None
        self._modelling.table.watch(self._describe)
        self._modelling.model.watch(self._follow_model)
        state.cases_changed.watch(self._join)

    def set_watched(self, watched: bool) -> None:
        """Showing the layout also takes up again whatever was cancelled."""
        self._watched = watched
        if watched and self._stale:
            self._join()

    def use(self, path: Path, described: Described) -> None:
        """Make the preview's table the open one."""
        self._previewed = described
        self._modelling.use_table(OpenTable(path, described.table))

    def ask(self, **changes: Any) -> None:
        """Change some fields of the query."""
        if (query := replace(self.query.value, **changes)) != self.query.value:
            self.query.set(query)
            self._select()

    def show_doses(self, names: tuple[str, ...]) -> None:
        self.doses.set(tuple(dict.fromkeys(names)))
        self._measure()

    def _describe(self, opened: OpenTable | None) -> None:
        self._jobs.drop(COLUMNS)
        self.described.set(None)
        self._forget("Reading the columns…")
        if (opened and opened.path) != self._path:
            self._path = opened.path if opened else None
            self.query.set(self.model_query(Query()))
            self.columns.set(None)
        if opened is None:
            self._join()
        elif self._previewed and self._previewed.table is opened.table:
            self._described(self._previewed)
        else:
            self._jobs.submit(
                COLUMNS,
                "Reading the columns",
                partial(describe, opened.table),
                self._described,
                self._stopped,
            )
        self._previewed = None

    def _described(self, described: Described) -> None:
        if unread := [each.name for each in described.variables if not each.read]:
            cause = f"Some cells of {listed(unread)} can be read in more than one way."
            self._state.findings.post(
                COLUMNS, [warning(described.table.name, cause, "Choose Cohort > Table preview.")]
            )
        self.described.set(described)
        self._join()

    def model_query(self, otherwise: Query) -> Query:
        """The model's outcome, if the table has it."""
        model, opened = self._modelling.model.value, self._modelling.table.value
        if not (
            model and opened and all(name in opened.table for name in model.recipe.outcome.used_columns())
        ):
            return otherwise
        outcome = model.recipe.outcome
        if outcome.horizon or outcome.peak:
            return Query(otherwise.filter, timed=outcome)
        return Query(otherwise.filter, outcome.used_columns()[0], outcome.positive or "")

    def _follow_model(self, model: "Model | None") -> None:
        if model:
            self.query.set(self.model_query(self.query.value))
            own = [name for name in model.inputs if split_computed(name)][:MOST_SHOWN_DOSES]
            self.doses.set(tuple(dict.fromkeys((*self.doses.value, *own))))
            self._join()

    def _forget(self, status: str) -> None:
        self._jobs.drop(JOIN, DOSES, SELECT)
        self.status.set(status)
        self.selection.set(None)
        self.joined.set(None)

    def _join(self, _: object = None) -> None:
        opened, described = self._modelling.table.value, self.described.value
        catalogue = self._state.patient.catalogue.value
        self._stale = not self._watched
        if opened and not described:
            if self._watched and COLUMNS not in self._jobs.running:
                self._describe(opened)
            return
        self._forget("Reading the cohort…" if opened or catalogue else NOTHING_OPEN)
        if self._watched:
            id_column = opened.id_column(self._modelling.model.value) if opened else None
            synthetic = bool(catalogue and any(case.synthetic for case in catalogue.cases))
            work = partial(join, described, id_column, self._state.case_source(), synthetic)
            self._jobs.submit(
                JOIN, "Matching the table to the cases", lambda _: work(), self._joined, self._stopped
            )

    def _joined(self, joined: Joined | None) -> None:
        if joined is None:
            self.status.set(NOTHING_OPEN)
            return
        self.joined.set(joined)
        self._select()
        self._measure()

    def _measure(self) -> None:
        self._jobs.drop(DOSES)
        joined, model = self.joined.value, self._modelling.model.value
        if not joined or not (
            joined.matching.matched if joined.matching else not self._modelling.table.value
        ):
            return
        names = [name for name in self.doses.value if name not in joined.table]
        if list(map(key, names)) != [key(each.name) for each in joined.doses]:
            work = partial(joined.with_doses, names, model.recipe.aliases if model else {})
            self._jobs.submit(DOSES, "Computing the cohort's dose metrics", work, self._measured)

    def _measured(self, joined: Joined) -> None:
        self._state.findings.post(DOSES, (each for each in joined.findings if each.severity != Severity.INFO))
        self.selection.set(None)
        self.joined.set(joined)
        self._select()

    def _select(self) -> None:
        if joined := self.joined.value:
            query = self.query.value

            def work(progress: Progress) -> Selection:
                return select(joined.table, joined.id_column, joined.variables, query, progress)

            self._jobs.submit(SELECT, "Selecting rows", work, self.selection.set, self._stopped)

    def _stopped(self, finding: Finding) -> None:
        self._forget(f"{finding} Go to the Patient layout and back to try again.")
        self._stale = True
