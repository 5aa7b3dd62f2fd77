"""Drives the engine through a recorded hand, and checks each action against it.

Seats are in the file's order, so the button is the last. The table's showdown is `WAIT`: the file turns
the cards up, and `settle` pays the pots if they can be known.
"""

import numpy as np

import holdem_env.history.playback_state as state  # Not from the package, whose edits would recompile this.
from holdem_env.core import moves
from holdem_env.core.betting import legal_move, play
from holdem_env.core.cards import UNKNOWN
from holdem_env.core.showdown import muck
from holdem_env.core.table import (
    ACTIVE,
    BETTING,
    FOLDED,
    NO_SEAT,
    SHOWDOWN,
    Record,
    Table,
    board_size,
    in_hand,
    shape_of,
)
from holdem_env.history.playback_pots import settle, was_shown
from holdem_env.history.playback_start import begin, size_big_bet, smallest_bet
from holdem_env.history.playback_state import GOING, in_chips, read_action, warn
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel


@inline_kernel
def _are_in_deck(table: Table, playback: Record) -> bool:
    """Whether the game has every card that the action names."""
    for slot in range(playback.card_count):
        if playback.cards[slot] != UNKNOWN and not shape_of(table).deck_bits >> playback.cards[slot] & 1:
            return False
    return True


@inline_kernel
def _is_new(playback: Record, card: int) -> bool:
    """Takes a card from the deck, and says whether it was still there."""
    if card == UNKNOWN:
        return True
    new = not playback.cards_seen >> card & 1
    playback.cards_seen |= 1 << card
    return new


@inner_kernel
def _deal(table: Table, playback: Record) -> int:
    seat, count = playback.seat, playback.card_count
    if playback.verb == state.DEAL_HOLE:
        if playback.hole_count[seat] + count > shape_of(table).hole_cards:
            return state.EXTRA_HOLE_CARD
    elif playback.holes_due > 0 or (table.phase != SHOWDOWN and playback.board_count == board_size(table)):
        return state.OUT_OF_TURN
    elif playback.board_count + count > board_size(table):
        return state.LONG_BOARD
    for slot in range(count):
        card = playback.cards[slot]
        if not _is_new(playback, card):
            return state.CARD_TWICE
        if playback.verb == state.DEAL_HOLE:
            table.hole[seat, playback.hole_count[seat]] = card
            playback.hole_count[seat] += 1
            playback.holes_due -= 1
            playback.dealt_face_up |= (0 if card == UNKNOWN else 1) << seat
        else:
            table.board[playback.board_count] = card
            playback.board_count += 1
            playback.moved_this_street = playback.raise_base = 0
    return GOING


@inner_kernel
def _reveal(table: Table, playback: Record) -> int:
    """Adds the cards just shown to what is known of a seat's."""
    seat, hole = playback.seat, table.hole[playback.seat]
    hole_cards, named = shape_of(table).hole_cards, 0
    if playback.card_count > hole_cards:
        return state.EXTRA_HOLE_CARD
    room = hole_cards - (1 if hole[0] != UNKNOWN else 0) - (1 if hole[1] != UNKNOWN else 0)
    for slot in range(playback.card_count):
        card = playback.cards[slot]
        if card != UNKNOWN:
            named += 1
            room -= 1 if card != hole[0] and card != hole[1] else 0
    if named == 2 and playback.cards[0] == playback.cards[1]:
        return state.CARD_TWICE
    if room < 0:
        if playback.dealt_face_up >> seat & 1:
            return state.OTHER_CARDS
        warn(playback, state.NEW_SHOW)
        for slot in range(2):
            if hole[slot] != UNKNOWN:
                playback.cards_seen &= ~(1 << int(hole[slot]))
            hole[slot] = UNKNOWN
    for slot in range(playback.card_count):
        card = playback.cards[slot]
        if card == UNKNOWN:
            continue
        if card != hole[0] and card != hole[1]:
            if not _is_new(playback, card):
                return state.CARD_TWICE
            hole[0 if hole[0] == UNKNOWN else 1] = card
        playback.cards_shown |= 1 << card
    hides_none = named == playback.card_count  # So it is with `sm -`, which shows whatever was dealt.
    for dealt in hole:
        if dealt != UNKNOWN and hides_none:
            playback.cards_shown |= 1 << int(dealt)
    table.shown[seat] |= was_shown(playback, hole[0]) and was_shown(playback, hole[hole_cards - 1])
    return GOING


@inner_kernel
def _show_or_muck(table: Table, playback: Record, mucks: bool) -> int:
    seat = playback.seat
    shown_before = table.shown[seat]
    if mucks and table.phase == BETTING and in_hand(table, seat):
        return state.OUT_OF_TURN
    if not mucks:
        outcome = _reveal(table, playback)
        if outcome != GOING:
            return outcome
        if table.phase == BETTING or table.status[seat] == FOLDED:
            warn(playback, state.EARLY_SHOW)
    if table.phase != SHOWDOWN or table.players_in == 1 or not in_hand(table, seat):
        return GOING
    if playback.spoke_at < playback.board_count:
        playback.spoke, playback.spoke_at = 0, playback.board_count
    playback.spoke |= 1 << seat
    playback.ever_spoke |= 1 << seat
    if playback.shows_are_moves and (mucks or table.shown[seat] != shown_before):
        table.actor = seat
        play(table, moves.MUCK if mucks else moves.SHOW)
        table.actor = NO_SEAT
    elif mucks:
        muck(table, seat)
    return GOING


@inner_kernel
def _bet(table: Table, playback: Record) -> int:
    """A fold, check, call or raise."""
    seat, verb, street = playback.seat, playback.verb, table.street
    if playback.board_count < shape_of(table).board_sizes[table.first_street]:
        # PHH cannot start in the middle, so the earlier streets are checked through. Those are no moves.
        return GOING if verb == state.CALLS else state.BEFORE_THE_START
    if table.phase == SHOWDOWN:
        # Some sites ask the only player with chips to move, though nothing is owed and nobody can call.
        asked = table.status[seat] == ACTIVE and not playback.moved_this_street >> seat & 1
        if not asked or table.players_in == 1:
            return state.OUT_OF_TURN
        warn(playback, state.NEEDLESS_MOVE)
        playback.moved_this_street |= 1 << seat
        return _show_or_muck(table, playback, True) if verb == state.FOLDS else GOING
    if seat != table.actor or playback.board_count != board_size(table):
        return state.OUT_OF_TURN

    move, cost = legal_move(table, moves.CALL), table.to_call
    if verb == state.FOLDS:
        move, cost = moves.FOLD, 0
    elif verb == state.RAISES:
        amount, all_in = in_chips(playback.amount, playback.scale), table.bet[seat] + table.stack[seat]
        if amount > min(all_in, state.MAX_AMOUNT):
            return state.RAISE_TOO_LARGE
        if shape_of(table).is_limit and amount > table.current_bet + table.full_raise:
            return state.OVER_THE_LIMIT
        if amount == all_in and amount <= table.current_bet:
            warn(playback, state.ALL_IN_CALL)
        else:
            is_full = amount >= playback.raise_base + smallest_bet(table, playback)
            may_be_all_in = amount == all_in or table.starting_stack[seat] == state.UNKNOWN_STACK
            if amount <= table.current_bet or not (is_full or may_be_all_in):
                return state.RAISE_TOO_SMALL
            if legal_move(table, amount) == moves.NO_MOVE:
                warn(playback, state.SHORT_RAISE if table.max_raise_to else state.CLOSED_RAISE)
            playback.raise_base = amount if is_full else playback.raise_base
            move, cost = amount, amount - table.bet[seat]
    playback.wagered[seat] += cost
    playback.moved_this_street |= 1 << seat
    play(table, move)
    if table.street != street:
        size_big_bet(table, playback)
    return GOING


@kernel
def play_back(tables: np.ndarray, playbacks: np.ndarray, numbers: np.ndarray, text: bytes, stop: int) -> None:
    """Replays a hand until `stop` actions are done, or to its end if `stop` is negative.

    A `stop` of 0 or less starts the hand afresh; a later one carries on. Overwrites the first two arrays.
    """
    if stop <= 0:
        playbacks.view(np.int64)[:] = 0
    table, playback = tables[0], playbacks[0]
    outcome = begin(table, playback, numbers, text) if stop <= 0 else GOING
    while outcome == GOING and playback.done != stop and playback.position < len(text):
        read_action(playback, text)
        if playback.seat >= table.num_players:
            outcome = state.NO_SUCH_PLAYER
        elif not _are_in_deck(table, playback):
            outcome = state.NOT_IN_DECK
        elif playback.verb == state.DEAL_HOLE or playback.verb == state.DEAL_BOARD:
            outcome = _deal(table, playback)
        elif playback.verb != state.NOTHING:
            if playback.holes_due > 0:
                outcome = state.OUT_OF_TURN
            elif playback.verb >= state.MUCKS:
                outcome = _show_or_muck(table, playback, playback.verb == state.MUCKS)
            else:
                outcome = _bet(table, playback)
        playback.done += 1 if outcome == GOING else 0
    playback.outcome = settle(table, playback) if outcome == GOING and stop < 0 else outcome
