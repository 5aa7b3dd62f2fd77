"""Random streams and the deal.

A deal depends only on the seed, a table number and a hand number. The board takes the first cards and
then each seat its own, so neither the moves nor the size of the table changes anyone's cards.
"""

import secrets

import numpy as np

from holdem_env.core.cards import UNKNOWN
from holdem_env.core.table import Record, Table, seat_index, shape_of, whole_board_size
from holdem_env.support.errors import whole_number
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel
from holdem_env.support.moved import keep_old_names

keep_old_names(__name__)

# What a stream is for. Each purpose has its own, so that using one never shifts another.
CARDS, BUTTON, STACKS, RANDOM_PLAY = range(4)

# SplitMix64's constants.
_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


def checked_seed(seed: int | None) -> int:
    """A 64-bit seed: the one given, or a fresh one from the system."""
    if seed is None:
        return secrets.randbits(64)
    seed = whole_number("seed", seed, 0)
    return seed if seed < 2**64 else int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])


@inline_kernel
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    return bits ^ (bits >> np.uint64(31))


@inline_kernel
def new_stream(seed: np.uint64, table_number: int, hand_number: int, purpose: int) -> np.uint64:
    stream = _mix(np.uint64(seed) + _GAMMA)
    stream = _mix(stream + _GAMMA * np.uint64(table_number + 1))
    return _mix(stream + _GAMMA * np.uint64(4 * hand_number + purpose + 1))


@inline_kernel
def draw(stream: np.uint64, count: int) -> tuple[np.uint64, int]:
    """The stream moved on, and a whole number below `count`."""
    stream = stream + _GAMMA
    return stream, int(np.int64(_mix(stream) >> np.uint64(11)) * (2.0**-53 * count))


@inline_kernel
def draw_card(stream: np.uint64, used: int) -> tuple[np.uint64, int, int]:
    """The stream moved on, `used` (a bit per card number) with one more card, and that card."""
    while True:
        stream, card = draw(stream, 52)
        if not used >> card & 1:
            return stream, used | 1 << card, card


@inline_kernel
def table_stream(table: Table, purpose: int) -> np.uint64:
    return new_stream(table.seed, table.table_number, table.hand_number, purpose)


@inline_kernel
def _try_card(shape: Record, stream: np.uint64, used: int) -> tuple[np.uint64, int, int, int]:
    """One try of `draw_card` from a variant's deck, and 1 if the card is new.

    Dealing over a repeat, with no branch to skip it, takes a third off a deal to six seats.
    """
    stream, index = draw(stream, shape.deck_size)
    card = int(shape.deck[np.uint64(index)])
    return stream, used | 1 << card, card, 1 - (used >> card & 1)


@inner_kernel
def deal_cards(table: Table, stream: np.uint64) -> None:
    """Deals the whole board, face down, and then every seat's hole cards."""
    shape, board_cards = shape_of(table), whole_board_size(table)
    used = slot = 0
    while slot < board_cards:
        stream, used, table.board[slot & 7], is_new = _try_card(shape, stream, used)
        slot += is_new
    for slot in range(board_cards, 5):
        table.board[slot] = UNKNOWN

    # A seat has two slots, and a game of one hole card skips the second.
    slot, step, slots = 0, 1 if shape.hole_cards == 2 else 2, 2 * table.num_players
    while slot < slots:
        stream, used, table.hole[seat_index(slot // 2), slot % 2], is_new = _try_card(shape, stream, used)
        slot += is_new * step
    if shape.hole_cards == 1:
        for seat in range(table.num_players):
            table.hole[seat, 1] = UNKNOWN


@inline_kernel
def _swapped(card: int, one: int, other: int) -> int:
    return other if card == one else one if card == other else card


@inner_kernel
def _swap_cards(table: Table, one: int, other: int) -> None:
    """Exchanges two cards wherever they lie, the undealt deck included."""
    for slot in range(5):
        table.board[slot] = _swapped(table.board[slot], one, other)
    for seat in range(table.num_players):
        for slot in range(2):
            table.hole[seat, slot] = _swapped(table.hole[seat, slot], one, other)


@kernel
def place_cards(table: Table, hole: np.ndarray, board: np.ndarray) -> None:
    """Puts chosen cards into a deal; `UNKNOWN` keeps a slot random. Swapping keeps the rest uniform."""
    for slot in range(5):
        if board[slot] != UNKNOWN:
            _swap_cards(table, int(table.board[slot]), int(board[slot]))
    for seat in range(table.num_players):
        for slot in range(2):
            if hole[seat, slot] != UNKNOWN:
                _swap_cards(table, int(table.hole[seat, slot]), int(hole[seat, slot]))
