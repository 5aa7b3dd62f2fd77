"""A run's exact exploitability: the games in which it is measured, and the boards that it is measured on."""

from typing import Any

from holdem_env.agents.base import Agent
from holdem_env.encoding.alike import is_blind_to_suits
from holdem_env.evaluation import exact_exploitability
from holdem_env.learning.recipes import Recipe
from holdem_env.sim.game import Game
from holdem_env.support.errors import InputError

BOARDS_SEED = 0  # The same for all runs, so that their curves can be compared.
HELD_OUT = 200  # the first rivers of that seed


class Yardstick:
    """Measures the agents of a run, if `is_used`.

    Raises:
        InputError: The recipe insists on a measure that its game does not have.
    """

    def __init__(self, recipe: Recipe) -> None:
        self._table: dict[str, Any] = recipe.table()
        game = Game(**self._table)
        if game.subgame and game.subgame.board is None:
            self._table |= {"boards": recipe.eval_boards, "seed": BOARDS_SEED}
        if recipe.exploitability == "always" and not _has_measure(game):
            raise InputError(
                'exploitability = "always" needs two players with fixed stacks and no choice at the '
                'showdown, in kuhn, leduc, flop, push/fold or a subgame. Set it to "auto".'
            )
        is_wanted = recipe.exploitability == "always" or (recipe.exploitability == "auto" and _is_quick(game))
        self.is_used = is_wanted and _has_measure(game)

    def measure(self, agent: Agent) -> dict[str, float]:
        """The columns of a run's metrics, in bb/100. There are none unless `is_used`."""
        if not self.is_used:
            return {}
        result = exact_exploitability(agent, **self._table)
        return {"exploitability": result.bb_per_100, "exploitability_ci95": result.ci95}


def held_out_rivers(game: Game) -> list[str]:
    """In a river subgame on random boards, those that a learner which draws its own boards leaves out."""
    subgame = game.subgame
    is_random_river = subgame and subgame.street == "river" and subgame.board is None
    return subgame.sample_boards(HELD_OUT, BOARDS_SEED) if subgame and is_random_river else []


def _has_measure(game: Game) -> bool:
    is_small = game.rules.variant in ("kuhn", "leduc", "flop") or game.subgame is not None
    is_push_fold = game.rules.variant == "no-limit" and game.actions.kind == "push-fold"
    is_plain = game.num_players == 2 and not game.stack_range and game.rules.showdown != "choose"
    return is_plain and (is_small or is_push_fold)


def _is_quick(game: Game) -> bool:
    """Whether a measure takes seconds, and not minutes."""
    if game.subgame:
        is_last = game.subgame.street == game.rules.shape.streets[-1]
        return is_last and game.actions.kind != "exact" and game.actions.count <= 6
    return game.rules.variant != "flop" or is_blind_to_suits(game.encoder)
