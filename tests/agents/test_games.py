"""Agents in every game of the ladder."""

import pickle
import warnings

import gymnasium
import numpy as np
import pytest

from holdem_env import Hand, InputError, Rules, Subgame, Tables, Views, agents
from holdem_env.agents.loading import BASELINES
from holdem_env.agents.turns import ask, sample_columns
from holdem_env.evaluation import evaluate
from holdem_env.wrappers import TimedAgent
from tests.display.hands import played

VARIANTS = ["limit", "flop", "leduc", "kuhn"]
LEVELS = dict(episode="match", num_players=4, blind_levels=[(10, 20, 0), (100, 200, 25)], hands_per_level=2)
GAMES = [
    *(dict(variant=variant, showdown="choose") for variant in VARIANTS),
    dict(variant="limit", num_players=6, stack_range=(15, 300)),
    dict(variant="leduc", stack_range=(1, 12)),
    dict(subgame="turn"),
    dict(subgame="river", variant="limit"),
    dict(episode="series", max_hands=3),
    LEVELS,
    LEVELS | dict(variant="flop"),
]


def uniform(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


def network(variant, actions=3, **options):
    return agents.Network([(np.zeros((actions, 320)), np.arange(actions))], variant=variant, **options)


def play(agent, steps=40, **game):
    """Lets an agent play every seat, and checks that it gives no weight to an illegal move."""
    tables, rng = Tables(32, **game), np.random.default_rng(0)
    turn = tables.reset(0)
    for _ in range(steps):
        answer = ask(agent, tables.views())
        assert not ((answer.moves == 0) & (answer.probabilities > 0))[~turn.forced].any()
        moves = answer.moves[np.arange(32), sample_columns(answer.probabilities, rng.random(32))]
        turn = tables.play(np.where(turn.forced, agents.CALL, moves))


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_every_baseline_and_a_function_play_legally(game):
    for agent in [*map(agents.load, BASELINES), agents.from_function(uniform)]:
        play(agent, **game)


@pytest.mark.parametrize("game", [*(dict(variant=name) for name in VARIANTS), dict(subgame="turn")], ids=str)
@pytest.mark.parametrize("loser", ["random", "loose-passive"])
def test_tight_aggressive_wins(game, loser):
    own = evaluate(["tight-aggressive", loser], hands=40_000, seed=0, estimator="raw", **game).agents[0]
    assert own.bb_per_100 > own.ci95


@pytest.mark.parametrize(
    ("variant", "card", "moves", "tight", "loose"),
    [
        ("kuhn", "Kc", [], "raise 1", "raise 1"),
        ("kuhn", "Qc", [], "check", "check"),
        ("kuhn", "Qc", ["check", "raise"], "call", "call"),
        ("kuhn", "Jc", ["check", "raise"], "fold", "call"),
        ("leduc", "Kc", ["check", "raise"], "raise 4", "call"),
        ("leduc", "Jc", ["check", "raise"], "fold", "call"),
        ("leduc", "Qc", ["check", "check", "check", "raise"], "raise 8", "call"),  # It pairs the board.
        ("leduc", "Kc", ["check", "check"], "raise 4", "check"),
        ("leduc", "Kc", ["check", "check", "raise", "raise"], "call", "call"),
        ("leduc", "Jc", ["check", "check", "check", "raise"], "fold", "call"),
    ],
)
def test_the_styles_with_one_card(variant, card, moves, tight, loose):
    board = "Qd" if variant == "leduc" else None
    hand = played(Hand(Rules(variant=variant), button=1, hole=[card, None], board=board, seed=0), *moves)
    assert agents.load("tight-aggressive").strategy(hand) == {tight: 1}
    assert agents.load("loose-passive").strategy(hand) == {loose: 1}


def test_a_draw_is_worth_nothing_on_the_last_card_of_flop_holdem():
    for variant, move in [("limit", "call"), ("flop", "fold")]:
        hand = Hand(Rules(variant=variant), hole=["8s7s", None], board="KsQs2d", seed=0)
        assert agents.load("tight-aggressive").strategy(played(hand, "raise", "call", "raise")) == {move: 1}


@pytest.mark.parametrize("variant", VARIANTS)
def test_random_all_in_and_a_function_have_a_limit_games_own_actions(variant):
    hand = Hand(Rules(variant=variant), seed=0)
    even = {move: 1 / len(hand.legal_moves()) for move in hand.legal_moves()}
    assert agents.load("random").strategy(hand) == even
    assert agents.from_function(uniform).strategy(hand) == even
    raises = agents.from_function(lambda _, masks: np.tile([0, 0, 1], (len(masks), 1)))
    assert raises.strategy(hand) == agents.load("all-in").strategy(hand) == {hand.legal_moves()[-1]: 1}


def test_a_policy_file_keeps_its_variant(tmp_path):
    network("leduc").save(tmp_path / "leduc")
    agent = pickle.loads(pickle.dumps(agents.load(tmp_path / "leduc")))
    assert (agent.variant, agents.load("heads-up-v1").variant) == ("leduc", "no-limit")
    play(agent, variant="leduc")
    assert agents.Network(agent.layers, actions=Tables(1, variant="flop").game.actions).variant == "flop"
    with pytest.raises(InputError, match="Did you mean 'leduc'"):
        network("leduk")


@pytest.mark.parametrize(
    ("agent", "variant", "cause"),
    [
        ("heads-up-v1", "limit", "'heads-up-v1' was trained for the variant no-limit, and cannot play limit"),
        (network("leduc"), "kuhn", "trained for the variant leduc, and cannot play kuhn"),
        (network("limit"), "no-limit", "trained for the variant limit, and cannot play no-limit"),
        (TimedAgent("six-max-v1"), "flop", "trained for the variant no-limit, and cannot play flop"),
        ("push-fold-nash", "leduc", "no meaning in leduc, where every bet has a fixed size"),
        (agents.from_function(uniform, bet_sizes=[1]), "limit", "cannot play limit. bet_sizes"),
        (agents.from_function(uniform, observation="compact"), "flop", "cannot play flop. The encoding"),
    ],
)
def test_an_agent_for_another_game_is_refused_before_a_hand(agent, variant, cause):
    with pytest.raises(InputError, match=cause):
        gymnasium.make("holdem_env:Holdem-v0", variant=variant, opponents=agent)
    with pytest.raises(InputError, match=cause) as refusal:
        evaluate([agent, "random"], variant=variant)
    assert "failed" not in str(refusal.value)


@pytest.mark.parametrize("name", ["heads-up-v1", "push-fold-nash"])
def test_an_agent_that_is_asked_directly_refuses_another_game(name):
    with pytest.raises(InputError, match="leduc"):
        agents.load(name).policy(Views.of([Hand(), Hand(Rules(variant="leduc"))]))


@pytest.mark.parametrize("name", ["heads-up-v1", "six-max-v1"])
@pytest.mark.parametrize(
    "game",
    [
        dict(subgame="river"),
        dict(subgame=Subgame(street="flop", pot=1900, stack=50)),
        LEVELS | {"num_players": 2},
    ],
)
def test_the_shipped_agents_play_subgames_and_tournaments_without_a_warning(name, game):
    with warnings.catch_warnings(action="error"):
        play(agents.load(name), **game)


def test_a_policy_for_the_river_warns_on_an_earlier_street():
    agent = network("no-limit", 9, trained_for={"board_cards": [5, 5]})
    with warnings.catch_warnings(action="error"):
        play(agent, subgame="river")
    with pytest.warns(UserWarning, match="trained for 5 board cards, not 0"):
        agent.strategy(Hand())
