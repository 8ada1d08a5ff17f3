"""One structure's spatial measures, under the names that they have as predictors."""

from desktop_app.engine.dosimetry.dvh import Dvh
from desktop_app.engine.dosimetry.radiobiology import Basis
from desktop_app.engine.spatial.names import OF_LEVELS, ORDERS, SURFACE_LEVELS_GY, Measure, Spatial
from desktop_app.engine.workflows.dvh import LoadedCase
from desktop_app.engine.workflows.spatial import spatial_readings
from desktop_app.report.spreadsheet import Cell


def measure_rows(
    loaded: LoadedCase, place: int, dvh: Dvh, centreline: bool, basis: Basis | None, level_gy: float
) -> list[list[Cell]]:
    """The patch at this level, the dose-surface histogram, and the moments."""
    levels = [
        *((each, level_gy) for each in OF_LEVELS),
        *((Measure.SURFACE, level) for level in SURFACE_LEVELS_GY),
    ]
    metrics = [
        Spatial(measure, f"{level:g}Gy", centreline, basis) for measure, level in dict.fromkeys(levels)
    ]
    metrics += [Spatial(Measure.MOMENT, order, basis=basis) for order in ORDERS]
    readings = spatial_readings(loaded, place, dvh, metrics)
    shares = (Measure.SURFACE, Measure.LATERAL, Measure.LONGITUDINAL)
    return [
        ["Measure", "Value", "Unit"],
        *([str(m), readings[m].value, "%" * (m.measure in shares)] for m in metrics),
    ]
