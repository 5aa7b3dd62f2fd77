"""Turns the steps of `Tables` into transitions for each seat."""

from typing import Any, NamedTuple

import numpy as np

from holdem_env.envs.tables import Tables
from holdem_env.envs.turn_buffers import Turn
from holdem_env.support.errors import InputError, OutOfOrderError, quote
from holdem_env.support.memory import check_fits


class Transitions(NamedTuple):
    """Decisions and what followed until the same seat's next one, in new arrays with a row for each.

    Attributes:
        table: Where the decision was made.
        seat: Who made it.
        observation: What the seat saw.
        action_mask: What it could do.
        action: What it did.
        reward: All that it won until its next decision, or the end of the episode.
        next_observation: What it saw then.
        next_action_mask: What it could do then. At the end of an episode only action 1 is open.
        terminated: Whether the episode had come to its natural end.
        truncated: Whether it had run to `max_hands`.
        extras: The other arrays that were given with the action, by name.
    """

    table: np.ndarray
    seat: np.ndarray
    observation: np.ndarray
    action_mask: np.ndarray
    action: np.ndarray
    reward: np.ndarray
    next_observation: np.ndarray
    next_action_mask: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    extras: dict[str, np.ndarray]


class Collector:
    """Steps `Tables`, and keeps each seat's last decision until it is known what came of it.

    What a seat wins before its first decision of an episode, as when all fold to its big blind, follows from
    none of its actions and is in no transition.

    Args:
        tables: The tables. Reset and step them only through the collector.

    Attributes:
        turn: The turn that is due.

    Raises:
        InputError: `tables` is something else, or a decision for each seat does not fit in memory.

    >>> collector = Collector(Tables(4, variant="kuhn"))
    >>> turn = collector.reset(seed=0)
    >>> len(collector.step([2, 2, 2, 2]).reward)  # A bet. Nothing has come of it yet.
    0
    >>> collector.step([0, 0, 0, 0]).reward.reshape(4, 2).tolist()  # A fold.
    [[-1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, -1.0]]
    """

    turn: Turn

    def __init__(self, tables: Tables) -> None:
        if not isinstance(tables, Tables):
            raise InputError(f"Collector takes Tables, not {quote(tables)}.")
        self.tables, self._shape = tables, (len(tables), tables.num_players)
        size = len(tables) * tables.num_players * tables.observation_space.low.nbytes
        check_fits("A decision for each seat", size, "Use fewer tables.")
        tables._simulator.keep_finished()
        self._kept: dict[str, np.ndarray] = {}  # Each is by table and seat.
        self._is_waiting, self._rewards = np.zeros(self._shape, bool), np.zeros(self._shape)

    def reset(self, seed: int | None = None, options: Any = None) -> Turn:
        """Resets the tables, and drops the decisions that were waiting.

        Args:
            seed: As for `Tables.reset`.
            options: As for `Tables.reset`.

        Returns:
            The first turn.
        """
        self.turn = self.tables.reset(seed, options)
        self._is_waiting.fill(False)
        self._kept.clear()
        return self.turn

    def step(self, actions: Any, **extras: Any) -> Transitions:
        """Takes an action at each table. The next turn is then in `turn`.

        Args:
            actions: As for `Tables.step`.
            **extras: Arrays with a row for each table, such as log-probabilities or values, which come back
                with their decisions. Give the same ones at every step.

        Returns:
            The transitions that this step completed, in the order of the tables and then of the seats.

        Raises:
            InputError: An action or an extra does not fit. Nothing has changed.
            OutOfOrderError: There has been no `reset`.
        """
        if not hasattr(self, "turn"):
            raise OutOfOrderError("These tables have no hands yet. Call the collector's reset() first.")
        rows = np.flatnonzero(~self.turn.forced)
        deciders = rows, self.turn.seat[rows]
        checked = self.tables.game.actions.checked(actions, len(self.tables))
        parts = {"_observation": self.turn.observation, "_mask": self.turn.action_mask, "_action": checked}
        for name, part in self._with_room(parts | extras).items():
            self._kept[name][deciders] = part[rows]
        self.turn = turn = self.tables.step(checked)
        self._is_waiting[deciders], self._rewards[deciders] = True, 0
        self._rewards += turn.rewards
        has_ended = turn.terminated | turn.truncated
        is_due = (turn.seat[:, None] == np.arange(self._shape[1])) & ~turn.forced[:, None]
        rows, seats = np.nonzero(self._is_waiting & (has_ended[:, None] | is_due))
        return self._complete(rows, seats, has_ended)

    def _with_room(self, given: dict[str, Any]) -> dict[str, np.ndarray]:
        parts = {name: np.asarray(part) for name, part in given.items()}
        for name, part in parts.items():
            if part.shape[:1] != self._shape[:1]:
                raise InputError(
                    f"{name} must have a row for each of {self._shape[0]} tables, not {part.shape}."
                )
        if not self._is_waiting.any() and parts.keys() != self._kept.keys():
            self._kept = {
                name: np.zeros(self._shape + part.shape[1:], part.dtype) for name, part in parts.items()
            }
        shapes = {name: part.shape[1:] for name, part in parts.items() if name[0] != "_"}
        before = {name: part.shape[2:] for name, part in self._kept.items() if name[0] != "_"}
        if shapes != before:
            raise InputError(
                f"Give the same extras at every step. Their rows were {before}, and are now {shapes}."
            )
        return parts

    def _complete(self, rows: np.ndarray, seats: np.ndarray, has_ended: np.ndarray) -> Transitions:
        turn, ends = self.turn, np.flatnonzero(has_ended[rows])
        self._is_waiting[rows, seats] = False
        kept = {name: part[rows, seats] for name, part in self._kept.items()}
        observations, masks = turn.observation[rows], turn.action_mask[rows]
        if len(ends):
            last_seen = self.tables._simulator.finished_seen(rows[ends], seats[ends])
            observations[ends] = self.tables.game.encoder.observe(last_seen)
            masks[ends] = np.arange(masks.shape[1]) == 1
        decision = kept.pop("_observation"), kept.pop("_mask"), kept.pop("_action")
        outcome = self._rewards[rows, seats], observations, masks, turn.terminated[rows], turn.truncated[rows]
        return Transitions(rows, seats, *decision, *outcome, kept)
