"""The options of `reset`, which choose the spot that an episode starts from."""

import dataclasses
import difflib
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from holdem_env.core.betting import legal_move, play
from holdem_env.core.deck import place_cards
from holdem_env.core.hand_setup import chosen_cards
from holdem_env.core.moves import NO_MOVE, is_bare_raise, parse_move
from holdem_env.core.table import NO_SEAT
from holdem_env.sim.episodes import deal, open_hand, seat_episode
from holdem_env.sim.game import Game
from holdem_env.sim.move_logs import MoveLogs
from holdem_env.sim.subgames import deals_around
from holdem_env.support.errors import IllegalMoveError, InputError, quote, whole_number
from holdem_env.support.jit import kernel

OPTIONS = ("button", "stacks", "hole", "board", "moves")
_SMALLEST_RAISE = -(2**63)


class Spot:
    """Checked options. Whether the moves are legal shows only when they are played."""

    def __init__(self, game: Game, options: Any) -> None:
        if not isinstance(options, Mapping):
            raise InputError(
                f"options must be a dict with any of {', '.join(OPTIONS)}, not {quote(options)}."
            )
        for key in options:
            # PettingZoo's tests demand that unknown keys pass, so a likely slip gets only a warning.
            if key not in OPTIONS and (nearest := difflib.get_close_matches(str(key).lower(), OPTIONS, 1)):
                warnings.warn(
                    f"The option {quote(key)} is ignored. Did you mean {nearest[0]!r}?", stacklevel=5
                )
        button, stacks, hole, board, moves = map(options.get, OPTIONS)
        self.button = NO_SEAT if button is None else whole_number("button", button, 0, game.num_players - 1)
        self.stacks = np.array([] if stacks is None else _checked_stacks(game, stacks), np.int64)
        self.cards = chosen_cards(game.num_players, hole, board, game.rules.variant)
        self.games = game.record
        if game.subgame and (hole is not None or board is not None):
            self.games = np.repeat(game.record, 2)  # by the button, which says whose range is the first
            for seat in range(2):
                second = seat if self.button == NO_SEAT else self.button
                holdings = self.cards[0][[1 - second, second]]
                self.games["deals"][seat] = deals_around(game.subgame, holdings, self.cards[1])[0]
        if moves is not None and (isinstance(moves, str) or not isinstance(moves, Sequence | np.ndarray)):
            raise InputError(f"moves must be a list such as ['raise 60', 'call'], not {quote(moves)}.")
        is_limit = game.rules.shape.is_limit
        self.moves = [
            (move, _SMALLEST_RAISE if is_limit and is_bare_raise(move) else parse_move(move))
            for move in (() if moves is None else moves)
        ]

    def deal(self, tables: np.ndarray, logs: MoveLogs, rows: np.ndarray) -> None:
        """Starts an episode from this spot at each of `rows`."""
        _deal(tables, self.games, rows, self.button, self.stacks, *self.cards)
        for number, (move, code) in enumerate(self.moves, 1):
            if (row := _play(tables, rows, code)) >= 0:
                try:
                    logs.hand(tables, row).play(move)  # It knows why the move is refused.
                except IllegalMoveError as error:
                    where = f" at table {row}" if len(tables) > 1 else ""
                    raise IllegalMoveError(
                        f"Move {number} of the chosen spot cannot be made{where}. {error}"
                    ) from None
            logs.save_full_rings(tables, rows)
        tables["moved"][rows] = 0  # These moves were no agent's own.


def read_spots(game: Game, options: Any, rows: np.ndarray, size: int) -> list[tuple[Spot, np.ndarray]]:
    """Each spot with its rows. Among several tables, `options` may be a list by table."""
    if isinstance(options, list) and len(options) == size > 1:
        return [(Spot(game, options[row] or {}), np.array([row])) for row in rows.tolist()]
    return [] if options is None else [(Spot(game, options), rows)]


def _checked_stacks(game: Game, stacks: Any) -> tuple[int, ...]:
    if game.subgame:
        raise InputError(f"The option stacks={quote(stacks)} contradicts the subgame, which sets the stacks.")
    stacks = dataclasses.replace(game.rules, stack=stacks).stacks
    most = sum(stacks) if game.episode == "match" else max(stacks)
    if game.actions.kind == "exact" and most > game.actions.max_chips:
        raise InputError(
            f"With the stacks {list(stacks)} a raise can reach {most:,}, and these 'exact' actions end at "
            f"{game.actions.max_chips:,}. Make the environment with a larger stack."
        )
    return stacks


@kernel
def _deal(
    tables: np.ndarray,
    games: np.ndarray,
    rows: np.ndarray,
    button: int,
    stacks: np.ndarray,
    hole: np.ndarray,
    board: np.ndarray,
) -> None:
    """`NO_SEAT` leaves the button as it comes, and an empty array the stacks."""
    for row in rows:
        table = tables[row]
        seat_episode(table, games[0])
        for seat in range(len(stacks)):
            table.stack[seat] = table.episode_stack[seat] = stacks[seat]
        if button != NO_SEAT:
            table.button = button
        deal(table, games[table.button % len(games)])
        place_cards(table, hole, board)
        open_hand(table, games[0])


@kernel
def _play(tables: np.ndarray, rows: np.ndarray, move: int) -> int:
    """Returns the first row where the move is illegal, or -1."""
    for row in rows:
        table = tables[row]
        plain = legal_move(table, table.min_raise_to if move == _SMALLEST_RAISE else move)
        if plain == NO_MOVE:
            return row
        play(table, plain)
    return -1
