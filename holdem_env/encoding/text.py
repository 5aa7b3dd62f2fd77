"""A view in words.

Version 2 adds the small blind and the ante, says which cards came on which street, and calls a street's first
wager a bet.
"""

import numpy as np

from holdem_env.core import moves
from holdem_env.core.cards import UNKNOWN, format_cards
from holdem_env.core.table import (
    OUT,
    OVER,
    PREFLOP,
    SHOWDOWN,
    STATUSES,
    STREETS,
    VARIANT_NAMES,
    Table,
    all_in_to,
    first_kept_move,
    may_raise,
    move_at,
    shape_of,
)
from holdem_env.core.variants import VARIANTS

TEXT_VERSION = 2  # the newest

_VERBS = {
    moves.RAISE: "raises to {}",
    moves.CALL: "calls to {}",
    moves.CHECK: "checks",
    moves.FOLD: "folds",
    moves.SHOW: "shows",
    moves.MUCK: "mucks",
}


def _cards(cards: np.ndarray) -> str:
    return " ".join(format_cards([card]) for card in cards.tolist() if card != UNKNOWN)


def _game_line(table: Table, version: int) -> str:
    shape = VARIANTS[VARIANT_NAMES[table.variant]]
    stakes = f"{'big blind' if shape.has_blinds else 'ante'} {table.big_blind}"
    if version > 1 and shape.has_blinds:
        stakes = f"small blind {table.small_blind}, {stakes}" + (f", ante {table.ante}" if table.ante else "")
    line = f"{shape.title}, {stakes}."
    if shape.is_limit:
        unit = table.big_blind if shape.has_blinds else 1
        rounds = zip(shape.streets, shape.bet_sizes, table.max_raises.tolist(), strict=False)
        sizes = (
            f"{street} {size * unit}{f' (at most {cap})' if cap else ''}" for street, size, cap in rounds
        )
        line += f" Bets and raises: {', '.join(sizes)}."
    if len(shape.deck) < 52:
        line += f" The deck: {_cards(np.array(shape.deck))}."
    return line


def _seat_lines(table: Table, observer: int) -> list[str]:
    roles = {"you": observer, "button": table.button}
    if shape_of(table).has_blinds:
        roles |= {"small blind": table.small_blind_seat, "big blind": table.big_blind_seat}
    lines = []
    for seat, status in enumerate(table.status[: table.num_players]):
        if status != OUT:
            role = ", ".join(name for name, holder in roles.items() if holder == seat)
            shown = _cards(table.hole[seat])
            lines.append(
                f"Seat {seat}{f' ({role})' if role else ''}: {STATUSES[status]}, "
                f"stack {table.stack[seat]}, bet {table.bet[seat]}{f', shows {shown}' if shown else ''}."
            )
    return lines


def _history_lines(table: Table, version: int) -> list[str]:
    shape, first = shape_of(table), first_kept_move(table)
    streets: dict[int, list[str]] = {}
    wagered = {PREFLOP} if shape.has_blinds else set()  # the streets on which there is a bet to raise
    if first and move_at(table, first).kind != moves.CHECK:
        wagered.add(move_at(table, first).street)
    for number in range(first, table.move_count):
        move = move_at(table, number)
        verb = _VERBS[move.kind]
        if move.kind == moves.RAISE and move.street not in wagered and version > 1:
            wagered.add(move.street)
            verb = "bets {}"
        words = f"seat {move.seat} {verb.format(move.amount)}{' (all-in)' if move.all_in else ''}"
        streets.setdefault(move.street, []).append(words)

    lines = ["Earlier moves are left out."] if first else []
    for street in range(table.street + 1):
        title, said = STREETS[street].capitalize(), ", ".join(streets.get(street, ()))
        if version > 1 and street > PREFLOP:
            dealt = table.board[shape.board_sizes[street - 1] : shape.board_sizes[street]]
            lines.append(f"{title} ({_cards(dealt)}){': ' + said if said else ''}.")
        elif said:
            lines.append(f"{title}: {said}.")
    return lines


def _choices(table: Table, observer: int, version: int) -> str:
    if table.actor != observer:
        return "The hand is over." if table.phase == OVER else f"Seat {table.actor} is due."
    if table.phase == SHOWDOWN:
        return "Your move: show or muck."
    choices = [f"fold, call (costs {table.to_call})" if table.to_call else "check"]
    verb = "bet" if version > 1 and not table.current_bet else "raise"
    if may_raise(table) and shape_of(table).is_limit:
        is_all_in = table.max_raise_to == all_in_to(table, observer)
        choices += [f"{verb} {table.max_raise_to}{' (all-in)' if is_all_in else ''}"]
    elif may_raise(table):
        choices += [f"{verb} N (to a total N from {table.min_raise_to} to {table.max_raise_to})", "all-in"]
    return f"Your move: {', '.join(choices)}."


def describe(table: Table, observer: int, hole: np.ndarray, version: int) -> str:
    """Words what a seat sees: a table that is cleared of hidden cards, and its own `hole`."""
    return "\n".join(
        [
            _game_line(table, version),
            *_seat_lines(table, observer),
            *_history_lines(table, version),
            f"Your cards: {_cards(hole) or 'none'}. Board: {_cards(table.board) or 'none'}. "
            f"Pot: {table.pot}.",
            _choices(table, observer, version),
        ]
    )
