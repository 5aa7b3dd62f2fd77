"""An exploiter's leaks in the terminal."""

import textwrap
from typing import TYPE_CHECKING

from holdem_env.cli.output import counted, print_table

if TYPE_CHECKING:
    from holdem_env.evaluation import Leaks, Part

_LINES, _SPOTS = 6, 3


def print_leaks(leaks: "Leaks") -> None:
    """Prints each split that has several parts, and the costliest spots."""
    print("\nWhere the winnings come from", *textwrap.wrap(leaks.method, 100), sep="\n")
    for noun, parts in ("line", leaks.by_line), ("street", leaks.by_street), ("board", leaks.by_board):
        places = [part for part in parts if not part.is_rest]
        if len(places) < 2 and noun != "line":
            continue
        rows = [(_name(part), _figure(part)) for part in places[:_LINES]]
        if others := places[_LINES:]:
            rows.append((counted(len(others), f"other {noun}"), f"{sum(p.bb_per_100 for p in others):+,.1f}"))
        print()
        print_table((f"by {noun}", "bb/100"), rows + [(_name(p), _figure(p)) for p in parts if p.is_rest])
    for note in leaks.notes:
        print(note)
    for spot in leaks.spots[:_SPOTS]:
        board = f"on {spot.board} " if spot.board else ""
        after = f" after {', '.join(spot.history)}" if spot.history else ""
        place = f"{board}with {spot.pot:,} in the pot{after}"
        print(f"\n{spot.words}.\nThis costs {spot.cost_bb:,.2f} bb each time, {place}.")
        shares = zip(spot.moves, spot.agent, spot.solver, strict=True)
        print_table(("move", "agent", "solver"), [(move, f"{a:.0%}", f"{b:.0%}") for move, a, b in shares])


def _name(part: "Part") -> str:
    return part.words or part.name[0].upper() + part.name[1:]


def _figure(part: "Part") -> str:
    interval = "" if part.ci95 is None else f" ± {part.ci95:,.1f}"
    return f"{'(noise) ' if part.is_noise else ''}{part.bb_per_100:+,.1f}{interval}"
