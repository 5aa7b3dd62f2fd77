import sys
from pathlib import Path

import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from holdem_env import Hand, Rules, agents
from holdem_env.agents.own_module import ModuleNetwork
from holdem_env.wrappers.sb3 import HoldemVecEnv
from training.tokens_transformer import TokensPolicy

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    torch.manual_seed(0)


def assert_exported(result, agent, variant="no-limit"):
    assert result[0] == 0, result
    hand = Hand(Rules(variant=variant), seed=0)
    assert agents.load("out.onnx").strategy(hand) == pytest.approx(agent.strategy(hand), abs=1e-5)


def test_a_run_is_exported_with_or_without_a_module_of_its_own(holdem):
    run = ROOT / "tests" / "samples" / "run-v1"
    assert_exported(holdem("export", run, "out.onnx"), agents.load(run))
    Path("run").mkdir()
    (agent := ModuleNetwork(TokensPolicy(), observation="tokens", variant="leduc")).save(
        "run/policy.safetensors"
    )
    assert "--module my_file.py:MyPolicy" in holdem("export", "run", "out.onnx")[2]
    module = f"{ROOT}/training/tokens_transformer.py:TokensPolicy"
    assert_exported(holdem("export", "run", "out.onnx", "--module", module), agent, "leduc")


def test_a_module_in_a_file_is_exported_with_its_settings(holdem):
    Path("nets.py").write_text(
        "import torch\ndef make(seed):\n    torch.manual_seed(seed)\n    return torch.nn.Linear(320, 4)"
    )
    result = holdem("export", "nets.py:make(3)", "out.onnx", "--bet-sizes", "2")
    torch.manual_seed(3)
    assert_exported(result, agents.from_torch(torch.nn.Linear(320, 4), bet_sizes=[2]))


def test_a_zip_is_unpickled_only_when_the_user_says_so(holdem):
    venv = VecNormalize(HoldemVecEnv(4, observation="strength"))
    model = PPO("MlpPolicy", venv, n_steps=16, policy_kwargs={"net_arch": [8]}, seed=0)
    venv.reset()
    model.save("model.zip"), venv.save("scaling.pkl")
    assert "name its algorithm: --unpickle-as PPO" in holdem("export", "model.zip", "out.onnx")[2]
    assert (
        "Cannot open 'model.zip' as DQN"
        in holdem("export", "model.zip", "out.onnx", "--unpickle-as", "DQN")[2]
    )
    result = holdem("export", "model.zip", "out.onnx", "--unpickle-as", "PPO", "--normalizer", "scaling.pkl")
    assert_exported(result, agents.from_sb3(model))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("random out.onnx", "holds no network"),
        ("heads-up-v1 out.pt", "must end in .onnx"),
        ("heads-up-v1 missing/out.onnx", "its folder is missing"),
        ("heads-up-v1 out.onnx --observation planes", "Leave out --observation"),
        ("heads-up-v1 out.onnx --normalizer x.pkl", "Give --unpickle-as too"),
        ("model.zip out.onnx --unpickle-as ppo", "Unknown algorithm 'ppo'"),
    ],
)
def test_what_cannot_be_exported_is_refused(holdem, tmp_path, arguments, message):
    status, _, errors = holdem("export", *arguments.split())
    assert (status, message in errors, list(tmp_path.iterdir())) == (2, True, [])
