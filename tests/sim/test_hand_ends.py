"""`end_hand`, and what views know of earlier hands, wherever an agent may sit."""

import collections
import copy
import io
import pickle
import sys

import gymnasium
import numpy as np
import pytest

from holdem_env import Agent, Hand, InputError, Rules, Tables, Views, agents
from holdem_env.agents import ALL_IN, CALL
from holdem_env.core.cards import parse_cards
from holdem_env.evaluation import evaluate, local_best_response, round_robin
from holdem_env.learning.mix import Share
from holdem_env.learning.mixed_tables import MixedTables
from holdem_env.support.errors import AgentError
from holdem_env.wrappers import TimedAgent, with_move_clock
from tests.encoding.spots import played
from tests.envs.interfaces import finished_hands

INFO = ("tallies", "last_payoffs", "last_shown", "last_board")
TOURNAMENT = dict(
    episode="match",
    num_players=3,
    blind_levels=[(10, 20, 0), (100, 200, 0)],
    hands_per_level=2,
    payouts=[7, 3],
)


class Diarist(Agent):
    """Keeps every view that it is given, by `table_id`."""

    def __init__(self, move=CALL):
        self.move, self.diary, self.ends = move, collections.defaultdict(list), []

    def policy(self, views):
        for index, key in enumerate(views.table_id.tolist()):
            self.diary[key].append(views[index])
        return np.where(views.max_raise_to > 0, self.move, CALL), None

    def end_hand(self, views):
        assert views.hand_over.all()
        for index, key in enumerate(views.table_id.tolist()):
            self.diary[key].append(views[index])
            self.ends.append(views[index])

    def check_order(self):
        """Each hand's turns come before its end, and that before anything of the next hand."""
        for views in self.diary.values():
            due = 0
            for view in views:
                assert view.hand_number[0] == due
                assert view.tallies[0, view.seat[0], 0] in (0, due + view.hand_over[0])
                due = 0 if view.episode_over[0] else due + view.hand_over[0]


class Plain:
    """No subclass of `Agent`."""

    def __init__(self, agent):
        self.policy, self.end_hand = agent.policy, agent.end_hand


@pytest.mark.parametrize(
    "wrap", [lambda agent: agent, Plain, TimedAgent, lambda agent: TimedAgent(Plain(agent))]
)
def test_an_evaluation_tells_every_hand_even_without_a_turn(wrap):
    agent = Diarist()
    result = evaluate([wrap(agent), "always-fold"], hands=60, seed=0)
    assert len(agent.ends) == result.hands == 60
    assert sum(view.new_episode[0] for view in agent.ends) == 30  # The small blind folded first.
    won = sum(view.payoffs[0, view.seat[0]] for view in agent.ends)
    assert result.agents[0].raw_bb_per_100 == pytest.approx(100 * won / 20 / 60, abs=0.01)


def test_an_agent_with_end_hand_sees_no_deal_twice_and_no_imagined_cards():
    agent = Diarist()
    result = evaluate([agent, "always-call"], hands=60, seed=0, estimator="aivat")
    assert not result.duplicate
    assert len({tuple(view.board[0]) for view in agent.ends}) == 60
    assert sum(map(len, agent.diary.values())) == result.agents[0].decisions + 60
    with pytest.raises(InputError, match="same cards twice"):
        evaluate([agent, "random"], duplicate=True)


def test_series_and_matches_are_told_in_order_until_a_seat_is_bust():
    agent = Diarist()
    result = evaluate(["random", agent], num_players=3, episode="series", max_hands=3, hands=270, seed=0)
    assert len(agent.ends) == 2 * result.hands
    assert sum(view.episode_over[0] for view in agent.ends) == 2 * result.hands // 3
    agent.check_order()

    agent = Diarist(ALL_IN)
    evaluate([agent, "always-call"], matches=90, seed=0, **TOURNAMENT)
    agent.check_order()
    last = [view for view in agent.ends if view.episode_over[0]]
    assert len(last) == 90
    assert all(view.status[0, view.seat[0]] for view in agent.ends)
    assert {view.places[0, view.seat[0]] for view in last} == {1, 2, 3}
    assert {view.prizes[0, view.seat[0]] for view in last if view.places[0, view.seat[0]] == 1} == {7}


def test_a_league_and_the_local_best_response_tell_every_hand():
    agent = Diarist()
    round_robin([agent, "always-fold", "all-in"], hands=60, seed=0)
    assert len(agent.ends) == 120
    agent = Diarist()
    agent.policy = agents.load("always-fold").policy
    result = local_best_response(agent, hands=60, seed=0)
    won = sum(view.payoffs[0, view.seat[0]] for view in agent.ends)
    assert (len(agent.ends), -100 * won / 20 / 60) == (60, result.raw_bb_per_100)


@pytest.mark.parametrize("showdown", ["muck_losers", "choose"])
def test_the_end_shows_what_the_seat_saw_and_no_mucked_card(showdown):
    agent = Diarist()
    opponents = [agent, "random", "random"]
    env = gymnasium.make("Holdem-v0", opponents=opponents, num_players=4, showdown=showdown, episode="series")
    hands, (_, info), rng = finished_hands(env), env.reset(seed=0), np.random.default_rng(0)
    while len(hands) < 60:
        *_, info = env.step(rng.choice(2, p=[0.2, 0.8]) if info["action_mask"][0] else 1)
    assert sum("mucked" in hand.status for hand in hands) > 10
    for hand, view in zip(hands, agent.ends, strict=True):
        face_up = [
            parse_cards(hole) if shown else [-1, -1]
            for hole, shown in zip(hand.hole, hand.shown, strict=True)
        ]
        assert view.shown[0].tolist() == view.last_shown[0].tolist() == face_up
        assert view.payoffs[0].tolist() == view.last_payoffs[0].tolist() == hand.payoffs
        redealt = Views.of(hand.resample(1, seed=5), 1).seen.tables
        for name in ("hole", "board", "seed", "table_number"):
            assert (view.seen.tables[name] == redealt[name]).all()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize(
    "game", [dict(), dict(episode="series", max_hands=3), dict(stack=10), TOURNAMENT], ids=str
)
def test_opponents_hear_every_hand_of_a_vector_environment(game, mode):
    agent = Diarist()
    envs = gymnasium.make_vec("Holdem-v0", 3, opponents=agent, autoreset_mode=mode, **game)
    hands = finished_hands(envs)
    envs.reset(seed=0)
    for _ in range(30):
        envs.step(np.ones(3, int))
    assert len(agent.ends) == sum(status != "out" for hand in hands for status in hand.status[1:]) > 10
    agent.check_order()


def test_newcomers_copies_and_opponents_on_the_clock_hear_too():
    env = gymnasium.make("Holdem-v0", opponents="always-call").unwrapped
    env.reset(seed=0)
    assert not env._simulator.keeps_finished  # Agents without end_hand cost nothing.
    agent = Diarist()
    env.set_opponents(agent)
    while not env.step(1)[2]:
        pass
    assert not agent.ends  # It sits down with the next episode.
    for table, its_agent in (
        pickle.loads(pickle.dumps((env, agent))),
        copy.deepcopy((env, agent)),
        (with_move_clock(env), agent),
    ):
        table.reset(options={"button": 0})
        table.step(0)
        assert [view.payoffs[0].tolist() for view in its_agent.ends] == [[-10, 10]]


def test_a_training_mix_tells_its_opponent():
    agent = Diarist()
    tables, rng, ended = (
        MixedTables([Share(1, dict(episode="series", max_hands=2), agent)], 4, 0, 0),
        np.random.default_rng(0),
        0,
    )
    tables.reset(0, None)
    for _ in range(50):
        observed = tables.observe()
        ended += tables.play(observed, np.tile(np.eye(9)[1], (4, 1)), 0, rng).hand_over.sum()
    assert len(agent.ends) == ended > 16
    assert {view.tallies[0, 1, 0] for view in agent.ends if view.episode_over[0]} == {2}
    agent.check_order()


AT_THE_TABLE = Diarist()


def test_holdem_play_tells_its_opponents(holdem, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("fold\n" * 9))
    status, *_ = holdem("play", f"{__name__}:AT_THE_TABLE", "--seed", 2, "--hands", 3, "--clock", "off")
    assert status == 0
    assert [view.tallies[0, 1, 0] for view in AT_THE_TABLE.ends] == [1, 2, 3]
    assert [view.episode_over[0] for view in AT_THE_TABLE.ends] == [False, False, True]
    assert len(AT_THE_TABLE.diary) == 1
    AT_THE_TABLE.check_order()


def test_a_loop_of_ones_own_tells_under_the_same_table_id():
    agent, hand = Diarist(), Hand(Rules(num_players=3), seed=0)
    with pytest.raises(InputError, match="not over"):
        agents.tell_end(agent, hand, 1)
    while not hand.is_over:
        hand.play(agents.choose_move(agent, hand))
    agents.tell_end(agent, hand, 1)
    assert [view.seat[0] for view in agent.diary[agent.ends[0].table_id[0]]] == [1] * 5
    agents.tell_end(agents.load("random"), played(["fold"]), 0)


class Crashes(Diarist):
    def end_hand(self, views):
        raise KeyError("diary")


def test_a_failure_in_end_hand_names_the_agent_and_on_the_clock_is_only_counted():
    with pytest.raises(AgentError, match="'Crashes' failed in end_hand: KeyError"):
        evaluate([Crashes(), "random"], hands=60)
    timed = TimedAgent(Crashes())
    with pytest.warns(UserWarning, match="misses the end of a hand"):
        evaluate([timed, "always-fold"], hands=60)
    assert timed.faults == 60


class Reader:
    """An encoder that keeps the views of its last call."""

    name, version, space = "reader", 1, gymnasium.spaces.Box(0, 1, (1,))

    def encode(self, views):
        self.views = views
        return np.zeros((len(views), 1), np.float32)


@pytest.mark.parametrize("game", [dict(episode="series", max_hands=4), TOURNAMENT], ids=str)
def test_views_carry_what_info_does(game):
    reader, seen = Reader(), set()
    envs = gymnasium.make_vec("Holdem-v0", 3, observation=reader, **game)
    envs.reset(seed=0)
    for _ in range(40):
        *_, info = envs.step(np.ones(3, int))
        for name in {name.lstrip("_") for name in info} - {"action_mask", "forced", "illegal"}:
            assert np.array_equal(getattr(reader.views, name), info[name])
            seen |= {name} if info[name].max() > 0 else set()
    assert seen >= {*INFO, *(("places", "prizes", "level") if "payouts" in game else ())}


def test_tables_keep_tallies_for_their_views_and_start_each_episode_anew():
    tables = Tables(2, episode="series", max_hands=2, keep_finished=True)
    tables.reset(seed=0)
    tables.step([0, 0])
    assert tables.views().tallies[:, :, 0].tolist() == [[1, 1]] * 2
    tables.fork(0, [1])
    assert tables.views().tallies[:, :, 0].tolist() == [[1, 1], [0, 0]]
    tables.step([0, 0])
    assert tables.finished_views(0).tallies[0, :, 0].tolist() == [2, 2]
    assert all(
        np.array_equal(getattr(tables.views(), name), getattr(Views.of([Hand()] * 2), name)) for name in INFO
    )
    tables.step([0, 0])
    assert tables.views().tallies[:, :, 0].tolist() == [[1, 1]] * 2


def test_the_spots_behind_a_chart_keep_their_tallies():
    class Counter(Agent):
        def policy(self, views):
            assert (views.tallies[:, 0, 0] == views.hand_number).all()
            return np.full((len(views), 1), CALL), np.ones((len(views), 1))

    game = dict(episode="series", max_hands=3, options={"moves": ["raise 60"]}, estimator="raw")
    result = evaluate([Counter(), "always-call"], hands=180, seed=0, details=True, **game)
    assert len(result.agents[0].statistics.preflop["BTN"]["unopened"]) == 169
