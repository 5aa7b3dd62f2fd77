"""What the trainer needs of an algorithm."""

from abc import ABC, abstractmethod
from typing import Any

from holdem_env.agents.network import Network
from holdem_env.learning.networks import Arrays, export_state, import_state
from holdem_env.learning.pool import Pool


class Learner(ABC):
    """An algorithm, with all that it keeps from one update to the next."""

    parts: dict[str, Any]  # its PyTorch modules and optimisers, by their names in a checkpoint
    pool: Pool

    @abstractmethod
    def update(self, number: int, progress: float) -> dict[str, float]:
        """Plays and learns for a moment, and returns what it measured, with the count of "decisions".

        The outcome depends only on the arguments and on `state`, so a resumed run repeats an unbroken one.
        """

    @abstractmethod
    def agent(self) -> Network:
        """The policy that the run hands out."""

    def state(self) -> Arrays:
        """All that a checkpoint must hold."""
        return export_state(self.parts) | self.pool.state()

    def load_state(self, arrays: Arrays) -> None:
        """Undoes `state`."""
        import_state(self.parts, arrays)
        self.pool.load_state(arrays)
