"""Copying a hand in play, against OpenSpiel's `clone` at the same point: the flop's first turn."""

from collections.abc import Callable

from benchmarks import peers
from benchmarks.harness import Row, rates
from holdem_env import Hand, Rules

_CALL = 1  # OpenSpiel's action


def _copies(copy: Callable[[], object]) -> Callable[[], float]:
    def burst() -> float:
        for _ in range(1000):
            copy()
        return 1000

    return burst


def _compare(players: int) -> Row:
    state = peers.openspiel_game(players).new_initial_state()
    hand = Hand(Rules(num_players=players), seed=0)
    while state.is_chance_node() or hand.street == "preflop":
        if state.is_chance_node():
            state.apply_action(state.legal_actions()[0])
        else:
            state.apply_action(_CALL)
            hand.play("call")
    ours, peer = rates(_copies(hand.copy), _copies(state.clone))
    return Row(f"Hand.copy, {players} players", "OpenSpiel clone", "copies/s", ours, peer, at_least=0.5)


def measure() -> list[Row]:
    return [_compare(2), _compare(6)]
