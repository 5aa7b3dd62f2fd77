"""The network of heads-up-v1 as an opponent and over whole ranges, against OpenSpiel's decisions."""

import itertools
from collections.abc import Iterator

import numpy as np

from benchmarks import peers
from benchmarks.harness import Row, rates
from benchmarks.opponent_steps import TABLES, vector_play
from holdem_env import Hand, Views, agents
from holdem_env.agents.menus import masked_softmax, open_actions
from holdem_env.agents.shipped import SHIPPED
from holdem_env.agents.turns import ask
from holdem_env.agents.whole_ranges import RangeAsker
from holdem_env.ranges.holdings import HOLDINGS

AGENT = "heads-up-v1"
HOLDINGS_ON_A_RIVER = 1081
# In their own order, neighbours would share work in the encoding, which they did not in the release.
SHUFFLED = np.random.default_rng(0).permutation(HOLDINGS)


def _rivers() -> Iterator[Views]:
    """Spots that each have a board of their own."""
    spots = []
    for seed in range(500):
        hand = Hand(seed=seed)
        for move in ["raise 50", "call", "check", "raise 60", "call", "check", "check", "raise 110"][
            : 7 + seed % 2
        ]:
            hand.play(move)
        spots.append(Views.of(hand))
    return itertools.cycle(spots)


class _Released(agents.Network):
    """Encodes each view and runs it through the whole network, as release 0.1.0 did."""

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        moves = self.actions.moves(views)
        return moves, masked_softmax(self.logits(self.encoder.encode(views)), open_actions(moves))

    def logits(self, observations: np.ndarray) -> np.ndarray:
        return self._forward(observations)  # plain matrix products

    def ask_about(self, spot: Views) -> int:
        views = spot.with_hole(SHUFFLED[~np.isin(SHUFFLED, spot.board).any(axis=1)])
        return len(ask(self, views).probabilities)


def _whole_ranges(network: agents.Agent) -> peers.Workload:
    asker, rivers, everything = RangeAsker(network), _rivers(), np.ones((1, len(HOLDINGS)), bool)

    def workload() -> int:
        questions, answer = asker.ask(next(rivers), everything)
        questions.by_holding(answer.moves, answer.probabilities)
        return HOLDINGS_ON_A_RIVER

    return workload


def measure() -> list[Row]:
    network, rivers = agents.Network.load(SHIPPED / f"{AGENT}.safetensors"), _rivers()
    released = _Released(network.layers, observation=network.encoder)
    peer, steps, holdings, plain = rates(
        peers.openspiel(2),
        vector_play(AGENT),
        _whole_ranges(network),
        lambda: released.ask_about(next(rivers)),
    )
    opponent, ranges = (
        f"the vector environment, {TABLES:,} tables against {AGENT}",
        f"{AGENT}'s range on a fresh river",
    )
    return [
        Row(opponent, "OpenSpiel's decisions", "steps/s", steps, peer, at_least=4),
        Row(ranges, "OpenSpiel's decisions", "holdings/s", holdings, peer, at_least=9),
        Row(ranges, "the released way", "holdings/s", holdings, plain, at_least=4),
    ]
