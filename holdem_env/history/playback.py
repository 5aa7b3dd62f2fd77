"""Drives the engine through a recorded hand, and checks each action against it.

Seats are in the file's order, so the button is the last. The table's showdown is `WAIT`: the file turns
the cards up, and `settle` pays the pots if they can be known.
"""

import numpy as np

import holdem_env.history.playback_state as state  # Not from the package, whose edits would recompile this.
from holdem_env.core import moves, pots
from holdem_env.core.betting import legal_move, pass_turn, play, wager
from holdem_env.core.cards import UNKNOWN
from holdem_env.core.dealer import open_betting, post_ante, post_dead, seat_players
from holdem_env.core.ranking import RANK_COUNT, card_bit, hand_value
from holdem_env.core.showdown import muck
from holdem_env.core.table import (
    ACTIVE,
    BETTING,
    FOLDED,
    NO_SEAT,
    OVER,
    SHOWDOWN,
    TURN,
    WAIT,
    Record,
    Table,
    board_size,
    in_hand,
    is_whole_hole,
    round_bet,
    shape_of,
    whole_board_size,
)
from holdem_env.history.playback_state import ANTES, GOING, finer_scale, in_chips, read_action, warn
from holdem_env.support.jit import inline_kernel, kernel


@kernel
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
def _smallest_bet(table: Table, playback: Record) -> int:
    return playback.big_bet if table.street >= TURN else round_bet(table)


@kernel
def _size_big_bet(table: Table, playback: Record) -> None:
    """As a round opens, offers its first turn again if the file's big bet is not twice the small one."""
    if table.phase == BETTING and _smallest_bet(table, playback) != round_bet(table):
        table.full_raise = playback.big_bet
        pass_turn(table, table.button)


@kernel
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
    _size_big_bet(table, playback)


@kernel
def _begin(table: Table, playback: Record, numbers: np.ndarray, text: bytes) -> int:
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


@kernel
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


@inline_kernel
def _is_known(table: Table, seat: int) -> bool:
    return is_whole_hole(table, table.hole[seat, 0], table.hole[seat, 1])


@inline_kernel
def _was_shown(playback: Record, card: int) -> bool:
    return card != UNKNOWN and playback.cards_shown >> int(card) & 1 == 1


@kernel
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
    table.shown[seat] |= _was_shown(playback, hole[0]) and _was_shown(playback, hole[hole_cards - 1])
    return GOING


@kernel
def _show_or_muck(table: Table, playback: Record, mucks: bool) -> int:
    seat = playback.seat
    was_shown = table.shown[seat]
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
    if playback.shows_are_moves and (mucks or table.shown[seat] != was_shown):
        table.actor = seat
        play(table, moves.MUCK if mucks else moves.SHOW)
        table.actor = NO_SEAT
    elif mucks:
        muck(table, seat)
    return GOING


@kernel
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
            is_full = amount >= playback.raise_base + _smallest_bet(table, playback)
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
        _size_big_bet(table, playback)
    return GOING


@kernel
def _withheld(table: Table, playback: Record) -> int:
    """The seats that declined to show, and so cannot beat a hand that did, whatever they were dealt."""
    declined = rivals = 0
    for seat in range(table.num_players):
        if in_hand(table, seat) and playback.ever_spoke >> seat & 1 and not table.shown[seat]:
            declined |= 1 << seat
        elif in_hand(table, seat):
            rivals += 1
    return declined if rivals and not playback.shows_are_moves else 0


@kernel
def _can_judge(table: Table, playback: Record, cap: int, withheld: int) -> int:
    """Whether the file says who wins the pot that `cap` closes."""
    claimants, best, silent, unknown, unshown, partial_best = 0, 0, 0, 0, 0, 0
    for seat in range(table.num_players):
        claimants |= (1 if in_hand(table, seat) and table.paid[seat] >= cap else 0) << seat
    if claimants & (claimants - 1) == 0:
        return GOING
    if playback.board_count < whole_board_size(table):
        return state.STOPS_EARLY
    for slot in range(playback.board_count):
        if table.board[slot] == UNKNOWN:
            return state.BOARD_UNKNOWN
    for seat in range(table.num_players):
        if not claimants >> seat & 1:
            continue
        declined = playback.spoke >> seat & 1 and not playback.shows_are_moves
        silent |= (0 if table.shown[seat] or declined else 1) << seat
        unknown |= (0 if _is_known(table, seat) else 1) << seat
        if _is_known(table, seat) and not withheld >> seat & 1:
            best = max(best, pots.showdown_value(table, seat))
            unshown |= (0 if table.shown[seat] else 1) << seat
            continue
        for card in table.hole[seat]:
            if _was_shown(playback, card) or (card != UNKNOWN and not withheld >> seat & 1):
                partial_best = max(partial_best, hand_value(pots.board_cards(table, 5) | card_bit(card)))
    if best == 0:
        return state.ALL_UNKNOWN
    if silent & unknown or (silent and playback.shows_are_moves):
        return state.NOT_SHOWN
    if unshown:
        warn(playback, state.CARDS_SPEAK)
    return state.PARTLY_SHOWN if partial_best >= best else GOING


@kernel
def _settle(table: Table, playback: Record) -> int:
    if table.phase == BETTING or playback.holes_due > 0:
        return state.STOPS_EARLY
    if table.phase == OVER:
        return state.SETTLED
    cap, withheld = pots.BELOW_ALL_POTS, _withheld(table, playback)
    while cap < pots.top_cap(table):
        cap = pots.next_cap(table, cap)
        outcome = _can_judge(table, playback, cap, withheld)
        if outcome != GOING:
            return outcome
    for seat in range(table.num_players):
        if _is_known(table, seat) and withheld >> seat & 1:
            muck(table, seat)
        elif _is_known(table, seat) and in_hand(table, seat) and playback.warnings >> state.CARDS_SPEAK & 1:
            table.shown[seat] = True
    _note_split_pots(table, playback)
    pots.award_pots(table)
    return state.SETTLED


@kernel
def _note_split_pots(table: Table, playback: Record) -> None:
    cap, listed = pots.BELOW_ALL_POTS, 0
    while listed < table.pot:
        cap = pots.next_cap(table, cap)
        chips, winners = pots.chips_up_to(table, cap) - listed, pots.pot_winners(table, cap)
        if RANK_COUNT[winners] > 1:
            playback.sharers |= winners
            playback.odd_chips += chips % RANK_COUNT[winners]
        listed += chips


@kernel
def play_back(tables: np.ndarray, playbacks: np.ndarray, numbers: np.ndarray, text: bytes, stop: int) -> None:
    """Replays a hand until `stop` actions are done, or to its end if `stop` is negative.

    A `stop` of 0 or less starts the hand afresh; a later one carries on. Overwrites the first two arrays.
    """
    if stop <= 0:
        playbacks.view(np.int64)[:] = 0
    table, playback = tables[0], playbacks[0]
    outcome = _begin(table, playback, numbers, text) if stop <= 0 else GOING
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
    playback.outcome = _settle(table, playback) if outcome == GOING and stop < 0 else outcome
