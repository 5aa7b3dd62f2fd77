"""Agents made from a function of observations and masks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from holdem_env.agents.base import Agent, check_views
from holdem_env.agents.menus import open_actions
from holdem_env.core.rules import Rules
from holdem_env.core.table import SHAPES
from holdem_env.encoding.actions import Actions, BetSizes, actions_for
from holdem_env.encoding.encoders import Encoder, encoder_for, get_encoder
from holdem_env.encoding.views import Views, seen_of
from holdem_env.support.errors import AgentError, InputError, quote

PolicyFunction = Callable[[np.ndarray, np.ndarray], Any]
_DEFAULT_MENU, _LIMIT_MENU = Actions(), Actions("menu", ())


class FunctionAgent(Agent):
    """Encodes views for a function, and turns its answer into moves. `from_function` makes one."""

    def __init__(
        self, function: PolicyFunction, observation: str | Encoder, actions: Actions, name: str | None
    ) -> None:
        self.function, self.encoder, self.actions = function, get_encoder(observation), actions
        self._default_name = getattr(function, "__name__", "function")
        self.name = str(name or self._default_name)

    @property
    def _follows_game(self) -> bool:
        """Whether it takes a limit game's three actions, since it has no sizes of its own."""
        return self.actions == _DEFAULT_MENU

    def check_rules(self, rules: Rules) -> None:
        sizes = None if self._follows_game or self.actions.kind != "menu" else self.actions.bet_sizes
        try:
            encoder_for(rules, self.encoder)
            actions_for(rules, self.actions.kind, sizes, self.actions.max_chips)
        except InputError as error:
            raise InputError(f"The agent {quote(self.name)} cannot play {rules.variant}. {error}") from None

    def _menu(self, views: Views) -> Actions:
        is_limit = (
            self._follows_game and len(views) and SHAPES["is_limit"][seen_of(views).tables["variant"]].all()
        )
        return _LIMIT_MENU if is_limit else self.actions

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray | None]:
        check_views(views)
        if not self.actions.is_discrete:
            return self.actions.continuous_moves(views, self._call(views, self.actions.masks(views))), None
        menu = self._menu(views)
        moves = menu.moves(views)
        probabilities = np.asarray(self._call(views, open_actions(moves).astype(np.int8)), np.float64)
        if probabilities.shape != moves.shape:
            raise AgentError(
                f"The agent {quote(self.name)} must give probabilities of shape {moves.shape}, "
                f"not {probabilities.shape}: one for each action of {menu}."
            )
        # Weight on a masked action stays there, as an illegal move, so that it is counted and not hidden.
        return moves, probabilities

    def _call(self, views: Views, masks: np.ndarray) -> Any:
        return self.function(self.encoder.encode(views), masks)


def from_function(
    function: PolicyFunction,
    *,
    observation: str | Encoder = "vector",
    actions: str = "menu",
    bet_sizes: BetSizes | None = None,
    max_chips: int = 1000,
    name: str | None = None,
) -> Agent:
    """An agent from `function(observations, masks) -> probabilities`, all batched.

    >>> from holdem_env import Hand
    >>> agent = from_function(lambda _, masks: masks / masks.sum(axis=1, keepdims=True), actions="push-fold")
    >>> agent.strategy(Hand())
    {'fold': 0.5, 'raise 1000': 0.5}

    Args:
        function: Gives a probability for each action. With `actions="continuous"` it gives the actions.
        observation: The encoding that the function expects, by name or as an encoder.
        actions: "menu", "exact", "continuous" or "push-fold".
        bet_sizes: The raises of a "menu", in pots. Without them, a limit game gives the function its own
            three actions, and no-limit the default menu.
        max_chips: The largest raise that "exact" actions can name.
        name: The agent's name in results. The default is the function's.

    Returns:
        An agent that keeps this encoding and these actions, and refuses a game in which they have no meaning.

    Raises:
        InputError: `function` cannot be called, or the encoding or the actions are unknown.
    """
    if not callable(function):
        raise InputError(f"from_function takes a function of (observations, masks), not {quote(function)}.")
    return FunctionAgent(function, observation, Actions(actions, bet_sizes, max_chips), name)
