"""Pays the pots of a recorded hand, if the cards that the file tells are enough to judge them."""

import holdem_env.history.playback_state as state  # Not from the package, whose edits would recompile this.
from holdem_env.core import pots
from holdem_env.core.cards import UNKNOWN
from holdem_env.core.ranking import RANK_COUNT, card_bit, hand_value
from holdem_env.core.showdown import muck
from holdem_env.core.table import (
    BETTING,
    OVER,
    Record,
    Table,
    in_hand,
    is_whole_hole,
    whole_board_size,
)
from holdem_env.history.playback_state import GOING, warn
from holdem_env.support.jit import inline_kernel, inner_kernel


@inline_kernel
def _is_known(table: Table, seat: int) -> bool:
    return is_whole_hole(table, table.hole[seat, 0], table.hole[seat, 1])


@inline_kernel
def was_shown(playback: Record, card: int) -> bool:
    return card != UNKNOWN and playback.cards_shown >> int(card) & 1 == 1


@inner_kernel
def _withheld(table: Table, playback: Record) -> int:
    """The seats that declined to show, and so cannot beat a hand that did, whatever they were dealt."""
    declined = rivals = 0
    for seat in range(table.num_players):
        if in_hand(table, seat) and playback.ever_spoke >> seat & 1 and not table.shown[seat]:
            declined |= 1 << seat
        elif in_hand(table, seat):
            rivals += 1
    return declined if rivals and not playback.shows_are_moves else 0


@inner_kernel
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
            if was_shown(playback, card) or (card != UNKNOWN and not withheld >> seat & 1):
                partial_best = max(partial_best, hand_value(pots.board_cards(table, 5) | card_bit(card)))
    if best == 0:
        return state.ALL_UNKNOWN
    if silent & unknown or (silent and playback.shows_are_moves):
        return state.NOT_SHOWN
    if unshown:
        warn(playback, state.CARDS_SPEAK)
    return state.PARTLY_SHOWN if partial_best >= best else GOING


@inner_kernel
def settle(table: Table, playback: Record) -> int:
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


@inner_kernel
def _note_split_pots(table: Table, playback: Record) -> None:
    cap, listed = pots.BELOW_ALL_POTS, 0
    while listed < table.pot:
        cap = pots.next_cap(table, cap)
        chips, winners = pots.chips_up_to(table, cap) - listed, pots.pot_winners(table, cap)
        if RANK_COUNT[winners] > 1:
            playback.sharers |= winners
            playback.odd_chips += chips % RANK_COUNT[winners]
        listed += chips
