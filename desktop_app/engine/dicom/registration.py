"""Rigid Spatial Registration objects (PS3.3 C.20.2)."""

from collections.abc import Iterable, Iterator

import numpy as np

from desktop_app.engine.dicom.case import Registration, Source
from desktop_app.engine.dicom.elements import Elements
from desktop_app.engine.errors import InputError


def read_registrations(source: Source, elements: Elements) -> Iterator[Registration]:
    """Each item's matrices carry its frame of reference into the object's own, first matrix first."""
    own = elements.code("FrameOfReferenceUID")
    for item in elements.items("RegistrationSequence"):
        steps = item.under("MatrixRegistrationSequence", "MatrixSequence")
        values = [step.numbers("FrameOfReferenceTransformationMatrix") for step in steps]
        if not values or any(len(numbers) != 16 for numbers in values):
            raise ValueError("it has no valid transformation matrix")
        matrix = np.eye(4)
        for numbers in values:
            matrix = np.reshape(numbers, (4, 4)) @ matrix
        if (frame := item.code("FrameOfReferenceUID")) not in ("", own):
            yield Registration(source, frame, own, tuple(matrix.ravel().tolist()))


def is_rigid(registration: Registration) -> bool:
    matrix = np.reshape(registration.matrix, (4, 4))
    turn = matrix[:3, :3]
    upright = np.allclose(matrix[3], [0, 0, 0, 1]) and np.linalg.det(turn) > 0
    return bool(upright and np.allclose(turn @ turn.T, np.eye(3), atol=1e-3))


def routes(registrations: Iterable[Registration], start: str, end: str) -> list[tuple[np.ndarray, Source]]:
    """The (4, 4) transforms from one frame of reference to another that a single file gives."""
    into: dict[Source, dict[str, np.ndarray]] = {}
    for one in registrations:
        frames = into.setdefault(one.source, {one.to_frame_uid: np.eye(4)})
        frames[one.from_frame_uid] = np.reshape(one.matrix, (4, 4))
    return [
        (np.linalg.inv(frames[end]) @ frames[start], source)
        for source, frames in into.items()
        if start in frames and end in frames
    ]


def find_transform(
    registrations: Iterable[Registration], start: str, end: str
) -> tuple[np.ndarray, Source] | None:
    found = routes(registrations, start, end)
    for matrix, source in found[1:]:
        if not np.allclose(matrix, found[0][0], atol=1e-3):
            raise InputError(
                str(source),
                f"It and {found[0][1]} register the same images differently.",
                "Open the case with only the right one.",
            )
    return found[0] if found else None
