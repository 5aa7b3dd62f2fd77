"""A load run: a billion decisions over every variant, table size and kind of episode, checked as it goes.

python -m benchmarks.load [DECISIONS]
"""

import itertools
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import psutil

from holdem_env import Subgame, Tables
from holdem_env.core.soundness import check_records
from holdem_env.core.variants import VARIANTS, Shape
from holdem_env.ranges.subgame import SUBGAMES
from holdem_env.support.jit import kernel

TABLES, STEPS = 512, 200
EPISODES = ("hand", "series", "match", "tournament")
LONGEST_HAND = 2_000  # moves; far more than these stacks allow
MOST_GROWTH = 5 * 2**20  # bytes


def games() -> Iterator[dict[str, Any]]:
    """Every variant and subgame with every kind of episode that it allows, and house rules at random."""
    rng = np.random.default_rng(0)
    for variant, shape in VARIANTS.items():
        seats = itertools.cycle(range(2, shape.max_players + 1))
        for episode in EPISODES * (9 if variant == "no-limit" else 3):
            rules = house_rules(shape, rng)
            yield {"variant": variant, "num_players": next(seats)} | rules | episodes(episode, shape)
    flop = Subgame(street="flop", pot=100, stack=300, ranges=["22+,A2s+,KTo+", "random"])
    for subgame, episode in itertools.product((*SUBGAMES, flop), ("hand", "series")):
        yield {"subgame": subgame, "episode": episode}


def house_rules(shape: Shape, rng: np.random.Generator) -> dict[str, Any]:
    choices: dict[str, list[Any]] = {
        "ante": [1, 3],
        "max_raises": [None, None, 1, 3],
        "showdown": ["show", "muck_losers", "choose"],
        "stack_range": [None, (1, 6), (1, 60)],
    }
    if shape.has_blinds:
        choices |= {"small_blind": [1, 10, 20], "ante": [0, 0, 3], "big_blind_ante": [0, 0, 20]}
        choices |= {"straddle": [0, 0, 45], "stack_range": [None, (1, 60), (1, 2000)]}
    if not shape.is_limit:
        choices["min_raise"] = ["previous", "big_blind"]
    return {name: values[rng.integers(len(values))] for name, values in choices.items()}


def episodes(kind: str, shape: Shape) -> dict[str, Any]:
    if kind != "tournament":
        return {"episode": kind}
    levels = [(10, 20, 0), (20, 40, 5), (50, 100, 10)] if shape.has_blinds else [(0, 0, 1), (0, 0, 4)]
    return {
        "episode": "match",
        "blind_levels": levels,
        "hands_per_level": 3,
        "payouts": [65, 35],
        "straddle": 0,
    }


@kernel
def count_faults(tables: np.ndarray, rewards: np.ndarray) -> int:
    """Tables that have gained or lost a chip since their episode began, or whose hand will not end."""
    faults = 0
    for row in range(len(tables)):
        table = tables[row]
        missing, paid_out, lowest = 0 if table.actor < 0 else -table.pot, 0.0, 0
        for seat in range(table.num_players):
            missing += table.episode_stack[seat] - table.stack[seat]
            paid_out += rewards[row, seat]
            lowest = min(lowest, table.stack[seat])
        faults += missing != 0 or abs(paid_out) > 1e-9 or lowest < 0 or table.move_count > LONGEST_HAND
    return faults


def main(decisions: int = 10**9) -> None:
    batches = [Tables(TABLES, **game) for game in games()]
    for number, tables in enumerate(batches):
        tables.reset(seed=number)
    done, hands, memory, start = 0, 0, [], time.perf_counter()
    while done < decisions:
        for tables in batches:
            ended = np.zeros(TABLES, np.int64)
            records = tables._simulator.records  # `Tables.records` would slow each step with checks.
            for _ in range(STEPS):
                turn = tables.step(tables.sample_actions())
                ended += turn.hand_over
                if count_faults(records, turn.rewards):
                    sys.exit(f"Chips went missing, or a hand did not end, in {tables.game.settings()}.")
            check_records(records, np.arange(TABLES))
            if not ended.all():
                sys.exit(f"A table ended no hand in {STEPS} steps of {tables.game.settings()}.")
            done, hands = done + STEPS * TABLES, hands + int(ended.sum())
        memory.append(psutil.Process().memory_info().rss)
    seconds = time.perf_counter() - start
    print(f"{done:,} decisions and {hands:,} hands of {len(batches)} games in {seconds:.0f} s.")
    print("No chip was lost.")
    print(
        f"Memory: {memory[0] / 2**20:.1f} MB after the first round, and at most {max(memory) / 2**20:.1f} MB."
    )
    if max(memory) - memory[0] > MOST_GROWTH:
        sys.exit("Memory grew.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
