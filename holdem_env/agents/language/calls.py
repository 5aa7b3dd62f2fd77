"""Makes calls side by side, to plain and async functions alike.

The threads are daemons, where those of `concurrent.futures` would let one hung call keep the program alive.
"""

import asyncio
import collections
import concurrent.futures
import functools
import inspect
import os
import queue
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")

_GRACE_AFTER_CTRL_C = 5.0  # seconds
_GLANCE = 0.05  # seconds between looks at the clock
_STARTING = threading.Lock()


class _Stopped(Exception):
    """Ends a job that wants another call after its batch has failed."""


class CallBatch:
    """Runs jobs in threads. A job makes each of its calls through `call`.

    After an error or Ctrl-C no call starts. With `finishes_calls`, those under way first get time to end.
    """

    def __init__(self, concurrency: int, timeout: float, finishes_calls: bool) -> None:
        self._concurrency, self._timeout, self._finishes_calls = concurrency, timeout, finishes_calls
        self._deadlines: dict[int, float] = {}  # by thread, of its call
        self._awaited: list[concurrent.futures.Future[Any]] = []
        self._is_stopped = False

    def call(self, function: Callable[[str], Any], prompt: str) -> Any:
        """The function's result, awaited if need be."""
        if self._is_stopped:
            raise _Stopped
        self._deadlines[threading.get_ident()] = time.monotonic() + self._timeout
        try:
            result = function(prompt)
            if not inspect.isawaitable(result):
                return result
            with _STARTING:
                loop = _event_loop(os.getpid())
            self._awaited.append(future := asyncio.run_coroutine_threadsafe(_settled(result), loop))
            result, error = future.result()
            if error:
                raise error
            return result
        finally:
            del self._deadlines[threading.get_ident()]

    def run(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """The results in order.

        Raises:
            TimeoutError: A call took too long. Any error of a job is passed on too.
        """
        waiting, results = collections.deque(enumerate(jobs)), dict[int, Result]()
        ended: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()

        def work() -> None:
            try:
                while not self._is_stopped:
                    try:
                        index, job = waiting.popleft()
                    except IndexError:
                        break
                    results[index] = job()
            except _Stopped:
                pass
            except BaseException as error:
                self._is_stopped = True
                ended.put(error)
                return
            ended.put(None)

        threads = [threading.Thread(target=work, daemon=True) for _ in jobs[: self._concurrency]]
        try:
            for thread in threads:
                thread.start()
            for _ in threads:
                if error := self._next(ended):
                    raise error
        except BaseException as error:
            self._stop(
                threads, _GRACE_AFTER_CTRL_C if isinstance(error, KeyboardInterrupt) else self._timeout
            )
            raise
        return [results[index] for index in range(len(jobs))]

    def _next(self, ended: "queue.SimpleQueue[BaseException | None]") -> BaseException | None:
        while not any(deadline < time.monotonic() for deadline in self._deadlines.copy().values()):
            try:
                return ended.get(timeout=_GLANCE)
            except queue.Empty:
                continue
        return TimeoutError(f"a call gave no reply in {self._timeout:g} s. A larger timeout allows more.")

    def _stop(self, threads: list[threading.Thread], grace: float) -> None:
        self._is_stopped = True
        end = time.monotonic() + grace
        try:
            for thread in threads if self._finishes_calls else ():
                if thread.ident and thread.is_alive():
                    # One that is between calls may still be writing its last reply.
                    deadline = self._deadlines.get(thread.ident, time.monotonic() + 1)
                    thread.join(max(min(deadline, end) - time.monotonic(), 0))
        finally:
            for future in self._awaited:
                future.cancel()


@functools.cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for all calls of a process, since an async client stays tied to the loop in which it first ran.

    It has a thread of its own, so it works beside a loop that is running already, as in a notebook.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


async def _settled(reply: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    """A task that raised one of these two would take the loop down with it."""
    try:
        return await reply, None
    except (KeyboardInterrupt, SystemExit) as error:
        return None, error
