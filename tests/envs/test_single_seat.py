"""Opponents, and Gymnasium's vector environment."""

import gc
import weakref

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from holdem_env import InputError, agents
from holdem_env.agents import CALL, FOLD, Agent
from holdem_env.support.errors import AgentError
from tests.envs.interfaces import SINGLE_SEAT, Player, Scripted, finished_hands, make, moves


def make_vec(count, **settings):
    return gymnasium.make_vec("holdem_env:Holdem-v0", count, **settings)


class Caller(Agent):
    stateful = True

    def __init__(self):
        self.batches = []

    def policy(self, views):
        self.batches.append(views)
        return np.full(len(views), CALL), None


@pytest.mark.parametrize("kind", SINGLE_SEAT)
def test_each_opponent_has_its_own_seat(kind):
    env = make(kind, ["all-in", "always-fold", "always-call"], num_players=4, seat=1)
    hands = finished_hands(env)
    Player(kind, env, options={"button": 1}).finish()
    assert [(move.seat, str(move)) for move in hands[0].history] == [
        (0, "raise 1000"),
        (1, "call"),
        (2, "fold"),
        (3, "call"),
    ]


def test_an_opponent_is_asked_once_for_all_its_turns_and_sees_no_other_cards():
    caller = Caller()
    envs = make_vec(60, opponents=caller, num_players=6)
    envs.reset(seed=0)
    assert [len(views) for views in caller.batches] == [50, 40, 30, 20, 10]
    assert all(views.new_episode.all() and (views.shown == -1).all() for views in caller.batches)
    assert [envs.hand(row).button for row in range(8)] == [0, 1, 2, 3, 4, 5, 0, 1]


def test_a_table_plays_the_same_at_any_batch_size():
    def rewards(count):
        envs = make_vec(
            count, opponents=["random", "loose-passive"], num_players=3, autoreset_mode="SameStep"
        )
        envs.reset(seed=4)
        return np.array([envs.step(np.ones(count, int))[1][:3] for _ in range(40)])

    assert rewards(3).any()
    assert (rewards(3) == rewards(17)).all()


def test_opponents_are_sampled_by_their_probabilities_and_anew_at_each_turn():
    class Mixed(Agent):
        def policy(self, views):
            return np.tile([FOLD, CALL], (len(views), 1)), np.tile([0.3, 0.7], (len(views), 1))

    envs = make_vec(4000, opponents=Mixed(), num_players=3)
    _, info = envs.reset(seed=0, options={"button": 1})
    assert info["forced"].mean() == pytest.approx(0.3 * 0.3, abs=0.02)


def test_new_opponents_sit_down_at_each_tables_next_episode():
    envs = make_vec(2, opponents="always-call", autoreset_mode="SameStep")
    hands = finished_hands(envs)
    envs.reset(seed=0, options={"button": 0})
    envs.set_opponents("all-in")
    envs.step(np.array([0, 1]))
    assert [moves(envs.hand(row)) for row in range(2)] == [["raise 1000"], ["call", "check", "check"]]
    envs.set_opponents("always-fold", tables=[0])
    while len(hands) < 12:
        envs.step(np.array([1, 1]))
    last_at = {hand.record["table_id"].item(): moves(hand) for hand in hands}
    assert "raise 1000" not in last_at[0]
    assert "raise 1000" in last_at[1]


def test_opponents_that_have_left_are_let_go():
    first = Caller()
    env, watch = make("single"), weakref.ref(first)
    env.unwrapped.set_opponents(first)
    del first
    for _ in range(2):
        env.reset()
        env.unwrapped.set_opponents(Caller())
    gc.collect()
    assert watch() is None


@pytest.mark.parametrize(
    ("opponents", "message"),
    [("randon", "Did you mean 'random'"), (["random"] * 2, "each of the 1 other seats"), (5, "not an agent")],
)
def test_bad_opponents_are_refused_and_the_old_ones_stay(opponents, message):
    env = make("single", "all-in")
    with pytest.raises(InputError, match=message):
        env.unwrapped.set_opponents(opponents)
    env.reset(options={"button": 1})
    assert moves(env.unwrapped.hand) == ["raise 1000"]


@pytest.mark.parametrize("kind", SINGLE_SEAT)
@pytest.mark.parametrize(
    ("opponent", "message"),
    [
        (Scripted(lambda views, i: 25), "'Scripted' chose 'raise 25'.*may play: check, raise 40"),
        (Scripted(lambda views, i: 1 / 0), "'Scripted' failed: ZeroDivisionError"),
        (agents.from_function(lambda _, masks: np.full(masks.shape, np.nan)), "NaN"),
    ],
)
def test_an_opponents_fault_is_never_hidden(kind, opponent, message):
    player = Player(kind, make(kind, opponent))
    with pytest.raises(AgentError, match=message):
        player.step(1)
    with pytest.raises(InputError, match=r"Call reset\(\)"):
        player.step(1)
    assert Player(kind, player.env).info["action_mask"].any()


def test_random_opponents_use_the_games_own_menu():
    envs = make_vec(40, actions="push-fold", stack=200)
    envs.reset(seed=0, options={"button": 1})
    assert {moves(envs.hand(row))[0] for row in range(40)} == {"fold", "raise 200"}


@pytest.mark.parametrize("kind", SINGLE_SEAT)
def test_a_match_ends_for_the_learner_when_it_is_bust(kind):
    options = {"hole": ["7c2d", "AsAh", "KdKc"], "board": "3c8d9hJs4s", "stacks": [100, 1000, 1000]}
    player = Player(kind, make(kind, num_players=3, episode="match"), options=options | {"button": 0})
    player.step(8)
    assert (player.total, player.terminated, player.truncated) == (-5, True, False)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("episode", [{}, {"episode": "match", "max_hands": 4}])
def test_every_hand_is_paid_once(mode, episode):
    envs = make_vec(16, num_players=3, stack_range=(5, 200), autoreset_mode=mode, **episode)
    hands, paid, forced = finished_hands(envs), np.zeros(16), 0
    _, info = envs.reset(seed=1)
    for _ in range(100):
        forced += info["forced"].sum()
        assert (info["action_mask"][info["forced"]].sum(axis=1) == 1).all()
        known = len(hands)
        _, rewards, terminated, truncated, info = envs.step(np.ones(16, int))
        paid += rewards
        assert not (terminated & truncated).any()
    # The hands that ended while the last step began new episodes are yet to be paid.
    won = np.zeros((2, 16))
    for number, hand in enumerate(hands):
        won[int(number >= known), hand.record["table_id"].item()] += hand.payoffs[0] / 20
    settled = won[1] == 0
    assert settled.any()
    assert forced > 0
    assert paid[settled] == pytest.approx(won[0, settled])


def test_next_step_autoreset_spends_a_step_on_the_reset():
    envs = make_vec(2, opponents="always-call")
    assert envs.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.NEXT_STEP
    envs.reset(seed=0, options={"button": 0})
    _, rewards, terminated, _, _ = envs.step(np.array([0, 1]))
    assert (rewards.tolist(), terminated.tolist(), envs.hand(0).is_over) == ([-0.5, 0], [True, False], True)
    _, rewards, terminated, _, info = envs.step(np.array([8, 1]))
    assert (rewards.tolist(), terminated.tolist(), moves(envs.hand(0))) == ([0, 0], [False, False], ["call"])
    assert not info["illegal"].any()


def test_same_step_autoreset_keeps_the_final_observation():
    same, following = (
        make_vec(2, autoreset_mode=mode, opponents="always-call") for mode in ("SameStep", "NextStep")
    )
    for envs in (same, following):
        envs.reset(seed=0, options={"button": 0})
    observations, *_, info = same.step(np.array([0, 1]))
    assert info["_final_obs"].tolist() == info["_final_info"].tolist() == [True, False]
    assert (info["final_obs"][0] == following.step(np.array([0, 1]))[0][0]).all()
    assert (observations[0] == following.step(np.array([1, 1]))[0][0]).all()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_gymnasiums_vector_wrappers_work(mode):
    envs = DictInfoToList(RecordEpisodeStatistics(make_vec(2, autoreset_mode=mode, opponents="always-call")))
    envs.reset(seed=0, options={"button": 0})
    observations, *_, infos = envs.step(np.array([0, 1]))
    assert observations in envs.observation_space
    assert infos[0]["episode"]["r"] == -0.5
    assert infos[1]["action_mask"].shape == (9,)


def test_tables_can_be_reset_one_by_one():
    envs = make_vec(2, opponents="always-call")
    envs.reset(seed=[5, 6], options=[{"hole": ["AsAh", None]}, {"hole": ["KdKc", None]}])
    envs.reset(options={"reset_mask": np.array([False, True]), "hole": ["QdQc", None]})
    assert [envs.hand(row).hole[0] for row in range(2)] == ["AsAh", "QdQc"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"num_envs": 0}, "num_envs must be"),
        ({"autoreset_mode": "same-step"}, "Did you mean 'SameStep'"),
        ({"seat": 2}, "seat must be a whole number from 0 to 1"),
        ({"opponent": "random"}, "Did you mean 'opponents'"),
        ({"render_mode": "text"}, "Unknown render_mode"),
    ],
)
def test_bad_arguments_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make_vec("holdem_env:Holdem-v0", **settings)
