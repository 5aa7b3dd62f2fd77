import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

from holdem_env import Hand, InputError, Rules, Views
from holdem_env.agents import ALL_IN, CALL, CHECK, FOLD, MUCK, SHOW
from holdem_env.encoding import DEFAULT_BET_SIZES, Actions
from tests.encoding.spots import played, random_spots


def turns():
    return [hand for hand in random_spots() if not hand.is_over]


def stated_menu(hand, sizes):
    """The menu as the manual words it, in exact arithmetic. None is a masked action."""
    if hand.at_showdown:
        return [MUCK, SHOW] + [None] * (len(sizes) + 1)
    bet, low, high = hand.record["current_bet"].item(), hand.min_raise_to, hand.max_raise_to
    menu = [FOLD, CALL] if hand.to_call else [None, CHECK]
    for size in sizes:
        amount = low if size == "min" else bet + math.floor(Fraction(str(size)) * (hand.pot + hand.to_call))
        menu.append(None if low is None or amount < low or amount >= high or amount in menu else amount)
    return [*menu, high]


@pytest.mark.parametrize("sizes", [DEFAULT_BET_SIZES, (), (0.29, 0.3, 0.31, 1, 40), ("min", 0.01, 0.57, 1e9)])
def test_the_mask_is_exactly_the_legal_menu(sizes):
    actions, views = Actions("menu", sizes), Views.of(turns())
    for hand, moves, mask in zip(turns(), actions.moves(views).tolist(), actions.masks(views), strict=True):
        menu = stated_menu(hand, sizes)
        assert moves == [move or 0 for move in menu]
        assert mask.tolist() == [move is not None for move in menu]
        legal = [move for move in moves if move]
        assert all(map(hand.is_legal, legal))
        assert len(set(legal)) == len(legal)


def test_exact_has_every_legal_amount():
    hands = [hand for hand in turns() if hand.rules.big_blind == 20][::7]
    actions, views = Actions("exact", max_chips=5000), Views.of(hands)
    for hand, moves, mask in zip(hands, actions.moves(views), actions.masks(views), strict=True):
        raises = list(range(hand.min_raise_to, hand.max_raise_to + 1)) if hand.max_raise_to else []
        assert np.flatnonzero(mask[2:]).tolist() == moves[2:][mask[2:] == 1].tolist() == raises
        assert moves[:2].tolist() == [move or 0 for move in stated_menu(hand, ())[:2]]
        assert (mask == (moves != 0)).all()


def test_push_fold_folds_or_puts_in_all_that_it_may():
    actions, views = Actions("push-fold"), Views.of(turns())
    for hand, moves in zip(turns(), actions.moves(views).tolist(), strict=True):
        fold, call, all_in = stated_menu(hand, ())
        assert moves == [fold or 0, all_in or call]
    assert (actions.masks(views) == (actions.moves(views) != 0)).all()


@pytest.mark.parametrize(
    ("before", "action", "move"),
    [
        ([], [-0.34, 0], FOLD),
        ([], [-0.33, 1], CALL),
        ([], [0.33, 1], CALL),
        ([], [0.34, -1], 40),
        ([], [1, 0], 200),  # the geometric mean of 40 and 1000
        ([], [1, 1], 1000),
        (["call"], [-1, 0], CHECK),
        (["all-in"], [1, 1], CALL),
    ],
)
def test_continuous(before, action, move):
    assert Actions("continuous").continuous_moves(Views.of(played(before)), [action]).tolist() == [move]


def test_any_continuous_action_is_legal():
    chosen = np.random.default_rng(0).choice([-1, -0.5, 0, 0.7, 1], (len(turns()), 2))
    moves = Actions("continuous").continuous_moves(Views.of(turns()), chosen)
    assert all(hand.is_legal(move) for hand, move in zip(turns(), moves.tolist(), strict=True))


def test_nearest_gives_back_each_legal_action():
    views, menu, continuous = Views.of(turns()), Actions(), Actions("continuous")
    moves = menu.moves(views)
    assert (menu.nearest(views, moves) == np.arange(9))[moves != 0].all()
    assert np.take_along_axis(menu.masks(views), menu.nearest(views, moves + (moves > 0)), axis=1).all()
    for column in moves.T:
        again = continuous.continuous_moves(views, continuous.nearest(views, column))
        assert again[column != 0] == pytest.approx(column[column != 0], rel=1e-6)


def test_nearest_compares_raises_by_ratio():
    # From 100 and 1000, which add 80 and 980 to the bet, the middle is at 20 + 280.
    assert Actions().nearest(Views.of(Hand()), [[299, 301, 21, ALL_IN, CALL]]).tolist() == [[7, 8, 2, 8, 1]]


def test_a_seat_that_is_not_due_has_no_action():
    for views in (Views.of(Hand(), seat=1), Views.of(played(["fold"]), seat=0)):
        assert not Actions().masks(views).any()
        assert not Actions().moves(views).any()


def test_the_largest_stacks_do_not_overflow():
    hand = played(["raise 900000000000"] + ["call"] * 9, Rules(num_players=10, stack=10**12))
    assert Actions("menu", (0.01, 1e200)).moves(Views.of(hand)).tolist() == [
        [0, CHECK, 9 * 10**10, 0, 10**11]
    ]


def test_actions_pickle():
    for actions in (Actions("menu", ["min", 3]), Actions("exact", max_chips=50), Actions("push-fold")):
        assert pickle.loads(pickle.dumps(actions)) == actions != Actions()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("menus",), "Did you mean 'menu'"),
        (("menu", [1, 0.5]), r"must rise.*\[1, 0.5\]"),
        (("menu", [1, 1]), "must rise"),
        (("menu", [0.5, "min"]), "'min' first"),
        (("menu", [0]), "not 0"),
        (("menu", [math.nan]), "not nan"),
        (("menu", ["pot"]), "not 'pot'"),
        (("menu", "min"), "must be a list"),
        (("menu", 1), "must be a list"),
        (("menu", range(1, 300)), "at most 250"),
        (("push-fold", [1]), "belongs to actions='menu'"),
        (("exact", None, 100_001), "100,000 chips.*'continuous'"),
        (("exact", None, -3), "max_chips.*not -3"),
        (("exact", None, "all"), "max_chips.*not 'all'"),
    ],
)
def test_bad_settings(arguments, reason):
    with pytest.raises(InputError, match=reason):
        Actions(*arguments)
