"""Stored pixel values, and the plane that they lie in (PS3.3 C.7.6.2 and C.7.6.3)."""

import math
from io import BytesIO

import numpy as np
import pydicom
from pydicom import uid

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.elements import Elements

_PLAIN = ("", uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian)


def pixel_shape(elements: Elements, most_voxels: int) -> tuple[int, int, int]:
    """(frames, rows, columns), if that is within the limit and fits the bytes that are there."""
    frames = elements.integer("NumberOfFrames")
    shape = 1 if frames is None else frames, elements.unsigned("Rows"), elements.unsigned("Columns")
    claim = f"its header claims {' × '.join(map(str, shape))} voxels"
    if min(shape) < 1 or math.prod(shape) > most_voxels:
        raise ValueError(f"{claim}, and from 1 to {most_voxels:,} can be read")
    bits = elements.unsigned("BitsAllocated")
    if bits not in (8, 16, 32) or elements.unsigned("SamplesPerPixel") > 1:
        raise ValueError("its pixels are not single values of 8, 16 or 32 bits")
    start, end = elements.span("PixelData")
    plain = elements.file.syntax in (*_PLAIN, uid.ExplicitVRBigEndian)
    if plain and not 0 <= end - start - math.prod(shape) * bits // 8 < 4:
        raise ValueError(f"{claim} of {bits} bits, but it holds {end - start:,} bytes of pixels")
    return shape


def read_pixels(elements: Elements, most_voxels: int) -> np.ndarray:
    """The stored integers, as (frames, rows, columns)."""
    shape, file = pixel_shape(elements, most_voxels), elements.file
    if file.syntax not in _PLAIN or file.order != "<":
        return pydicom.dcmread(BytesIO(file.data), force=True).pixel_array.reshape(shape)
    bits = elements.unsigned("BitsAllocated")
    kind = "i" if elements.unsigned("PixelRepresentation") else "u"
    stored = np.frombuffer(file.data, f"<{kind}{bits // 8}", math.prod(shape), elements.span("PixelData")[0])
    unused = bits - (elements.unsigned("BitsStored") or bits)
    return (stored << unused >> unused if unused > 0 else stored).reshape(shape)


def plane_axes(orientation: tuple[float, ...]) -> np.ndarray:
    """Orthonormal (normal, down the rows, along the columns) from Image Orientation (Patient)."""
    if len(orientation) != 6:
        raise ValueError("it has no valid Image Orientation (Patient)")
    cosines = np.reshape(orientation, (2, 3))
    if not np.allclose(cosines @ cosines.T, np.eye(2), atol=0.02):
        raise ValueError("its Image Orientation (Patient) is not two unit vectors at right angles")
    across = cosines[0] / np.linalg.norm(cosines[0])
    down = cosines[1] - (cosines[1] @ across) * across
    down /= np.linalg.norm(down)
    return np.array([np.cross(across, down), down, across])


def plane_position(position: tuple[float, ...]) -> tuple[float, ...]:
    if len(position) != 3 or max(map(abs, position)) > limits.COORDINATE_MM:
        raise ValueError("it has no valid Image Position (Patient)")
    return position


def plane_nodes_mm(spacing: tuple[float, ...], shape: tuple[int, ...]) -> list[np.ndarray]:
    """The nodes of the rows and of the columns. Pixel Spacing gives the step between rows first."""
    if len(spacing) != 2 or min(spacing) < 1e-3 or max(spacing) * max(shape[-2:]) > limits.COORDINATE_MM:
        raise ValueError("it has no valid Pixel Spacing")
    return [np.arange(count) * step for count, step in zip(shape[-2:], spacing, strict=True)]
