"""Draws the cards that a view does not show, which makes it a hand that can be played on."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from holdem_env.core.cards import UNKNOWN, parse_cards
from holdem_env.core.showdown import is_beaten
from holdem_env.core.table import ACTIVE, MUCK_LOSERS, MUCKED, Table, copy_tables, seats_after
from holdem_env.core.variants import Shape
from holdem_env.ranges.holdings import holdings_of
from holdem_env.ranges.range import Range
from holdem_env.support.errors import InputError, quote, whole_number
from holdem_env.support.generators import checked_generator
from holdem_env.support.jit import kernel

_TRIES = (8, 1024, 100_000, 1_000_000)  # Deals that are drawn at once, until one repeats no card.


def _weights_by_seat(ranges: Any, table: Table, shape: Shape, observer: int) -> dict[int, np.ndarray]:
    """The weight of each holding at the other seats, from any form that `Views.sample_hand` takes."""
    players = int(table["num_players"])
    others = [seat for seat in range(players) if seat != observer]
    if isinstance(ranges, Mapping):
        by_seat = {whole_number("A seat of ranges", seat, 0, players - 1): ranges[seat] for seat in ranges}
    elif not _lists_ranges(ranges):
        by_seat = {seat: ranges for seat in others if table["status"][seat] >= MUCKED}
    elif len(ranges) in (players, len(others)):
        by_seat = dict(zip(range(players) if len(ranges) == players else others, ranges, strict=True))
    else:
        raise InputError(
            f"ranges lists {len(ranges)} seats, but the table has {players}. Give a range or None for each "
            "seat, or a dict such as {1: 'QQ+,AKs'}."
        )
    return {seat: _weights(by_seat[seat], shape) for seat in others if by_seat.get(seat) is not None}


def _lists_ranges(ranges: Any) -> bool:
    if isinstance(ranges, np.ndarray):
        return ranges.ndim == 2
    return isinstance(ranges, list | tuple) and not all(isinstance(one, numbers.Real) for one in ranges)


def _weights(hands: Any, shape: Shape) -> np.ndarray:
    if shape.hole_cards == 2:
        return Range(hands).weights
    if isinstance(hands, str):
        cards = list(shape.deck) if hands == "random" else parse_cards(hands)
        shape.check_in_deck(cards)
        hands = np.isin(shape.deck, cards)
    weights = np.asarray(hands)
    is_usable = weights.shape == (len(shape.deck),) and weights.dtype.kind in "biuf"
    if not (is_usable and 0 <= weights.min() <= weights.max() <= 1):
        raise InputError(
            f"In a game of one hole card, a range lists cards, such as 'Kc,Qc', or has a weight from 0 to 1 "
            f"for each of the deck's {len(shape.deck)}. It cannot be {quote(hands)}."
        )
    return weights.astype(np.float64)


def deal_hidden_cards(
    record: np.ndarray, shape: Shape, observer: int, ranges: Any, subgame_ranges: Sequence[Range], seed: Any
) -> None:
    """Overwrites each unknown card of `record`, an array of one table.

    A seat draws by the user's `ranges`, or else by the range that its subgame dealt it from, or else evenly.
    """
    table = record[0]
    weights = {} if ranges is None else _weights_by_seat(ranges, table, shape, observer)
    first = int(table["button"]) + 1
    dealt_from = {(first + player) % 2: hands.weights for player, hands in enumerate(subgame_ranges)}
    rng = checked_generator("seed", seed)
    hole = table["hole"][: table["num_players"], : shape.hole_cards]
    board = table["board"][: shape.board_sizes[-1]]
    if live := _live_weights(record, shape, weights, dealt_from):
        hole[list(live)] = _draw_holdings(holdings_of(shape), list(live.values()), rng)
    dealt = {*hole.ravel().tolist(), *board.tolist()}
    deck = rng.permutation([card for card in shape.deck if card not in dealt])
    for cards in (board, hole):
        count = np.count_nonzero(cards == UNKNOWN)
        cards[cards == UNKNOWN], deck = deck[:count], deck[count:]


def _live_weights(
    record: np.ndarray, shape: Shape, weights: Mapping[int, np.ndarray], dealt_from: Mapping[int, np.ndarray]
) -> dict[int, np.ndarray]:
    """By seat that is not dealt evenly, the weights of the holdings that fit all that is seen."""
    table, live = record[0], dict[int, np.ndarray]()
    players = table["num_players"]
    lost = np.flatnonzero(table["status"][:players] == MUCKED) if table["showdown"] == MUCK_LOSERS else ()
    for seat in sorted({*weights, *dealt_from, *map(int, lost)}):
        if (table["hole"][seat] != UNKNOWN).any():
            continue
        holdings = holdings_of(shape)
        seen = np.concatenate([table["board"], table["hole"][:players].ravel()])
        fits = np.count_nonzero(np.isin(holdings, seen), axis=1) == 0
        if seat in lost:
            _keep_beaten(copy_tables(record), seat, holdings, fits)
        live[seat] = fits * weights.get(seat, dealt_from.get(seat, 1.0))
        if seat not in weights and not live[seat].any():
            live[seat] = fits * 1.0  # Cards that were chosen or imagined may leave a subgame's range empty.
        if not live[seat].any():
            raise InputError(
                f"No holding in the range of seat {seat} fits the view: each has a card that is seen "
                "elsewhere, or would not have been mucked. Widen the range."
            )
    return live


def _draw_holdings(
    holdings: np.ndarray, weights: Sequence[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """A holding by each of `weights`. To deal seat after seat instead would favour the first one's range."""
    chances = [each / each.sum() for each in weights]
    for tries in _TRIES:
        drawn = np.stack([rng.choice(len(holdings), tries, p=each) for each in chances], axis=1)
        deals = holdings.astype(np.int8)[drawn]
        fits = np.diff(np.sort(deals.reshape(tries, -1))).all(axis=1)
        if fits.any():
            return deals[fits.argmax()]
    raise InputError(
        f"The ranges of {len(weights)} seats leave next to no deal in which all cards differ. Widen them."
    )


@kernel
def _keep_beaten(tables: np.ndarray, seat: int, holdings: np.ndarray, fits: np.ndarray) -> None:
    """Clears `fits` for the holdings that `seat` would have shown. It overwrites the table."""
    table = tables[0]
    first = (table.button + 1) % table.num_players
    for other in range(table.num_players):
        if seats_after(table, first, other) >= seats_after(table, first, seat):  # Its turn had not come.
            table.shown[other] = False
            if table.status[other] == MUCKED:
                table.status[other] = ACTIVE
    for index in range(len(holdings)):
        if fits[index]:
            for slot in range(holdings.shape[1]):
                table.hole[seat, slot] = holdings[index, slot]
            fits[index] = is_beaten(table, seat)
