"""What the agents that pick from a menu of actions share."""

import numpy as np

from holdem_env.core.moves import NO_MOVE
from holdem_env.core.rules import Rules
from holdem_env.encoding.actions import Actions, actions_for


def checked_menu(actions: Actions | str | None, variant: str = "no-limit") -> Actions:
    """`actions`, or the variant's actions of that kind, or for None its default menu."""
    if isinstance(actions, Actions):
        return actions
    rules = Rules(variant=variant)  # type: ignore[arg-type]
    return actions_for(rules, "menu" if actions is None else actions, None, rules.stacks[0])


def open_actions(moves: np.ndarray) -> np.ndarray:
    """The mask of a menu. Action 1 is open even at a forced step, where it makes no move."""
    legal = moves != NO_MOVE
    legal[:, 1] = True
    return legal


def menus_at(spots: np.ndarray, moves: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some rows of both. The masks lie action by action in memory, as `masked_softmax` reads them."""
    return moves.take(spots, axis=0), masks.T.take(spots, axis=1).T


def masked_softmax(logits: np.ndarray, masks: np.ndarray) -> np.ndarray:
    # Rows are short, and NumPy reduces far faster across them than along them.
    weights = np.ascontiguousarray(np.where(masks.T, logits.T, -np.inf))
    weights -= weights.max(axis=0)
    np.exp(weights, out=weights)
    return (weights / weights.sum(axis=0)).T
