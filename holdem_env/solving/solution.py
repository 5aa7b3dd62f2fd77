"""What solving gives, and the file that holds it."""

import abc
import functools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from holdem_env.core.table import STREETS
from holdem_env.core.versions import versions
from holdem_env.solving.cfr import Solver
from holdem_env.solving.games import SolverGame
from holdem_env.solving.profile import Node, Profile
from holdem_env.solving.tree import PublicTree
from holdem_env.support.errors import InputError
from holdem_env.support.files import file_path, write_atomically

FORMAT = "holdem-solution"
FORMAT_VERSION = 1


class Solved(abc.ABC):
    """The figures of a solved game, and the agent that plays it.

    Attributes:
        values: What each player makes, in chips, the first player first. In a subgame it is a share of the
            starting pot: what comes back, less what the player bets from there. In a whole game, such as
            Leduc, it is what the player wins, so the two sum to 0.
        best_response_values: The same for a player who plays a best response to the other.
        exploitability_pct: What a best response gains, as the mean of both players, in percent of the
            starting pot.
        iterations: How many times both players learned.
        seconds: The time of the iterations and of the checks between them.
        memory_mb: The size of the solver's arrays.
    """

    values: list[float]
    best_response_values: list[float]
    exploitability_pct: float
    iterations: int
    seconds: float
    memory_mb: float

    def __init__(self, game: SolverGame, figures: dict[str, Any]) -> None:
        self._game = game
        self._figures = {"versions": versions(game.rules.variant)} | figures  # A loaded one keeps its own.
        vars(self).update(figures)

    @abc.abstractmethod
    def _profile_on(self, board: list[int]) -> Profile:
        """The strategies for a hand that has come to this board."""

    @abc.abstractmethod
    def _tensors(self) -> dict[str, np.ndarray]:
        """What a file holds beside the figures. Older safetensors cannot write a file without any."""

    @functools.cached_property
    def agent(self) -> Any:
        """An agent that plays either seat by this solution. Its `save` writes the solution's file."""
        from holdem_env.agents.solved import SolutionAgent

        return SolutionAgent(self._profile_on, self.save, self._game.rules.variant)

    def to_dict(self) -> dict[str, Any]:
        """Turns the figures into plain data.

        Returns:
            What `holdem solve --json` prints.
        """
        return self._figures | self._game.to_dict()

    def save(self, path: str | Path) -> None:
        """Writes a file that `solving.load` opens as a solution, and `agents.load` as its agent.

        Args:
            path: The file. One that exists is replaced whole.

        Raises:
            InputError: `path` names no file.
            OSError: The file cannot be written.
        """
        fields = {"format_version": FORMAT_VERSION, "game": self._game.to_dict(), "figures": self._figures}
        metadata = {"format": FORMAT} | {key: json.dumps(value) for key, value in fields.items()}
        path = file_path(path, "solution.safetensors")
        write_atomically(path, safetensors.numpy.save(self._tensors(), metadata))

    def __repr__(self) -> str:
        first, second = self.values
        return (
            f"<{type(self).__name__}: {first:.6g} and {second:.6g} chips, to {self.exploitability_pct:.2g}%>"
        )


class Solution(Solved):
    """Near-equilibrium strategies for Kuhn, Leduc, or a subgame on a given board. `solve` makes one.

    Attributes:
        profile: Both strategies, on their tree.
    """

    profile: Profile

    def __init__(self, game: SolverGame, figures: dict[str, Any], profile: Profile) -> None:
        """Internal. `solve` and `load` make solutions."""
        super().__init__(game, figures)
        self.profile = profile

    @classmethod
    def _of(cls, game: SolverGame, solver: Solver) -> "Solution":
        played, best_responses = solver.values
        figures = {
            "values": [value + game.head_start for value in played],
            "best_response_values": [value + game.head_start for value in best_responses],
            "exploitability_pct": solver.exploitability_pct,
            "iterations": solver.iterations,
            "seconds": solver.seconds,
            "memory_mb": solver.memory / 1e6,
        }
        return cls(game, figures, solver.profile)

    @property
    def root(self) -> Node:
        """The first decision, from which the tree can be walked."""
        return self.profile.root

    def _profile_on(self, board: list[int]) -> Profile:
        return self.profile

    def _tensors(self) -> dict[str, np.ndarray]:
        tree = self.profile.tree
        tensors = _outline(tree)
        for name, shape in _shapes(tree).items():
            tensors[name] = np.zeros(shape, np.float32)
        for name, row, places, weights in _parts(self.profile):
            tensors[name][row][:, places >= 0] = weights[:, places[places >= 0]]
        return tensors

    @classmethod
    def _from_tensors(
        cls, game: SolverGame, figures: dict[str, Any], tensors: dict[str, np.ndarray]
    ) -> "Solution":
        tree = game.tree()
        tree.check_fits(4 * tree.size)
        if not all(np.array_equal(tensors[name], array) for name, array in _outline(tree).items()):
            raise InputError("Its tree is not that of its game.")
        for name, shape in _shapes(tree).items():
            if tensors[name].shape != shape or not np.isfinite(tensors[name]).all():
                raise InputError(f"Its strategy {name!r} is not an array of numbers with the shape {shape}.")
        profile = Profile(tree, tree.new_strategy(np.float32))
        for name, row, places, weights in _parts(profile):
            weights[:, places[places >= 0]] = tensors[name][row][:, places >= 0]
        return cls(game, figures, profile)


def _outline(tree: PublicTree) -> dict[str, np.ndarray]:
    """What the axes of a file's strategies stand for."""
    outline = {f"holdings.{player}": tree.holdings[tree.ranges[player] > 0] for player in (0, 1)}
    for depth, street in enumerate(tree.betting.streets):
        boards = [board.cards for board in tree.boards.listed if board.depth == depth]
        outline[f"{STREETS[street]}.boards"] = np.array(boards)
        for player in (0, 1):
            moves = [
                move for line in tree.betting.lines(street) if line.player == player for move in line.moves
            ]
            outline[f"{STREETS[street]}.moves.{player}"] = np.array(moves)
    return {name: array.astype(np.int64) for name, array in outline.items()}


def _name(tree: PublicTree, depth: int, player: int) -> str:
    return f"{STREETS[tree.betting.streets[depth]]}.strategy.{player}"


def _shapes(tree: PublicTree) -> dict[str, tuple[int, int, int]]:
    """Each strategy of a file is (boards, moves, holdings)."""
    boards, holdings = np.bincount(tree.boards.depths).tolist(), (tree.ranges > 0).sum(axis=1).tolist()
    return {
        _name(tree, depth, player): (boards[depth], moves[player], holdings[player])
        for depth, moves in enumerate(tree.betting.move_counts)
        for player in (0, 1)
    }


def _parts(profile: Profile) -> Iterator[tuple[str, int, np.ndarray, np.ndarray]]:
    """For each board and player: a file's tensor and row, the place of each column, and the weights."""
    tree, rows = profile.tree, [0] * len(profile.tree.betting.streets)
    for number, board in enumerate(tree.boards.listed):
        for player in (0, 1):
            places = tree.places.by_holding(number, player)[tree.ranges[player] > 0]
            yield (
                _name(tree, board.depth, player),
                rows[board.depth],
                places,
                profile.weights_on(number, player),
            )
        rows[board.depth] += 1
