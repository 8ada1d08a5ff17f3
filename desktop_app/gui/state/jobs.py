"""The one runner of slow work. A new request supersedes the old one, whose result is dropped."""

import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThreadPool, QTimer, Signal, Slot

from desktop_app.engine.crash import explain
from desktop_app.engine.errors import Cancelled
from desktop_app.engine.findings import Finding, info
from desktop_app.engine.progress import Progress
from desktop_app.gui.state.findings import Findings

T = TypeVar("T")
THREADS = 6
"""More than the cores, so that a quick job need not wait for a long one."""
STACK_BYTES = 16 * 2**20
SWITCH_SECONDS = 0.00002
"""How long the window waits for the GIL while a job runs. One repaint asks for it hundreds of times.

It must be shorter than the gaps between a job's numpy calls, each of which starts the wait again.
"""


@dataclass(eq=False)
class Job:
    key: str
    title: str
    done: Callable[[Any], object]
    failed: Callable[[Finding], object] | None
    cancelled: Event = field(default_factory=Event)
    writes: bool = False
    fraction: float = 0.0
    message: str = ""

    def note(self, fraction: float, message: str) -> None:
        self.fraction, self.message = fraction, message


class JobRunner(QObject):
    changed = Signal()
    """A job started or ended. Progress is read from `running` on a timer."""
    failure = Signal(object)
    """The finding of a failed job that has no `failed` callback to show it."""
    saved = Signal(object)
    _ended = Signal(object, object, object)

    def __init__(self, findings: Findings) -> None:
        super().__init__()
        sys.setswitchinterval(SWITCH_SECONDS)
        self.running: dict[str, Job] = {}
        self._findings = findings
        self._pool = QThreadPool(self, maxThreadCount=THREADS, stackSize=STACK_BYTES)
        self._waiting: deque[tuple[Job, object, Finding | None]] = deque()
        self._turn = QTimer(self, singleShot=True, interval=0)
        self._turn.timeout.connect(self._deliver)
        self._ended.connect(self._queue, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        key: str,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[Finding], object] | None = None,
    ) -> None:
        """Run `work` in the background, replacing the job and the findings with this key.

        `done` gets the result on the window's thread. `failed` gets the reason for an error or a cancel.
        """
        self.drop(key)
        job = self.running[key] = Job(key, title, done, failed)
        self._pool.start(partial(self._run, job, work))
        self.changed.emit()

    def save(self, path: Path, write: Callable[[], object]) -> None:
        """Write a file in the background. Closing the window waits for it."""
        key = f"save {path}"
        self.submit(key, f"Saving {path.name}", lambda _: write(), lambda _: self.saved.emit(path))
        self.running[key].writes = True

    def drop(self, *keys: str) -> None:
        """Forget these jobs and their findings. None of their callbacks will run."""
        for key in keys:
            self._findings.post(key, ())
            if job := self.running.pop(key, None):
                job.cancelled.set()
                self.changed.emit()

    def cancel(self, key: str) -> None:
        """Stop a job at the user's request."""
        if job := self.running.get(key):
            self.drop(key)
            if job.failed:
                job.failed(info(job.title, "Cancelled."))

    def shut_down(self) -> None:
        self.drop(*(key for key, job in self.running.items() if not job.writes))
        self._pool.waitForDone()

    def _run(self, job: Job, work: Callable[[Progress], object]) -> None:
        try:
            progress = Progress(job.note, job.cancelled)
            progress.check()
            self._ended.emit(job, work(progress), None)
        except Cancelled:
            pass
        except Exception as problem:  # noqa: BLE001 - no traceback reaches a user
            self._ended.emit(job, None, explain(problem))

    @Slot(object, object, object)
    def _queue(self, job: Job, result: object, finding: Finding | None) -> None:
        self._waiting.append((job, result, finding))
        self._turn.start()

    def _deliver(self) -> None:
        """One result in each turn of the event loop, so that input is heard between them."""
        job, result, finding = self._waiting.popleft()
        if self._waiting:
            self._turn.start()
        if self.running.get(job.key) is not job:
            return
        del self.running[job.key]
        if finding is None:
            job.done(result)
        else:
            self._findings.post(job.key, [finding])
            (job.failed or self.failure.emit)(finding)
        self.changed.emit()
