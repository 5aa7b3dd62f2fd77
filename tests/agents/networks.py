"""Modules as researchers write them, and a way to hold an agent against its module."""

import numpy as np
import torch
from torch import nn

from holdem_env import Tables


class Convolutional(nn.Module):
    """Returns a value too, and is left in training mode."""

    def __init__(self):
        super().__init__()
        layers = nn.Conv2d(13, 4, 3, padding=1), nn.BatchNorm2d(4), nn.ReLU(), nn.Dropout(), nn.Flatten()
        self.body, self.value, self.policy = nn.Sequential(*layers), nn.Linear(208, 1), nn.Linear(208, 9)

    def forward(self, planes):
        hidden = self.body(planes)
        return 3 * self.policy(hidden), self.value(hidden)


class Transformer(nn.Module):
    """Trims its padding, so a trace of it holds the length of the example."""

    def __init__(self):
        super().__init__()
        self.label, self.amounts, self.head = nn.Embedding(52, 8), nn.Linear(6, 8), nn.Linear(8, 9)
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 1)

    def forward(self, tokens):
        tokens = tokens[:, : int(tokens[..., 0].count_nonzero(1).max())]
        inputs = self.label(tokens[..., 2].long()) + self.amounts(tokens / 10)
        return 3 * self.head(self.encoder(inputs, src_key_padding_mask=tokens[..., 0] == 0)[:, 0])


class Recurrent(nn.Module):
    def __init__(self, kind=nn.LSTM):
        super().__init__()
        self.layer, self.head = kind(320, 6, 2), nn.Linear(6, 9)

    def forward(self, observations, state=None):
        hidden, state = self.layer(observations[None], state)
        return 10 * self.head(hidden[0]), hidden.sum(), state


class Calls(nn.Module):
    """A linear layer, inside any function of it and the observations."""

    def __init__(self, function, inputs=320, outputs=9):
        super().__init__()
        self.function, self.layer = function, nn.Linear(inputs, outputs)

    def forward(self, *arguments):
        return self.function(self.layer, *arguments)


def softmax(logits, masks):
    return logits.detach().masked_fill(torch.tensor(masks) == 0, -torch.inf).softmax(1).numpy()


def turns(count=12, size=16, **game):
    """The views and the turn of some tables, step by step. Players seldom fold."""
    tables = Tables(size, **game)
    turn, rng = tables.reset(seed=1), np.random.default_rng(0)
    for _ in range(count):
        yield tables.views(), turn
        is_random = rng.random(size) < 0.3
        actions = tables.sample_actions()
        turn = tables.step(np.where(is_random, actions, 1) if actions.ndim == 1 else actions)
