"""The boards that can come, and each player's holdings on them in the order that the kernels sweep.

Boards that differ only by a renaming of suits which changes neither range are listed once.
"""

import dataclasses
import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np

from holdem_env.core.hand_names import mask_of
from holdem_env.core.ranking import hand_value
from holdem_env.core.table import record_type
from holdem_env.core.variants import Shape
from holdem_env.ranges.holdings import HOLDINGS, RENAMED_CARDS, RENAMED_HOLDINGS
from holdem_env.support.errors import InputError
from holdem_env.support.jit import kernel
from holdem_env.support.lanes import padded

_MOST_BOARDS = 100_000

BOARD = record_type(
    [
        ("depth", "i8"),  # deals since the first board
        ("parent", "i8"),
        ("end", "i8"),  # the first board that does not continue this one
        ("chance", "f8"),  # of it and its likes, given the parent and both holdings
        ("has_twins", "i8"),  # 1 if a renaming of suits leaves it as it is
        # By player.
        ("count", "i8", (2,)),  # holdings
        ("first_held", "i8", (2,)),
        ("first_tie", "i8", (2,)),
        ("end_tie", "i8", (2,)),
    ]
)

# A holding on one board. A place is a position among a player's holdings on a board.
HELD = record_type(
    [
        ("holding", "u2"),
        ("place_before", "u2"),  # on the parent board
        ("opponents_place", "u2"),  # of the same two cards; `Boards.width` if the opponent cannot hold them
        ("first_twin", "u2"),  # the first place of those that renamed suits turn into each other
        ("twins", "u1"),  # how many those are
        ("high", "u1"),
        ("low", "u1"),
    ]
)

# A run of a player's holdings, weakest first, that beat and tie the same holdings of the opponent.
TIE = record_type([("end", "u2"), ("beaten", "u2"), ("beaten_or_tied", "u2")])


@dataclasses.dataclass(slots=True)
class Board:
    """A board that stands for all its likes."""

    cards: tuple[int, ...]
    depth: int
    parent: int
    chance: float
    renamings: np.ndarray  # the rows of `RENAMED_CARDS` that leave each deal so far as it is
    end: int = 0


class Boards:
    """Every board from the first on, depth first.

    Args:
        shape: The game's cards.
        first: The cards that are face up at the start.
        street: The number of the street at the start.
        weights: (2, holdings): each player's range.
        symmetric: Whether boards that differ only by suits may be taken as one.

    Attributes:
        counts: (boards, 2): how many holdings each player can have.
        width: Room for the holdings of either player on any board, in whole lanes.
    """

    def __init__(
        self, shape: Shape, first: Sequence[int], street: int, weights: np.ndarray, symmetric: bool
    ) -> None:
        self.shape, self._sizes = shape, shape.board_sizes[street:]
        self.holdings = holdings_of(shape)
        self._masks = (1 << self.holdings).sum(axis=1)
        self.weights = weights * (self._masks & _bits(first) == 0)
        self.listed: list[Board] = []
        self._numbers: dict[tuple[int, int], int] = {}
        renamings = self._symmetries(first) if symmetric else np.zeros(1, np.int64)
        if (count := 1 / self.chance_of(self._sizes[-1]) / len(renamings)) > _MOST_BOARDS:
            raise InputError(
                f"A tree of {shape.title} from the first round has over {count:,.0f} boards, which no memory "
                "holds. Solve a subgame, such as subgame='river', or a small variant such as 'leduc'."
            )
        self._add(Board(tuple(first), 0, 0, 1.0, renamings))
        self.depths = np.array([board.depth for board in self.listed])
        self.counts = np.zeros((len(self.listed), 2), np.int64)
        faces = np.array([_bits(board.cards) for board in self.listed])
        _count_holdings(self._masks, self.weights, faces, self.counts)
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
        number, fitting = 0, self.listed[0].renamings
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
            faces = (1 << RENAMED_CARDS[board.renamings][:, deals]).sum(axis=2)
            for deal in np.flatnonzero(faces[0] == faces.min(axis=0)):
                kept = board.renamings[faces[:, deal] == faces[0, deal]]
                self._numbers[number, int(faces[0, deal])] = len(self.listed)
                cards, likes = (*board.cards, *deals[deal].tolist()), len(board.renamings) // len(kept)
                self._add(Board(cards, board.depth + 1, number, chance * likes, kept))
        board.end = len(self.listed)

    def held_on(self, number: int, player: int) -> np.ndarray:
        """A player's holdings on a board, by place."""
        records, held, _ = self.tables
        first = records[number].first_held[player]
        return held["holding"][first : first + self.counts[number, player]]

    @functools.cached_property
    def tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The `BOARD`, `HELD` and `TIE` records."""
        records = np.zeros(len(self.listed), BOARD)
        for name in ("depth", "parent", "end", "chance"):
            records[name] = [getattr(board, name) for board in self.listed]
        records["count"], records["first_held"] = self.counts, _starts(self.counts)
        held = np.zeros(self.counts.sum(), HELD)
        places = np.zeros((len(self._sizes), 2, len(self._masks)), np.int64)  # by depth, player and holding
        masks = np.array([mask_of([card]) for card in range(52)])[self.holdings].sum(axis=1)
        ties = []
        for record, board in zip(records, self.listed, strict=True):
            live = (self.weights > 0) & self.without(board.cards)
            strengths = np.zeros(len(masks), np.int64)
            if is_last := board.depth == len(self._sizes) - 1:
                _rank(masks, live, mask_of(board.cards), strengths)
            ordered = [np.flatnonzero(row)[strengths[row].argsort(kind="stable")] for row in live]
            here = places[board.depth]
            here[:] = self.width
            for player, holdings in enumerate(ordered):
                here[player, holdings] = np.arange(len(holdings))
            for player, holdings in enumerate(ordered):
                rows = held[record.first_held[player] :][: len(holdings)]
                rows["holding"], rows["opponents_place"] = holdings, here[1 - player, holdings]
                rows["place_before"] = places[max(board.depth - 1, 0), player, holdings]
                if not is_last:
                    record.has_twins = len(board.renamings) > 1
                    rows["first_twin"] = first = here[player, self.renamed(board.renamings)[:, holdings]].min(
                        0
                    )
                    rows["twins"] = np.bincount(first)[first]
                ties.append(
                    _ties(strengths[holdings[: len(holdings) * is_last]], strengths[ordered[1 - player]])
                )
        held["high"], held["low"] = self._two_cards().T[:, held["holding"]]
        counts = np.reshape([len(runs) for runs in ties], (-1, 2))
        records["first_tie"], records["end_tie"] = _starts(counts), _starts(counts) + counts
        return records, held, np.concatenate(ties).view(TIE).ravel()

    def _two_cards(self) -> np.ndarray:
        """A holding of one card gets a second from outside the deck, which no other holding has."""
        if self.shape.hole_cards == 2:
            return HOLDINGS.astype(np.uint8)
        spare = [card for card in range(52) if card not in self.shape.deck]
        return np.array(list(zip(self.shape.deck, spare, strict=False)), np.uint8)


def holdings_of(shape: Shape) -> np.ndarray:
    """(holdings, hole cards): `HOLDINGS`, or each card of the deck if a player gets only one."""
    return HOLDINGS if shape.hole_cards == 2 else np.array(shape.deck)[:, None]


def _bits(cards: Sequence[int] | np.ndarray) -> int:
    return sum(1 << int(card) for card in cards)


def _starts(counts: np.ndarray) -> np.ndarray:
    return counts.cumsum().reshape(counts.shape) - counts


def _ties(own: np.ndarray, opponents: np.ndarray) -> np.ndarray:
    """The fields of `TIE`, as columns, from both players' sorted strengths."""
    beaten, or_tied = opponents.searchsorted(own), opponents.searchsorted(own, "right")
    last = np.flatnonzero(np.diff(beaten + or_tied, append=-1))
    return np.stack([last + 1, beaten[last], or_tied[last]], axis=1).astype(np.uint16)


@kernel
def _count_holdings(masks: np.ndarray, weights: np.ndarray, faces: np.ndarray, counts: np.ndarray) -> None:
    for board in range(len(faces)):
        for player in range(2):
            for holding in range(len(masks)):
                counts[board, player] += (weights[player, holding] > 0) & (masks[holding] & faces[board] == 0)


@kernel
def _rank(masks: np.ndarray, live: np.ndarray, board: int, strengths: np.ndarray) -> None:
    for holding in range(len(masks)):
        if live[0, holding] or live[1, holding]:
            strengths[holding] = hand_value(masks[holding] | board)
