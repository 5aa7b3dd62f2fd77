import pytest
from rich.cells import cell_len

from holdem_env import Hand, InputError, Match, Rules
from holdem_env.display import Renderer
from tests.display.hands import LONG_NAMES, played, random_states, side_pots

render = Renderer("ansi").render


def three_way_all_in(**settings):
    rules = Rules(num_players=3, stack=[1000, 130, 400], **settings)
    hand = Hand(rules, button=0, hole=["QsQh", "AsAh", "KdKc"], board="2c7d9hJs2s")
    return played(hand, "all-in", "call", "call")


def test_the_end_names_each_pots_winner_and_hand():
    assert render(three_way_all_in(), names=["Ada", "Bo", "Cy"]).splitlines() == [
        "Showdown  [2c] [7d] [9h] [Js] [2s]                       Blinds 10/20",
        "---------------------------------------------------------------------",
        "                   Stack   Net",
        "  Ada  D  [Qs Qh]    600  -400  two pair, queens and twos",
        "* Bo      [As Ah]    390  +260  two pair, aces and twos",
        "* Cy      [Kd Kc]    540  +140  two pair, kings and twos",
        "---------------------------------------------------------------------",
        "Main pot: 390 to Bo with two pair, aces and twos",
        "Side pot 1: 540 to Cy with two pair, kings and twos",
    ]


def test_a_hand_that_wins_unseen_is_not_named_to_others():
    hand = played(three_way_all_in(showdown="choose"), "muck", "muck")
    assert "queens" not in render(hand, seat=1)
    assert "Qs" not in render(hand, seat=1)
    assert "to player_0 with two pair, queens and twos" in render(hand, seat=0)


def test_a_player_whose_bet_was_returned_is_no_longer_all_in():
    hand = played(Hand(Rules(stack=[1000, 50], showdown="choose"), seed=0), "all-in", "call")
    assert render(hand, seat=1).splitlines()[3].endswith("950")


def test_blinds_and_a_straddle_are_labelled():
    lines = render(Hand(Rules(num_players=4, straddle=40), button=0, seed=0)).splitlines()[3:7]
    assert [line.split("  ")[-1].strip() for line in lines] == [
        "to act",
        "small blind",
        "big blind",
        "straddle",
    ]


def test_a_seat_without_chips_is_out_and_has_no_cards():
    match = Match(Rules(num_players=3), seed=0)
    match.cash_out(1)
    assert render(match.deal()).splitlines()[4].split() == ["player_1", "0", "out"]


@pytest.mark.parametrize("showdown", ["show", "muck_losers", "choose"])
def test_a_seats_view_does_not_depend_on_hidden_cards(showdown):
    for seed in range(12):
        players = 2 + seed % 9
        for hand in random_states(seed, players, showdown=showdown):
            seat = seed % players
            text = render(hand, seat)
            assert text == render(hand.resample(seat, seed=99), seat)
            for cards, seen in zip(hand.hole, hand.hole_seen_by(seat), strict=True):
                assert (f"[{cards[:2]} {cards[2:]}]" in text) == (seen == cards)


@pytest.mark.parametrize("players", [2, 6, 10])
@pytest.mark.parametrize("names", [LONG_NAMES, ["撲克玩家" * 9] * 10], ids=["long", "wide"])
def test_it_fits_a_terminal_with_every_amount_in_full(players, names):
    for hand in side_pots(players):
        text = render(hand, names=names[:players])
        assert max(map(cell_len, text.splitlines())) < 80
        assert len(text.splitlines()) <= 22
        for chips in [*hand.stacks, *hand.bets, *(pot.amount for pot in hand.pots)]:
            assert f"{chips:,}" in text


def test_a_pot_split_by_too_many_to_name():
    hand = Hand(Rules(num_players=10), board="AsKsQsJsTs", seed=0)
    assert render(played(hand, *["call"] * 40)).endswith("Pot: 200 split 10 ways with royal flush")


def test_names_stay_text():
    text = render(Hand(seed=0), names=["\x1b[2J\n[red]x", "<b>\u202e"])
    assert r"\x1b[2J\n[red]x" in text
    assert r"<b>\u202e" in text
    assert all(line.isprintable() for line in text.split("\n"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seat": 2}, "seat must be a whole number from 0 to 1, not 2"),
        ({"seat": -1}, "not -1"),
        ({"names": ["Ada"]}, "names must list 2 names"),
        ({"names": "Al"}, "names must list 2 names"),
        ({"hand": None}, "Only a Hand can be drawn"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        render(**{"hand": Hand(seed=0)} | arguments)
