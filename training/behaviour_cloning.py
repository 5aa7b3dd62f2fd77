"""Clones the play in hand histories, and saves it as an agent. Needs the `train` extra.

    python training/behaviour_cloning.py HANDS... --out cloned.safetensors
    holdem eval cloned.safetensors tight-aggressive

Hands are split three ways: to learn from, to choose the best epoch, and to test the saved agent.
"""

import argparse
import copy
import dataclasses
import itertools
import json
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from holdem_env import HoldemError, agents
from holdem_env.history import Decisions, to_arrays


@dataclasses.dataclass
class Settings:
    out: str = "cloned.safetensors"
    observation: str = "vector"
    held_out: float = 0.2  # share of the hands kept for the test
    width: int = 128
    depth: int = 2  # hidden layers
    dropout: float = 0.2
    epochs: int = 30
    batch_size: int = 128
    learning_rate: float = 1e-3
    weight_decay: float = 0.05
    seed: int = 0


def as_tensors(decisions: Decisions) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    observations = torch.as_tensor(decisions.observations, dtype=torch.float32).flatten(1)
    return observations, torch.as_tensor(decisions.masks == 0), torch.as_tensor(decisions.actions)


def masked_loss(logits: torch.Tensor, masked: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
    return nn.functional.cross_entropy(logits.masked_fill(masked, -torch.inf), actions)


def fit(train: Decisions, validation: Decisions, settings: Settings) -> agents.Network:
    torch.manual_seed(settings.seed)
    observations, masked, actions = as_tensors(train)
    check_observations, *check_targets = as_tensors(validation)
    widths = [observations.shape[1], *[settings.width] * settings.depth]
    model = nn.Sequential()
    for inputs, outputs in itertools.pairwise(widths):
        model.extend([nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(settings.dropout)])
    model.append(nn.Linear(widths[-1], train.menu.count))
    optimizer = torch.optim.AdamW(
        model.parameters(), settings.learning_rate, weight_decay=settings.weight_decay
    )

    best, best_loss = model, np.inf
    for epoch in range(1, settings.epochs + 1):
        model.train()
        for rows in torch.randperm(len(train)).split(settings.batch_size):
            optimizer.zero_grad()
            masked_loss(model(observations[rows]), masked[rows], actions[rows]).backward()
            optimizer.step()
        model.eval()
        with torch.no_grad():
            loss = masked_loss(model(check_observations), *check_targets).item()
        print(f"epoch {epoch}: validation loss {loss:.4f}", file=sys.stderr)
        if loss < best_loss:
            best, best_loss = copy.deepcopy(model), loss

    linears = [layer for layer in best if isinstance(layer, nn.Linear)]
    layers = [(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in linears]
    return agents.Network(layers, observation=settings.observation, actions=train.menu, variant=train.variant)


def commonest_legal(known: Decisions, test: Decisions) -> np.ndarray:
    """The baseline: the action made most often in the spots that offered the same legal ones.

    That knows, for one, to check when it is free. In a spot never met it takes the commonest overall.
    """
    counts = np.bincount(known.actions, minlength=known.menu.count)
    predicted = np.where(test.masks, counts, -1).argmax(axis=1)
    for mask in np.unique(test.masks, axis=0):
        made = known.actions[(known.masks == mask).all(axis=1)]
        if len(made):
            predicted[(test.masks == mask).all(axis=1)] = np.bincount(made).argmax()
    return predicted


def score(agent: agents.Network, known: Decisions, test: Decisions) -> dict[str, float]:
    right = np.where(test.masks, agent.logits(test.observations), -np.inf).argmax(axis=1) == test.actions
    baseline = commonest_legal(known, test) == test.actions
    # The decisions of one hand are not independent, so the interval is taken over hands.
    _, hand, sizes = np.unique(test.hands, return_inverse=True, return_counts=True)
    gain = right.mean() - baseline.mean()
    residuals = np.bincount(hand, right.astype(float) - baseline) - gain * sizes
    return {
        "test_hands": len(sizes),
        "test_decisions": len(test),
        "accuracy": round(right.mean(), 4),
        "commonest_legal_accuracy": round(baseline.mean(), 4),
        "gain_ci95": round(1.96 * np.linalg.norm(residuals) / len(test), 4),
    }


def clone(histories: list[str], settings: Settings, players: list[str] | None = None) -> dict[str, object]:
    Path(settings.out).parent.mkdir(parents=True, exist_ok=True)
    decisions = to_arrays(histories, observation=settings.observation, players=players)
    known, test = decisions.split(settings.held_out, settings.seed)
    fit(*known.split(0.1, settings.seed), settings).save(settings.out)
    return {"policy": settings.out, **score(agents.Network.load(settings.out), known, test)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("histories", nargs="+", help="PHH files, or folders of them")
    parser.add_argument("--player", action="append", help="clone this name alone; may be repeated")
    for field in dataclasses.fields(Settings):
        flag = "--" + field.name.replace("_", "-")
        parser.add_argument(flag, type=field.type, default=field.default, help="default: %(default)s")
    arguments = vars(parser.parse_args())
    histories, players = arguments.pop("histories"), arguments.pop("player")
    settings = Settings(**arguments)
    if min(settings.width, settings.epochs, settings.batch_size) < 1 or not 0 <= settings.dropout < 1:
        parser.error("--width, --epochs and --batch-size must be at least 1, and --dropout from 0 to below 1")
    if not (settings.learning_rate >= 0 and settings.weight_decay >= 0 and settings.depth >= 0):
        parser.error("--learning-rate, --weight-decay and --depth must be at least 0")
    if Path(settings.out).is_dir():
        parser.error(f"--out must be a file, not the folder {settings.out!r}")
    try:
        print(json.dumps(clone(histories, settings, players)))
    except (HoldemError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
