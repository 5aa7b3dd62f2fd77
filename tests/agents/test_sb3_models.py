import copy
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import ARS, QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize

from holdem_env import Hand, InputError, Rules, Tables, Views
from holdem_env.agents import from_sb3, load
from holdem_env.evaluation import evaluate
from holdem_env.wrappers.sb3 import HoldemVecEnv
from tests.agents.networks import softmax, turns

pytestmark = pytest.mark.filterwarnings("error:from_sb3 cannot be sure")

SIZES = (0.25, 0.33, 0.66, 1.25, 3, 5)  # As many as the default menu has.


def reloaded(model, tmp_path):
    model.save(tmp_path / "model.zip")
    return type(model).load(tmp_path / "model.zip")


@pytest.mark.parametrize("make", [partial(HoldemVecEnv, 2), partial(gymnasium.make, "holdem_env:Holdem-v0")])
def test_a_loaded_model_keeps_its_menu_and_encoding(tmp_path, make):
    model = MaskablePPO("MlpPolicy", make(bet_sizes=SIZES, observation="strength"), n_steps=64)
    hand = Hand(seed=0)
    hand.play("raise 100")
    strategy = from_sb3(reloaded(model, tmp_path)).strategy(hand)
    assert list(strategy) == ["fold", "call", *(f"raise {to}" for to in (232, 350, 700, 1000))]
    assert strategy == from_sb3(model).strategy(hand)


def test_a_model_whose_spaces_say_nothing_is_played_with_a_warning(tmp_path):
    model = reloaded(MaskablePPO("MlpPolicy", HoldemVecEnv(2, bet_sizes=SIZES), n_steps=32), tmp_path)
    del model.action_space.holdem_menu, model.observation_space.holdem_encoding  # As first released.
    with pytest.warns(UserWarning, match=r"give observation=.*give bet_sizes="):
        from_sb3(model)
    assert from_sb3(model, observation="vector", bet_sizes=SIZES).actions.bet_sizes == SIZES
    with pytest.raises(InputError, match="that it was trained with"):
        from_sb3(model, observation="planes", bet_sizes=SIZES)


def test_a_model_trained_on_normalised_observations_needs_its_normaliser(tmp_path):
    env = gymnasium.wrappers.NormalizeObservation(gymnasium.make("holdem_env:Holdem-v0"))
    model = PPO("MlpPolicy", env, policy_kwargs={"net_arch": [8]}, seed=0)
    for seed in range(20):
        env.reset(seed=seed)
    env.update_running_mean = False
    scaled = env.reset(seed=0)[0]
    for each in (model, reloaded(model, tmp_path)):
        with pytest.warns(UserWarning, match="normalizer="):
            from_sb3(each)
    moves, probabilities = from_sb3(model, normalizer=env).policy(Views.of(env.unwrapped.hand))
    logits = model.policy.get_distribution(torch.tensor(scaled)[None]).distribution.logits.detach()
    expected = logits.masked_fill(torch.tensor(moves == 0), -torch.inf).softmax(1).numpy()
    assert probabilities == pytest.approx(expected, abs=1e-6)


def test_a_model_that_was_saved_without_its_vec_normalize_says_so(tmp_path):
    venv = VecNormalize(HoldemVecEnv(8, "always-call"))
    model = reloaded(MaskablePPO("MlpPolicy", venv, n_steps=8, n_epochs=1).learn(64), tmp_path)
    with pytest.warns(UserWarning, match="normalizer="):
        from_sb3(model)
    from_sb3(model, normalizer=venv)


def test_a_saved_off_policy_model_is_doubted_only_if_it_was_normalised(tmp_path):
    def trained(venv):
        return reloaded(DQN("MlpPolicy", venv, buffer_size=100, seed=0).learn(64), tmp_path)

    assert from_sb3(trained(HoldemVecEnv(8, "always-call"))).name == "DQN"
    with pytest.warns(UserWarning, match="normalizer="):
        from_sb3(trained(VecNormalize(HoldemVecEnv(8, "always-call"))))


class Noisy(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, space.shape[0])
        self.layers = torch.nn.Sequential(torch.nn.BatchNorm1d(space.shape[0]), torch.nn.Dropout(0.5))

    def forward(self, observations):
        return self.layers(observations)


def test_playing_a_model_changes_nothing_in_it():
    options = {"net_arch": [8], "features_extractor_class": Noisy}
    model = MaskablePPO("MlpPolicy", HoldemVecEnv(8), n_steps=8, n_epochs=1, policy_kwargs=options).learn(64)
    agent, before = from_sb3(model), copy.deepcopy(model.policy.state_dict())
    views = Views.of([Hand(seed=seed) for seed in range(4)])
    assert (agent.policy(views)[1] == agent.policy(views)[1]).all()
    assert all(torch.equal(tensor, before[name]) for name, tensor in model.policy.state_dict().items())
    assert all(module.training for module in model.policy.modules())

    env = gymnasium.make("holdem_env:Holdem-v0", opponents=agent)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    assert (env.step(1)[0] == twin.step(1)[0]).all()


@pytest.mark.parametrize("algorithm", [DQN, QRDQN, ARS])
def test_a_value_learner_plays_its_own_choice_where_that_is_legal(algorithm):
    options = {"zero_policy": False} if algorithm is ARS else {"buffer_size": 10}
    model = algorithm("MlpPolicy", HoldemVecEnv(1), policy_kwargs={"net_arch": [8]}, seed=3, **options)
    tables = Tables(200)
    tables.reset(seed=0)
    turn = tables.step(tables.sample_actions())
    chosen = from_sb3(model).policy(tables.views())[1].argmax(axis=1)
    own, rows = model.predict(turn.observation, deterministic=True)[0], np.arange(200)
    legal = turn.action_mask[rows, own] == 1
    assert legal.any()
    assert (chosen == own)[legal].all()
    assert turn.action_mask[rows, chosen].all()


def recurrent(**game):
    options = {"net_arch": [8], "lstm_hidden_size": 8}
    model = RecurrentPPO("MlpLstmPolicy", HoldemVecEnv(2, **game), n_steps=64, policy_kwargs=options, seed=0)
    torch.nn.init.normal_(model.policy.action_net.weight)  # So that its memory shows in its play.
    return model


def test_a_recurrent_model_has_a_memory_for_each_seat_of_each_table_and_episode():
    model = recurrent(num_players=3)
    agent, tables = from_sb3(model), Tables(4, num_players=3)
    turn, states, remembered = tables.reset(seed=0), {}, 0
    for _ in range(30):
        probabilities = agent.policy(tables.views())[1]
        for row, seat in enumerate(turn.seat.tolist()):
            remembered += (row, seat) in states
            state = states.get((row, seat), (torch.zeros(1, 1, 8),) * 2)
            observation, illegal = torch.tensor(turn.observation[[row]]), turn.action_mask[row] == 0
            with torch.no_grad():
                answer, states[row, seat] = model.policy.get_distribution(observation, state, torch.zeros(1))
            expected = answer.distribution.logits[0].masked_fill(torch.tensor(illegal), -torch.inf).softmax(0)
            assert probabilities[row] == pytest.approx(expected.numpy(), abs=1e-5)
        turn = tables.step(np.ones(4, int))
        states = {key: state for key, state in states.items() if not turn.hand_over[key[0]]}
    assert 0 < remembered < 4 * 30 - 12


@pytest.mark.parametrize("actions", ["menu", "continuous"])
def test_a_recurrent_model_is_evaluated(actions):
    agent = from_sb3(recurrent(actions=actions))
    result = evaluate(["always-call", agent], num_players=3, hands=300, seed=0).agents[1]
    assert (agent.stateful, result.illegal_moves) == (True, 0)
    assert result.decisions > 300


def test_a_model_keeps_its_variant(tmp_path):
    model = MaskablePPO("MlpPolicy", HoldemVecEnv(2, variant="leduc", observation="compact"), n_steps=64)
    loaded, unlabelled = reloaded(model, tmp_path), reloaded(model, tmp_path)
    unlabelled.action_space = gymnasium.spaces.Discrete(3)
    for agent in (from_sb3(model), from_sb3(loaded), from_sb3(unlabelled, variant="leduc")):
        assert set(agent.strategy(Hand(Rules(variant="leduc")))) == {"check", "raise 2"}
        with pytest.raises(InputError, match="trained for the variant leduc, and cannot play kuhn"):
            HoldemVecEnv(2, agent, variant="kuhn")


def exported(agent, tmp_path):
    agent.save(tmp_path / "model.onnx")
    return load(tmp_path / "model.onnx")


def test_maskable_ppo_is_exported_with_its_own_extractor_and_its_normaliser(tmp_path):
    options = {"net_arch": [8], "features_extractor_class": Noisy}
    venv = VecNormalize(HoldemVecEnv(8, bet_sizes=SIZES))
    model = MaskablePPO("MlpPolicy", venv, n_steps=8, n_epochs=1, policy_kwargs=options, seed=0).learn(64)
    torch.nn.init.normal_(model.policy.action_net.weight)
    agent = exported(from_sb3(model), tmp_path)
    model.policy.eval()
    for views, turn in turns(bet_sizes=SIZES):
        scaled = torch.tensor(venv.normalize_obs(turn.observation))
        expected = model.policy.get_distribution(scaled, turn.action_mask).distribution.probs.detach()
        assert agent.policy(views)[1] == pytest.approx(expected.numpy(), abs=1e-5)


@pytest.mark.parametrize(
    ("algorithm", "actions"),
    [
        *((each, "menu") for each in (PPO, A2C, DQN, QRDQN, ARS, RecurrentPPO)),
        *((each, "continuous") for each in (PPO, SAC, TD3, RecurrentPPO)),
    ],
)
def test_each_kind_of_model_is_exported(tmp_path, algorithm, actions):
    if algorithm is RecurrentPPO:
        model = recurrent(actions=actions)
    else:
        options = {ARS: {"zero_policy": False}, PPO: {}, A2C: {}}.get(algorithm, {"buffer_size": 10})
        venv = HoldemVecEnv(1, actions=actions)
        model = algorithm("MlpPolicy", venv, policy_kwargs={"net_arch": [8]}, seed=0, **options)
    agent = from_sb3(model)
    twin = exported(agent, tmp_path)
    assert twin.stateful == (algorithm is RecurrentPPO)
    for views, turn in turns(6, actions=actions):
        (moves, probabilities), (own_moves, own_probabilities) = twin.policy(views), agent.policy(views)
        assert (moves == own_moves).all()
        assert probabilities == pytest.approx(own_probabilities, abs=1e-5)
        if actions == "continuous" and not twin.stateful:
            mean = model.predict(turn.observation, deterministic=True)[0]
            assert (moves == agent.actions.continuous_moves(views, mean)).all()


def test_a_model_may_observe_a_dict_with_the_mask(tmp_path):
    env = gymnasium.make("holdem_env:Holdem-v0")
    parts = {"observation": env.observation_space, "action_mask": gymnasium.spaces.Box(0, 1, (9,), np.int8)}
    env = gymnasium.wrappers.TransformObservation(env, None, gymnasium.spaces.Dict(parts))
    model = reloaded(PPO("MultiInputPolicy", env, policy_kwargs={"net_arch": [8]}, seed=0), tmp_path)
    torch.nn.init.normal_(model.policy.action_net.weight)
    agent = exported(from_sb3(model), tmp_path)
    for views, turn in turns(3):
        observed = model.policy.obs_to_tensor(
            {"observation": turn.observation, "action_mask": turn.action_mask}
        )
        expected = softmax(model.policy.get_distribution(observed[0]).distribution.logits, turn.action_mask)
        assert agent.policy(views)[1] == pytest.approx(expected, abs=1e-5)
