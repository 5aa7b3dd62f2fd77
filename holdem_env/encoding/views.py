"""What seats may see, in batches."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.cards import UNKNOWN, parse_cards
from holdem_env.core.hand import Hand
from holdem_env.core.table import (
    KEPT_MOVES,
    MAX_SEATS,
    MOVE,
    SHOWDOWN,
    TABLE,
    board_size,
    can_see,
    first_kept_move,
    move_at,
)
from holdem_env.encoding.text import describe
from holdem_env.support.errors import InputError, OutOfOrderError, quote, whole_number
from holdem_env.support.jit import kernel


class Seen(NamedTuple):
    """A batch of observers as the kernels take it: observer `i` sits at `seats[i]` of `tables[rows[i]]`."""

    tables: np.ndarray
    rows: np.ndarray
    seats: np.ndarray


class Views:
    """A read-only batch of what seats may see. Every field is an array with a row per view.

    Cards are `4 * rank + suit`, and -1 when unknown. Amounts are chips, and arrays by seat use the
    table's own seat numbers. `views[rows]` picks or repeats views, at little cost.

    >>> views = Views.of(Hand(hole=["AsKd", "7c2h"]))
    >>> views.hole.tolist(), views.to_call.tolist(), views.stacks.tolist()
    ([[51, 45]], [10], [[990, 980]])
    """

    __slots__ = ("_hole", "_rows", "_seats", "_tables")

    def __init__(self, tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray) -> None:
        """Takes tables that are already cleared of hidden cards. Use `Views.of` to make views."""
        self._tables, self._rows, self._seats, self._hole = tables, rows, seats, hole

    @classmethod
    def of(cls, hands: Hand | Sequence[Hand], seat: int | None = None) -> "Views":
        """The view of `seat`, by default the actor, in one hand or in each of several."""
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
        """Copies what `seats[i]` may see of `tables[rows[i]]`. Both are int64 arrays, already checked."""
        copies, hole = np.empty(len(rows), TABLE), np.empty((len(rows), 2), np.int8)
        _copy_visible(tables, rows, seats, copies, hole)
        return cls(copies, np.arange(len(rows)), seats.copy(), hole)

    @property
    def seen(self) -> Seen:
        """For compiled agents and encoders, with `hole`. The tables hold only the cards that are face up."""
        return Seen(self._tables, self._rows, self._seats)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: Any) -> "Views":
        picked = np.ravel(np.arange(len(self))[rows])
        return Views(self._tables, self._rows[picked], self._seats[picked], self._hole.take(picked, axis=0))

    def with_hole(self, cards: Any) -> "Views":
        """The same spots with other hole cards: one pair for all views, or a pair for each.

        A single view is repeated for each pair, so an exploiter can ask about a whole range at once.
        """
        hole = np.asarray(parse_cards(cards) if isinstance(cards, str) else cards)
        if len(self) == 1 and hole.ndim == 2 and len(hole) != 1:
            return self[np.zeros(len(hole), np.int64)].with_hole(hole)
        if hole.dtype.kind not in "iu" or hole.shape not in ((2,), (1, 2), (len(self), 2)):
            raise InputError(
                f"with_hole takes whole numbers of shape (2,) or ({len(self)}, 2), not {quote(cards)}."
            )
        if hole.size and not 0 <= hole.min() <= hole.max() < 52:
            raise InputError(f"A card is a number from 0 to 51; these run from {hole.min()} to {hole.max()}.")
        hole = np.broadcast_to(hole, (len(self), 2)).astype(np.int8, order="C")
        clash = _first_clash(self._tables, self._rows, self._seats, hole)
        if clash >= 0:
            raise InputError(
                f"The hole cards {hole[clash].tolist()} of view {clash} repeat a card, or hold one that is "
                "face up. Choose two different cards that the seat could hold."
            )
        return Views(self._tables, self._rows, self._seats, hole)

    def text(self, index: int = 0) -> str:
        """One view in words, for a language model."""
        index = whole_number("index", index, -len(self), len(self) - 1)
        return describe(self._tables[self._rows[index]], self._seats[index], self._hole[index])

    def _field(self, name: str) -> np.ndarray:
        return _frozen(self._tables[name][self._rows])

    def _by_seat(self, name: str) -> np.ndarray:
        width = self._tables["num_players"].max(initial=0)
        return _frozen(self._tables[name][:, :width][self._rows])

    def _of_actor(self, name: str) -> np.ndarray:
        return _frozen(self._field(name) * self.is_due)

    @property
    def seat(self) -> np.ndarray:
        return _frozen(self._seats.copy())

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
        return self._field("current_bet")

    @property
    def small_blind(self) -> np.ndarray:
        return self._field("small_blind")

    @property
    def big_blind(self) -> np.ndarray:
        return self._field("big_blind")

    @property
    def is_due(self) -> np.ndarray:
        """False in a view of a seat that is waiting, or of a hand that is over."""
        return _frozen(self._field("actor") == self._seats)

    @property
    def at_showdown(self) -> np.ndarray:
        """Whether the choice is to show or muck."""
        return _frozen(self._field("phase") == SHOWDOWN)

    @property
    def to_call(self) -> np.ndarray:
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
        _unroll(self._tables, self._rows, history)
        return _frozen(history)

    @property
    def table_id(self) -> np.ndarray:
        """Tells the tables of a batch apart, for an agent with memory."""
        return self._field("table_id")

    @property
    def hand_number(self) -> np.ndarray:
        """How many hands of the episode came before this one."""
        return self._field("episode_hands")

    @property
    def new_episode(self) -> np.ndarray:
        """Whether this is the seat's first turn of an episode."""
        return _frozen(self._field("moved") >> self._seats & 1 == 0)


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
def _first_clash(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray) -> int:
    for i in range(len(rows)):
        table, one, other = tables[rows[i]], hole[i, 0], hole[i, 1]
        clash = one == other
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
