"""Deals two players their cards from weighted ranges, with card removal.

The first holding is drawn by its chance over all deals, and the second from those that it leaves. So no
deal is thrown away, and ranges that nearly exclude each other are almost as quick as any.
"""

import numpy as np

from holdem_env.core.cards import UNKNOWN
from holdem_env.core.deck import CARDS, draw, draw_card, new_stream
from holdem_env.core.table import Record, Table, record_type, whole_board_size
from holdem_env.ranges.holdings import HOLDING_MASKS, HOLDINGS
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel

DEALS = record_type(
    [
        ("board_size", "i8"),  # how many cards are given
        ("board", "i8", (5,)),
        ("running_weight", "f8", (2, len(HOLDINGS))),  # of the first player, times that which it leaves
        ("second_weight", "f8", (len(HOLDINGS),)),
    ]
)

_CARD_BITS = (1 << HOLDINGS).sum(axis=1)  # A bit for each card's number, as `draw_card` keeps them.
_BLIND_DRAWS = 8  # of the second holding, before those that the first one leaves are listed


def deals_record(board: list[int], first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """An array of one `DEALS` record, from each holding's weight. None with a board card may have any."""
    record = np.zeros(1, DEALS)
    record["board_size"], record["board"][0, : len(board)] = len(board), board
    first, second = first / first.max(), second / second.max()
    left = np.zeros(len(HOLDINGS))
    _weigh_what_is_left(second, left)
    record["running_weight"] = (first * left).cumsum(), second.cumsum()
    record["second_weight"] = second
    return record


@kernel
def _weigh_what_is_left(weights: np.ndarray, left: np.ndarray) -> None:
    # Taking each card's weight from the total would be quicker, but would round a small rest away.
    for holding in range(len(weights)):
        total = 0.0
        for other in range(len(weights)):
            total += weights[other] * (HOLDING_MASKS[holding] & HOLDING_MASKS[other] == 0)
        left[holding] = total


@inline_kernel
def _draw_share(stream: np.uint64) -> tuple[np.uint64, float]:
    stream, number = draw(stream, 2**52)
    return stream, number * 2.0**-52


@inline_kernel
def _draw_holding(stream: np.uint64, deals: Record, player: int) -> tuple[np.uint64, int]:
    stream, share = _draw_share(stream)
    low, high = 0, len(HOLDINGS) - 1
    target = share * deals.running_weight[player, high]
    while low < high:
        middle = (low + high) // 2
        if deals.running_weight[player, middle] > target:
            high = middle
        else:
            low = middle + 1
    return stream, low


@inner_kernel
def _draw_second(stream: np.uint64, deals: Record, taken: int) -> tuple[np.uint64, int]:
    for _ in range(_BLIND_DRAWS):
        stream, holding = _draw_holding(stream, deals, 1)
        if _CARD_BITS[holding] & taken == 0:
            return stream, holding
    left = 0.0
    for holding in range(len(HOLDINGS)):
        left += deals.second_weight[holding] * (_CARD_BITS[holding] & taken == 0)
    stream, share = _draw_share(stream)
    target, drawn = share * left, 0
    for holding in range(len(HOLDINGS)):
        if target >= 0 and deals.second_weight[holding] > 0 and _CARD_BITS[holding] & taken == 0:
            target, drawn = target - deals.second_weight[holding], holding
    return stream, drawn


@inner_kernel
def deal_from_ranges(table: Table, deals: Record, stream: np.uint64) -> None:
    """Overwrites the whole board and both seats' hole cards, each pair with its higher card first.

    The table's button must be set, since the first range is that of the other seat.
    """
    stream, first = _draw_holding(stream, deals, 0)
    stream, second = _draw_second(stream, deals, _CARD_BITS[first])
    for slot in range(2):
        table.hole[1 - table.button, slot] = HOLDINGS[first, slot]
        table.hole[table.button, slot] = HOLDINGS[second, slot]
    used = _CARD_BITS[first] | _CARD_BITS[second]
    for slot in range(5):
        if slot < deals.board_size:
            card = deals.board[slot]
            used |= 1 << card
        elif slot < whole_board_size(table):
            stream, used, card = draw_card(stream, used)
        else:
            card = UNKNOWN
        table.board[slot] = card


@kernel
def deal_boards(tables: np.ndarray, deals: np.ndarray, seed: np.uint64, boards: np.ndarray) -> None:
    """Overwrites each row of `boards` with the first cards of a deal, made on the first of `tables`."""
    for row in range(len(boards)):
        deal_from_ranges(tables[0], deals[0], new_stream(seed, row, 0, CARDS))
        for slot in range(boards.shape[1]):
            boards[row, slot] = tables[0].board[slot]
