"""Each step deals some boards, walks a part of each one's betting tree with sampled ranges, and moves the
policy by magnetic mirror descent toward the action values that it found. There is no critic.
"""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from holdem_env.agents.torch_towers import TowerModule, layers_of
from holdem_env.agents.towers import Towers, tower_widths
from holdem_env.core.table import BETTING, RIVER, STREETS, TABLE, new_tables, take_tables
from holdem_env.encoding.strength import SIZE
from holdem_env.learning.learner import Learner
from holdem_env.learning.mix import checked_mix
from holdem_env.learning.networks import Perceptron, agent_keywords, to_numpy, weight_norm
from holdem_env.learning.pool import Pool
from holdem_env.learning.ranks import ALONE, Ranks
from holdem_env.learning.settings import TowerSettings, scheduled
from holdem_env.learning.soap import Soap
from holdem_env.learning.towers.deals import (
    SAMPLE,
    SHOWDOWN_SHARES,
    preflop_shares,
    sample_holdings,
    write_card_inputs,
)
from holdem_env.learning.towers.frames import FRAME
from holdem_env.learning.towers.river_trees import MOST_NODES, NODE
from holdem_env.learning.towers.rivers import descend_rivers
from holdem_env.learning.towers.spots import AVERAGE, LATEST, WALK, Batch
from holdem_env.learning.towers.walk import walk_deals
from holdem_env.sim.game import Game
from holdem_env.sim.simulator import Simulator
from holdem_env.sim.step import HAND_OVER, NEW_EPISODE
from holdem_env.support.lanes import aligned_zeros
from holdem_env.support.layers import SCRATCH, new_records, pack

_WARM_UP = 50  # steps over which the learning rate rises
_DEEPEST = 100  # moves in a line
_ROWS_PER_DEAL = 1000  # on each street, which is many times the mean
_PASSED_ON = (
    "floor",
    "anchor",
    "limp_cost",
    "off_menu",
    "effort",
    "pot_power",
    "breadth",
    "exploiters",
    "rivers",
)


class TowerLearner(Learner):
    """Keeps nothing from one step to the next but its weights, their average and its optimiser."""

    def __init__(
        self,
        game: Mapping[str, Any],
        settings: TowerSettings,
        seed: int,
        start: Towers | None = None,
        ranks: Ranks = ALONE,
    ) -> None:
        self.settings, self.seed, self.ranks = settings, seed, ranks.on_device("cpu")[0]
        mix = [share for share in checked_mix(game, settings.mix, "towers") if share.share]
        self.games, self.shares = [Game(**share.game) for share in mix], [share.share for share in mix]
        actions = self.games[0].actions
        spot, cards = tower_widths(
            settings.spot_hidden, settings.card_hidden, settings.features, actions.count
        )
        self.latest = TowerModule(*start.by_street()) if start else _new_module(spot, cards, seed)
        self.average = copy.deepcopy(self.latest).requires_grad_(False)
        self._first_street = RIVER if settings.rivers else 0  # that learns
        for towers in (self.latest.spot, self.latest.cards):
            towers[: self._first_street].requires_grad_(False)
        self._weights = [weights for weights in self.latest.parameters() if weights.requires_grad]
        for weights in self._weights:  # A rank whose deals held no decision still shares one.
            weights.grad = torch.zeros_like(weights)
        self.optimizer = Soap(self._weights)
        self.parts = {"policy": self.latest, "average": self.average, "optimizer": self.optimizer}
        self.pool = Pool(0)

        streets, deals, features = len(STREETS), settings.deals, settings.features
        self.batch = Batch(
            _zeros(2, *pack([layers_of(tower) for tower in self.latest.spot]).weights.shape),
            np.array(spot),
            _zeros(streets, deals, SAMPLE, cards[0]),
            _zeros(streets, deals, SAMPLE * features),
            _zeros(2, streets, deals, features * SAMPLE),
            _zeros(streets, deals, features, SAMPLE),
            _zeros(streets, deals * _ROWS_PER_DEAL, spot[0]),
            _zeros(streets, deals * _ROWS_PER_DEAL, spot[-1]),
        )
        self.walk = new_records(1, WALK)
        self.walk["actions"] = actions.record
        for name in _PASSED_ON:
            self.walk[name] = getattr(settings, name)
        self._room = (
            new_records(_DEEPEST, FRAME),
            new_tables(MOST_NODES),
            new_records(1, SHOWDOWN_SHARES),
            new_records(1, SCRATCH),
        )
        self._nodes = new_records(MOST_NODES, NODE)

    def update(self, number: int, progress: float) -> dict[str, float]:
        """Takes `steps` gradient steps. Their deals and lines depend on the seed and `number` alone."""
        settings, spots = self.settings, 0
        rng = np.random.default_rng([self.seed, number, self.ranks.rank + 1])
        self.walk["entropy"], self.walk["stream"] = scheduled(settings.entropy, progress), rng.integers(2**63)
        roots = self._deal(settings.steps * settings.deals, rng)
        for offset in range(settings.steps):
            step, own = number * settings.steps + offset, roots[offset * settings.deals :][: settings.deals]
            self.optimizer.zero_grad(set_to_none=False)
            spots += self._find_gradient(own[own["phase"] == BETTING], rng)
            self.ranks.average_gradients(self._weights)
            rate = scheduled(settings.learning_rate, progress) * min((step + 1) / _WARM_UP, 1)
            self.optimizer.param_groups[0]["lr"] = rate
            self.optimizer.step()
            for average, latest in zip(self.average.parameters(), self.latest.parameters(), strict=True):
                average.lerp_(latest.detach(), 1 / (1 + settings.averaging * step))
        return {"decisions": self.ranks.total(spots * SAMPLE)[0], "weight_norm": weight_norm(self.latest)}

    def _deal(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The first spots of so many hands, from the games of the mix in a random order."""
        parts = []
        for game, hands in zip(self.games, rng.multinomial(count, self.shares), strict=True):
            if hands:
                dealer = Simulator(game, hands, HAND_OVER, takes_actions=False)
                dealer.seed(int(rng.integers(2**63)), dealer.rows, dealer.rows)
                dealer.step(NEW_EPISODE, dealer.rows)
                parts.append(dealer.records.tobytes())
        return take_tables(np.frombuffer(b"".join(parts), TABLE), rng.permutation(count))

    def _find_gradient(self, roots: np.ndarray, rng: np.random.Generator) -> int:
        """Leaves the gradient in the latest weights, and returns how many spots it came from."""
        batch, deals = self.batch, len(roots)
        if not deals:
            return 0
        holdings, dealt = sample_holdings(roots, rng)
        write_card_inputs(roots, holdings, np.empty(SIZE, np.float32), batch.card_inputs)
        outputs = self._run_card_towers(LATEST, self.latest, deals)
        if self.settings.anchor:
            self._run_card_towers(AVERAGE, self.average, deals)
        self.walk["spots"], batch.feature_gradients[:] = 0, 0
        arguments = roots, holdings, dealt, preflop_shares(), batch, self.walk, *self._room
        if self.settings.rivers:
            descend_rivers(*arguments, self._nodes)
        else:
            walk_deals(*arguments)
        for street in range(self._first_street, len(STREETS)):
            spots = self.walk["spots"][0, street]
            outputs[street].backward(torch.from_numpy(batch.feature_gradients[street, :deals]).mT)
            weights = self.latest.spot[street](torch.from_numpy(batch.spot_inputs[street, :spots]))
            weights.backward(torch.from_numpy(batch.spot_gradients[street, :spots]))
        return int(self.walk["spots"].sum())

    def _run_card_towers(self, which: int, module: TowerModule, deals: int) -> list[torch.Tensor]:
        """Hands the walk all that it needs of a module, and returns the features of each street."""
        batch, outputs = self.batch, []
        batch.weights[which] = pack([layers_of(tower) for tower in module.spot]).weights
        for street, tower in enumerate(module.cards):
            inputs = torch.from_numpy(batch.card_inputs[street, :deals]).flatten(0, 1)
            outputs.append(tower(inputs).unflatten(0, (deals, SAMPLE)))
            batch.by_feature[which, street, :deals] = to_numpy(outputs[-1].mT.flatten(1))
            if which == LATEST:
                batch.by_holding[street, :deals] = to_numpy(outputs[-1].flatten(1))
        return outputs

    def agent(self) -> Towers:
        return Towers(self.average.layers(), self.average.spot_layers, **agent_keywords(self.games))


def _new_module(spot: list[int], cards: list[int], seed: int) -> TowerModule:
    generator = torch.Generator().manual_seed(seed)
    towers = [[Perceptron(widths, generator).layers() for _ in STREETS] for widths in (spot, cards)]
    for layers in towers[1]:
        layers[-1][0][:] *= 100  # With both towers' outputs near 0, neither would get a gradient.
    return TowerModule(*towers)


def _zeros(*shape: int) -> np.ndarray:
    return aligned_zeros(int(np.prod(shape)), np.float32).reshape(shape)
