"""An agent's exception carries the result so far."""

import json
import pickle

import pytest

from holdem_env import Agent, Hand, agents
from holdem_env.evaluation import evaluate, local_best_response, round_robin
from holdem_env.history import replay
from holdem_env.support.errors import AgentError


class Fragile(Agent):
    """Plays as `source` until it has been asked about `views` views."""

    def __init__(self, views=200, source="all-in"):
        self.left, self.agent = views, agents.load(source)

    def policy(self, views):
        self.left -= len(views)
        if self.left < 0:
            raise ConnectionError("the line went dead")
        return self.agent.policy(views)


def failure(measure, *arguments, **settings):
    with pytest.raises(AgentError, match="'Fragile' failed: ConnectionError: the line went dead") as caught:
        measure(*arguments, seed=0, **settings)
    assert isinstance(caught.value.__cause__, ConnectionError)
    return pickle.loads(pickle.dumps(caught.value)).result


def test_an_evaluation_keeps_the_blocks_that_were_done(tmp_path):
    game = dict(estimator="raw", details=True)
    result = failure(evaluate, [Fragile(400), "random"], record=tmp_path / "run.phhs", **game)
    whole = evaluate(["all-in", "random"], hands=result.hands, seed=0, **game)
    assert (result.hands, result.interrupted) == (320, True)
    assert len(list(replay(tmp_path / "run.phhs"))) == 320
    assert (result.agents[0].bb_per_100, result.agents[0].ci95) == (
        whole.agents[0].bb_per_100,
        whole.agents[0].ci95,
    )
    assert result.agents[0].statistics.vpip == 1


def test_too_few_hands_give_no_result():
    assert failure(evaluate, [Fragile(10), "random"]) is None
    assert failure(round_robin, [Fragile(10), "random"]) is None


@pytest.mark.parametrize("measure", [evaluate, round_robin])
def test_a_failure_while_the_charts_are_drawn_keeps_the_whole_run(measure):
    result = failure(measure, [Fragile(100), "always-fold"], hands=100, estimator="raw", details=True)
    assert (result.hands, result.interrupted, result.agents[0].bb_per_100) == (100, False, 75)


def test_an_error_outside_any_run_has_no_result():
    assert failure(lambda seed: Fragile(0).strategy(Hand(seed=seed))) is None


def test_a_league_keeps_its_earlier_pairs():
    result = failure(round_robin, ["all-in", "always-fold", Fragile(0)], hands=100)
    assert (result.hands, result.interrupted, result.cross_table["bb_per_100"][0][1]) == (100, True, 75)


def test_the_local_best_response_keeps_its_blocks():
    counter = Fragile(10**9, "always-fold")
    local_best_response(counter, hands=100, seed=0)
    result = failure(local_best_response, Fragile(10**9 - counter.left, "always-fold"), hands=400)
    assert (result.hands, result.interrupted, result.bb_per_100) == (100, True, 75)


def test_the_command_prints_and_saves_the_result_so_far_and_then_the_error(holdem, tmp_path):
    flags = "--estimator", "raw", "--json", "--csv", tmp_path / "so-far.csv"
    status, out, err = holdem("eval", f"{__name__}:Fragile", "always-fold", *flags)
    assert (status, json.loads(out)["hands"], json.loads(out)["interrupted"]) == (2, 320, True)
    assert "the line went dead" in err.splitlines()[-1]
    assert "75.0" in (tmp_path / "so-far.csv").read_text()
    assert holdem("eval", f"{__name__}:Fragile", "random", "--num-players", 10)[:2] == (2, "")
