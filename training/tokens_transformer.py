"""A transformer on the "tokens" encoding, trained by the self-play learner on whole ranges of Leduc.

    python training/tokens_transformer.py --decisions 300000 --out runs/transformer

Afterwards, `agents.load("runs/transformer", module=TokensPolicy())` gives the agent.
"""

import argparse
from pathlib import Path

import torch
from torch import nn

from holdem_env import InputError, agents
from holdem_env.evaluation import evaluate
from holdem_env.learning import load_recipe, train

GAME = {"observation": "tokens", "variant": "leduc"}
ACTIONS = 3
KINDS, PLACES, LABELS, LONGEST = 11, 10, 52, 100


class TokensPolicy(nn.Module):
    """Reads a token for the spot, each card, each seat and each move, and answers from the spot's."""

    def __init__(self, actions: int = ACTIONS, width: int = 32, layers: int = 2) -> None:
        super().__init__()
        self.kind_and_label = nn.Embedding(KINDS * LABELS, width)  # A label is a card, a street or a status.
        self.place, self.position = nn.Embedding(PLACES, width), nn.Embedding(LONGEST, width)
        self.amounts = nn.Linear(3, width)
        layer = nn.TransformerEncoderLayer(width, 2, 2 * width, dropout=0, batch_first=True, norm_first=True)
        self.encoder = nn.TransformerEncoder(layer, layers, nn.LayerNorm(width), enable_nested_tensor=False)
        self.head = nn.Linear(width, actions)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """From (batch, tokens, 6) to a logit for each action. The learner masks them."""
        tokens = tokens[:, : int(tokens[..., 0].count_nonzero(1).max())]  # Most of each row is padding.
        kind, place, label = tokens[..., :3].long().unbind(-1)
        names = self.kind_and_label(kind * LABELS + label) + self.place(place)
        inputs = names + self.amounts(tokens[..., 3:]) + self.position.weight[: tokens.shape[1]]
        return self.head(self.encoder(inputs, src_key_padding_mask=kind == 0)[:, 0])


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--decisions", type=int, default=300_000, help="how many to train on, in all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/transformer", help="the run folder")
    parser.add_argument("--resume", action="store_true", help="carry on the run in --out")
    options = parser.parse_args(arguments)
    if options.decisions < 1 or not 0 <= options.seed < 2**32:
        parser.error("--decisions must be at least 1, and --seed from 0 to 2**32 - 1")

    torch.manual_seed(options.seed)  # The first weights are the module's own.
    module = TokensPolicy()
    recipe = load_recipe(
        "leduc",
        decisions=options.decisions,
        seed=options.seed,
        game=GAME,
        selfplay={"steps": 8, "minibatch": 256, "learning_rate": [5e-3, 1e-3], "entropy": [0.01, 0.001]},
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
