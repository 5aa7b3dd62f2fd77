"""Both learners in every game of the ladder."""

import json

import numpy as np
import pytest

from holdem_env import Hand, InputError, Match, Rules, agents, icm
from holdem_env.learning import load_recipe, train
from holdem_env.learning.critic_inputs import SEAT_WIDTH, write_critic_inputs
from holdem_env.learning.mixed_tables import _rewards
from holdem_env.sim.game import Game
from tests.display.hands import played

LEVELS = dict(episode="match", num_players=3, blind_levels=[[10, 20, 0], [50, 100, 5]], hands_per_level=1)
GAMES = [
    dict(variant="limit", num_players=3),
    dict(variant="flop"),
    dict(variant="leduc", observation="compact"),
    dict(subgame="turn"),
    dict(episode="series", max_hands=5),
    LEVELS | dict(payouts=[65, 35]),
]


@pytest.mark.filterwarnings("error:The agent")
@pytest.mark.parametrize("algorithm", ["selfplay", "sb3"])
@pytest.mark.parametrize("game", GAMES, ids=str)
def test_a_run_trains_resumes_and_is_evaluated(tiny, tmp_path, game, algorithm):
    mix = {"mix": [{"share": 0.25, "opponent": name} for name in ("past", "tight-aggressive")]}
    recipe = tiny(algorithm, mix if algorithm == "selfplay" else {}, game=game, decisions=100)
    train(recipe, tmp_path)
    again = load_recipe(
        tmp_path / "recipe.toml", decisions=300, evaluations=1, eval_hands=1000, exploitability="never"
    )
    assert train(again, tmp_path, resume=True).finished
    agent = agents.load(tmp_path)
    assert (agent.variant, agent.actions) == (game.get("variant", "no-limit"), Game(**game).actions)
    assert agent.trained_for.get("board_cards") == ([4, 5] if "subgame" in game else None)


@pytest.mark.parametrize("algorithm", ["selfplay", "sb3"])
def test_kuhn_is_learned(tiny, tmp_path, algorithm):
    learner = {"tables": 128, "minibatch": 256, "hidden": [32], "learning_rate": 0.01}
    train(
        tiny(algorithm, learner, game=dict(variant="kuhn", observation="compact"), decisions=30_000), tmp_path
    )

    def calls(card):
        hand = played(Hand(Rules(variant="kuhn"), button=1, hole=[None, card]), "raise")
        return agents.load(tmp_path).strategy(hand)["call"]

    assert calls("Kc") > 0.9
    assert calls("Jc") < 0.1


@pytest.mark.parametrize(
    ("variant", "hole", "board", "moves", "equity"),
    [
        ("kuhn", ["Qc", "Jc"], None, [], 1),
        ("leduc", ["Kc", "Jd"], "Jc", ["check", "check"], 0),
        ("leduc", ["Kc", "Kd"], "Jc", [], 0.5),
        ("leduc", ["Kc", "Jd"], "Jc", [], pytest.approx(0.75, abs=0.2)),
        ("flop", ["2c2d", "AsKs"], "QsJs7h", ["call", "check"], 1),  # No card is left for the draw.
    ],
)
def test_the_critic_gets_the_equity_of_the_games_own_cards(variant, hole, board, moves, equity):
    hand = played(Hand(Rules(variant=variant), button=1, hole=hole, board=board, seed=0), *moves)
    privileged, baselines = np.zeros((1, 2, SEAT_WIDTH), np.float32), np.zeros((1, 2, 2), np.float32)
    write_critic_inputs(hand.record, False, np.zeros((3, 10), np.int64), privileged, baselines)
    assert privileged[0, 0, 0] == equity
    assert baselines[0, :, 0].tolist() == [-1, 2 * privileged[0, 0, 0] - 1]
    assert privileged.min() >= 0


def test_a_tournaments_reward_is_prize_equity_in_the_blinds_of_its_hand():
    game = Game(**LEVELS, payouts=[65, 35])
    match = Match(game.rules, 0, blind_levels=LEVELS["blind_levels"], hands_per_level=1)
    played(match.deal(), "fold", "fold")
    hand = played(match.deal(), "fold", "fold")
    gains = icm(hand.stacks, [65, 35]) - icm(hand.starting_stacks, [65, 35])
    assert _rewards(game, hand.record)[0] == pytest.approx(gains * 3000 / 100 / 100)
    assert _rewards(Game(**LEVELS), hand.record)[0] == pytest.approx(np.array(hand.payoffs) / 100)


def test_the_command_trains_a_variant_and_goes_on_from_it(holdem, tmp_path):
    flags = ["--decisions", 1, "--set", "selfplay.tables=16", "--set", "evaluations=0", "--json"]
    status, out, _ = holdem("train", "--variant", "leduc", "--out", tmp_path / "a", "--hands", 1000, *flags)
    assert (status, len(json.loads(out)["baselines"])) == (0, 6)
    assert (
        holdem("train", "--start-from", tmp_path / "a", "--out", tmp_path / "b", "--hands", 0, *flags)[0] == 0
    )
    assert agents.load(tmp_path / "b").variant == "leduc"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (dict(learner={"off_menu": 0.1}), "off_menu=0.1 has no meaning in limit"),
        (dict(learner={"mix": [{"share": 0.5, "variant": "flop"}]}), "cannot add flop to a run of limit"),
        (dict(learner={"mix": [{"share": 0.5, "opponent": "heads-up-v1"}]}), "cannot play limit"),
        (dict(eval_opponents=["heads-up-v1"]), "cannot play limit"),
        (dict(start_from="heads-up-v1"), "cannot play limit"),
    ],
)
def test_what_has_no_meaning_in_a_limit_game_is_refused_before_the_run(tiny, tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        train(tiny(game={"variant": "limit"}, **changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()
