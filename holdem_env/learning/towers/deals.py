"""A deal for training: one board, a sample of holdings that every seat may have, and how they fare."""

import functools
from typing import Any

import numpy as np

from holdem_env.core.deck import draw_card
from holdem_env.core.pots import board_cards
from holdem_env.core.ranking import card_bit, hand_value
from holdem_env.core.table import BOARD_SIZES, FLOP, PREFLOP, RIVER, STREETS, TURN, Table
from holdem_env.encoding.strength import write_strength
from holdem_env.encoding.tower_inputs import CARD_INPUTS, SITUATION
from holdem_env.ranges.holdings import HOLDING_MASKS, HOLDINGS
from holdem_env.ranges.matchups import percentiles, pot_shares
from holdem_env.support.jit import kernel, vector_kernel

SAMPLE = 128  # holdings
_STREETS, _CARD_INPUTS = len(STREETS), len(CARD_INPUTS)
_FLOP_RUNOUTS = 24
_MOST_RUNOUTS = 48
_BLOCKED = -1

SHOWDOWN_SHARES = np.dtype(
    (
        np.record,
        [
            # By street: the pot that a column's holding takes from a row's, or 0 if they share a card.
            ("shares", "f4", (_STREETS, SAMPLE * SAMPLE)),
            ("values", "i4", (_MOST_RUNOUTS, SAMPLE)),
            ("runouts", "f4", (SAMPLE,)),  # that the holdings of one row leave possible
        ],
    )
)


@functools.cache
def preflop_shares() -> np.ndarray:
    """(1326, 1326), with the meaning of `shares`."""
    return np.ascontiguousarray(pot_shares(np.arange(len(HOLDINGS))).T, np.float32)


def sample_holdings(tables: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each table's board: `SAMPLE` holdings, and weights with which they stand for all.

    They are spread evenly over the order of the showdown, but the best of each street are drawn far more
    often. The largest bets come from those few, and a sample without them would teach that such bets are
    bluffs.
    """
    values = np.empty((len(tables), _STREETS - 1, len(HOLDINGS)), np.int32)
    _write_values(tables, values)
    order = np.argsort(-values, axis=2)
    priority = np.empty(values.shape)
    np.put_along_axis(priority, order, _priority(np.arange(len(HOLDINGS)) / len(HOLDINGS)), axis=2)
    priority = 1 + priority.sum(axis=1) + _priority(percentiles() / 100)
    priority = np.minimum(priority, 14) * (values[:, -1] != _BLOCKED)  # With more, one could be drawn twice.

    running = np.take_along_axis(priority, order[:, -1], axis=1).cumsum(axis=1)
    marks = (np.arange(SAMPLE) + rng.random((len(tables), 1))) / SAMPLE * running[:, -1:]
    places = np.array([sums.searchsorted(its) for sums, its in zip(running, marks, strict=True)])
    holdings = np.take_along_axis(order[:, -1], places, axis=1)
    weights = 1 / np.take_along_axis(priority, holdings, axis=1)
    return holdings, (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _priority(share_ahead: np.ndarray) -> np.ndarray:
    return 0.05 / (share_ahead + 0.01)


@kernel
def _write_values(tables: np.ndarray, values: np.ndarray) -> None:
    for deal in range(len(tables)):
        whole = board_cards(tables[deal], BOARD_SIZES[RIVER])
        for street in range(FLOP, _STREETS):
            board = board_cards(tables[deal], BOARD_SIZES[street])
            for holding in range(len(HOLDING_MASKS)):
                hole = HOLDING_MASKS[holding]
                values[deal, street - 1, holding] = _BLOCKED if hole & whole else hand_value(hole | board)


@kernel
def write_cards(holdings: np.ndarray, cards: np.ndarray) -> None:
    for place in range(SAMPLE):
        cards[0, place], cards[1, place] = HOLDINGS[holdings[place], 0], HOLDINGS[holdings[place], 1]


@kernel
def write_card_inputs(tables: np.ndarray, holdings: np.ndarray, seen: np.ndarray, out: np.ndarray) -> None:
    """Fills `out`, of (streets, deals, holdings, inputs). It overwrites `seen`, which is one observation."""
    for deal in range(len(tables)):
        table = tables[deal]
        first_street = table.street
        for street in range(_STREETS):
            table.street, count = street, (0, 0, 0.0, 0.0)
            for place in range(SAMPLE):
                high, low = HOLDINGS[holdings[deal, place], 0], HOLDINGS[holdings[deal, place], 1]
                count = write_strength(table, table.actor, high, low, seen, count)
                for at in range(_CARD_INPUTS):
                    out[street, deal, place, at] = seen[SITUATION + at]
        table.street = first_street


@kernel
def write_showdowns(
    table: Table, holdings: np.ndarray, preflop: np.ndarray, stream: np.uint64, showdowns: Any
) -> np.uint64:
    """Fills `shares`, and returns the random stream moved on. Only the flop's are estimates."""
    write_river_showdown(table, holdings, preflop, showdowns)

    flop, turn = board_cards(table, BOARD_SIZES[FLOP]), board_cards(table, BOARD_SIZES[TURN])
    for runout in range(_FLOP_RUNOUTS):
        used = 1 << int(table.board[0]) | 1 << int(table.board[1]) | 1 << int(table.board[2])
        stream, used, one = draw_card(stream, used)
        stream, used, other = draw_card(stream, used)
        _rank(holdings, flop | card_bit(one) | card_bit(other), showdowns.values[runout])
    _compare(showdowns, _FLOP_RUNOUTS, showdowns.shares[PREFLOP], showdowns.shares[FLOP])

    runouts = 0
    for card in range(52):
        if not turn & card_bit(card):
            _rank(holdings, turn | card_bit(card), showdowns.values[runouts])
            runouts += 1
    _compare(showdowns, runouts, showdowns.shares[PREFLOP], showdowns.shares[TURN])
    return stream


@kernel
def write_river_showdown(table: Table, holdings: np.ndarray, preflop: np.ndarray, showdowns: Any) -> None:
    """Fills the `shares` of the first street and the last."""
    for row in range(SAMPLE):
        for column in range(SAMPLE):
            showdowns.shares[PREFLOP, row * SAMPLE + column] = preflop[holdings[row], holdings[column]]
    _rank(holdings, board_cards(table, BOARD_SIZES[RIVER]), showdowns.values[0])
    _compare(showdowns, 1, showdowns.shares[PREFLOP], showdowns.shares[RIVER])


@kernel
def _rank(holdings: np.ndarray, board: int, values: np.ndarray) -> None:
    for place in range(SAMPLE):
        hole = HOLDING_MASKS[holdings[place]]
        values[place] = _BLOCKED if hole & board else hand_value(hole | board)


@vector_kernel
def _compare(showdowns: Any, runouts: int, preflop: np.ndarray, shares: np.ndarray) -> None:
    counts, half, nothing, whole = showdowns.runouts, np.float32(0.5), np.float32(0), np.float32(1)
    for row in range(SAMPLE):
        won, before = shares[row * SAMPLE :], preflop[row * SAMPLE :]
        for column in range(SAMPLE):
            won[column] = counts[column] = 0
        for runout in range(runouts):
            values, theirs = showdowns.values[runout], showdowns.values[runout, row]
            for column in range(0 if theirs == _BLOCKED else SAMPLE):
                won[column] += (
                    whole if values[column] > theirs else half if values[column] == theirs else nothing
                )
                counts[column] += whole if values[column] != _BLOCKED else nothing
        for column in range(SAMPLE):  # Before the flop, any two that can meet have some chance.
            won[column] = won[column] / max(counts[column], whole) if before[column] > 0 else nothing
