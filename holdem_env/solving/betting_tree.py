"""The lines of betting from a hand on, found by playing them on the engine. Cards do not branch this tree."""

import collections
import dataclasses
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from holdem_env.core.hand import Hand
from holdem_env.core.moves import FOLD, SHOW
from holdem_env.core.table import STREETS
from holdem_env.support.errors import InputError

# What follows a line.
DECISION, DEAL, FOLDED_OUT, SHOWN_DOWN = ("decision", "deal", "fold", "showdown")

MOST_LINES = 3_000_000
_LONGEST_LINE = 200  # moves, which keeps within Python's limit on recursion
SMALLER_TREE = "Use fewer bet or raise sizes, max_raises, shorter stacks, narrower ranges or a later street."

# Gives the actor's moves in a hand, each in its plainest form. It must not look at any cards.
Menu = Callable[[Hand], Sequence[int]]


@dataclasses.dataclass(slots=True, eq=False)
class Line:
    """The moves so far, and what follows them. Player 0 is the one who acts first after the flop."""

    kind: str
    street: int
    parent: "Line | None"
    paid: tuple[int, int]  # chips put in by each player, the uncalled ones too
    player: int = -1  # who is due
    moves: tuple[int, ...] = ()
    sizes: tuple[float, ...] = ()  # of each move: what it adds to the bet, over the pot after a call
    all_in: int = 0  # the raise that would be all-in
    sure: float = 0.0  # at an end, what player 0 wins whatever the cards
    stake: float = 0.0  # and what the better hand wins beside that
    slot: int = 0  # of a decision, how many moves of its player on this street are listed before its own
    children: "tuple[Line, ...]" = ()  # one for each move, or the one after a deal

    @property
    def history(self) -> list[int]:
        """The moves that led here from the root."""
        if self.parent is None:
            return []
        moves = self.parent.moves
        return self.parent.history + ([moves[self.parent.children.index(self)]] if moves else [])

    def on_street(self) -> "Iterator[Line]":
        """This line and those that continue it before the next deal, depth first."""
        yield self
        if self.kind == DECISION:
            for child in self.children:
                yield from child.on_street()


class _Shape(NamedTuple):
    """A subtree, which all lines that lead to the same chips and turn may share."""

    line: Line  # without a parent or children
    children: "tuple[_Shape, ...]"
    counts: collections.Counter[Hashable]  # of "lines", of each kind, and of moves by street and player
    most_paid: int


class BettingTree:
    """Every line of a heads-up hand.

    Args:
        start: The hand at the root, with two players. Its hidden cards make no difference.
        menu: The moves of whoever is due, so the two players may have different ones.
        by_history: Whether `menu` looks at earlier moves. If not, a huge tree is sized much sooner.

    Attributes:
        seats: The seat of each player.
        earlier_moves: How many moves the hand had seen before the root.
        move_counts: By street from the first on, and by player: the moves of all decisions.

    Raises:
        InputError: The tree has more than `MOST_LINES` lines.
    """

    def __init__(self, start: Hand, menu: Menu, by_history: bool = False) -> None:
        self.start, self.seats = start.copy(), (1 - start.button, start.button)
        self.streets = range(STREETS.index(start.street), len(start.rules.shape.streets))
        self.earlier_moves = len(start.history)
        self._menu, self._by_history = menu, by_history
        self._known: dict[Hashable, _Shape] = {}
        self._shape = self._explore(self.start, self.streets[0], self._paid(start), 0, 0)
        del self._known, self._menu  # A menu need not pickle.
        counts = self._shape.counts
        self.move_counts = [(counts[street, 0], counts[street, 1]) for street in self.streets]
        self.size, self.decisions = counts["lines"], counts[DECISION]
        self.most_paid = self._shape.most_paid
        self.endings = counts[FOLDED_OUT] + counts[SHOWN_DOWN]
        self._roots: list[list[Line]] = []

    @property
    def roots(self) -> list[list[Line]]:
        """By street from the first on, the lines with which it begins. They are made at first use."""
        if not self._roots:
            self._roots = [[] for _ in self.streets]
            self._unfold(self._shape, None, collections.Counter())
        return self._roots

    def lines(self, street: int) -> Iterator[Line]:
        """The lines of one street, depth first."""
        for root in self.roots[street - self.streets[0]]:
            yield from root.on_street()

    def _paid(self, hand: Hand) -> tuple[int, int]:
        first, second = (hand.starting_stacks[seat] - hand.stacks[seat] for seat in self.seats)
        return first, second

    def _explore(self, hand: Hand, street: int, paid: tuple[int, int], raises: int, depth: int) -> _Shape:
        if hand.is_over and "folded" in hand.status:
            return _shape(Line(FOLDED_OUT, street, None, paid, sure=hand.payoffs[self.seats[0]]))
        if street < STREETS.index(hand.street):
            return _shape(Line(DEAL, street, None, paid), self._explore(hand, street + 1, paid, 0, depth))
        if hand.actor is None or hand.at_showdown:
            return _shape(self._showdown(hand, paid))
        key = (street, hand.actor, paid, max(hand.bets), hand.min_raise_to, raises)
        if self._by_history or key not in self._known:
            self._known[key] = self._decision(hand, street, paid, raises, depth)
        return self._known[key]

    def _decision(self, hand: Hand, street: int, paid: tuple[int, int], raises: int, depth: int) -> _Shape:
        if depth == _LONGEST_LINE:
            raise InputError(f"The tree has a line of more than {_LONGEST_LINE} moves. {SMALLER_TREE}")
        player, moves, children = self.seats.index(hand.actor), tuple(map(int, self._menu(hand))), []
        bets, to_call, pot = hand.bets, hand.to_call, hand.pot
        for move in moves:
            chips = move - bets[self.seats[player]] if move > 0 else to_call * (move != FOLD)
            after = hand.copy()
            after.play(move)
            total = (paid[0], paid[1] + chips) if player else (paid[0] + chips, paid[1])
            children.append(self._explore(after, street, total, raises + (move > 0), depth + 1))
        sizes = tuple(max(move - max(bets), 0) / (pot + to_call) for move in moves)
        line = Line(DECISION, street, None, paid, player, moves, sizes, hand.max_raise_to or 0)
        return _shape(line, *children)

    def _showdown(self, hand: Hand, paid: tuple[int, int]) -> Line:
        while hand.at_showdown:
            hand.play(SHOW)
        # Whatever the engine's own cards won, the rest is certain: a big blind's ante makes it other than 0.
        winners, stake = hand.pots[0].winners, hand.pot / 2
        won = stake * ((self.seats[0] in winners) - (self.seats[1] in winners))
        sure = hand.payoffs[self.seats[0]] - won
        return Line(SHOWN_DOWN, self.streets[-1], None, paid, sure=sure, stake=stake)

    def _unfold(self, shape: _Shape, parent: Line | None, slots: collections.Counter[Hashable]) -> Line:
        like = shape.line
        slot = slots[like.street, like.player]
        slots[like.street, like.player] += len(like.moves)
        line = dataclasses.replace(like, parent=parent, slot=slot)
        if parent is None or parent.kind == DEAL:
            self._roots[line.street - self.streets[0]].append(line)
        line.children = tuple(self._unfold(child, line, slots) for child in shape.children)
        return line


def _shape(line: Line, *children: _Shape) -> _Shape:
    counts: collections.Counter[Hashable] = collections.Counter(
        {"lines": 1, line.kind: 1, (line.street, line.player): len(line.moves)}
    )
    for child in children:
        counts.update(child.counts)
    if counts["lines"] > MOST_LINES:
        raise InputError(f"The tree has more than {MOST_LINES:,} lines of betting. {SMALLER_TREE}")
    return _Shape(line, children, counts, max([*line.paid, *(child.most_paid for child in children)]))
