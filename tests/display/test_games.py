"""The text and the picture of every game of the ladder."""

import itertools

import pytest

import holdem_env
from holdem_env import Hand, Rules
from holdem_env.display import Renderer
from holdem_env.display.scene import scene_of
from tests.display.hands import LONG_NAMES, played, random_states

text = Renderer("ansi").render
CARDS = {"limit": (2, 5), "flop": (2, 3), "leduc": (1, 1), "kuhn": (1, 0)}  # in the hole, and on the board


def test_a_hand_of_leduc():
    hand = played(Hand(Rules(variant="leduc"), button=1, hole=["Kc", "Jd"], board="Jc"), "raise")
    assert text(hand, 1, ["Ada", "Bo"]).splitlines() == [
        "Pre-flop  [  ]                                       Ante 1, bets 2/4",
        "-- Leduc hold'em ----------------------------------------------------",
        "                Stack  Bet",
        "  Ada     [##]    997    2  bet",
        "> Bo   D  [Jd]    999       to act",
        "-" * 69,
        "Pot 4",
    ]
    assert "Pot: 6 to Bo with pair of jacks" in text(played(hand, "call", "check", "check"), 1, ["Ada", "Bo"])


def test_one_card_wins_a_showdown_of_kuhn():
    hand = played(Hand(Rules(variant="kuhn"), hole=["Qc", "Jc"]), "check", "check")
    assert "Pot: 2 to player_0 with a queen" in text(hand)


def test_a_subgame_has_its_street_and_no_blinds():
    shown = text(Hand.from_street("turn", 200, 900, seed=0))
    assert "From the turn" in shown
    assert "blind" not in shown.lower()


def test_a_tournament_shows_its_level_and_blinds():
    levels = dict(episode="match", blind_levels=[(10, 20, 0), (20, 40, 5)], hands_per_level=2)
    env, frames = holdem_env.env(render_mode="ansi", **levels), []
    env.reset(seed=0)
    for _ in range(3):
        frames.append(text(env.unwrapped.hand))
        env.step(0)
    assert "Level 1, 2 hands left" in frames[0]
    assert "Level 1, last hand" in frames[1]
    assert "Level 2, the last" in frames[2]
    assert "Blinds 20/40, ante 5" in frames[2]


@pytest.mark.parametrize("variant", CARDS)
def test_each_game_is_drawn_with_its_own_number_of_cards(variant):
    pytest.importorskip("pygame")
    from holdem_env.display import picture

    (hole, board), players = CARDS[variant], Rules(variant=variant).shape.max_players
    for hand in random_states(1, players, variant=variant, showdown="choose"):
        lines = text(hand, 0).splitlines()
        assert lines[0].count("[") == board
        assert max(map(len, lines)) < 80
        rects = [piece.rect for piece in picture.pieces(scene_of(hand, None, LONG_NAMES[:players]))]
        sizes = [rect.size for rect in rects]
        assert (sizes.count(picture._HOLE_CARD), sizes.count(picture._BOARD_CARD)) == (hole * players, board)
        assert not any(one.colliderect(other) for one, other in itertools.combinations(rects, 2))
