import itertools

import numpy as np
import pytest

from holdem_env import Hand, Rules, agents
from holdem_env.agents.dominated import drop_dominated, holdings_that_must_not_fold, must_not_fold
from holdem_env.agents.shipped import FIRST, TRAINED
from holdem_env.core.cards import parse_cards
from holdem_env.core.hand_names import mask_of
from holdem_env.core.ranking import hand_value
from holdem_env.encoding.views import Views
from holdem_env.evaluation.blunders import KINDS, fold_chances
from holdem_env.ranges.holdings import HOLDING_MASKS


def facing_a_bet(board, hole=None):
    street = {6: "flop", 8: "turn", 10: "river"}[len(board)]
    hand = Hand.from_street(street, 100, 900, board=board, hole=[None, hole], seed=0)
    hand.play("all-in")
    return Views.of(hand)


def unbeaten_on(board):
    """By holding: whether it is possible, and whether some holding without its cards beats it."""
    possible = HOLDING_MASKS & board == 0
    values = np.array(
        [hand_value(board | mask) if fits else 0 for mask, fits in zip(HOLDING_MASKS, possible, strict=True)]
    )
    beaten = ((values > values[:, None]) & (HOLDING_MASKS & HOLDING_MASKS[:, None] == 0)).any(axis=1)
    return possible, beaten


@pytest.mark.parametrize(
    "board",
    [
        *("AsKsQsJsTs", "AsKdQhJcTs", "AsAdAhAcKs", "2s2d2h2c3s", "Qs8d7h3c2s", "9s8s7s2d2h", "KsKdKh4c4s"),
        *("AsKsQs5s2d", "AhKdQc9s9d", "5c4c3c2cKd", "AsAdKhKc", "9s8s7s2d"),
    ],
)
def test_the_rule_agrees_with_trying_every_opponent_and_every_card_to_come(board):
    cards = parse_cards(board)
    expected = HOLDING_MASKS & mask_of(cards) == 0
    for rest in itertools.combinations(set(range(52)) - set(cards), 5 - len(cards)):
        possible, beaten = unbeaten_on(mask_of([*cards, *rest]))
        expected &= ~(possible & beaten)
    assert expected.any()
    assert (holdings_that_must_not_fold(facing_a_bet(board))[0] == expected).all()


@pytest.mark.parametrize(
    ("board", "hole", "is_sure"),
    [
        ("AsKsQs", "JsTs", True),
        ("9s8s7s", "6s5s", False),
        ("9s8s7s", "Ts6s", True),
        ("AsAd7h", "AhAc", False),  # A straight flush may come.
        ("AsKdQh", "JcTc", False),
    ],
)
def test_on_the_flop_only_a_hand_that_no_two_cards_can_undo_is_sure(board, hole, is_sure):
    assert must_not_fold(facing_a_bet(board, hole)).tolist() == [is_sure]


def test_a_free_fold_becomes_a_check_in_any_game_and_a_muck_is_left_alone():
    showdown = Hand(Rules(showdown="choose"), seed=0)
    while not showdown.at_showdown:
        showdown.play("call")
    views = Views.of([Hand(Rules(variant="kuhn")), showdown, Hand(hole=["7c2d", None])])
    moves, _ = drop_dominated(views, np.full(3, agents.FOLD), None)
    assert moves.tolist() == [agents.CHECK, agents.FOLD, agents.FOLD]


def test_the_generated_spots_catch_a_first_version_and_the_rule_mends_it():
    first = agents.load("six-max-v1")

    class Mended(agents.Agent):
        def policy(self, views):
            return drop_dominated(views, *first.policy(views))

    before, after = (fold_chances(agent, 200, num_players=6) for agent in (first, Mended()))
    assert before["AsAdAhAcKs"].mean > 0.1
    assert [after[kind].worst for kind in KINDS] == [0] * len(KINDS)


@pytest.mark.parametrize("name", [name for name in TRAINED if name not in FIRST.values()])
@pytest.mark.parametrize("spots", [200, pytest.param(2000, marks=pytest.mark.long)])
def test_no_later_version_folds_a_hand_that_cannot_lose(name, spots):
    chances = fold_chances(name, spots, num_players=6 if name.startswith("six-max") else 2)
    assert max(kind.worst for kind in chances.values()) < 0.001
