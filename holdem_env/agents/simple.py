"""The baselines that never look at their cards."""

import numpy as np

from holdem_env.agents.base import Agent, check_views
from holdem_env.agents.menus import checked_menu, open_actions
from holdem_env.agents.turns import certainties
from holdem_env.core.moves import CALL, FOLD
from holdem_env.encoding.actions import Actions
from holdem_env.encoding.views import Views


def ignores_cards(agent: Agent) -> bool:
    """Whether an agent is one of these, and so gives the same answer whatever it holds."""
    return type(agent) in (Random, AlwaysCall, AlwaysFold, AllIn) and "policy" not in vars(agent)


def _surely(moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return moves[:, None], certainties(len(moves))


class Random(Agent):
    """Picks evenly among the legal actions of a menu.

    Args:
        actions: The menu, or "push-fold". With None, "exact" or "continuous" it is the default menu,
            of which a limit game leaves open just its own three actions.
    """

    def __init__(self, actions: Actions | str | None = None) -> None:
        menu = checked_menu(actions)
        self.actions = menu if menu.kind in ("menu", "push-fold") else Actions()

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        check_views(views)
        moves = self.actions.moves(views)
        legal = open_actions(moves)
        return moves, legal / legal.sum(axis=1, keepdims=True)


class AlwaysCall(Agent):
    """Checks or calls."""

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        check_views(views)
        return _surely(np.full(len(views), CALL))


class AlwaysFold(Agent):
    """Folds, or checks when that is free."""

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        check_views(views)
        return _surely(np.where(views.to_call > 0, FOLD, CALL))


class AllIn(Agent):
    """Goes all-in, or in a limit game raises. It calls where it may not raise."""

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        check_views(views)
        most = views.max_raise_to
        return _surely(np.where(most > 0, most, CALL))
