"""The variants: their whole trees beside OpenSpiel's, their deals, short all-ins in limit, and bad input."""

import dataclasses
import itertools
import pickle
import random
from collections import Counter, defaultdict

import pytest

from holdem_env import Hand, IllegalMoveError, InputError, Rules, Views
from holdem_env.core.cards import format_cards
from holdem_env.core.table import VARIANT_NAMES
from holdem_env.core.variants import VARIANTS
from holdem_env.encoding import Actions, get_encoder
from tests.core.playing import played, random_hand, random_limit_rules, random_move


def walk(hand, state, board_card):
    """Follows every line in both engines, and gives each decision."""
    if state.is_chance_node():
        state = state.child(board_card)
    assert hand.is_over == state.is_terminal()
    if hand.is_over:
        assert hand.payoffs == state.returns()
        return
    assert hand.actor == state.current_player()
    yield hand, state
    moves = {
        action: int(move) for action, move in enumerate(Actions("menu", []).moves(Views.of(hand))[0]) if move
    }
    if hand.rules.variant == "kuhn":  # Its two actions are "pass" and "bet".
        moves = dict(enumerate(moves.values()))
    assert list(moves) == state.legal_actions()
    assert len(moves) == len(hand.legal_moves())
    for action, move in moves.items():
        child = hand.copy()
        child.play(move)
        yield from walk(child, state.child(action), board_card)


@pytest.mark.parametrize(("variant", "information_sets"), [("kuhn", 12), ("leduc", 936)])
def test_the_whole_tree_is_openspiels(variant, information_sets):
    game, rules = pytest.importorskip("pyspiel").load_game(f"{variant}_poker"), Rules(variant=variant)
    deck, decisions = [format_cards([card]) for card in rules.shape.deck], []
    for first, second, *board in itertools.permutations(range(len(deck)), 2 + rules.shape.board_sizes[-1]):
        hand = Hand(rules, button=1, hole=[deck[first], deck[second]], board="".join(deck[c] for c in board))
        decisions += walk(hand, game.new_initial_state().child(first).child(second), *board or [None])

    theirs = [state.information_state_string() for _, state in decisions]
    views = Views.of([hand for hand, _ in decisions])
    names = {"key": [hand.key() for hand, _ in decisions], "text": [views.text(i) for i in range(len(views))]}
    for encoding in ("compact", "vector", "planes", "tokens"):
        names[encoding] = [observation.tobytes() for observation in get_encoder(encoding).encode(views)]
    for kind, ours in names.items():
        assert len(set(ours)) == len(set(theirs)) == len(set(zip(ours, theirs, strict=True))), kind
    assert len(set(theirs)) == information_sets
    blind_to_suits = {observation.tobytes() for observation in get_encoder("strength").encode(views)}
    assert len(blind_to_suits) == {"kuhn": 12, "leduc": 936 // 2}[variant]


@pytest.mark.parametrize(("variant", "deals"), [("kuhn", 6), ("leduc", 120)])
def test_every_deal_of_a_small_deck_is_as_likely(variant, deals):
    rules, counts = Rules(variant=variant), Counter()
    for seed in range(40 * deals):
        record = Hand(rules, seed=seed).record[0]
        counts[(*record["hole"][:2].ravel().tolist(), *record["board"].tolist())] += 1
    assert len(counts) == deals
    assert {card for deal in counts for card in deal} == {-1, *rules.shape.deck}
    chi_square = sum((count - 40) ** 2 / 40 for count in counts.values())
    assert chi_square < deals + 4 * (2 * deals) ** 0.5


def test_a_chosen_card_leaves_the_rest_of_a_small_deck_even():
    rules, counts = Rules(variant="kuhn"), defaultdict(int)
    for seed in range(600):
        counts[Hand(rules, seed=seed, hole=["Kc", None]).hole[1]] += 1
    assert counts.keys() == {"Jc", "Qc"}
    assert 250 < counts["Jc"] < 350


def test_limit_deals_the_cards_of_no_limit():
    assert Hand(Rules(variant="limit"), seed=5).hole == Hand(seed=5).hole


@pytest.mark.parametrize(
    ("stacks", "moves", "actor", "to_call", "raise_to"),
    [
        ([500, 500], "", 0, 10, 40),
        ([500, 500], "raise, raise, raise", 1, 20, None),
        ([500, 500], "call, check, bet, raise, raise, raise", 1, 20, None),
        ([500, 500], "call, check, check, check, bet", 0, 40, 80),
        ([500, 49, 500], "raise, all-in, call", 0, 9, None),  # under half a raise
        ([500, 50, 500], "raise, all-in, call", 0, 10, 70),  # half of one reopens
        ([500, 49, 500], "raise, all-in", 2, 29, 69),  # nobody completes it
        ([500, 45, 51, 500], "raise, call, all-in, all-in", 3, 11, 71),  # two short ones add up
        ([500, 50, 500], "raise, all-in, raise", 0, 30, None),  # half of one counts toward the cap
        ([500, 49, 500], "raise, all-in, raise", 0, 29, 89),
    ],
)
def test_limit_betting(stacks, moves, actor, to_call, raise_to):
    hand = played(stacks, moves, variant="limit")
    assert (hand.actor, hand.to_call, hand.min_raise_to, hand.max_raise_to) == (
        actor,
        to_call,
        raise_to,
        raise_to,
    )


@pytest.mark.parametrize(
    ("moves", "move", "words"),
    [
        ("", "all-in", "may fold, call 10 or raise to 40.$"),
        ("", "raise 60", "may fold, call 10 or raise to 40.$"),
        ("raise, raise, raise", "raise", "'raise 100' is not legal: seat 1 may fold or call 20"),
    ],
)
def test_a_limit_game_refuses_other_raises(moves, move, words):
    with pytest.raises(IllegalMoveError, match=words):
        played([500, 500], moves, variant="limit").play(move)


def test_no_limit_still_needs_an_amount():
    with pytest.raises(IllegalMoveError, match="Unknown move"):
        Hand().play("raise")


def test_no_limit_takes_a_cap_for_each_round():
    assert played([500, 500], "raise 40", max_raises=[1, 2, 2, 2]).min_raise_to is None
    assert played([500, 500], "raise 40, call, raise 20", max_raises=[1, 2, 2, 2]).min_raise_to == 40


@pytest.mark.parametrize("variant", VARIANT_NAMES[1:])
def test_resampling_keeps_what_a_seat_knows(variant):
    rng, changed = random.Random(0), 0
    for seed in range(40):
        hand = random_hand(rng, random_limit_rules(rng, variant))
        while not hand.is_over:
            other = hand.resample(hand.actor, seed)
            assert other.key() == hand.key()
            assert other.hole_seen_by(hand.actor) == hand.hole_seen_by(hand.actor)
            changed += other.hole != hand.hole
            hand.play(random_move(rng, hand))
    assert changed > 10


@pytest.mark.parametrize("variant", VARIANTS)
def test_rules_survive_being_written_out(variant):
    rules = Rules(variant=variant)
    assert rules == Rules(**dataclasses.asdict(rules)) == pickle.loads(pickle.dumps(rules))
    assert rules.unit == (1 if variant in ("kuhn", "leduc") else 20)
    assert variant in VARIANT_NAMES


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"variant": "ledoc"}, "Did you mean 'leduc'"),
        ({"variant": ["kuhn"]}, "Unknown variant"),
        ({"variant": "kuhn", "num_players": 3}, "has 3 cards and serves 2 players"),
        ({"variant": "leduc", "big_blind": 2}, "big_blind=2 has no meaning in leduc"),
        ({"variant": "leduc", "straddle": 4}, "straddle=4 has no meaning"),
        ({"variant": "kuhn", "ante": 0}, "ante must be at least 1"),
        ({"variant": "limit", "big_blind": 0}, "big_blind must be at least 1"),
        ({"variant": "limit", "min_raise": "big_blind"}, "min_raise has no meaning in limit"),
        ({"variant": "flop", "max_raises": [3, 4, 4, 4]}, "lists 4 rounds, but flop has 2"),
        ({"max_raises": [3, 0, 4, 4]}, "max_raises.*not 0 in"),
    ],
)
def test_bad_rules(settings, words):
    with pytest.raises(InputError, match=words):
        Rules(**settings)


@pytest.mark.parametrize(
    ("variant", "cards", "words"),
    [
        ("leduc", {"hole": ["As", None]}, "As is not in the deck of Leduc hold'em, which holds Jc Jd"),
        ("leduc", {"board": "Jh"}, "Jh is not in the deck"),
        ("leduc", {"hole": ["JcJd", None]}, "needs one hole card"),
        ("kuhn", {"board": "Jc"}, "holds no cards"),
        ("flop", {"board": "2c3c4c5c"}, "at most three cards"),
    ],
)
def test_bad_cards(variant, cards, words):
    with pytest.raises(InputError, match=words):
        Hand(Rules(variant=variant), **cards)


@pytest.mark.parametrize(
    ("street", "pot", "stack", "rules", "words"),
    [
        ("river", 201, 900, None, "must be even"),
        ("river", 200, 0, None, "stack"),
        ("preflop", 200, 900, None, "Choose from: flop, turn, river"),
        ("turn", 200, 900, Rules(variant="flop"), "Choose from: flop"),
        ("flop", 2, 9, Rules(variant="kuhn"), "has one round"),
        ("flop", 200, 900, Rules(num_players=3), "Only two players"),
    ],
)
def test_bad_starts_in_the_middle(street, pot, stack, rules, words):
    with pytest.raises(InputError, match=words):
        Hand.from_street(street, pot, stack, rules=rules)


def test_starts_in_the_middle_have_their_own_keys():
    starts = [Hand.from_street("turn", pot, 1000 - pot // 2, seed=1) for pot in (100, 200)]
    assert starts[0].rules == starts[1].rules
    assert starts[0].key() != starts[1].key()
