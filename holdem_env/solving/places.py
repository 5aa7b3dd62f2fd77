"""Each player's holdings on each board, in the order that the kernels sweep them.

A place is a position in that order. Twins share one, since they play alike. On the last street the places run
from the weakest holding up.
"""

import numpy as np

from holdem_env.core.hand_names import mask_of
from holdem_env.core.ranking import hand_value
from holdem_env.core.table import record_type
from holdem_env.solving.boards import Boards
from holdem_env.support.jit import kernel
from holdem_env.support.lanes import LANES

BOARD = record_type(
    [
        ("depth", "i8"),  # deals since the first board
        ("parent", "i8"),
        ("end", "i8"),  # the first board that does not continue this one
        ("chance", "f8"),  # of it and its likes, given the parent and both holdings
        # By player.
        ("count", "i8", (2,)),  # places
        ("first_place", "i8", (2,)),
        ("first_tie", "i8", (2,)),
        ("end_tie", "i8", (2,)),
    ]
)

PLACE = record_type(
    [
        ("opponents_place", "u2"),  # of the same two cards; `Boards.width` if the opponent cannot hold them
        ("cards", "u1", (2,)),  # each the first of its own twins
        ("halves", "u1", (2,)),  # twice the number of the twins that hold that very card
        ("twins", "u1"),
    ]
)

# A run of a player's places that beat and tie the same places of the opponent.
TIE = record_type([("end", "u2"), ("beaten", "u2"), ("beaten_or_tied", "u2")])

BYTES_OF_A_PLACE = PLACE.itemsize + 6


class Places:
    """The tables of a tree's boards.

    Attributes:
        listing: The boards.
        boards: A `BOARD` record for each.
        places: `PLACE` records, by board and player.
        holdings: For each of those, the first of its twins.
        before: For each of those, its place on the parent board.
        lumps: If holdings are lumped, (boards, places of the board before): the place that each goes to on
            the last street, or -1. Otherwise it has no rows.
        ties: `TIE` records, by board and player. Only the last street has any.
    """

    def __init__(self, boards: Boards) -> None:
        self.listing = boards
        self.boards = np.zeros(len(boards.listed), BOARD)
        for name in ("depth", "parent", "end", "chance"):
            self.boards[name] = [getattr(board, name) for board in boards.listed]
        self.boards["count"], self.boards["first_place"] = boards.counts, starts_of(boards.counts)
        self.places = np.zeros(boards.counts.sum(), PLACE)
        self.holdings = np.zeros(len(self.places), np.int16)
        self.before = np.zeros(len(self.places) + LANES, np.int16)  # Kernels read it in whole lanes.
        self.lumps = np.full((len(self.boards) * boards.is_lumped, boards.width), -1, np.int16)
        self._masks = np.array([mask_of([card]) for card in range(52)])[boards.holdings].sum(axis=1)
        # Neighbours that share a card would make each sum wait for the last, so equals are mixed by suits.
        suits = boards.holdings % 4
        self._mixing = (suits[:, 0] - suits[:, -1]) % 4 * 4 + suits[:, 0]
        by_depth = np.zeros((boards.depths.max() + 1, 2, len(boards.holdings)), np.int64)
        ties = [runs for number in range(len(self.boards)) for runs in self._fill(number, by_depth)]
        counts = np.reshape([len(runs) for runs in ties], (-1, 2))
        self.boards["first_tie"], self.boards["end_tie"] = starts_of(counts), starts_of(counts) + counts
        self.ties = np.concatenate(ties).view(TIE).ravel()

    def _span(self, number: int, player: int) -> slice:
        first = self.boards["first_place"][number, player]
        return slice(first, first + self.listing.counts[number, player])

    def held_on(self, number: int, player: int) -> np.ndarray:
        """A holding for each of a player's places on a listed board."""
        return self.holdings[self._span(number, player)]

    def by_holding(self, number: int, player: int, renaming: int = 0) -> np.ndarray:
        """Each holding's place, or -1, on a board that `renaming` turns into a listed one."""
        held, places = self.held_on(number, player), np.full(len(self._masks), -1)
        places[held] = np.arange(len(held))
        return places[self.listing.listed[number].twins.first[self.listing.renamed(renaming)]]

    def _fill(self, number: int, by_depth: np.ndarray) -> list[np.ndarray]:
        """Writes a board's places, also to `by_depth` by player and holding. Returns each player's ties."""
        listing, board = self.listing, self.listing.listed[number]
        live, twins = listing.live_on(board), board.twins
        strengths = np.zeros(len(self._masks), np.int64)
        if is_last := board.depth == len(by_depth) - 1:
            _rank(self._masks, live, mask_of(board.cards), strengths)
        keys = strengths * 16 + self._mixing
        ordered = [np.flatnonzero(row)[keys[row].argsort(kind="stable")] for row in live]
        here = np.full(live.shape, listing.width)
        for player, holdings in enumerate(ordered):
            here[player, holdings] = np.arange(len(holdings))
        by_depth[board.depth] = here[:, twins.first]
        if listing.is_lumped and is_last and board.depth:  # Both players have the same places.
            later = by_depth[board.depth, 0, self.held_on(board.parent, 0)]
            self.lumps[number, : len(later)] = np.where(later < listing.width, later, -1)
        for player, holdings in enumerate(ordered):
            span = self._span(number, player)
            self.holdings[span] = holdings
            self.before[span] = by_depth[max(board.depth - 1, 0), player, holdings]
            places = self.places[span]
            places["opponents_place"], places["twins"] = here[1 - player, holdings], twins.count[holdings]
            places["cards"], places["halves"] = twins.cards[holdings], twins.halves[holdings]
        first, second = (strengths[holdings] if is_last else strengths[:0] for holdings in ordered)
        return [_ties(first, second), _ties(second, first)]


def starts_of(counts: np.ndarray) -> np.ndarray:
    """Where each of some runs begins, if they follow each other."""
    return counts.cumsum().reshape(counts.shape) - counts


def _ties(own: np.ndarray, opponents: np.ndarray) -> np.ndarray:
    """The fields of `TIE`, as columns, from both players' sorted strengths."""
    beaten, or_tied = opponents.searchsorted(own), opponents.searchsorted(own, "right")
    last = np.flatnonzero(np.diff(beaten + or_tied, append=-1))
    return np.stack([last + 1, beaten[last], or_tied[last]], axis=1).astype(np.uint16)


@kernel
def _rank(masks: np.ndarray, live: np.ndarray, board: int, strengths: np.ndarray) -> None:
    for holding in range(len(masks)):
        if live[0, holding] or live[1, holding]:
            strengths[holding] = hand_value(masks[holding] | board)
