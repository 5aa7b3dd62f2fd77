"""Copying and pickling for objects whose arrays kernels are bound to."""

import functools
from typing import Any

import numpy as np

from holdem_env.support.lanes import aligned_zeros


def _aligned_copy(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line, as some kernels need. Records are copied faster as bytes."""
    copy = aligned_zeros(array.nbytes, np.uint8)
    copy[:] = np.frombuffer(array.tobytes(), np.uint8)
    return copy.view(array.dtype).reshape(array.shape)


class Bound:
    """Keeps its bound kernels, locks and views in cached properties, which a copy makes anew."""

    def unbind(self) -> None:
        """Call after replacing an array."""
        for name in vars(self).keys() - self.__getstate__().keys() - {"lock"}:
            delattr(self, name)

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), functools.cached_property)
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An unpickled array may lie in a read-only buffer, or in one that somebody else holds.
        for name, value in state.items():
            setattr(self, name, _aligned_copy(value) if isinstance(value, np.ndarray) else value)
