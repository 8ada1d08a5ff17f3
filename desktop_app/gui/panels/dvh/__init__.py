"""The DVH dock: a chart and a table of metrics."""
