"""A subgame on random boards, which is a game of its own on each."""

import dataclasses
from typing import Any

import numpy as np

from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.core.table import BOARD_SIZES, STREETS
from holdem_env.solving.cfr import Solver
from holdem_env.solving.games import SolverGame
from holdem_env.solving.profile import Profile
from holdem_env.solving.solution import Solution, Solved
from holdem_env.support.errors import InputError
from holdem_env.support.student import ci95_of_mean

_KEPT_BYTES = 2**28
_FEWEST_FOR_AN_INTERVAL = 30


class RandomBoardsSolution(Solved):
    """The means over a sample of boards, each solved alone. `solve` makes one for a subgame with no board.

    Its agent solves any board when it first meets it, so its file holds no strategy. `iterations` and
    `seconds` are totals, and `memory_mb` is the most that a board took.

    Attributes:
        boards: The sample.
        ci95: The half-width of a 95% interval for `values`, or None with fewer than 30 boards.
        seed: What drew the sample.
        until: The exploitability that each board is solved to, in percent of the pot.
        max_iterations: The most that a board may take, or None.
    """

    boards: list[str]
    ci95: float | None
    seed: int
    until: float
    max_iterations: int | None

    def __init__(self, game: SolverGame, figures: dict[str, Any]) -> None:
        """Internal. `solve` and `load` make solutions."""
        super().__init__(game, figures)
        self._solved: dict[str, Solution] = {}

    def on_board(self, board: str) -> Solution:
        """Solves the subgame on one board.

        Args:
            board: As many cards as the subgame's street has.

        Returns:
            That board's solution.

        Raises:
            InputError: The board is of another street, or leaves the ranges no deal.
        """
        game = on_board(self._game, board)
        solver = Solver(game.tree())
        solver.run(self.until, self.max_iterations)
        return Solution._of(game, solver)

    def _tensors(self) -> dict[str, np.ndarray]:
        return {"boards": np.array([parse_cards(board) for board in self.boards], np.int64)}

    def _profile_on(self, board: list[int]) -> Profile:
        assert self._game.subgame
        size = BOARD_SIZES[STREETS.index(self._game.subgame.street)]
        if len(board) < size:
            raise InputError(f"This solution starts on the {self._game.subgame.street}, and no sooner.")
        text = format_cards(sorted(board[:size]))
        if text not in self._solved:
            while sum(kept.memory_mb for kept in self._solved.values()) * 1e6 > _KEPT_BYTES:
                del self._solved[next(iter(self._solved))]
            self._solved[text] = self.on_board(text)
        return self._solved[text].profile


def on_board(game: SolverGame, board: str) -> SolverGame:
    """A game whose subgame has been given its board."""
    assert game.subgame
    return dataclasses.replace(game, subgame=game.subgame.on_board(board))


def summary(boards: list[str], results: list[dict[str, Any]]) -> dict[str, Any]:
    """The figures of a sample, from those of each board."""
    columns = {name: np.array([result[name] for result in results]) for name in results[0]}
    figures = {
        name: columns[name].mean(axis=0).tolist()
        for name in ("values", "best_response_values", "exploitability_pct")
    }
    figures |= {name: columns[name].sum().item() for name in ("iterations", "seconds")}
    count = len(results)
    ci95 = ci95_of_mean(columns["values"][:, 0]) if count >= _FEWEST_FOR_AN_INTERVAL else None
    return figures | {"memory_mb": columns["memory_mb"].max().item(), "boards": boards[:count], "ci95": ci95}
