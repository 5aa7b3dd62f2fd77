"""All seats of many tables, stepped together."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from holdem_env.core.deck import checked_seed
from holdem_env.core.hand import Hand
from holdem_env.core.soundness import check_records
from holdem_env.encoding.actions import whole_numbers
from holdem_env.encoding.context import new_tallies
from holdem_env.encoding.encoders import space_in
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.encoding.views import Views
from holdem_env.envs.base import Environment
from holdem_env.envs.turn_buffers import Turn, TurnBuffers
from holdem_env.sim.game import Game
from holdem_env.sim.simulator import MAX_TABLES, Simulator, refuse_illegal
from holdem_env.sim.states import Branches, States, load_states, save_states
from holdem_env.sim.step import HAND_OVER, ILLEGAL, OFFER, PLAY_MOVE, RING_FULL, SEAT
from holdem_env.support.errors import InputError, OutOfOrderError, whole_number
from holdem_env.support.recycling import Recycler


class Tables(Environment):
    """A batch of tables that take one decision each per step. A finished hand is redealt at once.

    Args:
        num_tables: The size of the batch.
        threads: How many threads share a step. The results are the same with any number.
        first_table: Table `i` deals by the seed and `first_table + i` alone.
        keep_finished: Keeps each hand from before its redeal, for `finished_views` and `finished_hand`.
        observation_dtype: "float16" rounds the observations of a built-in encoding to half their size.
        **settings: The settings that every environment takes.

    Raises:
        InputError: A setting is unknown or out of bounds, or the tables do not fit in memory.

    >>> tables = Tables(4, num_players=6)
    >>> turn = tables.reset(seed=0)
    >>> turn = tables.step(tables.sample_actions())
    >>> turn.observation.shape, turn.action_mask.shape, turn.rewards.shape
    ((4, 320), (4, 9), (4, 6))
    """

    def __init__(
        self,
        num_tables: int,
        *,
        threads: int = 1,
        first_table: int = 0,
        keep_finished: bool = False,
        observation_dtype: Any = None,
        **settings: Any,
    ) -> None:
        self.game = game = Game(("threads", "first_table", "keep_finished", "observation_dtype"), **settings)
        self.num_tables = whole_number("num_tables", num_tables, 1, MAX_TABLES)
        self.threads = whole_number("threads", threads, 1, 1024)
        self.first_table = whole_number("first_table", first_table, 0, 2**60)
        self.num_players = game.num_players
        self.observation_space = space_in(game.encoder, observation_dtype)
        self.action_space = game.actions.space()
        self._simulator = Simulator(game, self.num_tables, stops_at=0)
        self._buffers = TurnBuffers(
            self._simulator, self.observation_space.dtype, self.threads, self.first_table
        )
        if keep_finished:
            self._simulator.keep_finished()
        self._seed = self._draws = 0
        self._is_handed_out = False
        self._recycler = Recycler()  # for the states that `save` gives

    @property
    def records(self) -> np.ndarray:
        """Internal. The tables as kernels read them. Once they are handed out, each step checks them."""
        self._is_handed_out = True
        return self._simulator.records

    @property
    def finished(self) -> np.ndarray:
        """Internal. The records from before the redeal, valid where `hand_over` is set."""
        self._is_handed_out = True
        return self._simulator.finished

    @property
    def unwrapped(self) -> "Tables":
        """These tables, as wrappers expect of any environment."""
        return self

    def __len__(self) -> int:
        return self.num_tables

    def reset(self, seed: int | None = None, options: Any = None) -> Turn:
        """Starts an episode at every table.

        Args:
            seed: Starts the series of deals anew. Without one, the deals go on from the last.
            options: A spot for these first episodes, with any of `button`, `stacks`, `hole`, `board` and
                `moves`, or a list of spots by table.

        Returns:
            The first turn.

        Raises:
            InputError: The seed or an option is wrong. Nothing has changed.
        """
        simulator = self._simulator
        with simulator.lock:
            seed = None if seed is None and simulator.is_dealt else checked_seed(seed)
            task = simulator.prepare(seed, options, simulator.rows, self.first_table)
            if self._is_handed_out:  # A deal rewrites all other fields that could have been spoiled.
                simulator.records["place"] = simulator.records["level"] = 0
            if seed is not None:
                self._seed, self._draws = seed, 0
            return self._advance(task, simulator.rows)

    def step(self, actions: Any) -> Turn:
        """Takes one action at each table, for the seat that is due.

        Args:
            actions: An action for each table.

        Returns:
            The next turn.

        Raises:
            InputError: An action is outside the space, or is masked and `on_illegal` is "error".
            OutOfOrderError: There has been no `reset`.
        """
        simulator = self._simulator
        with simulator.lock:
            self._check_in_play(rewrites_masks=True)
            return self._advance(*simulator.choices_of(actions))

    def play(self, moves: Any) -> Turn:
        """`step` with moves as agents give them, so with any size of raise.

        Args:
            moves: A move for each table.

        Returns:
            The next turn.

        Raises:
            InputError: A move is illegal. None has been made.
            OutOfOrderError: There has been no `reset`.
        """
        simulator = self._simulator
        with simulator.lock:
            self._check_in_play()
            moves = whole_numbers("moves", moves)
            if moves.shape != (self.num_tables,):
                raise InputError(f"Expected moves of shape ({self.num_tables},), not {moves.shape}.")
            refuse_illegal(simulator.records, simulator.masks, simulator.logs, PLAY_MOVE, moves)
            return self._advance(PLAY_MOVE, moves)

    def sample_actions(self) -> np.ndarray:
        """Picks at random. The seed of `reset` fixes these picks too.

        Returns:
            An action for each table, uniform over its legal ones.

        Raises:
            OutOfOrderError: There has been no `reset`.
        """
        with self._simulator.lock:
            self._check_in_play()
            self._draws += 1
            if self.game.actions.is_discrete:
                return self._buffers.sample((self._seed % 2**63, self._draws))
            stream = np.random.PCG64([self._seed, self._draws]).advance(2 * self.first_table)
            return np.random.Generator(stream).uniform(-1, 1, (self.num_tables, 2)).astype(np.float32)

    def views(self, rows: Any = None, seat: int | None = None) -> Views:
        """What seats see now. A view's `table_id` is its table's number, whatever its seat.

        Args:
            rows: Picks some of the tables, as an index into an array does.
            seat: The seat whose views these are. The default is the one that is due at each table.

        Returns:
            A view for each table.

        Raises:
            InputError: There is no such table or seat.
            OutOfOrderError: There has been no `reset`.
        """
        with self._simulator.lock:
            return self._views(self._simulator.views, self._picked(rows), seat)

    def save(self, rows: Any = None) -> States:
        """Copies the hands in play, to search from them or to come back to them.

        Args:
            rows: Picks or repeats some of the tables, as an index into an array does.

        Returns:
            Their states.

        Raises:
            InputError: There is no such table.
            OutOfOrderError: There has been no `reset`.
        """
        with self._simulator.lock:
            self._check_in_play()
            return save_states(self._simulator, self._picked(rows), self._recycler)

    def load(self, states: States | Hand | Sequence[Hand], rows: Any = None) -> Turn:
        """Puts hands on the tables. A table that gets its own state back also gets the same later deals.

        Args:
            states: What `save` gave, or hands with the same rules: one for each table, or one for them all.
            rows: Picks some of the tables. The others keep their hands.

        Returns:
            The turn that is now due at every table.

        Raises:
            InputError: The states are from another game, or are not as many as the tables.
            OutOfOrderError: There has been no `reset`.
        """
        simulator = self._simulator
        with simulator.lock, simulator.undone_on_error(self._buffers):
            self._check_in_play()
            load_states(simulator, states, picked := self._picked(rows))
            if len(simulator.tallies):  # A state holds one hand, and nothing of those before it.
                simulator.tallies[picked] = new_tallies(1)
            return self._advance(OFFER, simulator.rows)

    def fork(self, sources: Any, rows: Any = None) -> Turn:
        """Copies some tables' hands to others. Once a copy ends, its table goes on to deals of its own.

        Args:
            sources: The table to copy, or one for each of `rows`.
            rows: The tables to copy to. The default is all.

        Returns:
            The turn that is now due at every table.

        Raises:
            InputError: There is no such table, or the two do not have the same length.
        """
        return self.load(self.save(sources), rows)

    def expand(self, rows: Any = None) -> Branches:
        """Tries every legal action, and leaves the tables as they are.

        Args:
            rows: Picks some of the tables.

        Returns:
            The states that follow, which can be expanded in turn.

        Raises:
            InputError: The actions are continuous.
        """
        return self.save(rows).expand()

    def hand(self, row: int) -> Hand:
        """Looks at one table.

        Args:
            row: The table.

        Returns:
            A copy of its hand, with every card.

        Raises:
            InputError: There is no such table.
            OutOfOrderError: There has been no `reset`.
        """
        with self._simulator.lock:
            self._check_in_play()
            return self._simulator.hand(row)

    def finished_views(self, seat: int) -> Views:
        """What a seat saw at the end of each hand that the last step ended.

        Args:
            seat: The seat.

        Returns:
            A view for each table where `hand_over` is set, in order.

        Raises:
            InputError: There is no such seat.
            OutOfOrderError: The tables were made without `keep_finished`, or there has been no `reset`.
        """
        with self._simulator.lock:
            seat = whole_number("seat", seat, 0, self.num_players - 1)
            return self._views(self._simulator.finished_views, self._finished_rows(), seat)

    def finished_hand(self, row: int) -> Hand:
        """The hand that the last step ended at one table.

        Args:
            row: A table where `hand_over` is set.

        Returns:
            A copy of the hand.

        Raises:
            InputError: No hand ended there.
            OutOfOrderError: The tables were made without `keep_finished`.
        """
        with self._simulator.lock:
            if whole_number("row", row, 0, self.num_tables - 1) not in self._finished_rows():
                raise InputError(
                    f"The last step ended no hand at table {row}. `turn.hand_over` says where it did."
                )
            return self._simulator.logs.hand(self._simulator.finished, row)

    def _advance(self, task: int, choices: np.ndarray) -> Turn:
        simulator = self._simulator
        flags = self._buffers.fill(task, choices, (self._seed % 2**63, self._draws + 1))
        if flags & (RING_FULL | ILLEGAL) or simulator.keeps_finished:
            simulator.see_to(flags, simulator.rows)
            simulator.warn_if_illegal(flags, "turn.illegal")
        return self._buffers.turn

    def _picked(self, rows: Any) -> np.ndarray:
        try:
            return self._simulator.rows if rows is None else np.ravel(self._simulator.rows[rows])
        except IndexError as error:
            raise InputError(f"rows must pick among {self.num_tables} tables: {error}.") from None

    def _views(self, look: Callable[..., Views], rows: np.ndarray, seat: int | None) -> Views:
        self._check_in_play()
        simulator = self._simulator
        seats = simulator.flags[rows] & SEAT
        if seat is not None:
            seats[:] = whole_number("seat", seat, 0, self.num_players - 1)
        # Picked from a real view, an empty batch still knows how many seats there are.
        return look(rows, seats) if len(rows) else simulator.views(simulator.rows[:1])[:0]

    def _finished_rows(self) -> np.ndarray:
        if not self._simulator.keeps_finished:
            raise OutOfOrderError(
                "Finished hands are kept only on request: use Tables(..., keep_finished=True)."
            )
        rows = np.flatnonzero(self._simulator.flags & HAND_OVER)
        if self._is_handed_out:
            check_records(self._simulator.finished, rows)
        return rows

    def _check_in_play(self, rewrites_masks: bool = False) -> None:
        simulator = self._simulator
        if not simulator.is_dealt:
            raise OutOfOrderError("These tables have no hands yet. Call reset() first.")
        if self._is_handed_out:
            check_records(simulator.records, simulator.rows)
            if (simulator.records["num_players"] != self.num_players).any():
                raise InputError(f"A record no longer has {self.num_players} seats. Call reset() to go on.")
            if rewrites_masks:
                actors = simulator.records["actor"].copy()
                simulator.masks[:] = self.game.actions.masks(
                    TrustedSeen(simulator.records, simulator.rows, actors)
                )
