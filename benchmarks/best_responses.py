"""Asking a network about whole ranges, and the exact best responses that rest on it."""

import functools
import itertools
import time
from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.harness import Row, rates
from holdem_env import Hand, Views, agents
from holdem_env.agents.menus import masked_softmax, open_actions
from holdem_env.agents.shipped import SHIPPED
from holdem_env.agents.turns import ask
from holdem_env.agents.whole_ranges import RangeAsker
from holdem_env.encoding import get_encoder
from holdem_env.evaluation import endgame_best_response, exact_exploitability
from holdem_env.ranges.holdings import HOLDINGS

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

    def ask_about(self, spot: Views) -> int:
        views = spot.with_hole(SHUFFLED[~np.isin(SHUFFLED, spot.board).any(axis=1)])
        return len(ask(self, views).probabilities)


def whole_ranges() -> Row:
    network, rivers, everything = (
        agents.Network.load(SHIPPED / "heads-up-v1.safetensors"),
        _rivers(),
        np.ones((1, len(HOLDINGS)), bool),
    )
    asker, released = RangeAsker(network), _Released(network.layers, observation=network.encoder)

    def ours() -> int:
        questions, answer = asker.ask(next(rivers), everything)
        questions.by_holding(answer.moves, answer.probabilities)
        return HOLDINGS_ON_A_RIVER

    quick, plain = rates(ours, lambda: released.ask_about(next(rivers)))
    return Row(
        "heads-up-v1's range on a fresh river", "the released way", "holdings/s", quick, plain, at_least=4
    )


def _within(what: str, limit: float, work: Callable[[], object]) -> Row:
    start = time.process_time()
    work()
    return Row(what, "the limit", "s", time.process_time() - start, limit, at_most=1)


def _untrained(observation: str, variant: str) -> agents.Network:
    """A network of the shipped agents' shape for a limit game. About half of its units are on."""
    rng, widths = np.random.default_rng(0), [get_encoder(observation).space.low.size, 256, 128, 128, 3]
    layers = [
        (rng.normal(size=(outputs, inputs)) / inputs**0.5, np.zeros(outputs))
        for inputs, outputs in itertools.pairwise(widths)
    ]
    return agents.Network(layers, observation=observation, variant=variant)


def measure() -> list[Row]:
    leduc = functools.partial(exact_exploitability, _untrained("compact", "leduc"), variant="leduc")
    flop = functools.partial(exact_exploitability, _untrained("strength", "flop"), variant="flop")
    endgame = functools.partial(endgame_best_response, "heads-up-v1", seed=0)
    leduc(), endgame(spots=5)  # These load the kernels.
    return [
        whole_ranges(),
        _within("exact on a network: Leduc", 0.1, leduc),
        _within("exact on a network: flop, blind to suits", 300, flop),
        _within("endgame on heads-up-v1: 800 rivers", 60, lambda: endgame(spots=800)),
        _within("endgame on heads-up-v1: 100 turns", 480, lambda: endgame(spots=100, from_street="turn")),
    ]
