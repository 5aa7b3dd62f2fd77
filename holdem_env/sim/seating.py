"""The one loop that seats agents, for the environments, the arena and the learners."""

import functools
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from holdem_env.agents.base import Agent
from holdem_env.agents.turns import tell
from holdem_env.core.table import OUT
from holdem_env.encoding.views import Views, seen_of
from holdem_env.sim.simulator import Simulator
from holdem_env.sim.step import NO_TURN, PLAY_DEFAULT, SEAT
from holdem_env.support.binding import Bound
from holdem_env.support.jit import bind, kernel

# Beside the agents, which are numbered from 0. The dealer settles hands that gave nobody a turn.
DEALER, NOBODY = -1, 2**62


class Seating(Bound):
    """Who sits where. In each round of turns, an agent is asked once for all the tables where it is due.

    `agents[row, seat]` is an agent's number, or `NOBODY` for a seat that the caller plays.
    `table_ids[row, seat]` is the `table_id` of that seat's views. It differs between an agent's seats.
    """

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self.agents = np.full(simulator.rewards.shape, NOBODY)
        self.table_ids = np.zeros_like(self.agents)
        self._due, self._picked = np.zeros(simulator.size, np.int64), np.zeros(simulator.size, np.int64)
        self._hearers: dict[int, Agent] = {}

    def tell_ends_to(self, agents: Mapping[int, Agent]) -> None:
        """From now on, a step that ends hands tells those of `agents`, by number, that have `end_hand`."""
        self._hearers = {number: agent for number, agent in agents.items() if agent._hears_ends()}
        self._simulator.after_hands = self._tell_ends if self._hearers else None
        if self._hearers:
            self._simulator.keep_finished()

    def _tell_ends(self, ended: np.ndarray) -> None:
        was_dealt_in = self._simulator.finished["status"][ended, : self.agents.shape[1]] != OUT
        for number, agent in self._hearers.items():
            index, seats = np.nonzero(was_dealt_in & (self.agents[ended] == number))
            if len(seats):
                rows = ended[index]
                tell(agent, self._with_ids(self._simulator.finished_views(rows, seats.copy()), rows))

    @functools.cached_property
    def _kernels(self) -> tuple[Callable[[], int], Callable[[int], tuple[int, int]]]:
        simulator = self._simulator
        arrays = simulator.flags, self.agents, self._due
        begin = bind(_begin_round, *arrays, simulator.stops_at)
        return begin, bind(_pick, self._due, self._picked, integers=1)

    def round(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each agent that is due, in order, with its rows. The next overwrites those."""
        begin, pick = self._kernels
        agent = begin()
        while agent != NOBODY:
            count, following = pick(agent)
            yield agent, self._picked[:count]
            agent = following

    def views(self, rows: np.ndarray) -> Views:
        """What the seats that are due see."""
        return self._with_ids(self._simulator.views(rows), rows)

    def _with_ids(self, views: Views, rows: np.ndarray) -> Views:
        tables, _, seats = seen_of(views)
        tables["table_id"] = self.table_ids[rows, seats]
        return views

    def play(self, move: Callable[[int, np.ndarray], object], in_step: bool = True) -> None:
        """Plays rounds until no agent is due at any table. `move(agent, rows)` steps its rows.

        Without `in_step`, an agent waits until none before it is due. It is then asked less often, about
        more tables.
        """
        is_going = True
        while is_going:
            is_going = False
            for agent, rows in self.round():
                is_going = True
                if agent == DEALER:
                    self._simulator.step(PLAY_DEFAULT, rows)
                else:
                    move(agent, rows)
                if not in_step:
                    break


@kernel
def _begin_round(flags: np.ndarray, agents: np.ndarray, due: np.ndarray, stops_at: int) -> int:
    """Fills `due` with an agent for each table, and returns the first of them."""
    first = NOBODY
    for row in range(len(flags)):
        seat = flags[row] & SEAT
        due[row] = NOBODY if flags[row] & stops_at else DEALER if flags[row] & NO_TURN else agents[row, seat]
        first = min(first, due[row])
    return first


@kernel
def _pick(due: np.ndarray, picked: np.ndarray, agent: int) -> tuple[int, int]:
    """Lists the rows where `agent` is due. Returns their count, and the next agent."""
    count, following = 0, NOBODY
    for row in range(len(due)):
        picked[count] = row
        count += due[row] == agent
        following = min(following, due[row] if due[row] > agent else NOBODY)
    return count, following
