import importlib
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import holdem_env
from holdem_env import InputError, agents
from tests.envs.interfaces import moves

MaskablePPO = pytest.importorskip("sb3_contrib").MaskablePPO
vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
HoldemVecEnv = holdem_env.wrappers.sb3.HoldemVecEnv


def test_the_other_wrappers_load_no_torch():
    code = "import sys, holdem_env; holdem_env.wrappers.reward_chips; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_hands_end_is_a_termination_and_the_next_starts_at_once():
    venv = vec_env.VecMonitor(HoldemVecEnv(2, "always-call"))
    venv.set_options({"button": 0})
    venv.reset()
    observations, rewards, dones, infos = venv.step(np.array([0, 1]))
    assert (rewards.tolist(), dones.tolist()) == ([-0.5, 0], [True, False])
    assert (infos[0]["TimeLimit.truncated"], infos[0]["episode"]["r"]) == (False, -0.5)
    assert ["terminal_observation" in info for info in infos] == [True, False]
    assert (infos[0]["terminal_observation"] != observations[0]).any()
    assert (np.stack([info["action_mask"] for info in infos]) == venv.env_method("action_masks")).all()


def test_indices_pick_tables():
    venv = HoldemVecEnv(3, "always-call")
    venv.env_method("set_opponents", "all-in", indices=[2])
    venv.set_options([{"button": 1}, {"button": 0}, {"button": 1}])
    venv.reset()
    assert [moves(hand) for hand in venv.get_attr("hand")] == [["call"], [], ["raise 1000"]]
    assert venv.env_method("action_masks", indices=2).tolist() == [[1, 1, 0, 0, 0, 0, 0, 0, 0]]
    assert not venv.has_attr("unheard_of")
    with pytest.raises(InputError, match="shared by all 3 tables"):
        venv.set_attr("render_mode", "ansi", indices=[0])


def test_maskable_ppo_learns_to_raise_an_opponent_who_always_folds():
    venv = HoldemVecEnv(128, "always-fold", actions="push-fold", on_illegal="error")
    model = MaskablePPO("MlpPolicy", venv, n_steps=4, batch_size=256, learning_rate=3e-3, seed=0).learn(3000)
    learner = agents.from_sb3(model)
    assert learner.strategy(holdem_env.Hand(seed=0))["raise 1000"] > 0.9
    venv.set_opponents(learner)
    venv.set_options({"button": 1})
    venv.reset()
    assert np.mean([moves(hand) == ["raise 1000"] for hand in venv.get_attr("hand")]) > 0.8


def test_from_sb3_finds_the_menu_within_the_librarys_own_wrappers():
    env = gymnasium.make("holdem_env:Holdem-v0", bet_sizes=[1, 2, 3, 4, 5, 6])  # As wide as the default.
    strategy = agents.from_sb3(MaskablePPO("MlpPolicy", env)).strategy(holdem_env.Hand(seed=0))
    assert list(strategy) == ["fold", "call", *(f"raise {to}" for to in (*range(60, 261, 40), 1000))]


def test_from_sb3_scales_observations_as_in_training():
    venv = vec_env.VecNormalize(HoldemVecEnv(16, "always-call"))
    model = MaskablePPO("MlpPolicy", venv, seed=0)
    tensor, masks = model.policy.obs_to_tensor(venv.reset())[0], venv.action_masks()
    expected = model.policy.get_distribution(tensor, masks).distribution.probs.detach().numpy()
    views = holdem_env.Views.of(venv.get_attr("hand"))
    for agent in (agents.from_sb3(model), pickle.loads(pickle.dumps(agents.from_sb3(model)))):
        assert agent.policy(views)[1] == pytest.approx(expected, abs=1e-6)


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3.common.vec_env", None)
    monkeypatch.delitem(sys.modules, "holdem_env.wrappers.sb3")
    with pytest.raises(ImportError, match=r"pip install .\.\[train\]"):
        importlib.import_module("holdem_env.wrappers.sb3")


def test_what_video_recorders_and_wrappers_ask_before_a_reset():
    venv = HoldemVecEnv(2, render_mode="rgb_array")
    assert venv.metadata["render_fps"] > 0
    assert [venv.has_attr(name) for name in ("hand", "action_masks", "lives")] == [True, True, False]
