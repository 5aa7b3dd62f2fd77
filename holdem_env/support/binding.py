"""Copying and pickling for objects whose arrays kernels are bound to."""

import functools
from typing import Any

import numpy as np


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
            setattr(self, name, value.copy() if isinstance(value, np.ndarray) else value)
