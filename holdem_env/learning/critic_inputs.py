"""What the critic is told beside the actor's observation: every seat's cards, but no card still to come."""

import numpy as np

from holdem_env.core.deck import CARDS, new_stream
from holdem_env.core.pots import board_cards, hole_cards
from holdem_env.core.ranking import hand_value, rank_of, ranks_held
from holdem_env.core.table import (
    OUT,
    PREFLOP,
    Table,
    board_size,
    cards_to_come,
    in_hand,
    next_seat,
    seats_after,
    shape_of,
)
from holdem_env.encoding.made_hands import own_flush, straight_outs
from holdem_env.encoding.standing import holdings_ahead
from holdem_env.ranges.runouts import deck_of, random_runout
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel

SEAT_WIDTH = 12
_EQUITY, _WITHOUT_ACTOR, _FROZEN, _HIGH, _LOW, _SUITED, _PAIR, _RANK, _NEAR_NUTS, _FLUSH_DRAW, _OUTS, _IN = (
    range(SEAT_WIDTH)
)
_RUNOUTS = 32
_NOT_THE_DEAL = np.uint64(0xC217_1C)


@inner_kernel
def _write_equities(table: Table, scratch: np.ndarray, out: np.ndarray) -> None:
    """Each seat's share of sampled showdowns, with the actor in the hand and without it."""
    holes, places, values = scratch[0], scratch[1], scratch[2]  # Of the seats in the hand, the actor first.
    board, count, seat = board_cards(table, board_size(table)), 0, table.actor
    deck = deck_of(table) ^ board
    for place in range(table.num_players):
        holes[count], places[count] = hole_cards(table, seat), place
        deck &= ~holes[count] if table.status[seat] != OUT else -1
        count += in_hand(table, seat)
        seat = next_seat(table, seat)
    stream = new_stream(
        table.seed ^ _NOT_THE_DEAL, table.table_number, 4 * table.hand_number + table.street, CARDS
    )
    runouts = _RUNOUTS if cards_to_come(table) else 1
    for _ in range(runouts):
        stream, runout = random_runout(stream, deck, cards_to_come(table))
        best, winners = -1, 0  # Among the others.
        for i in range(count):
            values[i] = hand_value(board | runout | holes[i])
            best = max(best, values[i] if i else -1)
        for i in range(1, count):
            winners += values[i] == best
        others_share = (values[0] <= best) / ((winners + (values[0] == best)) * runouts)
        out[0, _EQUITY] += 1 / runouts - winners * others_share
        for i in range(1, count):
            out[places[i], _EQUITY] += (values[i] == best) * others_share
            out[places[i], _WITHOUT_ACTOR] += (values[i] == best) / (winners * runouts)


@inline_kernel
def _write_card(table: Table, seat: int, out: np.ndarray) -> None:
    """`_write_cards` in Leduc and Kuhn: the card's rank within the deck, and whether it pairs the board."""
    shape, rank = shape_of(table), rank_of(table.hole[seat, 0])
    lowest, highest = rank_of(shape.deck[0]), rank_of(shape.deck[shape.deck_size - 1])
    out[_IN] = 1
    out[_HIGH] = (rank - lowest) / (highest - lowest)
    out[_PAIR] = ranks_held(board_cards(table, board_size(table))) >> rank & 1


@inline_kernel
def _write_cards(table: Table, seat: int, out: np.ndarray) -> None:
    one, other = int(table.hole[seat, 0]), int(table.hole[seat, 1])
    out[_IN] = 1
    out[_HIGH], out[_LOW] = (max(one, other) >> 2) / 12, (min(one, other) >> 2) / 12
    out[_SUITED], out[_PAIR] = one & 3 == other & 3, one >> 2 == other >> 2
    # The actor's own observation says the rest.
    if table.street != PREFLOP and seat != table.actor:
        hole, board = hole_cards(table, seat), board_cards(table, board_size(table))
        ahead, level = holdings_ahead(hole, board)
        out[_RANK], out[_NEAR_NUTS] = 1 - ahead - level / 2, max(1 - 6 * (ahead + level / 2), 0)
        out[_FLUSH_DRAW] = cards_to_come(table) > 0 and own_flush(hole, board)[0] == 4
        out[_OUTS] = (cards_to_come(table) > 0) * min(straight_outs(hole, board), 2) / 2


@kernel
def write_critic_inputs(
    tables: np.ndarray,
    against_opponent: bool,
    scratch: np.ndarray,
    privileged: np.ndarray,
    baselines: np.ndarray,
) -> None:
    """Fills two arrays of zeros, whose seats are counted from the actor.

    `privileged` is (tables, seats, SEAT_WIDTH). `baselines` is (tables, 2, seats): the big blinds that each
    seat wins if the actor folds, or calls, and then nobody bets again. The critic learns the rest.
    """
    for row in range(len(tables)):
        table = tables[row]
        if table.actor < 0:
            continue
        _write_equities(table, scratch, privileged[row])
        for seat in range(table.num_players):
            place = seats_after(table, table.actor, seat)
            own = privileged[row, place]
            own[_FROZEN] = against_opponent and seat > 0
            if in_hand(table, seat) and shape_of(table).hole_cards == 1:
                _write_card(table, seat, own)
            elif in_hand(table, seat):
                _write_cards(table, seat, own)
            paid = table.starting_stack[seat] - table.stack[seat]
            called = own[_EQUITY] * (table.pot + table.to_call) - (table.to_call if place == 0 else 0)
            baselines[row, 0, place] = (own[_WITHOUT_ACTOR] * table.pot - paid) / table.big_blind
            baselines[row, 1, place] = (called - paid) / table.big_blind
