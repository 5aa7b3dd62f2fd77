import json

import gymnasium
import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from holdem_env import InputError, agents
from holdem_env.evaluation import evaluate
from tests.training.scripts import TRAINING, load

script = load("recurrent_ppo")


def untrained(path, has_memory=True):
    torch.manual_seed(0)
    network = script.Network(has_memory)
    save_file(network.state_dict(), path)
    return network


def test_a_short_run_gives_an_agent_that_the_command_plays(tmp_path, monkeypatch, capsys, holdem):
    monkeypatch.chdir(tmp_path)
    script.main(["--updates", "1", "--test-series", "60"])
    assert "gain: " in capsys.readouterr().out
    player = f"{TRAINING / 'recurrent_ppo.py'}:Player"
    flags = ["--episode", "series", "--max-hands", "4", "--hands", "240", "--estimator", "raw", "--json"]
    status, printed, _ = holdem("eval", player, "held-out", *flags)
    assert status == 0
    assert json.loads(printed)["agents"][0]["name"] == "adaptive"
    assert json.loads(printed)["agents"][0]["illegal_moves"] == 0
    with pytest.raises(InputError, match="cannot play no-limit with 3 players"):
        evaluate([player, "held-out"], num_players=3)


@pytest.mark.parametrize("has_memory", [True, False])
def test_the_player_remembers_what_the_learner_did(tmp_path, has_memory):
    """The player follows a rollout through views alone, and must give it the same probabilities."""
    network = untrained(tmp_path / "agent", has_memory)
    player, settings = script.Player(tmp_path / "agent"), script.Settings(tables=1, hands=30)
    policies = []

    class Followed(gymnasium.vector.VectorWrapper):
        def step(self, actions):
            views = self.unwrapped._simulator.views(np.zeros(1, np.int64))
            policies.append(player.policy(views)[1][0, actions[0]])
            return super().step(actions)

    game = dict(episode="series", max_hands=30, observation="strength", bet_sizes=script.MENU.bet_sizes)
    envs = Followed(gymnasium.make_vec("holdem_env:Holdem-v0", 1, opponents="population", **game))
    envs.reset(seed=0)
    for _ in range(2):  # The second series starts with a blank memory.
        policies.clear()
        rollout, _ = script.play(envs, network, settings)
        assert np.allclose(policies, rollout.log_probabilities.exp(), atol=1e-6)
    blank = torch.zeros(len(policies), script.STATE)
    forgetful = network(rollout.observations, rollout.masks, blank)[0].gather(1, rollout.actions[:, None])
    assert torch.allclose(forgetful[:, 0], rollout.log_probabilities, atol=1e-5) != has_memory


@pytest.mark.long
def test_it_wins_more_late_than_early_and_more_than_without_memory(tmp_path):
    results = []
    for flags in ([], ["--no-memory"]):
        script.main([*flags, "--test-series", "60", "--out", str(tmp_path / "agent")])
        players = [script.Player(tmp_path / "agent"), agents.population(50, seed=0).held_out]
        series = dict(episode="series", max_hands=60, estimator="all-in")
        results.append(evaluate(players, hands=600_000, seed=7, **series))
    rates = results[0].by_hand_number.agents[0]
    assert rates.gain > rates.gain_ci95
    adaptive, forgetful = (result.agents[0] for result in results)
    assert adaptive.bb_per_100 - adaptive.ci95 > forgetful.bb_per_100 + forgetful.ci95
