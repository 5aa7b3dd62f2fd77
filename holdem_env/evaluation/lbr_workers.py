"""The blocks of a run, played here or in other processes, and given back in order either way."""

import collections
import contextlib
import multiprocessing
import os
import pickle
import signal
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from typing import Any

import cloudpickle

from holdem_env.core.errors import HoldemError, InputError, quote
from holdem_env.evaluation.lbr_hands import BLOCK, Block, Duel

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_worker: dict[str, Any] = {}


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_blocks(
    duel: Duel, workers: int, after_hand: Callable[[int], object]
) -> Generator[Block, None, None]:
    firsts = range(0, duel.hands, BLOCK)
    workers = min(workers, len(firsts))
    if workers == 1:
        yield from (duel.play_block(first, after_hand) for first in firsts)
        return

    try:
        packed = cloudpickle.dumps(duel)
    except Exception as error:
        raise InputError(
            f"The agent {quote(duel.target.name)} cannot be copied to a worker ({error}). Use workers=1."
        ) from error
    context = multiprocessing.get_context("spawn")  # A fork is not safe once a library has started threads.
    stop = context.Event()
    waiting: collections.deque[Future[Block]] = collections.deque()
    with ProcessPoolExecutor(workers, context, _start_worker, (packed, stop)) as pool:
        try:
            for first in firsts:
                with _one_thread_each():
                    waiting.append(pool.submit(_play_block, first))
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenExecutor as error:
            raise HoldemError(
                "A worker process died. In a script, put the call under `if __name__ == '__main__':`, "
                "or use workers=1."
            ) from error
        finally:
            stop.set()


@contextlib.contextmanager
def _one_thread_each() -> Iterator[None]:
    """A process that starts in here does not spread its matrix products over the other workers' cores."""
    added = [name for name in _THREAD_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


def _start_worker(packed: bytes, stop: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    _worker.update(duel=pickle.loads(packed), stop=stop)


def _check_wanted(_: int = 0) -> None:
    if _worker["stop"].is_set():
        raise CancelledError


def _play_block(first: int) -> Block:
    _check_wanted()
    return _worker["duel"].play_block(first, _check_wanted)
