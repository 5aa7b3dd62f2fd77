"""The tables and buffers behind an environment, and the Python around their step."""

import contextlib
import functools
import inspect
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.deck import checked_seed
from holdem_env.core.hand import Hand
from holdem_env.core.moves import format_move
from holdem_env.core.places import prizes
from holdem_env.core.table import NO_SEAT, TABLE, new_tables, take_tables
from holdem_env.encoding.context import Context, new_tallies, tally_type
from holdem_env.encoding.encoders import CheckedEncoder
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.encoding.views import Views, copy_views
from holdem_env.sim import step
from holdem_env.sim.episodes import prepare_openings
from holdem_env.sim.game import Game
from holdem_env.sim.move_logs import MoveLogs
from holdem_env.sim.spots import read_spots
from holdem_env.sim.step import EPISODE_OVER, HAND_OVER, ILLEGAL, RING_FULL, SEAT
from holdem_env.sim.tallies import read_tallies
from holdem_env.support.binding import Bound
from holdem_env.support.errors import IllegalMoveError, OutOfOrderError, whole_number
from holdem_env.support.jit import bind
from holdem_env.support.lanes import aligned_zeros
from holdem_env.support.memory import check_fits

MAX_TABLES = 10**7
Listener = Callable[[Hand], object]
# Takes the records of hands that are over, and gives rewards of shape (hands, players).
RewardRule = Callable[[np.ndarray], np.ndarray]

_NO_CHOICE = np.zeros(1, np.int64)
_NOTHING_TO_UNDO = contextlib.nullcontext()
_RESEEDS_TO_WARN_AT = 5
_TABLES_TO_PREPARE = 64  # Fewer would seldom win back the time.


def not_started() -> OutOfOrderError:
    return OutOfOrderError("No episode is in play. Call reset() first.")


class FirstTable(NamedTuple):
    encode: list[Callable[[], object]]  # by seat; each overwrites `observation`
    observation: np.ndarray
    mask: np.ndarray  # of the seat that is due; once the hand is over, that of a forced step


class Simulator(Bound):
    """Episodes of one game at `size` tables. Kernels trust its arrays, so users get only copies of them.

    `stops_at` and `learner` are those of `step.SETUP`. Without `takes_actions` it plays moves only, and keeps
    no masks. `rows` are always int64 arrays of distinct tables, which the caller has checked.
    """

    def __init__(
        self, game: Game, size: int, stops_at: int, learner: int = NO_SEAT, takes_actions: bool = True
    ) -> None:
        each = 2 * (TABLE.itemsize + game.actions.count) + game.encoder.space.low.nbytes
        check_fits(f"{size:,} tables", size * each * takes_actions, "Use fewer tables, and more steps.")
        self.game, self.size, self.stops_at = game, size, stops_at
        self.setup = np.zeros(1, step.SETUP)
        self.setup["stops_at"], self.setup["learner"], self.setup["pays"] = stops_at, learner, True
        self.setup["game"] = game.record
        if size >= _TABLES_TO_PREPARE:
            prepare_openings(self.setup["openings"], game.record)
        self.records, self.finished = aligned_zeros(size, TABLE), new_tables(size == 1)
        self.tallies = new_tallies(0 if game.episode == "hand" else size)
        self.masks = np.zeros((size if takes_actions else 0, game.actions.count), np.int8)
        self.rewards = np.zeros((size, game.num_players))  # They add up until the caller clears them.
        self.flags = np.full(size, stops_at)  # of each table's last step
        self.rows, self.choices, self._picked = np.arange(size), np.zeros(size, np.int64), np.arange(size)
        self.logs = MoveLogs(game.levels)
        self.listeners: list[Listener] = []
        self.after_hands: Callable[[np.ndarray], object] | None = None  # Takes the rows where hands ended.
        self.reward_rule: RewardRule | None = None
        self.lent: Hand | None = None  # The hand that a caller was given, which follows the first table.
        self._announced: int | None = None  # The row whose hand a listener is hearing of.
        self.is_dealt = self.keeps_finished = self._has_warned = False
        self._seeds_in_a_row: set[int] = set()

    @functools.cached_property
    def lock(self) -> contextlib.AbstractContextManager[Any]:
        """Kernels run outside the interpreter's lock, and two of them must never meet at one table."""
        return threading.RLock()

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """The first arguments of `step_one` and `step_many`."""
        return self.records, self.setup, self.finished, self.tallies, self.masks, self.rewards, self.flags

    @functools.cached_property
    def step_one(self) -> Callable[[int, int], int]:
        """Takes a task and a choice for the first table. The caller passes the flags on to `see_to`."""
        return bind(step.step_one, *self.arrays, integers=2)

    @functools.cached_property
    def _step_picked(self) -> Callable[[int, int, int], int]:
        return bind(step.step_many, *self.arrays, self._picked, self.choices, integers=3)

    @functools.cached_property
    def first_table(self) -> FirstTable:
        encoder, seats = self.game.encoder, range(self.game.num_players)
        out = np.zeros((1, *encoder.space.shape), encoder.space.dtype)
        return FirstTable(
            [encoder._bind(self.seen(self.rows, seat), out) for seat in seats], out[0, ...], self.masks[0]
        )

    def step(self, task: int, rows: np.ndarray, choices: np.ndarray = _NO_CHOICE) -> int:
        """Steps `rows`, each with its choice, and returns the flags that any of them raised."""
        if self.size == 1 == len(rows):
            return self.step_first(task, choices.item())
        self._picked[: len(rows)], self.choices[: len(rows)] = rows, choices
        flags = self._step_picked(task, 0, len(rows))
        self.see_to(flags, rows)
        return flags

    def step_first(self, task: int, choice: int) -> int:
        """`step` for the first table alone."""
        flags = self.step_one(task, choice)
        if flags & RING_FULL or self.keeps_finished:
            self.see_to(flags, self.rows)
        return flags

    def see_to(self, flags: int, rows: np.ndarray) -> None:
        """Does what a step leaves to Python: it saves long hands, and tells those who watch."""
        has_ended = self.keeps_finished and flags & HAND_OVER
        ended = rows[self.flags[rows] & HAND_OVER != 0] if has_ended else rows[:0]
        if flags & RING_FULL:
            self.logs.save_full_rings(self.records, rows)
            self.logs.save_full_rings(self.finished, ended)
        if self.lent is not None:
            self._follow(self.logs.hand(self.finished if has_ended else self.records, 0))
        if self.reward_rule is not None and has_ended:
            self.rewards[ended] += self.reward_rule(take_tables(self.finished, ended))
        try:
            for listener in self.listeners:
                for row in ended.tolist():
                    self._announced = row
                    listener(self.logs.hand(self.finished, row))
        finally:
            self._announced = None
        if self.after_hands is not None and has_ended:
            self.after_hands(ended)

    def seed(self, seeds: Any, table_numbers: np.ndarray, rows: np.ndarray) -> None:
        """Starts the series of deals anew. Tables with the same seed and number get the same deals."""
        tables = self.records
        tables["seed"][rows], tables["hand_number"][rows] = seeds, -1
        tables["table_number"][rows] = tables["table_id"][rows] = table_numbers
        self.logs.forget(rows)
        self.is_dealt = True

    def prepare(self, seed: Any, options: Any, rows: np.ndarray, first_table: int = 0) -> int:
        """Takes the arguments of a `reset`, and returns the task that starts the episodes at `rows`.

        `seed` and `options` may each be a list by table. After an error, nothing has changed.
        """
        if seed is None and options is None and self.is_dealt:
            self.lent = None
            return step.NEW_EPISODE
        spots = read_spots(self.game, options, rows, self.size)
        if isinstance(seed, list | tuple) and len(seed) == self.size:
            seeded = np.flatnonzero([one is not None or not self.is_dealt for one in seed])
            seeds: Any = np.array([checked_seed(seed[row]) for row in seeded], np.uint64)
        else:
            # Entropy is drawn now and not by the constructor, so that forked workers differ.
            seeded, seeds = (
                (self.rows[:0], 0) if seed is None and self.is_dealt else (self.rows, checked_seed(seed))
            )
            if len(seeded) == 1 == self.game.max_hands and all(spot.button == NO_SEAT for spot, _ in spots):
                self._watch_the_button(seeds)
        with self._undone(()) if any(spot.moves for spot, _ in spots) else _NOTHING_TO_UNDO:
            self.seed(seeds, first_table + seeded, seeded)
            for spot, its_rows in spots:
                spot.deal(self.records, self.logs, its_rows)
        self.lent = None
        return step.OFFER if spots else step.NEW_EPISODE

    def _watch_the_button(self, seed: int) -> None:
        seeds = self._seeds_in_a_row
        if len(seeds) < _RESEEDS_TO_WARN_AT:
            if self.records["hand_number"][0] > 0:
                seeds.clear()
            seeds.add(seed)
            if len(seeds) == _RESEEDS_TO_WARN_AT:
                warn_caller(
                    "Every episode has had a new seed, and the first hand after a seed always has the same "
                    "button, so the seats are not equal. Seed only the first reset, or choose the button in "
                    "its options. PettingZoo's MultiEpisodeEnv reseeds every episode if it is given a seed."
                )

    def choices_of(self, actions: Any) -> tuple[int, np.ndarray]:
        """The task and the choices that take an action at every table, if all of them may be taken."""
        kind = self.game.actions
        if not kind.is_discrete:
            return step.PLAY_MOVE, kind.continuous_moves(self.seen(self.rows, 0), actions)
        actions = kind.checked(actions, self.size)
        if self.game.on_illegal == "error":
            refuse_illegal(self.records, self.masks, self.logs, step.PLAY_ACTION, actions)
        return step.PLAY_ACTION, actions

    def warn_if_illegal(self, flags: int, mark: str) -> None:
        if flags & ILLEGAL and not self._has_warned:
            self._has_warned = True
            remedy = "the nearest legal action" if self.game.on_illegal == "nearest" else "a check or a fold"
            warn_caller(
                f"A masked action was replaced by {remedy}. Sample from the action mask, or set "
                f"on_illegal='error'. This is said once; {mark} marks each case."
            )

    def episode_info(self) -> dict[str, np.ndarray]:
        """What `info` says of a match or a series, in new arrays with a row per table."""
        tournament, tables = self.game.keywords, self.records
        info = read_tallies(self.tallies, self.game.num_players)
        if tournament.blind_levels:
            info |= {name: tables[name].copy() for name in ("level", "hands_to_next_level")}
        if tournament.payouts:
            info["places"] = tables["place"][:, : self.game.num_players].astype(np.int64)
            info["prizes"] = prizes(tables, tournament.payouts)
        return info

    def first_episode_info(self) -> dict[str, Any]:
        return {key: rows.item() if rows.ndim == 1 else rows[0] for key, rows in self.episode_info().items()}

    def seen(self, rows: np.ndarray, seats: int | np.ndarray) -> TrustedSeen:
        seen = TrustedSeen(self.records, rows, np.full(len(rows), seats))
        seen.context_at = self._context
        return seen

    def views(self, rows: np.ndarray, seats: np.ndarray | None = None) -> Views:
        """What some seats see, by default those that are due."""
        seats = self.flags[rows] & SEAT if seats is None else seats
        return copy_views(self.records, rows, seats, self._context(rows))

    def finished_views(self, rows: np.ndarray, seats: np.ndarray) -> Views:
        """What some seats saw at the end of the hands that the last step ended."""
        is_over = self.flags[rows] & EPISODE_OVER != 0
        if self.game.episode == "match":
            is_over |= self.finished["stack"][rows, seats] == 0
        return copy_views(
            self.finished, rows, seats, self._finished_context(rows)._replace(episode_over=is_over)
        )

    def finished_seen(self, rows: np.ndarray, seats: np.ndarray) -> TrustedSeen:
        seen = TrustedSeen(self.finished, rows, seats)
        seen.context_at = self._finished_context
        return seen

    def _finished_context(self, rows: np.ndarray) -> Context:
        earlier_moves = self.logs.earlier_moves(self.finished, rows)
        return self.game.context._replace(earlier_moves=earlier_moves, tallies=self._take_tallies(rows))

    def _context(self, rows: np.ndarray) -> Context:
        earlier_moves, tallies = self.logs.earlier_moves(self.records, rows), self._take_tallies(rows)
        if tallies is None and earlier_moves is None:
            return self.game.context
        if tallies is not None and not self.stops_at:  # A first hand finds those of the last episode.
            tallies[self.records["episode_hands"][rows] == 0] = new_tallies(1, self.game.num_players)
        return self.game.context._replace(earlier_moves=earlier_moves, tallies=tallies)

    def _take_tallies(self, rows: np.ndarray) -> np.ndarray | None:
        """`tallies[rows]` if any are kept. For speed they are copied as bytes, and only the seats in use."""
        if not len(self.tallies):
            return None
        in_use, as_bytes = tally_type(self.game.num_players), np.frombuffer(self.tallies, np.uint8)
        return np.frombuffer(as_bytes.reshape(self.size, -1)[rows, : in_use.itemsize], in_use)

    def hand(self, row: int = 0) -> Hand:
        """A copy of the hand at one table. It takes no lock, since a timed opponent asks from a thread."""
        if not self.is_dealt:
            raise not_started()
        row = whole_number("row", row, 0, self.size - 1)
        # A match has dealt on, but a listener that draws the table means the hand that it was told of.
        is_announced = row == self._announced and self.stops_at
        return self.logs.hand(self.finished if is_announced else self.records, row)

    def lend(self) -> Hand:
        """The first table's hand, which follows the table until it is over, and never moves it."""
        now = self.hand()
        self.keep_finished()
        hand = self.lent = self.lent or now
        self._follow(now)
        return hand

    def _follow(self, now: Hand) -> None:
        for part in Hand.__slots__:
            setattr(self.lent, part, getattr(now, part))
        if now.is_over:
            self.lent = None

    def keep_finished(self) -> None:
        """From now on, copies each hand that ends to `finished`, before the next is dealt."""
        if not len(self.finished):
            with self.lock:
                self.finished = new_tables(self.size)
                self.unbind()
        self.keeps_finished = True

    def undone_on_error(self, *owners: object) -> contextlib.AbstractContextManager[None]:
        """Goes round a step and its observations, since a user's encoder fails only once the moves are made.

        If the block raises, the tables and the attributes of `owners` go back to what they were. Listeners
        hear of hands only once it has ended well.
        """
        return self._undone(owners) if isinstance(self.game.encoder, CheckedEncoder) else _NOTHING_TO_UNDO

    @contextlib.contextmanager
    def _undone(self, owners: tuple[object, ...]) -> Iterator[None]:
        # Kernels are bound to the arrays, so each is refilled and never replaced.
        parts: list[Any] = [vars(owner) for owner in (self, self.logs, *owners)]
        values = [value for attributes in parts for value in attributes.values()]
        parts += [value for value in values if isinstance(value, dict)]
        arrays = [value for value in values if isinstance(value, np.ndarray) and value.flags.writeable]
        parts += [array.reshape(-1).view(np.uint8) for array in arrays]
        saved = [part.copy() for part in parts]
        listeners, ended = self.listeners, list[Hand]()
        self.listeners = [ended.append] if listeners else []
        try:
            yield
        except BaseException:
            for part, before in zip(parts, saved, strict=True):
                if isinstance(part, dict):
                    part.clear()
                    part.update(before)
                else:
                    part[...] = before
            if self.lent is not None:
                self._follow(self.hand())
            raise
        self.listeners = listeners
        for listener in listeners:
            for hand in ended:
                listener(hand.copy())


def refuse_illegal(
    tables: np.ndarray, masks: np.ndarray, logs: MoveLogs, task: int, choices: np.ndarray
) -> None:
    row = step.first_illegal(tables, masks, task, choices)
    if row < 0:
        return
    hand, choice = logs.hand(tables, row), int(choices[row])
    if task == step.PLAY_MOVE:
        fault, allowed = f"{format_move(choice)!r} is not legal", ", ".join(hand.legal_moves())
    else:
        fault, allowed = f"The action {choice} is masked", describe_mask(masks[row])
    raise IllegalMoveError(f"{fault} at table {row}, where seat {hand.actor} may play: {allowed}.")


def describe_mask(mask: np.ndarray) -> str:
    """The legal actions in words: "0, 1, 42 to 1002"."""
    legal = np.flatnonzero(mask)
    runs = np.split(legal, np.flatnonzero(np.diff(legal) > 1) + 1)
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 9 else ", ".join(map(str, run)) for run in runs)


def warn_caller(message: str) -> None:
    """Warns at the first line outside this package."""
    modules = (frame.frame.f_globals.get("__name__", "") for frame in inspect.stack(0))
    level = next((depth for depth, name in enumerate(modules, 1) if not name.startswith("holdem_env.")), 1)
    warnings.warn(message, stacklevel=level)
