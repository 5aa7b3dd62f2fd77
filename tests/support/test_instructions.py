"""Each instruction does in a kernel what its Python does."""

import numpy as np
import pytest

from holdem_env.core.table import record_type
from holdem_env.support import copying
from holdem_env.support.instructions import bit_count, bits_below, copy_fields, highest_bit
from holdem_env.support.jit import kernel
from holdem_env.support.lanes import aligned_zeros, padded

RECORD = record_type(
    [("small", "i1", (10,)), ("one", "i8", (10,)), ("other", "i8", (10,)), ("rest", "i8", (4,))]
)


def use_all(records, out):
    for i in range(1, len(records)):
        record, bits = records[i], records[i].rest[0] & 1023
        out[i, 0], out[i, 1] = bits_below(record.small, 3), bits_below(record.one, record.other[0])
        out[i, 2], out[i, 3] = bit_count(bits), highest_bit(bits >> 8)
        copy_fields(records[i - 1], record, 16, 96)


def test_the_instructions_agree_with_their_python():
    records, rng = np.zeros(200, RECORD), np.random.default_rng(0)
    for name in RECORD.names:
        high = 6 if name == "small" else 10**13
        records[name] = rng.integers(-high, high, records[name].shape)
    copies, outs = (records, records.copy()), np.zeros((2, 200, 4), np.int64)
    use_all(copies[0], outs[0])
    kernel(use_all)(copies[1], outs[1])
    np.testing.assert_array_equal(*outs)
    np.testing.assert_array_equal(*copies)


@pytest.mark.parametrize("has_instruction", [True, False])
def test_floats_round_to_the_nearest_half(has_instruction, monkeypatch):
    if not has_instruction:
        monkeypatch.setattr(copying, "_rounds_to_halves", lambda context: False)
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = (halves[1:] + halves[:-1]) / 2
    numbers = np.concatenate([halves, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), [1e-30, 1e6]])
    numbers = np.resize(numbers.astype(np.float32), padded(len(numbers)))
    out = aligned_zeros(len(numbers), np.uint16)
    # Without a source file it is not cached, so each case compiles its own.
    kernel(eval("lambda source, target: copy_out(source, target, True)", vars(copying)))(numbers, out)
    np.testing.assert_array_equal(out.view(np.float16), np.minimum(numbers, 65504).astype(np.float16))
