"""All seats of many tables, stepped together."""

import warnings
from typing import Any

import numpy as np

from holdem_env.core.deck import checked_seed
from holdem_env.core.hand import Hand
from holdem_env.core.moves import format_move
from holdem_env.core.table import take_tables
from holdem_env.encoding.actions import whole_numbers
from holdem_env.encoding.views import Views
from holdem_env.envs import stepping
from holdem_env.envs.logs import HandLogs, Listener, RewardRule
from holdem_env.envs.stepper import Stepper, Turn
from holdem_env.envs.stepping import ACTIONS_GIVEN, MOVES_GIVEN, NOTHING_GIVEN
from holdem_env.sim.episodes import seed_tables
from holdem_env.sim.game import Game
from holdem_env.support.errors import IllegalMoveError, InputError, OutOfOrderError, whole_number

MAX_TABLES = 10**7


class Tables:
    """A batch of tables that take one decision each per step. A finished hand is redealt at once.

    Takes the settings of every environment. Table `i` deals by the seed and `first_table + i` alone. With
    `keep_finished`, `finished_views` and `finished_hand` give the hands from before a redeal.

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
        **settings: Any,
    ) -> None:
        self.game = game = Game(("threads", "first_table", "keep_finished"), **settings)
        self.num_tables = count = whole_number("num_tables", num_tables, 1, MAX_TABLES)
        self.threads = whole_number("threads", threads, 1, 1024)
        self.first_table = whole_number("first_table", first_table, 0, 2**60)
        self.num_players = game.num_players
        self.observation_space, self.action_space = game.encoder.space, game.actions.space()
        self._stepper = Stepper(game, count, self.threads, self.first_table)
        self._logs = HandLogs(game.rules)
        if keep_finished:
            self._stepper.keep_finished()
        self._seed: int | None = None
        self._draws = 0
        self._warned = False
        self._reward_rule: RewardRule | None = None

    @property
    def records(self) -> np.ndarray:
        """The tables as kernels read them, with every card."""
        return self._stepper.records

    @property
    def finished(self) -> np.ndarray:
        """Their hands from before the redeal, valid where `hand_over` is set."""
        return self._stepper.finished

    def __len__(self) -> int:
        return self.num_tables

    def reset(self, seed: int | None = None) -> Turn:
        """Starts an episode at every table. Without a seed, the deals go on from the last one."""
        if seed is not None or self._seed is None:
            self._seed, self._draws = checked_seed(seed), 0
            seed_tables(self.records, self._seed, self.first_table + self._stepper.rows)
            self._logs.clear()
        return self._advance(NOTHING_GIVEN, self._stepper.rows)

    def step(self, actions: Any) -> Turn:
        """Takes one action at each table, for the seat that is due."""
        self._check_started()
        if not self.game.actions.is_discrete:
            return self._advance(MOVES_GIVEN, self.game.actions.continuous_moves(self._stepper.due, actions))
        actions = self.game.actions.checked(actions, self.num_tables)
        if self.game.on_illegal == "error":
            self._refuse_illegal(ACTIONS_GIVEN, actions)
        return self._advance(ACTIONS_GIVEN, actions)

    def play(self, moves: Any) -> Turn:
        """`step` with moves as agents give them, so with any size of raise. An illegal one is an error."""
        self._check_started()
        moves = whole_numbers("moves", moves)
        if moves.shape != (self.num_tables,):
            raise InputError(f"Expected moves of shape ({self.num_tables},), not {moves.shape}.")
        self._refuse_illegal(MOVES_GIVEN, moves)
        return self._advance(MOVES_GIVEN, moves)

    def sample_actions(self) -> np.ndarray:
        """An action for each table, uniform over its legal ones. The seed of `reset` fixes these too."""
        self._check_started()
        self._draws += 1
        if not self.game.actions.is_discrete:
            rows = self.first_table, self.first_table + self.num_tables
            stream = np.random.PCG64([self._seed or 0, self._draws]).advance(2 * rows[0])
            return np.random.Generator(stream).uniform(-1, 1, (self.num_tables, 2)).astype(np.float32)
        return self._stepper.sample(self._draw(self._draws))

    def _draw(self, number: int) -> tuple[int, int]:
        return (self._seed or 0) % 2**63, number

    def views(self, rows: Any = None, seat: int | None = None) -> Views:
        """What the seats that are due see, or else `seat`, at every table or at those in `rows`."""
        self._check_started()
        rows = self._picked(rows)
        return self._views(
            self.records, rows, self._stepper.seats[rows] if seat is None else self._at(seat, rows)
        )

    def hand(self, row: int) -> Hand:
        """A copy of the hand in play at one table."""
        self._check_started()
        return self._logs.hand(self.records, whole_number("row", row, 0, self.num_tables - 1))

    def finished_views(self, seat: int) -> Views:
        """What `seat` saw at the end of each hand that the last step ended, in the order of the tables."""
        rows = self._finished_rows()
        self._check_started()
        return self._views(self.finished, rows, self._at(seat, rows))

    def finished_hand(self, row: int) -> Hand:
        """The hand that the last step ended at one table."""
        if whole_number("row", row, 0, self.num_tables - 1) not in self._finished_rows():
            raise InputError(
                f"The last step ended no hand at table {row}. `turn.hand_over` says where it did."
            )
        return self._logs.hand(self.finished, row)

    def on_hand_over(self, listener: Listener) -> None:
        """Calls `listener(hand)` with each hand that ends from now on."""
        self._stepper.keep_finished()
        self._logs.listeners.append(listener)

    @property
    def reward_rule(self) -> RewardRule | None:
        """Set by `wrappers.rewards`."""
        return self._reward_rule

    @reward_rule.setter
    def reward_rule(self, rule: RewardRule | None) -> None:
        self._stepper.keep_finished()
        self._reward_rule = rule

    @property
    def unwrapped(self) -> "Tables":
        return self

    def _advance(self, given: int, choices: np.ndarray) -> Turn:
        samples = self._draws > 0 and self.game.actions.is_discrete
        news = self._stepper.advance(given, choices, self._draw(self._draws + 1) if samples else None)
        if news & stepping.SOME_RING_FULL:
            self._logs.save_full_rings(self.records, self._stepper.rows)
            if len(self.finished):
                self._logs.save_full_rings(self.finished, self._finished_rows())
        if self._reward_rule is not None and len(rows := self._finished_rows()):
            self._stepper.rewards[rows] = self._reward_rule(take_tables(self.finished, rows))
        if self._logs.listeners:
            self._logs.announce(self.finished, self._finished_rows())
        if news & stepping.SOME_ILLEGAL and not self._warned:
            self._warned = True
            warn_of_illegal_action(self.game.on_illegal, "turn.illegal")
        return self._stepper.turn

    def _views(self, tables: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> Views:
        if len(rows):
            return Views.from_records(tables, rows, seats)
        # Picked from a real view, an empty batch still knows how many seats there are.
        return Views.from_records(self.records, self._stepper.rows[:1], self._stepper.seats[:1])[:0]

    def _picked(self, rows: Any) -> np.ndarray:
        try:
            return self._stepper.rows if rows is None else np.atleast_1d(self._stepper.rows[rows]).ravel()
        except IndexError as error:
            raise InputError(f"rows must pick among {self.num_tables} tables: {error}.") from None

    def _at(self, seat: int, rows: np.ndarray) -> np.ndarray:
        return np.full(len(rows), whole_number("seat", seat, 0, self.num_players - 1))

    def _finished_rows(self) -> np.ndarray:
        if not len(self.finished):
            raise OutOfOrderError(
                "Finished hands are kept only on request: use Tables(..., keep_finished=True)."
            )
        return np.flatnonzero(self._stepper.flags[stepping.HAND_OVER])

    def _check_started(self) -> None:
        if self._seed is None:
            raise OutOfOrderError("These tables have no hands yet. Call reset() first.")

    def _refuse_illegal(self, given: int, choices: np.ndarray) -> None:
        row = stepping.first_illegal(self.records, self.game.record, given, choices)
        if row < 0:
            return
        if given == MOVES_GIVEN:
            fault = f"{format_move(int(choices[row]))!r} is not legal"
            allowed = ", ".join(self.hand(row).legal_moves())
        else:
            fault = f"The action {choices[row]} is masked"
            allowed = describe_mask(self._stepper.masks[row])
        raise IllegalMoveError(
            f"{fault} at table {row}, where seat {self._stepper.seats[row]} may play: {allowed}."
        )


def describe_mask(mask: np.ndarray) -> str:
    """The legal actions in words: "0, 1, 42 to 1002"."""
    legal = np.flatnonzero(mask)
    runs = np.split(legal, np.flatnonzero(np.diff(legal) > 1) + 1)
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 9 else ", ".join(map(str, run)) for run in runs)


def warn_of_illegal_action(on_illegal: str, flag: str) -> None:
    remedy = "the nearest legal action" if on_illegal == "nearest" else "a check or a fold"
    warnings.warn(
        f"A masked action was replaced by {remedy}. Sample from the action mask, or set on_illegal='error'. "
        f"This is said once; {flag} marks each case.",
        stacklevel=4,
    )
