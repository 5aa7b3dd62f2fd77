"""Hands with the stacks carried over: a plain match, or a tournament."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from holdem_env.core.dealer import apply_rules, draw_for_button, next_button, post_blinds
from holdem_env.core.deck import CARDS, checked_seed, deal_cards, place_cards, table_stream
from holdem_env.core.first_record import copy_first_record
from holdem_env.core.hand import Hand
from holdem_env.core.hand_setup import checked_rules, chosen_cards
from holdem_env.core.levels import enter_level, tournament_record
from holdem_env.core.places import award_places, prizes
from holdem_env.core.rules import Rules
from holdem_env.core.table import Table, copy_tables, new_tables
from holdem_env.core.tournament import Tournament
from holdem_env.support.errors import InputError, OutOfOrderError, whole_number
from holdem_env.support.jit import inner_kernel, kernel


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
        blind_levels: The small blind, big blind and ante of each level, in place of those of `rules`.
        hands_per_level: The hands after which the next level starts: 10 unless given.
        payouts: The prize of each place that is paid, from the first on.

    Attributes:
        rules: The table's settings at the first level. Each hand has those of its own level.
        hand: The hand in play, or the last one. None before the first deal.
        hands_dealt: How many hands have been dealt.

    Raises:
        InputError: An argument cannot be used, the levels fall, or there are more payouts than players.
    """

    def __init__(
        self,
        rules: Rules | None = None,
        seed: int | None = None,
        max_hands: int | None = None,
        *,
        blind_levels: Sequence[Sequence[int]] | None = None,
        hands_per_level: int | None = None,
        payouts: Sequence[float] | None = None,
    ) -> None:
        tournament = Tournament(blind_levels=blind_levels, hands_per_level=hands_per_level, payouts=payouts)  # type: ignore[arg-type]
        self._levels = tournament.levels(checked_rules(rules))
        self._payouts = tournament.payouts or ()
        self.rules = self._levels[0]
        self._tournament = tournament_record(tournament, self.rules)
        self.max_hands = None if max_hands is None else whole_number("max_hands", max_hands, 1)
        self.hand: Hand | None = None
        self.hands_dealt = 0
        self._cashed_out = [0] * self.rules.num_players
        self._opening = new_tables(1)
        self._opening["seed"] = checked_seed(seed)
        _open(self._opening, self._tournament)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_levels" not in state:  # Release 0.1 had no tournaments, and another record.
            fresh = Match(state["rules"])
            copy_first_record(state["_opening"].tobytes(), fresh._opening)
            state = vars(fresh) | state | {"_opening": fresh._opening}
        vars(self).update(state)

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
    def level(self) -> int:
        """The level of the latest hand, as an index of `blind_levels`."""
        return self._latest["level"].item()

    @property
    def hands_to_next_level(self) -> int | None:
        """The hands of this level that are left, the latest one included. None on the last level."""
        return self._latest["hands_to_next_level"].item() or None

    @property
    def places(self) -> list[int | None]:
        """Where each seat finished, from 1. None for one that plays on, or that has cashed out.

        Players who tie all have the best of their places. At the hand limit, chips place those who are left.
        """
        places = self._placed()["place"][0, : self.rules.num_players].tolist()
        return [1 if seat == self.winner else place or None for seat, place in enumerate(places)]

    @property
    def prizes(self) -> list[float]:
        """What each seat has won of `payouts`. Players who tie share the prizes of their places."""
        return prizes(self._placed(), self._payouts)[0].tolist()

    def _placed(self) -> np.ndarray:
        """A copy of the latest record, with the places that its hand decided."""
        record = copy_tables(self._latest)
        if self.hand is not None and self.hand.is_over:
            _award_places(record, self.hands_dealt == self.max_hands)
        return record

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
        cards = chosen_cards(self.rules.num_players, hole, board, self.rules.variant)
        record = self._placed()
        record["stack"][0, : self.rules.num_players] = self.stacks
        _deal(record, self._tournament, self.hands_dealt, *cards)
        self.hand = Hand.from_record(self._levels[record["level"].item()], record)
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
            InputError: There is no such seat, it has no chips, or the match has payouts.
        """
        seat = whole_number("seat", seat, 0, self.rules.num_players - 1)
        self._check_between_hands("cash out")
        if self._payouts:
            raise InputError(
                f"Seat {seat} cannot cash out: in a tournament with payouts, chips only win places."
            )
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


@inner_kernel
def move_on(table: Table) -> None:
    """Readies a table for the next hand of its match."""
    table.button = next_button(table)
    table.hand_number += 1
    table.episode_hands += 1


@kernel
def _award_places(tables: np.ndarray, at_hand_limit: bool) -> None:
    award_places(tables[0], at_hand_limit)


@kernel
def _open(tables: np.ndarray, tournaments: np.ndarray) -> None:
    table = tables[0]
    apply_rules(table, tournaments[0].levels[0])
    enter_level(table, tournaments[0])
    table.button = draw_for_button(table)


@kernel
def _deal(
    tables: np.ndarray, tournaments: np.ndarray, dealt: int, hole: np.ndarray, board: np.ndarray
) -> None:
    table = tables[0]
    if dealt > 0:
        move_on(table)
    elif table.stack[table.button] == 0:  # The winner of the draw left before the first hand.
        table.button = draw_for_button(table)
    enter_level(table, tournaments[0])
    deal_cards(table, table_stream(table, CARDS))
    place_cards(table, hole, board)
    post_blinds(table, tournaments[0].levels[table.level])
