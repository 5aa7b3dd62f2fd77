"""What the environments share in which a learner holds one seat against agents."""

import functools
from typing import Any

import gymnasium

from holdem_env.envs.base import Environment, Rendering, Timer
from holdem_env.sim.game import Game
from holdem_env.sim.opponents import Opponents
from holdem_env.sim.simulator import MAX_TABLES, Simulator, not_started
from holdem_env.sim.step import EPISODE_OVER
from holdem_env.support.errors import OutOfOrderError, whole_number

LEARNER = "learner"  # As `render_seat`: the learner's seat, whichever that is.
_KEYWORDS = ("opponents", "seat", "render_mode", "render_seat")


class SingleSeat(Environment):
    """Runs each table to the learner's next turn. A table whose episode has ended waits."""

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
        self.game = game = Game((*_KEYWORDS, *keywords), **settings)
        self.seat = whole_number("seat", seat, 0, game.num_players - 1)
        self.render_mode = render_mode
        self._simulator = Simulator(
            game, whole_number("num_envs", size, 1, MAX_TABLES), EPISODE_OVER, self.seat
        )
        self._opponents = Opponents(self._simulator, self.seat, opponents)
        self._rendering = Rendering(
            render_mode, self.seat if render_seat == LEARNER else render_seat, game.num_players
        )
        self._timer: Timer | None = None
        self._is_ready = False  # If an opponent or a listener fails, the tables are left between turns.

    def set_opponents(self, opponents: Any, tables: Any = None) -> None:
        """Seats other opponents, from each table's next episode on.

        Args:
            opponents: One agent or population, or one for each other seat in order.
            tables: Picks some of the tables, as an index into an array does, so that a pool can be mixed.

        Raises:
            InputError: An agent cannot be loaded, or the agents or tables do not fit.
        """
        self._opponents.choose(opponents, tables)

    def set_timer(self, timer: Timer) -> None:
        """Internal. `with_move_clock` calls it.

        Args:
            timer: The clock.
        """
        self._timer = timer
        self._opponents.guard_with(timer.guard)
        timer.start()

    def _play_on(self) -> None:
        self._opponents.play(self._opponents.move)
        self._is_ready = True
        if self._timer is not None:
            self._timer.start()

    def _is_late(self, actions: Any) -> bool:
        return self._timer is not None and (actions is None or self._timer.is_late())

    def _check_ready(self) -> None:
        if not self._is_ready:
            if self._simulator.is_dealt:
                raise OutOfOrderError("An error cut the last call short. Call reset() to go on.")
            raise not_started()

    def _frames(self) -> list[Any]:
        """A frame for each table. A window shows the first table only."""
        count = 1 if self.render_mode in (None, "human") else self._simulator.size
        return [self._rendering.render(functools.partial(self._simulator.hand, row)) for row in range(count)]

    def _show(self) -> None:
        if self.render_mode == "human":
            self._frames()


def first_seed(env: gymnasium.Env | gymnasium.vector.VectorEnv) -> int:
    """The seed of an environment's first episode if `reset` got none, which `np_random_seed` then replays."""
    # It is -1 if the user has set `np_random`.
    return env.np_random_seed if env.np_random_seed >= 0 else int(env.np_random.integers(2**63))  # type: ignore[operator, return-value]
