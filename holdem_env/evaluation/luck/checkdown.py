"""AIVAT's value function, and the corrections that come from it.

A state's value is what each seat would get if nobody bet again: the chips paid so far, in layers by who has
matched them, each going to the best of those hands. Nothing in it is fitted. It changes only when a seat
that owes chips folds or pays, so a hand's result is the value after the blinds plus one change for each
such turn. A correction takes one of those out, and puts in its mean over all that was left to chance: the
board to come, the seat's choice, and any imagined hole cards. Each correction therefore has the mean 0.
"""

import numpy as np

from holdem_env.core.deck import CARDS, draw, draw_card, new_stream, place_cards
from holdem_env.core.pots import board_cards, hole_cards
from holdem_env.core.ranking import card_bit, hand_value
from holdem_env.core.table import (
    MAX_SEATS,
    MUCKED,
    OUT,
    Record,
    Table,
    board_size,
    record_type,
    shape_of,
    whole_board_size,
)
from holdem_env.evaluation.luck.guided_draws import CELLS_PER_WEIGHT, lay_out, look_up
from holdem_env.evaluation.luck.sampled_showdowns import (
    BOARD,
    MOST_SAMPLES,
    SAMPLES,
    pay_samples,
    put_cards,
    rank_samples,
)
from holdem_env.ranges.holdings import HOLDINGS
from holdem_env.ranges.runouts import FULL_DECK, count_cards, deck_of, random_runout
from holdem_env.sim.episodes import deal
from holdem_env.support.instructions import pick
from holdem_env.support.jit import inline_kernel, kernel

MAX_HOLDINGS = 1024  # imagined for one seat
_MAX_LAYERS = 3 * MAX_SEATS
_OTHER_DEALS = 32  # over which the first pot is shared, where the seats are not dealt alike
_NOT_THE_DEAL = np.uint64(0xA1_7A7_5A17)  # Changes the seed, so that samples share nothing with any deal.

HOLDING = record_type(
    [
        ("cards", "i8"),  # as a mask
        ("reach", "f8"),  # the chance of the seat's moves so far, had it held these, up to a common factor
        ("folds", "f8"),  # the chance of a fold at its latest turn
        ("plays", "f8"),  # the chance of the move that was made there
        ("hole", "i1", (2,)),
    ]
)

SCRATCH = record_type(
    [
        ("layers", "i8"),
        ("claimants", "i8", (_MAX_LAYERS,)),  # a bit for each seat
        ("if_paid", "f8", (_MAX_LAYERS,)),  # the chips that the layer gains if the actor calls or raises
        ("if_folded", "f8", (_MAX_LAYERS,)),
        ("cards", "i8", (MAX_SEATS,)),
        ("values", "i8", (MAX_SEATS,)),
        ("choices", "i8", (MAX_SEATS,)),  # how many holdings a seat is drawn from
        ("ends", "f8", (MAX_SEATS, MAX_HOLDINGS)),  # Their reach is laid out in these two.
        ("guide", "u2", (MAX_SEATS, CELLS_PER_WEIGHT * MAX_HOLDINGS)),
        ("held", "i8", (MAX_SEATS,)),  # the holding whose cards a seat has drawn
        ("samples", SAMPLES),
    ]
)


@inline_kernel
def _sample_stream(table: Table, deal: int, purpose: int) -> np.uint64:
    """The same in all hands of a duplicate group, so that sampling errors cancel where the play is alike."""
    return new_stream(table.seed ^ _NOT_THE_DEAL, deal, table.hand_number << 16 | purpose, CARDS)


@inline_kernel
def _seats_in(table: Table) -> int:
    seats = 0
    for seat in range(table.num_players):
        seats |= (1 if table.status[seat] >= MUCKED else 0) << seat
    return seats


@kernel
def _add_layers(table: Table, seats: int, call: int, if_paid: float, if_folded: float, work: Record) -> None:
    """Adds the layers that `seats` contest once the actor has paid `call`, with two weights."""
    awarded = 0
    while seats:
        cap, above = 1 << 62, 0
        for seat in range(table.num_players):
            if seats >> seat & 1:
                cap = min(cap, table.paid[seat] + (call if seat == table.actor else 0))
        chips = table.dead_money
        for seat in range(table.num_players):
            paid = table.paid[seat] + (call if seat == table.actor else 0)
            chips += min(paid, cap)
            above |= (1 if paid > cap else 0) << seat
        chips = chips if seats & above else table.pot + call
        layer = 0
        while layer < work.layers and work.claimants[layer] != seats:
            layer += 1
        if layer == work.layers:
            work.layers += 1
            work.claimants[layer], work.if_paid[layer], work.if_folded[layer] = seats, 0.0, 0.0
        work.if_paid[layer] += if_paid * (chips - awarded)
        work.if_folded[layer] += if_folded * (chips - awarded)
        seats, awarded = seats & above, chips


@inline_kernel
def _rank_hands(table: Table, seats: int, board: int, work: Record) -> None:
    for seat in range(table.num_players):
        if seats >> seat & 1:
            work.values[seat] = hand_value(board | work.cards[seat])


@inline_kernel
def _pay_layer(table: Table, layer: int, folds: float, weight: float, work: Record, out: np.ndarray) -> None:
    best, count = -1, 0
    for seat in range(table.num_players):
        best = max(best, work.values[seat] if work.claimants[layer] >> seat & 1 else -1)
    for seat in range(table.num_players):
        count += work.claimants[layer] >> seat & (1 if work.values[seat] == best else 0)
    chips = weight * (folds * work.if_folded[layer] + (1 - folds) * work.if_paid[layer]) / count
    for seat in range(table.num_players):
        out[seat] += chips * (work.claimants[layer] >> seat & (1 if work.values[seat] == best else 0))


@kernel
def _pay_layers(table: Table, folds: float, weight: float, work: Record, out: np.ndarray) -> None:
    for layer in range(work.layers):
        _pay_layer(table, layer, folds, weight, work, out)


@inline_kernel
def _take_real_cards(table: Table, work: Record) -> int:
    """Returns all the hole cards."""
    dealt = 0
    for seat in range(table.num_players):
        work.cards[seat] = 0 if table.status[seat] == OUT else hole_cards(table, seat) & FULL_DECK
        dealt |= work.cards[seat]
    return dealt


@inline_kernel
def _pay_deal(table: Table, seats: int, weight: float, work: Record, out: np.ndarray) -> None:
    _take_real_cards(table, work)
    _rank_hands(table, seats, board_cards(table, 5), work)
    _pay_layers(table, 0.0, weight, work, out)


@kernel
def correct_deal(tables: np.ndarray, rows: np.ndarray, scratch: np.ndarray, out: np.ndarray) -> None:
    """Overwrites `out[row]` with the correction for the blinds, which on average are shared evenly."""
    work = scratch[0]
    for row in rows:
        table, seats = tables[row], _seats_in(tables[row])
        work.layers = 0
        _add_layers(table, seats, 0, 1.0, 0.0, work)
        for seat in range(table.num_players):
            out[row, seat], work.values[seat] = 0.0, 0
        _pay_layers(table, 0.0, 1.0, work, out[row])
        _pay_deal(table, seats, -1.0, work, out[row])


@kernel
def correct_uneven_deal(
    copies: np.ndarray,  # of the tables at `rows`, whose cards are overwritten
    rows: np.ndarray,
    games: np.ndarray,  # as a `Spot` has them, and its chosen cards
    hole: np.ndarray,
    board: np.ndarray,
    groups: np.ndarray,
    scratch: np.ndarray,
    out: np.ndarray,
) -> None:
    """`correct_deal` where ranges or chosen cards favour some seats, with the mean of other deals.

    A group's hands share those deals and rotate the players, so the error of that mean cancels in a win rate.
    """
    work = scratch[0]
    for index, row in enumerate(rows):
        table, seats = copies[index], _seats_in(copies[index])
        work.layers = 0
        _add_layers(table, seats, 0, 1.0, 0.0, work)
        for seat in range(table.num_players):
            out[row, seat] = 0.0
        _pay_deal(table, seats, -1.0, work, out[row])
        table.seed, table.table_number = _sample_stream(table, groups[index], 0), -1
        for number in range(_OTHER_DEALS):
            table.hand_number = number
            deal(table, games[table.button % len(games)])
            place_cards(table, hole, board)
            _pay_deal(table, seats, 1 / _OTHER_DEALS, work, out[row])


@inline_kernel
def _pick(totals: np.ndarray, count: int, share: float) -> int:
    low, high, target = 0, count - 1, share * totals[count - 1]
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if totals[middle] <= target else (low, middle)
    return low


@inline_kernel
def _lay_out_holdings(
    table: Table, seats: int, choices: int, first: np.ndarray, holdings: np.ndarray, work: Record
) -> None:
    """Readies each seat that has imagined holdings for `_redraw`."""
    for seat in range(table.num_players):
        imagined = choices > 1 and seats >> seat & 1 == 1 and first[seat] >= 0
        work.choices[seat], work.held[seat] = choices if imagined else 0, first[seat]
        if imagined:
            for index in range(choices):
                work.ends[seat, index] = holdings[first[seat] + index].reach
            lay_out(work.ends[seat][:choices], work.guide[seat])


@inline_kernel
def _redraw(
    stream: np.uint64, used: int, seat: int, first: int, holdings: np.ndarray, work: Record
) -> tuple[np.uint64, int]:
    """A step of a Metropolis chain, which starts at the real cards and so is in balance from its first.

    A seat draws a holding by its reach, and takes it unless another has one of its cards. Returns the stream
    moved on, and the cards that are then `used`.
    """
    stream, bits = draw(stream, 1 << 52)
    index = first + look_up(work.ends[seat], work.guide[seat], work.choices[seat], bits * 2.0**-52)
    cards, others = holdings[np.uint64(index)].cards, used ^ work.cards[seat]
    work.held[seat] = pick(cards & others == 0, index, work.held[seat])
    work.cards[seat] = pick(cards & others == 0, cards, work.cards[seat])
    return stream, others | work.cards[seat]


@inline_kernel
def _is_contested(layer: int, work: Record) -> bool:
    """A layer with one claimant does not depend on the cards."""
    return work.claimants[layer] & (work.claimants[layer] - 1) != 0


@inline_kernel
def _pay_contested_layers(
    table: Table, seats: int, count: int, weight: float, work: Record, out: np.ndarray
) -> None:
    for seat in range(table.num_players):
        if seats >> seat & 1:
            rank_samples(work.samples, count, seat, shape_of(table).hole_cards + whole_board_size(table))
    for layer in range(work.layers):
        if _is_contested(layer, work):
            if_folded, if_paid = weight * work.if_folded[layer], weight * work.if_paid[layer]
            pay_samples(work.samples, count, work.claimants[layer], if_folded, if_paid, out)


@kernel
def correct_turns(
    spots: np.ndarray,  # the public state at each turn
    tables: np.ndarray,  # all the cards
    rows: np.ndarray,
    deals: np.ndarray,
    folded: np.ndarray,  # by turn: whether the actor did fold
    folds: np.ndarray,  # by turn: the chance that it would
    samples: np.ndarray,  # by turn: how many boards and holdings to average over; 0 to pass over it
    choices: np.ndarray,  # by turn: how many of each seat's holdings count; the first is the real one
    first: np.ndarray,  # by row and seat: where its holdings start, or -1 if it has only the real one
    holdings: np.ndarray,
    chosen: int,  # a mask of the board cards that are not left to chance
    scratch: np.ndarray,
    out: np.ndarray,
) -> None:
    """Adds to `out[row]` the correction for each turn. `samples` and `choices` must not depend on cards."""
    work = scratch[0]
    for turn in range(len(rows)):
        if samples[turn] == 0:
            continue
        row, spot = rows[turn], spots[turn]
        table, actor, seats = tables[row], spot.actor, _seats_in(spot)
        work.layers = 0
        _add_layers(spot, seats, 0, -1.0, -1.0, work)
        _add_layers(spot, seats, spot.to_call, 1.0, 0.0, work)
        _add_layers(spot, seats ^ 1 << actor, 0, 0.0, 1.0, work)

        board = board_cards(table, board_size(spot)) | chosen
        deck, to_come = deck_of(spot), whole_board_size(spot) - count_cards(board)
        used = board | _take_real_cards(table, work)
        _rank_hands(spot, seats, board_cards(table, 5), work)
        _pay_layers(spot, 1.0 if folded[turn] else 0.0, -1.0, work, out[row])
        out[row, actor] += 0 if folded[turn] else spot.to_call

        _lay_out_holdings(spot, seats, choices[turn], first[row], holdings, work)
        stream = _sample_stream(table, deals[row], MAX_SEATS + spot.move_count)
        weight, mean_folds = 1 / samples[turn], 0.0
        for done in range(0, samples[turn], MOST_SAMPLES):
            count = min(samples[turn] - done, MOST_SAMPLES)
            for sample in range(count):
                for seat in range(spot.num_players & 15):  # The mask spares each index a check of its sign.
                    if work.choices[seat]:
                        stream, used = _redraw(stream, used, seat, first[row, seat], holdings, work)
                    put_cards(work.samples, seat, sample, work.cards[seat])
                stream, runout = random_runout(stream, deck ^ used, to_come)
                put_cards(work.samples, BOARD, sample, board | runout)
                fold_chance = holdings[work.held[actor]].folds if work.choices[actor] else folds[turn]
                work.samples.folds[sample] = fold_chance
                mean_folds += weight * fold_chance
            _pay_contested_layers(spot, seats, count, weight, work, out[row])
        for layer in range(work.layers):
            if not _is_contested(layer, work):
                _pay_layer(spot, layer, mean_folds, 1.0, work, out[row])
        out[row, actor] -= (1 - mean_folds) * spot.to_call


@kernel
def imagine_holdings(
    tables: np.ndarray,
    deals: np.ndarray,
    ranges: np.ndarray,  # in a subgame, the running weights of the first player's holdings and the second's
    first: np.ndarray,
    counts: np.ndarray,
    holdings: np.ndarray,
) -> None:
    """Gives each seat its real cards and then others, each drawn as the dealer would for that seat alone.

    In a game of one hole card, the others are the rest of the deck, and a count must be the deck's size.
    """
    for row in range(len(first)):
        table, shape = tables[row], shape_of(tables[row])
        for seat in range(first.shape[1]):
            stream = _sample_stream(table, deals[row], seat)
            one, other = int(table.hole[seat, 0]), int(table.hole[seat, 1])
            for index in range(counts[row, seat]):
                holding = holdings[first[row, seat] + index]
                holding.hole[0], holding.hole[1] = one, other
                holding.cards = (card_bit(one) | card_bit(other)) & FULL_DECK
                holding.reach, holding.folds = 1.0, 0.0
                if shape.hole_cards == 1:
                    one = int(shape.deck[index + int(shape.deck[index] >= table.hole[seat, 0])])
                elif len(ranges):
                    stream, bits = draw(stream, 1 << 52)
                    drawn = _pick(ranges[int(seat == table.button)], len(HOLDINGS), bits * 2.0**-52)
                    one, other = int(HOLDINGS[drawn, 0]), int(HOLDINGS[drawn, 1])
                else:
                    stream, used, one = draw_card(stream, 0)
                    stream, used, other = draw_card(stream, used)
