"""Synthetic CT, RT Structure Set, RT Plan and RT Dose files from arrays."""

import datetime
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import uid
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.tag import Tag

from desktop_app.engine.dicom.geometry import Grid

_UTF8 = "ISO_IR 192"


@dataclass(frozen=True, eq=False)
class Roi:
    name: str
    contours_mm: Sequence[np.ndarray]
    """Each (points, 3), in patient coordinates."""
    colour: tuple[int, int, int] = (255, 0, 0)
    kind: str = "ORGAN"
    geometry: str = "CLOSED_PLANAR"


@dataclass(frozen=True)
class SyntheticPatient:
    """Makes datasets that refer to each other. The same seed gives the same UIDs."""

    seed: str
    patient_id: str
    name: str = ""
    date: datetime.date = datetime.date(2020, 1, 1)
    position: str = "HFS"

    def uid(self, role: str) -> str:
        return uid.generate_uid(entropy_srcs=[self.seed, "/", role])

    def ct(self, grid: Grid, hu: np.ndarray) -> list[Dataset]:
        """One dataset a frame of `hu`, which has the grid's shape."""
        return [
            self._instance(
                uid.CTImageStorage,
                "CT",
                f"ct {frame}",
                series="ct",
                ImageType=["DERIVED", "SECONDARY", "AXIAL"],
                InstanceNumber=frame + 1,
                AcquisitionNumber=None,
                KVP=None,
                PatientPosition=self.position,
                RescaleIntercept=0,
                RescaleSlope=1,
                **_pixels(grid, frame, np.rint(pixels).astype("<i2")),
            )
            for frame, pixels in enumerate(hu)
        ]

    def structure_set(self, rois: Sequence[Roi], label: str = "Structures") -> Dataset:
        frame, numbered = self.uid("frame"), list(enumerate(rois, 1))
        return self._instance(
            uid.RTStructureSetStorage,
            "RTSTRUCT",
            f"structures {label}",
            StructureSetLabel=label,
            StructureSetDate=f"{self.date:%Y%m%d}",
            StructureSetTime="",
            ReferencedFrameOfReferenceSequence=[item(FrameOfReferenceUID=frame)],
            StructureSetROISequence=[
                item(
                    ROINumber=number,
                    ReferencedFrameOfReferenceUID=frame,
                    ROIName=roi.name,
                    ROIGenerationAlgorithm="",
                )
                for number, roi in numbered
            ],
            ROIContourSequence=[_contours(number, roi) for number, roi in numbered],
            RTROIObservationsSequence=[
                item(
                    ObservationNumber=number,
                    ReferencedROINumber=number,
                    RTROIInterpretedType=roi.kind,
                    ROIInterpreter="",
                )
                for number, roi in numbered
            ],
        )

    def plan(
        self, fractions: int, prescription_gy: float, label: str = "Plan", structures: str = "Structures"
    ) -> Dataset:
        """A plan on the structure set labelled `structures`."""
        return self._instance(
            uid.RTPlanStorage,
            "RTPLAN",
            f"plan {label}",
            RTPlanLabel=label,
            RTPlanDate=f"{self.date:%Y%m%d}",
            RTPlanTime="",
            RTPlanGeometry="PATIENT",
            PlanIntent="CURATIVE",
            DoseReferenceSequence=[
                item(
                    DoseReferenceNumber=1,
                    DoseReferenceStructureType="SITE",
                    DoseReferenceType="TARGET",
                    TargetPrescriptionDose=_decimals([prescription_gy]),
                )
            ],
            FractionGroupSequence=[
                item(
                    FractionGroupNumber=1,
                    NumberOfFractionsPlanned=fractions,
                    NumberOfBeams=0,
                    NumberOfBrachyApplicationSetups=0,
                )
            ],
            PatientSetupSequence=[item(PatientSetupNumber=1, PatientPosition=self.position)],
            ReferencedStructureSetSequence=self._reference(
                uid.RTStructureSetStorage, f"structures {structures}"
            ),
        )

    def dose(self, grid: Grid, dose_gy: np.ndarray, plan: str = "Plan", bits: int = 16) -> Dataset:
        """The whole dose of the plan labelled `plan`, in 16 or 32 bits."""
        scaling = float(f"{float(dose_gy.max()) / {16: 5e4, 32: 4e9}[bits] or 1:.9g}")
        along_normal = grid.axes[0] @ np.cross(grid.axes[2], grid.axes[1])
        return self._instance(
            uid.RTDoseStorage,
            "RTDOSE",
            f"dose {plan}",
            InstanceNumber=1,
            NumberOfFrames=len(dose_gy),
            FrameIncrementPointer=Tag("GridFrameOffsetVector"),
            GridFrameOffsetVector=_decimals((grid.nodes_mm[0] - grid.nodes_mm[0][0]) * along_normal),
            DoseUnits="GY",
            DoseType="PHYSICAL",
            DoseSummationType="PLAN",
            DoseGridScaling=_decimals([scaling]),
            ReferencedRTPlanSequence=self._reference(uid.RTPlanStorage, f"plan {plan}"),
            **_pixels(grid, 0, np.rint(dose_gy / np.float64(scaling)).astype(f"<u{bits // 8}")),
        )

    def _reference(self, sop_class: str, role: str) -> list[Dataset]:
        return [item(ReferencedSOPClassUID=sop_class, ReferencedSOPInstanceUID=self.uid(role))]

    def _instance(self, sop_class: str, modality: str, role: str, series: str = "", **values: Any) -> Dataset:
        dataset = item(
            SpecificCharacterSet=_UTF8,
            SOPClassUID=sop_class,
            SOPInstanceUID=self.uid(role),
            StudyDate=f"{self.date:%Y%m%d}",
            StudyTime="",
            AccessionNumber="",
            Modality=modality,
            Manufacturer="Isodrift",
            ReferringPhysicianName="",
            OperatorsName="",
            PatientName=self.name,
            PatientID=self.patient_id,
            PatientBirthDate="",
            PatientSex="",
            StudyInstanceUID=self.uid("study"),
            SeriesInstanceUID=self.uid(f"series {series or role}"),
            StudyID="1",
            SeriesNumber=1,
            FrameOfReferenceUID=self.uid("frame"),
            PositionReferenceIndicator="",
            SyntheticData="YES",
            **values,
        )
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
        dataset.set_original_encoding(True, True, ["UTF8"])
        return dataset


def save(folder: Path, datasets: Iterable[Dataset]) -> list[Path]:
    """Write each dataset into `folder`, named by its modality and the end of its UID."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for dataset in datasets:
        paths.append(folder / f"{dataset.Modality}.{dataset.SOPInstanceUID[-10:]}.dcm")
        dataset.save_as(paths[-1], enforce_file_format=True)
    return paths


def item(**values: Any) -> Dataset:
    dataset = Dataset()
    for keyword, value in values.items():
        setattr(dataset, keyword, value)
    return dataset


def _decimals(numbers: Iterable[float]) -> list[str]:
    return [f"{number + 0.0:.9g}" for number in numbers]


def _pixels(grid: Grid, frame: int, pixels: np.ndarray) -> dict[str, Any]:
    bits = 8 * pixels.itemsize
    return {
        "ImagePositionPatient": _decimals(grid.to_patient([frame, 0, 0])),
        "ImageOrientationPatient": _decimals([*grid.axes[2], *grid.axes[1]]),
        "PixelSpacing": _decimals(grid.spacing_mm[1:]),
        "SliceThickness": _decimals(grid.spacing_mm[:1]),
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "Rows": pixels.shape[-2],
        "Columns": pixels.shape[-1],
        "BitsAllocated": bits,
        "BitsStored": bits,
        "HighBit": bits - 1,
        "PixelRepresentation": int(pixels.dtype.kind == "i"),
        "PixelData": pixels.tobytes(),
    }


def _encoded(group: int, element: int, value: bytes) -> bytes:
    padded = value + b" " * (len(value) % 2)
    return struct.pack("<HHI", group, element, len(padded)) + padded


def _contours(number: int, roi: Roi) -> Dataset:
    """The Contour Sequence is encoded here, since pydicom would make an object of every coordinate."""
    dataset = item(ReferencedROINumber=number, ROIDisplayColor=list(roi.colour))
    value = b"".join(
        _encoded(
            0xFFFE,
            0xE000,
            _encoded(0x3006, 0x0042, roi.geometry.encode())
            + _encoded(0x3006, 0x0046, b"%d" % len(points))
            + _encoded(0x3006, 0x0050, (b"\\%.4f" * points.size % tuple(points.ravel().tolist()))[1:]),
        )
        for points in roi.contours_mm
    )
    if value:
        tag = Tag("ContourSequence")
        dataset[tag] = RawDataElement(tag, "SQ", len(value), value, 0, True, True)
        dataset.set_original_encoding(True, True, "iso8859")
    return dataset
