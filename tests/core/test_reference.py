"""The engine against the slow reference, move by move."""

import random
from collections import Counter

import pytest

from holdem_env import Hand, IllegalMoveError, Rules
from holdem_env.core.rules import MAX_CHIPS
from tests.core.playing import random_hand, random_limit_rules, random_move, random_rules
from tests.reference import ReferenceHand


def assert_same(hand, reference):
    assert (hand.actor, hand.is_over, hand.at_showdown) == (
        reference.actor,
        reference.is_over,
        reference.at_showdown,
    )
    assert (hand.street, hand.stacks, hand.bets) == (reference.street, reference.stacks, reference.bets)
    assert (hand.to_call, hand.min_raise_to, hand.max_raise_to) == (
        reference.to_call,
        *reference.raise_limits,
    )
    assert [seat for seat, shown in enumerate(hand.shown) if shown] == sorted(reference.shown)
    for status, seats in (("folded", reference.folded), ("mucked", reference.mucked)):
        assert [seat for seat, own in enumerate(hand.status) if own == status] == sorted(seats)
    assert min(hand.stacks) >= 0
    assert sum(hand.stacks) + (0 if hand.is_over else hand.pot) == sum(hand.starting_stacks)
    assert sum(pot.amount for pot in hand.pots) == hand.pot
    if hand.is_over:
        awarded = [(chips, won) for (chips, _), won in zip(reference.pots, reference.winners, strict=True)]
        assert [(pot.amount, list(pot.winners)) for pot in hand.pots] == awarded
        assert hand.payoffs == reference.payoffs


def assert_same_moves_are_legal(hand, reference):
    edges = [reference.current_bet, *filter(None, reference.raise_limits)]
    raises = [f"raise {amount + step}" for amount in edges for step in (-1, 0, 1) if amount + step > 0]
    before = hand.record.tobytes()
    for move in ["fold", "check", "call", "all-in", "show", "muck", *raises]:
        assert hand.is_legal(move) == reference.is_legal(move), move
    assert all(map(reference.is_legal, hand.legal_moves()))
    with pytest.raises(IllegalMoveError):
        hand.play(next(move for move in [*raises, "show", "call"] if not reference.is_legal(move)))
    assert hand.record.tobytes() == before


def play_both(hand, choose):
    """Plays a hand out, and gives the reference at each point."""
    reference = ReferenceHand.like(hand)
    while True:
        assert_same(hand, reference)
        assert_same_moves_are_legal(hand, reference)
        yield reference
        if hand.is_over:
            return
        move = choose(hand)
        hand.play(move)
        reference.play(move)


def corners(hand, reference):
    """The rare rules that are in play at this point."""
    seat, (size, count) = reference.actor, reference.full_raises()
    own = reference.own_turns(seat)
    since = reference.turns[reference.turns.index(own[-1]) + 1 :] if own else []
    only_short = bool(since) and all(turn.bet_after - turn.bet_before < size for turn in since)
    return {
        "closed by a short all-in": only_short and not hand.min_raise_to,
        "reopened by short all-ins": only_short and hand.min_raise_to,
        "at the cap": count == reference.cap,
        "short blind": not hand.history and max(hand.bets) < reference.current_bet,
        "side pots": len(reference.winners) > 2,
        "odd chips": any(pot.amount % len(pot.winners) for pot in hand.pots if pot.winners),
        "won by one who mucked": any(set(won) & set(reference.mucked) for won in reference.winners),
        "huge": hand.is_over and hand.pot > MAX_CHIPS,
    }


@pytest.mark.parametrize("hands", [1500, pytest.param(20_000, marks=pytest.mark.long)])
def test_random_tables(hands):
    rng, reached = random.Random(hands), Counter()
    for _ in range(hands):
        hand = random_hand(rng, random_rules(rng))
        for reference in play_both(hand, lambda hand: random_move(rng, hand)):
            reached.update({name: int(bool(found)) for name, found in corners(hand, reference).items()})
    assert min(reached.values()) >= 5, reached


@pytest.mark.parametrize("hands", [400, pytest.param(5000, marks=pytest.mark.long)])
@pytest.mark.parametrize("variant", ["limit", "flop", "leduc", "kuhn"])
def test_random_limit_games(variant, hands):
    rng, reached = random.Random(hands), Counter()
    for _ in range(hands):
        hand = random_hand(rng, random_limit_rules(rng, variant))
        for reference in play_both(hand, lambda hand: random_move(rng, hand)):
            reached.update(name for name, found in corners(hand, reference).items() if found)
    assert reached["at the cap"] >= 5, reached
    if variant in ("limit", "flop"):
        assert min(reached["closed by a short all-in"], reached["reopened by short all-ins"]) >= 5, reached


@pytest.mark.parametrize("variant", ["no-limit", "limit"])
def test_random_hands_that_start_in_the_middle(variant):
    rng = random.Random(0)
    for seed in range(150):
        street, pot = rng.choice(["flop", "turn", "river"]), 2 * rng.randint(1, 200)
        stack, rules = rng.randint(1, 300), Rules(variant=variant, ante=5, max_raises=rng.choice([None, 2]))
        hand = Hand.from_street(street, pot, stack, rules=rules, button=seed % 2, seed=seed)
        assert (hand.street, hand.pot, hand.stacks, hand.actor) == (street, pot, [stack] * 2, 1 - seed % 2)
        *_, reference = play_both(hand, lambda hand: random_move(rng, hand))
        assert reference.is_over
        assert sum(hand.payoffs) == 0


@pytest.mark.parametrize("players", [2, 3, 10])
def test_a_hand_of_more_moves_than_the_record_keeps(players):
    made = []

    def choose(hand):
        made.append(f"raise {hand.min_raise_to}" if len(made) < 140 else hand.legal_moves(raises=[])[-1])
        return made[-1]

    hand = Hand(Rules(num_players=players, stack=MAX_CHIPS), seed=1)
    for _ in play_both(hand, choose):
        assert [str(move) for move in hand.history] == made
    assert len(made) > 140
