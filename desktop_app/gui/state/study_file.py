"""The open study's file: what is written to it, in order and in the background, and its log and documents."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any, TypeVar

from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.study import documents, log
from desktop_app.engine.study.database import Study
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.value import Value

T = TypeVar("T")


class StudyFile:
    def __init__(self, jobs: JobRunner) -> None:
        self.jobs = jobs
        self.current: Value[Study | None] = Value(None)
        self.documents: Value[dict[str, Any]] = Value({})
        self.log: Value[list[log.LogEntry]] = Value([])
        self._queue = ThreadPoolExecutor(1, "study")
        self._numbers = count()

    @property
    def writable(self) -> bool:
        return bool(self.current.value and self.current.value.writable)

    def queue(
        self,
        title: str,
        work: Callable[[Study], T],
        done: Callable[[T], object] = lambda _: None,
        undo: Callable[[], object] = lambda: None,
    ) -> None:
        """Run `work` after all that was queued before, even if the window closes. It needs an open study."""
        study = self.current.value
        if study is None:
            return
        known = self.log.value[-1].number if self.log.value else 0
        future = self._queue.submit(lambda: (work(study), log.read_log(study, known)))

        def ended(result: tuple[T, list[log.LogEntry]]) -> None:
            if study is self.current.value:
                last = self.log.value[-1].number if self.log.value else 0
                if added := [entry for entry in result[1] if entry.number > last]:
                    self.log.set([*self.log.value, *added])
                done(result[0])

        def failed(finding: Finding) -> None:
            if finding.severity is Severity.ERROR:
                self.jobs.failure.emit(finding)
            undo()

        self.jobs.submit(f"study {next(self._numbers)}", title, lambda _: future.result(), ended, failed)

    def record(self, kind: str, summary: str, inputs: log.Inputs | None = None) -> None:
        self.queue("Writing the log", lambda study: log.record(study, kind, summary, inputs))

    def store(self, name: str, document: object) -> None:
        """Keep a JSON document, or with None remove it. With no study to write, only until one opens."""
        others = {other: kept for other, kept in self.documents.value.items() if other != name}
        self.documents.set(others if document is None else {**others, name: document})
        if self.writable:
            self.queue("Saving the study", lambda study: documents.store(study, name, document))

    def wait(self) -> None:
        """Block until what is queued has been written."""
        self._queue.submit(lambda: None).result()

    def shut_down(self) -> None:
        self.release()
        self.wait()

    def release(self) -> None:
        """Let go of the study once what is queued has been written."""
        if study := self.current.value:
            self._queue.submit(study.close)
