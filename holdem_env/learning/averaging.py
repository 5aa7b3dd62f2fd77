"""What Deep CFR and NFSP share: buffers, and a network that learns the average of all their strategies."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from holdem_env.agents.network import Layers, Network
from holdem_env.encoding.encoders import BuiltInEncoder
from holdem_env.envs.tables import Tables
from holdem_env.learning.buffers import Buffer, Reservoir
from holdem_env.learning.checkpoints import BUFFERS
from holdem_env.learning.learner import Learner
from holdem_env.learning.networks import Arrays, Perceptron, as_agent, export_state, import_state
from holdem_env.learning.settings import DeepCFRSettings, NFSPSettings, scheduled
from holdem_env.sim.game import Game
from holdem_env.support.memory import check_fits

_COPIES = 3  # Of the buffers, while a checkpoint is written or read.


class Standardised(Perceptron):
    """A network that takes `mean` off its inputs, and divides them by `spread`.

    Observations are mostly 0 and never negative. On those, Adam moves all of a unit's weights the same way,
    and in Leduc nine in ten of a layer's units died.
    """

    def __init__(
        self, widths: Sequence[int], generator: torch.Generator, mean: np.ndarray, spread: float
    ) -> None:
        super().__init__(widths, generator)
        self._shift, self._scale = torch.tensor(-mean / spread, dtype=torch.float32), 1 / spread

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return super().forward(self._shift.add(inputs, alpha=self._scale))

    def layers(self) -> Layers:
        """Those of a plain network that gives the same outputs."""
        (weight, bias), *others = super().layers()
        return [(weight * self._scale, bias + weight @ self._shift.numpy()), *others]


class AveragingLearner(Learner):
    """A learner that hands out its average strategy. One network plays all seats, as it sees its position."""

    def __init__(self, game: Mapping[str, Any], settings: DeepCFRSettings | NFSPSettings, seed: int) -> None:
        self.game, self.seed, self._settings = Game(**game), seed, settings
        encoder, actions = self.game.encoder, self.game.actions.count
        self.widths = [math.prod(encoder.space.shape), *settings.hidden, actions]
        # Half the precision halves the buffers. An encoder of the user's may need all of it.
        self.observation_type = (
            np.float16 if isinstance(encoder, BuiltInEncoder) else np.float32,
            (self.widths[0],),
        )
        self.mask_type, self.by_action_type = (bool, (actions,)), (np.float32, (actions,))
        self.strategies = Reservoir(
            settings.strategy_buffer,
            {
                "observation": self.observation_type,
                "legal": self.mask_type,
                "strategy": self.by_action_type,
                "weight": np.float32,
            },
        )
        self.unit, self._mean, self._spread = _scales_of(game)

    def allocate(self, **buffers: Buffer) -> None:
        """Makes the average's network, and room for `strategies` and these buffers, if all will fit."""
        self.buffers = {"strategies": self.strategies} | buffers
        size = sum(buffer.full_size for buffer in self.buffers.values())
        weights = sum(inputs * outputs for inputs, outputs in itertools.pairwise(self.widths))
        check_fits(
            f"Buffers of {size / 1e9:,.1f} GB, their copies for a checkpoint and {weights:,} weights",
            _COPIES * size + 4 * (12 * weights + 2 * self._settings.minibatch * sum(self.widths)),
            "Lower the recipe's buffers, minibatch or hidden layers.",
        )
        for buffer in self.buffers.values():
            buffer.allocate()
        self.parts = {}
        self.average, self._optimizer = self.new_network("average", np.random.default_rng([self.seed, 0, 1]))

    def new_network(self, name: str, rng: np.random.Generator) -> tuple[Perceptron, torch.optim.Adam]:
        """A network with an output for each action, and its optimiser. Checkpoints hold both from now on."""
        generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
        network = Standardised(self.widths, generator, self._mean, self._spread)
        optimizer = torch.optim.Adam(network.parameters(), betas=(0.9, 0.99), fused=True)
        self.parts |= {name: network, f"{name}_optimizer": optimizer}
        return network, optimizer

    def fit(
        self,
        optimizer: torch.optim.Optimizer,
        loss_of: Callable[..., torch.Tensor],
        buffer: Buffer,
        steps: int,
        rate: float,
        rng: np.random.Generator,
    ) -> float:
        """Takes gradient steps on minibatches from a buffer, and returns their mean loss.

        The rate falls towards 0 over the steps, so that the network that plays next holds little noise.
        """
        total = 0.0
        for step in range(steps if len(buffer) else 0):
            optimizer.param_groups[0]["lr"] = rate * (1 - step / steps)
            loss = loss_of(*buffer.sample(self._settings.minibatch, rng))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item()
        return total / steps

    def fit_average(self, progress: float, rng: np.random.Generator, slowing: float = 1) -> float:
        """Moves the average's network towards the weighted mean of `strategies`, and returns its loss."""

        def cross_entropy(
            observation: torch.Tensor, legal: torch.Tensor, strategy: torch.Tensor, weight: torch.Tensor
        ) -> torch.Tensor:
            logits = self.average(observation).masked_fill(~legal, -1e9)
            # On the CPU a softmax is much faster down columns than along rows this short.
            return -(logits.T.contiguous().log_softmax(0) * strategy.T * weight).sum() / weight.sum()

        rate = slowing * scheduled(self._settings.average_learning_rate, progress)
        return self.fit(
            self._optimizer, cross_entropy, self.strategies, self._settings.average_steps, rate, rng
        )

    def agent(self) -> Network:
        return as_agent(self.average.layers(), [self.game])

    def state(self) -> Arrays:
        arrays = export_state(self.parts)
        for name, buffer in self.buffers.items():
            arrays |= buffer.state(f"{BUFFERS}{name}/")
        return arrays

    def load_state(self, arrays: Arrays) -> None:
        import_state(self.parts, arrays)
        for name, buffer in self.buffers.items():
            buffer.load_state(f"{BUFFERS}{name}/", arrays)


def _scales_of(game: Mapping[str, Any]) -> tuple[float, np.ndarray, float]:
    """In random play: the big blinds at stake in a hand, the mean observation, and the spread around it.

    Values and inputs in these units suit one learning rate.
    """
    tables = Tables(256, **game)
    tables.reset(seed=0)
    squares, hands, means, variances = 0.0, 0, [], []
    for _ in range(32):
        turn = tables.step(tables.sample_actions())
        squares, hands = squares + np.square(turn.rewards).mean(axis=1).sum(), hands + turn.hand_over.sum()
        means.append(flattened(turn.observation).mean(axis=0))
        variances.append(flattened(turn.observation).var(axis=0))
    # One spread serves all inputs, since their own would blow up the rare ones.
    spread = math.sqrt(np.mean(variances) + np.var(means, axis=0).mean())
    return math.sqrt(squares / hands) if squares else 1.0, np.mean(means, axis=0), spread or 1.0


def flattened(observations: np.ndarray) -> np.ndarray:
    """A batch of observations as a network takes them."""
    return observations.reshape(len(observations), math.prod(observations.shape[1:])).astype(
        np.float32, copy=False
    )


@torch.no_grad()
def outputs_of(network: Perceptron, observations: np.ndarray) -> np.ndarray:
    """Runs a network on flattened observations."""
    outputs = network(torch.from_numpy(observations)).numpy()
    if not np.isfinite(outputs).all():
        raise FloatingPointError
    return outputs


def best_actions(values: np.ndarray, legal: np.ndarray) -> np.ndarray:
    """The legal action of the highest value in each row."""
    return np.where(legal, values, -np.inf).argmax(axis=1)


def draw_actions(strategy: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An action for each row, with chances in proportion to its numbers."""
    return (strategy / rng.standard_exponential(strategy.shape).clip(min=1e-30)).argmax(axis=1)
