import re

import numpy as np
import pytest
import torch
from torch import nn

from holdem_env import InputError, Tables, agents
from holdem_env.evaluation import evaluate, exact_exploitability
from holdem_env.learning import train
from holdem_env.learning.policies import Policies

KUHN = {"variant": "kuhn", "observation": "planes"}


def small(channels=2, actions=3):
    torch.manual_seed(0)
    layers = nn.Conv2d(13, channels, 1), nn.BatchNorm2d(channels), nn.Dropout(), nn.Flatten()
    return nn.Sequential(*layers, nn.Linear(channels * 52, actions))


def weights(module):
    return torch.cat([part.ravel() for part in module.parameters()]).detach()


@pytest.mark.parametrize(("method", "decisions"), [("hands", 512), ("ranges", 4 * 8 * 12)])
def test_a_module_trains_resumes_and_plays(tiny, tmp_path, monkeypatch, method, decisions):
    recipe, module = tiny(learner={"method": method}, game=KUHN, decisions=decisions), small()
    train(recipe, tmp_path / "unbroken", module=module)
    agent = agents.load(tmp_path / "unbroken", module=module)
    assert torch.equal(weights(module), weights(small()))
    assert not torch.equal(weights(agent.module), weights(module))

    def fail_late(self, number, add=Policies.add_to_average):
        add(self, number) if number < (2 if method == "hands" else 16) else 1 / 0

    with monkeypatch.context() as patch:
        patch.setattr(Policies, "add_to_average", fail_late)
        with pytest.raises(ZeroDivisionError):
            train(recipe, tmp_path / "broken", module=module)
    for other, message in ((None, "Resume it from Python"), (small(3), "not the one that was trained")):
        with pytest.raises(InputError, match=message):
            train(recipe, tmp_path / "broken", resume=True, module=other)
    train(recipe, tmp_path / "broken", resume=True, module=module)
    assert torch.equal(weights(agents.load(tmp_path / "broken", module=module).module), weights(agent.module))

    tables = Tables(8, **KUHN)
    turn = tables.reset(seed=0)
    logits = agent.module(torch.tensor(turn.observation)).masked_fill(
        torch.tensor(turn.action_mask) == 0, -torch.inf
    )
    assert np.allclose(agent.policy(tables.views())[1], logits.softmax(1), atol=1e-6)
    assert 0 < exact_exploitability(agent, variant="kuhn").bb_per_100 < 100
    assert evaluate([agent, "random"], hands=1000, seed=0, variant="kuhn").agents[0].ci95 > 0


def test_a_policy_file_and_a_module_must_belong_together(tiny, tmp_path):
    recipe = tiny(game=KUHN, decisions=1)
    own, plain = train(recipe, tmp_path / "own", module=small()), train(recipe, tmp_path / "plain")
    for path, module, message in [
        (own.folder, None, "your own module 'Sequential', but no code"),
        (own.policy, small(3), "'0.bias' is (3,) in it, and (2,) in the saved one"),
        (plain.folder, small(), "Leave out module"),
        ("random", small(), "Leave out module"),
    ]:
        with pytest.raises(InputError, match=re.escape(message)):
            agents.load(path, module=module)
    with pytest.raises(InputError, match="started without a module"):
        train(recipe, plain.folder, resume=True, module=small())


@pytest.mark.parametrize(
    ("module", "changes", "message"),
    [
        (small(actions=5), {}, "logits of the shape (1, 3), but it gave (1, 5)"),
        (nn.Linear(320, 3), {}, "observations of the shape (1, 13, 4, 13)"),
        (nn.Sequential(nn.Flatten(), nn.GRU(676, 3)), {}, "it gave a tuple"),
        (small().requires_grad_(False), {}, "no weights that can be trained"),
        (nn.Linear, {}, "must be a torch.nn.Module"),
        (small(), {"algorithm": "sb3"}, "Only the algorithm 'selfplay'"),
        (small(), {"learner": {"mix": [{"share": 0.5, "opponent": "past"}]}}, "cannot keep a module"),
    ],
)
def test_a_module_that_does_not_fit_is_refused_before_any_work(tiny, tmp_path, module, changes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        train(tiny(game=KUHN, **changes), tmp_path / "run", module=module)
    assert not (tmp_path / "run").exists()
