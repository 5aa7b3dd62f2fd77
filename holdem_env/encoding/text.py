"""A view in words."""

from typing import TYPE_CHECKING, Any

from holdem_env.core import moves
from holdem_env.core.cards import format_cards
from holdem_env.core.table import KEPT_MOVES, OUT, OVER, STATUSES, STREETS

if TYPE_CHECKING:
    from holdem_env.encoding.views import Views

_VERBS = {
    moves.RAISE: "raises to {}",
    moves.CALL: "calls to {}",
    moves.CHECK: "checks",
    moves.FOLD: "folds",
    moves.SHOW: "shows",
    moves.MUCK: "mucks",
}


def _cards(cards: Any) -> str:
    return " ".join(format_cards([card]) for card in cards.tolist() if card >= 0)


def _seat_lines(view: "Views", table: Any) -> list[str]:
    roles = {"you": view.seat[0], "button": table["button"]}
    roles |= {"small blind": table["small_blind_seat"], "big blind": table["big_blind_seat"]}
    lines = []
    for seat, status in enumerate(view.status[0, : table["num_players"]]):
        if status != OUT:
            role = ", ".join(name for name, holder in roles.items() if holder == seat)
            shown = _cards(view.shown[0, seat])
            lines.append(
                f"Seat {seat}{f' ({role})' if role else ''}: {STATUSES[status]}, "
                f"stack {table['stack'][seat]}, bet {table['bet'][seat]}"
                f"{f', shows {shown}' if shown else ''}."
            )
    return lines


def _history_lines(view: "Views", table: Any) -> list[str]:
    streets: dict[int, list[str]] = {}
    for amount, _, seat, street, kind, all_in in view.history[0].tolist():
        if kind:
            words = f"seat {seat} {_VERBS[kind].format(amount)}{' (all-in)' if all_in else ''}"
            streets.setdefault(street, []).append(words)
    lines = [f"{STREETS[street].capitalize()}: {', '.join(said)}." for street, said in streets.items()]
    return ["Earlier moves are left out."] * bool(table["move_count"] > KEPT_MOVES) + lines


def _choices(view: "Views", table: Any) -> str:
    if not view.is_due[0]:
        return "The hand is over." if table["phase"] == OVER else f"Seat {table['actor']} is due."
    if view.at_showdown[0]:
        return "Your move: show or muck."
    choices = [f"fold, call (costs {table['to_call']})" if table["to_call"] else "check"]
    if table["max_raise_to"]:
        choices += [
            f"raise N (to a total N from {table['min_raise_to']} to {table['max_raise_to']})",
            "all-in",
        ]
    return f"Your move: {', '.join(choices)}."


def describe(view: "Views") -> str:
    """A batch of one view, in words."""
    table = view.seen.tables[view.seen.rows[0]]
    return "\n".join(
        [
            f"No-limit Texas Hold'em, big blind {table['big_blind']}.",
            *_seat_lines(view, table),
            *_history_lines(view, table),
            f"Your cards: {_cards(view.hole[0]) or 'none'}. Board: {_cards(view.board[0]) or 'none'}. "
            f"Pot: {table['pot']}.",
            _choices(view, table),
        ]
    )
