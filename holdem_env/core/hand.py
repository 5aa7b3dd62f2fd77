"""One hand of poker, played move by move from Python."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core import moves
from holdem_env.core.cards import format_cards
from holdem_env.core.dealer import rules_record
from holdem_env.core.deck import checked_seed
from holdem_env.core.first_record import FIRST_RECORD, copy_first_record
from holdem_env.core.hand_kernels import (
    FILLED_RING,
    REFUSED,
    list_pots,
    move_by_default,
    open_on_street,
    open_with_blinds,
    plain_form,
    redeal,
    sit_down,
    try_move,
)
from holdem_env.core.hand_setup import checked_rules, chosen_cards, street_rules
from holdem_env.core.moves import Move
from holdem_env.core.rules import Rules
from holdem_env.core.soundness import check_records
from holdem_env.core.table import (
    ACTIVE,
    GONE_ALL_IN,
    MAX_SEATS,
    MOVE,
    NO_SEAT,
    OUT,
    OVER,
    SHOWDOWN,
    STATUSES,
    STREETS,
    TABLE,
    all_in_to,
    all_moves,
    new_tables,
    round_bet,
    save_ring,
)
from holdem_env.support.errors import IllegalMoveError, InputError, quote, whole_number

_KINDS = moves.NAMES | {moves.RAISE: "raise"}
_FIRST_ROW = np.zeros(1, np.int64)
# For `copy`: naming it once, in place of `np.frombuffer`, saves a third of the time.
_array_over = np.ndarray


class Pot(NamedTuple):
    """The main pot or a side pot.

    Attributes:
        amount: The chips in it.
        seats: The seats that can still win it.
        winners: The seats that share it. Empty until the hand is over.
    """

    amount: int
    seats: tuple[int, ...]
    winners: tuple[int, ...]


class Hand:
    """One hand, from the blinds to the payout.

    >>> hand = Hand(Rules(), button=0, hole=["AsAh", "KdKc"], board="2c7d9hJs3s")
    >>> hand.play("raise 60")
    >>> hand.actor, hand.to_call, hand.min_raise_to
    (1, 40, 100)
    >>> hand.play("all-in"); hand.play("call")
    >>> hand.payoffs
    [1000, -1000]

    Args:
        rules: The table's settings. The default is `Rules()`.
        button: The seat that has the button.
        seed: Deals every card that is not chosen. Without one the deal is fresh.
        hole: Chosen hole cards, as text or None for each seat. `??` leaves one card to the deal.
        board: Chosen board cards, from the first on.

    Attributes:
        rules: The table's settings.
        record: The hand as the kernels take it: an array of one table record, whose layout is private.

    Raises:
        InputError: An argument cannot be used, or a card is chosen twice.
    """

    __slots__ = ("_earlier", "record", "rules")
    rules: Rules
    record: np.ndarray
    _earlier: bytes  # MOVE records that have left the table's ring

    def __init__(
        self,
        rules: Rules | None = None,
        button: int = 0,
        seed: int | None = None,
        hole: Sequence[str | None] | None = None,
        board: str | None = None,
    ) -> None:
        self._deal(checked_rules(rules), button, seed, hole, board)
        open_with_blinds(self.record, rules_record(self.rules))

    def _deal(
        self,
        rules: Rules,
        button: int,
        seed: int | None,
        hole: Sequence[str | None] | None,
        board: str | None,
    ) -> None:
        self.rules = rules
        self.record = new_tables(1)
        self._earlier = b""
        self.record["button"] = whole_number("button", button, 0, rules.num_players - 1)
        self.record["seed"] = checked_seed(seed)
        sit_down(
            self.record, rules_record(rules), *chosen_cards(rules.num_players, hole, board, rules.variant)
        )

    @classmethod
    def from_street(
        cls,
        street: str,
        pot: int,
        stack: int,
        *,
        rules: Rules | None = None,
        button: int = 1,
        seed: int | None = None,
        hole: Sequence[str | None] | None = None,
        board: str | None = None,
    ) -> "Hand":
        """Starts a heads-up hand in the middle, with no blinds and no earlier moves.

        >>> hand = Hand.from_street("river", pot=200, stack=900, board="KsTh7s4d2c", hole=["AsKd", "QhQd"])
        >>> hand.play("raise 100"); hand.play("call")
        >>> hand.payoffs
        [200, -200]

        Args:
            street: "flop", "turn" or "river".
            pot: The chips in the middle, of which each player paid half.
            stack: The chips that each player has behind.
            rules: The variant, the smallest bet and the house rules. Their stacks and antes are not used.
            button: The seat that acts last. By default seat 0 is out of position, and acts first.
            seed: Deals every card that is not chosen.
            hole: Chosen hole cards, as text or None for each seat.
            board: Chosen board cards, which may include those still to come.

        Returns:
            The hand. Its starting stacks, and so its payoffs, count each player's half of the pot.

        Raises:
            InputError: The pot is odd, the game has no such street or more than two players, or a card
                cannot be used.
        """
        rules = street_rules(checked_rules(rules), street, pot, stack)
        hand = object.__new__(cls)
        hand._deal(rules, button, seed, hole, board)
        open_on_street(hand.record, STREETS.index(street), int(pot))
        return hand

    @classmethod
    def from_record(cls, rules: Rules, record: np.ndarray, earlier_moves: bytes = b"") -> "Hand":
        """Makes a hand of a table record, which it shares and does not copy.

        Args:
            rules: The settings under which the record was played.
            record: An array of one table, such as a copy of `Hand.record`.
            earlier_moves: For a hand of 64 moves or more, those that have left the record.

        Returns:
            The hand, which writes to `record` as it plays.

        Raises:
            InputError: `record` is not a writable array of one table.
        """
        is_table = isinstance(record, np.ndarray) and record.dtype == TABLE and record.shape == (1,)
        if not (is_table and record.flags.writeable):
            raise InputError(
                f"record must be a writable array of one table, like Hand.record: {quote(record)}."
            )
        hand = object.__new__(cls)
        hand.rules, hand.record, hand._earlier = rules, record, earlier_moves
        return hand

    def play(self, move: str | int) -> None:
        """Makes the actor's move.

        Args:
            move: Text such as `"call"` or `"raise 60"`, or an integer: the amount to raise to, or one of
                `FOLD`, `CALL`, `CHECK`, `ALL_IN`, `SHOW` and `MUCK` from `holdem_env.agents`. In a limit
                game, `"raise"` and `"bet"` need no amount.

        Raises:
            IllegalMoveError: The move is unknown or not legal now. Nothing was changed.
        """
        code = self._parse(move)
        outcome = try_move(self.record, code)
        if outcome == REFUSED:
            self._checked_record()
            raise IllegalMoveError(f"{quote(moves.format_move(code))} is not legal: {self._choices()}.")
        if outcome == FILLED_RING:
            self._earlier = save_ring(self.record[0], self._earlier)

    def _checked_record(self) -> np.ndarray:
        """A user may have written to `record`, and kernels trust it."""
        check_records(self.record, _FIRST_ROW)
        return self.record

    def _parse(self, move: str | int) -> int:
        try:
            return moves.parse_move(move)
        except IllegalMoveError:
            if not (self.rules.shape.is_limit and moves.is_bare_raise(move)):
                raise
        return self.min_raise_to or int(self.record[0].current_bet + round_bet(self.record[0]))

    def _choices(self) -> str:
        if self.actor is None:
            return "the hand is over"
        choices = [f"call {self.to_call}" if move == "call" else move for move in self._plain_moves()]
        low, high = self.min_raise_to, self.max_raise_to
        if low != high:
            choices.append(f"raise to {low} up to {high}")
        elif low is not None:
            choices.append(
                f"raise to {low}{' (all-in)' if low == all_in_to(self.record[0], self.actor) else ''}"
            )
        return f"seat {self.actor} may {', '.join(choices[:-1])} or {choices[-1]}"

    def _plain_moves(self) -> list[str]:
        if self.at_showdown:
            return ["muck", "show"]
        return ["fold", "call" if self.to_call else "check"]

    def legal_moves(self, raises: Sequence[int] | None = None) -> list[str]:
        """Lists the actor's moves, less a fold when a check is free.

        Args:
            raises: The amounts to list, as far as they are legal. By default they are `min_raise_to` and
                `max_raise_to`, though every amount between those is legal too.

        Returns:
            Moves as `play` takes them, and none once the hand is over.

        Raises:
            InputError: An amount is not a whole number.
        """
        if self.actor is None:
            return []
        legal = self._plain_moves()
        if "check" in legal:
            legal.remove("fold")
        low, high = self.min_raise_to, self.max_raise_to
        if low is not None and high is not None:
            amounts = {low, high} if raises is None else {whole_number("A raise", to, 0) for to in raises}
            legal += [f"raise {amount}" for amount in sorted(amounts) if low <= amount <= high]
        return legal

    def is_legal(self, move: str | int) -> bool:
        """Tests a move without making it.

        Args:
            move: A move as `play` takes it.

        Returns:
            Whether the actor may make it now.

        Raises:
            IllegalMoveError: It is no move at all.
        """
        return plain_form(self._checked_record(), self._parse(move)) != moves.NO_MOVE

    @property
    def default_move(self) -> str | None:
        """What a player out of time does: a check if it is free, else a fold; at a showdown, show."""
        return None if self.actor is None else moves.format_move(move_by_default(self._checked_record()))

    def copy(self) -> "Hand":
        """Copies the hand.

        Returns:
            An independent hand in the same state, with the same cards to come.
        """
        hand = object.__new__(Hand)
        hand.rules, hand._earlier = self.rules, self._earlier
        hand.record = _array_over(1, TABLE, bytearray(self.record.tobytes()))
        return hand

    def resample(self, seat: int, seed: int | None = None) -> "Hand":
        """Deals anew, uniformly, every card that one seat cannot see.

        Args:
            seat: The seat whose knowledge is kept.
            seed: Fixes the new cards. Without one they are fresh.

        Returns:
            A copy of the hand with the new cards.

        Raises:
            InputError: The seat or the seed cannot be used.
        """
        seat = self._checked_seat(seat)
        seen = [cards if cards and "?" not in cards else None for cards in self.hole_seen_by(seat)]
        hand = self.copy()
        hand.record["seed"] = checked_seed(seed)
        redeal(
            hand._checked_record(),
            *chosen_cards(self.rules.num_players, seen, self.board, self.rules.variant),
        )
        return hand

    def key(self, seat: int | None = None) -> Hashable:
        """Names the information set of a seat.

        Args:
            seat: By default the actor.

        Returns:
            An opaque key. Under the same rules, two hands have equal keys exactly when the seat cannot tell
            them apart. The order of the hole cards, and of the flop, tells nothing.

        Raises:
            InputError: There is no such seat.
        """
        seat = self._checked_seat(self.actor if seat is None else seat)
        table, players = self.record[0], self.rules.num_players
        shown, hole = table["shown"].tolist(), table["hole"].tolist()
        shown[seat] = table["status"][seat] != OUT
        board = table["board"][: self.rules.shape.board_sizes[table["street"]]].tolist()
        return (
            seat,
            int(table["button"]),
            int(table["pot"]),  # It tells apart hands that started in the middle.
            tuple(table["starting_stack"][:players].tolist()),
            tuple((s, *sorted(hole[s])) for s in range(players) if shown[s]),
            (*sorted(board[:3]), *board[3:]),
            all_moves(table, self._earlier),
        )

    def _checked_seat(self, seat: object) -> int:
        return whole_number("seat", seat, 0, self.rules.num_players - 1)

    def _by_seat(self, field: str) -> list[Any]:
        return self.record[field][0, : self.rules.num_players].tolist()

    @property
    def actor(self) -> int | None:
        """The seat that is due, or None once the hand is over."""
        seat = self.record["actor"].item()
        return None if seat == NO_SEAT else seat

    @property
    def to_call(self) -> int:
        """What a call costs the actor."""
        return self.record["to_call"].item()

    @property
    def min_raise_to(self) -> int | None:
        """The actor's smallest raise, or None if it may not raise."""
        return self.record["min_raise_to"].item() or None

    @property
    def max_raise_to(self) -> int | None:
        """The actor's largest raise, or None if it may not raise."""
        return self.record["max_raise_to"].item() or None

    @property
    def is_over(self) -> bool:
        """Whether the pots have been paid."""
        return self.record["phase"].item() == OVER

    @property
    def at_showdown(self) -> bool:
        """Whether the betting is over and the actor must show or muck."""
        return self.record["phase"].item() == SHOWDOWN

    @property
    def street(self) -> str:
        """One of "preflop", "flop", "turn" and "river"."""
        return STREETS[self.record["street"].item()]

    @property
    def button(self) -> int:
        """The seat that has the button."""
        return self.record["button"].item()

    @property
    def board(self) -> str:
        """The board cards that are face up."""
        count = self.rules.shape.board_sizes[self.record["street"].item()]
        return format_cards(self.record["board"][0, :count].tolist())

    @property
    def hole(self) -> list[str | None]:
        """Every seat's hole cards, hidden or not; None for a seat that was not dealt in."""
        seats = zip(self._by_seat("hole"), self._by_seat("status"), strict=True)
        count = self.rules.shape.hole_cards
        return [None if status == OUT else format_cards(cards[:count]) for cards, status in seats]

    def hole_seen_by(self, seat: int | None) -> list[str | None]:
        """Gives `hole` as one seat knows it.

        Args:
            seat: The seat that looks, or None for a spectator.

        Returns:
            Each seat's cards, with `??` for every card that is hidden.

        Raises:
            InputError: There is no such seat.
        """
        seat = None if seat is None else self._checked_seat(seat)
        seats = enumerate(zip(self.hole, self.shown, strict=True))
        hidden = "??" * self.rules.shape.hole_cards
        return [
            cards if cards is None or shown or other == seat else hidden for other, (cards, shown) in seats
        ]

    @property
    def shown(self) -> list[bool]:
        """By seat, whether its cards are face up."""
        return [bool(shown) for shown in self._by_seat("shown")]

    @property
    def status(self) -> list[str]:
        """By seat: "active", "all-in", "folded", "mucked", or "out" if it was not dealt in."""
        return [STATUSES[status] for status in self._by_seat("status")]

    @property
    def stacks(self) -> list[int]:
        """Chips behind, by seat. Once the hand is over they include the winnings."""
        return self._by_seat("stack")

    @property
    def starting_stacks(self) -> list[int]:
        """Chips before the forced bets, by seat."""
        return self._by_seat("starting_stack")

    @property
    def bets(self) -> list[int]:
        """Chips paid in this round, by seat."""
        return self._by_seat("bet")

    @property
    def paid(self) -> list[int]:
        """Chips paid in this hand that count toward pots, by seat."""
        return self._by_seat("paid")

    @property
    def pot(self) -> int:
        """All chips paid so far, this round's bets included."""
        return self.record["pot"].item()

    @property
    def pots(self) -> list[Pot]:
        """The main pot, then the side pots. Once the hand is over, as they were awarded."""
        rows = np.zeros((MAX_SEATS, 3), np.int64)
        seats = range(self.rules.num_players)
        status, paid = self._by_seat("status"), self.paid

        def can_win(seat: int, cap: int) -> bool:
            return status[seat] == ACTIVE or (status[seat] == GONE_ALL_IN and paid[seat] >= cap)

        return [
            Pot(
                amount,
                tuple(seat for seat in seats if can_win(seat, cap)),
                tuple(seat for seat in seats if winners >> seat & 1),
            )
            for amount, cap, winners in rows[: list_pots(self._checked_record(), rows)].tolist()
        ]

    @property
    def payoffs(self) -> list[int]:
        """Chips won or lost, by seat: all 0 until the hand is over."""
        if not self.is_over:
            return [0] * self.rules.num_players
        return [end - start for end, start in zip(self.stacks, self.starting_stacks, strict=True)]

    @property
    def history(self) -> list[Move]:
        """Every move made, oldest first. Blinds and automatic shows are not moves."""
        log = move_log(self).tolist()
        return [
            Move(seat, STREETS[street], _KINDS[kind], amount, all_in)
            for amount, _, seat, street, kind, all_in in log
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.rules, self.record.tobytes(), self._earlier)

    def __repr__(self) -> str:
        state = "over" if self.is_over else f"seat {self.actor} due"
        return f"<Hand: {self.street} {self.board!r}, pot {self.pot}, stacks {self.stacks}, {state}>"


def move_log(hand: Hand) -> np.ndarray:
    """Every move of a hand as a `MOVE` record, oldest first."""
    return np.frombuffer(all_moves(hand.record[0], hand._earlier), MOVE)


def joined_records(hands: Iterable[Hand]) -> np.ndarray:
    """Copies the records of some hands into one array. `np.concatenate` is slow with so many fields."""
    return np.frombuffer(bytearray().join(hand.record.tobytes() for hand in hands), TABLE)


def _restore(rules: Rules, record: bytes, earlier_moves: bytes) -> Hand:
    if len(record) == FIRST_RECORD.itemsize:
        tables = Hand(rules).record
        copy_first_record(record, tables)
    else:
        tables = np.frombuffer(bytearray(record), TABLE)
    return Hand.from_record(rules, tables, earlier_moves)
