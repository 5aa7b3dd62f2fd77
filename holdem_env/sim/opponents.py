"""The agents in the other seats of a single-seat environment."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from holdem_env.agents.base import Agent, describe_move, end_programs, innermost
from holdem_env.agents.learned import weigh_menu
from holdem_env.agents.loading import load_opponent
from holdem_env.agents.network import Network
from holdem_env.agents.turns import ask, check_answer, sample_column
from holdem_env.core.deck import RANDOM_PLAY, draw, table_stream
from holdem_env.core.moves import NO_MOVE
from holdem_env.encoding.view_kernels import actors_view
from holdem_env.sim.members import draw_members, populations_among
from holdem_env.sim.seating import NOBODY, Seating
from holdem_env.sim.simulator import Simulator
from holdem_env.sim.step import PLAY_MOVE, SEAT
from holdem_env.support.errors import AgentError, InputError, quote
from holdem_env.support.jit import bind, inline_kernel, kernel


class Opponents(Seating):
    """Who sits beside the learner, now and from each table's next episode."""

    def __init__(self, simulator: Simulator, learner: int, opponents: Any) -> None:
        super().__init__(simulator)
        self._seats = [seat for seat in range(simulator.game.num_players) if seat != learner]
        self._loaded: dict[int, Agent] = {}  # by number
        self._guard: Callable[[Agent], Agent] | None = None
        self._next_agents, self._next_ids = self.agents.copy(), self.table_ids.copy()
        self.choose(opponents)

    def choose(self, opponents: Any, tables: Any = None) -> None:
        size = self._simulator.size
        try:
            rows = self._simulator.rows[slice(None) if tables is None else tables].reshape(-1, 1)
        except IndexError as error:
            raise InputError(f"tables must pick among {size} tables: {error}.") from None
        sources = opponents if isinstance(opponents, list | tuple) else [opponents] * len(self._seats)
        if len(sources) != len(self._seats):
            raise InputError(
                f"opponents must be one agent, or a list with one for each of the {len(self._seats)} other "
                f"seats, not {len(sources)}: {quote(opponents)}."
            )
        labels = [source if isinstance(source, str) else id(source) for source in sources]
        loaded = {
            label: load_opponent(source, self._simulator.game)
            for label, source in dict(zip(labels, sources, strict=True)).items()
        }
        numbers = {label: self._number(agent) for label, agent in loaded.items()}
        minds = [id(innermost(loaded[label])) for label in labels]
        earlier_seats = np.array([minds[:index].count(mind) for index, mind in enumerate(minds)])
        self._next_agents[rows, self._seats] = [numbers[label] for label in labels]
        self._next_ids[rows, self._seats] = rows + size * earlier_seats
        # Self-play brings in agents without end, so those that sit nowhere are let go.
        in_use = np.union1d(self.agents, self._next_agents).tolist()
        self._loaded = {number: self._loaded[number] for number in in_use if number != NOBODY}
        self.populations = populations_among(self._loaded)
        self._has_newcomers = True
        self.tell_ends_to(self._loaded)
        self.unbind()

    def _number(self, agent: Agent) -> int:
        for number, known in self._loaded.items():
            if known is agent:
                return number
        number = max(self._loaded, default=-1) + 1
        self._loaded[number] = agent if self._guard is None else self._guard(agent)
        return number

    def guard_with(self, guard: Callable[[Agent], Agent]) -> None:
        """Puts `guard(agent)` in the place of each agent, also of those chosen later."""
        self._guard = guard
        self._loaded = {number: guard(agent) for number, agent in self._loaded.items()}
        self.tell_ends_to(self._loaded)
        self.unbind()

    def close(self) -> None:
        """Ends the outside programs among them."""
        end_programs(self._loaded.values())

    def take_seats(self, rows: np.ndarray) -> None:
        """Call as episodes start at `rows`."""
        if self._has_newcomers or self.populations:
            self.agents[rows], self.table_ids[rows] = self._next_agents[rows], self._next_ids[rows]
            self._has_newcomers = not np.array_equal(self.agents, self._next_agents)

    def draw_members(self, rows: np.ndarray) -> None:
        """Call after `take_seats`, once the first hands are dealt."""
        if self.populations:
            draw_members(self._simulator.records, rows, self, self.populations)

    def info(self) -> dict[str, np.ndarray]:
        """Where opponents are drawn, their names for `info`, by table and other seat."""
        if not self.populations:
            return {}
        agents, table_ids = self.agents[:, self._seats], self.table_ids[:, self._seats]
        names = np.empty(agents.shape, object)
        for number, agent in self._loaded.items():
            seats, population = agents == number, self.populations.get(number)
            names[seats] = population.names_at(table_ids[seats]) if population else agent.name
        return {"opponents": names}

    def move(self, number: int, rows: np.ndarray) -> None:
        simulator, agent = self._simulator, self._loaded[number]
        if (bound := self._bound.get(number)) is not None and "policy" not in vars(agent):
            look, answer, choose = bound
            look()
            answer()
            if (move := choose()) != NO_MOVE:
                simulator.step_first(PLAY_MOVE, move)
                return
        if isinstance(agent, Network) and self._play_network(agent, rows):
            return
        columns = np.empty(len(rows), np.int64)
        given, moves, probabilities = ask(agent, self.views(rows))
        _sample_columns(simulator.records, rows, probabilities, columns)
        moves = moves[simulator.rows[: len(rows)], columns]
        if not moves.all():
            first = np.flatnonzero(moves == NO_MOVE)[0]
            row, chosen = int(rows[first]), describe_move(given[first, columns[first]])
            raise AgentError(
                f"The opponent {quote(agent.name)} chose {chosen} at table {row}, where seat "
                f"{simulator.flags[row] & SEAT} may play: {', '.join(simulator.hand(row).legal_moves())}."
            )
        simulator.step(PLAY_MOVE, rows, moves)

    def _play_network(self, network: Network, rows: np.ndarray) -> bool:
        """Plays its turns without views, since its encoding shows no hidden card. False if it cannot."""
        simulator = self._simulator
        seen = simulator.seen(rows, simulator.flags[rows] & SEAT)
        if (logits := network._logits_at(seen)) is None:
            return False
        menus, moves = network.actions.moves(seen), np.empty(len(rows), np.int64)
        mucks, shares = bool(network.trained_for.get("mucks")), np.empty((1, menus.shape[1]))
        if is_sound := _draw_from_logits(simulator.records, rows, menus, logits, mucks, shares, moves):
            simulator.step(PLAY_MOVE, rows, moves)
        return is_sound

    @functools.cached_property
    def _bound(self) -> dict[int, tuple[Callable[[], Any], ...]]:
        """At a single table, the calls that take a built-in agent's turn."""
        tables = self._simulator.records
        bound: dict[int, tuple[Callable[[], Any], ...]] = {}
        for number, agent in self._loaded.items() if len(tables) == 1 else ():
            # A subclass with a policy of its own must be asked.
            owner = next(owner for owner in type(agent).__mro__ if {"policy", "_bind"} & vars(owner).keys())
            seen, hole, look = actors_view(tables)
            if "_bind" in vars(owner) and (policy := vars(owner)["_bind"](agent, seen, hole)):
                answer, given, shares = policy
                bound[number] = look, answer, bind(_choose, tables, seen.rows, given, shares, given.copy())
        return bound


@inline_kernel
def _uniform(tables: np.ndarray, row: int) -> float:
    """A number from [0, 1) for a turn, which depends only on the deal's key and the move's number."""
    table = tables[row]
    stream = table_stream(table, RANDOM_PLAY) + np.uint64(table.move_count) * np.uint64(0xA0761D6478BD642F)
    return draw(stream, 2**53)[1] / 2**53


@kernel
def _sample_columns(tables: np.ndarray, rows: np.ndarray, shares: np.ndarray, columns: np.ndarray) -> None:
    for i in range(len(rows)):
        columns[i] = sample_column(shares, i, _uniform(tables, rows[i]))


@kernel
def _draw_from_logits(
    tables: np.ndarray,
    rows: np.ndarray,
    menus: np.ndarray,
    logits: np.ndarray,
    mucks: bool,
    shares: np.ndarray,
    moves: np.ndarray,
) -> bool:
    """Fills `moves`, and returns whether all logits gave probabilities."""
    for i in range(len(rows)):
        weigh_menu(menus[i], logits[i], mucks, shares[0])
        if np.isnan(shares[0, 0]):
            return False
        moves[i] = menus[i, sample_column(shares, 0, _uniform(tables, rows[i]))]
    return True


@kernel
def _choose(
    tables: np.ndarray, rows: np.ndarray, given: np.ndarray, shares: np.ndarray, moves: np.ndarray
) -> int:
    """The first table's move, or `NO_MOVE` if the answer is at fault."""
    if check_answer(tables, rows, given, shares, moves) >= 0:
        return NO_MOVE
    return moves[0, sample_column(shares, 0, _uniform(tables, 0))]
