"""`Tables` under random legal play, with the observation, the mask and `sample_actions` at each decision."""

from typing import Any

import numpy as np

from benchmarks import peers
from benchmarks.harness import Row, rates
from holdem_env import Tables

UNIT = "decisions/s"


def random_play(count: int, **settings: Any) -> peers.Workload:
    tables = Tables(count, **settings)
    tables.reset(seed=0)
    steps = max(20_000 // count, 1) if count > 100 else 200

    def workload() -> int:
        for _ in range(steps):
            tables.step(tables.sample_actions())
        return steps * count

    return workload


def under_way(count: int, **settings: Any) -> peers.Workload:
    """`random_play` once the tables are no longer all at the start of a hand."""
    workload = random_play(count, **settings)
    for _ in range(min(count // 1000, 20)):
        workload()
    return workload


def filling(count: int) -> peers.Workload:
    """The limit: writing zeros over the observation buffer, and nothing else."""
    buffer = np.ones((count, *Tables(1).observation_space.shape), np.float32).view(np.uint8)

    def workload() -> int:
        for _ in range(20):
            buffer.fill(0)
        return 20 * count

    return workload


def _check_threads_change_nothing(players: int) -> None:
    one, two = (Tables(8192, num_players=players, threads=threads) for threads in (1, 2))
    one.reset(seed=0)
    two.reset(seed=0)
    for _ in range(20):
        for alone, shared in zip(one.step(one.sample_actions()), two.step(two.sample_actions()), strict=True):
            np.testing.assert_array_equal(alone, shared)


def measure() -> list[Row]:
    rows = []
    for players in (2, 6):
        what = f"`Tables(1024)`, {players} players"
        others = peers.openspiel, peers.rlcard, peers.pokerkit
        ours, planes, tokens, strength, limit, openspiel, rlcard, pokerkit = rates(
            *(
                random_play(1024, num_players=players, observation=o)
                for o in ("vector", "planes", "tokens", "strength")
            ),
            filling(1024),
            *(peer(players) for peer in others),
            seconds=0.2,
        )
        _check_threads_change_nothing(players)
        two, one, beside_threads = rates(
            *(under_way(8192, num_players=players, threads=n) for n in (2, 1)),
            peers.openspiel(players),
            seconds=0.3,
        )
        many, few, halves = rates(
            under_way(100_000, num_players=players),
            under_way(1024, num_players=players),
            under_way(100_000, num_players=players, observation_dtype="float16"),
            seconds=0.3,
        )
        threaded, large = (
            f"`Tables(8192, threads=2)`, {players} players",
            f"`Tables(100_000)`, {players} players",
        )
        rows += [
            Row(what, "OpenSpiel", UNIT, ours, openspiel, at_least=70),  # The goal is 100.
            Row(what, "RLCard", UNIT, ours, rlcard),
            Row(what, "PokerKit", UNIT, ours, pokerkit),
            Row(what, "only filling its buffer", UNIT, ours, limit),
            Row(f'`"planes"`, {players} players', '`"vector"`', UNIT, planes, ours, at_least=0.25),
            Row(f'`"tokens"`, {players} players', '`"vector"`', UNIT, tokens, ours, at_least=0.25),
            Row(f'`"strength"`, {players} players', '`"vector"`', UNIT, strength, ours),
            Row(threaded, "OpenSpiel", UNIT, two, beside_threads, at_least=110),
            Row(threaded, "one thread", UNIT, two, one, at_least=1.8),
            Row(large, "`Tables(1024)`", "ns/decision", 1e9 / many, 1e9 / few, at_most=1.5),
            Row(f"{large}, float16", "float32", UNIT, halves, many),
        ]
    return rows
