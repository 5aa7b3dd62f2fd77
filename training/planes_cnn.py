"""A convolutional network on the "planes" encoding, trained by the self-play learner.

    python training/planes_cnn.py --decisions 200000 --out runs/cnn

Afterwards, `agents.load("runs/cnn", module=PlanesPolicy())` gives the agent.
"""

import argparse
from pathlib import Path

import torch
from torch import nn

from holdem_env import InputError, agents
from holdem_env.evaluation import evaluate
from holdem_env.learning import load_recipe, train

GAME = {"observation": "planes", "actions": "push-fold", "stack": 200}  # 10 big blinds
ACTIONS = 2
CARD_PLANES, PLANES, SUITS, RANKS = 7, 13, 4, 13


class PlanesPolicy(nn.Module):
    """Slides over the ranks of the card planes, with the same filters for every suit."""

    def __init__(self, actions: int = ACTIONS, channels: int = 16, width: int = 64) -> None:
        super().__init__()
        # A straight spans five ranks.
        self.in_suit = nn.Conv2d(CARD_PLANES, channels, (1, 5), padding="same")
        self.over_suits = nn.Conv1d(2 * channels, channels, 1)
        self.cards = nn.Linear(channels * RANKS, width)
        self.betting = nn.Linear((PLANES - CARD_PLANES) * SUITS * RANKS, width)
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, actions))

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        """From (batch, planes, suits, ranks) to a logit for each action. The learner masks them."""
        by_suit = self.in_suit(planes[:, :CARD_PLANES]).relu()
        by_rank = self.over_suits(torch.cat([by_suit.sum(2), by_suit.amax(2)], 1)).relu()
        return self.head(self.cards(by_rank.flatten(1)) + self.betting(planes[:, CARD_PLANES:].flatten(1)))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--decisions", type=int, default=200_000, help="how many to train on, in all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/cnn", help="the run folder")
    parser.add_argument("--resume", action="store_true", help="carry on the run in --out")
    options = parser.parse_args(arguments)
    if options.decisions < 1 or not 0 <= options.seed < 2**32:
        parser.error("--decisions must be at least 1, and --seed from 0 to 2**32 - 1")

    torch.manual_seed(options.seed)  # The first weights are the module's own.
    module = PlanesPolicy()
    recipe = load_recipe(
        "quick",
        decisions=options.decisions,
        seed=options.seed,
        eval_opponents=[],
        game=GAME,
        selfplay={
            "critic_hidden": [64],
            "tables": 512,
            "steps": 8,
            "minibatch": 256,
            "entropy": [0.05, 0.01],
        },
    )
    try:
        train(recipe, options.out, module=module, resume=options.resume, progress=True)
    except InputError as error:
        parser.error(str(error))
    agent = agents.load(options.out, module=module)
    own, _ = evaluate([agent, "random"], hands=20_000, seed=options.seed, estimator="all-in", **GAME).agents
    print(f"Against random: {own.bb_per_100:+.0f} ± {own.ci95:.0f} bb/100")
    print(f"The curve of its exact exploitability is in {options.out / 'curves.png'}")


if __name__ == "__main__":
    main()
