"""An agent that plays the strategies of a public tree."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from holdem_env.agents.base import Agent, check_views
from holdem_env.core.cards import format_cards
from holdem_env.core.moves import CALL, CHECK, NO_MOVE, RAISE
from holdem_env.core.rules import Rules
from holdem_env.core.table import VARIANT_NAMES
from holdem_env.core.variants import Shape
from holdem_env.encoding.views import Views, seen_of
from holdem_env.ranges.holdings import HOLDING_OF
from holdem_env.solving.betting_tree import DEAL, DECISION, Line
from holdem_env.solving.profile import Profile
from holdem_env.solving.tree import PublicTree
from holdem_env.support.errors import InputError


class _Spot(NamedTuple):
    """The public part of a view. But for the variant, each field is that of `Views`, as plain values."""

    variant: str
    seat: int
    button: int
    street: int
    board: list[int]
    starting_stacks: list[int]
    pot: int
    current_bet: int
    to_call: int
    min_raise_to: int
    max_raise_to: int
    history: list[tuple[Any, ...]]


class SolutionAgent(Agent):
    """Plays either seat of a solved game. A solution's `agent` is one.

    It takes a bet that is not in its tree for the nearest one that is, and then sizes its own bets by the
    real pot. Where the tree has nothing like the line, or the holding is outside its range, it checks or
    calls.

    Args:
        profile_on: Gives the strategies for a hand that has come to a board.
        save: Writes the agent's file.
        variant: The solved game, by which any other is refused before it starts.
    """

    def __init__(
        self,
        profile_on: Callable[[list[int]], Profile],
        save: Callable[[str | Path], None] | None = None,
        variant: str | None = None,
    ) -> None:
        self._profile_on, self._save, self.name = profile_on, save, "solution"
        self._variant = variant

    @classmethod
    def of(cls, profile: Profile) -> "SolutionAgent":
        """The agent of any profile, such as a best response. It has no file."""
        return cls(functools.partial(_always, profile), variant=profile.tree.betting.start.rules.variant)

    def check_rules(self, rules: Rules) -> None:
        if self._variant is not None:
            _check_variant(self._variant, rules.variant)

    def save(self, path: str | Path) -> None:
        """Writes the solution's file, which `holdem_env.agents.load` reads.

        Args:
            path: The file. One that exists is replaced whole.

        Raises:
            InputError: `path` names no file, or the agent is not that of a solution.
            OSError: The file cannot be written.
        """
        if self._save is None:
            raise InputError("Only the agent of a solution can be saved. holdem_env.solving.solve makes one.")
        self._save(path)

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        """The solved strategy of each view's holding.

        Args:
            views: The spots to answer.

        Returns:
            Moves and their probabilities, both of shape (views, k).

        Raises:
            InputError: A view is of another game, board or stack than the solved one.
        """
        check_views(views)
        groups, hole = _spots(views), views.hole
        answers = [self._answer(spot, hole[rows]) for rows, spot in groups]
        width = max((len(moves) for moves, _ in answers), default=1)
        moves, probabilities = np.full((len(views), width), NO_MOVE), np.zeros((len(views), width))
        for (rows, _), (listed, shares) in zip(groups, answers, strict=True):
            moves[rows, : len(listed)], probabilities[rows, : len(listed)] = listed, shares.T
        return moves, probabilities

    def _answer(self, spot: _Spot, hole: np.ndarray) -> tuple[list[int], np.ndarray]:
        """The moves at one spot, and their probabilities as (moves, holdings)."""
        board = [card for card in spot.board if card >= 0]
        profile = self._profile_on(board)
        tree = profile.tree
        _check_game(tree, spot, board)
        line = _follow(tree, spot)
        if line is None:
            return [CALL], np.ones((1, len(hole)))
        number, renaming = tree.boards.find(board)
        holdings = holding_numbers(tree.shape, hole)
        places = tree.places.by_holding(number, line.player, renaming)[holdings]
        # The last move is for holdings outside the range.
        shares = np.zeros((len(line.moves) + 1, len(hole)))
        shares[:-1, places >= 0] = profile.probabilities(number, line, places[places >= 0])
        shares[-1, places < 0] = 1
        return [*(_real_move(line, index, spot) for index in range(len(line.moves))), CALL], shares


def holding_numbers(shape: Shape, hole: np.ndarray) -> np.ndarray:
    """For each row of hole cards, its row in `holdings_of(shape)`."""
    return HOLDING_OF[tuple(hole.T)] if shape.hole_cards == 2 else np.searchsorted(shape.deck, hole[:, 0])


def _always(profile: Profile, board: list[int]) -> Profile:
    return profile


def _spots(views: Views) -> list[tuple[np.ndarray, _Spot]]:
    """Each different public spot, with the views that show it."""
    if not len(views):
        return []
    history = views.history
    history = history[:, : np.count_nonzero(history["kind"].any(axis=0))]
    key = np.column_stack(
        [
            views.seat,
            views.button,
            views.pot,
            views.board,
            views.starting_stacks,
            history["kind"],
            history["amount"],
        ]
    )
    _, firsts, kinds = np.unique(
        key.view(f"V{key[0].nbytes}").ravel(), return_index=True, return_inverse=True
    )
    groups, shown = np.split(kinds.argsort(), np.bincount(kinds).cumsum()[:-1]), views[firsts]
    columns = [getattr(shown, name).tolist() for name in _Spot._fields[1:-1]]
    seen = seen_of(shown)
    variants = [VARIANT_NAMES[number] for number in seen.tables["variant"][seen.rows]]
    moves = history[firsts][["seat", "kind", "pot_fraction", "all_in"]].tolist()
    return list(zip(groups, map(_Spot, variants, *columns, moves), strict=True))


def _check_variant(solved: str, asked: str) -> None:
    if asked != solved:
        raise InputError(f"This is a solution of {solved}, and cannot play {asked}.")


def _check_game(tree: PublicTree, spot: _Spot, board: list[int]) -> None:
    start, first = tree.betting.start, tree.boards.listed[0].cards
    variant, stacks = start.rules.variant, sorted(start.starting_stacks)
    _check_variant(variant, spot.variant)
    if sorted(board[: len(first)]) != sorted(first):
        raise InputError(
            f"This is a solution of a subgame on {format_cards(first)}, and cannot play on the board "
            f"{format_cards(board)!r}. Give the game the same subgame."
        )
    if len(spot.starting_stacks) != 2 or (sorted(spot.starting_stacks) != stacks and not tree.shape.is_limit):
        raise InputError(
            f"This solution is for two players who began the hand with {stacks[0]} and {stacks[1]} chips, "
            f"not with {spot.starting_stacks}. Solve the game that it is to play."
        )


def _follow(tree: PublicTree, spot: _Spot) -> Line | None:
    """The decision of the tree that is most like a spot, if there is any."""
    line = tree.betting.roots[0][0]
    for seat, kind, size, all_in in spot.history[tree.betting.earlier_moves :]:
        if kind == NO_MOVE:
            break
        if line.kind != DECISION or line.player != (seat == spot.button):
            return None
        like = [index for index, move in enumerate(line.moves) if min(move, RAISE) == kind]
        if not like:
            return None
        if kind == RAISE:
            like.sort(
                key=lambda i: ((line.moves[i] == line.all_in) != all_in, abs(math.log(line.sizes[i] / size)))
            )
        line = line.children[like[0]]
        line = line.children[0] if line.kind == DEAL else line
    return line if (line.street, line.player) == (spot.street, spot.seat == spot.button) else None


def _real_move(line: Line, index: int, spot: _Spot) -> int:
    """A move of the tree at the real table, where the chips differ after a bet that was not in the tree."""
    move = line.moves[index]
    if move < 0:
        return move if spot.to_call and move != CHECK else CALL
    amount = spot.current_bet + round(line.sizes[index] * (spot.pot + spot.to_call))
    amount = spot.max_raise_to if move == line.all_in else max(amount, spot.min_raise_to)
    return min(amount, spot.max_raise_to) or CALL
