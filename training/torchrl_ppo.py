"""Self-play with TorchRL's PPO loss, on the turn-based PettingZoo environment.

    python training/torchrl_ppo.py --rounds 20 --out agent.safetensors

One network plays every seat. docs/libraries.md says how to install TorchRL.
"""

import argparse
from pathlib import Path

import torch
from tensordict import TensorDictBase
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import ExplorationType, MarlGroupMapType, PettingZooWrapper, set_exploration_type
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss

import holdem_env
from holdem_env import agents
from holdem_env.evaluation import evaluate

GAME = {"stack": 200}  # 10 big blinds
HANDS_PER_ROUND, EPOCHS = 64, 4
MOST_STEPS = 10_000  # of a hand; `rollout` wants a limit, and stops when the hand does

# TorchRL keeps all seats under "agents", with one row for each.
OBSERVATION = ("agents", "observation", "observation")
ACTION, LOG_PROB = ("agents", "action"), ("agents", "action_log_prob")
VALUE, TARGET, ADVANTAGE = ("agents", "value"), ("agents", "target"), ("agents", "advantage")


def build(seed: int) -> tuple[PettingZooWrapper, ProbabilisticActor, ValueOperator]:
    torch.manual_seed(seed)
    env = PettingZooWrapper(
        holdem_env.env(**GAME), use_mask=True, group_map=MarlGroupMapType.ALL_IN_ONE_GROUP, seed=seed
    )
    inputs, outputs = env.observation_spec[OBSERVATION].shape[-1], env.action_space("player_0").n
    logits, value = (MLP(inputs, int(n), num_cells=[64, 64], activation_class=nn.ReLU) for n in (outputs, 1))
    actor = ProbabilisticActor(
        TensorDictModule(logits, [OBSERVATION], [("agents", "logits")]),
        in_keys={"logits": ("agents", "logits"), "mask": ("agents", "action_mask")},
        out_keys=[ACTION],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
        log_prob_key=LOG_PROB,
    )
    return env, actor, ValueOperator(value, [OBSERVATION], [VALUE])


@torch.no_grad()
def play(env: PettingZooWrapper, actor: ProbabilisticActor, hands: int) -> TensorDictBase:
    """A row for each turn of whole hands. Its target is what the seat that moved went on to win."""
    turns = []
    with set_exploration_type(ExplorationType.RANDOM):
        for _ in range(hands):
            hand = env.rollout(MOST_STEPS, actor)
            seats, rewards = hand["agents"], hand["next", "agents", "reward"]
            # The reward comes with the last step, which may be another seat's.
            seats["target"] = rewards.sum(dim=0).expand_as(rewards)
            # Every seat picks an action at every step, and only that of the seat in "mask" is played.
            turns.append(seats[seats["mask"]])
    rows = torch.cat(turns)
    return rows.empty().set("agents", rows)


def train(env: PettingZooWrapper, actor: ProbabilisticActor, critic: ValueOperator, rounds: int) -> None:
    loss = ClipPPOLoss(actor, critic, entropy_coeff=0.02, normalize_advantage=True, loss_critic_type="l2")
    loss.set_keys(
        action=ACTION, sample_log_prob=LOG_PROB, value=VALUE, value_target=TARGET, advantage=ADVANTAGE
    )
    optimizer = torch.optim.Adam(loss.parameters(), 2e-3)
    for _ in range(rounds):
        turns = play(env, actor, HANDS_PER_ROUND)
        with torch.no_grad():
            turns[ADVANTAGE] = turns[TARGET] - critic(turns)[VALUE]
        for _ in range(EPOCHS):
            parts = loss(turns)
            optimizer.zero_grad()
            (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
            optimizer.step()


def snapshot(actor: ProbabilisticActor) -> agents.Network:
    linears = [layer for layer in actor.modules() if isinstance(layer, nn.Linear)]
    return agents.Network([(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in linears])


def win_rates(label: str, agent: agents.Agent, seed: int) -> None:
    for baseline in ("random", "always-call"):
        result = evaluate([agent, baseline], hands=20_000, seed=seed, estimator="all-in", **GAME).agents[0]
        print(f"{label}, against {baseline}: {result.bb_per_100:+.0f} ± {result.ci95:.0f} bb/100", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=20, help=f"each of {HANDS_PER_ROUND} hands")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--out", type=Path, default="torchrl_ppo.safetensors", help="the policy file to write"
    )
    options = parser.parse_args(arguments)
    if options.rounds < 1 or not 0 <= options.seed < 2**32:
        parser.error("--rounds must be at least 1, and --seed from 0 to 2**32 - 1")
    if options.out.is_dir() or not options.out.parent.is_dir():
        parser.error(f"--out must be a file in a folder that exists, not {str(options.out)!r}")

    env, actor, critic = build(options.seed)
    win_rates("before", snapshot(actor), options.seed)
    train(env, actor, critic, options.rounds)
    snapshot(actor).save(options.out)
    win_rates("after", agents.load(options.out), options.seed)


if __name__ == "__main__":
    main()
