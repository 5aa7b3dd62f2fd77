"""A random generator from what a user gives as a seed."""

from typing import Any

import numpy as np

from holdem_env.support.errors import InputError, quote


def checked_generator(name: str, seed: Any) -> np.random.Generator:
    """The generator of a user's argument `name`, which is a seed, a generator or None."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be a seed of at least 0 or a numpy Generator, not {quote(seed)}."
        ) from None
