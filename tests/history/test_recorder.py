"""The recorder, on every kind of environment."""

import pickle

import gymnasium
import numpy as np
import pytest

import holdem_env
from holdem_env import InputError, Tables
from holdem_env.history import replay
from holdem_env.wrappers import record_hands
from tests.history.hands import in_file_order


def play_tables(tables):
    tables.reset(seed=0)
    for _ in range(20):
        tables.step(tables.sample_actions())


def play_aec(env):
    for seed in range(3):
        env.reset(seed=seed)
        for _ in env.agent_iter():
            _, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else 1)


def play_parallel(env):
    for seed in range(3):
        env.reset(seed=seed)
        while env.agents:
            env.step(dict.fromkeys(env.agents, 1))


def play_single(env):
    for seed in range(3):
        env.reset(seed=seed)
        while not env.step(1)[2]:
            pass


def play_batch(envs):
    envs.reset()
    for _ in range(12):
        envs.step(np.ones(envs.num_envs, np.int64))


def sb3_batch():
    return pytest.importorskip("holdem_env.wrappers.sb3", exc_type=ImportError).HoldemVecEnv(
        2, opponents="always-call"
    )


@pytest.mark.parametrize(
    ("make", "play"),
    [
        (lambda: Tables(3, num_players=4, episode="match"), play_tables),
        (lambda: holdem_env.env(num_players=3), play_aec),
        (lambda: holdem_env.parallel_env(), play_parallel),
        (lambda: gymnasium.make("holdem_env:Holdem-v0", opponents="always-call"), play_single),
        (lambda: gymnasium.make_vec("holdem_env:Holdem-v0", num_envs=2, opponents="always-call"), play_batch),
        (sb3_batch, play_batch),
    ],
    ids=["tables", "aec", "parallel", "single", "vector", "sb3"],
)
def test_every_hand_is_recorded(make, play, tmp_path):
    env, hands = record_hands(make(), tmp_path / "a.phhs"), []
    env.unwrapped.on_hand_over(hands.append)
    play(env)
    assert len(hands) >= 3
    for hand, result in zip(hands, replay(tmp_path / "a.phhs"), strict=True):
        seats = in_file_order(hand, list(range(hand.rules.num_players)))
        payoffs = [hand.payoffs[seat] for seat in seats if hand.starting_stacks[seat]]
        assert (result.status, result.payoffs) == ("ok", payoffs)


def test_a_sample_from_one_seats_view_goes_on_after_pickling(tmp_path):
    tables = record_hands(Tables(1), tmp_path / "a.phhs", seat=0, players=["me", "you"], every=3)
    tables.reset(seed=0)
    for _ in range(7):
        tables = pickle.loads(pickle.dumps(tables))
        tables.step([0])
    results = list(replay(tmp_path / "a.phhs"))
    assert len(results) == 3
    for result in results:
        assert [cards == "????" for cards in result.hand.hole] == [name == "you" for name in result.players]


@pytest.mark.parametrize("details", [dict(seat=2), dict(players=["one"]), dict(every=0), dict(evry=2)])
def test_bad_details_are_refused_before_anything_is_recorded(details, tmp_path):
    with pytest.raises(InputError):
        record_hands(Tables(1), tmp_path / "a.phhs", **details)
    assert not list(tmp_path.iterdir())


def test_another_packages_environment_is_refused(tmp_path):
    with pytest.raises(InputError, match="not an environment of this package"):
        record_hands(gymnasium.make("CartPole-v1"), tmp_path / "a.phhs")
