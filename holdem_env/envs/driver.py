"""One seat at many tables, against agents: the ground under the Gymnasium and Stable-Baselines3 classes."""

import functools
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.table import take_tables
from holdem_env.encoding.views import Seen
from holdem_env.envs.batch import Batch
from holdem_env.envs.hooks import Screen, Timer, not_started
from holdem_env.envs.logs import Listener, RewardRule
from holdem_env.envs.notes import NOTES, clear_notes, read_notes
from holdem_env.envs.opponents import Opponents
from holdem_env.envs.playing import TERMINATED, TRUNCATED, choose_moves, settle
from holdem_env.envs.spots import start_episodes
from holdem_env.envs.tables import MAX_TABLES, describe_mask, warn_of_illegal_action
from holdem_env.envs.undo import Undo, undone_on_error
from holdem_env.sim.game import Game
from holdem_env.support.errors import IllegalMoveError, OutOfOrderError, whole_number

LEARNER = "learner"  # As `render_seat`: the learner's seat, whichever that is.
_KEYWORDS = ("opponents", "seat", "render_mode", "render_seat")
_NO_ACTIONS = np.empty(0, np.int64)


class Outcome(NamedTuple):
    """New arrays with a row per table."""

    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    flags: dict[str, np.ndarray]  # what `info` says of the action


class Driver:
    """Runs each table to the learner's next turn. A table whose episode has ended waits for `restart`."""

    def __init__(self, game: Game, size: int, opponents: Any, seat: int) -> None:
        size = whole_number("num_envs", size, 1, MAX_TABLES)
        self.game = game
        self.seat = whole_number("seat", seat, 0, game.num_players - 1)
        self.batch = Batch(game, size)
        self.opponents = Opponents(self.batch, self.seat, opponents)
        self.rows = np.arange(size)
        self.done = np.zeros(size, bool)  # The end of the episode has been reported.
        self.reward_rule: RewardRule | None = None
        self.timer: Timer | None = None
        self._seats = np.full(size, self.seat)
        self._endings = np.zeros(size, np.int64)  # 0, TERMINATED or TRUNCATED
        self._owed = np.zeros(size)  # Rewards that the next step pays.
        self._notes = np.zeros(size if game.episode == "match" else 0, NOTES)
        self._ready = self._warned = False

    def reset(self, seed: Any, options: Any, rows: np.ndarray | None = None) -> None:
        if rows is None:
            rows = self.rows
        else:
            self.check_ready()
        start_episodes(self.batch, rows, seed, options)
        self._begin(rows)

    def restart(self, rows: np.ndarray) -> None:
        if len(rows):
            self.batch.deal(rows, True)
            self._begin(rows)

    def step(self, actions: Any) -> Outcome:
        """Takes an action for every table, and ignores it where the episode has no turn left."""
        self.check_ready()
        rows = np.flatnonzero(self._endings == 0)
        flags = self.no_flags()
        moves = self._moves(rows, actions, flags)
        self._ready = False  # If an opponent fails, the tables are left between turns.
        self.batch.play(rows, moves)
        self._run(rows)
        rewards, self._owed = self._owed, np.zeros(len(self.rows))
        endings = np.where(self.done, 0, self._endings)
        self.done = self._endings > 0
        return Outcome(rewards, endings == TERMINATED, endings == TRUNCATED, flags)

    def undone_on_error(self) -> Undo:
        """Goes round a step and the observations after it."""
        return undone_on_error(self.batch, self, self.opponents)

    def _moves(self, rows: np.ndarray, actions: Any, flags: dict[str, np.ndarray]) -> np.ndarray:
        kind = self.game.actions
        if self.timer is not None and (actions is None or self.timer.is_late()):
            actions = _NO_ACTIONS
            flags["timed_out"][rows] = True
        else:
            actions = kind.checked(actions, len(self.rows))
            if not kind.is_discrete:
                return kind.continuous_moves(self._seen(rows), actions[rows])
        moves, illegal = np.empty(len(rows), np.int64), flags["illegal"]
        choose_moves(self.batch.records, self.game.record, rows, actions, moves, illegal)
        if self.game.on_illegal == "error" and illegal.any():
            row = illegal.argmax()
            raise IllegalMoveError(
                f"The action {actions[row]} is masked at table {row}, where seat {self.seat} may play: "
                f"{describe_mask(self.masks()[row])}."
            )
        if not self._warned and illegal.any():
            self._warned = True
            warn_of_illegal_action(self.game.on_illegal, "info['illegal']")
        return moves

    def _begin(self, rows: np.ndarray) -> None:
        self._ready = False
        self._endings[rows] = self._owed[rows] = self.done[rows] = 0
        if len(self._notes):
            clear_notes(self._notes, rows)
        self.opponents.take_seats(rows)
        self._run(rows)

    def _run(self, rows: np.ndarray) -> None:
        """Plays on at `rows` until the learner is due or its episode is over."""
        while len(rows):
            actors = self.batch.actors(rows)
            dealt, theirs = self._settle(rows[actors < 0]), (actors >= 0) & (actors != self.seat)
            rows = rows[theirs]
            if len(rows):
                self.opponents.play(rows, actors[theirs])
            if len(dealt):
                rows = np.union1d(rows, dealt)
        self._ready = True
        if self.timer is not None:
            self.timer.start()

    def _settle(self, rows: np.ndarray) -> np.ndarray:
        """Pays for hands that are over. Deals on where the episode goes on, and returns those rows."""
        if not len(rows):
            return rows
        records, rewards = self.batch.records, np.empty(len(rows))
        settle(records, self.game.record, self._notes, rows, self.seat, rewards, self._endings)
        if self.reward_rule is not None:
            rewards = self.reward_rule(take_tables(records, rows))[:, self.seat]
        self._owed[rows] += rewards
        self.batch.logs.announce(records, rows)
        rows = rows[self._endings[rows] == 0]
        if len(rows):
            self.batch.deal(rows, False)
        return rows

    def _seen(self, rows: np.ndarray) -> Seen:
        return Seen(self.batch.records, rows, self._seats[: len(rows)])

    def observe(self, rows: np.ndarray | None = None) -> np.ndarray:
        return self.game.encoder.observe(self._seen(self.rows if rows is None else rows))

    def masks(self) -> np.ndarray:
        """Never all 0, which libraries take badly: where the action is ignored, action 1 is open."""
        self.check_ready()
        masks = self.game.actions.masks(self._seen(self.rows))
        masks[:, 1] = 1
        return masks

    def no_flags(self) -> dict[str, np.ndarray]:
        names = ("illegal",) if self.timer is None else ("illegal", "timed_out")
        return {name: np.zeros(len(self.rows), bool) for name in names}

    def notes(self) -> dict[str, np.ndarray]:
        return read_notes(self._notes, self.game.num_players) if len(self._notes) else {}

    def info(self, flags: dict[str, np.ndarray] | None = None) -> dict[str, np.ndarray]:
        """Each key of `info`, with a row per table."""
        masks = {"action_mask": self.masks()} if self.game.actions.is_discrete else {}
        forced = (self._endings > 0) & ~self.done
        return {**masks, "forced": forced, **(flags or self.no_flags()), **self.notes()}

    def hand(self, row: int) -> Hand:
        if not self.batch.records["num_players"][0]:
            raise not_started()
        return self.batch.hand(whole_number("row", row, 0, len(self.rows) - 1))

    def check_ready(self) -> None:
        if not self._ready:
            if self.batch.records["num_players"][0]:
                raise OutOfOrderError("An error cut the last call short. Call reset() to go on.")
            raise not_started()


class SingleSeat:
    """What the single-seat environments have in common."""

    def _sit_down(
        self,
        size: int,
        opponents: Any,
        seat: int,
        render_mode: str | None,
        render_seat: int | str | None,
        settings: dict[str, Any],
        keywords: tuple[str, ...] = (),
    ) -> None:
        self.game = Game((*_KEYWORDS, *keywords), **settings)
        self._driver = Driver(self.game, size, opponents, seat)
        self.seat = self._driver.seat
        self._screen = Screen(
            render_mode, self.seat if render_seat == LEARNER else render_seat, self.game.num_players
        )
        self.render_mode = render_mode

    def set_opponents(self, opponents: Any, tables: Any = None) -> None:
        """Seats one agent, or one for each other seat, from each table's next episode on.

        `tables` picks some of the tables, as an index into an array does, so that a pool can be mixed.
        """
        self._driver.opponents.choose(opponents, tables)

    def on_hand_over(self, listener: Listener) -> None:
        """Calls `listener(hand)` with each hand that ends from now on."""
        self._driver.batch.logs.listeners.append(listener)

    @property
    def reward_rule(self) -> RewardRule | None:
        """Set by `wrappers.rewards`."""
        return self._driver.reward_rule

    @reward_rule.setter
    def reward_rule(self, rule: RewardRule | None) -> None:
        self._driver.reward_rule = rule

    def set_timer(self, timer: Timer) -> None:
        """Called by `wrappers.clock`."""
        self._driver.timer = timer
        self._driver.opponents.guard_with(timer.guard)
        timer.start()

    def _frames(self) -> list[Any]:
        """A frame for each table. A window shows the first table only."""
        count = 1 if self.render_mode in (None, "human") else len(self._driver.rows)
        return [self._screen.render(functools.partial(self._driver.hand, row)) for row in range(count)]

    def _show(self) -> None:
        if self.render_mode == "human":
            self._frames()
