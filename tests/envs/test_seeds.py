import warnings

import gymnasium
import numpy as np
import pytest
from pettingzoo.utils.wrappers import MultiEpisodeEnv

import holdem_env


def play_out(env):
    for _ in env.agent_iter():
        _, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else 1)


def test_a_button_that_reseeding_freezes_is_warned_of_once():
    env = MultiEpisodeEnv(holdem_env.env(), 20)
    env.reset(seed=1)
    with pytest.warns(UserWarning, match="same button") as caught:
        play_out(env)
    assert len(caught) == 1


def test_a_gymnasium_loop_that_reseeds_is_warned_at_its_own_line():
    env = gymnasium.make("Holdem-v0").unwrapped
    with pytest.warns(UserWarning, match="same button") as caught:
        [env.reset(seed=seed) for seed in range(10)]
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("settings", "resets"),
    [
        ({}, lambda n: {"seed": n if n % 2 else None}),
        ({}, lambda n: {"seed": 7}),
        ({}, lambda n: {"seed": n, "options": {"button": n % 2}}),
        ({"episode": "match"}, lambda n: {"seed": n}),
    ],
)
def test_no_warning_where_the_button_moves_or_one_hand_is_replayed(settings, resets):
    env = holdem_env.env(**settings)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for number in range(20):
            env.reset(**resets(number))
    assert not caught


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 4)])
def test_np_random_seed_replays_an_unseeded_episode(make):
    env = make("Holdem-v0")
    first, _ = env.reset()
    env.reset()
    np.testing.assert_array_equal(env.reset(seed=env.np_random_seed)[0], first)


def test_none_in_a_list_of_seeds_lets_that_table_go_on():
    listed, plain = (gymnasium.make_vec("Holdem-v0", 2, opponents="always-call") for _ in range(2))
    first, _ = listed.reset(seed=[1, 2])
    plain.reset(seed=[1, 2])
    observations, _ = listed.reset(seed=[1, None])
    np.testing.assert_array_equal(observations[0], first[0])
    np.testing.assert_array_equal(observations[1], plain.reset()[0][1])


@pytest.mark.parametrize(
    ("version", "mode", "count"),
    [("1.3.0", "SameStep", 1), ("1.3.0", "NextStep", 0), ("1.10.0", "SameStep", 0)],
)
def test_same_step_is_warned_of_where_gymnasium_miscounts_it(monkeypatch, version, mode, count):
    monkeypatch.setattr(gymnasium, "__version__", version)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        gymnasium.make_vec("Holdem-v0", 2, autoreset_mode=mode)
    assert sum("RecordEpisodeStatistics" in str(warning.message) for warning in caught) == count
