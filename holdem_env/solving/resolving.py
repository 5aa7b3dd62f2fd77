"""Solving the rest of a hand for a fixed number of iterations, against a range that the opponent may choose.

Unsafe re-solving takes the opponent's range as known. Safe re-solving puts a gadget before the tree (Burch,
Johanson and Bowling, 2014; Brown and Sandholm, 2017). There the opponent may take, with each holding, what it
could win from the earlier strategy, or else play on. So the new strategy learns to give no holding more.
"""

import functools
from typing import NamedTuple

import numpy as np

from holdem_env.core.table import STREETS
from holdem_env.core.variants import VARIANTS
from holdem_env.ranges.holdings import HOLDINGS
from holdem_env.solving.betting_tree import DEAL, BettingTree, Line
from holdem_env.solving.boards import Boards, opposing
from holdem_env.solving.cfr import learning_passes
from holdem_env.solving.passes.walk import walk, walk_board
from holdem_env.solving.passes.work import BEST, PASS, Work, new_pass
from holdem_env.solving.places import Places
from holdem_env.solving.profile import Profile
from holdem_env.solving.tree import PublicTree
from holdem_env.support.jit import kernel

_FLOOR = 1e-4  # of a range's mean weight, which every holding gets, so that each has a strategy
_LATEST = 1e-4  # of the average: the last iteration's share, which decides where a holding never comes
_TINY = 1e-20
_BYTES_OF_A_DECISION = 2000  # in Python's objects, with its endings


class Gadget(NamedTuple):
    """The opponent's choice before a tree. Both arrays are by holding."""

    player: int  # who chooses
    weights: np.ndarray  # that it may add to its range
    chips: np.ndarray  # that it wins with those that it does not add


class StreetPlan:
    """Both players' strategies for the first street of a tree. Holdings are lumped on the river.

    Of a later street it keeps only the values with which that begins, and so is a tenth of the tree's size.

    Args:
        betting: The lines, from the turn or the river on.
        cards: The board.
        ranges: (2, holdings). They may lack any holding, but not all.
        iterations: How many times both players learn.
        gadget: What makes the solve safe, or None.

    Attributes:
        root: The first decision.
    """

    def __init__(
        self,
        betting: BettingTree,
        cards: tuple[int, ...],
        ranges: np.ndarray,
        iterations: int,
        gadget: Gadget | None = None,
    ) -> None:
        places = _places_on(cards)
        is_live = places.listing.without(cards)
        self.root, self._unit, self._place_of = (
            betting.roots[0][0],
            betting.most_paid,
            places.by_holding(0, 0),
        )
        self._ranges, widest = ranges * is_live, ranges * is_live
        if gadget:
            widest[gadget.player] += gadget.weights * is_live
        widest += _FLOOR * widest.mean(axis=1, keepdims=True) + np.finfo(np.float32).tiny
        tree = PublicTree.from_parts(betting, places, widest)
        average, regrets = (Profile(tree, tree.new_strategy(np.float32)) for _ in range(2))
        work = tree.work(regrets.weights, average.weights)
        if gadget:
            entered = _learn_behind(gadget, tree, work, iterations, widest[gadget.player])
            self._ranges[gadget.player] += gadget.weights * np.append(entered, 0)[self._place_of]
        else:
            tree.run(work, learning_passes(range(iterations)))

        lines = list(self.root.on_street())
        decisions = [[line for line in lines if line.player == player] for player in (0, 1)]
        self._solved_ranges = tree.ranges
        self._strategies = [_settled(average, regrets, own, player) for player, own in enumerate(decisions)]
        deals = [line for line in lines if line.kind == DEAL]
        self._numbers = {line: number for some in (*decisions, deals) for number, line in enumerate(some)}
        self._values = [_best_values(average, player, own, deals) for player, own in enumerate(decisions)]

    @property
    def nbytes(self) -> int:
        """About how much memory it takes."""
        values = [array for by_board in self._values for array in by_board.values()]
        arrays = self._ranges, self._solved_ranges, self._place_of, *self._strategies, *values
        return sum(array.nbytes for array in arrays) + _BYTES_OF_A_DECISION * len(self._numbers)

    def strategy(self, line: Line, holdings: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(moves, holdings): the probabilities at a decision of the first street."""
        by_place = self._strategies[line.player][line.slot : line.slot + len(line.moves)]
        return by_place.take(self._place_of[holdings], axis=1)

    def ranges_at(self, line: Line) -> np.ndarray:
        """(2, holdings): the first ranges, with what came through the gadget, times the chance of a line."""
        return self._ranges * self._reach(line)

    def _reach(self, line: Line) -> np.ndarray:
        reach = np.ones(self._ranges.shape)
        while parent := line.parent:
            reach[parent.player] *= self.strategy(parent)[parent.children.index(line)]
            line = parent
        return reach

    def best_values(self, line: Line, player: int, cards: tuple[int, ...]) -> np.ndarray:
        """The chips that each holding wins in the hand, with a best response from a line on.

        The line is a decision of that player on the first street, or a deal. Then `cards` is the new board.
        """
        places = _places_on(cards)
        values = np.append(self._values[player][cards][self._numbers[line]], 0)[places.by_holding(0, player)]
        others = places.listing.evened((self._solved_ranges * self._reach(line))[1 - player], 0)
        against = opposing(HOLDINGS, others)
        return np.divide(values * self._unit, against, out=np.zeros(len(against)), where=against > 0)


def _learn_behind(
    gadget: Gadget, tree: PublicTree, work: Work, iterations: int, widest: np.ndarray
) -> np.ndarray:
    """Returns each place's chance of entering. `widest` is the range if all do, on the gadget's scale."""
    boards, held = tree.boards, tree.places.held_on(0, 0)
    optional = (boards.evened(gadget.weights, 0) / boards.evened(widest, 0).max())[held]
    known = np.maximum(tree.ranges[gadget.player, held] - optional, 0)
    against = tree.opposing(tree.ranges[1 - gadget.player])
    staying_out = (boards.evened(gadget.chips, 0) * against)[held] / tree.betting.most_paid
    regrets, entered = np.zeros((2, len(held))), np.zeros(len(held))
    _learn(
        work, _passes(iterations), gadget.player, np.array([known, optional, staying_out]), regrets, entered
    )
    return entered


def _settled(average: Profile, regrets: Profile, decisions: list[Line], player: int) -> np.ndarray:
    """(moves, places): the probabilities at a player's decisions, which also replace their `average`.

    Where a holding has long ceased to come, its average is only that of the first, worst iterations. So the
    last iteration gets a small share.
    """
    weights = average.weights_on(0, player)
    if not decisions:
        return weights.copy()

    def normalised(positive: np.ndarray) -> np.ndarray:
        totals = np.add.reduceat(positive, [line.slot for line in decisions])
        return positive / totals.repeat([len(line.moves) for line in decisions], axis=0)

    latest = normalised(np.maximum(regrets.weights_on(0, player), _TINY, dtype=np.float64))
    whole = weights[: len(decisions[0].moves)].sum(axis=0)
    weights[:] = np.maximum(normalised(weights + _LATEST * whole * latest + _TINY), _TINY)
    return weights.copy()


def _best_values(
    profile: Profile, player: int, decisions: list[Line], deals: list[Line]
) -> dict[tuple[int, ...], np.ndarray]:
    """By board, (lines, places): counterfactual values at the decisions on the first, and after the deals."""
    tree = profile.tree
    work, task = (
        tree.work(profile.weights, profile.weights, keep=True),
        np.array([new_pass(player, BEST)], PASS)[0],
    )
    rows, row_of = work.rows.reshape(-1, work.width), tree.schedule(True).row_of
    values, roots = {}, [row_of[line.children[0]] for line in deals]
    walk_board(work, task, 0, 0, 0)
    for number, board in enumerate(tree.boards.listed[1:], 1):
        walk(work, task, number, 0)
        values[board.cards] = rows[roots, : tree.boards.counts[number, player]]
    walk_board(work, task, 0, 0, 1)
    first = rows[[row_of[line] for line in decisions], : tree.boards.counts[0, player]]
    return values | {tree.boards.listed[0].cards: first}


@functools.lru_cache(maxsize=16)
def _places_on(cards: tuple[int, ...]) -> Places:
    shape, everything = VARIANTS["no-limit"], np.ones((2, len(HOLDINGS)))
    street = STREETS.index("turn" if len(cards) == 4 else "river")
    return Places(Boards(shape, cards, street, everything, symmetric=False, lumped=True))


@functools.lru_cache(maxsize=8)
def _passes(iterations: int) -> np.ndarray:
    return np.array(learning_passes(range(iterations)), PASS)


@kernel
def _learn(
    work: Work, tasks: np.ndarray, player: int, gadget: np.ndarray, regrets: np.ndarray, entered: np.ndarray
) -> None:
    """Makes passes, and after each of `player` lets it choose its range by regret matching.

    By place, `gadget` has the range that is known, the range that may enter, and the value of staying out.
    `regrets` are those of entering and of staying out, and `entered` is the average chance of entering.
    """
    total = 0.0
    for task in tasks:
        walk(work, task, 0, 0)
        if task.player != player:
            continue
        total = total * task.keeps_average + 1
        for place in range(len(entered)):
            gain = work.rows[work.root_row * work.width + place] - gadget[2, place]
            enters = _chance_to_enter(regrets, place)
            regrets[0, place] = max(regrets[0, place] + (1 - enters) * gain, 0)
            regrets[1, place] = max(regrets[1, place] - enters * gain, 0)
            enters = _chance_to_enter(regrets, place)
            entered[place] += (enters - entered[place]) / total
            work.rows[player * work.width + place] = gadget[0, place] + enters * gadget[1, place]


@kernel
def _chance_to_enter(regrets: np.ndarray, place: int) -> float:
    total = regrets[0, place] + regrets[1, place]
    return regrets[0, place] / total if total > 0 else 1.0
