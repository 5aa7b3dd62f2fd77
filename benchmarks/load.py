"""A load run: a billion decisions over mixed table sizes and house rules, checked as it goes.

python -m benchmarks.load [DECISIONS]
"""

import sys
import time
from typing import Any

import numpy as np
import psutil

from holdem_env import Tables
from holdem_env.support.jit import kernel

TABLES, STEPS, GAMES = 512, 200, 36
LONGEST_HAND = 2_000  # moves; far more than these stacks allow
MOST_GROWTH = 5 * 2**20  # bytes


def random_game(number: int) -> dict[str, Any]:
    rng = np.random.default_rng(number)
    game = {
        "num_players": 2 + number % 9,
        "small_blind": int(rng.choice([1, 10, 20])),
        "ante": int(rng.choice([0, 0, 3])),
        "big_blind_ante": int(rng.choice([0, 0, 20])),
        "straddle": int(rng.choice([0, 0, 45])),
        "min_raise": str(rng.choice(["previous", "big_blind"])),
        "max_raises": [None, None, 1, 3][rng.integers(4)],
        "showdown": str(rng.choice(["show", "muck_losers", "choose"])),
        "episode": str(rng.choice(["hand", "match"])),
    }
    return game | ({"stack_range": (1, int(rng.choice([60, 2000])))} if number % 4 else {})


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
    batches = [Tables(TABLES, **random_game(number)) for number in range(GAMES)]
    for number, tables in enumerate(batches):
        tables.reset(seed=number)
    done, hands, memory, start = 0, 0, [], time.perf_counter()
    while done < decisions:
        for tables in batches:
            ended = np.zeros(TABLES, np.int64)
            for _ in range(STEPS):
                turn = tables.step(tables.sample_actions())
                ended += turn.hand_over
                if count_faults(tables.records, turn.rewards):
                    sys.exit(f"Chips went missing, or a hand did not end, in {tables.game.settings()}.")
            if not ended.all():
                sys.exit(f"A table ended no hand in {STEPS} steps of {tables.game.settings()}.")
            done, hands = done + STEPS * TABLES, hands + int(ended.sum())
        memory.append(psutil.Process().memory_info().rss)
    print(f"{done:,} decisions and {hands:,} hands in {time.perf_counter() - start:.0f} s. No chip was lost.")
    print(
        f"Memory: {memory[0] / 2**20:.1f} MB after the first round, and at most {max(memory) / 2**20:.1f} MB."
    )
    if max(memory) - memory[0] > MOST_GROWTH:
        sys.exit("Memory grew.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
