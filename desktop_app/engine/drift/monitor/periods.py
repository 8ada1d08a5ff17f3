"""Calendar periods that each hold enough patients to draw."""

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.timing import DAYS_A_YEAR
from desktop_app.engine.learning.scorers import Floats

MONTHS = (3, 6, 12, 24, 60, 120)
MOST_PERIODS = 8
ROWS_A_PERIOD = 40


def split_by_date(years: Floats) -> dict[str, NDArray[np.bool_]]:
    """The rows of each period, earliest first. A row with no date is in none."""
    dated = ~np.isnan(years)
    days = np.round((np.where(dated, years, 1970) - 1970) * DAYS_A_YEAR).astype("datetime64[D]")
    months = days.astype("datetime64[M]").astype(int) + 1970 * 12
    only_years = (years[dated] % 1 == 0.5).all()
    most = np.clip(dated.sum() // ROWS_A_PERIOD, 2, MOST_PERIODS)
    for length in MONTHS[2 * only_years :]:
        first = months[dated].min() // 12 * 12
        starts = first + (months - first) // length * length
        if len(found := np.unique(starts[dated])) <= most:
            break
    last_year = int(months[dated].max()) // 12
    return {_name(start, length, last_year): dated & (starts == start) for start in found.tolist()}


def _name(start: int, length: int, last_year: int) -> str:
    year, month = divmod(start, 12)
    if length < 12:
        return f"{year} {'Q' if length == 3 else 'H'}{month // length + 1}"
    end = min(year + length // 12 - 1, last_year)
    return f"{year}–{end % 100:02}" if end > year else str(year)
