"""The cases that are open, and the patient on show.

A case arrives in steps: its structures and dose, then its image and its DVHs. Each step's job is dropped
when the patient or the user's choices change, so nothing late can reach the panels.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from desktop_app.engine.cohort.numbers import natural
from desktop_app.engine.dicom.case import Case, Catalogue
from desktop_app.engine.dicom.choices import AS_FILED, Choices
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.engine.spelling import key
from desktop_app.gui.state.findings import Findings
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.value import Value
from desktop_app.gui.state.view import ViewState
from desktop_app.plots.slices.layers import ImageLayer
from desktop_app.plots.slices.scene import Scene

if TYPE_CHECKING:
    from desktop_app.engine.workflows.dvh import CaseDvhs, LoadedCase

SCAN, CASE, IMAGE, DVHS = "scan", "case", "image", "dvhs"
NOTHING_OPEN = "Open a DICOM folder from the File menu, or drop one on the window."


def _scan(paths: Sequence[Path], progress: Progress) -> Catalogue:
    from desktop_app.engine.dicom.catalogue import scan

    return scan(paths, progress)


def _load(case: Case, choices: Choices, _: Progress) -> tuple["LoadedCase", Scene]:
    from desktop_app.engine.workflows.dvh import load_case
    from desktop_app.plots.slices.building import build_scene

    loaded = load_case(case, choices)
    return loaded, build_scene(loaded)


def _read_image(loaded: "LoadedCase", uid: str, progress: Progress) -> ImageLayer:
    from desktop_app.plots.slices.building import build_image

    return build_image(loaded, uid, progress)


def _compute(loaded: "LoadedCase", progress: Progress) -> "CaseDvhs":
    from desktop_app.engine.workflows.dvh import loaded_dvhs

    return loaded_dvhs(loaded, conformity=True, progress=progress)


class PatientState:
    def __init__(self, jobs: JobRunner, findings: Findings) -> None:
        self._jobs, self._findings = jobs, findings
        self.catalogue: Value[Catalogue | None] = Value(None)
        self.patient_id: Value[str | None] = Value(None)
        self.selected: Value[Case | None] = Value(None)
        self.choices: Value[Choices] = Value(AS_FILED)
        """Those of the selected case."""
        self.chosen: Value[tuple[Case, Choices] | None] = Value(None)
        """The user's latest change to any case's choices."""
        self.contents: Value[LoadedCase | None] = Value(None)
        self.dvhs: Value[CaseDvhs | None] = Value(None)
        self.status: Value[str] = Value(NOTHING_OPEN)
        """What an empty panel should say. Empty once the DVHs are there."""
        self.view = ViewState()
        self.image_uid = ""
        self._choices: dict[str, Choices] = {}
        self._interrupted = False

    def open(self, paths: Sequence[Path], then: Callable[[], object] | None = None) -> None:
        """If the paths hold no case, what is open stays open."""

        def opened(catalogue: Catalogue) -> None:
            self._findings.post(SCAN, catalogue.findings)
            if not catalogue.cases:
                self._jobs.failure.emit(catalogue.findings[-1])
                return
            self._show(None, None)
            self.adopt(catalogue, {})
            if then:
                then()

        self._jobs.submit(SCAN, "Opening DICOM", partial(_scan, paths), opened)

    def adopt(
        self, catalogue: Catalogue | None, choices: Mapping[str, Choices], first: Case | None = None
    ) -> None:
        """List these cases, with choices by case key. The case on show stays, unless `first` is given."""
        if SCAN in self._jobs.running:
            self._jobs.drop(SCAN)
        self._choices, shown = dict(choices), self.selected.value
        cases = sorted(catalogue.cases if catalogue else (), key=lambda case: natural(case.patient_id))
        wanted = first or shown
        case = next((each for each in cases if each.key == wanted.key), None) if wanted else None
        if shown and case == shown and self.choices_for(shown) == self.choices.value:
            cases[cases.index(shown)] = case = shown
        else:
            self._show(None, None)
        self.catalogue.set(replace(catalogue, cases=tuple(cases)) if catalogue and cases else None)
        if cases:
            self.select(case or self._best(cases))

    def select(self, case: Case) -> None:
        """Selecting the case on show takes up again whatever was cancelled or failed."""
        if case is not self.selected.value:
            self._show(case.patient_id, case)
        elif self._interrupted:
            self._reload(case)

    def select_patient(self, patient_id: str) -> None:
        cases = self.catalogue.value.cases if self.catalogue.value else ()
        own = [case for case in cases if case.patient_id == patient_id]
        own = own or [case for case in cases if key(case.patient_id) == key(patient_id)]
        if not patient_id or len({case.patient_id for case in own}) != 1:
            self._show(patient_id, None)
        elif not any(case is self.selected.value for case in own):
            self.select(self._best(own))

    def _best(self, cases: Sequence[Case]) -> Case:
        """The first that has a course, or else a dose that can be read on structures."""

        def flaws(case: Case) -> tuple[bool, ...]:
            no_dose = not case.doses or bool(case.doses[0].refusal)
            no_treatment = bool(case.plan and not case.plan.for_treatment)
            return self.choices_for(case).course is None, no_dose, no_treatment, case.structure_set is None

        return min(cases, key=flaws)

    def plans_of(self, case: Case) -> list[Case]:
        """The cases of the same patient that have a dose, this one included."""
        cases = self.catalogue.value.cases if self.catalogue.value else ()
        who = case.patient_id, case.patient_name
        return [other for other in cases if other.doses and (other.patient_id, other.patient_name) == who]

    def choices_for(self, case: Case) -> Choices:
        return self._choices.get(case.key, AS_FILED) if self._choices else AS_FILED

    def choose(self, case: Case, **changes: Any) -> None:
        """Change some fields of the case's `Choices`."""
        self._choices[case.key] = replace(self.choices_for(case), **changes)
        if case is self.selected.value:
            if "structure_set" in changes or "same_frame" in changes:
                self._forget_view()
            elif "derived" in changes or "label_maps" in changes:
                self.view.forget_from(len(self._filed()))
            self._reload(case)
        self.chosen.set((case, self._choices[case.key]))

    def _filed(self) -> list[object]:
        """The structures of the structure set. Those that the user adds come after them."""
        structures = self.contents.value.structures if self.contents.value else ()
        return [structure for structure in structures if structure.number is not None]

    def show_image(self, uid: str) -> None:
        self.image_uid = uid
        self.view.amend(image=None)
        self._request_image()

    def _forget_view(self) -> None:
        self._jobs.drop(IMAGE)
        self.view.clear()

    def _forget_results(self) -> None:
        self._jobs.drop(CASE, DVHS)
        self._interrupted = False
        self.view.amend(dose=None, outlines={})
        self.dvhs.set(None)
        self.contents.set(None)

    def _show(self, patient_id: str | None, case: Case | None) -> None:
        """The id and the case never disagree: the case is None while the id changes."""
        self._forget_view()
        self._forget_results()
        self.selected.set(None)
        self.choices.set(AS_FILED)
        self.patient_id.set(patient_id)
        if case is None:
            self.status.set(
                NOTHING_OPEN if patient_id is None else f"This patient has no DICOM. {NOTHING_OPEN}"
            )
            return
        self.image_uid = case.images[0].uid if case.images else ""
        self.selected.set(case)
        self._reload(case)

    def _reload(self, case: Case) -> None:
        self.status.set("Reading the case…")
        self._forget_results()
        self.choices.set(self.choices_for(case))
        work = partial(_load, case, self.choices.value)
        self._jobs.submit(CASE, "Reading structures and dose", work, self._loaded, self._stopped)

    def _loaded(self, result: tuple["LoadedCase", Scene]) -> None:
        loaded, scene = result
        own = (finding for structure in loaded.structures for finding in structure.findings)
        self._findings.post(CASE, (*loaded.findings, *own))
        self.view.show(scene)
        self.status.set("Computing the DVHs…")
        self.contents.set(loaded)
        if not (self.view.scene.value and self.view.scene.value.image):
            self._request_image()
        self._jobs.submit(DVHS, "Computing DVHs", partial(_compute, loaded), self._computed, self._stopped)

    def _request_image(self) -> None:
        if (loaded := self.contents.value) and self.image_uid:
            work = partial(_read_image, loaded, self.image_uid)
            self._jobs.submit(IMAGE, "Reading the image", work, self._image_read, self._image_stopped)

    def _image_read(self, image: ImageLayer) -> None:
        self._findings.post(IMAGE, image.volume.findings)
        self.view.amend(image=image)

    def _computed(self, dvhs: "CaseDvhs") -> None:
        self._findings.post(DVHS, (finding for each in dvhs.structures for finding in each.findings))
        self.dvhs.set(dvhs)
        self.status.set("")

    def _image_stopped(self, _: Finding) -> None:
        self._interrupted = True

    def _stopped(self, finding: Finding) -> None:
        self._interrupted = True
        self.status.set(f"{finding} Click the case to try again.")
