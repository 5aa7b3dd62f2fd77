"""What `reset` does with its seed and its options."""

import dataclasses
import difflib
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from holdem_env.core.deck import checked_seed
from holdem_env.core.hand import chosen_cards
from holdem_env.core.moves import parse_move
from holdem_env.core.table import NO_SEAT, copy_tables
from holdem_env.envs.batch import Batch
from holdem_env.envs.playing import deal_spots
from holdem_env.sim.game import Game
from holdem_env.support.errors import IllegalMoveError, InputError, quote, whole_number

OPTIONS = ("button", "stacks", "hole", "board", "moves")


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
                    f"The option {quote(key)} is ignored. Did you mean {nearest[0]!r}?", stacklevel=4
                )
        button, stacks, hole, board, moves = map(options.get, OPTIONS)
        self.button = NO_SEAT if button is None else whole_number("button", button, 0, game.num_players - 1)
        self.stacks = np.array([] if stacks is None else _checked_stacks(game, stacks), np.int64)
        self.cards = chosen_cards(game.num_players, hole, board)
        if moves is not None and (isinstance(moves, str) or not isinstance(moves, Sequence | np.ndarray)):
            raise InputError(f"moves must be a list such as ['raise 60', 'call'], not {quote(moves)}.")
        self.moves = [] if moves is None else [parse_move(move) for move in moves]

    def deal(self, batch: Batch, rows: np.ndarray) -> None:
        deal_spots(batch.records, batch.game.record, rows, self.button, self.stacks, *self.cards)
        for number, move in enumerate(self.moves, 1):
            try:
                batch.play(rows, np.full(len(rows), move))
            except IllegalMoveError:
                raise _refusal(batch, rows, number, move) from None
        batch.records["moved"][rows] = 0  # These moves were no agent's own.


def _checked_stacks(game: Game, stacks: Any) -> tuple[int, ...]:
    stacks = dataclasses.replace(game.rules, stack=stacks).stacks
    most = sum(stacks) if game.episode == "match" else max(stacks)
    if game.actions.kind == "exact" and most > game.actions.max_chips:
        raise InputError(
            f"With the stacks {list(stacks)} a raise can reach {most:,}, and these 'exact' actions end at "
            f"{game.actions.max_chips:,}. Make the environment with a larger stack."
        )
    return stacks


def _refusal(batch: Batch, rows: np.ndarray, number: int, move: int) -> IllegalMoveError:
    for row in rows.tolist():
        try:
            batch.hand(row).play(move)
        except IllegalMoveError as error:
            where = f" at table {row}" if len(batch.records) > 1 else ""
            return IllegalMoveError(f"Move {number} of the chosen spot cannot be made{where}. {error}")
    raise AssertionError("A batch refused a move that each of its hands allows.")


def start_episodes(batch: Batch, rows: np.ndarray, seed: Any, options: Any) -> None:
    """Deals new episodes at `rows`, or raises an error and changes nothing.

    In a batch of several tables, `seed` and `options` may each be a list by table.
    """
    game, size = batch.game, len(batch.records)
    if isinstance(options, list) and len(options) == size > 1:
        spots = [(Spot(game, options[row] or {}), np.array([row])) for row in rows.tolist()]
    else:
        spots = [] if options is None else [(Spot(game, options), rows)]
    if isinstance(seed, list | tuple) and len(seed) == size:
        seed = np.array([checked_seed(one) for one in seed], np.uint64)
    elif seed is not None or not batch.records["num_players"][0]:
        # Entropy is drawn now and not by the constructor, so that forked workers differ.
        seed = checked_seed(seed)

    def deal(tables: Batch) -> None:
        if seed is not None:
            tables.seed(seed, np.arange(size))
        if not spots:
            tables.deal(rows, True)
        for spot, its_rows in spots:
            spot.deal(tables, its_rows)

    if any(spot.moves for spot, _ in spots):
        rehearsal = Batch(game, 0)
        rehearsal.records = copy_tables(batch.records)
        deal(rehearsal)
    deal(batch)
