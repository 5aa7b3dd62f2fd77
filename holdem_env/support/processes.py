"""Shares work among worker processes, which never outlive the process that started them."""

import collections
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future
from multiprocessing.connection import Connection, wait
from typing import Any

import cloudpickle
import loky

from holdem_env.support.errors import HoldemError, InputError, whole_number

# A worker must not spread its matrix products over the other workers' cores.
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_job: Callable[[Any], Any]  # in a worker


def count_workers(workers: int | str) -> int:
    """The number of processes for a user's `workers`: a number, or "all" the cores open to this process."""
    return loky.cpu_count() if workers == "all" else whole_number("workers, if not 'all',", workers, 1, 1024)


def map_in_workers(
    job: Callable[[Any], Any], items: Iterable[Any], workers: int, name: str
) -> Generator[Any, None, None]:
    """Calls `job` on each item in other processes. Closing the generator ends them at once.

    Args:
        job: A function of one item. Each worker gets one copy of it.
        items: What to call it on. Only a few are taken ahead of the results.
        workers: The number of processes.
        name: What an error calls the job, such as "The agent 'mine'".

    Yields:
        The results, in the order of the items.

    Raises:
        InputError: If `job` cannot be pickled.
        HoldemError: If a worker dies.
    """
    try:
        packed = cloudpickle.dumps(job)
    except Exception as error:
        raise InputError(f"{name} cannot be copied to a worker ({error}). Use workers=1.") from error
    # Only this process holds the writing end, which the system closes however the process ends.
    lifeline, held = multiprocessing.Pipe(duplex=False)
    limits = {variable: os.environ.get(variable, "1") for variable in _THREAD_LIMITS}
    pool = loky.ProcessPoolExecutor(workers, initializer=_start, initargs=(packed, lifeline), env=limits)
    waiting = collections.deque[Future[Any]]()
    with lifeline, held:
        try:
            for item in items:
                waiting.append(pool.submit(_call_job, item))
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenExecutor as error:
            raise HoldemError("A worker process died. Use workers=1 to see why.") from error
        finally:
            pool.shutdown(kill_workers=True)


def _start(packed: bytes, lifeline: Connection) -> None:
    global _job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_exit_with_parent, args=[lifeline], daemon=True).start()
    _job = cloudpickle.loads(packed)


def _exit_with_parent(lifeline: Connection) -> None:
    wait([lifeline])
    os._exit(1)


def _call_job(item: Any) -> Any:
    return _job(item)
