import copy
import functools
import re

import gymnasium
import numpy as np
import pytest
import torch
from torch import nn

from holdem_env import Hand, InputError, Rules, Views, agents
from holdem_env.evaluation import evaluate
from tests.agents.networks import Calls, Convolutional, Recurrent, Transformer, softmax, turns


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def both(tmp_path):
    """The agent of a module, and that of its ONNX file."""

    def make(module, encoder=None, **keywords):
        agent = agents.from_torch(module, **keywords, **({"observation": encoder} if encoder else {}))
        agent.save(tmp_path / "model.onnx")
        return agent, agents.load(tmp_path / "model.onnx", observation=encoder)

    return make


def assert_play_as(pair, logits_of, **game):
    for views, turn in turns(**game):
        expected = softmax(logits_of(torch.tensor(turn.observation), turn.action_mask), turn.action_mask)
        for agent in pair:
            assert agent.policy(views)[1] == pytest.approx(expected, abs=1e-5)


def test_a_convolutional_network_plays_in_evaluation_mode_and_is_left_as_it_was(both):
    module = Convolutional()
    before, random_state = copy.deepcopy(module).eval(), torch.get_rng_state()
    assert_play_as(
        both(module, observation="planes"), lambda planes, _: before(planes)[0], observation="planes"
    )
    assert all(part.training for part in module.modules())
    assert all(map(torch.equal, module.state_dict().values(), before.state_dict().values()))
    assert torch.equal(torch.get_rng_state(), random_state)


def test_a_transformer_that_trims_its_padding_is_exported_for_every_length_and_batch(both):
    module = Transformer().eval()
    agent, exported = both(module, observation="tokens")
    assert_play_as((agent, exported), lambda tokens, _: module(tokens), observation="tokens", num_players=6)
    hand = Hand(Rules(num_players=10, stack=10_000), seed=0)
    for _ in range(70):
        hand.play(hand.min_raise_to)
    for size in (0, 1, 1030):
        views = Views.of(hand)[np.zeros(size, int)]
        expected = np.repeat(agent.policy(Views.of(hand))[1], size, axis=0)
        assert exported.policy(views)[1] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "memory", "episode"),
    [(nn.LSTM, "episode", "hand"), (nn.LSTM, "episode", "series"), (nn.GRU, "hand", "series")],
)
def test_a_recurrent_module_has_a_state_for_each_seat_of_each_table(both, kind, memory, episode):
    module, states, recalled = Recurrent(kind), {}, 0
    pair = both(module, memory=memory)
    game = {"num_players": 3, "episode": episode} | ({"max_hands": 2} if episode == "series" else {})
    for views, turn in turns(40, 3, **game):
        over = turn.hand_over if memory == "hand" else turn.hand_over & (views.hand_number == 0)
        states, logits = {key: state for key, state in states.items() if not over[key[0]]}, []
        for key in enumerate(turn.seat.tolist()):
            recalled += key in states
            answer, _, states[key] = module(torch.tensor(turn.observation[[key[0]]]), states.get(key))
            logits.append(answer)
        for agent in pair:
            assert agent.policy(views)[1] == pytest.approx(
                softmax(torch.cat(logits), turn.action_mask), abs=1e-5
            )
    assert 40 < recalled < 110
    assert [(agent.stateful, agent.forgets_each_hand) for agent in pair] == [(True, memory == "hand")] * 2


class Sequences(Recurrent):
    """Takes whole sequences, as in training, and returns its value after its state."""

    def __init__(self, batch_first):
        super().__init__(functools.partial(nn.GRU, batch_first=batch_first))

    def forward(self, observations, hidden=None):
        outputs, hidden = self.layer(observations, hidden)
        return 10 * self.head(outputs), hidden, outputs[..., :1]


@pytest.mark.parametrize("batch_first", [False, True])
def test_a_wrapped_module_of_sequences_gets_one_turn_at_a_time(both, batch_first):
    module, plain = Sequences(batch_first), Recurrent(nn.GRU)
    plain.load_state_dict(module.state_dict())
    pair, reference = both(nn.DataParallel(module)), agents.from_torch(plain)
    for views, _ in turns(6, 5):
        expected = reference.policy(views)[1]
        for agent in pair:
            assert agent.policy(views)[1] == pytest.approx(expected, abs=1e-5)


class Cell(nn.Module):
    """Learns its first state, takes that in two parts, and is told of starts as numbers."""

    def __init__(self):
        super().__init__()
        self.cell, self.first = nn.LSTMCell(320, 9), nn.Parameter(torch.randn(2, 1, 9))

    def initial_state(self, size):
        return tuple(self.first.expand(2, size, 9))

    def forward(self, x, h, c, done):
        h, c = self.cell(x, (h, c))
        return {"value": h[:, 0], "logits": h * (2 - done[:, None]), "h": h, "c": c}


def test_a_learned_first_state_is_exported(both):
    module, hand = Cell(), Hand(seed=0)
    pair, state = both(module), module.initial_state(1)
    for turn in range(3):
        views = Views.of(hand)
        given = module(torch.tensor(pair[0].encoder.encode(views)), *state, torch.tensor([float(turn == 0)]))
        expected, state = softmax(given["logits"], pair[0].actions.masks(views)), (given["h"], given["c"])
        for agent in pair:
            assert agent.policy(views)[1] == pytest.approx(expected, abs=1e-5)
        hand.play(hand.min_raise_to), hand.play(hand.min_raise_to)


def with_mask(layer, x, mask):
    return layer(x) * mask.sum(1, keepdim=True)


MASKED = {"inputs": ["observation", "action_mask"]}


@pytest.mark.parametrize(
    ("function", "keywords"),
    [
        (lambda f, x, m: with_mask(f, x, m).masked_fill(~m, -torch.inf), MASKED),
        (lambda f, x, m: with_mask(f, x, m) - 1e9 * (1 - m), MASKED),
        (lambda f, given: with_mask(f, given["observation"], given["action_mask"]), {}),
        (lambda f, x, m: (x[:, :1], torch.distributions.Categorical(logits=with_mask(f, x, m))), MASKED),
        (lambda f, x, m: with_mask(f, x, m).softmax(1), MASKED | {"output": "probabilities"}),
    ],
)
def test_a_module_may_take_and_return_many_forms(both, function, keywords):
    module = Calls(function)
    assert_play_as(
        both(module, **keywords), lambda x, m: with_mask(module.layer, x, torch.tensor(m)), count=3
    )


def test_values_are_played_greedily_and_continuous_actions_as_they_are(both):
    values, pairs = nn.Linear(320, 9), Calls(lambda layer, x: 3 * layer(x), outputs=2)
    greedy, continuous = both(values, output="values"), both(pairs, actions="continuous")
    for views, turn in turns(3):
        x = torch.tensor(turn.observation)
        best = softmax(values(x), turn.action_mask).argmax(1)
        moves = continuous[0].actions.continuous_moves(views, pairs(x).detach().clamp(-1, 1))
        assert all((agent.policy(views)[1] == np.eye(9)[best]).all() for agent in greedy)
        assert all((agent.policy(views)[0] == moves).all() for agent in continuous)


class Cards:
    name, version, space = "cards", 1, gymnasium.spaces.Box(0, 51, (2,), np.int16)

    def encode(self, views):
        return views.hole


def test_whole_numbers_reach_an_embedding(both, tmp_path):
    module = nn.Sequential(nn.Embedding(52, 4), nn.Flatten(), nn.Linear(8, 9))
    assert_play_as(both(module, Cards()), lambda x, _: module(x.long()), count=2, observation=Cards())
    with pytest.raises(InputError, match="Pass that encoder"):
        agents.load(tmp_path / "model.onnx")
    assert evaluate([tmp_path / "model.onnx", "random"], hands=60, seed=0, observation=Cards()).hands == 60


def test_a_module_in_double_precision_stays_so(both):
    module = nn.Linear(320, 9).double()
    assert_play_as(both(module), lambda x, _: module(x.double()), count=2)
    assert module.weight.dtype == torch.float64


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_torchscript_module_is_exported(both):
    module = torch.jit.script(nn.Linear(320, 9))
    assert_play_as(both(module), lambda x, _: module(x), count=2)


def test_the_agent_follows_its_module_and_a_copy_does_not():
    module, hand = nn.Linear(320, 9), Hand(seed=0)
    agent = agents.from_torch(module)
    kept, before = copy.deepcopy(agent), agent.strategy(hand)
    nn.init.normal_(module.weight)
    assert kept.strategy(hand) == before != agent.strategy(hand)


@pytest.mark.long
def test_a_module_that_fixes_its_batch_or_cannot_be_traced_is_still_exported(both):
    fixed = nn.Sequential(Transformer(), Calls(lambda layer, x: layer(x.view(len(x), -1)), inputs=9)).eval()
    with pytest.warns(UserWarning, match="only for batches of"):
        pair = both(fixed, observation="tokens")
    assert_play_as(pair, lambda x, _: fixed(x), count=2, size=77, observation="tokens")
    untraced = nn.Sequential(nn.RMSNorm(320), Calls(lambda layer, x: layer(x).asinh()))
    assert_play_as(both(untraced), lambda x, _: untraced(x), count=2, size=77)


@pytest.mark.long
def test_an_export_that_plays_otherwise_is_not_written(tmp_path):
    agent = agents.from_torch(
        Calls(lambda layer, x: layer(x) * torch.tensor([[len(f"{n:g}")] for n in x.sum(1).tolist()]))
    )
    with pytest.raises(InputError, match=r"Cannot export 'Calls'.*no NumPy"):
        agent.save(tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())


class HidesState(Recurrent):
    def forward(self, x, carried=None):
        return super().forward(x, carried)


class Unnamed(nn.Linear):
    def forward(self, x, extra):
        return super().forward(x)


STATE = {"inputs": ["observation", "state"]}


@pytest.mark.parametrize(
    ("module", "keywords", "message"),
    [
        (nn.Linear, {}, "takes a torch.nn.Module"),
        (nn.Linear(320, 5), {}, "the shape (24, 9), and gave (24, 5)"),
        (nn.Linear(320, 9), {"variant": "leduc"}, "the shape (24, 3), and gave (24, 9)"),
        (
            nn.Linear(320, 9),
            {"observation": "planes"},
            "observations of the shape (24, 13, 4, 13), it raised",
        ),
        (nn.Linear(320, 9), {"output": "actions"}, "is for continuous actions"),
        (nn.Linear(320, 9), {"memory": "series"}, "Choose from: episode, hand"),
        (nn.Linear(320, 9), {"initial_state": torch.zeros(1, 4)}, "a function of the batch's size"),
        (HidesState(), {}, "Its forward takes 'carried'"),
        (Unnamed(320, 9), {}, "Its forward takes 'extra'"),
        (Calls(lambda f, x: f(x).softmax(1)), {}, "seems to return probabilities"),
        (Calls(lambda f, x: f(x) * torch.nan), {}, "NaN"),
        (Calls(lambda f, x: nn.functional.dropout(f(x))), {}, "other numbers each time"),
        (Calls(lambda f, x: f(x).cumsum(0)), {}, "depends on the other rows"),
        (Calls(lambda f, x, h: f(x)), STATE, "must return its next state"),
        (Calls(lambda f, x, h: (f(x) + h, f(x))), STATE, "give initial_state="),
        (Calls(lambda f, x, h: (f(x) + (1 if h is None else h), f(x))), STATE, "not all zeros"),
        (Calls(lambda f, x, h: (f(x), x if h is None else torch.cat([h, x], 1))), STATE, "cannot grow"),
    ],
)
def test_a_module_that_cannot_be_played_is_refused(module, keywords, message):
    with pytest.raises(InputError, match=re.escape(message)):
        agents.from_torch(module, **keywords)


def test_a_bare_module_is_not_taken_for_an_agent():
    with pytest.raises(InputError, match="from_torch"):
        agents.load(Convolutional())
