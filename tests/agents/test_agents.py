import collections
import pickle
import sys

import numpy as np
import pytest

from holdem_env import Agent, Hand, InputError, Rules, Tables, Views
from holdem_env.agents import ALL_IN, BUILT_IN, CALL, CHECK, FOLD, choose_move, from_function, from_sb3, load
from holdem_env.agents.loading import BASELINES
from holdem_env.agents.turns import ask, sample_columns
from holdem_env.evaluation import evaluate
from holdem_env.support.errors import AgentError
from tests.encoding.spots import played, random_spots


class Answers(Agent):
    def __init__(self, moves, probabilities):
        self.answer = moves, probabilities

    def policy(self, views):
        return self.answer


def uniform(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("name", "first", "when_free", "facing_all_in"),
    [
        ("always-call", "call", "check", "call"),
        ("always-fold", "fold", "check", "fold"),
        ("all-in", "raise 1000", "raise 1000", "call"),
    ],
)
def test_the_simple_baselines(name, first, when_free, facing_all_in):
    strategies = [load(name).strategy(played(moves)) for moves in ([], ["call"], ["all-in"])]
    assert strategies == [{first: 1}, {when_free: 1}, {facing_all_in: 1}]


def test_random_is_uniform_over_the_menu():
    moves = ["fold", "call", *(f"raise {amount}" for amount in (40, 50, 60, 80, 100, 1000))]
    assert load("random").strategy(Hand()) == dict.fromkeys(moves, 1 / 8)


@pytest.mark.filterwarnings("ignore:.*plays legally here")
@pytest.mark.parametrize("name", [*BASELINES, "push-fold-nash"])
def test_built_in_agents_are_legal_anywhere_and_pickle(name):
    views = Views.of([hand for hand in random_spots() if not hand.is_over])
    agent = pickle.loads(pickle.dumps(load(name)))
    answer = ask(agent, views)
    assert agent.name == name
    assert answer.moves[answer.probabilities > 0].all()
    assert len(ask(agent, views[:0]).moves) == 0
    assert (ask(agent, views[5]).probabilities == answer.probabilities[5]).all()


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:.*plays legally here")
@pytest.mark.parametrize("source", [*BASELINES, "push-fold-nash", from_function(uniform)])
def test_an_agent_can_be_asked_at_a_forced_step(source):
    tables = Tables(2, stack=10)
    tables.reset(seed=0)
    assert tables.play(ask(load(source), tables.views()).given[:, 0]).hand_over.all()


def test_strategy_merges_moves_that_are_the_same():
    agent = Answers([[ALL_IN, 1000, CALL, 7]], [[0.25, 0.25, 0.5, 0]])
    assert agent.strategy(Hand()) == {"raise 1000": 0.5, "call": 0.5}


def test_at_a_showdown_a_fold_mucks_and_anything_else_shows():
    hand = played(["all-in", "call"], Rules(showdown="choose"))
    assert Answers([[FOLD, CHECK, 60]], [[0.5, 0.25, 0.25]]).strategy(hand) == {"muck": 0.5, "show": 0.5}


def test_moves_are_sampled_by_their_probabilities():
    agent, rng = Answers([[FOLD, 60, CALL]], [[0.2, 0, 0.8]]), np.random.default_rng(0)
    counts = collections.Counter(choose_move(agent, Hand(), rng) for _ in range(400))
    assert counts == {"fold": pytest.approx(80, abs=25), "call": pytest.approx(320, abs=25)}
    uniforms = np.array([0, 0.19, 0.2, 1 - 2**-53])
    assert sample_columns(np.tile([0, 0.2, 0, 0.7999, 0], (4, 1)), uniforms).tolist() == [1, 1, 3, 3]


@pytest.mark.parametrize(
    ("moves", "probabilities", "reason"),
    [
        ([[FOLD, CALL]], [[np.nan, 1]], r"\[nan, 1.0\]"),
        ([[FOLD, CALL]], [[-0.5, 1.5]], r"\[-0.5, 1.5\]"),
        ([[FOLD, CALL]], [[np.inf, 0]], "inf"),
        ([[FOLD, CALL]], [[0.2, 0.2]], "sum to 1"),
        ([[FOLD, CALL]], [[1]], r"\(1, 2\) and \(1, 1\)"),
        ([[FOLD], [CALL]], [[1], [1]], r"shape \(1, k\)"),
        ([[60.0]], [[1]], "whole numbers"),
        ([["fold"]], [[1]], "whole numbers"),
        ([[FOLD]], [["all"]], "failed: ValueError"),
        ([[21]], [[1]], "'raise 21', which is not legal"),
        ([[CHECK]], None, "'check', which is not legal"),
    ],
)
def test_a_bad_answer_is_an_error_under_the_agents_name(moves, probabilities, reason):
    with pytest.raises(AgentError, match=f"'Answers'.*{reason}"):
        Answers(moves, probabilities).strategy(Hand())


def test_from_function_gets_observations_and_masks():
    def smallest_raise(observations, masks):
        assert (observations.shape, masks.tolist()) == ((1, 13, 4, 13), [[1, 1, 1, 1]])
        return [[0, 0, 1, 0]]

    agent = from_function(smallest_raise, observation="planes", bet_sizes=[3])
    assert (agent.name, agent.strategy(Hand())) == ("smallest_raise", {"raise 140": 1})
    assert len(from_function(uniform, actions="exact").strategy(Hand())) == 2 + 961
    assert from_function(lambda *_: [[1, 0]], actions="continuous").strategy(Hand()) == {"raise 200": 1}


def test_from_function_names_what_is_wrong():
    with pytest.raises(AgentError, match=r"shape \(1, 9\), not \(1, 2\)"):
        from_function(lambda *_: [[0.5, 0.5]]).strategy(Hand())
    with pytest.raises(AgentError, match="a masked action"):
        from_function(lambda _, masks: np.full(masks.shape, 1 / 9)).strategy(Hand())
    with pytest.raises(InputError, match="takes a function"):
        from_function("random")
    with pytest.raises(InputError, match="takes a Stable-Baselines3 model"):
        from_sb3(uniform)


def test_any_object_with_a_policy_is_an_agent():
    class Plain:
        stateful = True

        def policy(self, views):
            return np.full(len(views), CALL), None

    agent = load(Plain())
    assert (agent.name, agent.stateful, agent.strategy(Hand())) == ("Plain", True, {"call": 1})


MODULE = """
import functools
from holdem_env.agents import from_function, load
agent = load("all-in")
Class = type(agent)
def make(): return Class()
def function(observations, masks): return [[0] * 8 + [1]]
def make_with_defaults(size=1): return Class()
def with_defaults(observations=None, masks=None): return function(observations, masks)
def with_option(observations, masks, temperature=1): return function(observations, masks)
partial = functools.partial(with_option, temperature=2)
decorated = functools.wraps(function)(lambda *arguments: function(*arguments))
def made(): return from_function(function)
def named(): return from_function(function, name="mine")
def planes(observations, masks):
    assert observations.shape[1:] == (13, 4, 13) and masks.shape[1] == 4
    return masks / masks.sum(axis=1, keepdims=True)
def broken(): raise KeyError("weights")
"""


def test_agents_from_a_module_in_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "my_agents.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    makers = ("Class", "make", "make_with_defaults")
    functions = ("function", "with_defaults", "with_option", "partial", "decorated")
    for name in ("agent", *makers, *functions):
        assert load(f"my_agents:{name}").strategy(Hand()) == {"raise 1000": 1}
    for name in ("made", *makers, *functions):
        assert load(f"my_agents:{name}").name == f"my_agents:{name}"
    assert load("my_agents:named").name == "mine"
    result = evaluate(["my_agents:planes", "random"], hands=200, observation="planes", bet_sizes=[1], seed=0)
    assert (result.agents[0].name, result.settings["observation"]) == ("my_agents:planes", "planes")
    for name, reason in [
        ("broken", "KeyError: 'weights'"),
        ("missing", "no attribute"),
        ("__name__", "not an agent"),
    ]:
        with pytest.raises(InputError, match=reason):
            load(f"my_agents:{name}")
    del sys.modules["my_agents"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("tight-agressive", "Did you mean 'tight-aggressive'"),
        ("", ", ".join(BUILT_IN)),
        ("runs/none", "no run folder or policy file at 'runs/none'"),
        ("no_such_module:agent", "No module named"),
        (None, "not an agent"),
        (uniform, "from_function"),
        (Agent, "not an agent"),
    ],
)
def test_what_is_no_agent(source, reason):
    with pytest.raises(InputError, match=reason):
        load(source)


@pytest.mark.parametrize("not_a_hand", ["AsKd", None, np.zeros(320)])
def test_a_strategy_is_for_a_hand(not_a_hand):
    with pytest.raises(InputError, match="Expected a Hand"):
        load("random").strategy(not_a_hand)


def test_a_move_is_chosen_by_an_agent_and_not_by_its_name():
    with pytest.raises(InputError, match=r"not 'random'\. agents\.load"):
        choose_move("random", Hand())


@pytest.mark.parametrize("rng", [-1, 0.5, "seed"])
def test_a_move_is_chosen_with_a_seed_or_a_generator(rng):
    with pytest.raises(InputError, match=f"rng must be a seed .* not {rng!r}"):
        choose_move(load("random"), Hand(), rng)


@pytest.mark.parametrize("source", [*BUILT_IN, from_function(uniform)], ids=str)
def test_a_policy_is_for_views(source):
    with pytest.raises(InputError, match=r"policy takes Views, .* call strategy\(hand\)"):
        load(source).policy(Hand())


def test_random_takes_its_actions_by_name():
    assert load("random", actions="push-fold").strategy(Hand()) == {"fold": 0.5, "raise 1000": 0.5}
