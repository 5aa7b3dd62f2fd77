"""Histories of the limit games, of hands that start in the middle, and of tournaments."""

import json
import random
import re
import warnings

import numpy as np
import pytest
from pokerkit import Automation, FixedLimitTexasHoldem, HandHistory

from holdem_env import Hand, InputError, Match, Rules, Tables
from holdem_env.encoding import Views
from holdem_env.encoding.encoders import get_encoder
from holdem_env.history import Decisions, HandWriter, replay, to_arrays, to_phh
from holdem_env.wrappers import record_hands
from tests.history.hands import BOARD, in_file_order, one, replayed

LIMIT = dict(variant="'FT'", min_bet=None, small_bet=20, big_bet=40)
LEDUC = dict(variant="'leduc'", min_bet=None, hole="Jc Kd", antes=[1, 1], blinds_or_straddles=[0, 0])
TO_THE_TURN = "p3 f, p1 cc, p2 cc, d db 2c7d9h, p1 cc, p2 cc, d db Js"
STARTS = [("no-limit", "flop"), ("no-limit", "river"), ("limit", "turn"), ("flop", "flop"), ("leduc", "flop")]


def played_out(hand, rng):
    while not hand.is_over:
        hand.play(rng.choice(hand.legal_moves() + ([] if hand.at_showdown else ["call"])))
    return hand


def random_hand(variant, street, seed):
    rng = random.Random(seed)
    rounds = len(Rules(variant=variant).shape.streets)
    settings = {
        "max_raises": rng.choice([None, None, 2, [rng.randint(1, 4) for _ in range(rounds)]]),
        "showdown": rng.choice(["show", "muck_losers", "choose"]),
    }
    if variant in ("leduc", "kuhn"):
        settings |= {"ante": rng.choice([1, 2]), "stack": [rng.choice([1, 3, 6, 100]) for _ in range(2)]}
    elif not street:
        players = rng.randint(2, 6)
        settings |= {"num_players": players, "stack": [rng.randint(1, 300) for _ in range(players)]}
        settings |= {"ante": rng.choice([0, 5]), "straddle": rng.choice([0, 0, 40])}
    rules, button = Rules(variant=variant, **settings), rng.randrange(2)
    if street:
        pot, stack = 2 * rng.randint(1, 100), rng.choice([3, 50, 900])
        return played_out(Hand.from_street(street, pot, stack, rules=rules, button=button, seed=seed), rng)
    return played_out(Hand(rules, button, seed), rng)


def by_pokerkit(text):
    with warnings.catch_warnings(action="ignore"):
        *_, state = HandHistory.loads(text)
    return state.stacks


@pytest.mark.parametrize(
    ("variant", "street"), [*STARTS, *((v, None) for v in ("limit", "flop", "leduc", "kuhn"))]
)
def test_a_hand_of_any_game_reads_back_identically(variant, street):
    for seed in range(60):
        hand = random_hand(variant, street, seed)
        result = one(to_phh(hand))
        assert (result.status, result.message, result.warnings, result.variant) == ("ok", "", (), variant), (
            seed
        )
        again = result.hand
        for name in ("stacks", "starting_stacks", "hole", "status", "shown", "paid"):
            assert getattr(again, name) == in_file_order(hand, getattr(hand, name)), (seed, name)
        seats = in_file_order(hand, list(range(hand.rules.num_players)))
        assert [move._replace(seat=seats[move.seat]) for move in again.history] == hand.history
        assert (again.board, again.rules.unit) == (hand.board, hand.rules.unit)
        assert again.rules.raise_caps == hand.rules.raise_caps
        assert one(to_phh(again)).fields | {"seats": []} == result.fields | {"seats": []}
        view = one(to_phh(hand, seat=1))
        assert (view.status, view.hand.hole) == ("ok", in_file_order(hand, hand.hole_seen_by(1))), seed


def test_the_televised_limit_hands_replay_to_their_stacks(shared):
    results = list(replay(shared / "hands" / "limit"))
    assert [(result.status, result.warnings) for result in results] == [("ok", ())] * 7
    for result in results:
        blind = one(re.sub(r"finishing_stacks = .*", "", result.to_phh()))
        assert "finishing_stacks" not in blind.fields
        assert blind.finishing_stacks == by_pokerkit(to_phh(blind.hand)) == result.fields["finishing_stacks"]


@pytest.mark.parametrize(("variant", "street"), [("limit", None), *STARTS[:3]])
def test_pokerkit_reads_what_we_write(variant, street):
    for seed in range(40):
        rules = Rules(variant=variant, num_players=2 if street else 2 + seed % 5)
        hand = (
            Hand.from_street(street, 200, 900, rules=rules, seed=seed) if street else Hand(rules, seed=seed)
        )
        played_out(hand, random.Random(seed))
        odd_chips = sum(pot.amount % len(pot.winners) for pot in hand.pots)
        assert by_pokerkit(to_phh(hand)) == pytest.approx(in_file_order(hand, hand.stacks), abs=odd_chips)


@pytest.mark.parametrize("variant", ["flop", "leduc", "kuhn"])
def test_pokerkit_does_not_take_a_small_game_for_another(variant):
    with pytest.raises((KeyError, ValueError), match=variant):
        by_pokerkit(to_phh(random_hand(variant, None, 0)))


def test_limit_hands_that_pokerkit_writes_replay_to_its_stacks():
    rng, saved = random.Random(0), random.getstate()
    random.seed(0)  # PokerKit shuffles with the global stream.
    for _ in range(60):
        players = rng.randint(2, 5)
        game = FixedLimitTexasHoldem(tuple(Automation), True, 0, (6, 12), 12, rng.choice([24, 36]))
        state = game([6 * rng.randint(3, 40) for _ in range(players)], players)
        while state.status:
            if state.can_complete_bet_or_raise_to() and rng.random() < 0.4:
                state.complete_bet_or_raise_to()
            else:
                state.check_or_call()
        result = one(HandHistory.from_game_state(game, state).dumps())
        assert result.status == "ok", result.message
        assert result.finishing_stacks == pytest.approx(state.stacks, abs=players - 2)
    random.setstate(saved)


def test_a_limit_file_may_have_its_own_big_bet_and_cap():
    result = replayed(f"{TO_THE_TURN}, p1 cbr 50, p2 cbr 100, p1 f", **LIMIT | {"big_bet": 50})
    assert (result.status, result.warnings, result.payoffs) == ("ok", (), [-70, 70, 0])
    assert [step.hand.min_raise_to for step in result.steps()][-4:] == [50, 100, 150, None]
    result = replayed("p3 cbr 40, p1 cbr 60, p2 cbr 80, p3 cbr 100, p1 f, p2 f", **LIMIT)
    assert (result.status, result.payoffs) == ("ok", [-60, -80, 140])
    assert "capped" in result.warnings[0]


@pytest.mark.parametrize(
    ("actions", "fields", "words"),
    [
        ("p3 cbr 60", LIMIT, "over the fixed limit: p3 was due, and the raise was to 40"),
        (f"{TO_THE_TURN}, p1 cbr 20", LIMIT, "smallest raise was to 40"),
        ("", LIMIT | {"big_bet": None}, "lacks big_bet"),
        ("", LIMIT | {"big_bet": "'40'"}, "big_bet must be a number"),
        ("", LIMIT | {"small_bet": 0}, "small_bet must be a number"),
        (
            f"p3 f, p1 cc, p2 cc, {BOARD.replace(', ', ', p1 cc, p2 cc, ')}",
            LIMIT | {"variant": "'flop'"},
            "3 cards",
        ),
        ("", LEDUC | {"hole": "Jc As"}, "not in the deck of Leduc"),
        ("", LEDUC | {"hole": "JcQc Kd"}, "more than one card"),
        ("", LEDUC | {"hole": "Jc Qc Kc"}, "serves 2 players"),
        ("", LEDUC | {"blinds_or_straddles": [1, 2]}, "must all be 0"),
        ("", LEDUC | {"antes": [0.5, 0.5]}, "whole number"),
        ("p2 cc", LEDUC, "p1 was due"),
        ("p1 cbr 1", LEDUC, "smallest raise was to 2"),
        ("", dict(_first_street="'flopp'"), "Did you mean 'flop'"),
        (
            "p1 cbr 20",
            dict(_first_street="'flop'", antes=[5] * 3, blinds_or_straddles=[0] * 3),
            "not a check",
        ),
    ],
)
def test_an_error_says_what_the_game_does_not_allow(actions, fields, words):
    result = replayed(actions, **fields)
    assert result.status == "error"
    assert words in result.message


def test_the_steps_of_a_hand_that_starts_on_the_river_hold_no_earlier_move():
    hand = Hand.from_street("river", 200, 900, board="KsTh7s4d2c", hole=["AsKd", "QhQd"])
    hand.play("raise 100")
    steps = list(one(to_phh(hand)).steps())
    assert [step.action for step in steps[3:]] == ["d db KsTh7s", "d db 4d", "d db 2c", "p1 cbr 100"]
    assert (steps[0].hand.pot, steps[0].hand.stacks, steps[0].hand.street) == (200, [900, 900], "river")


def test_each_hand_of_a_tournament_has_its_levels_blinds():
    match = Match(Rules(num_players=3), 0, blind_levels=[(10, 20, 0), (20, 40, 5)], hands_per_level=1)
    stakes = []
    for _ in range(2):
        hand = match.deal()
        hand.play("fold"), hand.play("fold")
        result = one(to_phh(hand))
        assert result.finishing_stacks == by_pokerkit(to_phh(hand)) == in_file_order(hand, hand.stacks)
        stakes.append([result.fields[name] for name in ("level", "blinds_or_straddles", "antes")])
    assert stakes == [[1, [10, 20, 0], [0, 0, 0]], [2, [20, 40, 0], [5, 5, 5]]]


@pytest.mark.parametrize(
    ("variant", "observation"),
    [("limit", "vector"), ("flop", "tokens"), ("leduc", "compact"), ("kuhn", "vector")],
)
def test_recorded_play_becomes_the_arrays_that_the_table_gave(variant, observation, tmp_path):
    tables = record_hands(Tables(1, variant=variant, observation=observation), tmp_path / "a.phhs")
    turn, given = tables.reset(seed=0), []
    for _ in range(60):
        actions = tables.sample_actions()
        given.append((turn.observation[0].copy(), turn.action_mask[0].copy(), actions[0]))
        turn = tables.step(actions)
    to_arrays(tmp_path / "a.phhs", observation=observation).save(tmp_path / "a.npz")
    decisions = Decisions.load(tmp_path / "a.npz")
    assert (decisions.variant, decisions.menu.count, len(decisions) > 40) == (variant, 3, True)
    for ours, theirs in zip(
        (decisions.observations, decisions.masks, decisions.actions), zip(*given, strict=True), strict=True
    ):
        np.testing.assert_array_equal(ours, theirs[: len(ours)])


@pytest.mark.parametrize(
    ("settings", "field", "values"),
    [
        (dict(subgame="turn"), "_first_street", {"turn"}),
        (dict(episode="match", blind_levels=[(10, 20, 0), (20, 40, 5)], hands_per_level=2), "level", {1, 2}),
    ],
)
def test_tables_record_subgames_and_tournaments(settings, field, values, tmp_path):
    tables, hands = record_hands(Tables(2, **settings), tmp_path / "a.phhs"), []
    tables.on_hand_over(hands.append)
    tables.reset(seed=0)
    for _ in range(40):
        tables.step([1, 1])
    results = list(replay(tmp_path / "a.phhs"))
    assert {result.fields[field] for result in results} == values
    for hand, result in zip(hands, results, strict=True):
        assert (result.status, result.payoffs) == ("ok", in_file_order(hand, hand.payoffs))
        assert len(result.hand.history) == len(hand.history)


def test_arrays_of_a_hand_that_starts_in_the_middle_hold_only_its_own_moves():
    hand, seen = Hand.from_street("turn", 200, 900, seed=0), []
    for move in ("raise 100", "fold"):
        seen.append(get_encoder("vector").encode(Views.from_records(hand.record, [0], [hand.actor]))[0])
        hand.play(move)
    decisions = to_arrays(hand)
    assert decisions.returns.tolist() == [5, -5]
    np.testing.assert_array_equal(decisions.observations, seen)


def test_arrays_hold_one_game():
    limit, leduc, plain = (random_hand(variant, "flop", 1) for variant in ("limit", "leduc", "no-limit"))
    with pytest.warns(UserWarning, match="Only no-limit was kept"):
        decisions = to_arrays([limit, plain, leduc], bet_sizes=[1])
    assert (decisions.sources, decisions.skipped) == (("<Hand 1>",), {"another variant": 2})
    assert to_arrays([limit, plain, leduc], variant="leduc").sources == ("<Hand 2>",)
    with pytest.raises(InputError, match=r"limit and leduc\. Choose one with variant="):
        to_arrays([limit, leduc])
    with pytest.raises(InputError, match="no meaning in limit"):
        to_arrays(limit, bet_sizes=[1])


def test_the_command_replays_a_file_of_several_games(holdem, tmp_path):
    games, writer = ["no-limit", "limit", "flop", "leduc", "kuhn"], HandWriter(tmp_path / "a.phhs")
    for variant in games:
        hand = Hand(Rules(variant=variant), seed=0)
        while not hand.is_over:
            hand.play("call")
        writer.write(hand)
    status, out, _ = holdem("replay", writer.path, "--json", "--report", tmp_path / "a.html")
    lines = [json.loads(line) for line in out.splitlines()]
    assert (status, [(line["variant"], line["status"]) for line in lines]) == (0, [(v, "ok") for v in games])
