"""A view as the search takes it: what led up to the endgame, and the moves of a game of two from there."""

import dataclasses
import functools
from typing import NamedTuple

import numpy as np

from holdem_env.agents.base import Agent
from holdem_env.agents.dominated import holdings_that_must_not_fold
from holdem_env.agents.whole_ranges import likeness_to, range_policy
from holdem_env.core.cards import format_cards
from holdem_env.core.hand import Hand
from holdem_env.core.moves import FOLD, RAISE
from holdem_env.core.rules import Rules
from holdem_env.core.table import (
    ACTIVE,
    BETTING,
    BOARD_SIZES,
    KEPT_MOVES,
    OUT,
    PREFLOP,
    STREETS,
    TURN,
    VARIANT_NAMES,
    Table,
)
from holdem_env.encoding.views import Views, seen_of
from holdem_env.ranges.holdings import HOLDINGS

_STRAYS = 0.002  # Any holding is taken to make any move with this much more than the blueprint's chance.


class Endgame(NamedTuple):
    """The start of a street between two players, each with the shorter one's stack."""

    rules: Rules
    street: int
    pot: int
    stack: int

    def hand(self) -> Hand:
        """Its first decision, with arbitrary cards. Seat 0 is first to act."""
        return Hand.from_street(STREETS[self.street], self.pot, self.stack, rules=self.rules, seed=0)

    def after(self, bet: int) -> "Endgame":
        """The next street, once each player has put in `bet`."""
        return Endgame(self.rules, self.street + 1, self.pot + 2 * bet, self.stack - bet)


@dataclasses.dataclass(frozen=True)
class LeadUp:
    """A hand up to its endgame. Seats are counted from the left of the button, without the empty ones."""

    endgame: Endgame
    cards: tuple[int, ...]
    stacks: tuple[int, ...]  # before the hand
    seats: tuple[int, ...]  # of the two players
    first_street: int
    first_pot: int  # of a hand that started in the middle
    moves: tuple[tuple[int, int], ...]  # each after its seat

    def ranges(self, blueprint: Agent) -> np.ndarray:
        """(2, holdings): those of two players who moved as these did, by Bayes' rule. Each sums to 1."""
        ranges = np.tile(~np.isin(HOLDINGS, self.cards).any(axis=1) * 1.0, (2, 1))
        if turns := self._turns():
            spots = Views.of([hand for hand, _ in turns])
            answers = zip(
                turns, *range_policy(blueprint, spots), holdings_that_must_not_fold(spots), strict=True
            )
            for (hand, move), moves, probabilities, is_sure in answers:
                chances = likeness_to(move, moves, max(hand.bets)) @ probabilities
                if move < 0:  # The search checks or calls where the blueprint's fold is dominated.
                    chances += is_sure * ((moves == FOLD) @ probabilities)
                ranges[self.seats.index(hand.actor)] *= chances + _STRAYS
                ranges /= ranges.sum(axis=1, keepdims=True)
        return ranges / ranges.sum(axis=1, keepdims=True)

    def _turns(self) -> list[tuple[Hand, int]]:
        """Each move of the two, after the hand before it."""
        rules = dataclasses.replace(self.endgame.rules, num_players=len(self.stacks), stack=self.stacks)
        button, board = len(self.stacks) - 1, format_cards(self.cards)
        if self.first_street == PREFLOP:
            hand = Hand(rules, button, seed=0, board=board)
        else:
            street, stack = STREETS[self.first_street], self.stacks[0] - self.first_pot // 2
            hand = Hand.from_street(street, self.first_pot, stack, rules=rules, seed=0, board=board)
        turns = []
        for seat, move in self.moves:
            if hand.actor != seat or not hand.is_legal(move):  # A recorded hand may have had other blinds.
                break
            if seat in self.seats:
                turns.append((hand.copy(), move))
            hand.play(move)
        return turns


class EndgameSpot(NamedTuple):
    """A decision in an endgame."""

    lead_up: LeadUp
    cards: tuple[int, ...]
    moves: tuple[tuple[int, ...], ...]  # by street of the endgame; a raise is at most the shorter stack
    player: int  # 0 if it is first to act on a street


def can_search(views: Views) -> np.ndarray:
    """Whether each view is of a turn to bet, on the turn or the river, in an endgame of no-limit."""
    tables, rows, _ = seen_of(views)
    fits = (tables["variant"] == VARIANT_NAMES.index("no-limit")) & (tables["phase"] == BETTING)
    fits &= (tables["street"] >= TURN) & (tables["players_in"] == 2) & (tables["move_count"] <= KEPT_MOVES)
    for row in np.flatnonzero(fits & (tables["num_players"] > 2)):  # The street must have begun with two.
        log = tables["moves"][row, : tables["move_count"][row]]
        fits[row] = not ((log["kind"] == FOLD) & (log["street"] == tables["street"][row])).any()
    return fits[rows] & views.is_due & (views.hole >= 0).all(axis=1)


def spot_of(table: Table, rules: Rules) -> EndgameSpot:
    """Of a table that `can_search` accepts. The endgame starts with the first street that only two begin."""
    count, status, board = int(table.num_players), table.status.tolist(), table.board.tolist()
    order = [seat % count for seat in range(table.button + 1, table.button + 1 + count)]
    order = [seat for seat in order if status[seat] != OUT]
    players = [seat for seat in order if status[seat] >= ACTIVE]
    log = table.moves[: table.move_count][["street", "seat", "kind", "amount"]].tolist()
    made = [(street, seat, amount if kind == RAISE else kind) for street, seat, kind, amount in log]
    bets = {(street, seat): amount for street, seat, _, amount in log}  # A seat's last move has its total.

    first = max(TURN, int(table.first_street), *(street + 1 for street, _, move in made if move == FOLD))
    paid = [sum(bets.get((street, seat), 0) for street in range(first, len(STREETS))) for seat in players]
    pot, stack = int(table.pot) - sum(paid), int(min(table.stack[players] + paid))
    cards = (*sorted(board[:3]), *board[3 : BOARD_SIZES[table.street]])
    lead_up = LeadUp(
        endgame=Endgame(_for_two(rules), first, pot + pot % 2, stack),
        cards=cards[: BOARD_SIZES[first]],
        stacks=tuple(table.starting_stack[order].tolist()),
        seats=tuple(map(order.index, players)),
        first_street=int(table.first_street),
        first_pot=int(table.pot) - sum(bets.values()) if table.first_street != PREFLOP else 0,
        moves=tuple((order.index(seat), move) for street, seat, move in made if street < first),
    )
    by_street = []
    for street in range(first, table.street + 1):
        by_street.append(tuple(min(move, stack) for at, _, move in made if at == street))
        stack -= max([0, *by_street[-1]])
    return EndgameSpot(lead_up, cards, tuple(by_street), players.index(table.actor))


@functools.lru_cache(maxsize=64)
def _for_two(rules: Rules) -> Rules:
    """Rules without the settings that make no difference to an endgame, so that more spots share a solve."""
    return dataclasses.replace(rules, num_players=2, stack=Rules.stack, showdown="show")
