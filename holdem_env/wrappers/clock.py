"""The move clock. A player out of time checks if that is free and folds otherwise; at a showdown, shows."""

import numbers
import threading
import time
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from holdem_env.agents.base import Agent, check_views
from holdem_env.agents.language.agent import unread_replies
from holdem_env.agents.loading import load
from holdem_env.agents.turns import ask, or_default, tell
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.rules import Rules
from holdem_env.encoding.views import Views
from holdem_env.support.errors import InputError, quote, real_number

Env = TypeVar("Env")
Clock = Callable[[], float]

SECONDS = 30.0
_GLANCE = 0.01  # Real seconds between looks at the clock, which need not keep real time.
_MOST_HUNG = 8  # Calls that an agent may leave running before it is no longer asked.


class _Timer:
    def __init__(self, seconds: float, clock: Clock) -> None:
        if not callable(clock):
            raise InputError(f"clock must be a function that gives the time in seconds, not {quote(clock)}.")
        self.seconds, self.clock = real_number("seconds", seconds, 1e-6), clock
        self._started = 0.0

    def start(self) -> None:
        now = self.clock()
        if not isinstance(now, float | numbers.Number):
            raise InputError(
                f"clock must give a number of seconds, as time.monotonic does, not {quote(now)}."
            )
        self._started = now

    def is_late(self) -> bool:
        return self.clock() - self._started > self.seconds

    def guard(self, agent: Agent) -> Agent:
        inner = agent.agent if isinstance(agent, _TimedOpponent) else agent  # A new clock replaces the old.
        return inner if isinstance(inner, TimedAgent) else _TimedOpponent(inner, self.seconds, self.clock)


class _Call(threading.Thread):
    """A call that is waited for only while there is time. Python cannot stop it, but exits without it."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        super().__init__(daemon=True)
        self._work = function, arguments
        self._result: Any = None
        self._fault: str | None = None

    def run(self) -> None:
        function, arguments = self._work
        try:
            self._result = function(*arguments)
        except BaseException as error:  # Even `sys.exit` must not end the game.
            self._fault = f"raised {type(error).__name__}: {str(error).rstrip('.')}"

    def outcome(self, seconds: float, clock: Clock) -> tuple[Any, str | None]:
        """The result and None, or None and what went wrong."""
        timer = _Timer(seconds, clock)
        timer.start()
        self.start()
        while self.is_alive() and not timer.is_late():
            self.join(min(_GLANCE, timer.seconds))
        if self.is_alive() or timer.is_late():
            return None, f"took more than {timer.seconds:g} seconds"
        return self._result, self._fault


def with_move_clock(env: Env, seconds: float = SECONDS, clock: Clock = time.monotonic) -> Env:
    """Puts `env` on the clock, and returns it. The time runs from when a turn is offered.

    A late `step`, or one with None, makes the default move and sets `info["timed_out"]`. The opponents of a
    single-seat environment are held to the same time, as by `TimedAgent`.

    Args:
        env: One of this package's environments, other than `Tables`.
        seconds: The time for one move.
        clock: Any function that gives the time in seconds.

    Returns:
        The same environment.

    Raises:
        InputError: The environment cannot take a clock, or the time is not positive.

    >>> import holdem_env
    >>> now = 0
    >>> env = with_move_clock(holdem_env.env(), clock=lambda: now)
    >>> env.reset(options={"button": 0})
    >>> now = 31
    >>> env.step(8)
    >>> str(env.hand.history[0]), env.infos["player_0"]["timed_out"]
    ('fold', True)
    """
    timer = _Timer(seconds, clock)
    inner: Any = getattr(env, "unwrapped", None)
    if not hasattr(inner, "set_timer"):
        raise InputError(
            f"{quote(env)} cannot take a move clock. It fits this package's PettingZoo, Gymnasium and "
            "Stable-Baselines3 environments. With Tables, put each agent in a TimedAgent."
        )
    inner.set_timer(timer)
    return env


def call_in_time(
    function: Callable[..., Any], *arguments: Any, seconds: float = SECONDS, clock: Clock = time.monotonic
) -> Any:
    """Calls an agent in a loop of your own, and gives up on it if it is late or raises an exception.

    Args:
        function: What to call.
        *arguments: Its arguments.
        seconds: The time for one move.
        clock: Any function that gives the time in seconds.

    Returns:
        Its result, or else None, with a warning.

    Raises:
        InputError: `function` cannot be called.
    """
    if not callable(function):
        raise InputError(f"call_in_time takes a function and then its arguments, not {quote(function)}.")
    result, fault = _Call(function, *arguments).outcome(seconds, clock)
    if fault:
        warnings.warn(f"{quote(getattr(function, '__name__', function))} {fault}.", stacklevel=2)
    return result


class TimedAgent(Agent):
    """Makes the default move for an agent that is late, raises an exception or chooses an illegal move.

    The time is for a whole batch. `faults` counts the turns affected, and the first is warned of. The
    agent's `end_hand` is held to the same time.

    Args:
        agent: Anything that `holdem_env.agents.load` takes.
        seconds: The time for one move.
        clock: Any function that gives the time in seconds.
    """

    def __init__(self, agent: Any, seconds: float = SECONDS, clock: Clock = time.monotonic) -> None:
        self.seconds, self.clock = _Timer(seconds, clock).seconds, clock
        self.agent = load(agent)
        self.name, self.stateful = self.agent.name, self.agent.stateful
        self.faults = 0
        self._hung: list[_Call] = []

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_hung": []}

    def check_rules(self, rules: Rules) -> None:
        self.agent.check_rules(rules)

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray | None]:
        check_views(views)
        answer, fault = self._in_time(ask, views)
        self._unread_replies = {} if fault else unread_replies(self.agent)
        if fault:
            self._count(len(views), fault)
            return or_default(views, np.full(len(views), NO_MOVE)), None
        illegal = ((answer.moves == NO_MOVE) & (answer.probabilities > 0)).any(axis=1)
        self._count(int(illegal.sum()), "gave weight to an illegal move")
        # A lone move may have been sampled by the agent, so its probability is not known to be 1.
        return or_default(views, answer.moves), answer.probabilities if answer.moves.shape[1] > 1 else None

    def end_hand(self, views: Views) -> None:
        if self._hears_ends() and (fault := self._in_time(tell, views)[1]):
            self._count(len(views), fault, "It misses the end of a hand")

    def _hears_ends(self) -> bool:
        return self.agent._hears_ends()

    def _in_time(self, call: Callable[..., Any], views: Views) -> tuple[Any, str | None]:
        """What `call(agent, views)` gives and None, or None and what went wrong."""
        self._hung = [hung for hung in self._hung if hung.is_alive()]
        # Two calls at once would spoil an agent's memory.
        if len(self._hung) >= (1 if self.stateful or self._hears_ends() else _MOST_HUNG):
            return None, "is still busy with an earlier turn"
        self._hung.append(_Call(call, self.agent, views))
        return self._hung[-1].outcome(self.seconds, self.clock)

    def _count(self, turns: int, fault: str, outcome: str = "It checks or folds instead") -> None:
        is_first = turns > 0 and self.faults == 0
        self.faults += turns
        if is_first:
            warnings.warn(
                f"The agent {quote(self.name)} {fault}. {outcome}. This is said once.",
                stacklevel=3,
            )


class _TimedOpponent(TimedAgent):
    """One that a table's clock made, and not the user."""
