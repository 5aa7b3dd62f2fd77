"""What seats may see, in batches."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.cards import UNKNOWN, parse_cards
from holdem_env.core.hand import Hand
from holdem_env.core.soundness import check_records
from holdem_env.core.table import (
    KEPT_MOVES,
    MAX_SEATS,
    MOVE,
    SHOWDOWN,
    TABLE,
    board_size,
    can_see,
    copy_tables,
    first_kept_move,
    is_whole_hole,
    move_at,
    new_tables,
    shape_of,
)
from holdem_env.encoding.text import describe
from holdem_env.support.errors import InputError, OutOfOrderError, quote, whole_number
from holdem_env.support.jit import bind, kernel


class Seen(NamedTuple):
    """A batch of observers as the kernels take it: observer `i` sits at `seats[i]` of `tables[rows[i]]`."""

    tables: np.ndarray
    rows: np.ndarray
    seats: np.ndarray


class TrustedSeen(Seen):
    """One whose arrays no user has held, so that kernels may take it unchecked."""


class Views:
    """A read-only batch of what seats may see. Every field is an array with a row per view.

    Cards are `4 * rank + suit`, and -1 when unknown. Amounts are chips, and arrays by seat use the
    table's own seat numbers. `views[rows]` picks or repeats views, at little cost.

    Args:
        tables: Internal, as are the other arguments: `Views.of` makes views.
        rows: A row of `tables` for each view.
        seats: A seat for each view.
        hole: The hole cards of each view.

    >>> views = Views.of(Hand(hole=["AsKd", "7c2h"]))
    >>> views.hole.tolist(), views.to_call.tolist(), views.stacks.tolist()
    ([[51, 45]], [10], [[990, 980]])
    """

    __slots__ = ("_hole", "_seen")

    def __init__(self, tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray) -> None:
        views = Views.from_records(tables, rows, seats).with_hole(hole)
        self._seen: TrustedSeen = views._seen
        self._hole: np.ndarray = views._hole

    @classmethod
    def of(cls, hands: Hand | Sequence[Hand], seat: int | None = None) -> "Views":
        """Looks at hands from a seat.

        Args:
            hands: One hand or several.
            seat: The seat that looks. The default is the one that is due in each hand.

        Returns:
            A view for each hand.

        Raises:
            InputError: Something is not a `Hand`, or there is no such seat.
            OutOfOrderError: A hand is over, and no seat is named.
        """
        hands = list(hands) if isinstance(hands, Iterable) and not isinstance(hands, str) else [hands]
        for hand in hands:
            if not isinstance(hand, Hand):
                raise InputError(f"Expected a Hand, such as env.unwrapped.hand, not {quote(hand)}.")
        if seat is None and any(hand.actor is None for hand in hands):
            raise OutOfOrderError("Nobody is due in a hand that is over. Name the seat whose view you want.")
        seats = [
            whole_number("seat", hand.actor if seat is None else seat, 0, hand.rules.num_players - 1)
            for hand in hands
        ]
        tables = np.frombuffer(bytearray().join(hand.record.tobytes() for hand in hands), TABLE)
        return cls.from_records(tables, np.arange(len(hands)), np.array(seats, np.int64))

    @classmethod
    def from_records(cls, tables: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> "Views":
        """Internal. Copies what `seats[i]` may see of `tables[rows[i]]`.

        Args:
            tables: Records, such as `Tables.records`.
            rows: A row of `tables` for each view.
            seats: A seat for each view.

        Returns:
            The views.

        Raises:
            InputError: A row or a seat does not exist, or a record holds no possible hand.
        """
        return copy_views(*seen_of(Seen(tables, rows, seats)))

    @property
    def seen(self) -> Seen:
        """Copies of the records, for compiled agents and encoders. They hold only cards that are face up."""
        tables, rows, seats = self._seen
        return Seen(copy_tables(tables), rows.copy(), seats.copy())

    def __len__(self) -> int:
        return len(self._hole)

    def __getitem__(self, rows: Any) -> "Views":
        picked, (tables, own_rows, seats) = np.ravel(np.arange(len(self))[rows]), self._seen
        return _trusted(TrustedSeen(tables, own_rows[picked], seats[picked]), self._hole.take(picked, axis=0))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (*self._seen, self._hole)

    def with_hole(self, cards: Any) -> "Views":
        """Imagines other hole cards in the same spots.

        Args:
            cards: One pair for all views, or a pair for each. A single view is repeated for each pair, so an
                exploiter can ask about a whole range at once. In a game of one hole card, give that card
                alone, or with -1 as its second.

        Returns:
            New views.

        Raises:
            InputError: A card does not exist, is repeated or is face up, or the shape does not fit.
        """
        hole = np.asarray(parse_cards(cards) if isinstance(cards, str) else cards)
        if hole.shape[-1:] == (1,) and hole.dtype.kind in "iu":
            hole = np.concatenate([hole, np.full(hole.shape, UNKNOWN)], axis=-1, dtype=np.int64)
        if len(self) == 1 and hole.ndim == 2 and len(hole) != 1:
            return self[np.zeros(len(hole), np.int64)].with_hole(hole)
        if hole.dtype.kind not in "iu" or hole.shape not in ((2,), (1, 2), (len(self), 2)):
            raise InputError(
                f"with_hole takes whole numbers of shape (2,) or ({len(self)}, 2), not {quote(cards)}."
            )
        if hole.size and not (hole[..., 0].min() >= 0 and UNKNOWN <= hole.min() <= hole.max() < 52):
            raise InputError(f"A card is a number from 0 to 51; these run from {hole.min()} to {hole.max()}.")
        hole = np.broadcast_to(hole, (len(self), 2)).astype(np.int8, order="C")
        clash = _first_clash(*self._seen, hole)
        if clash >= 0:
            raise InputError(
                f"The hole cards {hole[clash].tolist()} of view {clash} repeat a card, hold one that is "
                "face up, or are not a holding of its game. Choose cards that the seat could hold."
            )
        return _trusted(self._seen, hole)

    def text(self, index: int = 0) -> str:
        """Puts one view in words, for a language model.

        Args:
            index: Which view.

        Returns:
            A few lines that end with the seat's choices.

        Raises:
            InputError: There is no such view.
        """
        index = whole_number("index", index, -len(self), len(self) - 1)
        tables, rows, seats = self._seen
        return describe(tables[rows[index]], seats[index], self._hole[index])

    def _field(self, name: str) -> np.ndarray:
        return _frozen(self._seen.tables[name][self._seen.rows])

    def _by_seat(self, name: str) -> np.ndarray:
        width = self._seen.tables["num_players"].max(initial=0)
        return _frozen(self._seen.tables[name][:, :width][self._seen.rows])

    def _of_actor(self, name: str) -> np.ndarray:
        return _frozen(self._field(name) * self.is_due)

    @property
    def seat(self) -> np.ndarray:
        """The seat whose view this is."""
        return _frozen(self._seen.seats.copy())

    @property
    def hole(self) -> np.ndarray:
        """(views, 2)"""
        return _frozen(self._hole.astype(np.int64))

    @property
    def board(self) -> np.ndarray:
        """(views, 5)"""
        return _frozen(self._field("board").astype(np.int64))

    @property
    def shown(self) -> np.ndarray:
        """(views, seats, 2): the hole cards that were turned up at a showdown."""
        return _frozen(self._by_seat("hole").astype(np.int64))

    @property
    def stacks(self) -> np.ndarray:
        """(views, seats): chips behind."""
        return self._by_seat("stack")

    @property
    def starting_stacks(self) -> np.ndarray:
        """(views, seats): chips before the hand."""
        return self._by_seat("starting_stack")

    @property
    def bets(self) -> np.ndarray:
        """(views, seats): chips paid in this round."""
        return self._by_seat("bet")

    @property
    def paid(self) -> np.ndarray:
        """(views, seats): chips paid in this hand that count toward pots."""
        return self._by_seat("paid")

    @property
    def status(self) -> np.ndarray:
        """(views, seats): 0 not dealt in, 1 folded, 2 mucked, 3 active, 4 all-in."""
        return self._by_seat("status")

    @property
    def button(self) -> np.ndarray:
        """The button's seat."""
        return self._field("button")

    @property
    def street(self) -> np.ndarray:
        """0 pre-flop, 1 flop, 2 turn, 3 river."""
        return self._field("street")

    @property
    def pot(self) -> np.ndarray:
        """All chips paid so far, this round's bets included."""
        return self._field("pot")

    @property
    def current_bet(self) -> np.ndarray:
        """The total that a seat must reach in this round to stay in."""
        return self._field("current_bet")

    @property
    def small_blind(self) -> np.ndarray:
        """In chips."""
        return self._field("small_blind")

    @property
    def big_blind(self) -> np.ndarray:
        """In chips."""
        return self._field("big_blind")

    @property
    def is_due(self) -> np.ndarray:
        """False in a view of a seat that is waiting, or of a hand that is over."""
        return _frozen(self._field("actor") == self._seen.seats)

    @property
    def at_showdown(self) -> np.ndarray:
        """Whether the choice is to show or muck."""
        return _frozen(self._field("phase") == SHOWDOWN)

    @property
    def to_call(self) -> np.ndarray:
        """What a call costs, and 0 for a seat that is not due."""
        return self._of_actor("to_call")

    @property
    def min_raise_to(self) -> np.ndarray:
        """0 where the seat may not raise."""
        return self._of_actor("min_raise_to")

    @property
    def max_raise_to(self) -> np.ndarray:
        """0 where the seat may not raise."""
        return self._of_actor("max_raise_to")

    @property
    def history(self) -> np.ndarray:
        """(views, 64): the hand's latest moves, oldest first, padded with records whose `kind` is 0.

        The fields are `seat`, `street`, `kind` (1 for a raise, else the move's constant), `amount` (the
        seat's total for the round), `pot_fraction` (of a raise) and `all_in`.
        """
        history = np.zeros((len(self), KEPT_MOVES), MOVE)
        _unroll(self._seen.tables, self._seen.rows, history)
        return _frozen(history)

    @property
    def table_id(self) -> np.ndarray:
        """The key of an agent's memory. It differs by table, and between the seats that the agent fills."""
        return self._field("table_id")

    @property
    def hand_number(self) -> np.ndarray:
        """How many hands of the episode came before this one."""
        return self._field("episode_hands")

    @property
    def level(self) -> np.ndarray:
        """The level of the blinds in a tournament, from 0."""
        return self._field("level")

    @property
    def hands_to_next_level(self) -> np.ndarray:
        """The hands that are left on this level, this one included. It is 0 where the blinds rise no more."""
        return self._field("hands_to_next_level")

    @property
    def new_episode(self) -> np.ndarray:
        """Whether this is the seat's first turn of an episode."""
        return _frozen(self._field("moved") >> self._seen.seats & 1 == 0)


def _trusted(seen: TrustedSeen, hole: np.ndarray) -> Views:
    views = object.__new__(Views)
    views._seen, views._hole = seen, hole
    return views


def imagined(views: Views, picked: np.ndarray, hole: np.ndarray) -> Views:
    """`views[picked].with_hole(hole)`, for int8 cards that the caller knows to be possible."""
    tables, rows, seats = seen_of(views)
    return _trusted(TrustedSeen(tables, rows.take(picked), seats.take(picked)), hole)


def _restored(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray) -> Views:
    return _trusted(TrustedSeen(copy_tables(tables), rows.copy(), seats.copy()), hole.copy())


def copy_views(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> Views:
    """`Views.from_records` for arrays that no user has held."""
    copies, hole = np.empty(len(rows), TABLE), np.empty((len(rows), 2), np.int8)
    _copy_visible(tables, rows, seats, copies, hole)
    return _trusted(TrustedSeen(copies, np.arange(len(rows)), seats.copy()), hole)


def actors_view(tables: np.ndarray) -> tuple[TrustedSeen, np.ndarray, Callable[[], None]]:
    """The arrays of one view and its hole cards, and a call that refills them for the first table's actor."""
    seen = TrustedSeen(new_tables(1), np.zeros(1, np.int64), np.zeros(1, np.int64))
    hole = np.zeros((1, 2), np.int8)
    return seen, hole, bind(_copy_actors, tables, *seen, hole)


def seen_of(views: Views | Seen) -> TrustedSeen:
    """What kernels take of views, or of a `Seen`, which is checked unless it is trusted."""
    if isinstance(views, Views):
        return views._seen
    if isinstance(views, TrustedSeen):
        return views
    if not isinstance(views, Seen):
        raise InputError(f"Expected Views, not {quote(views)}. Views.of(hand) makes them from a Hand.")
    rows, seats = np.array(views.rows), np.array(views.seats)
    if rows.ndim != 1 or rows.shape != seats.shape or (len(rows) and (rows + seats).dtype.kind not in "iu"):
        raise InputError(
            f"Expected as many rows as seats, in whole numbers, not {quote(rows)} and {quote(seats)}."
        )
    rows, seats = rows.astype(np.int64), seats.astype(np.int64)
    check_records(views.tables, rows)
    players = views.tables["num_players"][rows]
    for index in np.flatnonzero((seats < 0) | (seats >= players)):
        raise InputError(f"There is no seat {seats[index]}: seats run from 0 to {players[index] - 1}.")
    return TrustedSeen(views.tables, rows, seats)


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


@kernel
def _copy_visible(
    tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, copies: np.ndarray, hole: np.ndarray
) -> None:
    for i in range(len(rows)):
        copies[i] = tables[rows[i]]
        table = copies[i]
        for slot in range(2):
            hole[i, slot] = table.hole[seats[i], slot] if can_see(table, seats[i], seats[i]) else UNKNOWN
        table.seed = table.table_number = 0  # They would give the deal away, or its duplicate.
        for slot in range(board_size(table), 5):
            table.board[slot] = UNKNOWN
        for seat in range(MAX_SEATS):
            if not table.shown[seat]:
                table.hole[seat, 0] = table.hole[seat, 1] = UNKNOWN


@kernel
def _copy_actors(
    tables: np.ndarray, copies: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray
) -> None:
    seats[0] = tables[0].actor
    _copy_visible(tables, rows, seats, copies, hole)


@kernel
def _first_clash(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray) -> int:
    for i in range(len(rows)):
        table, one, other = tables[rows[i]], int(hole[i, 0]), int(hole[i, 1])
        if not is_whole_hole(table, one, other) or one == other:
            return i
        other = one if other == UNKNOWN else other
        clash = not shape_of(table).deck_bits >> one & shape_of(table).deck_bits >> other & 1
        for slot in range(5):
            clash |= (table.board[slot] == one) | (table.board[slot] == other)
        for seat in range(table.num_players):
            if table.shown[seat] and seat != seats[i]:
                for slot in range(2):
                    clash |= (table.hole[seat, slot] == one) | (table.hole[seat, slot] == other)
        if clash:
            return i
    return -1


@kernel
def _unroll(tables: np.ndarray, rows: np.ndarray, history: np.ndarray) -> None:
    for i in range(len(rows)):
        table = tables[rows[i]]
        first = first_kept_move(table)
        for number in range(first, table.move_count):
            history[i, number - first] = move_at(table, number)
