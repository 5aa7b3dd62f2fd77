"""Each learner on each rung of the ladder, with three seeds and equal budgets: docs/benchmark.md.

    python -m benchmarks.learners [--factor 10] [--games kuhn leduc] [--out FOLDER]

It prints a table in Markdown, and writes each game's figure and table beside its runs. Run it again to carry
on after a stop.
"""

import argparse
import math
import sys
from pathlib import Path

from holdem_env.learning import Comparison, compare, load_recipe, train_seeds
from holdem_env.support.errors import HoldemError

LEARNERS = ("selfplay", "deep-cfr", "nfsp")
SEEDS = (1, 2, 3)
# A run's CPU seconds, and how often it is measured. A measure of the flop game takes 15 s or more.
BUDGETS = {"kuhn": (5, 5), "leduc": (15, 6), "river": (20, 4), "flop": (10, 1)}
MOST_MEASURES = 10


def run_game(game: str, factor: float, out: Path) -> Comparison:
    """Trains what is missing of a game's runs, and writes their figure and table."""
    seconds, measures = BUDGETS[game]
    # Schedules span a run, so another budget needs runs of its own.
    folder = out / f"{game}-{seconds * factor:g}s"
    budget = dict(minutes=seconds * factor / 60, timer="cpu", threads=1)
    budget["evaluations"] = min(math.ceil(measures * max(factor, 1)), MOST_MEASURES)
    for learner in LEARNERS:
        print(f"{learner} in {game}", file=sys.stderr)
        recipe = load_recipe(game, algorithm=learner, selfplay={"device": "cpu"}, **budget)
        if not train_seeds(recipe, folder / learner, SEEDS, resume=True, progress=True)[-1].finished:
            sys.exit("Stopped, and saved. The same command carries on.")
    result = compare([folder / learner for learner in LEARNERS], measure="exploitability")
    result.save(folder)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--factor", type=float, default=1, help="multiplies every budget")
    parser.add_argument("--games", nargs="+", choices=BUDGETS, default=list(BUDGETS))
    parser.add_argument("--out", type=Path, default=Path("runs/benchmark"), help="default: %(default)s")
    arguments = parser.parse_args()
    if not 0 < arguments.factor < math.inf:
        parser.error(f"--factor must be a number above 0, not {arguments.factor}.")

    print(f"| game | CPU seconds a run | {' | '.join(f'`{learner}`' for learner in LEARNERS)} |")
    print("|---" * (2 + len(LEARNERS)) + "|")
    for game in arguments.games:
        try:
            result = run_game(game, arguments.factor, arguments.out)
        except HoldemError as error:
            sys.exit(f"Error: {error}")
        figures = " | ".join(row[-1] for row in result.cells()[1:])
        print(f"| `{game}` | {BUDGETS[game][0] * arguments.factor:g} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
