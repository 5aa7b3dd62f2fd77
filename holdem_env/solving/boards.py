"""The boards that can come.

Boards that differ only by a renaming of suits which changes neither range are alike, and are listed once.
Holdings that a renaming turns into each other while it leaves the board as it is are twins.

On a whole board, suits matter only to a flush. So holdings of the same ranks, and with the same cards of the
suit that can make one, may be lumped together as twins too. That leaves 91 of 1,081 on most boards. It is
exact if the ranges weigh such holdings alike. Otherwise it loses only what a suit tells of the other's range.
"""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from holdem_env.core.variants import Shape
from holdem_env.ranges.holdings import HOLDINGS, RENAMED_CARDS, RENAMED_HOLDINGS, holdings_of
from holdem_env.support.errors import InputError
from holdem_env.support.lanes import padded

_MOST_BOARDS = 100_000
_ROUNDING = 1e-14  # What float64 may leave of a sum when all its parts are taken out.


class Twins(NamedTuple):
    """What some renamings make of the holdings. But for the first, each array is by holding."""

    renamings: np.ndarray  # rows of `RENAMED_CARDS`
    first: np.ndarray  # of its twins, itself included
    count: np.ndarray  # type: ignore[assignment]
    cards: np.ndarray  # (holdings, 2): the first twin of each of its cards
    halves: np.ndarray  # (holdings, 2): twice its count, over that of the card's twins


@dataclasses.dataclass(slots=True)
class Board:
    """A board that stands for all its likes."""

    cards: tuple[int, ...]
    depth: int
    parent: int
    chance: float
    twins: Twins  # under the renamings that leave each deal so far as it is
    end: int = 0


class Boards:
    """Every board from the first on, depth first.

    Args:
        shape: The game's cards.
        first: The cards that are face up at the start.
        street: The number of the street at the start.
        weights: (2, holdings): each player's range.
        symmetric: Whether boards that differ only by suits may be taken as one.
        lumped: Whether holdings are lumped on the last street of hold'em. It is for boards that are not
            `symmetric`, and for ranges that have every holding.

    Attributes:
        counts: (boards, 2): how many holdings each player can have, with twins as one.
        width: Room for the holdings of either player on any board, in whole lanes.
    """

    def __init__(
        self,
        shape: Shape,
        first: Sequence[int],
        street: int,
        weights: np.ndarray,
        symmetric: bool,
        lumped: bool = False,
    ) -> None:
        self.shape, self._sizes, self.is_lumped = shape, shape.board_sizes[street:], lumped
        self.holdings = holdings_of(shape)
        self._masks = (1 << self.holdings).sum(axis=1)
        self.weights = weights * (self._masks & _bits(first) == 0)
        self.listed: list[Board] = []
        self._numbers: dict[tuple[int, int], int] = {}
        self._known_twins: dict[bytes, Twins] = {}
        renamings = self._symmetries(first) if symmetric else np.zeros(1, np.int64)
        if (count := 1 / self.chance_of(self._sizes[-1]) / len(renamings)) > _MOST_BOARDS:
            raise InputError(
                f"A tree of {shape.title} from the first round has over {count:,.0f} boards, which no memory "
                "holds. Solve a subgame, such as subgame='river', or a small variant such as 'leduc'."
            )
        self._add(Board(tuple(first), 0, 0, 1.0, self._twins(renamings)))
        self.depths = np.array([board.depth for board in self.listed])
        self.counts = np.array([np.count_nonzero(self.live_on(board), axis=1) for board in self.listed])
        self.width = int(padded(self.counts.max()))

    def renamed(self, renamings: np.ndarray | int) -> np.ndarray:
        """What each holding becomes under some rows of `RENAMED_CARDS`."""
        if self.shape.hole_cards == 2:
            return RENAMED_HOLDINGS[renamings]
        return np.searchsorted(self.shape.deck, RENAMED_CARDS[renamings][..., self.shape.deck])

    def without(self, cards: Sequence[int]) -> np.ndarray:
        """By holding, whether it has none of the cards."""
        return self._masks & _bits(cards) == 0

    def chance_of(self, size: int) -> float:
        """The chance of one given board of this many cards, once both holdings are out of the deck."""
        left = len(self.shape.deck) - 2 * self.shape.hole_cards
        deals = itertools.pairwise(due for due in self._sizes if due <= size)
        return 1 / math.prod(math.comb(left - start, end - start) for start, end in deals)

    def find(self, cards: Sequence[int]) -> tuple[int, int]:
        """The number of the board that stands for these cards, and the renaming that turns them into it."""
        number, fitting = 0, self.listed[0].twins.renamings
        for start, end in itertools.pairwise(size for size in self._sizes if size <= len(cards)):
            faces = (1 << RENAMED_CARDS[fitting][:, cards[start:end]]).sum(axis=1)
            number, fitting = self._numbers[number, int(faces.min())], fitting[faces == faces.min()]
        return number, int(fitting[0])

    def _symmetries(self, first: Sequence[int]) -> np.ndarray:
        """The renamings that change neither the deck, nor the board, nor a range."""
        return np.array(
            [
                number
                for number, renamed in enumerate(RENAMED_CARDS)
                if all(_bits(renamed[list(cards)]) == _bits(cards) for cards in (self.shape.deck, first))
                and (self.weights[:, self.renamed(number)] == self.weights).all()
            ]
        )

    def _add(self, board: Board) -> None:
        number = len(self.listed)
        self.listed.append(board)
        if board.depth + 1 < len(self._sizes):
            left = [card for card in self.shape.deck if card not in board.cards]
            size = self._sizes[board.depth + 1] - len(board.cards)
            deals = np.array(list(itertools.combinations(left, size)))
            chance = self.chance_of(len(board.cards) + size) / self.chance_of(len(board.cards))
            faces = (1 << RENAMED_CARDS[board.twins.renamings][:, deals]).sum(axis=2)
            for deal in np.flatnonzero(faces[0] == faces.min(axis=0)):
                kept = board.twins.renamings[faces[:, deal] == faces[0, deal]]
                self._numbers[number, int(faces[0, deal])] = len(self.listed)
                cards, likes = (*board.cards, *deals[deal].tolist()), len(board.twins.renamings) // len(kept)
                self._add(Board(cards, board.depth + 1, number, chance * likes, self._twins(kept)))
        elif self.is_lumped:
            board.twins = _lumps(board.cards)
        board.end = len(self.listed)

    def evened(self, weights: np.ndarray, number: int) -> np.ndarray:
        """A range on a listed board, in which each holding has the mean weight of its twins."""
        board = self.listed[number]
        sums = np.bincount(board.twins.first, weights * self.without(board.cards))
        return sums[board.twins.first] / board.twins.count

    def live_on(self, board: Board) -> np.ndarray:
        """(2, holdings): those that each player can have on a listed board, with one for all twins."""
        is_first = board.twins.first == np.arange(len(self.holdings))
        return (self.weights > 0) & (self.without(board.cards) & is_first)

    def _twins(self, renamings: np.ndarray) -> Twins:
        if (key := renamings.tobytes()) not in self._known_twins:
            first, first_card = self.renamed(renamings).min(axis=0), RENAMED_CARDS[renamings].min(axis=0)
            twins = _twins_of(renamings, first, first_card, self.holdings)
            if self.shape.hole_cards == 1:  # Each gets a second card from outside the deck, and its own.
                spare = [card for card in range(52) if card not in self.shape.deck][: len(first)]
                cards = np.column_stack([twins.cards, spare])
                twins = twins._replace(cards=cards, halves=twins.halves.repeat(2, axis=1))
            self._known_twins[key] = twins
        return self._known_twins[key]


def _lumps(board: Sequence[int]) -> Twins:
    """Unseen cards of one rank are twins, but for the one of a suit that can make a flush."""
    cards = np.arange(52)
    stands_alone = np.isin(cards, board) | (np.bincount(np.mod(board, 4), minlength=4)[cards % 4] >= 3)
    first_card = _first_equal(np.where(stands_alone, cards, -1 - cards // 4))
    pairs = first_card[HOLDINGS]
    first = _first_equal(52 * pairs.max(axis=1) + pairs.min(axis=1))
    return _twins_of(np.zeros(1, np.int64), first, first_card, HOLDINGS)


def _first_equal(keys: np.ndarray) -> np.ndarray:
    """For each key, where it first occurs."""
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[numbers]


def _twins_of(
    renamings: np.ndarray, first: np.ndarray, first_card: np.ndarray, holdings: np.ndarray
) -> Twins:
    count, cards = np.bincount(first)[first], first_card[holdings]
    return Twins(renamings, first, count, cards, 2 * count[:, None] // np.bincount(first_card)[cards])


def opposing(holdings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each holding, the weight of the opponent's holdings that share no card with it."""
    blocked = weights
    if holdings.shape[1] == 2:
        by_card = np.bincount(holdings.ravel(), weights.repeat(2), 52)
        blocked = by_card[holdings[:, 0]] + by_card[holdings[:, 1]] - weights
    left = weights.sum() - blocked
    return left * (left > _ROUNDING * weights.sum())


def _bits(cards: Sequence[int] | np.ndarray) -> int:
    return sum(1 << int(card) for card in cards)
