"""Every measure that asks extra questions counts them truly, and keeps to a budget."""

import json

import numpy as np
import pytest

from holdem_env import Agent, AgentError, Hand, InputError, agents, history
from holdem_env.evaluation import (
    endgame_best_response,
    evaluate,
    exact_exploitability,
    exact_value,
    local_best_response,
    review,
    round_robin,
)


class Counting(Agent):
    """Gives one-hot probabilities, and counts the views that it gets."""

    def __init__(self, name="always-call"):
        self.inner, self.views = agents.load(name), 0

    def policy(self, views):
        self.views += len(views)
        return self.inner.policy(views)


@pytest.mark.parametrize(
    "settings", [{}, {"details": True}, {"num_players": 3}, {"variant": "leduc"}, {"until": 1e-3}], ids=str
)
def test_an_evaluation_says_how_many_and_keeps_to_the_budget(settings):
    def run(budget):
        agent = Counting()
        own = evaluate(["random", agent], hands=90, seed=0, question_budget=budget, **settings).agents[1]
        assert own.extra_questions == agent.views - own.decisions
        return own

    free = run(None)
    half, none = run(free.extra_questions // 2), run(0)
    assert 0 == none.extra_questions < half.extra_questions <= free.extra_questions // 2
    assert free.raw_bb_per_100 == half.raw_bb_per_100 == none.raw_bb_per_100
    assert none.estimator == "aivat-light"
    assert run(10**9) == free


def test_a_budget_adds_no_bias():
    players = ["tight-aggressive", "random"]
    exact = exact_value(*players, variant="leduc").bb_per_100
    own = evaluate(players, variant="leduc", hands=20_000, seed=0, estimator="aivat", question_budget=250_000)
    assert own.agents[0].extra_questions > 20_000
    assert abs(own.agents[0].bb_per_100 - exact) < 1.5 * own.agents[0].ci95


def test_a_round_robin_shares_the_budget_among_the_pairs():
    players = [Counting(), Counting("random"), Counting("all-in")]
    result = round_robin(players, hands=60, seed=0, question_budget=900, details=True)
    for player, standing in zip(players, result.agents, strict=True):
        assert 0 < standing.extra_questions == player.views - standing.decisions <= 900


@pytest.mark.parametrize(
    ("measure", "settings"),
    [
        (local_best_response, {"hands": 200, "seed": 0, "variant": "flop"}),
        (endgame_best_response, {"spots": 8, "seed": 0, "sizes": [], "raise_sizes": []}),
        (exact_exploitability, {"subgame": "river", "boards": 8, "seed": 0}),
    ],
)
def test_an_exploiter_stops_at_the_budget(measure, settings):
    free = measure(agent := Counting(), **settings)
    assert free.extra_questions == agent.views
    cut = measure(agent := Counting(), question_budget=free.extra_questions - 1, workers=2, **settings)
    assert cut.extra_questions == agent.views < free.extra_questions
    assert "ran out after" in cut.warnings[-1]
    with pytest.raises(AgentError, match="budget of 10 is too small"):
        measure(agent := Counting(), question_budget=10, **settings)
    assert agent.views <= 10


def test_a_whole_game_is_measured_or_refused():
    own, other = Counting(), Counting("random")
    asked = exact_value(own, other, variant="kuhn").extra_questions
    assert asked == own.views + other.views
    assert exact_value(own, other, variant="kuhn", question_budget=asked).extra_questions == asked
    with pytest.raises(AgentError, match="too small"):
        exact_value(own, other, variant="kuhn", question_budget=asked - 1)
    pusher = Counting("all-in")
    assert exact_exploitability(pusher, leaks=True).extra_questions == pusher.views


def test_a_networks_shortcut_is_counted_too():
    network = agents.Network([(np.ones((4, 320)), np.zeros(4)), (np.ones((9, 4)), np.zeros(9))])
    with pytest.raises(AgentError, match="too small"):
        local_best_response(network, question_budget=1000)


def test_what_workers_ask_is_counted():
    alone, shared = (local_best_response("always-fold", hands=200, seed=0, workers=n) for n in (1, 2))
    assert alone.extra_questions == shared.extra_questions > 0


def test_a_review_stops_at_the_budget():
    hand = Hand(hole=["AsKd", "7c2h"], board="KsTh7s4d2c")
    for move in "call", *["check"] * 7:
        hand.play(move)
    hands = [*history.replay_text(history.to_phh(hand))] * 2
    free = review(hands, reference=(agent := Counting()), from_street="river", until=10)
    assert free.extra_questions == agent.views
    cut = review(hands, reference=agent, from_street="river", until=10, question_budget=agent.views - 1)
    assert cut.hands == 1
    assert "ran out after 1 of the 2 hands" in cut.warnings[-1]


def test_the_commands_say_how_many(holdem):
    evaluation = "eval", "random", "always-call", "--estimator", "aivat", "--hands", 60, "--seed", 0
    asked = json.loads(holdem(*evaluation, "--json", "--question-budget", 500)[1])["agents"][0][
        "extra_questions"
    ]
    assert 0 < asked <= 500
    assert f"random was asked {asked} extra questions" in holdem(*evaluation, "--question-budget", 500)[1]
    exploit = "exploit", "random", "--method", "exact", "--variant", "kuhn"
    assert "extra questions" in holdem(*exploit)[1]
    assert "too small" in holdem(*exploit, "--question-budget", 1)[2]
    with pytest.raises(InputError, match="question_budget must be a whole number"):
        evaluate(["random", "random"], question_budget=-1)
