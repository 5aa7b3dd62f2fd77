import itertools
import os
import subprocess
import sys
import time

import psutil
import pytest

from holdem_env.support.errors import HoldemError
from holdem_env.support.processes import map_in_workers
from tests.conftest import ROOT

BUSY = """
import os, time
from holdem_env.support.processes import map_in_workers

def job(_):
    os.write(1, f"{os.getpid()}\\n".encode())
    time.sleep(60)

list(map_in_workers(job, range(2), 2, "The job"))
"""


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_results_come_in_order_and_closing_ends_the_workers():
    results = map_in_workers(lambda number: (number**2, os.getpid()), itertools.count(), 2, "The job")
    squares, workers = zip(*itertools.islice(results, 20), strict=True)
    results.close()
    assert squares == tuple(number**2 for number in range(20))
    assert not any(map(is_running, workers))


def test_workers_do_not_outlive_a_killed_parent():
    program = [sys.executable, "-c", BUSY]
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=ROOT) as parent:
        workers = [int(parent.stdout.readline()) for _ in range(2)]
        assert all(map(is_running, workers))
        parent.kill()
    deadline = time.monotonic() + 30
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_running, workers))


@pytest.mark.parametrize(
    ("job", "error", "message"),
    [
        (os._exit, HoldemError, "A worker process died"),
        (lambda number: 1 / number, ZeroDivisionError, "zero"),
    ],
)
def test_a_workers_failure_reaches_the_caller(job, error, message):
    with pytest.raises(error, match=message):
        list(map_in_workers(job, [0], 1, "The job"))
