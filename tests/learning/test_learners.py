import numpy as np
import pytest
import torch

from holdem_env import Hand, InputError, Rules, Tables, agents
from holdem_env.evaluation import evaluate, exact_exploitability, exact_value
from holdem_env.learning import learned_exploit, load_recipe, train
from holdem_env.learning.critic_inputs import SEAT_WIDTH, write_critic_inputs
from holdem_env.learning.pool import Pool
from holdem_env.learning.returns import trace_returns
from holdem_env.learning.sb3 import SB3Learner
from holdem_env.learning.selfplay import SelfPlayLearner

PUSH_FOLD = {"actions": "push-fold", "stack": 200}


@pytest.mark.long
def test_self_play_learns_push_fold(tmp_path):
    recipe = load_recipe("push-fold", decisions=400_000, seed=0, evaluations=0)
    exploited = exact_exploitability(train(recipe, tmp_path).policy, **PUSH_FOLD).bb_per_100
    assert exploited < 2  # An untrained policy gives up about 45.


@pytest.mark.long
def test_sb3_learns_push_fold(tmp_path):
    settings = {"hidden": [32], "tables": 256, "steps": 8, "minibatch": 256, "learning_rate": [1e-2, 1e-3]}
    recipe = load_recipe("push-fold", algorithm="sb3", decisions=80_000, seed=0, evaluations=0, sb3=settings)
    assert exact_exploitability(train(recipe, tmp_path).policy, **PUSH_FOLD).bb_per_100 < 15


def pushes_high_cards(observations, masks):
    """Pushes, and calls, with a king or an ace."""
    goes = observations[:, 156 + 11 : 156 + 13].any(axis=1)
    return np.stack([~goes, goes], axis=1).astype(float)


@pytest.mark.long
def test_the_exploiter_finds_most_of_the_exact_best_response(tmp_path):
    flawed = agents.from_function(pushes_high_cards, actions="push-fold")
    exact = exact_exploitability(flawed, **PUSH_FOLD).bb_per_100
    found = learned_exploit(flawed, decisions=200_000, hands=10_000, seed=0, stack=200, out=tmp_path).agents[
        0
    ]
    assert exact > 10
    true = exact_value(tmp_path, flawed, **PUSH_FOLD).bb_per_100
    assert 0.9 * exact < true <= exact
    assert abs(found.bb_per_100 - true) < 2 * found.ci95


def test_the_exploiter_takes_one_seat_of_a_larger_table():
    result = learned_exploit("always-fold", decisions=40_000, hands=3000, seed=0, num_players=3)
    assert [agent.seats for agent in result.agents] == [1, 2]
    assert result.agents[0].bb_per_100 > 85  # Raising every hand wins 100.


@pytest.mark.parametrize(
    "game",
    [
        {"observation": "planes", "num_players": 10, "ante": 5},
        {"observation": "tokens", "bet_sizes": [0.33, 1], "showdown": "choose"},
        {"actions": "exact", "stack": 100, "num_players": 3},
        {"episode": "match", "num_players": 4, "stack_range": [5, 100]},
        {"stack": [15, 1000]},  # Every other hand is over before anyone has a turn.
    ],
)
def test_self_play_takes_any_table_and_makes_an_agent_for_it(tiny, tmp_path, game):
    mix = [{"share": 0.25, "opponent": "random"}]
    recipe = tiny(learner={"mix": mix, "off_menu": 0.5, "exploration": 0.1}, decisions=300, game=game)
    own = evaluate(
        [train(recipe, tmp_path).policy, "always-call"], hands=1000, estimator="raw", **recipe.table()
    )
    assert own.agents[0].decisions > 0
    assert own.agents[0].illegal_moves == 0


def test_a_game_without_decisions_is_refused(tiny, tmp_path):
    with pytest.raises(InputError, match="blinds leave the learner no decision"):
        train(tiny(game={"stack": 10}), tmp_path)


@pytest.mark.parametrize("algorithm", ["selfplay", "sb3"])
def test_the_numpy_policy_gives_the_probabilities_of_the_pytorch_one(tiny, tmp_path, algorithm):
    recipe = tiny(algorithm, {"hidden": [64, 64], "learning_rate": 0.02}, game={"observation": "vector"})
    learner = {"selfplay": SelfPlayLearner, "sb3": SB3Learner}[algorithm](
        recipe.game, recipe.learner_settings, 0
    )
    for number in range(5):
        learner.update(number, 0)
    learner.agent().save(tmp_path / "policy")
    tables = Tables(500)
    tables.reset(0)
    turn = tables.step(tables.sample_actions())
    observations, legal = torch.tensor(turn.observation), torch.tensor(turn.action_mask).bool()
    with torch.no_grad():
        if algorithm == "sb3":
            expected = learner.model.policy.get_distribution(observations, legal.numpy()).distribution.probs
        else:
            expected = learner.average.cpu()(observations).masked_fill(~legal, -torch.inf).softmax(1)
    assert expected.std(0).max() > 0.05
    assert np.abs(agents.load(tmp_path / "policy").policy(tables.views())[1] - expected.numpy()).max() < 1e-5


def traced(trace, new_street=False):
    """Three seats. Seat 2 acts, then seat 0 ends the hand, then a new hand starts."""

    def column(values, kind=np.float32):
        return np.array(values, kind)[:, None]

    rewards = column([[0, 0, 0], [-1, -2, 3], [0, 0, 0]])
    expected, taken = column([[9] * 3, [1, 0, -1], [9] * 3]), column([[9] * 3, [2, 0, -2], [9] * 3])
    before, after = column([[9] * 3, [5, -5, 0], [9] * 3]), column([[1, 2, -3], [9] * 3, [9] * 3])
    timeline = column([2, 0, 1], int), column([0, new_street, 0], int), column([False, True, False], bool)
    returns = taken.copy()
    traces = column([trace] * 3)
    trace_returns(np.array([3]), *timeline, rewards, before, after, expected, taken, traces, returns)
    return returns[:2, 0].tolist()


def test_each_seat_gets_its_own_return_counted_from_the_actor():
    assert traced(0) == [[-1, 1, 0], [-1, -2, 3]]  # The critic's word alone.
    assert traced(1)[0] == [3 + 1, -1 - 1, -2]  # The result, less the luck of seat 0's choice.
    assert traced(1, new_street=True)[0] == [4 + 1, -2 - 3, -2 + 2]  # And less what the new card changed.


def critic_sees(hand):
    privileged, baselines = np.zeros((1, 3, SEAT_WIDTH), np.float32), np.zeros((1, 2, 3), np.float32)
    write_critic_inputs(hand.record, False, np.zeros((3, 10), np.int64), privileged, baselines)
    return privileged[0], baselines[0]


def test_the_critic_sees_all_hole_cards_and_no_card_to_come():
    def on_the_flop(board, hole=("AsAh", "KsKh", "7d2c")):
        hand = Hand(Rules(num_players=3), seed=0, hole=hole, board=board)
        for move in ("call", "call", "check", "raise 60"):
            hand.play(move)
        return critic_sees(hand)

    privileged, baselines = on_the_flop("AcAd9h3s4s")
    assert (privileged == on_the_flop("AcAd9hKcKd")[0]).all()
    assert (privileged != on_the_flop("AcAd9h3s4s", ("QsJh", "KsKh", "7d2c"))[0]).any()
    # Seat 2 is due, and seat 0, next to it, has four aces. The pot is six big blinds, and a call three.
    assert baselines.tolist() == [[-1, 5, -4], [-4, 8, -4]]


def test_the_pool_keeps_old_and_new_selves_alike():
    rng, kept = np.random.default_rng(0), []
    for _ in range(200):
        pool = Pool(4)
        for age in range(20):
            pool.offer([(np.array([age]), np.zeros(1))], rng)
        assert len(pool.members) == 4
        kept += [layers[0][0][0] for layers in pool.members]
    assert np.bincount(np.array(kept) // 5) == pytest.approx([200] * 4, abs=45)


def test_the_exploiter_learns_kuhn():
    found = learned_exploit("random", decisions=20_000, hands=2000, seed=0, variant="kuhn").agents[0]
    best = exact_exploitability("random", variant="kuhn").bb_per_100
    assert best / 2 < found.bb_per_100 < best + found.ci95
