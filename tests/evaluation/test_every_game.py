"""The estimators and the arena in the other variants, subgames, chosen spots, series and tournaments."""

import csv
import functools
import itertools
import json

import numpy as np
import pytest

from holdem_env import Hand, InputError, Rules, Views, equity
from holdem_env.core.cards import format_cards
from holdem_env.evaluation import evaluate, round_robin
from holdem_env.evaluation.arena.duplicate import Arena
from holdem_env.evaluation.arena.players import load_players
from holdem_env.evaluation.luck.estimators import ESTIMATORS, Scores
from holdem_env.history import replay
from holdem_env.sim.game import Game
from tests.evaluation.players import LOPSIDED, Bettor, Diarist, Fixed, Telling

TOURNAMENT = dict(stack=200, blind_levels=[(10, 20, 0), (30, 60, 5)], hands_per_level=3, payouts=[65, 35])


def scored(agents, blocks, options=None, **settings):
    """By estimator, the chips of the button in each hand. Seats are not averaged, which would hide a bias."""
    game = Game(**settings)
    arena = Arena(game, load_players(agents, game), 1, duplicate=False, options=options)
    scores, found = Scores(arena, ESTIMATORS, 0.3), []
    for _ in range(blocks):
        for rows in arena.play(arena.max_groups, scores.watchers):
            buttons = np.arange(len(rows)), arena.records["button"][rows]
            chips = scores.chips(rows)
            assert all(np.abs(won.sum(axis=1)).max() < 1e-6 for won in chips.values())
            found.append({name: won[buttons] for name, won in chips.items()})
    return {name: np.concatenate([block[name] for block in found]) for name in ESTIMATORS}


def standard_error(chips):
    return chips.std() / len(chips) ** 0.5


def value_of_button(rules, agent):
    """Over every deal and every line of play."""

    @functools.cache
    def strategy(key):
        return agent.strategy(hands[key])

    def value(hand):
        if hand.is_over:
            return hand.payoffs[0]
        hands[hand.key()], total = hand, 0
        for move, chance in strategy(hand.key()).items():
            after = hand.copy()
            after.play(move)
            total += chance * value(after)
        return total

    hands, cards = {}, [format_cards([card]) for card in rules.shape.deck]
    deals = itertools.permutations(cards, 2 + rules.shape.board_sizes[-1])
    return np.mean([value(Hand(rules, hole=deal[:2], board="".join(deal[2:]))) for deal in deals])


@pytest.mark.parametrize(
    "settings", [dict(variant="kuhn"), dict(variant="leduc"), dict(variant="leduc", stack=3)], ids=str
)
def test_estimators_agree_with_the_exact_value_of_a_small_game(settings):
    truth, chips = (
        value_of_button(Rules(**settings), Telling()),
        scored([Telling(), Telling()], 12, **settings),
    )
    for name in ESTIMATORS:
        assert abs(chips[name].mean() - truth) < 3.5 * standard_error(chips[name]), name
    assert chips["aivat"].std() < 0.7 * chips["chance"].std() < 0.7 * chips["raw"].std()
    assert (chips["all-in"].std() < chips["raw"].std()) == ("stack" in settings)


GAMES = {
    "limit": dict(variant="limit", num_players=3, stack=120),
    "flop": dict(variant="flop", stack=40),
    "turn": dict(subgame=LOPSIDED),
    "random flop": dict(subgame=LOPSIDED | dict(board=None, street="flop")),
    "limit turn": dict(subgame=LOPSIDED | dict(stack=80), variant="limit"),
    "chosen cards": dict(stack=100, options=dict(button=0, hole=["7s??", None], board="7h??2c7d")),
    "chosen hands": dict(stack=100, options=dict(button=1, hole=["AsKs", "QdQc"], moves=["call"])),
    "chosen in a subgame": dict(subgame=LOPSIDED, options=dict(hole=["Ah??", None], moves=["check"])),
    "chosen in a series": dict(
        stack=60, episode="series", max_hands=2, options=dict(button=0, hole=["7s2d", None], board="7h7d")
    ),
    "tournament": dict(episode="match", num_players=3, max_hands=4, **TOURNAMENT),
}


def check_against_raw(game, blocks):
    chips = scored([Bettor(), Bettor()], blocks, **GAMES[game])
    for name in ESTIMATORS[1:]:
        correction = chips[name] - chips["raw"]
        assert abs(correction.mean()) < 3.5 * standard_error(correction), name
    assert chips["aivat"].std() <= chips["aivat-light"].std() < chips["chance"].std() < chips["raw"].std()
    assert chips["all-in"].std() < chips["raw"].std()


@pytest.mark.parametrize("game", GAMES)
def test_corrections_have_no_mean_and_lessen_the_spread(game):
    check_against_raw(game, blocks=3)


@pytest.mark.long
@pytest.mark.parametrize("game", GAMES)
def test_corrections_have_no_mean_in_a_long_run(game):
    check_against_raw(game, blocks=40)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_called_subgame_is_worth_the_equity_of_its_ranges(estimator):
    result = evaluate(
        ["all-in", "all-in"], subgame=LOPSIDED, hands=8000, seed=0, estimator=estimator, details=True
    )
    stake = LOPSIDED["pot"] / 2 + LOPSIDED["stack"]
    truth = (2 * equity(LOPSIDED["ranges"], LOPSIDED["board"])[1] - 1) * stake * 100 / 20
    button = result.agents[0].statistics.by_position["BTN"]
    assert abs(button.bb_per_100 - truth) < 1.7 * button.ci95 < abs(truth) / 4


def test_a_subgame_of_flop_holdem_ends_on_its_flop():
    subgame = dict(board="Ks7s2s", pot=40, stack=100, ranges=["AsQd", "3c3d"])
    result = evaluate(
        ["always-call"] * 2, variant="flop", subgame=subgame, hands=200, estimator="raw", details=True
    )
    assert result.agents[0].statistics.by_position["BTN"].bb_per_100 == 100


def test_every_agent_plays_a_chosen_spot_from_every_seat():
    options = dict(button=0, hole=["AsAh", "KdKc"], board="2c7d9hJs3s", moves=np.array(["raise 60"]))
    result = evaluate(["always-call", "always-fold"], options=options, hands=60, details=True)
    caller, folder = (agent.statistics for agent in result.agents)
    assert {name: own.bb_per_100 for name, own in caller.by_position.items()} == {"BTN": 100, "BB": -300}
    assert caller.preflop_raise == folder.preflop_raise == folder.vpip == 0  # The raise was nobody's own.
    assert result.examples[0].strategies[:2] == [{}, {"call": 1}]
    assert json.loads(json.dumps(result.to_dict()))["options"] == options | {"moves": ["raise 60"]}


def test_the_command_takes_a_chosen_spot(holdem):
    spot = "--button", 0, "--hole", "AsAh, ????", "--board", "AdAc", "--moves", "all-in,call"
    _, out, _ = holdem("eval", "random", "random", *spot, "--hands", 60, "--stats", "--json")
    result = json.loads(out)
    assert result["options"]["hole"] == ["AsAh", "????"]
    assert result["agents"][0]["decisions"] == 0
    assert result["agents"][0]["statistics"]["by_position"]["BTN"]["bb_per_100"] > 4500


def test_a_series_is_a_group_and_hands_are_the_total():
    diarist = Diarist()
    result = evaluate([diarist, "always-fold"], episode="series", max_hands=10, hands=610, seed=0)
    assert (result.hands, result.groups, result.duplicate) == (620, 31, False)
    assert sum(views.new_episode.sum() for views in diarist.seen) == 62
    assert "Play at least 2,000" in result.warnings[0]
    longer = evaluate(["all-in", "always-fold"], episode="series", max_hands=200, stack=100)
    assert (longer.hands, longer.agents[0].bb_per_100, longer.warnings) == (12_000, 75, [])


def test_prizes_are_those_of_the_places(tmp_path):
    result = evaluate(
        ["all-in", Fixed(-1, "folder")],
        num_players=3,
        matches=90,
        seed=0,
        record=tmp_path / "t.phhs",
        **TOURNAMENT,
    )
    pusher, folder = result.agents
    assert pusher.prize + 2 * folder.prize == pytest.approx(100)
    assert pusher.prize > 55
    assert 0 < folder.prize_ci95 < pusher.prize_ci95 < 10
    hands = list(replay(tmp_path / "t.phhs"))
    won = sum(hand.payoffs[hand.players.index("all-in")] for hand in hands if "all-in" in hand.players)
    dealt = sum("all-in" in hand.players for hand in hands)
    assert pusher.raw_bb_per_100 == pytest.approx(100 * won / 20 / dealt)  # in the first level's big blinds


def test_until_applies_to_the_prizes():
    result = evaluate(["all-in", "random"], episode="match", until=1.5, seed=0, **TOURNAMENT)
    assert 1.2 < max(agent.prize_ci95 for agent in result.agents) <= 1.5


def test_the_command_reports_prizes(holdem, tmp_path):
    run = (
        "eval",
        "all-in",
        "random",
        "--matches",
        60,
        "--payouts",
        "65,35",
        "--blind-levels",
        "50/100/0,100/200/10",
        "--seed",
        0,
    )
    agent = json.loads(holdem(*run, "--json", "--csv", tmp_path / "prizes.csv")[1])["agents"][0]
    line = next(csv.DictReader((tmp_path / "prizes.csv").read_text().splitlines()))
    assert (float(line["prize"]), float(line["prize_ci95"])) == (agent["prize"], agent["prize_ci95"])
    _, table, _ = holdem(*run)
    assert f"{agent['prize']:.2f} ± {agent['prize_ci95']:.2f}" in table
    assert "first-level big blinds" in table


@pytest.mark.parametrize("variant", ["kuhn", "leduc"])
def test_a_small_game_counts_in_antes_and_charts_single_cards(variant):
    result = round_robin(
        [Fixed(-1), Telling(), "always-call"], variant=variant, ante=3, hands=400, seed=0, details=True
    )
    style = result.agents[1].statistics
    assert list(style.by_position) == ["UTG", "BTN"]
    assert style.went_to_showdown > 0
    assert variant == "leduc" or result.agents[2].statistics.three_bet is None
    hands = {card: Hand(Rules(variant=variant, ante=3), hole=[None, f"{card}c"]) for card in "KQJ"}
    raises = {card: Telling().policy(Views.of(hand))[1][0, 2] for card, hand in hands.items()}
    assert {card: own["raise"] for card, own in style.preflop["UTG"]["unopened"].items()} == pytest.approx(
        raises, abs=1e-3
    )
    assert evaluate([Fixed(-1), "always-call"], variant=variant, ante=3, hands=60).agents[1].bb_per_100 == 100


def test_a_subgame_is_charted_by_made_hands():
    subgame = dict(board="KsTh7s4d2c", pot=200, stack=900, ranges=["KK", "QJs"])
    style = evaluate(["all-in", "always-call"], subgame=subgame, hands=60, details=True).agents[0].statistics
    assert (style.vpip, style.preflop) == (None, {})
    assert style.made_hand_counts == {
        "BTN": {"unopened": {"high card": {"fold": 0, "call": 0, "raise": 30}}},
        "BB": {"unopened": {"three of a kind": {"fold": 0, "call": 0, "raise": 30}}},
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (dict(options={"bord": "AsKd2c"}), "Did you mean 'board'"),
        (dict(options=["AsKd2c"]), "options must be a dict"),
        (dict(options={"hole": ["As", None]}, variant="kuhn"), "not in the deck"),
        (dict(options={"moves": ["raise 21"]}), "Move 1 of the chosen spot"),
        (dict(episode="series", hands=1000), "at least 6000, or shorten each series"),
        (dict(episode="series", matches=100), "hands for single hands or series"),
        (dict(matches=100, payouts=[3, 2, 1]), "3 payouts but only 2 players"),
    ],
    ids=str,
)
def test_errors_name_the_cause(arguments, words):
    with pytest.raises(InputError, match=words):
        evaluate(["random", "random"], **arguments)
