import collections
import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from holdem_env import Agent, InputError
from holdem_env.agents import CALL, Population, load, population, populations, styled
from holdem_env.cli.card_room.seating import name_players
from holdem_env.evaluation import evaluate, exact_exploitability
from holdem_env.sim.game import Game
from holdem_env.wrappers import with_move_clock

SERIES = dict(episode="series", max_hands=3)


def names(agents):
    return [agent.name for agent in agents]


def vector(opponents, tables=64, **settings):
    return gymnasium.make_vec("holdem_env:Holdem-v0", tables, opponents=opponents, **SERIES | settings)


class Caller(Agent):
    """Checks or calls, and notes the keys of its memory."""

    stateful = True

    def __init__(self, name):
        self.name, self.keys = name, []

    def policy(self, views):
        self.keys += zip(views.table_id.tolist(), views.seat.tolist(), strict=True)
        return np.full(len(views), CALL), None


def test_a_seed_gives_the_same_players_and_none_is_held_out():
    drawn = population(50, seed=0)
    assert drawn[0].name == "styled:looseness=0.63,aggression=0.14,bluffs=0.27,stickiness=0.46,bet_size=0.58"
    assert names(drawn) == names(load("population")) == names(pickle.loads(pickle.dumps(drawn)))
    assert len({*names(drawn), *names(drawn.held_out), *names(population(50, seed=1))}) == 150
    other = population(7, 3, held_out=4).held_out
    assert names(load(other.name)) == names(other) == names(other[:4])
    assert all(load(member.name).dials == member.dials for member in drawn)


@pytest.mark.parametrize("players", [2, 6])
@pytest.mark.parametrize("part", ["population", "held-out"])
def test_vpip_runs_from_15_to_70_percent(part, players):
    ordered = sorted(load(part), key=lambda member: member.dials.looseness)
    game = dict(hands=1200, seed=0, estimator="raw", details=True, num_players=players)
    tightest, loosest = (
        evaluate([ordered[index], "tight-aggressive"], **game).agents[0].statistics.vpip for index in (0, -1)
    )
    assert tightest < 0.15
    assert loosest > 0.7


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_each_series_has_one_opponent_drawn_evenly_from_the_seed(mode):
    def met(seed):
        envs = vector(population(4), autoreset_mode=mode)
        now = envs.reset(seed=seed)[1]["opponents"][:, 0]
        series, is_new = now.tolist(), np.zeros(64, bool)
        for _ in range(60):
            _, _, _, truncated, info = envs.step(np.ones(64, int))
            if "final_info" in info:
                is_new = truncated
                assert (info["final_info"]["opponents"][truncated, 0] == now[truncated]).all()
            assert (info["opponents"][~is_new, 0] == now[~is_new]).all()
            now = info["opponents"][:, 0]
            series += now[is_new].tolist()
            is_new = truncated & (mode == "NextStep")
        return series

    series = met(0)
    assert series == met(0) != met(1)
    counts = collections.Counter(series)
    assert set(counts) == set(names(population(4)))
    assert all(0.19 < count / len(series) < 0.31 for count in counts.values())


@pytest.mark.parametrize("wrap", [lambda env: env, with_move_clock])
def test_the_named_opponent_is_the_one_that_plays(wrap):
    """The same observations also show that they do not tell who was drawn."""
    members = Population([*population(3), load("all-in"), load("random")])

    def play(opponents):
        envs = wrap(vector(opponents, 24, max_hands=50))
        info = envs.reset(seed=5)[1]
        return info, np.array([envs.step(np.ones(24, int))[0] for _ in range(20)])

    info, observations = play(members)
    for member in members:
        tables = info["opponents"][:, 0] == member.name
        assert tables.any()
        alone_info, alone = play(member)
        assert (observations[:, tables] == alone[:, tables]).all()
        assert "opponents" not in alone_info


def test_one_table_draws_as_the_first_of_many_and_so_does_a_copy():
    env = gymnasium.make("holdem_env:Holdem-v0", opponents="population", num_players=3, **SERIES)
    envs = vector("population", num_players=3)
    first = env.reset(seed=2)[1]["opponents"].tolist()
    assert first == envs.reset(seed=2)[1]["opponents"][0].tolist() == env.step(1)[4]["opponents"].tolist()
    assert first[0] != first[1]
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    second = env.reset()[1]["opponents"].tolist()
    assert first != second == envs.reset()[1]["opponents"][0].tolist()
    assert all(other.reset()[1]["opponents"].tolist() == second for other in copies)
    check_env(env.unwrapped, skip_render_check=True)


def test_stable_baselines_names_the_series_that_ended_and_the_next():
    from holdem_env.wrappers.sb3 import HoldemVecEnv

    venv = HoldemVecEnv(8, "population", **SERIES)
    venv.seed(0)
    venv.reset()
    now, met = [info["opponents"][0] for info in venv.reset_infos], set()
    for _ in range(30):
        infos = venv.step(np.ones(8, int))[3]
        assert [info["opponents"][0] for info in infos] == now
        now = [info["opponents"][0] for info in venv.reset_infos]
        met |= set(now)
    assert len(met) > 16


def test_set_opponents_brings_in_a_population_at_the_next_episode():
    envs = vector("always-call", 4, num_players=3)
    envs.reset(seed=0)
    envs.unwrapped.set_opponents(["all-in", population(5)], tables=[0])
    assert envs.step(np.ones(4, int))[4]["opponents"][0].tolist() == ["always-call"] * 2
    seated = envs.reset()[1]["opponents"]
    assert seated[:, 0].tolist() == ["all-in"] + ["always-call"] * 3
    assert seated[0, 1] in names(population(5))


def test_fifty_styles_share_each_call(monkeypatch):
    calls, answer = [], populations.styled_policy
    monkeypatch.setattr(populations, "styled_policy", lambda *given: calls.append(given[2]) or answer(*given))
    vector("population", 2000).reset(seed=0)
    assert len(calls) <= 3
    assert len(set(calls[0])) == 50


def test_a_member_with_memory_has_a_key_for_each_seat():
    member = Caller("caller")
    vector([Population([member]), member, Population([member, member])], num_players=4).reset(seed=0)
    seats = dict(member.keys)
    assert len(seats) == len(set(member.keys)) > 64


def test_a_member_hears_of_its_own_hands_alone():
    class Listener(Caller):
        def end_hand(self, views):
            self.heard += views.table_id.tolist()

    member = Listener("listener")
    member.heard = []
    envs = vector(Population([member, load("always-call")]), max_hands=1)
    drawn = envs.reset(seed=0)[1]["opponents"] == "listener"
    for _ in range(4):  # They check the hand down.
        envs.step(np.ones(64, int))
    assert sorted(member.heard) == sorted(dict(member.keys))
    assert 0 < len(member.heard) == drawn.sum() < 64


def test_an_evaluation_draws_for_each_series():
    members = [Caller(f"caller {number}") for number in range(5)]
    result = evaluate(["always-call", Population(members)], hands=1500, seed=0, estimator="raw", **SERIES)
    assert not result.duplicate
    # A series has 3 hands of 4 turns.
    assert all(len(member.keys) % 12 == 0 and 70 < len(member.keys) / 12 < 130 for member in members)
    assert evaluate(["always-call", "population"], hands=200, seed=0, estimator="raw").duplicate


def test_self_play_and_a_person_meet_members_by_the_seed():
    from holdem_env.learning.mix import Share
    from holdem_env.learning.mixed_tables import MixedTables

    tables = MixedTables([Share(1, {}, "population")], 1000, 0, 0)
    met = []
    for seed in range(2):
        tables.reset(seed, None)
        met.append((tables._groups[0].seating.table_ids[:, 1] % 50).tolist())
    assert met[0] != met[1]
    assert len(set(met[0])) == 50

    seated = [name_players("You", ["population:size=4"], Game(), seed) for seed in range(30)]
    assert {agents[1].name for _, agents in seated} == set(names(population(4)))
    assert seated[0][0] == ["You", "population:size=4"]


def test_an_exploiter_does_not_take_one_member_for_the_whole():
    with pytest.raises(InputError, match="memory"):
        exact_exploitability("population", variant="kuhn")


def test_a_member_may_refuse_the_game():
    with pytest.raises(InputError, match="cannot play leduc"):
        vector(Population([styled(), load("heads-up")]), variant="leduc")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: population(0), "size must be a whole number from 1 to 10,000, not 0"),
        (lambda: population(5, seed=-1), "seed must be"),
        (lambda: population(5, held_out=0.2), "held_out must be a whole number"),
        (lambda: Population([]), "at least one agent"),
        (lambda: Population(["random"]), "agents.load makes one"),
        (lambda: Population([population(2)]), "joins two populations"),
    ],
)
def test_bad_arguments_are_explained(make, message):
    with pytest.raises(InputError, match=message):
        make()
