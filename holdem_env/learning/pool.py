"""A learner's earlier selves, kept as opponents."""

import numpy as np

from holdem_env.agents.network import Layers
from holdem_env.learning.networks import Arrays


class Pool:
    """A fixed number of policies, drawn evenly from all that were ever offered."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.members: list[Layers] = []
        self._offered = 0

    def offer(self, layers: Layers, rng: np.random.Generator) -> None:
        """Keeps a copy of a policy, or not, by reservoir sampling."""
        self._offered += 1
        copy = [(weight.copy(), bias.copy()) for weight, bias in layers]
        if len(self.members) < self.size:
            self.members.append(copy)
        elif (slot := rng.integers(self._offered)) < self.size:
            self.members[slot] = copy

    def draw(self, rng: np.random.Generator) -> Layers:
        """One of the members, each as likely as any other."""
        return self.members[rng.integers(len(self.members))]

    def state(self) -> Arrays:
        """The pool as a checkpoint holds it."""
        depth = len(self.members[0]) if self.members else 0
        arrays = {"pool/counts": np.array([self._offered, len(self.members), depth])}
        for member, layers in enumerate(self.members):
            for index, layer in enumerate(layers):
                arrays.update(zip(_names(member, index), layer, strict=True))
        return arrays

    def load_state(self, arrays: Arrays) -> None:
        """Undoes `state`."""
        self._offered, members, depth = arrays["pool/counts"].tolist()
        names = [[_names(member, index) for index in range(depth)] for member in range(members)]
        self.members = [[(arrays[weight], arrays[bias]) for weight, bias in layers] for layers in names]


def _names(member: int, index: int) -> tuple[str, str]:
    return f"pool/{member}.{index}.weight", f"pool/{member}.{index}.bias"
