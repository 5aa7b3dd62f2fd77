"""Puts what the replay kernels report into words."""

import numpy as np

from holdem_env.core.table import BETTING, OVER, STREETS, VARIANT_NAMES, Record, Table
from holdem_env.core.variants import VARIANTS, Shape
from holdem_env.history import playback_state as state
from holdem_env.history.formats.phh.fields import Fields
from holdem_env.history.verdict import in_units
from holdem_env.support.errors import quote

_UNDETERMINED = {
    state.BOARD_UNKNOWN: "A board card is unknown, so the showdown cannot be judged.",
    state.ALL_UNKNOWN: "No hand that contests a pot is shown, so its winner is unknown.",
    state.NOT_SHOWN: "The actions stop before every player has shown or mucked.",
    state.PARTLY_SHOWN: "A hand of which one card is known may be the best.",
}
_MOVE_WARNINGS = {
    state.SHORT_RAISE: "is less than a full raise, which only some rule books allow",
    state.CLOSED_RAISE: "raises when the betting is closed or capped, which only some rule books allow",
    state.ALL_IN_CALL: "is all-in for no more than the bet, and was replayed as a call",
    state.NEEDLESS_MOVE: "comes when all others are all-in and nothing is owed, and moved no chips",
    state.EARLY_SHOW: "shows cards after a fold or during the betting",
    state.NEW_SHOW: "shows other cards than before, and replaces those",
}
_HAND_WARNINGS = {
    state.UNEQUAL_ANTES: "ante_trimming_status is true, but the antes differ. The excess is dead money.",
    state.BIG_BLIND_FIRST: "The blinds are equal and p1 acts first. Most rule books start with p2.",
    state.CARDS_SPEAK: "A player neither shows nor mucks. The cards that were dealt decide the showdown.",
}


def _action(fields: Fields, index: int) -> str:
    return f"Action {index + 1}, {quote(fields['actions'][index])}"


def _shape(table: Table) -> Shape:
    return VARIANTS[VARIANT_NAMES[table.variant]]


def _who_is_due(table: Table, playback: Record, fields: Fields) -> str:
    shape = _shape(table)
    if playback.holes_due:
        seat = np.argmax(playback.hole_count < shape.hole_cards)
        return f"the dealer was due, with hole cards for p{seat + 1}"
    if table.phase == OVER or table.players_in == 1:
        return "the hand was over"
    if playback.board_count < shape.board_sizes[table.street]:
        return f"the dealer was due, with the {STREETS[max(1, playback.board_count - 1)]}"
    if table.phase != BETTING:
        return "the betting was over"
    names = fields.get("players")
    if isinstance(names, list) and len(names) == table.num_players:
        return f"p{table.actor + 1} ({quote(names[table.actor])}) was due"
    return f"p{table.actor + 1} was due"


def undetermined(table: Table, playback: Record, fields: Fields) -> str:
    if playback.outcome == state.STOPS_EARLY:
        return f"The actions stop before the hand ends: {_who_is_due(table, playback, fields)}."
    return _UNDETERMINED[playback.outcome]


def failure(table: Table, playback: Record, fields: Fields) -> str:
    """Which action failed and why."""
    seat, scale, due = playback.seat, int(playback.scale), _who_is_due(table, playback, fields)
    most = in_units(min(table.bet[seat] + table.stack[seat], state.MAX_AMOUNT), scale)
    least = in_units(table.min_raise_to or table.current_bet + table.full_raise, scale)
    shape = _shape(table)
    board, hole = shape.board_sizes[table.street], "two hole cards" if shape.hole_cards == 2 else "one card"
    problem = {
        state.OUT_OF_TURN: f"is out of turn: {due}",
        state.NO_SUCH_PLAYER: f"names p{seat + 1}, but the hand has {table.num_players} players: {due}",
        state.CARD_TWICE: "names a card that is already out. A deck holds each card once",
        state.OTHER_CARDS: f"shows other cards than p{seat + 1} was dealt",
        state.EXTRA_HOLE_CARD: f"gives p{seat + 1} more than {hole}: {due}",
        state.NOT_IN_DECK: f"names a card that is not in the deck of {shape.title}",
        state.BEFORE_THE_START: f"is not a check, but the hand starts on the {STREETS[table.first_street]}",
        state.OVER_THE_LIMIT: f"is over the fixed limit: {due}, and the raise was to {least}",
        state.LONG_BOARD: f"deals more than the {board} cards of the board: {due}",
        state.RAISE_TOO_LARGE: f"is more than the player has: {due}, and could put in {most} at most",
        state.RAISE_TOO_SMALL: f"is too small: {due}, and the smallest raise was to {least}",
    }[playback.outcome]
    return f"{_action(fields, playback.done)}, {problem}."


def warnings(playback: Record, fields: Fields) -> tuple[str, ...]:
    return tuple(
        _HAND_WARNINGS.get(kind) or f"{_action(fields, playback.warned_at[kind])}, {_MOVE_WARNINGS[kind]}."
        for kind in range(state.WARNING_KINDS)
        if playback.warnings >> kind & 1
    )
