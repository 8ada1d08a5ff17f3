"""The panels and commands of clinical advice."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.engine.findings import info
from desktop_app.engine.progress import Progress
from desktop_app.engine.study.documents import PATHWAY, THERAPY
from desktop_app.gui.advice.published_panel import PublishedPanel
from desktop_app.gui.advice.state import AdviceState
from desktop_app.gui.state.app import State
from desktop_app.gui.state.constraints import ConstraintState
from desktop_app.gui.widgets.dialogs import ask_file, tell

if TYPE_CHECKING:
    from desktop_app.engine.advice.published import PublishedModel
    from desktop_app.engine.study.recipe import Recipe
    from desktop_app.engine.workflows.therapy import Therapies

OPENING = "open advice"
PATHWAYS = "Pathways (*.toml)"
Show = Callable[[], object]


class AdvicePanels:
    """The dialogs are imported when they are first asked for."""

    def __init__(
        self, window: QWidget, state: State, constraints: ConstraintState, reveal: Callable[[str], object]
    ) -> None:
        self._window, self._app, self._constraints, self._reveal = window, state, constraints, reveal
        self.state = AdviceState(state)
        self.published = PublishedPanel(self.state, self._confirm)
        self.docks: dict[str, QWidget] = {"Published models": self.published}
        self._therapies: Therapies | None = None
        for value in (state.modelling.table, state.cases_changed):
            value.watch(lambda _: setattr(self, "_therapies", None))
        state.patient.patient_id.watch(lambda _: state.jobs.drop(OPENING))

    def fill_menu(self, menu: QMenu) -> None:
        groups: tuple[dict[str, Show], ...] = (
            {"&Published models": self._show_published, "&Library of published models…": self._library},
            {"&Compare plans…": self._compare},
            {
                "&Follow the pathway…": self._follow,
                "&Open a pathway…": self._ask_pathway,
                "&Edit the pathway…": self._edit_pathway,
                "&New pathway…": partial(self._edit_pathway, new=True),
            },
            {"&Rank therapies…": self._rank, "&Set up the therapies…": self._set_up},
        )
        for group in groups:
            for text, run in group.items():
                menu.addAction(text).triggered.connect(lambda *_, run=run: run())
            menu.addSeparator()

    def _later(self, title: str, prepare: Callable[[Progress], Show]) -> None:
        self._app.jobs.submit(OPENING, title, prepare, lambda show: show())

    def _show_published(self) -> None:
        self._reveal("Published models")
        self.state.read_shelf()

    def _confirm(self, model: "PublishedModel") -> None:
        from desktop_app.gui.advice.library import ConfirmForm

        ConfirmForm(self._window, self.state, model).open()

    def _library(self) -> None:
        from desktop_app.gui.advice.library import Library

        library = Library(self._window, self.state, lambda model: self._validate(library, model))
        library.open()

    def _lacks_table(self, parent: QWidget, subject: str) -> None:
        tell(parent, info(subject, "It needs the cohort's outcomes.", "Open their table or study first."))

    def _validate(self, parent: QWidget, model: "PublishedModel") -> None:
        from desktop_app.gui.advice.trial_wizard import TrialWizard

        if opened := self._app.modelling.table.value:
            TrialWizard(parent, self.state, opened, model).open()
        else:
            self._lacks_table(parent, "Validation")

    def _compare(self) -> None:
        from desktop_app.gui.advice.comparison import ComparisonForm

        patient = self._app.patient
        loaded, case = patient.contents.value, patient.selected.value
        course = patient.choices.value.course
        shown = {part.case.key for part in course.parts} if course else {case.key if case else ""}
        plans = [each for each in patient.plans_of(case) if each.key not in shown] if case else []
        others = [
            (each, patient.choices_for(each)) for each in plans if not each.plan or each.plan.for_treatment
        ]
        if loaded and others:
            ComparisonForm(self._window, self.state, loaded, others, self._constraints.current.value).open()
        else:
            remedy = "Open a folder that holds two of the patient's plans, and show the reference."
            tell(self._window, info("Compare plans", "The patient on show has no other plan.", remedy))

    def _ask_pathway(self) -> None:
        ask_file(self._window, "Open a pathway", PATHWAYS, self._follow)

    def _follow(self, path: Path | None = None) -> None:
        """By default, the one that was last used."""
        name = path or self._app.study.documents.value.get(PATHWAY)
        if name is None:
            self._ask_pathway()
            return

        def prepare(_: Progress) -> Show:
            from desktop_app.engine.advice.pathway import read_pathway
            from desktop_app.engine.workflows.diagnosis import open_pathway
            from desktop_app.gui.advice.pathway import PathwayForm

            opened = open_pathway(read_pathway(Path(name)))

            def show() -> None:
                self._app.study.store(PATHWAY, str(name))
                PathwayForm(self._window, self.state, opened).open()

            return show

        self._later("Opening the pathway", prepare)

    def _edit_pathway(self, new: bool = False) -> None:
        name = None if new else self._app.study.documents.value.get(PATHWAY)

        def prepare(_: Progress) -> Show:
            from desktop_app.engine.advice.pathway import read_pathway
            from desktop_app.gui.advice.pathway_editor import PathwayEditor

            start = read_pathway(Path(name)) if name else None
            return lambda: PathwayEditor(self._window, start, self._follow).open()

        self._later("Opening the editor", prepare)

    def _set_up(self) -> None:
        from desktop_app.gui.advice.therapy_wizard import TherapyWizard

        def keep(recipe: "Recipe", therapies: "Therapies") -> None:
            document = recipe.model_dump(mode="json")
            self._app.study.store(THERAPY, {"column": therapies.column, "recipe": document})
            self._show_ranking(therapies)

        if opened := self._app.modelling.table.value:
            TherapyWizard(
                self._window, self._app, opened, self._app.study.documents.value.get(THERAPY), keep
            ).open()
        else:
            self._lacks_table(self._window, "Rank therapies")

    def _rank(self) -> None:
        """The models are learned again whenever the table or the cases have changed."""
        stored, opened = self._app.study.documents.value.get(THERAPY), self._app.modelling.table.value
        source = self._app.case_source()
        if self._therapies:
            self._show_ranking(self._therapies)
            return
        if not (stored and opened):
            self._set_up()
            return

        def prepare(progress: Progress) -> Show:
            from desktop_app.engine.study.recipe import make_recipe
            from desktop_app.engine.workflows.therapy import learn_therapies

            recipe = make_recipe(stored["recipe"])
            cases = source if any(name not in opened.table for name in recipe.predictors) else None
            return partial(
                self._show_ranking, learn_therapies(recipe, stored["column"], opened.table, cases, progress)
            )

        self._later("Learning each therapy's model", prepare)

    def _show_ranking(self, therapies: "Therapies") -> None:
        from desktop_app.gui.advice.therapy import TherapyForm

        self._therapies = therapies
        TherapyForm(self._window, self.state, therapies).open()
