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
        self._offered += 1
        copy = [(weight.copy(), bias.copy()) for weight, bias in layers]
        if len(self.members) < self.size:
            self.members.append(copy)
        elif (slot := rng.integers(self._offered)) < self.size:
            self.members[slot] = copy

    def draw(self, rng: np.random.Generator) -> Layers:
        return self.members[rng.integers(len(self.members))]

    def state(self) -> Arrays:
        arrays = {
            "pool/counts": np.array(
                [self._offered, len(self.members), len(self.members[0]) if self.members else 0]
            )
        }
        for member, layers in enumerate(self.members):
            for index, (weight, bias) in enumerate(layers):
                arrays |= {f"pool/{member}.{index}.weight": weight, f"pool/{member}.{index}.bias": bias}
        return arrays

    def load_state(self, arrays: Arrays) -> None:
        self._offered, members, depth = arrays["pool/counts"].tolist()
        self.members = [
            [
                (arrays[f"pool/{member}.{index}.weight"], arrays[f"pool/{member}.{index}.bias"])
                for index in range(depth)
            ]
            for member in range(members)
        ]
