"""Synthetic cases whose answers are known in closed form."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.choices import Choices
from desktop_app.engine.dicom.contours import arrange, fill
from desktop_app.engine.dicom.geometry import AXIAL, Grid
from desktop_app.engine.dicom.slabs import slab_bounds
from desktop_app.engine.dicom.write import Roi, SyntheticPatient, item, save
from desktop_app.engine.dosimetry.metrics import parse_metric
from desktop_app.engine.workflows.dvh import case_dvhs

PATIENT = SyntheticPatient("phantom", "P1", "Phantom^One")
LEVELS = range(-4, 16, 2)
GRADIENT = np.array([0.3, 0.2, 0.1])


def centred_grid(axes=AXIAL, spacing=(3, 2, 2.5), shape=(31, 45, 37)):
    half = (np.array(shape) - 1) * spacing / 2
    return Grid.regular(-half @ np.asarray(axes, float), spacing, shape, axes)


GRID = centred_grid()


def centres(grid):
    """Worked out apart from the product's geometry."""
    w, v, u = np.meshgrid(*grid.nodes_mm, indexing="ij")
    return grid.origin_mm + np.stack([w, v, u], axis=-1) @ grid.axes


def ramp(points):
    return 40 + points @ GRADIENT


def turn(*degrees):
    return Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()


def square(z, x=(0, 20), y=(-5, 5)):
    return np.array([[x[0], y[0], z], [x[1], y[0], z], [x[1], y[1], z], [x[0], y[1], z]], float)


def circle(z, radius, centre=(0, 0), points=180):
    angle = np.linspace(0, 2 * np.pi, points, endpoint=False)
    return np.column_stack(
        [centre[0] + radius * np.cos(angle), centre[1] + radius * np.sin(angle), 0 * angle + z]
    )


def box(name="Box", levels=LEVELS, **sides):
    """By default x 0 to 20, y -5 to 5, z -5 to 15: 4 cc, where `ramp` is 38.5 to 48.5 Gy, mean 43.5."""
    return Roi(name, [square(z, **sides) for z in levels])


def dose_of(field=ramp, grid=GRID, patient=PATIENT, plan="Plan"):
    values = field(centres(grid)) if callable(field) else np.full(grid.shape, float(field))
    return patient.dose(grid, values, plan, bits=32)


def trio(*rois, field=ramp, grid=GRID, patient=PATIENT):
    """A structure set, a plan of 40 Gy in 20 fractions, and its dose."""
    return [patient.structure_set(rois or [box()]), patient.plan(20, 40), dose_of(field, grid, patient)]


def registration(matrix, from_frame, to_frame, patient=PATIENT):
    dataset = patient.plan(1, 1, f"registration {np.ravel(matrix).sum():.3f}"[:16])
    dataset.SOPClassUID, dataset.Modality, dataset.FrameOfReferenceUID = (
        "1.2.840.10008.5.1.4.1.1.66.1",
        "REG",
        to_frame,
    )
    dataset.RegistrationSequence = [
        item(
            FrameOfReferenceUID=frame,
            MatrixRegistrationSequence=[
                item(
                    MatrixSequence=[
                        item(FrameOfReferenceTransformationMatrix=[f"{x:.9f}" for x in np.ravel(m)])
                    ]
                )
            ],
        )
        for frame, m in ((to_frame, np.eye(4)), (from_frame, matrix))
    ]
    return dataset


def only_case(folder, datasets=()):
    save(folder, datasets)
    (case,) = scan([folder]).cases
    return case


def dvhs(folder, datasets=(), **choices):
    return case_dvhs(only_case(folder, datasets), Choices(**choices))


def value(result, metric, structure="Box"):
    return result.reading(structure, parse_metric(metric)).value


def said(*holders):
    """All that the findings of results, structures or catalogues say."""
    return " | ".join(f"{finding.severity}: {finding}" for holder in holders for finding in holder.findings)


def assert_box(result, scale=1.0):
    found = [value(result, metric) for metric in ("Volume[cc]", "Min[Gy]", "Mean[Gy]", "D50%[Gy]", "Max[Gy]")]
    assert found == pytest.approx([4, *(scale * np.array([38.5, 43.5, 43.5, 48.5]))], abs=0.01)


def solid_of(contours_mm):
    """Without files. No step between planes is a gap."""
    contours = arrange("Solid", np.concatenate(contours_mm), np.array([len(one) for one in contours_mm]))
    planes_mm = contours.planes_mm
    return fill(contours, slab_bounds(planes_mm, np.zeros(len(planes_mm) - 1, bool), 0 * planes_mm))[0]
