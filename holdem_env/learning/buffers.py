"""The memories of Deep CFR and NFSP: a fixed number of samples, which a checkpoint holds too."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from holdem_env.learning.networks import Arrays


class Buffer(ABC):
    """At most `capacity` samples. `fields` gives the NumPy type of each part of one, such as `(bool, 3)`."""

    def __init__(self, capacity: int, fields: Mapping[str, Any]) -> None:
        self.capacity, self.offered = capacity, 0
        self._types = {name: np.dtype(kind) for name, kind in fields.items()}
        self._columns: Arrays = {}

    def __len__(self) -> int:
        return min(self.offered, self.capacity)

    @property
    def full_size(self) -> int:
        """In bytes."""
        return self.capacity * sum(kind.itemsize for kind in self._types.values())

    def allocate(self) -> None:
        """Takes all the memory that the buffer will ever have."""
        self._columns = {name: np.zeros(self.capacity, kind) for name, kind in self._types.items()}

    def add(self, rng: np.random.Generator, wanted: np.ndarray, *parts: np.ndarray) -> None:
        """Offers the rows where `wanted` is true, of an array for each field."""
        rows = np.flatnonzero(wanted)
        slots = self._slots(self.offered + np.arange(len(rows)), rng)
        self.offered += len(rows)
        rows, slots = rows[slots < self.capacity], slots[slots < self.capacity]
        for column, part in zip(self._columns.values(), parts, strict=True):
            values = torch.from_numpy(
                part.take(rows, axis=0)
            )  # PyTorch makes float16 many times as fast as NumPy.
            column[slots] = (values.half() if column.dtype == np.float16 else values).numpy()

    @abstractmethod
    def _slots(self, numbers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Where the samples of these serial numbers go. A slot beyond the capacity drops its sample."""

    def sample(self, count: int, rng: np.random.Generator) -> list[torch.Tensor]:
        """A tensor for each field, of samples drawn evenly and with replacement."""
        rows = rng.integers(len(self), size=count)
        parts = (torch.from_numpy(column.take(rows, axis=0)) for column in self._columns.values())
        return [part.float() if part.is_floating_point() else part for part in parts]

    def state(self, prefix: str) -> Arrays:
        """The buffer as a checkpoint holds it."""
        arrays = {name: column[: len(self)] for name, column in self._columns.items()}
        return {
            prefix + name: array for name, array in (arrays | {"offered": np.array([self.offered])}).items()
        }

    def load_state(self, prefix: str, arrays: Arrays) -> None:
        """Undoes `state`."""
        self.offered = arrays[prefix + "offered"].item()
        for name, column in self._columns.items():
            column[: len(self)] = arrays[prefix + name]


class Reservoir(Buffer):
    """Keeps an even sample of all that it was ever offered."""

    def _slots(self, numbers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.where(numbers < self.capacity, numbers, rng.integers(numbers + 1))


class ReplayBuffer(Buffer):
    """Keeps the latest samples."""

    def _slots(self, numbers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return numbers % self.capacity
