"""Light references to the files of a case. They hold no pixels and no contours."""

import datetime
from dataclasses import dataclass
from pathlib import PurePath

from desktop_app.engine.findings import Finding


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or a member of a zip archive."""

    path: str
    member: str = ""

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else self.path

    @property
    def name(self) -> str:
        return PurePath(self.member or self.path).name


@dataclass(frozen=True)
class ImageSeries:
    uid: str
    modality: str
    frame_uid: str
    label: str
    patient_position: str
    sources: tuple[Source, ...]
    normal: tuple[float, ...]
    levels_mm: tuple[float, ...]
    """Where the slices lie along the normal, rising."""
    thickness_mm: float | None


@dataclass(frozen=True)
class StructureSetFile:
    source: Source
    uid: str
    label: str
    frame_uids: tuple[str, ...]
    series_uids: tuple[str, ...]
    names: tuple[str, ...]


@dataclass(frozen=True)
class FractionGroup:
    number: int
    fractions: int | None
    beams: tuple[int, ...]
    """The numbers of the beams, or brachytherapy set-ups, that deliver treatment."""


@dataclass(frozen=True)
class Plan:
    source: Source
    uid: str
    label: str
    structure_set_uid: str
    groups: tuple[FractionGroup, ...]
    prescriptions_gy: tuple[float, ...]
    """The distinct target doses, rising."""
    intent: str
    approval: str
    patient_position: str

    @property
    def for_treatment(self) -> bool:
        return self.intent not in ("VERIFICATION", "MACHINE_QA", "SERVICE") and self.approval != "REJECTED"


@dataclass(frozen=True)
class DoseFile:
    source: Source
    uid: str
    frame_uid: str
    summation: str
    dose_type: str
    plan_uids: tuple[str, ...]
    structure_set_uid: str
    covers: tuple[tuple[int, tuple[int, ...]], ...]
    """The fraction groups that it refers to, each with the beams that it names."""
    frame_step_mm: float | None
    refusal: str
    """Why it holds no dose in Gy, if its header shows that."""


@dataclass(frozen=True)
class Registration:
    """One rigid transform of a Spatial Registration object."""

    source: Source
    from_frame_uid: str
    to_frame_uid: str
    matrix: tuple[float, ...]
    """4 × 4, row by row."""


@dataclass(frozen=True)
class Case:
    """One patient's linked images, structures, plan and dose. Any of the four may be absent."""

    patient_id: str
    patient_name: str = ""
    date: datetime.date | None = None
    synthetic: bool = False
    dose_label: str = ""
    """Distinct among the patient's cases. Empty without a dose."""
    doses: tuple[DoseFile, ...] = ()
    """One file, or the parts of a plan's dose."""
    plan: Plan | None = None
    structure_set: StructureSetFile | None = None
    structure_sets: tuple[StructureSetFile, ...] = ()
    """All of the patient's, for the user to choose from."""
    images: tuple[ImageSeries, ...] = ()
    """The series in the case's frame of reference or registered to it, the planning image first."""
    registrations: tuple[Registration, ...] = ()
    findings: tuple[Finding, ...] = ()
    """How the structure set was linked, or why none was."""

    @property
    def plan_label(self) -> str:
        return self.plan.label if self.plan else ""

    @property
    def frame_uid(self) -> str:
        """The frame of reference in which the case is shown."""
        stated = [*self.structure_set.frame_uids] if self.structure_set else []
        of_dose = [dose.frame_uid for dose in self.doses]
        shared = [frame for frame in stated if frame in of_dose]
        return next(filter(None, [*shared, *stated, *of_dose, *(one.frame_uid for one in self.images)]), "")

    @property
    def key(self) -> str:
        """Tells the case from every other, and stays the same when its files are moved."""
        parts = self.doses or ((self.structure_set,) if self.structure_set else self.images[:1])
        return "/".join([self.patient_id, *sorted(part.uid for part in parts)])

    @property
    def title(self) -> str:
        """The subject of findings about the whole case."""
        return ", ".join(filter(None, [f"Patient {self.patient_id or self.patient_name}", self.dose_label]))

    @property
    def patient_position(self) -> str:
        """Such as HFS or FFP. Empty if no file says."""
        stated = [part.patient_position for part in (*self.images[:1], self.plan) if part]
        return next(filter(None, stated), "")


@dataclass(frozen=True)
class Catalogue:
    cases: tuple[Case, ...]
    findings: tuple[Finding, ...]
