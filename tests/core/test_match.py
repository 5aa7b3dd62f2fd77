import copy
import pickle
import random
from collections import Counter

import pytest

from holdem_env import InputError, Match, Rules
from tests.core.playing import random_move, random_rules
from tests.reference import ReferenceHand, next_button


def fold_round(match):
    hand = match.deal()
    while not hand.is_over:
        hand.play("fold")
    return hand


def match_with_button_0(players):
    return next(m for seed in range(100) if (m := Match(Rules(num_players=players), seed)).button == 0)


@pytest.mark.parametrize("matches", [800, pytest.param(30_000, marks=pytest.mark.long)])
def test_random_matches_account_for_every_chip(matches):
    rng = random.Random(matches)
    for seed in range(matches):
        rules = random_rules(rng)
        match, won, button = Match(rules, seed), [0] * rules.num_players, None
        while not match.is_over:
            stacks, hand = match.stacks, match.deal()
            reference = ReferenceHand.like(hand)
            assert hand.starting_stacks == stacks
            assert button in (None, hand.button)
            assert [status == "out" for status in hand.status] == [stack == 0 for stack in stacks]
            while not hand.is_over:
                hand.play(random_move(rng, hand))
            if seed % 10 == 0:
                for move in hand.history:
                    reference.play(str(move))
                assert reference.stacks == match.stacks
            won = [sum(chips) for chips in zip(won, hand.payoffs, strict=True)]
            if rng.random() < 0.05:
                match.cash_out(rng.choice([seat for seat, stack in enumerate(match.stacks) if stack]))
            if not match.is_over:
                button = next_button(match.stacks, hand.button, reference.big_blind_seat)
        assert sum(won) == 0
        for seat, start in enumerate(rules.stacks):
            assert match.stacks[seat] + match.cashed_out[seat] == start + won[seat]


@pytest.mark.parametrize("players", [2, 3, 6, 10])
def test_the_first_button_is_uniform(players):
    rules = Rules(num_players=players)
    counts = Counter(Match(rules, seed).button for seed in range(1000 * players))
    assert all(abs(counts[seat] - 1000) < 110 for seat in range(players))


def test_the_button_passes_over_an_empty_seat():
    match = match_with_button_0(4)
    fold_round(match)
    assert match.cash_out(1) == 990
    hand = match.deal()
    assert (hand.button, hand.bets, hand.hole[1]) == (2, [20, 0, 0, 10], None)


@pytest.mark.parametrize(("leaver", "bets"), [(0, [0, 20, 10]), (1, [20, 0, 10]), (2, [20, 10, 0])])
def test_going_heads_up_moves_the_big_blind_on(leaver, bets):
    match = match_with_button_0(3)
    fold_round(match)
    match.cash_out(leaver)
    hand = match.deal()
    assert hand.bets == bets
    assert hand.button == hand.actor == bets.index(10)


def test_the_winner_of_the_draw_may_leave_before_the_first_hand():
    match = match_with_button_0(3)
    match.cash_out(0)
    assert match.deal().button in (1, 2)


def test_a_match_ends_with_one_player_or_at_its_limit():
    match = Match(seed=0)
    hand = match.deal(hole=["KdKc", "AsAh"], board="2c7d9hJs3s")
    hand.play("all-in")
    assert not match.is_over
    hand.play("call")
    assert match.is_over is True
    assert (match.winner, match.stacks) == (1, [0, 2000])

    match = Match(seed=0, max_hands=2)
    fold_round(match), fold_round(match)
    assert (match.is_over, match.winner) == (True, None)
    with pytest.raises(InputError, match="ended after 2 hands"):
        match.deal()


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda match: pickle.loads(pickle.dumps(match))])
@pytest.mark.parametrize("mid_hand", [False, True])
def test_a_copy_carries_on_identically(copier, mid_hand):
    match = Match(Rules(num_players=3), seed=1)
    if mid_hand:
        match.deal().play("fold")
    stories = []
    for each in (copier(match), match):
        if mid_hand:
            each.hand.play("fold")
        stories.append([(hand.hole, hand.button, hand.stacks) for hand in map(fold_round, [each] * 3)])
    assert stories[0] == stories[1]
    assert len({hole[0] for hole, *_ in stories[0]}) == 3


@pytest.mark.parametrize(
    ("mid_hand", "call", "words"),
    [
        (True, lambda match: match.deal(), "deal mid-hand"),
        (True, lambda match: match.cash_out(0), "cash out mid-hand"),
        (False, lambda match: match.cash_out(2), "no chips"),
        (False, lambda match: match.cash_out(-1), "from 0 to 2"),
        (False, lambda match: match.deal(board="AsAs"), "twice"),
        (False, lambda match: Match(max_hands=0), "max_hands"),
    ],
)
def test_bad_input_changes_nothing(mid_hand, call, words):
    match = Match(Rules(num_players=3), seed=1)
    match.cash_out(2)
    if mid_hand:
        match.deal()
    before = pickle.dumps(match)
    with pytest.raises(InputError, match=words):
        call(match)
    assert pickle.dumps(match) == before
