"""The smaller games under random legal play, against OpenSpiel's and PettingZoo's own."""

import random
from typing import Any

import numpy as np
import pyspiel

import holdem_env
from benchmarks import peers
from benchmarks.harness import Row, rates
from benchmarks.tables import UNIT, random_play


def traversal(**settings: Any) -> peers.Workload:
    """External sampling for seat 0 through the public interface, with every node's observation."""
    tables, rng = holdem_env.Tables(256, **settings), np.random.default_rng(0)
    tables.reset(seed=0)

    def workload() -> int:
        tables.reset()
        states, nodes = tables.save(), 0
        while len(states):
            nodes += len(states.observation)
            masks = states.action_mask
            sampled = np.arange(masks.shape[1]) == (masks * rng.random(masks.shape)).argmax(axis=1)[:, None]
            states = states.expand((states.seat == 0)[:, None] | sampled).states
        return nodes

    return workload


def hand_traversal(**settings: Any) -> peers.Workload:
    """The same over lists of `Hand`."""
    game, rng = holdem_env.Tables(1, **settings).game, random.Random(0)

    def workload() -> int:
        hands, nodes = [holdem_env.Hand(game.rules) for _ in range(16)], 0
        while hands:
            nodes += len(hands)
            hands = [hand for hand in hands if not hand.is_over]
            views, following = holdem_env.Views.of(hands), []
            game.encoder.encode(views)
            for hand, menu in zip(hands, game.actions.moves(views).tolist(), strict=True):
                legal = [move for move in menu if move]
                for move in legal if hand.actor == 0 else [rng.choice(legal)]:
                    following.append(hand.copy())
                    following[-1].play(move)
            hands = following
        return nodes

    return workload


def measure() -> list[Row]:
    compact, vector, theirs = rates(
        *(random_play(1024, variant="leduc", observation=name) for name in ("compact", "vector")),
        peers.openspiel_play(pyspiel.load_game("leduc_poker")),
        seconds=0.2,
    )
    rows = [
        Row(f'`Tables(1024)`, Leduc, `"{name}"`', "OpenSpiel leduc_poker", UNIT, ours, theirs, at_least=50)
        for name, ours in (("compact", compact), ("vector", vector))
    ]
    for variant, name in (("limit", "texas_holdem"), ("leduc", "leduc_holdem")):
        environments = holdem_env.env(variant=variant), peers.pettingzoo_env(name)
        both = rates(*map(peers.aec_play, environments), seconds=0.3)
        rows.append(Row(f"AEC environment, {variant}", f"PettingZoo {name}", UNIT, *both, at_least=15))
    for variant in ("leduc", "no-limit"):
        both = rates(traversal(variant=variant), hand_traversal(variant=variant), seconds=0.3)
        what = f"A traversal with `expand`, {variant}"
        rows.append(Row(what, "lists of `Hand`", "nodes/s", *both))
        rows.append(Row(what, "the target", "nodes/s", both[0], 1e6, at_least=1))
    return rows
