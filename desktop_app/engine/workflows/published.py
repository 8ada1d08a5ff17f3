"""The published models' results for one case."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from desktop_app.engine.advice.assessment import Assessment, assess_all
from desktop_app.engine.advice.published import PublishedModel
from desktop_app.engine.cohort.column import Cell
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import AS_FILED, Choices
from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.workflows.case_values import one_of_several
from desktop_app.engine.workflows.dvh import CaseDvhs, LoadedCase, load_case
from desktop_app.engine.workflows.exposure import Naming, dose_caveats, exposure, needed_structures
from desktop_app.engine.workflows.shifted_dvhs import shifted_dvhs


@dataclass(frozen=True, eq=False)
class PlanDvhs:
    """A plan's DVHs as planned and under each set-up error."""

    loaded: LoadedCase
    planned: CaseDvhs
    shifted: Mapping[str, CaseDvhs]
    setup_mm: float

    @classmethod
    def of(
        cls, loaded: LoadedCase, planned: CaseDvhs, moving: Iterable[str], setup_mm: float, progress: Progress
    ) -> "PlanDvhs":
        """Only the structures named as `moving` are computed again."""
        names = set(moving)
        few = replace(loaded, structures=tuple(each for each in loaded.structures if each.name in names))
        return cls(loaded, planned, shifted_dvhs(few, setup_mm, progress=progress), setup_mm)

    def assess(
        self, models: Sequence[PublishedModel], naming: Naming, given: Mapping[str, Cell]
    ) -> list[Assessment]:
        structures = needed_structures(models)
        planned = exposure(self.loaded, self.planned, structures, naming)
        shifted = {way: exposure(self.loaded, dvhs, structures, naming) for way, dvhs in self.shifted.items()}
        return assess_all(models, planned, given, shifted)


@dataclass(frozen=True, eq=False)
class CaseRisks:
    case: Case
    assessments: Sequence[Assessment]
    setup_mm: float
    findings: Sequence[Finding]

    def listed(self, everything: bool = False) -> list[Assessment]:
        """Results come first. Models of organs that the case lacks are left out, unless that leaves none."""
        own = [each for each in self.assessments if each.contoured or everything] or self.assessments
        return sorted(own, key=lambda each: (each.value is None, each.inputs is None, not each.contoured))


def load_for(structures: Iterable[str], case: Case, choices: Choices, naming: Naming) -> LoadedCase:
    """The case with only the structures that these names may mean."""
    if choices.label_maps or choices.structure_set or not case.structure_set:
        return load_case(case, choices)
    names = [*case.structure_set.names, *(each.name for each in choices.derived)]
    return load_case(case, choices, naming.among(structures, names))


def case_risks(
    models: Sequence[PublishedModel],
    loaded: LoadedCase,
    dvhs: CaseDvhs,
    naming: Naming,
    given: Mapping[str, Cell],
    setup_mm: float,
    cases: Iterable[Case] = (),
    progress: Progress = SILENT,
) -> CaseRisks:
    """`cases` may hold the patient's other plans."""
    moving = naming.among(needed_structures(models), [each.name for each in loaded.structures])
    assessments = PlanDvhs.of(loaded, dvhs, moving, setup_mm, progress).assess(models, naming, given)
    own = [found for each in dvhs.structures if each.name in moving for found in each.findings]
    plans = [(each, AS_FILED) for each in cases if each.patient_id == loaded.case.patient_id]
    caveats = [
        *one_of_several((loaded.case, loaded.choices), plans),
        *dose_caveats(loaded),
        *(each for each in own if each.severity is not Severity.INFO),
    ]
    return CaseRisks(loaded.case, assessments, setup_mm, caveats)


def row_values(
    table: Table, patient: str, names: Iterable[str], id_column: str | None = None
) -> dict[str, Cell]:
    """The patient's values in the columns with these names, where all of the patient's rows agree."""
    if not patient or not table.id_column(id_column):
        return {}
    rows = table.about(patient, id_column)
    columns = {name: set(rows.column(name).values()) for name in names if name in rows and rows.rows}
    return {name: cells.pop() for name, cells in columns.items() if len(cells) == 1}
