"""Hands in bulk, as values: for search, and for algorithms that walk a game's tree."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.hand import Hand, joined_records
from holdem_env.core.rules import SETTINGS, Rules
from holdem_env.core.soundness import check_records
from holdem_env.core.table import OUT, TABLE, take_tables
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.encoding.views import Views, copy_views
from holdem_env.sim import step
from holdem_env.sim.game import Game
from holdem_env.sim.move_logs import MoveLogs
from holdem_env.sim.simulator import Simulator, refuse_illegal
from holdem_env.sim.tallies import TALLY
from holdem_env.support.binding import Bound
from holdem_env.support.errors import InputError, quote, whole_number
from holdem_env.support.memory import check_fits
from holdem_env.support.recycling import Recycler

_NO_TALLIES = np.zeros(0, TALLY)
_AS_BYTES = np.dtype((np.void, TABLE.itemsize))  # NumPy copies records field by field, which is slow.
_PART = 512  # states that are stepped right after their copy, while they are in the processor's cache


class Branches(NamedTuple):
    """Every legal action of a batch of states, in the order of the states and then of the actions.

    Attributes:
        states: The state that each action leads to.
        parent: The row that it came from.
        action: The action.
    """

    states: "States"
    parent: np.ndarray
    action: np.ndarray


class States(Bound):
    """Internal to make: `Tables.save` gives a batch of hands that never changes, and is never redealt.

    Each state holds all the cards of its deal, so every branch from it meets the same board. `states[rows]`
    picks or repeats states. Their arrays have a row for each state.

    >>> from holdem_env import Tables
    >>> tables = Tables(100, variant="kuhn")
    >>> _ = tables.reset(seed=0)
    >>> states, sizes = tables.save(), []
    >>> while len(states):
    ...     sizes.append(len(states))
    ...     states = states.expand().states
    >>> sizes
    [100, 200, 400, 200]
    """

    def __init__(self, game: Game, setup: np.ndarray, count: int, logs: MoveLogs, recycler: Recycler) -> None:
        check_fits(f"{count:,} states", count * TABLE.itemsize, "Take them in parts.")
        self.game, self._setup, self._logs, self._recycler = game, setup, logs, recycler
        self._tables = recycler.empty((count,), TABLE)
        self._masks = np.empty((count, game.actions.count), np.int8)
        self._rewards, self._flags = np.zeros((count, game.num_players)), np.zeros(count, np.int64)

    def __len__(self) -> int:
        return len(self._tables)

    def __getitem__(self, rows: Any) -> "States":
        try:
            rows = np.ravel(np.arange(len(self))[rows])
        except IndexError as error:
            raise InputError(f"rows must pick among {len(self)} states: {error}.") from None
        picked = self._room_for(rows)
        _copy_rows(self._tables, rows, picked._tables)
        picked._rewards, picked._flags = self._rewards[rows], self._flags[rows]
        return picked

    @functools.cached_property
    def observation(self) -> np.ndarray:
        """What the seat that is due sees. It is worked out when it is first read."""
        encoder = self.game.encoder
        out = self._recycler.empty((len(self), *encoder.space.shape), encoder.space.dtype)
        return encoder.observe(TrustedSeen(self._tables, np.arange(len(self)), self.seat), out)

    @property
    def action_mask(self) -> np.ndarray:
        """1 for each legal action, and all 0 where the hand is over."""
        return self._masks * ~self.hand_over[:, None]

    @property
    def seat(self) -> np.ndarray:
        """The seat that is due. Where the hand is over it is the big blind's."""
        return self._flags & step.SEAT

    @property
    def hand_over(self) -> np.ndarray:
        """Whether the hand has ended."""
        return self._flags & step.HAND_OVER != 0

    @property
    def rewards(self) -> np.ndarray:
        """(states, players): the big blinds won, and 0 until the hand is over. No wrapper changes them."""
        return self._rewards.copy()

    def step(self, actions: Any) -> "States":
        """Takes one action in each state. A hand that is over stays as it is.

        Args:
            actions: An action for each state.

        Returns:
            The states that follow.

        Raises:
            InputError: An action is outside the space, or is masked.
        """
        kind, rows = self.game.actions, np.arange(len(self))
        if not kind.is_discrete:
            moves = kind.continuous_moves(TrustedSeen(self._tables, rows, self.seat), actions)
            return self._following(rows, step.PLAY_MOVE, moves)
        actions = kind.checked(actions, len(self))
        refuse_illegal(self._tables, self._masks, self._logs, step.PLAY_ACTION, actions)
        return self._following(rows, step.PLAY_ACTION, actions)

    def expand(self, wanted: Any = None) -> Branches:
        """Takes every legal action in each state.

        Args:
            wanted: Booleans of the shape of `action_mask`, to take only some of the legal actions.

        Returns:
            The states that follow, and where each came from.

        Raises:
            InputError: The actions are continuous, `wanted` has another shape, or the states would not
                fit in memory.
        """
        if not self.game.actions.is_discrete:
            raise InputError("Continuous actions cannot be listed. To expand states, use actions='menu'.")
        masks = self.action_mask
        if wanted is not None and np.shape(wanted) != masks.shape:
            raise InputError(
                f"wanted must have the shape of the masks, {masks.shape}, not {np.shape(wanted)}."
            )
        taken = masks if wanted is None else np.logical_and(masks, wanted)
        parent, action = np.divmod(np.flatnonzero(taken), self.game.actions.count)
        return Branches(self._following(parent, step.PLAY_ACTION, action), parent, action)

    def views(self) -> Views:
        """What agents are shown.

        Returns:
            The view of the seat that is due in each state.
        """
        rows = np.arange(len(self))
        context = self.game.context._replace(earlier_moves=self._logs.earlier_moves(self._tables, rows))
        return copy_views(self._tables, rows, self.seat, context)

    def hand(self, row: int) -> Hand:
        """Looks at one state.

        Args:
            row: The state.

        Returns:
            A copy of its hand, with every card.
        """
        return self._logs.hand(self._tables, whole_number("row", row, 0, len(self) - 1))

    def _room_for(self, rows: np.ndarray) -> "States":
        """States with the logs and masks of `rows`, whose tables are still to be copied."""
        states = States(self.game, self._setup, len(rows), self._logs.take(rows), self._recycler)
        self._masks.take(rows, axis=0, out=states._masks, mode="wrap")
        return states

    def _following(self, rows: np.ndarray, task: int, choices: np.ndarray) -> "States":
        """A copy of each of `rows`, after its choice."""
        states, places = self._room_for(rows), np.arange(len(rows))
        for start in range(0, len(rows), _PART):
            part = slice(start, start + _PART)
            _copy_rows(self._tables, rows[part], states._tables[part])
            states._advance(places[part], task, choices[part])
        return states

    def _advance(self, rows: np.ndarray, task: int, choices: np.ndarray) -> None:
        """Steps states that nobody else holds yet."""
        inputs = self._tables, self._setup, self._tables[:0], _NO_TALLIES
        outputs = self._masks, self._rewards, self._flags
        if step.step_many(*inputs, *outputs, rows, choices, task, 0, len(rows)) & step.RING_FULL:
            self._logs.save_full_rings(self._tables, rows)


def _copy_rows(tables: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    # In its default mode, NumPy would copy through a buffer of its own.
    np.frombuffer(tables, _AS_BYTES).take(rows, out=np.frombuffer(out, _AS_BYTES), mode="wrap")


def save_states(simulator: Simulator, rows: np.ndarray, recycler: Recycler) -> States:
    setup = np.frombuffer(bytearray(simulator.setup.tobytes()), step.SETUP)
    setup["stops_at"], setup["pays"] = step.HAND_OVER, True
    states = States(simulator.game, setup, len(rows), simulator.logs.take(rows), recycler)
    _copy_rows(simulator.records, rows, states._tables)
    states._advance(np.arange(len(rows)), step.OFFER, rows)
    unsettled = np.flatnonzero(states._flags & step.NO_TURN)
    states._advance(unsettled, step.PLAY_DEFAULT, unsettled)
    return states


def load_states(simulator: Simulator, given: States | Hand | Sequence[Hand], rows: np.ndarray) -> None:
    """Puts a state on each of `rows`, or one on them all. The caller then offers their turns."""
    kept = ["table_number", "table_id"]  # So that copies of one state go on to different deals.
    if isinstance(given, States):
        tables, logs = given._tables, given._logs
        if _level_of(simulator.game, given.game.rules) or given.game.levels[1:] != simulator.game.levels[1:]:
            raise InputError("These states are from a game with other blind levels. Load them into the same.")
    else:
        tables, logs = _records_of(simulator.game, [given] if isinstance(given, Hand) else given)
        kept += ["seed", "hand_number"]
    if len(tables) not in (1, len(rows)):
        raise InputError(
            f"{len(tables)} states do not fit {len(rows)} tables. Give one for each, or one for all."
        )
    sources = np.arange(len(rows)) % max(len(tables), 1)
    loaded = take_tables(tables, sources)
    for name in kept:
        loaded[name] = simulator.records[name][rows]
    simulator.records.view(_AS_BYTES)[rows] = loaded.view(_AS_BYTES)
    simulator.logs.put(simulator.records, rows, logs.take(sources))


def _records_of(game: Game, hands: Any) -> tuple[np.ndarray, MoveLogs]:
    if not isinstance(hands, Sequence) or not all(isinstance(hand, Hand) for hand in hands):
        raise InputError(f"load takes what save gave, a Hand or a list of them, not {quote(hands)}.")
    tables = joined_records(hands)
    check_records(tables, np.arange(len(tables)))
    for index, hand in enumerate(hands):
        if hand.actor is None and not hand.is_over:
            raise InputError(
                f"Hand {index} is a replay that waits for its file to show the cards, so nobody is due in "
                "it. Load an earlier step."
            )
    levels = {rules: _level_of(game, rules) for rules in {hand.rules for hand in hands}}
    tables["level"] = [levels[hand.rules] for hand in hands]
    shape = game.rules.shape
    hidden = (tables["hole"][..., : shape.hole_cards] < 0).any(axis=2) & (tables["status"] != OUT)
    is_unknown = hidden.any(axis=1) | (tables["board"][:, : shape.board_sizes[-1]] < 0).any(axis=1)
    if is_unknown.any():
        row = is_unknown.argmax()
        raise InputError(f"Hand {row} has unknown cards, so it cannot be played on. Load its resample(seat).")
    return tables, MoveLogs.of(game.levels, hands)


def _level_of(game: Game, rules: Rules) -> int:
    """The level of `game` that has these rules. Only the stacks may differ."""
    names = [name for name in ("variant", *SETTINGS) if name != "stack"]
    given, *own = ({name: getattr(each, name) for name in names} for each in (rules, *game.levels))
    if given not in own:
        name = next(name for name in names if given[name] != own[0][name])
        raise InputError(
            f"These states are from another game, with {name}={given[name]!r} where these tables have "
            f"{own[0][name]!r}. Load them into Tables with the same rules."
        )
    return own.index(given)
