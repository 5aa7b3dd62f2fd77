"""The record that holds one table: everything about a hand in play, in under 2 KB."""

import itertools
from typing import Any

import numpy as np

from holdem_env.core.rules import Rules
from holdem_env.core.variants import STREETS as STREETS
from holdem_env.core.variants import VARIANTS, Shape
from holdem_env.support.instructions import CACHE_LINE, bits_below, copy_fields, lowest_bit, pick
from holdem_env.support.jit import inline_kernel
from holdem_env.support.moved import keep_old_names
from holdem_env.support.settings import declared

keep_old_names(__name__)

MAX_SEATS = 10
NO_SEAT = -1
KEPT_MOVES = 64

PREFLOP, FLOP, TURN, RIVER = range(4)
BOARD_SIZES = VARIANTS[
    "no-limit"
].board_sizes  # For what is about hold'em alone. `board_size` knows any game.

# A table's phase.
BETTING, SHOWDOWN, OVER = range(3)

# A seat's status. The last two are those of a seat that is still in the hand.
STATUSES = ("out", "folded", "mucked", "active", "all-in")
OUT, FOLDED, MUCKED, ACTIVE, GONE_ALL_IN = range(5)

# The choices of `Rules.min_raise` and `Rules.showdown`. WAIT stops before the showdown, for a caller that
# learns the cards later.
PREVIOUS_RAISE, ONE_BIG_BLIND = range(2)
SHOW_ALL, MUCK_LOSERS, CHOOSE, WAIT = range(4)

NOT_ACTED = -1
NO_CAP = 0
NO_PLACE = 0

# Kernels take records; these names say which kind.
Table = Any
Record = Any


def record_type(fields: list[tuple[Any, ...]]) -> np.dtype:
    """A structured dtype whose fields can be read with a dot, compiled or not."""
    return np.dtype((np.record, np.dtype(fields, align=True)))


# Each setting of `Rules` is a field of the same name, here and in every table. A name among choices becomes
# its index, and None becomes 0. In a game without blinds, `big_blind` is the ante, which is its "bb".
_LISTS = {"stack": (MAX_SEATS,), "max_raises": (len(STREETS),)}
RULES = record_type([(name, "i8", _LISTS.get(name, ())) for name in declared(Rules)])
SINGLE_RULES = tuple(name for name in declared(Rules) if name not in _LISTS)

# A variant's `Shape`. Tables name theirs by its index.
SHAPE = record_type(
    [
        ("is_limit", "?"),
        ("has_blinds", "?"),
        ("hole_cards", "i8"),
        ("last_street", "i8"),
        ("deck_size", "i8"),
        ("deck_bits", "i8"),  # a bit for each card number in the deck
        ("board_sizes", "i8", (len(STREETS),)),
        ("bet_sizes", "i8", (len(STREETS),)),
        ("deck", "i1", (52,)),
    ]
)


def _shape_record(shape: Shape) -> np.ndarray:
    record = np.zeros(1, SHAPE)
    for name in ("is_limit", "has_blinds", "hole_cards"):
        record[name] = getattr(shape, name)
    for name in ("board_sizes", "bet_sizes", "deck"):
        record[name][0, : len(getattr(shape, name))] = getattr(shape, name)
    record["last_street"] = len(shape.streets) - 1
    record["deck_size"], record["deck_bits"] = len(shape.deck), sum(1 << card for card in shape.deck)
    return record


VARIANT_NAMES = declared(Rules)["variant"].choices
SHAPES = np.frombuffer(b"".join(_shape_record(VARIANTS[name]).tobytes() for name in VARIANT_NAMES), SHAPE)

MOVE = record_type(
    [
        ("amount", "i8"),  # chips: the seat's total for the round after the move
        ("pot_fraction", "f4"),  # of a raise: what it adds to the bet, over the pot after a call
        ("seat", "i1"),
        ("street", "i1"),
        ("kind", "i1"),  # moves.RAISE, FOLD, CHECK, CALL, SHOW or MUCK
        ("all_in", "?"),
    ]
)

# What every move needs comes first, in as few cache lines as it fits. What is needed only as a hand starts or
# ends comes last. The padding lets each record of a batch start on a cache line.
_RULES_IN_PLAY = ("num_players", "big_blind", "min_raise", "showdown", "variant")
_FOR_EVERY_MOVE: list[tuple[Any, ...]] = [
    # The turn. The three amounts are chips, for the actor; both limits are 0 if it may not raise.
    ("phase", "i8"),
    ("street", "i8"),
    ("actor", "i8"),  # seat, or NO_SEAT
    ("to_call", "i8"),
    ("min_raise_to", "i8"),
    ("max_raise_to", "i8"),
    ("move_count", "i8"),
    ("raise_marks", "u8"),  # a bit for each slot of `moves` that holds a raise of this hand
    ("moved", "i8"),  # a bit for each seat that has moved in the episode
    ("players_in", "i8"),  # seats still in the hand
    # The betting round, in chips.
    ("current_bet", "i8"),
    ("full_raise", "i8"),  # what a full raise must add
    ("raises", "i8"),  # full bets and raises made
    ("pot", "i8"),  # all chips paid in this hand
    ("dead_money", "i8"),  # the part of the pot that counts toward nobody's total
    ("last_betting_street", "i8"),
    # Fixed for the hand.
    *((name, "i8") for name in _RULES_IN_PLAY),  # `num_players` counts seats, dealt in or not
    ("max_raises", "i8", (len(STREETS),)),  # by round, or NO_CAP
    ("button", "i8"),
    ("first_street", "i1"),  # PREFLOP, unless the hand started in the middle
    # Cards, dealt whole at the start; -1 where unknown, or where the variant has none.
    ("board", "i1", (5,)),
    ("hole", "i1", (MAX_SEATS, 2)),
    # By seat.
    ("status", "i1", (MAX_SEATS,)),
    ("shown", "i1", (MAX_SEATS,)),  # 1 once its cards are face up
    ("stack", "i8", (MAX_SEATS,)),  # chips behind
    ("bet", "i8", (MAX_SEATS,)),  # chips paid this round
    ("paid", "i8", (MAX_SEATS,)),  # chips paid this hand that count toward pots
    ("acted_at", "i8", (MAX_SEATS,)),  # the current bet after its last move this round, or NOT_ACTED
]
_MOVES = [("moves", MOVE, (KEPT_MOVES,))]  # A ring of the latest moves, which the rules never read.
_FOR_THE_HAND: list[tuple[Any, ...]] = [
    *((name, "i8") for name in SINGLE_RULES if name not in _RULES_IN_PLAY),
    ("small_blind_seat", "i8"),
    ("big_blind_seat", "i8"),
    ("episode_hands", "i8"),  # hands dealt before this one in the episode
    # By seat.
    ("starting_stack", "i8", (MAX_SEATS,)),
    ("episode_stack", "i8", (MAX_SEATS,)),  # chips at the start of the episode
    ("muck_order", "i1", (MAX_SEATS,)),  # seats in the hand when this one mucked
]
_FOR_THE_TABLE: list[tuple[Any, ...]] = [
    # The table's place in its series of hands.
    ("seed", "u8"),
    ("table_number", "i8"),  # with the seed and the hand number, it fixes the deal
    ("table_id", "i8"),  # what agents key their memory by
    ("hand_number", "i8"),  # hands dealt before this one since seeding
    # In a tournament.
    ("level", "i8"),  # from 0
    ("hands_to_next_level", "i8"),  # this one included, and 0 on the last level
    ("place", "i1", (MAX_SEATS,)),  # by seat: from 1, or NO_PLACE while it plays on
]
_PARTS = _FOR_EVERY_MOVE, _MOVES, _FOR_THE_HAND, _FOR_THE_TABLE
_MOVES_AT, _HAND_AT, _TABLE_AT, _END = itertools.accumulate(record_type(part).itemsize for part in _PARTS)
TABLE = record_type([*itertools.chain(*_PARTS), ("padding", "i8", (-_END % CACHE_LINE // 8,))])

# The bytes of a record that a step reads and writes. Most hands end within eight moves.
BUSY_BYTES = _MOVES_AT + 8 * MOVE.itemsize
BETWEEN_HANDS = _HAND_AT, TABLE.itemsize


def new_tables(count: int) -> np.ndarray:
    return np.frombuffer(bytearray(count * TABLE.itemsize), TABLE)


def copy_tables(tables: np.ndarray) -> np.ndarray:
    """A copy made as bytes, which is some 30 times as fast as NumPy's field-by-field one."""
    return np.frombuffer(bytearray(tables.tobytes()), TABLE)


def take_tables(tables: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`tables[rows]`, copied as bytes."""
    as_bytes = np.frombuffer(tables, np.uint8).reshape(len(tables), TABLE.itemsize)
    return np.frombuffer(as_bytes[rows], TABLE)


@inline_kernel
def copy_opening(table: Table, opening: Table) -> None:
    """Copies a hand that has had no move. The table keeps its own place in its series of hands."""
    copy_fields(table, opening, 0, _MOVES_AT)
    copy_fields(table, opening, _HAND_AT, _TABLE_AT)


@inline_kernel
def shape_of(table: Table) -> Record:
    """The `SHAPE` of the game that a table plays."""
    return SHAPES[np.uint64(table.variant)]


@inline_kernel
def seat_index(seat: int) -> int:
    """The same seat, now known to the compiler not to be negative, which saves a check at each use."""
    return int(seat) & 15


@inline_kernel
def next_seat(table: Table, seat: int) -> int:
    return seat_index(pick(seat + 1 < table.num_players, seat + 1, 0))


@inline_kernel
def seats_after(table: Table, origin: int, seat: int) -> int:
    """How many places clockwise from `origin` a seat is."""
    places = int(seat) - origin
    return places if places >= 0 else places + table.num_players


@inline_kernel
def left_of(table: Table, seat: int) -> int:
    """The next seat clockwise that was dealt in."""
    seat = next_seat(table, seat)
    while table.status[seat] == OUT:
        seat = next_seat(table, seat)
    return seat


@inline_kernel
def in_hand(table: Table, seat: int) -> bool:
    return table.status[seat] >= ACTIVE


@inline_kernel
def seats_from(table: Table, status: int) -> int:
    """A bit for each seat whose status is `status` or a later one."""
    return ~bits_below(table.status, status) & (1 << int(table.num_players)) - 1


@inline_kernel
def seats_in_hand(table: Table) -> int:
    """A bit for each seat that is `in_hand`."""
    return seats_from(table, ACTIVE)


@inline_kernel
def clockwise_from(origin: int, seats: int) -> int:
    """A bit for each of some seats, turned so that `origin` is the lowest."""
    return seats * 0x1_0001 >> origin & 0xFFFF


@inline_kernel
def seat_at(origin: int, bit: int) -> int:
    """The seat that a bit of `clockwise_from` stands for."""
    return seat_index(origin + bit)


@inline_kernel
def all_in_to(table: Table, seat: int) -> int:
    """A seat's total for the round if it put in every chip."""
    return table.bet[seat] + table.stack[seat]


@inline_kernel
def effective_stack(table: Table, seat: int) -> int:
    """The most that a seat could put in this round, and that another in the hand could match."""
    own, deepest, opponents = all_in_to(table, seat), 0, seats_in_hand(table) & ~(1 << seat)
    while opponents:
        deepest = max(deepest, all_in_to(table, seat_index(lowest_bit(opponents))))
        if deepest >= own:
            return own
        opponents &= opponents - 1
    return deepest


@inline_kernel
def may_raise(table: Table) -> bool:
    """Whether the actor may raise."""
    return table.max_raise_to > 0


@inline_kernel
def board_size(table: Table) -> int:
    """How many board cards are face up."""
    return shape_of(table).board_sizes[table.street & 3]


@inline_kernel
def whole_board_size(table: Table) -> int:
    """How many board cards the game deals in all."""
    return shape_of(table).board_sizes[shape_of(table).last_street & 3]


@inline_kernel
def cards_to_come(table: Table) -> int:
    return whole_board_size(table) - board_size(table)


@inline_kernel
def is_whole_hole(table: Table, one: int, other: int) -> bool:
    """Whether two slots hold as many known cards as the game deals to a player."""
    return int(one >= 0) + int(other >= 0) == shape_of(table).hole_cards


@inline_kernel
def round_bet(table: Table) -> int:
    """The round's smallest bet, which in a limit game is the size of every bet and raise."""
    shape = shape_of(table)
    return shape.bet_sizes[table.street & 3] * (table.big_blind if shape.has_blinds else 1)


@inline_kernel
def can_see(table: Table, observer: int, seat: int) -> bool:
    """Whether `observer` may see the hole cards of `seat`."""
    return table.status[seat] != OUT and (seat == observer or table.shown[seat] != 0)


@inline_kernel
def payoff(table: Table, seat: int) -> int:
    """Chips won in the hand, once it is over."""
    return table.stack[seat] - table.starting_stack[seat]


@inline_kernel
def first_kept_move(table: Table) -> int:
    return max(0, table.move_count - KEPT_MOVES)


@inline_kernel
def move_at(table: Table, number: int) -> Record:
    return table.moves[number & (KEPT_MOVES - 1)]


@inline_kernel
def mark_raise(table: Table, is_raise: bool) -> None:
    """Notes whether the move that is being logged is a raise, which spares the encodings a search."""
    slot = np.uint64(table.move_count % KEPT_MOVES)
    table.raise_marks = table.raise_marks & ~(np.uint64(1) << slot) | np.uint64(is_raise) << slot


@inline_kernel
def kept_raises(table: Table) -> np.uint64:
    """A bit for each kept move that is a raise, counted from `first_kept_move`."""
    turn = np.uint64(first_kept_move(table) % KEPT_MOVES)
    return table.raise_marks >> turn | table.raise_marks << (np.uint64(64) - turn & np.uint64(63))


@inline_kernel
def ring_is_full(table: Table) -> bool:
    """Whether the next move starts to overwrite the ring. Whoever wants every move calls `save_ring` now."""
    return table.move_count % KEPT_MOVES == 0 and table.move_count > 0


def save_ring(table: Table, earlier_moves: bytes) -> bytes:
    """The moves saved so far, with the ring's if it is full. Saving the same ring twice does no harm."""
    if not ring_is_full(table):
        return earlier_moves
    return earlier_moves[: first_kept_move(table) * MOVE.itemsize] + table.moves.tobytes()


def all_moves(table: Table, earlier_moves: bytes) -> bytes:
    """Every move of a hand as `MOVE` records, given what `save_ring` has returned."""
    return earlier_moves + table["moves"][: table["move_count"] % KEPT_MOVES].tobytes()
