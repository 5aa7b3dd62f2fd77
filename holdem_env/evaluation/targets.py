"""What the exploiters that need no training ask of the game, and of the agent that they question."""

from typing import Any

import numpy as np

from holdem_env.agents.base import describe_move
from holdem_env.agents.turns import ask
from holdem_env.core.errors import AgentError, InputError, quote
from holdem_env.core.moves import NO_MOVE
from holdem_env.encoding.views import Views
from holdem_env.envs.game import Game
from holdem_env.evaluation.players import Player, load_agents


class Target(Player):
    """An agent whose answers can be taken as its whole strategy."""

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray | None]:
        moves, probabilities = self.agent.policy(views)
        if probabilities is None and not np.array_equal(np.array(moves), self.agent.policy(views)[0]):
            raise AgentError(
                f"The agent {quote(self.name)} draws its moves at random and gives no probabilities, so its "
                "range cannot be known. Return probabilities from its policy, or use the method 'learned'."
            )
        return moves, probabilities

    def answer(self, views: Views) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The moves as they would be made, their probabilities, and which stand in for illegal ones."""
        answer = ask(self, views)
        if self.game.actions.kind == "push-fold":
            self._check_push_fold(views, answer)
        replaced = (answer.moves == NO_MOVE) & (answer.probabilities > 0)
        if not replaced.any():
            return answer.moves, answer.probabilities, replaced
        if self.game.on_illegal == "error":
            row, column = np.argwhere(replaced)[0]
            raise AgentError(
                f"The agent {quote(self.name)} may choose {describe_move(answer.given[row, column])}, "
                f"which is not legal here:\n{views.text(row)}"
            )
        return self._made_legal(views, answer), answer.probabilities, replaced


def heads_up_game(method: str, settings: dict[str, Any], keywords: tuple[str, ...] = ()) -> Game:
    game = Game(keywords, **settings)
    if game.num_players != 2:
        raise InputError(
            f"The method {method!r} is for two players, not {game.num_players}. "
            "Leave out num_players, or use the method 'learned'."
        )
    if game.episode != "hand":
        raise InputError(f"The method {method!r} judges single hands. Leave out episode='match'.")
    return game


def load_target(source: Any, game: Game, method: str) -> Target:
    (agent,), (name,) = load_agents([source], game)
    if agent.stateful:
        raise InputError(
            f"The method {method!r} asks an agent about cards that it does not hold, but {quote(name)} has "
            "memory (stateful=True) and may be asked about real turns only. Use the method 'learned'."
        )
    return Target(agent, name, game)
