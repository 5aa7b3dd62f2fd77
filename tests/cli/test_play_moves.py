"""What people type at `holdem play`, and what they are told."""

import numpy as np
import pytest

from holdem_env import Hand, IllegalMoveError, Rules
from holdem_env.cli.card_room import guides, wording
from holdem_env.cli.card_room.full_screen import laid_out
from holdem_env.cli.card_room.hints import hint
from holdem_env.cli.card_room.screens import Frame
from holdem_env.cli.card_room.typed_moves import read_move
from holdem_env.display.scene import scene_of
from holdem_env.display.text import table_lines
from holdem_env.sim.game import Game
from tests.display.hands import LONG_NAMES, played, random_states, side_pots

VOCABULARY = "r raise bet to by c call f all in pot half min max 0 40 75 1,000 .5 / % k bb $ x show"


def words(lines):
    return "\n".join(line.plain for line in lines)


@pytest.mark.parametrize(
    ("move", "spellings"),
    [
        (
            "raise 60",
            ["r 60", "bet 60", "Raise to 60", "  RAISE   60 ", "r60", "b $60", "pot", "bet pot", "3bb"],
        ),
        ("raise 60", ["raise by 40", "raise 60 chips", "100%", "1x pot", "reraise 60"]),
        ("raise 40", ["min", "raise min", "half pot", "1/2 pot", "0.5 pot", "bet 50%"]),
        ("raise 137", ["raise 137"]),
        ("raise 1000", ["all in", "All-In!", "allin", "shove", "r 1,000", "r 1k", "raise all in", "bet max"]),
        ("call", ["call", "c", "call 10", "call 20"]),
        ("fold", ["fold", "F"]),
    ],
)
def test_moves_as_people_type_them(move, spellings):
    assert [read_move(text, Hand(seed=0)) for text in spellings] == [move] * len(spellings)


@pytest.mark.parametrize(
    ("text", "explanation"),
    [
        ("rasie 60", "Did you mean raise"),
        ("cal", "Did you mean call"),
        ("r 6o", "not understood"),
        ("r 6 0", "not understood"),
        ("r 1,00", "not understood"),
        ("r -60", "not understood"),
        ("r 1e2", "not understood"),
        ("r ６０", "not understood"),
        ("1/0 pot", "not understood"),
        ("a", "not understood"),
        ("call fold", "not understood"),
        ("r " + "9" * 5000, "not understood"),
        ("60", "Did you mean raise to 60"),
        ("raise", "Say how much"),
        ("r 60.5", "whole numbers"),
        ("r 100.000", "whole numbers"),
        ("r 39", "the least is 40"),
        ("r 0", "the least is 40"),
        ("r 1001", "the most is 1,000"),
        ("30 pot", "the most is 1,000"),
        ("check", "it costs 10 to stay in"),
        ("call 100", "A call costs 10"),
        ("muck", "only at a showdown"),
    ],
    ids=lambda text: text[:12],
)
def test_a_slip_is_explained(text, explanation):
    with pytest.raises(IllegalMoveError, match=explanation):
        read_move(text, Hand(seed=0))


def test_a_free_check_is_not_folded_by_one_key():
    hand = played(Hand(seed=0), "call")
    with pytest.raises(IllegalMoveError, match="check for free"):
        read_move("f", hand)
    assert [read_move(text, hand) for text in ("fold", "c", "x")] == ["fold", "check", "check"]


def test_only_a_whole_word_mucks():
    hand = played(Hand(Rules(showdown="choose"), seed=0), "all-in", "call")
    assert [read_move(text, hand) for text in ("s", "call", "muck", "fold")] == ["show"] * 2 + ["muck"] * 2
    for text in ("m", "f", "r 60"):
        with pytest.raises(IllegalMoveError, match="betting is over"):
            read_move(text, hand)


@pytest.mark.parametrize(
    ("rules", "moves", "reason"),
    [
        (Rules(stack=[1000, 300]), ["raise 400"], "too few chips"),
        (Rules(stack=[300, 1000]), ["all-in"], "no opponent has chips"),
        (Rules(max_raises=1), ["raise 60"], "allows 1 a round"),
        (Rules(3, [1000, 130, 1000]), ["raise 100", "all-in", "call"], "short all-in does not reopen"),
    ],
)
def test_a_closed_raise_is_explained(rules, moves, reason):
    with pytest.raises(IllegalMoveError, match=reason):
        read_move("raise 900", played(Hand(rules, seed=0), *moves))


def test_whatever_is_typed_is_a_legal_move_or_is_refused():
    rng = np.random.default_rng(0)
    pieces = (VOCABULARY + " \x1b").split()
    accepted = 0
    for seed in range(20):
        for hand in random_states(seed, 3, showdown="choose"):
            for _ in range(0 if hand.is_over else 30):
                try:
                    move = read_move(" ".join(rng.choice(pieces, rng.integers(1, 4))), hand)
                except IllegalMoveError as error:
                    assert str(error).isprintable()  # noqa: PT017
                else:
                    assert hand.is_legal(move)
                    accepted += 1
    assert accepted > 200


def test_pot_odds_count_only_what_a_short_stack_can_win():
    hand = played(Hand(Rules(stack=[1000, 120]), seed=0), "all-in")
    assert words(wording.choices(hand)).splitlines() == [
        "fold  |  call 100 (all in)",
        "Pot odds 1.4 to 1: calling 100 to win 140 needs 42% equity.",
    ]


def test_a_hint_gives_the_hand_its_outs_and_advice_from_visible_cards_alone():
    def hint_against(cards, to_come):
        hand = Hand(button=1, hole=["AsKs", cards], board="2s7s9d" + to_come)
        return words(hint(played(hand, "call", "check"), symbols=False))

    text = hint_against("QsJs", "3s4s")
    assert text == hint_against("9h9c", "2d2h")
    assert "Your hand: ace high" in text
    assert "15 cards, 54% by the river" in text  # nine spades, three aces, three kings
    assert "heads-up-search would:" in text


@pytest.mark.parametrize("players", [2, 6, 10])
def test_the_hardest_table_fits_80_by_24_with_its_choices_and_an_objection(players):
    for hand in side_pots(players):
        table = table_lines(scene_of(hand, 0, LONG_NAMES[:players]), True, "Hand 1,000 of 10,000")
        choices = [] if hand.is_over else wording.choices(hand)
        lines = laid_out(Frame(table, table, wording.paragraph("word " * 30), choices), 23)
        assert len(lines) == 23
        assert max(line.cell_len for line in lines) < 80
        assert lines[: len(table)] == table


HUGE = Rules(10, 10**12, 10**11, 2 * 10**11, 10**11, 10**11, 4 * 10**11, max_raises=3, showdown="choose")
TOURNAMENT = dict(num_players=10, blind_levels=[(10, 20, 5), (20, 40, 5)], payouts=[50, 30, 20])


@pytest.mark.parametrize(
    "settings",
    [
        dict(rules=HUGE),
        TOURNAMENT,
        TOURNAMENT | dict(variant="limit"),
        dict(variant="leduc"),
        dict(variant="kuhn"),
    ],
)
def test_every_page_fits_above_the_choices(settings):
    game = Game(episode="match", **settings)
    rules = game.rules
    pages = (
        guides.help_page(game),
        guides.rankings_page(True, rules.variant),
        guides.rules_page(game, rules, 30),
    )
    for page in pages:
        assert len(page) + len(wording.choices(Hand(rules, seed=0))) <= 23
        assert max(line.cell_len for line in page) < 80
