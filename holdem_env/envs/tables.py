"""All seats of many tables, stepped together."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.deck import checked_seed
from holdem_env.core.errors import IllegalMoveError, InputError, OutOfOrderError, whole_number
from holdem_env.core.hand import Hand
from holdem_env.core.moves import format_move
from holdem_env.core.table import new_tables, take_tables
from holdem_env.encoding.actions import whole_numbers
from holdem_env.encoding.encoders import CheckedEncoder
from holdem_env.encoding.views import Seen, Views
from holdem_env.envs import stepping
from holdem_env.envs.episodes import seed_tables
from holdem_env.envs.game import Game
from holdem_env.envs.logs import HandLogs, Listener, RewardRule
from holdem_env.envs.stepping import ACTIONS_GIVEN, MOVES_GIVEN, NOTHING_GIVEN
from holdem_env.envs.threads import Threads

MAX_TABLES = 10**7


class Turn(NamedTuple):
    """Arrays with a row per table. The next step overwrites them: copy what you keep."""

    observation: np.ndarray  # of the seat now due
    action_mask: np.ndarray
    seat: np.ndarray
    rewards: np.ndarray  # (tables, players): big blinds won in the step just made
    hand_over: np.ndarray  # the step ended a hand, and the next is already dealt
    terminated: np.ndarray  # it ended an episode, too
    truncated: np.ndarray  # it was the last hand of a match that ran to `max_hands`
    forced: np.ndarray  # the blinds left nobody a turn; the next action here is ignored
    illegal: np.ndarray  # the action was masked, and `on_illegal` replaced it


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
        self.records = new_tables(count)  # for kernels; they hold every card
        self.finished = new_tables(count if keep_finished else 0)  # valid where `hand_over` is set
        self._logs = HandLogs(game.rules)
        self._rows = np.arange(count)
        self._observations = np.zeros((count, *game.encoder.space.shape), game.encoder.space.dtype)
        self._masks = np.zeros((count, game.actions.count), np.int8)
        self._seats = np.zeros(count, np.int64)
        self._rewards = np.zeros((count, game.num_players))
        self._flags = np.zeros((stepping.FLAGS, count), bool)
        self._threads = Threads(self.threads, count)
        self._sampled: np.ndarray | None = None  # the next `sample_actions`, where threads made it ahead
        self._seed: int | None = None
        self._draws = 0
        self._warned = False
        self._reward_rule: RewardRule | None = None

    def __len__(self) -> int:
        return self.num_tables

    def reset(self, seed: int | None = None) -> Turn:
        """Starts an episode at every table. Without a seed, the deals go on from the last one."""
        if seed is not None or self._seed is None:
            self._seed, self._draws = checked_seed(seed), 0
            seed_tables(self.records, self._seed, self.first_table + self._rows)
            self._logs.clear()
        return self._advance(NOTHING_GIVEN, self._rows)

    def step(self, actions: Any) -> Turn:
        """Takes one action at each table, for the seat that is due."""
        self._check_started()
        if not self.game.actions.is_discrete:
            return self._advance(MOVES_GIVEN, self.game.actions.continuous_moves(self._due(), actions))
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
        actions, self._sampled = self._sampled, None
        if actions is None:
            actions = np.empty(self.num_tables, np.int64)
            self._sample(slice(0, self.num_tables), self._draws, actions)
        return actions

    def _sample(self, part: slice, draws: int, actions: np.ndarray) -> None:
        seed, listed = np.uint64(self._seed or 0), np.empty(self._masks.shape[1], np.int64)
        stepping.sample_legal(
            self._masks[part], seed, self.first_table + part.start, draws, listed, actions[part]
        )

    def views(self, rows: Any = None, seat: int | None = None) -> Views:
        """What the seats that are due see, or else `seat`, at every table or at those in `rows`."""
        self._check_started()
        rows = self._picked(rows)
        return self._views(self.records, rows, self._seats[rows] if seat is None else self._at(seat, rows))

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
        if not len(self.finished):
            self.finished = new_tables(self.num_tables)
        self._logs.listeners.append(listener)

    @property
    def reward_rule(self) -> RewardRule | None:
        """Set by `wrappers.rewards`."""
        return self._reward_rule

    @reward_rule.setter
    def reward_rule(self, rule: RewardRule | None) -> None:
        if not len(self.finished):
            self.finished = new_tables(self.num_tables)
        self._reward_rule = rule

    @property
    def unwrapped(self) -> "Tables":
        return self

    def _advance(self, given: int, choices: np.ndarray) -> Turn:
        # Sampling afterwards would leave all threads but one idle.
        ahead = self.threads > 1 and self._draws > 0 and self.game.actions.is_discrete
        self._sampled = np.empty(self.num_tables, np.int64) if ahead else None
        if isinstance(self.game.encoder, CheckedEncoder):
            news = self._advance_with_own_encoder(given, choices)
        else:
            news = self._threads.run(self._advance_part, given, choices)
        if news & stepping.SOME_RING_FULL:
            self._logs.save_full_rings(self.records, self._rows)
            if len(self.finished):
                self._logs.save_full_rings(self.finished, self._finished_rows())
        if self._reward_rule is not None and len(rows := self._finished_rows()):
            self._rewards[rows] = self._reward_rule(take_tables(self.finished, rows))
        if self._logs.listeners:
            self._logs.announce(self.finished, self._finished_rows())
        if news & stepping.SOME_ILLEGAL and not self._warned:
            self._warned = True
            warn_of_illegal_action(self.game.on_illegal, "turn.illegal")
        masks, seats, flags = _read_only(self._masks), _read_only(self._seats), _read_only(self._flags)
        return Turn(self._observations, masks, seats, self._rewards, *flags)

    def _advance_part(self, part: slice, given: int, choices: np.ndarray) -> int:
        game, outputs = self.game, (self._seats, self._masks, self._rewards, self._flags)
        news = stepping.advance(
            self.records, self.finished, game.record, given, choices, *outputs, part.start, part.stop
        )
        if not isinstance(game.encoder, CheckedEncoder):
            game.encoder.observe(
                Seen(self.records, self._rows[part], self._seats[part]), self._observations[part]
            )
        if self._sampled is not None:
            self._sample(part, self._draws + 1, self._sampled)
        return news

    def _advance_with_own_encoder(self, given: int, choices: np.ndarray) -> int:
        """A user's encoder can fail, and only once the moves have been made, so they are then taken back."""
        changing = self.records, self.finished, self._seats, self._masks, self._rewards, self._flags
        saved = [(array.view(np.uint8), array.view(np.uint8).copy()) for array in changing]
        news = self._threads.run(self._advance_part, given, choices)
        try:
            self.game.encoder.observe(self._due(), self._observations)
        except Exception:
            for array, before in saved if given != NOTHING_GIVEN else ():
                array[...] = before
            self._sampled = None
            raise
        return news

    def _due(self) -> Seen:
        return Seen(self.records, self._rows, self._seats)

    def _views(self, tables: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> Views:
        if len(rows):
            return Views.from_records(tables, rows, seats)
        # Picked from a real view, an empty batch still knows how many seats there are.
        return Views.from_records(self.records, self._rows[:1], self._seats[:1])[:0]

    def _picked(self, rows: Any) -> np.ndarray:
        try:
            return self._rows if rows is None else np.atleast_1d(self._rows[rows]).ravel()
        except IndexError as error:
            raise InputError(f"rows must pick among {self.num_tables} tables: {error}.") from None

    def _at(self, seat: int, rows: np.ndarray) -> np.ndarray:
        return np.full(len(rows), whole_number("seat", seat, 0, self.num_players - 1))

    def _finished_rows(self) -> np.ndarray:
        if not len(self.finished):
            raise OutOfOrderError(
                "Finished hands are kept only on request: use Tables(..., keep_finished=True)."
            )
        return np.flatnonzero(self._flags[stepping.HAND_OVER])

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
            allowed = describe_mask(self._masks[row])
        raise IllegalMoveError(f"{fault} at table {row}, where seat {self._seats[row]} may play: {allowed}.")


def _read_only(array: np.ndarray) -> np.ndarray:
    """A view of a buffer that the kernels read back, which a caller must not be able to spoil."""
    view = array.view()
    view.flags.writeable = False
    return view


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
