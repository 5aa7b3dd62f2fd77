"""Both players' strategies on a public tree: their values, and best responses to them."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from holdem_env.solving.betting_tree import DEAL, DECISION, Line
from holdem_env.solving.node import Node, checked_player
from holdem_env.solving.passes.walk import add_up_range, walk, walk_board
from holdem_env.solving.passes.work import BEST, FOLLOW, PASS, RESPOND, new_pass
from holdem_env.solving.places import starts_of
from holdem_env.solving.tree import PublicTree
from holdem_env.support.errors import InputError
from holdem_env.support.lanes import aligned_zeros

# Gives the probabilities at a decision, as (moves, holdings). Only holdings in the player's range are read.
StrategyAt = Callable[[Node], np.ndarray]

_KEPT_BYTES = 2**26  # of passes whose values nodes have read


class Values(NamedTuple):
    """Chips won in a hand, by player."""

    played: tuple[float, float]  # when both keep to their strategies
    best_responses: tuple[float, float]  # when that player alone does the best that it can

    @property
    def exploitability(self) -> float:
        """What a best response wins, as the mean of both players."""
        return sum(self.best_responses) / 2


# The passes that give `Values`.
MEASURING = (new_pass(0, FOLLOW), new_pass(0, BEST), new_pass(1, BEST))


def values_from(results: list[float]) -> Values:
    """From the results of the passes `MEASURING`."""
    played, first, second = results
    return Values((played, -played), (first, second))


class Profile:
    """A strategy for each player of a tree.

    Args:
        tree: The tree.
        weights: The strategies, as `PublicTree.new_strategy` lays them out. By default both players choose
            evenly.
    """

    def __init__(self, tree: PublicTree, weights: np.ndarray | None = None) -> None:
        if weights is None:
            tree.check_fits(8 * tree.size)
        self.tree, self.starts = tree, tree.starts
        self.weights = tree.new_strategy(np.float64) if weights is None else weights
        self._passes: dict[tuple[int, int, int], np.ndarray] = {}

    @classmethod
    def of(cls, tree: PublicTree, strategy: StrategyAt, players: Collection[int] = (0, 1)) -> "Profile":
        """Asks for a strategy at each decision that its player can reach.

        Args:
            tree: The tree.
            strategy: Takes a `Node`, whose `ranges` it may read, and gives an array (moves, holdings).
            players: Whose decisions to ask about. Any other player chooses evenly.

        Returns:
            The profile, in float64.

        Raises:
            InputError: It does not fit in memory, or an answer has the wrong shape or is no probability.
        """
        profile = cls(tree)
        for _ in profile._fill(strategy, players):
            pass
        return profile

    @property
    def root(self) -> Node:
        """The first decision."""
        return Node(self, self.tree.betting.roots[0][0], self.tree.boards.listed[0].cards)

    def values(self) -> Values:
        """What each player wins as they play, and what each could win with a best response."""
        return values_from(self.tree.run(self.tree.work(self.weights, self.weights), MEASURING))

    def best_response(self, player: int) -> "Profile":
        """A copy in which `player` always takes the best move against the other's strategy."""
        self.tree.check_fits(self.weights.nbytes)
        weights = self.tree.new_strategy(self.weights.dtype)
        weights[:] = self.weights
        self.tree.run(self.tree.work(self.weights, weights), [new_pass(checked_player(player), RESPOND)])
        return Profile(self.tree, weights)

    def weights_on(self, board: int, player: int) -> np.ndarray:
        """(moves, places): the part of `weights` for all of a player's decisions on a listed board."""
        tree = self.tree
        weights = self.weights[self.starts[board, player] :][: tree.sizes[board, player]]
        return weights.reshape(-1, tree.widths[board, player])[:, : tree.boards.counts[board, player]]

    def weights_at(self, board: int, line: Line) -> np.ndarray:
        """(moves, places): the part of `weights` for one decision on a listed board."""
        return self.weights_on(board, line.player)[line.slot : line.slot + len(line.moves)]

    def probabilities(self, board: int, line: Line, places: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(moves, places): the strategy at a decision on a listed board."""
        weights = np.maximum(self.weights_at(board, line)[:, places], 0, dtype=np.float64)
        weights += weights.sum(axis=0) == 0
        return weights / weights.sum(axis=0)

    def _fill(self, strategy: StrategyAt, players: Collection[int]) -> Iterator[int]:
        """Writes the strategy a board at a time, and yields each board's number when it is written."""
        deals: list[list[Node]] = []  # by depth, the nodes that the next board follows
        for number, board in enumerate(self.tree.boards.listed):
            del deals[board.depth :]
            waiting = [node._dealt(board.cards) for node in deals[-1]] if deals else [self.root]
            deals.append([])
            for node in waiting:
                if node.kind == DEAL:
                    deals[-1].append(node)
                elif node.kind == DECISION:
                    if node.player in players and node.ranges[node.player].any():
                        self.weights_at(number, node.line)[:] = self._asked(strategy, node, number)
                    waiting += node.children
            yield number

    def _asked(self, strategy: StrategyAt, node: Node, board: int) -> np.ndarray:
        given = np.asarray(strategy(node), np.float64)
        if given.shape != (shape := (len(node.line.moves), len(self.tree.holdings))):
            raise InputError(f"The strategy at {node!r} must have the shape {shape}, not {given.shape}.")
        holdings = self.tree.places.held_on(board, node.line.player)
        given = np.where(node.ranges[node.line.player, holdings] > 0, given[:, holdings], 1 / len(given))
        if not (given.min() >= 0 and np.abs(given.sum(axis=0) - 1).max() < 1e-2):
            raise InputError(f"The strategy at {node!r} must give each holding probabilities that sum to 1.")
        return given

    def _counterfactual_values(self, board: int, player: int, mode: int) -> np.ndarray:
        """(rows, places): the values of a pass over a listed board and those that follow it."""
        if (board, player, mode) not in self._passes:
            work = self.tree.work(self.weights, self.weights, keep=True)
            task, path = np.array([new_pass(player, mode)], PASS)[0], [board]
            while path[0]:
                path.insert(0, self.tree.boards.listed[path[0]].parent)
            for earlier in path[:-1]:
                walk_board(work, task, earlier, 0, 0)
            walk(work, task, board, 0)
            if len(self._passes) > max(_KEPT_BYTES // work.rows.nbytes, 1):
                del self._passes[next(iter(self._passes))]
            self._passes[board, player, mode] = work.rows.reshape(-1, work.width)
        return self._passes[board, player, mode]


def measure(tree: PublicTree, strategy: StrategyAt, players: Collection[int] = (0, 1)) -> Values:
    """`Profile.of(tree, strategy, players).values()`, holding only one board of each street at a time."""
    sizes = np.array(tree.betting.move_counts) * tree.boards.width
    tree.check_fits(8 * int(sizes.sum()), threads=len(MEASURING))
    window = Profile(tree, aligned_zeros(int(sizes.sum()), np.float64))
    starts = starts_of(sizes)
    window.starts, boards = starts[tree.boards.depths], tree.boards.listed
    tasks = np.array(list(MEASURING), PASS)
    works = [tree.work(window.weights, window.weights)._replace(starts=window.starts) for _ in tasks]
    for number in window._fill(strategy, players):
        ended = [number]
        while ended[-1] and boards[ended[-1]].end == number + 1:
            ended.append(boards[ended[-1]].parent)
        for work, task in zip(works, tasks, strict=True):
            walk_board(work, task, number, 0, 0)
            for board in ended:
                if boards[board].end == number + 1:
                    walk_board(work, task, board, 0, 1)
        if number + 1 < len(boards):
            window.weights[starts[boards[number + 1].depth, 0] :] = 0
    for work, task in zip(works, tasks, strict=True):
        add_up_range(work, task)
    return values_from([tree.chips(value) for value in tasks["value"].tolist()])
