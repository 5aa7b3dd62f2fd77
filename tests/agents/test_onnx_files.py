import copy
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import pytest
import torch
from torch import nn

from holdem_env import Hand, InputError, Rules, Views, agents
from holdem_env.evaluation import evaluate, exact_exploitability
from tests.agents.networks import Convolutional, Recurrent, Transformer, turns

SAMPLE = Path(__file__).parents[1] / "samples" / "model-v1.onnx"


def network(inputs=320, outputs=9, **keywords):
    rng = np.random.default_rng(0)
    layers = [
        (rng.normal(size=(4, inputs)) / 9, np.ones(4)),
        (rng.normal(size=(outputs, 4)), np.zeros(outputs)),
    ]
    return agents.Network(layers, **keywords)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    network().save(path := tmp_path_factory.mktemp("onnx") / "model.onnx")
    return path


def _change_nothing(graph):
    pass


def _scale_a_layer(graph):
    next(each for node in graph.node for each in node.attribute if each.name == "alpha").f = 2


def _swap_the_relu(graph):
    next(node for node in graph.node if node.op_type == "Relu").op_type = "Tanh"


def _drop_the_relu(graph):
    next(node for node in graph.node if node.op_type == "Relu").op_type = "Identity"


def _drop_a_bias(graph):
    next(node for node in graph.node if node.op_type == "Gemm").input.pop()


def _round_the_input(graph):
    graph.node.insert(0, onnx.helper.make_node("Cast", ["observation"], ["whole"], to=onnx.TensorProto.INT32))
    graph.node[1].input[0] = "whole"


@pytest.mark.parametrize(
    "change",
    [_change_nothing, _scale_a_layer, _swap_the_relu, _drop_the_relu, _drop_a_bias, _round_the_input],
)
def test_only_a_plain_perceptron_takes_the_kernels_of_policy_files(saved, tmp_path, change):
    model = onnx.load(saved)
    change(model.graph)
    onnx.helper.set_model_props(
        model, {p.key: p.value for p in model.metadata_props if p.key != "graph_sha256"}
    )
    onnx.save(model, tmp_path / "changed.onnx")
    agent, views = agents.load(tmp_path / "changed.onnx"), Views.of([Hand(seed=seed) for seed in range(20)])
    assert (agent._perceptron is not None) == (change is _change_nothing)
    alone = np.concatenate([agent.policy(views[row])[1] for row in range(20)])
    assert agent.policy(views)[1] == pytest.approx(alone, abs=1e-5)


def test_a_policy_file_and_its_export_give_the_same_results(saved):
    pair = network(), agents.load(saved)
    first, second = (evaluate([agent, "random"], hands=300, seed=0).agents[0] for agent in pair)
    assert (second.name, second.bb_per_100) == (str(saved), pytest.approx(first.bb_per_100, abs=0.01))
    envs = [gymnasium.make("holdem_env:Holdem-v0", opponents=agent) for agent in pair]
    for env in envs:
        env.reset(seed=0)
    for _ in range(50):
        one, other = (env.step(1) for env in envs)
        assert (one[0] == other[0]).all()
        if one[2]:
            envs = [copy.deepcopy(env) for env in envs]
            envs[0].reset(), envs[1].reset()


def test_a_file_keeps_its_game_its_menu_and_its_tables(tmp_path):
    network(outputs=3, variant="kuhn", activation="tanh").save(kuhn := tmp_path / "kuhn.ONNX")
    assert exact_exploitability(kuhn, variant="kuhn").bb_per_100 == pytest.approx(
        exact_exploitability(network(outputs=3, variant="kuhn", activation="tanh"), variant="kuhn").bb_per_100
    )
    with pytest.raises(InputError, match="trained for the variant kuhn, and cannot play no-limit"):
        evaluate([kuhn, "random"], hands=60)
    agent = agents.from_torch(nn.Linear(320, 4), bet_sizes=[3], trained_for={"players": (2, 2)})
    agent.save(tmp_path / "sizes.onnx")
    agent = agents.load((tmp_path / "sizes.onnx").rename(tmp_path / "no suffix"))
    assert list(agent.strategy(Hand())) == ["fold", "call", "raise 140", "raise 1000"]
    with pytest.warns(UserWarning, match="trained for 2 players, not 3"):
        agent.strategy(Hand(Rules(num_players=3)))
    with pytest.raises(InputError, match="does not fit a push/fold game"):
        evaluate([agent, "random"], hands=60, actions="push-fold")


def test_the_first_version_of_the_format_still_plays_and_a_copy_keeps_its_memory():
    agent, hand = agents.load(SAMPLE), Hand(Rules(variant="leduc"), hole=["Kc", "Jc"])
    assert agent.strategy(hand) == pytest.approx({"check": 0.412779, "raise 2": 0.587221}, abs=1e-5)
    hand.play("check"), hand.play("raise 2")
    for each in (pickle.loads(pickle.dumps(agent)), agent):
        assert each.strategy(hand) == pytest.approx(
            {"fold": 0.253653, "call": 0.228094, "raise 4": 0.518254}, abs=1e-5
        )


WITHOUT_TORCH = """
import json, sys
sys.modules.update(dict.fromkeys(["torch", "onnx", "stable_baselines3"]))  # Importing them now fails.
from holdem_env.evaluation import evaluate
print(json.dumps([each.bb_per_100 for each in evaluate(sys.argv[1:], hands=180, seed=0).agents]))
"""


def test_files_are_evaluated_without_torch(tmp_path):
    torch.manual_seed(0)
    modules = {"planes": Convolutional(), "tokens": Transformer(), "vector": Recurrent()}
    originals = [agents.from_torch(module, observation=name) for name, module in modules.items()]
    paths = [tmp_path / f"{name}.onnx" for name in modules]
    for agent, path in zip(originals, paths, strict=True):
        agent.save(path)
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_TORCH, *paths])
    expected = [each.bb_per_100 for each in evaluate(originals, hands=180, seed=0).agents]
    assert json.loads(printed) == pytest.approx(expected, abs=0.05)


def relabelled(saved, path, **changes):
    """A copy whose metadata has other values, and lacks those that are None."""
    model = onnx.load(saved)
    metadata = {entry.key: entry.value for entry in model.metadata_props} | changes
    onnx.helper.set_model_props(model, {key: text for key, text in metadata.items() if text is not None})
    onnx.save(model, path)
    return path


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": None}, "does not say which encoding, menu and game"),
        ({"format_version": "2"}, "format version 2, and this release reads up to version 1"),
        ({"menu": None}, "incomplete or damaged"),
        ({"menu": "[1"}, "incomplete or damaged"),
        ({"encoding": '"vector"'}, "incomplete or damaged"),
        ({"encoding": '{"name": "vector", "version": 7}'}, "version 7 of the encoding 'vector'"),
        ({"encoding": '{"name": "planes", "version": 1}'}, "observations of the shape (3, 13, 4, 13)"),
        ({"menu": '{"kind": "menu", "bet_sizes": [1], "max_chips": 9}'}, "but it gives (3, 9)"),
        ({"variant": '"omaha\\u001b"'}, r"Unknown variant 'omaha\x1b'"),
        ({"output": '"actions"'}, "is for continuous actions"),
    ],
)
def test_wrong_metadata_is_refused(saved, tmp_path, changes, message):
    with pytest.raises(InputError, match=f"Cannot use the ONNX file.*{re.escape(message)}"):
        agents.load(relabelled(saved, tmp_path / "other.onnx", **changes))


def test_a_file_may_have_more_metadata_and_no_checksum(saved, tmp_path):
    for changes in ({"author": "someone"}, {"graph_sha256": None}):
        agent = agents.load(relabelled(saved, tmp_path / "other.onnx", **changes))
        views, _ = next(turns())
        assert agent.policy(views)[1] == pytest.approx(network().policy(views)[1], abs=1e-5)


def test_a_damaged_file_is_refused_in_one_message(saved, tmp_path, capfd):
    whole, path = saved.read_bytes(), tmp_path / "damaged.onnx"
    for content in (b"", whole[:5], whole[:3000], b"<html>Not found</html>", pickle.dumps([1])):
        path.write_bytes(content)
        with pytest.raises(InputError, match="cut off, damaged, no ONNX model"):
            agents.load(path)
    path.write_bytes(whole[:3000] + bytes([whole[3000] ^ 1]) + whole[3001:])
    with pytest.raises(InputError, match="Its network is damaged"):
        agents.load(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("location", ["weights.bin", "../{name}/weights.bin", "{folder}/weights.bin"])
def test_weights_in_another_file_are_never_read(saved, tmp_path, monkeypatch, location):
    monkeypatch.chdir(tmp_path)
    model = onnx.load(relabelled(saved, "plain.onnx", graph_sha256=None))
    onnx.save(model, "split.onnx", save_as_external_data=True, location="weights.bin")
    for entry in (entry for tensor in model.graph.initializer for entry in tensor.external_data):
        if entry.key == "location":
            entry.value = location.format(name=tmp_path.name, folder=tmp_path)
    Path("split.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match="as external data"):
        agents.load("split.onnx")


def test_a_missing_extra_is_named(saved, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for attempt in (lambda: agents.load(saved), lambda: network().save(tmp_path / "new.onnx")):
        with pytest.raises(InputError, match=re.escape('pip install ".[onnx]"')):
            attempt()
