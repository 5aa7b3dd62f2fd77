"""PPO with a memory that learns, within a series of hands, how to beat the opponent that it has met.

    python training/recurrent_ppo.py
    holdem eval training/recurrent_ppo.py:Player held-out --episode series --max-hands 60

Each series is played heads-up against one style, drawn from `agents.population`. Between hands, a GRU reads
what both players did in the last one. Its state goes into a perceptron beside the "strength" encoding.
With `--no-memory` that state stays zero, and the learner knows nothing of earlier hands.
"""

import argparse
import dataclasses
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn

from holdem_env import Agent, InputError, Rules, Views, agents
from holdem_env.encoding import Actions, get_encoder
from holdem_env.evaluation import evaluate
from holdem_env.wrappers import reward_all_in_ev

ENCODER, MENU = get_encoder("strength"), Actions("menu", (0.5, 1.0))
TALLIES = 8  # for each player, of which the first counts hands
SUMMARY, STATE, WIDTH = 2 * TALLIES + 2, 32, 128


@dataclasses.dataclass(frozen=True)
class Settings:
    updates: int = 150
    hands: int = 60  # in a series
    tables: int = 256  # Each plays one whole series for an update.
    minibatch: int = 32  # series
    epochs: int = 2
    learning_rate: float = 3e-3  # It falls to 0.
    clip: float = 0.2
    gae_lambda: float = 0.8
    entropy_weight: float = 0.01
    forecast_weight: float = 1.0
    reward_unit: float = 10.0  # big blinds
    seed: int = 0


class Network(nn.Module):
    def __init__(self, has_memory: bool) -> None:
        super().__init__()
        self.gru = nn.GRU(SUMMARY, STATE, batch_first=True) if has_memory else None
        # Forecasting the opponent's tallies teaches the memory long before the noisy rewards could.
        self.forecast = nn.Linear(STATE, TALLIES)
        self.perceptron = nn.Sequential(
            nn.Linear(ENCODER.space.shape[0] + STATE, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, MENU.count + 1),
        )

    def remember(self, summaries: torch.Tensor, state: torch.Tensor) -> torch.Tensor:
        """The state after each summary: from (series, hands, SUMMARY) to (series, hands, STATE)."""
        if self.gru is None:
            return torch.zeros(*summaries.shape[:2], STATE)
        return self.gru(summaries, state[None])[0]

    def forward(self, observations: torch.Tensor, masks: torch.Tensor, states: torch.Tensor) -> tuple:
        """The log-probability of each action, and the value of the rest of the hand."""
        outputs = self.perceptron(torch.cat([observations, states], dim=1))
        return outputs[:, :-1].masked_fill(~masks, -1e9).log_softmax(dim=1), outputs[:, -1]


def summarise(tallies: np.ndarray, known: np.ndarray, payoffs_bb: np.ndarray) -> torch.Tensor:
    """What has happened since the tallies were `known`. Both are (series, 2, TALLIES), the learner's first.

    That is one hand, or two if the opponent folded the second before the learner had a turn.
    """
    counts = (tallies - known).reshape(len(tallies), 2 * TALLIES)
    newness = tallies[:, 0, 0] ** -0.5  # how much one more hand should count
    return torch.tensor(np.column_stack([counts, np.tanh(payoffs_bb / 10), newness]), dtype=torch.float32)


class Rollout(NamedTuple):
    """Whole series. The first two have a row for each series, and the others one for each decision."""

    summaries: torch.Tensor  # padded with zeros
    lengths: torch.Tensor
    series: torch.Tensor
    summaries_read: torch.Tensor
    observations: torch.Tensor
    masks: torch.Tensor
    actions: torch.Tensor
    log_probabilities: torch.Tensor
    advantages: torch.Tensor
    returns: torch.Tensor


@torch.no_grad()
def play(envs: gymnasium.vector.VectorEnv, network: Network, settings: Settings) -> tuple[Rollout, float]:
    """Plays one series at every table. Also returns the win rate in bb/100."""
    tables, big_blind = settings.tables, envs.unwrapped.game.rules.big_blind
    summaries, states = torch.zeros(tables, settings.hands, SUMMARY), torch.zeros(tables, STATE)
    lengths = torch.zeros(tables, dtype=torch.long)
    observations, info = envs.reset()
    live, decisions, outcomes = np.arange(tables), [], []  # A table that has finished is no longer read.
    while len(live):
        seen, masks = torch.from_numpy(observations[live]), torch.from_numpy(info["action_mask"][live] > 0)
        log_policy, values = network(seen, masks, states[live])
        chosen = torch.multinomial(log_policy.exp(), 1)
        taken = chosen[:, 0], log_policy.gather(1, chosen)[:, 0]
        decisions.append((torch.from_numpy(live), lengths[live], seen, masks, *taken))

        actions, known = np.ones(tables, int), info["tallies"]
        actions[live] = chosen[:, 0].numpy()
        observations, rewards, _, truncated, info = envs.step(actions)
        hand_over = info["tallies"][live, 0, 0] > known[live, 0, 0]
        outcomes.append((live, values.numpy(), rewards[live] / settings.reward_unit, hand_over))

        if len(ended := live[hand_over]):
            payoffs_bb = info["last_payoffs"][ended, 0] / big_blind
            summary = summarise(info["tallies"][ended], known[ended], payoffs_bb)
            states[ended] = network.remember(summary[:, None], states[ended])[:, 0]
            summaries[ended, lengths[ended]] = summary
            lengths[ended] += 1
        live = live[~truncated[live]]

    # A decision is credited with its own hand alone. Later hands would add far more noise than signal.
    ahead, targets = np.zeros(tables), []
    for live, values, rewards, hand_over in reversed(outcomes):
        returns = rewards + np.where(hand_over, 0, ahead[live])
        ahead[live] = settings.gae_lambda * returns + (1 - settings.gae_lambda) * values
        targets.insert(0, np.stack([returns - values, returns]))
    advantages, returns = torch.tensor(np.hstack(targets), dtype=torch.float32)
    won = settings.reward_unit * sum(rewards.sum() for _, _, rewards, _ in outcomes)
    columns = map(torch.cat, zip(*decisions, strict=True))
    rollout = Rollout(summaries, lengths, *columns, advantages / advantages.std(), returns)
    return rollout, 100 * won / (tables * settings.hands)


def loss_of(network: Network, rollout: Rollout, first: int, settings: Settings) -> torch.Tensor:
    """PPO's loss on the series from `first` on, with gradients through the whole of each."""
    series = slice(first, first + settings.minibatch)
    rows = torch.nonzero((series.start <= rollout.series) & (rollout.series < series.stop))[:, 0]
    summaries = rollout.summaries[series]
    blank = torch.zeros(len(summaries), STATE)
    states = torch.cat([blank[:, None], network.remember(summaries[:, :-1], blank)], dim=1)

    at_decisions = states[rollout.series[rows] - first, rollout.summaries_read[rows]]
    log_policy, values = network(rollout.observations[rows], rollout.masks[rows], at_decisions)
    ratios = (log_policy.gather(1, rollout.actions[rows, None])[:, 0] - rollout.log_probabilities[rows]).exp()
    clipped, advantages = ratios.clamp(1 - settings.clip, 1 + settings.clip), rollout.advantages[rows]
    policy_loss = -torch.minimum(ratios * advantages, clipped * advantages).mean()
    value_loss = (values - rollout.returns[rows]).square().mean()
    entropy = -(log_policy.exp() * log_policy).sum(dim=1).mean()

    is_real = torch.arange(settings.hands) < rollout.lengths[series, None]
    forecast_loss = (
        (network.forecast(states) - summaries[..., TALLIES : 2 * TALLIES])[is_real].square().mean()
    )
    extras = settings.forecast_weight * forecast_loss - settings.entropy_weight * entropy
    return policy_loss + 0.5 * value_loss + extras


def train(settings: Settings, has_memory: bool) -> Network:
    torch.manual_seed(settings.seed)
    envs = gymnasium.make_vec(
        "holdem_env:Holdem-v0",
        num_envs=settings.tables,
        opponents=agents.population(50, seed=0),
        episode="series",
        max_hands=settings.hands,
        observation=ENCODER.name,
        bet_sizes=MENU.bet_sizes,
    )
    reward_all_in_ev(envs, samples=32).reset(seed=settings.seed)
    network = Network(has_memory)
    optimizer = torch.optim.Adam(network.parameters(), settings.learning_rate)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, settings.updates)
    rates = []
    for update in range(1, settings.updates + 1):
        rollout, rate = play(envs, network, settings)
        for first in [*range(0, settings.tables, settings.minibatch)] * settings.epochs:
            optimizer.zero_grad()
            loss_of(network, rollout, first, settings).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()
        schedule.step()
        rates.append(rate)
        if update % 20 == 0:
            print(f"update {update}: {np.mean(rates[-20:]):+.0f} bb/100 in training", flush=True)
    return network


class Player(Agent):
    """Plays the weights that training saved. `views` carry the tallies that `info` did."""

    stateful = True

    def __init__(self, weights: str | Path = "adaptive.safetensors") -> None:
        tensors = load_file(weights)
        self.name = Path(weights).stem
        self.network = Network(has_memory="gru.weight_ih_l0" in tensors)
        self.network.load_state_dict(tensors)
        self.memories: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # a state, and the tallies that it knows

    def check_rules(self, rules: Rules) -> None:
        if (rules.variant, rules.num_players) != ("no-limit", 2):
            game = f"{rules.variant} with {rules.num_players} players"
            raise InputError(f"{self.name!r} was trained for heads-up no-limit, and cannot play {game}.")

    @torch.no_grad()
    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        blank = np.zeros(STATE, np.float32), np.zeros((2, TALLIES), int)
        keys, rows = views.table_id.tolist(), np.arange(len(views))
        self.memories |= dict.fromkeys(views.table_id[views.new_episode].tolist(), blank)
        states, known = map(np.array, zip(*(self.memories.get(key, blank) for key in keys), strict=True))

        tallies = views.tallies[rows[:, None], np.column_stack([views.seat, 1 - views.seat])]
        payoffs_bb = views.last_payoffs[rows, views.seat] / views.big_blind
        if len(ended := np.flatnonzero(tallies[:, 0, 0] > known[:, 0, 0])):
            summary = summarise(tallies[ended], known[ended], payoffs_bb[ended])
            states[ended] = self.network.remember(summary[:, None], torch.from_numpy(states[ended]))[:, 0]
            self.memories |= {keys[row]: (states[row].copy(), tallies[row].copy()) for row in ended}

        inputs = ENCODER.encode(views), MENU.masks(views) > 0, states
        return MENU.moves(views), self.network(*map(torch.from_numpy, inputs))[0].exp().numpy()


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--updates", type=int, default=Settings.updates)
    parser.add_argument("--seed", type=int, default=Settings.seed)
    parser.add_argument("--no-memory", action="store_true", help="train the learner to compare with")
    parser.add_argument("--test-series", type=int, default=4000, help="how many to play after training")
    parser.add_argument("--out", type=Path, default="adaptive.safetensors", help="the file for the weights")
    options = parser.parse_args(arguments)
    if options.updates < 1 or options.test_series < 60 or not 0 <= options.seed < 2**32:
        parser.error(
            "--updates must be at least 1, --test-series at least 60, and --seed from 0 to 2**32 - 1"
        )
    if options.out.is_dir() or not options.out.parent.is_dir():
        parser.error(f"--out must be a file in a folder that exists, not {str(options.out)!r}")

    torch.set_num_threads(1)  # The network is too small to gain from more.
    settings = Settings(updates=options.updates, seed=options.seed)
    save_file(train(settings, has_memory=not options.no_memory).state_dict(), options.out)
    result = evaluate(
        [Player(options.out), agents.population(50, seed=0).held_out],
        hands=options.test_series * settings.hands,
        episode="series",
        max_hands=settings.hands,
        estimator="all-in",
        seed=settings.seed + 1,
    )
    rates, quarter = result.by_hand_number.agents[0], result.by_hand_number.quarter
    print(f"Against held-out styles: {result.agents[0].bb_per_100:+.0f} ± {result.agents[0].ci95:.0f} bb/100")
    print(f"first {quarter} hands: {rates.early:+.0f} ± {rates.early_ci95:.0f}")
    print(f"last {quarter} hands: {rates.late:+.0f} ± {rates.late_ci95:.0f}")
    print(f"gain: {rates.gain:+.0f} ± {rates.gain_ci95:.0f}")


if __name__ == "__main__":
    main()
