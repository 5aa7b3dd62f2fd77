"""Prints the tables of heads-up.md and six-max.md. Each takes up to a quarter of an hour.

python docs/measure_agents.py heads-up
python docs/measure_agents.py six-max [FOLDER_OF_PLURIBUS_HANDS]
"""

import collections
import sys
import tempfile
from pathlib import Path
from typing import Any

from holdem_env import Hand
from holdem_env.agents.loading import BASELINES
from holdem_env.evaluation import evaluate, local_best_response, statistics
from holdem_env.history import replay

SEED = 2026  # No recipe or checkpoint was chosen with it.
OFF_MENU = (0.33, 0.6, 1.25, 3)
LBR_HANDS = {"preflop": 2000, "flop": 2000, "turn": 3000}
MIXED = ("tight-aggressive", "loose-passive", "random", "always-call", "tight-aggressive")
POSITIONS = ("UTG", "HJ", "CO", "BTN", "SB", "BB")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def rate(result: Any) -> str:
    return f"{result.bb_per_100:+,.1f} ± {result.ci95:.1f}"


def wins(*agents: str, hands: int, **settings: Any) -> str:
    return rate(evaluate(agents, hands=hands, seed=SEED, estimator="aivat-light", **settings).agents[0])


def hands_against(opponent: str) -> int:
    return 240_000 if opponent == "tight-aggressive" else 30_000  # The one close contest.


def heads_up() -> None:
    for name in BASELINES:
        stacks = (400, 1000, 2000, 4000)
        row(f"`{name}`", *(wins("heads-up", name, hands=hands_against(name), stack=s) for s in stacks))
    row("`push-fold-nash`", wins("heads-up", "push-fold-nash", hands=300_000, stack=200))
    for street, hands in LBR_HANDS.items():
        options: dict[str, Any] = {"hands": hands, "seed": SEED, "from_street": street, "workers": "all"}
        row(street, *(rate(local_best_response("heads-up", sizes=s, **options)) for s in (None, OFF_MENU)))


def six_max(pluribus: str | None = None) -> None:
    tables: list[dict[str, Any]] = [{"num_players": players} for players in (6, 3, 9)]
    tables.append({"num_players": 6, "stack_range": (400, 3000)})
    for name in BASELINES:
        row(f"`{name}`", *(wins("six-max", name, hands=hands_against(name), **table) for table in tables))
    mixed = (wins("six-max", *(2 * MIXED)[: t["num_players"] - 1], hands=30_000, **t) for t in tables)
    row("a mixed table", *mixed)
    if pluribus:
        beside_real_players(pluribus)


def first_moves(hands: list[Hand]) -> dict[str, list[str]]:
    """By position, what was done each time that all before it had folded."""
    found = collections.defaultdict(list)
    for hand in hands:
        for position, move in zip(POSITIONS, hand.history, strict=False):
            found[position].append(move.kind)
            if move.kind != "fold":
                break
    return found


def beside_real_players(folder: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        played = Path(scratch) / "hands.phhs"
        settings: dict[str, Any] = {"num_players": 6, "stack": 2000, "estimator": "raw", "duplicate": False}
        evaluate(["six-max", "six-max"], hands=12_000, seed=SEED, record=played, **settings)
        sides = [[each.hand for each in replay(source)] for source in (played, folder)]
    totals = [statistics((hand, ["all"] * 6) for hand in hands)["all"] for hands in sides]
    firsts = [first_moves(hands) for hands in sides]
    for position in (*POSITIONS, "all"):
        both = [total.by_position.get(position, total) for total in totals]
        cells = [f"{getattr(side, field):.0%}" for field in ("vpip", "preflop_raise") for side in both]
        for kind in ("raise", "call"):
            moves = (first[position] for first in firsts)
            cells += [f"{kinds.count(kind) / len(kinds):.0%}" if kinds else "" for kinds in moves]
        row(position, *cells)


if __name__ == "__main__":
    {"heads-up": heads_up, "six-max": six_max}[sys.argv[1]](*sys.argv[2:])
