import numpy as np
import pytest

from holdem_env import InputError, Tables, agents
from holdem_env.core.table import new_tables
from holdem_env.evaluation import endgame_best_response, exact_exploitability
from holdem_env.learning import load_recipe, train
from holdem_env.learning.settings import TowerSettings
from holdem_env.learning.towers.deals import SAMPLE, sample_holdings
from holdem_env.learning.towers.learner import TowerLearner
from holdem_env.ranges.holdings import HOLDINGS

SMALL = {"spot_hidden": (32,), "card_hidden": (32,), "features": 16, "deals": 4, "steps": 4}


def recipe(**changes):
    small = load_recipe(
        "heads-up-v2", decisions=1, evaluations=0, eval_opponents=[], towers=SMALL | {"mix": []}
    )
    return small.changed(**changes)


def weights(folder):
    return np.concatenate([part.ravel() for layer in agents.load(folder).layers for part in layer])


def test_sampled_holdings_stand_for_all():
    tables = new_tables(400)
    tables["board"] = board = [51, 46, 20, 9, 2]
    holdings, shares = sample_holdings(tables, np.random.default_rng(0))
    assert all(len(set(row)) == SAMPLE for row in holdings.tolist())
    assert not np.isin(HOLDINGS[holdings], board).any()
    by_card = np.bincount(HOLDINGS[holdings].ravel(), np.repeat(shares.ravel(), 2), 52) / len(tables)
    np.testing.assert_allclose(np.delete(by_card, board), 2 / 47, rtol=0.15)


@pytest.mark.parametrize(
    ("game", "tolerance"),
    [({"stack": 160}, 0.06), ({"num_players": 3, "stack": [60, 160, 110], "ante": 2}, 0.09)],
)
def test_the_values_of_a_walk_are_what_the_policy_wins(game, tolerance):
    settings = TowerSettings(**SMALL | {"deals": 1}, off_menu=0, exploiters=0, effort=4)
    learner, rng = TowerLearner({"observation": "strength"} | game, settings, 0), np.random.default_rng(0)
    for tower in learner.latest.spot:  # The cards must matter to it.
        tower[-1].weight.data.mul_(60)
    learner.average.load_state_dict(learner.latest.state_dict())
    agent, seats = learner.agent(), learner.games[0].num_players

    roots, walked = learner._deal(600, rng), []
    for deal in range(len(roots)):
        learner._find_gradient(roots[deal : deal + 1], rng)
        top = learner._room[0][0]
        walked.append((top["value"] * top["range"]).sum(axis=1)[:seats] / 20)
    by_button = [np.mean(np.array(walked)[roots["button"] == seat], axis=0) for seat in range(seats)]
    walked = np.array([np.roll(values, -seat) for seat, values in enumerate(by_button)]).mean(axis=0)

    tables, won, hands = Tables(2048, **game), np.zeros(seats), 0
    tables.reset(seed=0)
    while hands < 60_000:
        views = tables.views()
        buttons, chances = tables.records["button"].copy(), agent.policy(views)[1]
        step = tables.step((chances.cumsum(axis=1) < rng.random((2048, 1)) * 0.99999).sum(axis=1))
        won += np.take_along_axis(step.rewards, (buttons[:, None] + np.arange(seats)) % seats, 1).sum(axis=0)
        hands += step.terminated.sum()
    assert np.abs(won / hands).max() > 2 * tolerance
    np.testing.assert_allclose(walked, won / hands, atol=tolerance)


def test_it_learns_to_push_or_fold(tmp_path):
    game = {"stack": 200, "actions": "push-fold"}
    settings = {"steps": 16, "learning_rate": [0.02, 0.004], "entropy": [0.02, 0.005], "averaging": 0.3}
    train(recipe(game=game, towers=settings, decisions=300_000), tmp_path)
    assert exact_exploitability(tmp_path, **game).bb_per_100 < 2


def test_against_best_responses_the_river_gives_less_away_and_nothing_else_changes(tmp_path):
    game, steps = {"stack": 300}, {"steps": 16, "learning_rate": 0.01}
    start = train(recipe(game=game), tmp_path / "start").folder
    finish = recipe(game=game, start_from=str(start), towers=steps | {"rivers": 2}, decisions=1_000_000)
    before, after = agents.load(start), agents.load(train(finish, tmp_path / "finish").folder)
    shares = [endgame_best_response(its, spots=10, seed=0, **game).pct_of_pot for its in (before, after)]
    assert shares[1] < shares[0] / 3
    early = len(before.layers) * 3 // 4
    for (old, _), (new, _) in zip(before.layers[:early], after.layers[:early], strict=True):
        np.testing.assert_array_equal(old, new)


def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    steady = {"learning_rate": 0.003, "entropy": 0.03, "anchor": 0.1}
    steady["mix"] = [{"share": 0.5, "num_players": 3, "stack_range": [10, 300]}]
    first = train(recipe(towers=steady), tmp_path / "resumed")
    longer = recipe(towers=steady, decisions=first.decisions + 1)
    assert train(longer, tmp_path / "resumed", resume=True).decisions > first.decisions
    train(longer, tmp_path / "unbroken")
    np.testing.assert_array_equal(weights(tmp_path / "resumed"), weights(tmp_path / "unbroken"))
    assert agents.load(tmp_path / "resumed").trained_for["players"] == [2, 3]


def test_both_learners_go_on_from_towers_and_resume(tmp_path):
    start = train(recipe(game={"variant": "limit"}), tmp_path / "start").folder
    tiny = {"tables": 16, "steps": 4, "critic_hidden": [8], "mix": [{"share": 0.5, "opponent": "past"}]}
    for algorithm, settings in (("towers", {"deals": 2, "steps": 2}), ("selfplay", tiny)):
        changes = {"algorithm": algorithm, algorithm: settings, "start_from": str(start), "evaluations": 0}
        first = train(load_recipe(decisions=1, **changes), tmp_path / algorithm)
        np.testing.assert_allclose(weights(first.folder), weights(start), atol=0.01)
        train(load_recipe(decisions=first.decisions + 800, **changes), first.folder, resume=True)
        assert isinstance(agents.load(first.folder), agents.Towers)
        assert (weights(first.folder) != weights(start)).any()
    with pytest.raises(InputError, match="has towers"):
        train(load_recipe(algorithm="sb3", start_from=str(start)), tmp_path / "sb3")
    with pytest.raises(InputError, match="has no towers"):
        train(recipe(start_from="heads-up-v1"), tmp_path / "plain")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"game": {"variant": "leduc"}}, "variant='leduc'"),
        ({"game": {"subgame": "river"}}, "a subgame"),
        ({"game": {"observation": "vector"}}, "observation='vector'"),
        ({"game": {"actions": "exact"}}, "a menu of at most 16"),
        ({"game": {"episode": "match"}}, "episode='match'"),
        ({"towers": {"mix": [{"share": 0.1, "showdown": "choose"}]}}, "showdown='choose'"),
        ({"towers": {"mix": [{"share": 0.1, "opponent": "random"}]}}, "an opponent"),
        ({"towers": {"mix": [{"share": 2}]}}, "towers.mix"),
        ({"towers": {"spot_hidden": [100]}}, "spot_hidden must be .* a multiple of 16"),
        ({"towers": {"rivers": 2}}, "Give --start-from"),
        ({"towers": {"rivers": 2, "mix": [{"share": 0.1, "num_players": 3}]}}, "a table of 3"),
    ],
)
def test_what_it_cannot_train_on_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        recipe(**changes)
