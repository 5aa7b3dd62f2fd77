"""The agents in the other seats of a single-seat environment."""

from collections.abc import Callable
from typing import Any

import numpy as np

from holdem_env.agents.base import Agent, describe_move
from holdem_env.agents.loading import load
from holdem_env.agents.turns import ask, sample_columns
from holdem_env.core.moves import NO_MOVE
from holdem_env.envs.batch import Batch
from holdem_env.envs.playing import draw_uniforms
from holdem_env.support.errors import AgentError, InputError, quote


class Opponents:
    """Who sits where, now and from each table's next episode. An agent is asked once for all its turns."""

    def __init__(self, batch: Batch, learner: int, opponents: Any) -> None:
        self._batch = batch
        self._seats = [seat for seat in range(batch.game.num_players) if seat != learner]
        self._agents: dict[int, Agent] = {}
        self._guard: Callable[[Agent], Agent] | None = None
        # Keys of `_agents`, by table and seat.
        self._seated = np.full((len(batch.records), batch.game.num_players), -1)
        self._next = self._seated.copy()
        self.choose(opponents)

    def choose(self, opponents: Any, tables: Any = None) -> None:
        try:
            rows = np.atleast_1d(np.arange(len(self._next))[slice(None) if tables is None else tables])
        except IndexError as error:
            raise InputError(f"tables must pick among {len(self._next)} tables: {error}.") from None
        sources = opponents if isinstance(opponents, list | tuple) else [opponents] * len(self._seats)
        if len(sources) != len(self._seats):
            raise InputError(
                f"opponents must be one agent, or a list with one for each of the {len(self._seats)} other "
                f"seats, not {len(sources)}: {quote(opponents)}."
            )
        labels = [source if isinstance(source, str) else id(source) for source in sources]
        loaded = {
            label: load(source, actions=self._batch.game.actions)
            for label, source in dict(zip(labels, sources, strict=True)).items()
        }
        keys = {label: self._key(agent) for label, agent in loaded.items()}
        self._next[rows.reshape(-1, 1), self._seats] = [keys[label] for label in labels]
        # Self-play brings in agents without end, so those that sit nowhere are let go.
        in_use = np.union1d(self._seated, self._next).tolist()
        self._agents = {key: self._agents[key] for key in in_use if key >= 0}

    def _key(self, agent: Agent) -> int:
        for key, known in self._agents.items():
            if known is agent:
                return key
        key = max(self._agents, default=-1) + 1
        self._agents[key] = agent if self._guard is None else self._guard(agent)
        return key

    def guard_with(self, guard: Callable[[Agent], Agent]) -> None:
        """Puts `guard(agent)` in the place of each agent, also of those chosen later."""
        self._guard = guard
        self._agents = {key: guard(agent) for key, agent in self._agents.items()}

    def take_seats(self, rows: np.ndarray) -> None:
        self._seated[rows] = self._next[rows]

    def play(self, rows: np.ndarray, seats: np.ndarray) -> None:
        """Makes a move for the opponent that is due at each of `rows`."""
        if len(self._agents) == 1:
            self._play(next(iter(self._agents.values())), rows, seats)
            return
        keys = self._seated[rows, seats]
        for key in np.unique(keys).tolist():
            self._play(self._agents[key], rows[keys == key], seats[keys == key])

    def _play(self, agent: Agent, rows: np.ndarray, seats: np.ndarray) -> None:
        answer = ask(agent, self._batch.views(rows, seats))
        uniforms = np.empty(len(rows))
        draw_uniforms(self._batch.records, rows, uniforms)
        picks = np.arange(len(rows)), sample_columns(answer.probabilities, uniforms)
        moves = answer.moves[picks]
        if not moves.all():
            first = np.flatnonzero(moves == NO_MOVE)[0]
            chosen = describe_move(answer.given[picks][first])
            raise AgentError(
                f"The opponent {quote(agent.name)} chose {chosen} at table {rows[first]}, where seat "
                f"{seats[first]} may play: {', '.join(self._batch.hand(int(rows[first])).legal_moves())}."
            )
        self._batch.play(rows, moves)
