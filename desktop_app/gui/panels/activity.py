"""The running jobs and the findings: two docks, and their summary in the status bar."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QProgressBar, QToolButton, QVBoxLayout, QWidget

from desktop_app.engine.findings import Severity
from desktop_app.gui.state.findings import Findings
from desktop_app.gui.state.jobs import Job, JobRunner
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.plots.style import BAD, CAUTION, MUTED

SEVERITIES = {
    Severity.ERROR: ("✖ Error", BAD),
    Severity.WARNING: ("▲ Warning", CAUTION),
    Severity.INFO: ("Note", MUTED),
}
REFRESH_MS = 100


class JobRow(QWidget):
    """The progress of one running job, with its Cancel button."""

    def __init__(self, jobs: JobRunner, place: int = 0, key: str | None = None) -> None:
        """Follow the job with this key, or else the one in this place."""
        super().__init__()
        self._jobs, self._place, self._key = jobs, place, key
        self.label = Label(wrap=False)
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setFixedWidth(140)
        self.cancel = QToolButton()
        self.cancel.setText("Cancel")
        self.cancel.clicked.connect(self._cancel)
        row = QHBoxLayout(self)
        row.setContentsMargins(4, 0, 4, 0)
        row.addWidget(self.label, 1)
        row.addWidget(self.bar)
        row.addWidget(self.cancel)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        jobs.changed.connect(self._follow)
        self.hide()

    def _follow(self) -> None:
        """A job that ends within one refresh never shows, so nothing flickers."""
        if not self.isHidden():
            self._refresh()
        elif not self._timer.isActive():
            self._timer.start()

    def _job(self) -> Job | None:
        if self._key:
            return self._jobs.running.get(self._key)
        return dict(enumerate(self._jobs.running.values())).get(self._place)

    def _cancel(self) -> None:
        if job := self._job():
            self._jobs.cancel(job.key)

    def _refresh(self) -> None:
        job = self._job()
        self.setVisible(job is not None)
        if job is None:
            self._timer.stop()
            return
        self.label.setText(f"{job.title}: {job.message}" if job.message else job.title)
        self.bar.setValue(round(1000 * job.fraction))
        self._timer.start()


class JobsPanel(Hinted):
    ROWS = 6

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(QWidget(), "Nothing is running. Slow work shows here, and can be cancelled.")
        self._jobs = jobs
        rows = QVBoxLayout(self.content)
        for place in range(self.ROWS):
            rows.addWidget(JobRow(jobs, place))
        rows.addStretch()
        jobs.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.setCurrentWidget(self.content if self._jobs.running else self.hint)


class FindingsPanel(Hinted):
    def __init__(self, findings: Findings, jobs: JobRunner) -> None:
        self.table = Table(jobs, "Findings")
        super().__init__(self.table, "No findings. Anything to know about your files or results shows here.")
        self._findings = findings
        self._fitting = QTimer(self, singleShot=True, interval=0)
        self._fitting.timeout.connect(self._fit)
        self.table.setWordWrap(True)
        self.table.horizontalHeader().sectionResized.connect(lambda *_: self._fitting.start())
        self.table.verticalScrollBar().valueChanged.connect(lambda *_: self._fitting.start())
        findings.watch(self._show)

    def _show(self, _: object) -> None:
        found = sorted(self._findings.all(), key=lambda finding: list(SEVERITIES).index(finding.severity))
        self.table.fill(
            ("Severity", "Subject", "Cause and remedy"),
            [(SEVERITIES[f.severity][0], f.subject, f"{f.cause} {f.remedy}".rstrip()) for f in found],
            colours={(row, 0): SEVERITIES[finding.severity][1] for row, finding in enumerate(found)},
        )
        self.table.setColumnWidth(1, min(self.table.columnWidth(1), 220))
        self.table.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.setCurrentWidget(self.content if found else self.hint)
        self._fitting.start()

    def _fit(self) -> None:
        """Wrap the rows in view only: there may be thousands."""
        first = max(self.table.rowAt(0), 0)
        for row in range(first, min(first + 30, self.table.content.rowCount())):
            self.table.resizeRowToContents(row)


class FindingsButton(QToolButton):
    def __init__(self, findings: Findings) -> None:
        super().__init__(autoRaise=True)
        self._findings = findings
        findings.watch(self._count)

    def _count(self, _: object) -> None:
        found = [finding.severity for finding in self._findings.all()]
        parts = [
            f"{name}{'s' * (count > 1)}: {count}"
            for severity, (name, _) in SEVERITIES.items()
            if (count := found.count(severity))
        ]
        self.setText("   ".join(parts) or "No findings")
        worst = next((colour for severity, (_, colour) in SEVERITIES.items() if severity in found), MUTED)
        self.setStyleSheet(f"QToolButton {{ color: {worst}; }}")
