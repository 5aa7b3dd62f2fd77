import copy
import tracemalloc

import numpy as np

from holdem_env.support import recycling
from holdem_env.support.recycling import Recycler

SHAPE = (256, 1024)  # A megabyte of float32.


def test_memory_is_reused_only_once_its_last_view_is_gone():
    recycler = Recycler()
    first = recycler.empty(SHAPE, np.float32)
    address, view = first.ctypes.data, first[3:].T.view(np.int32)
    del first
    second = recycler.empty(SHAPE, np.float32)
    assert not np.shares_memory(second, view)
    del view
    assert copy.deepcopy(recycler).empty(SHAPE, np.float32).ctypes.data != address
    assert recycler.empty((255, 1024), np.int32).ctypes.data == address


def test_what_is_kept_has_a_cap_and_goes_with_the_recycler(monkeypatch):
    monkeypatch.setattr(recycling, "MOST_KEPT", 2**21)
    recycler = Recycler()
    tracemalloc.start()
    arrays = [recycler.empty(SHAPE, np.float32) for _ in range(6)]
    del arrays[1:]
    with_spares = tracemalloc.get_traced_memory()[0] >> 20
    del recycler
    without = tracemalloc.get_traced_memory()[0] >> 20
    tracemalloc.stop()
    assert (with_spares, without) == (3, 1)
