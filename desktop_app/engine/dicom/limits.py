"""The sizes past which input is refused. docs/dicom.md states them."""

FILE_BYTES = 2**30
"""One file, after unpacking."""
NESTING = 32
"""Sequences within sequences."""
DOSE_VOXELS = 2**27
IMAGE_VOXELS = 2**29
"""An image series or a label map."""
STRUCTURES = 2000
"""In one structure set or label map."""
CONTOUR_POINTS = 10_000_000
"""In one structure set."""
CROSSINGS = 40_000_000
"""Of one structure's contours with the lines that measure it."""
COORDINATE_MM = 100_000.0
DOSE_GY = 1e6
