import numpy as np
import pytest

from holdem_env.support.jit import kernel
from holdem_env.support.lanes import add_whole, aligned_zeros, if_above, load, spaced, store, transpose


@kernel
def _work(numbers, order, out, sums):
    transpose(numbers, spaced(1, 16, order, 0), out, spaced(0, 16))
    one, other = load(numbers, 3), load(numbers, 40)
    store(out, 256, if_above(one, other, one * 2 - other, 0.5) / (other + 200))
    add_whole(sums, 1, one)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_lanes_do_what_numpy_does(dtype):
    rng = np.random.default_rng(0)
    numbers, order = rng.uniform(-99, 99, 257).astype(dtype), rng.permutation(16).astype(np.int16)
    out, sums = aligned_zeros(272, dtype), np.ones(17, np.int64)
    _work(numbers, order, out, sums)
    one, other = numbers[3:19], numbers[40:56]
    assert out.ctypes.data % 64 == 0
    assert (out[:256].reshape(16, 16) == numbers[1:].reshape(16, 16)[order].T).all()
    assert out[256:] == pytest.approx(np.where(one > other, one * 2 - other, 0.5) / (other + 200))
    assert sums.tolist() == [1, *(1 + one.astype(int))]
