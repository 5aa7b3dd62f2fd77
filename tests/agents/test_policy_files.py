import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from gymnasium import spaces

from holdem_env import Hand, InputError, Rules, Tables, Views
from holdem_env.agents import Network, load
from holdem_env.agents.turns import ask
from holdem_env.encoding import Actions, get_encoder
from tests.encoding.spots import played, random_spots

SAMPLE = Path(__file__).parents[1] / "samples" / "policy-v1.safetensors"


class Pot:
    name, version, space = "pot", 2, spaces.Box(0, 2000, (1,), np.float32)

    def encode(self, views):
        return views.pot[:, None]


def network(observation="vector", actions=None, **options):
    rng, inputs = np.random.default_rng(0), int(np.prod(get_encoder(observation).space.shape))
    shapes = [(4, inputs), ((actions or Actions()).count, 4)]
    layers = [(rng.normal(0, 0.3, shape), rng.normal(0, 0.3, shape[0])) for shape in shapes]
    return Network(layers, observation=observation, actions=actions, **options)


def altered(path, tensors=None, **metadata):
    own_tensors, text = network().file_contents()
    text |= {key: json.dumps(value) for key, value in metadata.items()}
    safetensors.numpy.save_file(own_tensors | (tensors or {}), path, text)
    return path


def test_the_sample_opens():
    # Its one hidden unit is on for a pair, and moves the logit of all-in from 0 to log 6.
    agent = load(SAMPLE)
    assert agent.strategy(Hand(hole=["7c7d", None])) == pytest.approx(
        {"fold": 1 / 9, "call": 1 / 9, "raise 60": 1 / 9, "raise 1000": 6 / 9}
    )
    assert agent.strategy(Hand(hole=["7c8d", None]))["raise 1000"] == pytest.approx(1 / 4)


def test_the_sample_with_towers_plays_each_street_as_it_did():
    agent, passive = load(SAMPLE.with_name("policy-towers-v1.safetensors")), []
    hand = Hand(Rules(variant="limit"), hole=["AsKd", "7h6h"], board="Kh8h2c5dQs")
    for move in ["call", *["check"] * 6]:
        passive.append(agent.strategy(hand)[move])
        hand.play(move)
    assert passive == pytest.approx([0.3100, 0.3794, 0.5752, 0.6349, 0.5191, 0.3791, 0.5121], abs=1e-3)


@pytest.mark.parametrize(
    ("activation", "function"), [("relu", lambda x: np.maximum(x, 0)), ("tanh", np.tanh)]
)
def test_it_is_a_softmax_over_the_legal_actions(activation, function):
    agent = network(activation=activation)
    views = Views.of([hand for hand in random_spots() if not hand.is_over and not hand.at_showdown] * 2)
    (first, first_bias), (last, last_bias) = agent.layers
    logits = function(agent.encoder.encode(views) @ first.T + first_bias) @ last.T + last_bias
    weights = np.exp(logits) * agent.actions.masks(views)
    assert len(views) > 1024
    assert np.allclose(
        ask(agent, views).probabilities, weights / weights.sum(axis=1, keepdims=True), atol=1e-5
    )


@pytest.mark.parametrize(
    ("observation", "actions"),
    [
        ("vector", Actions("menu", ["min", 0.33, 4])),
        ("planes", Actions("push-fold")),
        ("tokens", Actions("exact", max_chips=80)),
        ("strength", Actions("menu", [])),
    ],
)
def test_a_saved_policy_plays_the_same(tmp_path, observation, actions):
    agent, hand = network(observation, actions, activation="tanh"), played(["call", "check"])
    agent.save(tmp_path / "policy.safetensors")
    for again in (
        load(tmp_path),
        load(str(tmp_path / "policy.safetensors")),
        pickle.loads(pickle.dumps(agent)),
    ):
        assert again.strategy(hand) == agent.strategy(hand)


def test_a_policy_for_your_own_encoder_needs_it(tmp_path):
    agent, path = network(Pot()), tmp_path / "own.safetensors"
    agent.save(path)
    assert load(path, observation=Pot()).strategy(Hand()) == agent.strategy(Hand())
    with pytest.raises(InputError, match=r"version 2 of the encoding 'pot'.*observation=encoder"):
        load(path)
    with pytest.raises(InputError, match="'pot', not on version 1 of 'vector'"):
        load(path, observation="vector")


def test_it_shows_its_cards_unless_it_was_trained_to_choose():
    hand = played(["all-in", "call"], Rules(showdown="choose"))
    assert network().strategy(hand) == {"show": 1}
    assert set(network(trained_for={"mucks": True}).strategy(hand)) == {"muck", "show"}


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_it_can_be_asked_at_a_forced_step():
    tables = Tables(2, stack=10)
    tables.reset(seed=0)
    assert ask(network(), tables.views()).probabilities[:, 1].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (Rules(), []),
        (Rules(num_players=6), ["2 players, not 6"]),
        (Rules(stack=100), ["40 to 60 big blinds, not 5"]),
    ],
)
def test_it_warns_once_outside_its_training(rules, said):
    agent = network(trained_for={"players": [2, 2], "stack_bb": [40, 60]})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            agent.strategy(Hand(rules))
    assert all(words in str(warning.message) for words, warning in zip(said, caught, strict=True))


def test_a_file_that_is_cut_off_anywhere(tmp_path):
    content = SAMPLE.read_bytes()
    for size in [*range(0, len(content), 97), len(content) - 1]:
        (tmp_path / "cut").write_bytes(content[:size])
        with pytest.raises(InputError, match="cut off"):
            load(tmp_path / "cut")


def test_a_pickle_is_never_opened(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "opened",)

    (tmp_path / "model.pt").write_bytes(pickle.dumps(Touches()))
    with pytest.raises(InputError, match="never opened"):
        load(tmp_path / "model.pt")
    assert not (tmp_path / "opened").exists()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"format_version": 2}, "format version 2.*Upgrade"),
        ({"format": "other"}, "no policy of this package"),
        ({"encoding": {"name": "vector", "version": 9}}, "version 9 of the encoding 'vector'"),
        ({"encoding": {"name": "planes", "version": 1}}, "676 numbers of 'planes'"),
        ({"architecture": {"kind": "lstm"}}, "Unknown architecture 'lstm'"),
        ({"architecture": {"kind": "mlp", "layers": 10**9, "activation": "relu"}}, "damaged"),
        ({"architecture": {"kind": "mlp", "layers": 2, "activation": "gelu"}}, "Unknown activation 'gelu'"),
        ({"menu": {"kind": "push-fold", "max_chips": 1000}}, "to 2 actions"),
        ({"menu": {"kind": "exact", "max_chips": -2}}, "max_chips"),
        ({"menu": []}, "damaged"),
        ({"trained_for": {"players": "two"}}, "players"),
        ({"tensors": {"layers.1.bias": np.full(9, np.nan, np.float32)}}, "NaN"),
    ],
)
def test_a_file_that_cannot_be_used(tmp_path, changes, reason):
    with pytest.raises(InputError, match=reason) as error:
        load(altered(tmp_path / "odd.safetensors", **changes))
    assert "odd.safetensors" in str(error.value)


@pytest.mark.parametrize("kind", ["bfloat16", "float16", "float64"])
def test_weights_of_another_precision_are_read(tmp_path, kind):
    import torch
    from safetensors.torch import save_file

    arrays, metadata = network().file_contents()
    tensors = {name: torch.tensor(array).to(getattr(torch, kind)) for name, array in arrays.items()}
    save_file(tensors, tmp_path / "policy.safetensors", metadata)
    read = load(tmp_path).file_contents()[0]
    assert all((read[name] == tensor.float().numpy()).all() for name, tensor in tensors.items())

    save_file({name: t.to(torch.float8_e5m2) for name, t in tensors.items()}, tmp_path / "small", metadata)
    with pytest.raises(InputError, match=r"of the type F8_E5M2\. Save them as float32"):
        load(tmp_path / "small")


def test_a_network_takes_its_actions_by_name():
    layers = [(np.zeros((2, 320)), np.log([1, 3]))]
    strategy = Network(layers, actions="push-fold").strategy(Hand())
    assert strategy == pytest.approx({"fold": 0.25, "raise 1000": 0.75})
    with pytest.raises(InputError, match="Did you mean 'push-fold'"):
        Network(layers, actions="pushfold")
    with pytest.raises(InputError, match="actions"):
        Network(layers, actions=2)


def test_a_folder_without_a_policy(tmp_path):
    with pytest.raises(InputError, match=r"holds no policy\.safetensors"):
        load(tmp_path)


@pytest.mark.parametrize("wrong", [dict(layers=None), dict(layers=[np.zeros((9, 320))]), dict(trained_for=6)])
def test_a_network_names_an_argument_of_the_wrong_type(wrong):
    [name] = wrong
    with pytest.raises(InputError, match=f"{name} must"):
        Network(**{"layers": network().layers} | wrong)


@pytest.mark.parametrize("path", [None, 987, ""])
def test_a_path_must_name_a_file(path):
    for use in (network().save, Network.load):
        with pytest.raises(InputError, match=f"path must name a file, .* not {path!r}"):
            use(path)


@pytest.mark.parametrize("observations", [None, "AsKd", np.zeros(320), np.zeros((2, 5))])
def test_logits_are_for_a_batch(observations):
    with pytest.raises(InputError, match="a batch of observations of 320 numbers"):
        network().logits(observations)


def test_what_a_network_was_trained_for_may_be_numpy_numbers(tmp_path):
    network(trained_for={"players": np.array([2, 6]), "stack_bb": (np.int64(20), 100)}).save(tmp_path / "a")
    assert Network.load(tmp_path / "a").trained_for == {"players": [2, 6], "stack_bb": [20, 100]}
    with pytest.raises(InputError, match="cannot hold"):
        network(trained_for={"note": object()}).save(tmp_path / "a")
