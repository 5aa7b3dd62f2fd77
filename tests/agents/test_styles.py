import itertools

import numpy as np
import pytest

from holdem_env import Hand, Rules, Tables
from holdem_env.agents import load
from holdem_env.agents.hand_grades import AIR, MEDIUM, MONSTER, STRONG, TIER, WEAK, grade
from holdem_env.agents.turns import ask, sample_columns
from holdem_env.core.cards import parse_cards
from holdem_env.core.hand_names import mask_of
from holdem_env.encoding import Views

TIGHT, LOOSE = load("tight-aggressive"), load("loose-passive")
ALL_HANDS = np.array(list(itertools.combinations(range(52), 2)))
LIMPED = ["call", "check"]


def spot(moves=(), board=None, **rules):
    hand = Hand(Rules(**rules), seed=0, board=board)
    for move in moves:
        hand.play(move)
    return hand


def move_of(agent, cards, moves=(), board=None, **rules):
    hole = [None] * rules.get("num_players", 2)
    hole[spot(moves, board, **rules).actor] = cards
    hand = Hand(Rules(**rules), seed=0, hole=hole, board=board)
    for move in moves:
        hand.play(move)
    (move,) = agent.strategy(hand)
    return move


def moves_of_all_hands(agent, folds):
    views = Views.of(spot(["fold"] * folds, num_players=9)).with_hole(ALL_HANDS)
    return ask(agent, views).moves[:, 0]


def test_tiers_are_named_for_their_shares():
    shares = np.bincount(TIER[tuple(ALL_HANDS.T)]).cumsum() / 13.26
    assert shares == pytest.approx([3, 5, 10, 15, 25, 40, 60, 100], abs=1.6)


@pytest.mark.parametrize(
    ("hole", "board", "expected"),
    [
        ("7s7d", "Kh7c2d", MONSTER),
        ("Ks7d", "Kh7c2d", MONSTER),
        ("AsAd", "Kh7c2d", STRONG),
        ("KsQd", "Kh7c2d", STRONG),
        ("Ks4d", "Kh7c2d", MEDIUM),
        ("9s9d", "Kh7c2d", MEDIUM),
        ("3s2s", "Kh7c2d", WEAK),
        ("Qs9s", "Kh7c2d", AIR),
        ("Qs9s", "KhKc2d", AIR),  # the pair is the board's
        ("3s2s", "3h2cKdKs9c", WEAK),  # two pair, counterfeited
        ("7s7d", "Kh7h2h9h", MEDIUM),  # any heart beats it
        ("Ah3d", "Kh7h2h9h", MONSTER),
        ("3hAd", "Kh7h2h9h", MEDIUM),
    ],
)
def test_grades(hole, board, expected):
    assert grade(mask_of(parse_cards(hole)), mask_of(parse_cards(board))) == expected


@pytest.mark.parametrize("players", [2, 6, 10])
def test_tight_folds_weak_hands_and_raises_strong_ones(players):
    assert move_of(TIGHT, "7c2d", num_players=players) == "fold"
    assert move_of(TIGHT, "AsKs", num_players=players).startswith("raise")
    assert move_of(TIGHT, "AsAd", ["raise 60"], num_players=players).startswith("raise")


def test_tight_opens_wider_in_late_position():
    assert move_of(TIGHT, "Kd9c", num_players=6) == "fold"
    assert move_of(TIGHT, "Kd9c", ["fold"] * 3, num_players=6) == "raise 57"
    opened = [(moves_of_all_hands(TIGHT, folds) > 0).mean() for folds in range(8)]
    assert opened == sorted(opened)
    assert opened[0] < 0.12 < 0.35 < opened[6]


def test_tight_minds_its_kicker():
    overbet = [*LIMPED, "raise 60"]
    assert move_of(TIGHT, "AsKd", overbet, "Ah8c3d") == "call"
    assert move_of(TIGHT, "As4d", overbet, "Ah8c3d") == "fold"
    assert move_of(TIGHT, "AsKd", LIMPED, "Ah8c3d") == "raise 26"
    assert move_of(TIGHT, "As4d", LIMPED, "Ah8c3d") == "check"


def test_tight_calls_a_draw_only_at_the_right_odds():
    # Nine outs hit 19.6% of rivers. Into a pot of 200, a bet of 64 asks 19.5% and one of 65 asks 19.7%.
    turn = ["raise 100", "call", "check", "check"]
    assert move_of(TIGHT, "6h5h", [*turn, "raise 64"], "KhJh2cQd") == "call"
    assert move_of(TIGHT, "6h5h", [*turn, "raise 65"], "KhJh2cQd") == "fold"
    assert move_of(TIGHT, "6s5s", [*turn, "raise 20"], "KhJh2cQd") == "fold"


def test_tight_counts_both_cards_only_when_all_in():
    pot_bet = ["raise 100", "call", "raise 200"]
    assert move_of(TIGHT, "6h5h", pot_bet, "KhJh2c", stack=300) == "call"
    assert move_of(TIGHT, "6h5h", pot_bet, "KhJh2c", stack=1000) == "fold"


def test_tight_pushes_a_short_stack():
    assert move_of(TIGHT, "Ad9c", stack=200) == "raise 200"


@pytest.mark.parametrize(
    ("agent", "cards", "move"), [(TIGHT, "3c2c", "muck"), (TIGHT, "KsKd", "show"), (LOOSE, "3c2c", "show")]
)
def test_showdown(agent, cards, move):
    hand = Hand(Rules(showdown="choose"), hole=[cards, "AsAd"], board="Kh9c7d5sJh")
    for made in ("all-in", "call", "show"):
        hand.play(made)
    assert agent.strategy(hand) == {move: 1}


def test_loose_plays_too_many_hands_and_the_same_from_every_seat():
    first = moves_of_all_hands(LOOSE, 0)
    assert (first != -1).mean() > 0.65
    assert (first > 0).mean() < 0.03
    for folds in range(1, 8):
        assert (moves_of_all_hands(LOOSE, folds) == first).all()


def test_loose_bets_tiny():
    assert move_of(LOOSE, "AsAd") == "raise 40"
    assert move_of(LOOSE, "7s7d", ["raise 100", "call"], "Kh7c2d") == "raise 40"


def test_loose_chases_every_draw():
    shove = [*LIMPED, "check", "check", "all-in"]
    assert move_of(LOOSE, "6s5d", shove, "9h8cKd2c") == "call"
    assert move_of(LOOSE, "4s3d", shove, "9h8cKd2c") == "fold"


@pytest.mark.parametrize("players", [2, 3, 6, 10])
@pytest.mark.parametrize("rules", [{}, {"ante": 5, "straddle": 40, "max_raises": 2, "showdown": "choose"}])
def test_both_are_legal_in_any_spot(players, rules):
    tables = Tables(64, num_players=players, stack_range=(1, 1500), **rules)
    turn = tables.reset(seed=1)
    for _ in range(60):
        for agent in (TIGHT, LOOSE):
            assert ask(agent, tables.views(~turn.forced)).moves.all()
        turn = tables.step(np.where(tables.sample_actions() % 2, 1, tables.sample_actions()))


@pytest.mark.parametrize("players", [2, 6])
@pytest.mark.parametrize("name", ["random", "loose-passive"])
def test_tight_beats_the_weaker_baselines(name, players):
    tables, other, rng = Tables(2048, num_players=players), load(name), np.random.default_rng(0)
    turn, won = tables.reset(seed=0), []
    for _ in range(150):
        views = tables.views()
        answer = ask(other, views)
        moves = answer.moves[np.arange(2048), sample_columns(answer.probabilities, rng.random(2048))]
        turn = tables.play(np.where(turn.seat == 0, ask(TIGHT, views).moves[:, 0], moves))
        won.append(turn.rewards[turn.hand_over, 0])
    won = np.concatenate(won)
    assert won.mean() > 3 * won.std() / len(won) ** 0.5
