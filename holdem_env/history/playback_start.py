"""Sets the table for a recorded hand: the scale of its amounts, its stacks, forced bets and bet sizes."""

import numpy as np

import holdem_env.history.playback_state as state  # Not from the package, whose edits would recompile this.
from holdem_env.core.betting import pass_turn, wager
from holdem_env.core.cards import UNKNOWN
from holdem_env.core.dealer import open_betting, post_ante, post_dead, seat_players
from holdem_env.core.table import (
    BETTING,
    NO_SEAT,
    TURN,
    WAIT,
    Record,
    Table,
    round_bet,
    shape_of,
)
from holdem_env.history.playback_state import ANTES, GOING, finer_scale, in_chips, read_action, warn
from holdem_env.support.jit import inline_kernel, inner_kernel


@inner_kernel
def _find_scale(playback: Record, numbers: np.ndarray, text: bytes) -> int:
    """Chips to one of the file's units, or 0 if an amount is not one that a hand can have."""
    players = int(numbers[state.PLAYERS])
    min_bet, big_bet = numbers[state.MIN_BET], numbers[state.BIG_BET]
    if not (min_bet > 0 and big_bet > 0):
        return 0
    scale = finer_scale(big_bet, finer_scale(min_bet, int(numbers[state.LEAST_SCALE])))
    largest, forced = max(min_bet, big_bet, numbers[state.CASH_DROP]), 0.0
    for seat in range(players):
        ante, blind = numbers[ANTES + seat], abs(numbers[ANTES + players + seat])
        stack = numbers[ANTES + 2 * players + seat]
        if not (ante >= 0 and blind >= 0 and stack > 0):
            return 0
        scale = finer_scale(stack, finer_scale(blind, finer_scale(ante, scale)))
        largest = max(largest, ante, blind, stack if stack < np.inf else 0.0)
        forced += ante + blind
    while playback.position < len(text):
        read_action(playback, text)
        if playback.verb == state.RAISES:
            scale = finer_scale(playback.amount, scale)
    return scale if forced > 0 and largest * scale <= state.MAX_AMOUNT else 0


@inline_kernel
def smallest_bet(table: Table, playback: Record) -> int:
    return playback.big_bet if table.street >= TURN else round_bet(table)


@inner_kernel
def size_big_bet(table: Table, playback: Record) -> None:
    """As a round opens, offers its first turn again if the file's big bet is not twice the small one."""
    if table.phase == BETTING and smallest_bet(table, playback) != round_bet(table):
        table.full_raise = playback.big_bet
        pass_turn(table, table.button)


@inner_kernel
def _post_forced_bets(table: Table, playback: Record, numbers: np.ndarray, first_mover: int) -> None:
    players, scale = table.num_players, playback.scale
    # Only what all were asked for can be trimmed. The rest of an ante is dead, or it would be handed back.
    trimmed = numbers[state.TRIMMED_ANTE]
    for seat in range(players):
        trimmed = min(trimmed, numbers[ANTES + seat])
    table.pot = table.dead_money = in_chips(numbers[state.CASH_DROP], scale)
    bet, largest_blind, last_blind = 0, 0.0, table.button
    for listed in range(players):
        seat = 1 - listed if players == 2 else listed
        ante, blind = numbers[ANTES + listed], numbers[ANTES + players + listed]
        if ante > trimmed and numbers[state.TRIMMED_ANTE] == np.inf:
            warn(playback, state.UNEQUAL_ANTES)
        post_ante(table, seat, in_chips(trimmed, scale))
        before = table.dead_money
        post_dead(table, seat, in_chips(ante, scale) - in_chips(trimmed, scale))
        wager(table, seat, in_chips(blind, scale))
        playback.dead[seat], playback.wagered[seat] = table.dead_money - before, table.paid[seat]
        playback.raise_base = max(playback.raise_base, table.bet[seat])
        bet = max(bet, in_chips(blind, scale))
        # A post, which is negative, is live but has no say in who starts.
        if blind >= largest_blind:
            largest_blind, last_blind = blind, seat
    if table.first_street or not shape_of(table).has_blinds:
        last_blind = table.button
    elif (
        players == 2 and numbers[ANTES + 2] == numbers[ANTES + 3] and first_mover == 0 and table.stack[1] > 0
    ):
        # With equal blinds heads-up, rule books and PokerKit differ on who starts.
        warn(playback, state.BIG_BLIND_FIRST)
        last_blind = 1
    table.small_blind_seat, table.big_blind_seat = (1, 0) if players == 2 else (0, 1)
    open_betting(table, bet, last_blind)
    size_big_bet(table, playback)


@inner_kernel
def begin(table: Table, playback: Record, numbers: np.ndarray, text: bytes) -> int:
    playback.scale = scale = _find_scale(playback, numbers, text)
    if scale == 0:
        return state.BAD_AMOUNTS
    playback.position, playback.verb = 0, state.NOTHING
    while playback.position < len(text) and playback.verb < state.FOLDS:
        read_action(playback, text)
    first_mover = playback.seat if state.FOLDS <= playback.verb <= state.RAISES else NO_SEAT
    playback.position = 0

    table.num_players = players = int(numbers[state.PLAYERS])
    table.button, table.showdown, table.moved = players - 1, WAIT, 0
    table.big_blind = in_chips(numbers[state.MIN_BET], scale)
    table.small_blind = min(in_chips(max(numbers[ANTES + players], 0.0), scale), table.big_blind)
    table.variant = int(numbers[state.VARIANT])
    table.min_raise = 0 if shape_of(table).is_limit else int(numbers[state.FIXED_RAISE])
    for street in range(len(table.max_raises)):
        table.max_raises[street] = int(numbers[state.MAX_RAISES + street])
    playback.holes_due = shape_of(table).hole_cards * players
    playback.shows_are_moves = int(numbers[state.SHOWS_ARE_MOVES])
    playback.big_bet = in_chips(numbers[state.BIG_BET], scale)
    for slot in range(5):
        table.board[slot] = UNKNOWN
    for seat in range(players):
        table.stack[seat] = table.episode_stack[seat] = in_chips(numbers[ANTES + 2 * players + seat], scale)
        table.hole[seat, 0] = table.hole[seat, 1] = UNKNOWN
    seat_players(table)
    table.street = table.first_street = int(numbers[state.FIRST_STREET])
    _post_forced_bets(table, playback, numbers, first_mover)
    return GOING
