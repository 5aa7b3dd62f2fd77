import pickle

import gymnasium
import numpy as np
import pytest

from holdem_env import InputError, Tables
from holdem_env.wrappers import reward_all_in_ev, reward_chips, reward_match_win, reward_stack_share
from tests.envs.interfaces import KINDS, Player, make

each_kind = pytest.mark.parametrize("kind", KINDS)
# All-in on the turn, where the kings have two outs in 44 cards. One of them comes.
COOLER = {
    "button": 1,
    "hole": ["AsAh", "KdKc"],
    "board": "2c7d9hJsKs",
    "stacks": [400, 200],
    "moves": ["call", "check", "check", "check"],
}
EXPECTED = 400 * 42 / 44 - 200


@each_kind
@pytest.mark.parametrize(
    ("wrappers", "reward"),
    [
        ([], -10),
        ([reward_chips], -200),
        ([reward_stack_share], -0.5),
        ([reward_all_in_ev], EXPECTED / 20),
        ([reward_all_in_ev, reward_chips], EXPECTED),
        ([reward_stack_share, reward_all_in_ev], EXPECTED / 400),
    ],
)
def test_each_reward_of_a_lost_all_in(kind, wrappers, reward):
    env = make(kind)
    for wrap in wrappers:
        env = wrap(env)
    player = Player(kind, pickle.loads(pickle.dumps(env)), options=COOLER)
    assert player.step(8).finish().total == pytest.approx(reward)


@each_kind
@pytest.mark.parametrize(
    ("hole", "stacks", "reward"),
    [
        (["AsAh", "KdKc", "QdQc"], [15, 10, 10], 1),
        (["QdQc", "KdKc", "AsAh"], [10, 10, 10], -0.5),
        (["AsAh", "KdKc", "QdQc"], [10, 10, 100], 0),  # It is cut off with two players left.
    ],
)
def test_winning_the_match(kind, hole, stacks, reward):
    env = reward_match_win(make(kind, num_players=3, episode="match", max_hands=1))
    options = {"button": 0, "hole": hole, "board": "2c7d9hJs3s", "stacks": stacks}
    assert Player(kind, env, options=options).finish().total == reward


def play_tables(wrap, **settings):
    tables = wrap(Tables(64, num_players=3, stack=[100, 200, 400], **settings))
    tables.reset(seed=0)
    return np.array([tables.step(tables.sample_actions()).rewards.copy() for _ in range(150)])


def test_tables_take_each_reward():
    plain = play_tables(lambda tables: tables)
    assert np.allclose(play_tables(reward_chips), plain * 20)
    assert np.allclose(play_tables(reward_stack_share), plain * 20 / [100, 200, 400])
    expected = play_tables(lambda tables: reward_all_in_ev(tables, 30))
    assert np.allclose(expected.sum(axis=2), 0)
    assert expected.std() < 0.8 * plain.std()
    assert np.abs((expected - plain).mean(axis=(0, 1))).max() < 4 * (expected - plain).std() / 9600**0.5
    assert set(np.unique(play_tables(reward_match_win, episode="match"))) == {-0.5, 0, 1}


@pytest.mark.parametrize(
    ("settings", "first", "second", "message"),
    [
        ({}, reward_chips, reward_stack_share, "reward_stack_share contradicts reward_chips"),
        ({}, lambda env: env, reward_match_win, "needs episode='match'"),
        ({"episode": "match"}, reward_match_win, reward_all_in_ev, "contradicts"),
        ({}, reward_chips, lambda env: reward_all_in_ev(env, 0), "samples must be"),
    ],
)
def test_rewards_that_do_not_fit_are_refused(settings, first, second, message):
    env = first(make("aec", **settings))
    before = env.reward_rule
    with pytest.raises(InputError, match=message):
        second(env)
    assert env.reward_rule == before


def test_another_packages_environment_is_refused():
    with pytest.raises(InputError, match="not one of this package's"):
        reward_chips(gymnasium.make("CartPole-v1"))
