"""Work on all cores, for Python that holds the GIL."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from threading import Thread
from typing import Self, TypeVar

from joblib import cpu_count

from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import Progress

T = TypeVar("T")
R = TypeVar("R")
CHECK_SECONDS = 0.1


def _begin() -> None:
    """A worker uses one core, leaves Ctrl+C to its parent, and ends with it, however that ends."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    Thread(target=follow, daemon=True).start()


class Processes:
    """Workers that start when first needed. Unless `worthwhile`, the work stays in this process."""

    def __init__(self, worthwhile: bool) -> None:
        self._count = cpu_count()
        spawn = multiprocessing.get_context("spawn")
        self._pool = (
            ProcessPoolExecutor(self._count, spawn, _begin) if worthwhile and self._count > 1 else None
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, problem: object, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(wait=problem is None, cancel_futures=True)

    def map(
        self, work: Callable[[T], R], items: Iterator[T], count: int, progress: Progress, message: str
    ) -> Iterator[R]:
        """The results of `count` items, in order. Few are held at a time."""
        running: deque[Future[R]] = deque()
        for _ in progress.over(range(count), message):
            if self._pool is None:
                yield work(next(items))
                continue
            try:
                room = 4 * self._count - len(running)
                running += [self._pool.submit(work, one) for one in islice(items, room)]
                while not wait([running[0]], CHECK_SECONDS).done:
                    progress.check()
                yield running.popleft().result()
            except BrokenProcessPool as problem:
                cause = "A worker process was ended, perhaps for lack of memory."
                raise InputError("Isodrift", cause, "Close other programs, and try again.") from problem
