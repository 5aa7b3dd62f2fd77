"""A series of hands with the stacks carried over."""

from collections.abc import Sequence

import numpy as np

from holdem_env.core.dealer import apply_rules, draw_for_button, next_button, post_blinds, rules_record
from holdem_env.core.deck import CARDS, checked_seed, deal_cards, place_cards, table_stream
from holdem_env.core.hand import Hand, checked_rules, chosen_cards
from holdem_env.core.rules import Rules
from holdem_env.core.table import Table, copy_tables, new_tables
from holdem_env.support.errors import InputError, OutOfOrderError, whole_number
from holdem_env.support.jit import kernel


class Match:
    """Hands until one player has every chip, or until `max_hands` have been played.

    >>> match = Match(Rules(num_players=3), seed=1)
    >>> while not match.is_over:
    ...     hand = match.deal()
    ...     while not hand.is_over:
    ...         hand.play(hand.legal_moves()[-1])
    >>> sorted(match.stacks)
    [0, 0, 3000]

    Args:
        rules: The table's settings. The default is `Rules()`.
        seed: Fixes the first button and every deal. Without one they are fresh.
        max_hands: The most hands to play, or None for no limit.

    Attributes:
        hand: The hand in play, or the last one. None before the first deal.
        hands_dealt: How many hands have been dealt.

    Raises:
        InputError: An argument cannot be used.
    """

    def __init__(
        self, rules: Rules | None = None, seed: int | None = None, max_hands: int | None = None
    ) -> None:
        self.rules = checked_rules(rules)
        self.max_hands = None if max_hands is None else whole_number("max_hands", max_hands, 1)
        self.hand: Hand | None = None
        self.hands_dealt = 0
        self._cashed_out = [0] * self.rules.num_players
        self._opening = new_tables(1)
        self._opening["seed"] = checked_seed(seed)
        _open(self._opening, rules_record(self.rules))

    @property
    def stacks(self) -> list[int]:
        """Chips behind, by seat; 0 for a player who is bust or has cashed out."""
        stacks = self.rules.stacks if self.hand is None else self.hand.stacks
        return [0 if gone else stack for stack, gone in zip(stacks, self._cashed_out, strict=True)]

    @property
    def cashed_out(self) -> list[int]:
        """The chips that each seat has taken from the table."""
        return list(self._cashed_out)

    @property
    def button(self) -> int:
        """The button of the latest hand. Before the first, the winner of the draw for it."""
        return self._latest["button"].item()

    @property
    def is_over(self) -> bool:
        """Whether no more hands will be played."""
        return not self._mid_hand and (
            int(np.count_nonzero(self.stacks)) < 2 or self.hands_dealt == self.max_hands
        )

    @property
    def winner(self) -> int | None:
        """The last player with chips, once there is only one."""
        seats = np.flatnonzero(self.stacks)
        return int(seats[0]) if self.is_over and len(seats) == 1 else None

    @property
    def _latest(self) -> np.ndarray:
        return self._opening if self.hand is None else self.hand.record

    @property
    def _mid_hand(self) -> bool:
        return self.hand is not None and not self.hand.is_over

    def deal(self, hole: Sequence[str | None] | None = None, board: str | None = None) -> Hand:
        """Moves the button and starts the next hand.

        Args:
            hole: Chosen hole cards, as `Hand` takes them.
            board: Chosen board cards.

        Returns:
            The new hand, for the caller to play.

        Raises:
            OutOfOrderError: A hand is in play, or the match is over.
            InputError: The chosen cards cannot be used.
        """
        self._check_between_hands("deal")
        if self.is_over:
            raise OutOfOrderError(
                f"Cannot deal: the match ended after {self.hands_dealt} hands. Start a new Match."
            )
        cards = chosen_cards(self.rules.num_players, hole, board)
        record = copy_tables(self._latest)
        record["stack"][0, : self.rules.num_players] = self.stacks
        _deal(record, rules_record(self.rules), self.hands_dealt, *cards)
        self.hand = Hand.from_record(self.rules, record)
        self.hands_dealt += 1
        return self.hand

    def cash_out(self, seat: int) -> int:
        """Takes a player and their chips from the table.

        Args:
            seat: The player who leaves.

        Returns:
            The chips that they take.

        Raises:
            OutOfOrderError: A hand is in play.
            InputError: There is no such seat, or it has no chips.
        """
        seat = whole_number("seat", seat, 0, self.rules.num_players - 1)
        self._check_between_hands("cash out")
        chips = self.stacks[seat]
        if chips == 0:
            raise InputError(f"Seat {seat} cannot cash out: it has no chips at the table.")
        self._cashed_out[seat] = chips
        return chips

    def _check_between_hands(self, action: str) -> None:
        if self.hand is not None and self._mid_hand:
            raise OutOfOrderError(
                f"Cannot {action} mid-hand: seat {self.hand.actor} is due. Finish the hand first."
            )


@kernel
def move_on(table: Table) -> None:
    """Readies a table for the next hand of its match."""
    table.button = next_button(table)
    table.hand_number += 1
    table.episode_hands += 1


@kernel
def _open(tables: np.ndarray, rules: np.ndarray) -> None:
    table = tables[0]
    apply_rules(table, rules[0])
    table.button = draw_for_button(table)


@kernel
def _deal(tables: np.ndarray, rules: np.ndarray, dealt: int, hole: np.ndarray, board: np.ndarray) -> None:
    table = tables[0]
    if dealt > 0:
        move_on(table)
    elif table.stack[table.button] == 0:  # The winner of the draw left before the first hand.
        table.button = draw_for_button(table)
    deal_cards(table, table_stream(table, CARDS))
    place_cards(table, hole, board)
    post_blinds(table, rules[0])
