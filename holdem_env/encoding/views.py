"""What seats may see, in batches."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from holdem_env.core.cards import UNKNOWN, parse_cards
from holdem_env.core.hand import Hand, joined_records
from holdem_env.core.places import prizes
from holdem_env.core.rules import SHOWDOWNS, Rules
from holdem_env.core.table import (
    KEPT_MOVES,
    MOVE,
    OVER,
    SHOWDOWN,
    TABLE,
    WAIT,
    all_moves,
    copy_tables,
    save_ring,
)
from holdem_env.encoding.context import Context, new_tallies, tally_fields
from holdem_env.encoding.hidden_cards import deal_hidden_cards
from holdem_env.encoding.seen import Seen, TrustedSeen, checked_seen
from holdem_env.encoding.text import TEXT_VERSION, describe
from holdem_env.encoding.view_kernels import copy_visible, first_clash, unroll_history
from holdem_env.support.errors import InputError, OutOfOrderError, quote, whole_number

_NO_CONTEXT = Context()


class Views:
    """A read-only batch of what seats may see. Every field but `rules` has a row per view.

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

    __slots__ = ("_context", "_hole", "_seen")

    def __init__(self, tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray) -> None:
        views = Views.from_records(tables, rows, seats).with_hole(hole)
        self._seen: TrustedSeen = views._seen
        self._hole: np.ndarray = views._hole
        self._context: Context = views._context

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
        tables = joined_records(hands)
        context = Context(
            hand_rules=tuple(hand.rules for hand in hands),
            earlier_moves={row: hand._earlier for row, hand in enumerate(hands)},
        )
        return copy_views(*checked_seen(tables, np.arange(len(hands)), np.array(seats, np.int64)), context)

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
        return copy_views(*checked_seen(tables, rows, seats))

    @property
    def seen(self) -> Seen:
        """Copies of the records, for compiled agents and encoders. They hold only cards that are face up."""
        tables, rows, seats = self._seen
        return Seen(copy_tables(tables), rows.copy(), seats.copy())

    def __len__(self) -> int:
        return len(self._hole)

    def __getitem__(self, rows: Any) -> "Views":
        picked, (tables, own_rows, seats) = np.ravel(np.arange(len(self))[rows]), self._seen
        seen = TrustedSeen(tables, own_rows[picked], seats[picked])
        return _trusted(seen, self._hole.take(picked, axis=0), self._context)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (*self._seen, self._hole, self._context)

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
        clash = first_clash(*self._seen, hole)
        if clash >= 0:
            raise InputError(
                f"The hole cards {hole[clash].tolist()} of view {clash} repeat a card, hold one that is "
                "face up, or are not a holding of its game. Choose cards that the seat could hold."
            )
        return _trusted(self._seen, hole, self._context)

    def sample_hand(self, index: int = 0, seed: Any = None, ranges: Any = None) -> Hand:
        """Makes a whole hand that fits all that one view shows, to search from.

        >>> hand = Views.of(Hand(hole=["AsKd", "7c2h"])).sample_hand(seed=0, ranges="QsQh")
        >>> hand.hole, hand.to_call
        (['AsKd', 'QsQh'], 10)

        Args:
            index: Which view.
            seed: A number or a NumPy Generator, which fixes the hidden cards. Without one they are fresh.
            ranges: Weights what the other seats hold: one range for all that have not folded, a dict by
                seat, or a list with a range or None for each seat. A range is anything that `Range` takes.
                In a game of one hole card it lists cards, or has a weight for each card of the deck. A seat
                without one is dealt as the game deals: evenly, or from its range in a subgame.

        Returns:
            A new hand, whose hidden cards and cards to come have nothing to do with the real ones.

        Raises:
            InputError: There is no such view, the seed or a range cannot be used, or the ranges leave no
                deal that fits the view.
        """
        index = whole_number("index", index, -len(self), len(self) - 1)
        (tables, rows, seats), context = self._seen, self._context
        row, seat = int(rows[index]), int(seats[index])
        record, rules = copy_tables(tables[row : row + 1]), context.rules_at(tables, row)
        table = record[0]
        table["hole"][seat] = self._hole[index]
        if table["showdown"] == WAIT:  # A replayed hand would wait for its file to turn the cards up.
            table["showdown"] = SHOWDOWNS.index(rules.showdown)
        earlier_moves = save_ring(table, (context.earlier_moves or {}).get(row, b""))
        if len(all_moves(table, earlier_moves)) != table["move_count"] * MOVE.itemsize:
            raise InputError(f"View {index} keeps only its last {KEPT_MOVES} moves. Use Views.of(hand).")
        deal_hidden_cards(record, rules.shape, seat, ranges, context.ranges, seed)
        return Hand.from_record(rules, record, earlier_moves)

    def text(self, index: int = 0, version: int = 1) -> str:
        """Puts one view in words, for a language model.

        Args:
            index: Which view.
            version: The wording. Version 2 also says which cards came on which street, and calls a street's
                first wager a bet.

        Returns:
            A few lines that end with the seat's choices.

        Raises:
            InputError: There is no such view, or no such version.
        """
        index = whole_number("index", index, -len(self), len(self) - 1)
        version = whole_number("The text's version", version, 1, TEXT_VERSION)
        tables, rows, seats = self._seen
        return describe(tables[rows[index]], seats[index], self._hole[index], version)

    def _field(self, name: str) -> np.ndarray:
        return _frozen(self._seen.tables[name][self._seen.rows])

    def _by_seat(self, name: str) -> np.ndarray:
        return self._seats_of(self._seen.tables[name])

    def _seats_of(self, by_table: np.ndarray) -> np.ndarray:
        width = self._seen.tables["num_players"].max(initial=0)
        return _frozen(by_table[:, :width][self._seen.rows])

    def _tally(self, name: str) -> np.ndarray:
        tallies = self._context.tallies
        return tally_fields(new_tallies(len(self._seen.tables)) if tallies is None else tallies)[name]

    def _of_actor(self, name: str) -> np.ndarray:
        return _frozen(self._field(name) * self.is_due)

    @property
    def rules(self) -> Rules:
        """The `Rules` that the views share. If theirs differ, as levels do, ask `views[index].rules`."""
        tables, rows, _ = self._seen
        if self._context.levels:  # One view stands for all of its level.
            rows = rows[np.unique(tables["level"][rows], return_index=True)[1]]
        found = {self._context.rules_at(tables, row) for row in set(rows.tolist())}
        if len(found) != 1:
            raise InputError(
                f"These views have {len(found)} different rules, as at the levels of a tournament. "
                "Ask for those of one: views[index].rules."
            )
        return found.pop()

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
        unroll_history(self._seen.tables, self._seen.rows, history)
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

    @property
    def hand_over(self) -> np.ndarray:
        """Whether the pots have been paid."""
        return _frozen(self._field("phase") == OVER)

    @property
    def episode_over(self) -> np.ndarray:
        """Whether the hand that has ended was the seat's last of its episode. False for a lone `Hand`."""
        is_over = self._context.episode_over
        return _frozen(np.zeros(len(self), bool) if is_over is None else is_over[self._seen.rows])

    @property
    def payoffs(self) -> np.ndarray:
        """(views, seats): chips won in this hand, and 0 until it is over."""
        return _frozen((self.stacks - self.starting_stacks) * self.hand_over[:, None])

    @property
    def tallies(self) -> np.ndarray:
        """(views, seats, 8): running counts over the hands of a match or series that have ended."""
        return self._seats_of(self._tally("tallies"))

    @property
    def last_payoffs(self) -> np.ndarray:
        """(views, seats): chips won in the latest hand of a match or series that has ended."""
        return self._seats_of(self._tally("last_payoffs"))

    @property
    def last_shown(self) -> np.ndarray:
        """(views, seats, 2): the cards shown in that hand."""
        return self._seats_of(self._tally("last_shown"))

    @property
    def last_board(self) -> np.ndarray:
        """(views, 5): the board of that hand."""
        return _frozen(self._tally("last_board")[self._seen.rows])

    @property
    def places(self) -> np.ndarray:
        """(views, seats): where each seat finished in a match, from 1, and 0 while it plays on."""
        return _frozen(self._by_seat("place").astype(np.int64))

    @property
    def prizes(self) -> np.ndarray:
        """(views, seats): what each seat that has a place has won of a tournament's payouts."""
        return self._seats_of(prizes(self._seen.tables, self._context.payouts))


def _trusted(seen: TrustedSeen, hole: np.ndarray, context: Context) -> Views:
    views = object.__new__(Views)
    views._seen, views._hole, views._context = seen, hole, context
    return views


def with_context(views: Views, **known: Any) -> Views:
    """The same views, with some fields of their `Context` replaced."""
    return _trusted(views._seen, views._hole, views._context._replace(**known))


def imagined(views: Views, picked: np.ndarray, hole: np.ndarray) -> Views:
    """`views[picked].with_hole(hole)`, for int8 cards that the caller knows to be possible."""
    tables, rows, seats = seen_of(views)
    return _trusted(TrustedSeen(tables, rows.take(picked), seats.take(picked)), hole, views._context)


def _restored(
    tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray, context: Context = _NO_CONTEXT
) -> Views:
    return _trusted(TrustedSeen(copy_tables(tables), rows.copy(), seats.copy()), hole.copy(), context)


def views_of(seen: Seen) -> Views:
    """Copies what a batch of observers may see, with all the context that its owner can give."""
    seen = seen_of(seen)
    return copy_views(*seen, seen.context_at(seen.rows) if seen.context_at else _NO_CONTEXT)


def copy_views(
    tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, context: Context = _NO_CONTEXT
) -> Views:
    """`Views.from_records` for arrays that no user has held. `context` has an entry for each of `rows`."""
    # Given the records' own type, NumPy would go through every field, which takes longer than a copy.
    copies = np.frombuffer(np.empty(len(rows) * TABLE.itemsize, np.uint8), TABLE)
    hole = np.empty((len(rows), 2), np.int8)
    copy_visible(tables, rows, seats, copies, hole)
    return _trusted(TrustedSeen(copies, np.arange(len(rows)), seats.copy()), hole, context)


def view_of_turn(hand: Hand) -> Views:
    """`Views.of(hand)`, for a hand in play that no user has held."""
    context = Context(hand_rules=(hand.rules,), earlier_moves={0: hand._earlier})
    return copy_views(hand.record, np.zeros(1, np.int64), np.array([hand.actor]), context)


def seen_of(views: Views | Seen) -> TrustedSeen:
    """What kernels take of views, or of a `Seen`, which is checked unless it is trusted."""
    if isinstance(views, Views):
        return views._seen
    if isinstance(views, TrustedSeen):
        return views
    if not isinstance(views, Seen):
        raise InputError(f"Expected Views, not {quote(views)}. Views.of(hand) makes them from a Hand.")
    return checked_seen(*views)


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array
