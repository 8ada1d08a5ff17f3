"""What a scan keeps of each file, gathered by patient."""

import datetime
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.case import (
    DoseFile,
    FractionGroup,
    ImageSeries,
    Plan,
    Registration,
    Source,
    StructureSetFile,
)
from desktop_app.engine.dicom.elements import Elements, read_elements
from desktop_app.engine.dicom.image import frames_of
from desktop_app.engine.dicom.pixels import pixel_shape, plane_axes, plane_position
from desktop_app.engine.dicom.registration import is_rigid, read_registrations
from desktop_app.engine.findings import Finding, warning

_STORAGE = "1.2.840.10008.5.1.4.1.1."
_MODALITIES = {
    _STORAGE + ending: modality
    for modality, endings in {
        "CT": ("2", "2.1", "2.2"),
        "MR": ("4", "4.1", "4.4"),
        "PT": ("128", "128.1", "130"),
        "RTDOSE": ("481.2",),
        "RTSTRUCT": ("481.3",),
        "RTPLAN": ("481.5", "481.8"),
        "REG": ("66.1",),
        "DEFORMABLE": ("66.3",),
    }.items()
    for ending in endings
}
_CONTENT = {
    (): "FrameOfReferenceUID ImagePositionPatient ImageOrientationPatient PixelSpacing GridFrameOffsetVector "
    "DoseUnits DoseType DoseSummationType DoseGridScaling PixelData RTPlanLabel PlanIntent ApprovalStatus",
    ("ReferencedRTPlanSequence",): "ReferencedSOPInstanceUID",
    (
        "ReferencedRTPlanSequence",
        "ReferencedFractionGroupSequence",
        "ReferencedBeamSequence",
    ): "ReferencedBeamNumber",
    ("ReferencedStructureSetSequence",): "ReferencedSOPInstanceUID",
    ("FractionGroupSequence",): "NumberOfFractionsPlanned NumberOfBeams",
    ("DoseReferenceSequence",): "TargetPrescriptionDose",
    ("StructureSetROISequence",): "ROINumber ROIName ReferencedFrameOfReferenceUID",
    ("ROIContourSequence", "ContourSequence"): "ContourData",
    (
        "RegistrationSequence",
        "MatrixRegistrationSequence",
        "MatrixSequence",
    ): "FrameOfReferenceTransformationMatrix",
}


def modality_of(elements: Elements) -> str:
    """The kind of object, or nothing for a kind that is not read. Private classes go by their Modality."""
    sop_class = elements.code("SOPClassUID")
    if sop_class.startswith(_STORAGE):
        return _MODALITIES.get(sop_class, "")
    modality = elements.code("Modality")
    if not modality and not sop_class and "DirectoryRecordSequence" not in elements:
        raise ValueError("it does not say what kind of object it is, so it is cut short or damaged")
    return modality if modality in _MODALITIES.values() else ""


@dataclass
class _Series:
    label: str
    patient_position: str
    thickness_mm: float | None
    sources: dict[int, Source] = field(default_factory=dict)
    levels_mm: set[float] = field(default_factory=set)


@dataclass
class PatientFiles:
    patient_id: str
    name: str
    synthetic: bool = False
    dates: dict[str, datetime.date | None] = field(default_factory=dict)
    """By the UID of the object or series."""
    structure_sets: list[StructureSetFile] = field(default_factory=list)
    plans: list[Plan] = field(default_factory=list)
    doses: list[DoseFile] = field(default_factory=list)
    registrations: list[Registration] = field(default_factory=list)
    _series: dict[tuple[str, str, str, tuple[float, ...], int, int], _Series] = field(default_factory=dict)
    _seen: dict[tuple[str, str], list[Source]] = field(default_factory=dict)

    def add(self, source: Source, elements: Elements, modality: str, findings: list[Finding]) -> None:
        self.synthetic |= elements.code("SyntheticData") == "YES"
        if modality in ("CT", "MR", "PT"):
            self._add_image(source, elements, modality)
            return
        uid = elements.code("SOPInstanceUID") or source.name
        namesakes = self._seen.setdefault((modality, uid), [])
        if any(_content(source) == _content(other) for other in namesakes):
            return
        if modality == "RTSTRUCT":
            self.structure_sets.append(_structure_set(source, uid, elements))
        elif modality == "RTPLAN":
            self.plans.append(_plan(source, uid, elements))
        elif modality == "RTDOSE":
            self.doses.append(_dose(source, f"{uid}+{len(namesakes)}" if namesakes else uid, elements))
        else:
            found = list(read_registrations(source, elements))
            if modality == "REG" and all(map(is_rigid, found)):
                self.registrations += found
            else:
                findings.append(warning(str(source), "This registration is not rigid, so it is not used."))
        if namesakes:
            cause = f"It has the UID of {namesakes[0]}, but other content. Both are kept."
            findings.append(warning(str(source), cause, "Remove the one that is out of date."))
        namesakes.append(source)
        self.dates[uid] = _date(elements)

    def _add_image(self, source: Source, elements: Elements, modality: str) -> None:
        if "LOCALIZER" in elements.code("ImageType"):
            return
        count, rows, columns = pixel_shape(elements, limits.IMAGE_VOXELS)
        frames = frames_of(elements, count)
        normal = _normal(frames[0].orientation)
        levels = [
            round(sum(n * x for n, x in zip(normal, plane_position(frame.position), strict=True)), 3)
            for frame in frames
        ]
        uid, frame_uid = elements.code("SeriesInstanceUID"), elements.code("FrameOfReferenceUID")
        key = uid, modality, frame_uid, normal, rows, columns
        if key not in self._series:
            key = next((old for old in self._series if _same_stack(old, key)), key)
        if key not in self._series:
            self.dates[uid] = _date(elements)
            self._series[key] = _Series(
                f"{modality} {elements.text('SeriesDescription')}".strip(),
                elements.code("PatientPosition"),
                elements.positive("SliceThickness"),
            )
        self._series[key].sources.setdefault(hash((elements.raw("SOPInstanceUID"), levels[0])), source)
        self._series[key].levels_mm.update(levels)

    def images(self) -> list[ImageSeries]:
        return [
            ImageSeries(
                uid,
                modality,
                frame_uid,
                series.label,
                series.patient_position,
                tuple(series.sources.values()),
                normal,
                tuple(sorted(series.levels_mm)),
                series.thickness_mm,
            )
            for (uid, modality, frame_uid, normal, *_), series in self._series.items()
        ]


def _same_stack(one: tuple, other: tuple) -> bool:
    """Scanners round the orientation differently from slice to slice."""
    return one[:3] + one[4:] == other[:3] + other[4:] and np.allclose(one[3], other[3], atol=1e-3)


@lru_cache(maxsize=64)
def _normal(orientation: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(plane_axes(orientation)[0].tolist())


def _content(source: Source) -> list[bytes]:
    """What a second copy must repeat, however it is encoded, to be the same object."""
    elements = read_elements(source)
    return [
        item.raw(keyword).strip(b" \0")
        for sequences, keywords in _CONTENT.items()
        for item in elements.under(*sequences)
        for keyword in keywords.split()
    ]


def _date(elements: Elements) -> datetime.date | None:
    for keyword in ("RTPlanDate", "StructureSetDate", "StudyDate", "ContentDate", "InstanceCreationDate"):
        try:
            return datetime.date.fromisoformat(elements.code(keyword).replace(".", ""))
        except ValueError:
            continue
    return None


def _referenced(elements: Elements, sequence: str) -> tuple[str, ...]:
    return tuple(filter(None, (item.code("ReferencedSOPInstanceUID") for item in elements.items(sequence))))


def _structure_set(source: Source, uid: str, elements: Elements) -> StructureSetFile:
    if "ROIContourSequence" not in elements:
        raise ValueError("it has no ROI Contour Sequence, so it is cut short or holds no structures")
    rois = elements.items("StructureSetROISequence")
    if len(rois) > limits.STRUCTURES:
        raise ValueError(f"its {len(rois):,} structures are over the limit of {limits.STRUCTURES:,}")
    frames = [roi.code("ReferencedFrameOfReferenceUID") for roi in rois]
    if not any(frames):
        stating = [*elements.items("ReferencedFrameOfReferenceSequence"), elements]
        frames = [item.code("FrameOfReferenceUID") for item in stating]
    series = elements.under(
        "ReferencedFrameOfReferenceSequence", "RTReferencedStudySequence", "RTReferencedSeriesSequence"
    )
    return StructureSetFile(
        source,
        uid,
        elements.text("StructureSetLabel") or source.name,
        tuple(dict.fromkeys(filter(None, frames))),
        tuple(item.code("SeriesInstanceUID") for item in series),
        tuple(roi.text("ROIName") for roi in rois),
    )


def _plan(source: Source, uid: str, elements: Elements) -> Plan:
    not_treating = {
        beam.integer("BeamNumber")
        for beam in elements.items("BeamSequence") + elements.items("IonBeamSequence")
        if beam.code("TreatmentDeliveryType") not in ("", "TREATMENT", "CONTINUATION")
    }
    groups = []
    for group in elements.items("FractionGroupSequence"):
        beams = group.items("ReferencedBeamSequence")
        # Eclipse calls its imaging fields TREATMENT, but gives them no meterset.
        metered = [beam for beam in beams if beam.positive("BeamMeterset") or beam.positive("BeamDose")]
        numbers = [beam.integer("ReferencedBeamNumber") for beam in metered or beams]
        treating = [number for number in numbers if number not in not_treating] + _setups(group)
        fractions = group.integer("NumberOfFractionsPlanned")
        groups.append(
            FractionGroup(
                group.integer("FractionGroupNumber") or 0,
                fractions if fractions and fractions > 0 else None,
                tuple(number for number in treating if number is not None),
            )
        )
    targets = [
        (item.code("DoseReferenceStructureType") in ("POINT", "COORDINATES"), dose_gy)
        for item in elements.items("DoseReferenceSequence")
        if item.code("DoseReferenceType") != "ORGAN_AT_RISK"
        and (dose_gy := item.positive("TargetPrescriptionDose"))
    ]
    to_volumes = {dose_gy for at_point, dose_gy in targets if not at_point}
    return Plan(
        source,
        uid,
        elements.text("RTPlanLabel") or elements.text("RTPlanName") or source.name,
        next(iter(_referenced(elements, "ReferencedStructureSetSequence")), ""),
        tuple(groups),
        tuple(sorted(to_volumes or {dose_gy for _, dose_gy in targets})),
        elements.code("PlanIntent"),
        elements.code("ApprovalStatus"),
        next((setup.code("PatientPosition") for setup in elements.items("PatientSetupSequence")), ""),
    )


def _setups(group: Elements) -> list[int | None]:
    setups = group.items("ReferencedBrachyApplicationSetupSequence")
    return [setup.integer("ReferencedBrachyApplicationSetupNumber") for setup in setups]


def _dose(source: Source, uid: str, elements: Elements) -> DoseFile:
    units, dose_type = elements.code("DoseUnits"), elements.code("DoseType")
    summation = elements.code("DoseSummationType")
    refusal = ""
    if not elements.span("PixelData")[1] > elements.span("PixelData")[0]:
        refusal = "It has no pixel data, so it holds no dose grid."
    elif units != "GY":
        refusal = f"Its Dose Units are {units or 'not stated'}, so it gives no dose in Gy."
    elif dose_type == "ERROR":
        refusal = "Its Dose Type is ERROR: it holds a difference between doses."
    elif summation == "CONTROL_POINT":
        refusal = "Its Dose Summation Type is CONTROL_POINT: it holds part of one beam."
    else:
        pixel_shape(elements, limits.DOSE_VOXELS)
    covers = []
    for group in elements.under("ReferencedRTPlanSequence", "ReferencedFractionGroupSequence"):
        beams = [beam.integer("ReferencedBeamNumber") for beam in group.items("ReferencedBeamSequence")]
        numbers = tuple(number for number in beams + _setups(group) if number is not None)
        covers.append((group.integer("ReferencedFractionGroupNumber") or 0, numbers))
    offsets = elements.numbers("GridFrameOffsetVector")
    return DoseFile(
        source,
        uid,
        elements.code("FrameOfReferenceUID"),
        summation,
        dose_type,
        _referenced(elements, "ReferencedRTPlanSequence"),
        next(iter(_referenced(elements, "ReferencedStructureSetSequence")), ""),
        tuple(covers),
        abs(offsets[1] - offsets[0]) if len(offsets) > 1 else None,
        refusal,
    )
