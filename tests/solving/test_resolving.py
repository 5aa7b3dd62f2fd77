import numpy as np
import pytest

from holdem_env import Hand, Range
from holdem_env.core.cards import parse_cards
from holdem_env.solving import PublicTree, Solver, StreetSizes
from holdem_env.solving.betting_tree import BettingTree
from holdem_env.solving.resolving import Gadget, StreetPlan

SIZES = StreetSizes([1], raises=[])


@pytest.mark.parametrize("board", ["KsTh7d4d2c", "KsTs7s7d2c", "KsTs7s4s2c", "KsTs7h7d"])
def test_lumping_loses_nothing_when_the_ranges_ignore_suits(board):
    hand = Hand.from_street("river" if len(board) == 10 else "turn", 200, 200, board=board)
    ranges = np.array([Range(text).weights for text in ("22+,A2+,K9+", "55-QQ,Q8+,J8+,T8+")]) + 0.01
    plan = StreetPlan(BettingTree(hand, SIZES), tuple(parse_cards(board)), ranges, 200)
    exact = Solver(PublicTree(hand, SIZES, ranges))
    exact.run(0.05)
    root = exact.profile.root
    values = plan.best_values(plan.root, 0, tuple(parse_cards(board)))
    assert root.shares[0] @ values == pytest.approx(exact.values.played[0], abs=0.2)
    assert root.shares[0] @ np.nan_to_num(np.abs(values + 100 - root.values(0, best=True))) < 0.5


def test_a_gadget_guards_against_holdings_that_the_opponent_was_not_thought_to_have():
    hand = Hand.from_street("river", 200, 900, board="KsTh7d4d2c")
    betting, cards = BettingTree(hand, SIZES), tuple(parse_cards(hand.board))
    everything = np.ones((2, 1326))
    sound = StreetPlan(betting, cards, everything, 300)
    before = sound.best_values(sound.root, 0, cards)
    wrong = np.array([Range("65,53,63").weights * 0.01, everything[1]])

    def gained(gadget):
        plan = StreetPlan(betting, cards, wrong, 300, gadget)
        return np.maximum(plan.best_values(plan.root, 0, cards) - before, 0).mean()

    assert gained(Gadget(0, everything[0], before)) < 1 < 5 < gained(None)
