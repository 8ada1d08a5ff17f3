"""A legend in a row of its own, where it hides no data."""

import pyqtgraph as pg

from desktop_app.plots.chart import Chart

BELOW_THE_AXIS = 4


def legend_below(chart: Chart, columns: int) -> None:
    """Curves that are plotted with a name enter it, and leave when the chart is cleared."""
    item = chart.plotItem
    item.legend = pg.LegendItem(colCount=columns, frame=False, verticalSpacing=-6, horSpacing=2)
    item.legend.mouseDragEvent = lambda event: event.ignore()
    item.layout.addItem(item.legend, BELOW_THE_AXIS, 0, 1, 2)
