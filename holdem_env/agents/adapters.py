"""Agents made from a function of observations, or from a Stable-Baselines3 model."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from holdem_env.agents.base import Agent, check_views
from holdem_env.core.moves import NO_MOVE
from holdem_env.encoding.actions import Actions, BetSizes
from holdem_env.encoding.encoders import Encoder, get_encoder
from holdem_env.encoding.views import Views
from holdem_env.support.errors import AgentError, InputError, quote

PolicyFunction = Callable[[np.ndarray, np.ndarray], Any]


class FunctionAgent(Agent):
    def __init__(
        self, function: PolicyFunction, observation: str | Encoder, actions: Actions, name: str
    ) -> None:
        self.function = function
        self.encoder = get_encoder(observation)
        self.actions = actions
        self.name = name

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray | None]:
        check_views(views)
        observations = self.encoder.encode(views)
        if not self.actions.is_discrete:
            chosen = self.function(observations, self.actions.masks(views))
            return self.actions.continuous_moves(views, chosen), None
        moves = self.actions.moves(views)
        legal = open_actions(moves)
        probabilities = np.asarray(self.function(observations, legal.astype(np.int8)), np.float64)
        if probabilities.shape != moves.shape:
            raise AgentError(
                f"The agent {quote(self.name)} must give probabilities of shape {moves.shape}, "
                f"not {probabilities.shape}."
            )
        # Weight on a masked action stays there, as an illegal move, so that it is counted and not hidden.
        return moves, probabilities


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

    With `actions="continuous"` the function returns the actions themselves. With `"exact"`, `max_chips` is
    the largest raise that it can name.

    >>> from holdem_env import Hand
    >>> agent = from_function(lambda _, masks: masks / masks.sum(axis=1, keepdims=True), actions="push-fold")
    >>> agent.strategy(Hand())
    {'fold': 0.5, 'raise 1000': 0.5}
    """
    if not callable(function):
        raise InputError(f"from_function takes a function of (observations, masks), not {quote(function)}.")
    name = name or getattr(function, "__name__", "function")
    return FunctionAgent(function, observation, Actions(actions, bet_sizes, max_chips), str(name))


def from_sb3(
    model: Any,
    *,
    observation: str | Encoder | None = None,
    actions: str | None = None,
    bet_sizes: BetSizes | None = None,
    name: str | None = None,
) -> Agent:
    """An agent that samples from a Stable-Baselines3 model as it is at each call.

    The encoding and actions are those of the model's environment. Name them if it has none and they are not
    the defaults. Its `VecNormalize`, if it has one, scales the observations. An on-policy model without masks
    is renormalised over the legal actions.
    """
    if not all(hasattr(model, part) for part in ("policy", "predict", "observation_space", "action_space")):
        raise InputError(f"from_sb3 takes a Stable-Baselines3 model, not {quote(model)}.")
    space = model.action_space
    game = _game_of(model.get_env())
    encoder = get_encoder(observation or (game.encoder if game else "vector"))
    if game and actions is None and bet_sizes is None:
        menu = game.actions
    elif isinstance(space, spaces.Discrete):
        kind = actions or ("push-fold" if space.n == 2 else "menu")
        menu = Actions(kind, bet_sizes, max_chips=max(int(space.n) - 3, 1))
    else:
        menu = Actions(actions or "continuous", bet_sizes)
    if model.observation_space.shape != encoder.space.shape or space != menu.space():
        raise InputError(
            f"The model observes {model.observation_space.shape} and acts in {space}, but {encoder.name!r} "
            f"is {encoder.space.shape} and {menu} is {menu.space()}. Give from_sb3 the observation, actions "
            "and bet_sizes that it was trained with."
        )
    function = functools.partial(_ask_sb3, model.policy, model.get_vec_normalize_env())
    return FunctionAgent(function, encoder, menu, name or type(model).__name__)


def _game_of(venv: Any) -> Any:
    """The settings of a model's environment, which may lie within wrappers and workers, or else None."""
    if venv is None or getattr(venv.unwrapped, "closed", False) or not venv.has_attr("game"):
        return None
    game = venv.get_attr("game", [0])[0]
    return game if isinstance(getattr(game, "actions", None), Actions) else None


def _ask_sb3(policy: Any, normalizer: Any, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    if normalizer is not None:
        observations = normalizer.normalize_obs(observations)
    if not isinstance(policy.action_space, spaces.Discrete):
        return policy.predict(observations, deterministic=True)[0]
    tensor = policy.obs_to_tensor(observations)[0]
    if hasattr(policy, "q_net"):  # A value learner plays its best legal action.
        values = np.where(masks, policy.q_net(tensor).detach().cpu().numpy(), -np.inf)
        return np.eye(masks.shape[1])[values.argmax(axis=1)]
    return masked_softmax(policy.get_distribution(tensor).distribution.logits.detach().cpu().numpy(), masks)


def checked_menu(actions: Actions | None) -> Actions:
    """`actions`, or for None the default menu."""
    if actions is None:
        return Actions()
    if not isinstance(actions, Actions):
        raise InputError(
            f"actions must be an Actions, such as holdem_env.encoding.Actions('menu'), not {quote(actions)}."
        )
    return actions


def open_actions(moves: np.ndarray) -> np.ndarray:
    """The mask of a menu. Action 1 is open even at a forced step, where it makes no move."""
    legal = moves != NO_MOVE
    legal[:, 1] = True
    return legal


def masked_softmax(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    # Rows are short, and NumPy reduces far faster across them than along them.
    weights = np.where(masks.T, logits.T, -np.inf).copy(order="C")
    weights -= weights.max(axis=0)
    np.exp(weights, out=weights)
    return (weights / weights.sum(axis=0)).T
