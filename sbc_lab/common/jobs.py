"""Independent jobs, run here or on any `concurrent.futures.Executor`."""

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from functools import partial
from pickle import PicklingError
from typing import Any, TypeVar

from sbc_lab.common.errors import InputError, LabError, brief
from sbc_lab.common.progress import progress
from sbc_lab.common.stopping import Stop

T = TypeVar("T")
IN_FLIGHT = 32  # jobs handed over at a time, since each may hold much text


def check_executor(executor: Executor | None) -> None:
    if executor is not None and not isinstance(executor, Executor):
        hint = ": pass client.get_executor()" if hasattr(executor, "get_executor") else ""
        raise InputError(
            f"executor must be a concurrent.futures.Executor, not {brief(executor)}{hint}"
        )


@contextmanager
def threads(count: int, name: str) -> Iterator[Executor | None]:
    """A pool for `run_jobs`, or None for one thread. At its end no running job is waited for."""
    pool = ThreadPoolExecutor(count, name) if count > 1 else None
    try:
        yield pool
    finally:
        if pool:
            pool.shutdown(wait=False, cancel_futures=True)


def run_jobs(
    work: Callable[..., T],
    jobs: Iterable[tuple[Any, ...]],
    executor: Executor | None,
    label: str,
    total: int | None = None,
) -> Iterator[tuple[int, T]]:
    """Yield each job's number and `work(*job)` as it finishes, with a progress bar."""
    check_executor(executor)
    if executor is None:
        return progress(enumerate(work(*job) for job in jobs), label, total=total)
    return progress(_submitted(work, jobs, executor), label, total=total)


def in_order(finished: Iterable[tuple[int, T]]) -> Iterator[T]:
    """The results of `run_jobs` in the order of the jobs, each as soon as its turn comes."""
    early: dict[int, T] = {}
    turn = 0
    for number, result in finished:
        early[number] = result
        while turn in early:
            yield early.pop(turn)
            turn += 1


def _submitted(
    work: Callable[..., T], jobs: Iterable[tuple[Any, ...]], executor: Executor
) -> Iterator[tuple[int, T]]:
    running: dict[Future[T], int] = {}
    stop = Stop()

    def finished(timeout: float | None) -> Iterator[tuple[int, T]]:
        done = wait(running, timeout, FIRST_COMPLETED).done
        for future in sorted(done, key=running.__getitem__):
            yield running.pop(future), future.result()

    try:
        for number, job in enumerate(jobs):
            # One callable, since dask would search plain arguments for its own futures.
            running[executor.submit(partial(stop.run, work, *job))] = number
            yield from finished(None if len(running) >= IN_FLIGHT else 0)
        while running:
            yield from finished(None)
    except BrokenExecutor as error:
        raise LabError(f"the executor lost a worker and cannot go on: {error}") from error
    except (PicklingError, AttributeError, TypeError) as error:
        # Python raises all three for what it cannot pickle, and also for a job's own bugs.
        if not re.search("pickle|local object|serialize", str(error), re.IGNORECASE):
            raise
        raise InputError(
            f"a tokenizer, rule or model could not be sent to the workers ({error}): "
            "define it at the top level of a module, or use threads"
        ) from error
    finally:
        stop.set()
        for future in running:
            future.cancel()
