"""Environments in the libraries' worker processes."""

import multiprocessing

import gymnasium
import numpy as np
import pytest

METHODS = [method for method in ("fork", "spawn") if method in multiprocessing.get_all_start_methods()]


@pytest.fixture
def copies():
    """Makers that give each worker a copy of one environment, which must not bring its deals along."""
    env = gymnasium.make("holdem_env:Holdem-v0", num_players=6, opponents="always-call")
    return [lambda: env] * 2


@pytest.mark.parametrize("method", METHODS)
def test_async_vector_env_deals_differently_in_each_worker(method, copies):
    envs = gymnasium.vector.AsyncVectorEnv(copies, context=method)
    try:
        for seed in (None, 0):
            envs.reset(seed=seed)
            one, other = envs.get_attr("hand")
            assert one.hole != other.hole
        assert any(envs.step(np.ones(2, int))[2].all() for _ in range(4))
    finally:
        envs.close()


@pytest.mark.parametrize(  # A spawned worker takes seconds to import PyTorch.
    "method", [pytest.param(each, marks=pytest.mark.long if each == "spawn" else ()) for each in METHODS]
)
def test_subproc_vec_env_deals_differently_in_each_worker(method, copies):
    envs = pytest.importorskip("stable_baselines3.common.vec_env").SubprocVecEnv(copies, method)
    try:
        for _ in range(2):
            envs.reset()
            one, other = envs.get_attr("hand")
            assert one.hole != other.hole
            envs.seed(0)
        assert np.stack(envs.env_method("action_masks")).shape == (2, 9)
        assert any(envs.step(np.ones(2, int))[2].all() for _ in range(4))
    finally:
        envs.close()
