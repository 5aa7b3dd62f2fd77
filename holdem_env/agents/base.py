"""What an agent is."""

import contextlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from holdem_env.agents.turns import ask, own_view
from holdem_env.core.hand import Hand
from holdem_env.core.moves import NO_MOVE, format_move
from holdem_env.core.rules import Rules
from holdem_env.core.table import VARIANT_NAMES
from holdem_env.encoding.views import Views, seen_of
from holdem_env.support.errors import AgentError, InputError, quote

# A call that answers one view as it then is, and the moves and probabilities that it overwrites.
# A built-in agent's `_bind(seen, hole)` gives one, which spares a single table most of the cost of a turn.
BoundPolicy = tuple[Callable[[], object], np.ndarray, np.ndarray]


def describe_move(given: int) -> str:
    """A move that an agent gave, as it appears in a message."""
    return "a masked action" if given == NO_MOVE else repr(format_move(int(given)))


def check_views(views: object) -> None:
    if not isinstance(views, Views):
        raise InputError(f"policy takes Views, not {quote(views)}. For a Hand, call strategy(hand).")


def check_variant(agent: "Agent", variant: str, views: Views) -> None:
    """Refuses views of any game but `variant`, for an agent that is asked with no game to check before."""
    played = seen_of(views).tables["variant"]
    if (others := played[played != VARIANT_NAMES.index(variant)]).size:
        agent.check_rules(Rules(variant=VARIANT_NAMES[others[0]]))


def wrong_variant(name: str, trained: str, asked: str) -> InputError:
    return InputError(
        f"The agent {quote(name)} was trained for the variant {trained}, and cannot play {asked}. Give the "
        f"game variant={trained!r}, or use a baseline or an agent that was trained for {asked}."
    )


class Agent:
    """Chooses moves for a batch of views. Subclass it, or give any object a `policy` method.

    An agent with memory sets `stateful = True`, and is then asked about real turns only. One that
    defines `end_hand` is also told how each of its hands ended.
    """

    stateful = False

    @property
    def name(self) -> str:
        """What results call the agent. The default is the name of its class."""
        return self.__dict__.get("name", type(self).__name__)

    @name.setter
    def name(self, name: str) -> None:
        self.__dict__["name"] = name

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray | None]:
        """Moves and their probabilities, both of shape (views, k).

        A move is an amount to raise to, or one of `FOLD`, `CALL`, `CHECK`, `ALL_IN`, `SHOW` and `MUCK`. One
        whose probability is 0 may be anything. At a showdown `FOLD` mucks, and any other move shows. An
        agent that does its own sampling returns one move for each view, and None.

        Args:
            views: The spots to answer.

        Returns:
            The moves and their probabilities.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method policy(views).")

    def end_hand(self, views: Views) -> None:
        """Hears how hands ended: each that it was dealt into, with or without a turn, before the next.

        By default it does nothing, and costs nothing. An evaluation takes an agent that defines it to have
        memory.

        Args:
            views: A view of a hand that is over for each seat that the agent filled, under the `table_id`
                of its turns. They hold the `payoffs` and the cards that were `shown`, and no mucked card.
        """

    def _hears_ends(self) -> bool:
        """Whether `end_hand` does anything. An agent that only passes it on asks the one inside."""
        return getattr(self.end_hand, "__func__", None) is not Agent.end_hand

    def check_rules(self, rules: Rules) -> None:
        """Refuses a game that the agent cannot play. It is called before the first hand is dealt.

        By default an agent plays every game.

        Args:
            rules: The table's settings.

        Raises:
            InputError: The agent is for another game.
        """

    def strategy(self, hand: Hand) -> dict[str, float]:
        """The probability of each move for the seat that is due.

        Args:
            hand: A hand that is not over.

        Returns:
            Each move that the agent may make, in words, with its probability.

        Raises:
            AgentError: The agent failed, or gave weight to an illegal move.
            OutOfOrderError: The hand is over.

        >>> from holdem_env.agents import load
        >>> load("all-in").strategy(Hand())
        {'raise 1000': 1.0}
        """
        return strategy_at(self, hand, own_view(hand))

    def __repr__(self) -> str:
        return f"<Agent {self.name!r}>"


def strategy_at(agent: Agent, hand: Hand, view: Views) -> dict[str, float]:
    """`Agent.strategy`, given the view of the seat that is due."""
    strategy: dict[str, float] = {}
    for given, move, probability in zip(*(part[0].tolist() for part in ask(agent, view)), strict=True):
        if probability > 0:
            if move == NO_MOVE:
                legal = ", ".join(hand.legal_moves())
                raise AgentError(f"{agent.name!r} chose {describe_move(given)}, which is not legal: {legal}.")
            strategy[format_move(move)] = strategy.get(format_move(move), 0) + probability
    return strategy


def innermost(agent: Any) -> Any:
    """Whoever holds the memory, inside any wrappers such as `TimedAgent`."""
    inner = getattr(agent, "agent", None) or getattr(agent, "player", None)
    return innermost(inner) if hasattr(inner, "policy") and inner is not agent else agent


def end_programs(agents: Iterable[Any]) -> None:
    """Call when a run is over. It ends the outside programs that any of its agents started."""
    with contextlib.ExitStack() as stack:
        for agent in map(innermost, agents):
            if hasattr(agent, "end_programs"):
                stack.callback(agent.end_programs)


class Borrowed(Agent):
    """Gives the rest of `Agent` to an object that has only `policy`."""

    def __init__(self, player: Any) -> None:
        self.player = player
        self.name = str(getattr(player, "name", type(player).__name__))
        self.stateful = bool(getattr(player, "stateful", False))

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray | None]:
        return self.player.policy(views)

    def end_hand(self, views: Views) -> None:
        if self._hears_ends():
            self.player.end_hand(views)

    def _hears_ends(self) -> bool:
        return callable(getattr(self.player, "end_hand", None))
