"""PettingZoo's simultaneous interface to a game of turns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from holdem_env.core.hand import Hand
from holdem_env.envs.aec import HoldemAECEnv
from holdem_env.envs.base import RENDER_METADATA, Environment, Timer, one_action
from holdem_env.sim.simulator import not_started
from holdem_env.support.errors import InputError, quote, unknown

ByAgent = dict[str, Any]


class HoldemParallelEnv(Environment, ParallelEnv):
    """`holdem_env.env` as a Parallel environment, with the same spaces, rewards, episodes and arguments.

    Every agent observes at every step, and one is due: `info["due"]` says which. The others have masks that
    are all 0. Their actions are ignored, and may be None or left out.

    Args:
        **settings: The arguments of `holdem_env.env`.

    Raises:
        InputError: A setting is unknown or out of bounds.

    >>> table = parallel_env()
    >>> observations, infos = table.reset(seed=0, options={"button": 0})
    >>> infos["player_0"]["due"], infos["player_1"]["due"]
    (True, False)
    >>> _ = table.step({"player_0": 2})
    >>> observations, rewards, terminations, truncations, infos = table.step({"player_1": 0})
    >>> rewards
    {'player_0': 1.0, 'player_1': -1.0}
    """

    metadata = RENDER_METADATA | {"name": HoldemAECEnv.metadata["name"]}

    def __init__(self, **settings: Any) -> None:
        self._turns = turns = HoldemAECEnv(**settings)
        self._simulator = turns._simulator
        self.game, self.render_mode, self.state_space = turns.game, turns.render_mode, turns.state_space
        self.observation_spaces, self.action_spaces = turns.observation_spaces, turns.action_spaces
        self.possible_agents = turns.possible_agents.copy()
        self.metadata = self.metadata | {"name": turns.metadata["name"]}
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> spaces.Space:
        """The observations of one agent.

        Args:
            agent: A name such as "player_0".

        Returns:
            A dict of "observation" and, with discrete actions, "action_mask".

        Raises:
            InputError: There is no such agent.
        """
        return self._turns.observation_space(agent)

    def action_space(self, agent: str) -> spaces.Space:
        """The actions of one agent.

        Args:
            agent: A name such as "player_0".

        Returns:
            Its own space, with a random stream of its own.

        Raises:
            InputError: There is no such agent.
        """
        return self._turns.action_space(agent)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Starts an episode.

        Args:
            seed: Starts the series of deals anew. Without one, the deals go on from the last.
            options: A spot to start from, with any of `button`, `stacks`, `hole`, `board` and `moves`.

        Returns:
            The observations and the infos, by agent.

        Raises:
            InputError: The seed or an option is wrong. Nothing has changed.
        """
        self._turns.reset(seed, options)
        self.agents = self.possible_agents.copy()
        return self._observations(), self._infos(None)

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Takes the action of the agent that is due.

        Args:
            actions: Actions by agent. Only that agent's is needed.

        Returns:
            The observations, rewards, terminations, truncations and infos, by agent.

        Raises:
            InputError: The action is missing or outside the space, or is masked and `on_illegal` is
                "error".
            OutOfOrderError: No episode is in play.
        """
        if not self.agents:
            raise not_started()
        turns, due = self._turns, self._turns.agent_selection
        if not isinstance(actions, Mapping) or due not in actions:
            raise InputError(f"actions must be a dict with one for {due}, who is due, not {quote(actions)}.")
        for agent, action in actions.items():
            if agent not in self.action_spaces:
                raise unknown("agent", agent, self.possible_agents)
            if agent != due and action is not None:
                one_action(self.game.actions, action)
        with self._simulator.undone_on_error(turns):
            turns.step(actions[due])
            observations = self._observations()
        if turns.terminations[due] or turns.truncations[due]:
            self.agents = []
        ends = dict(turns.terminations), dict(turns.truncations)
        return observations, dict(turns.rewards), *ends, self._infos(due)

    def _observations(self) -> ByAgent:
        return {agent: self._turns.observe(agent) for agent in self.possible_agents}

    def _infos(self, mover: str | None) -> ByAgent:
        due = self._turns.agent_selection if self.agents else None
        infos = {agent: info | {"due": agent == due} for agent, info in self._turns.infos.items()}
        for agent, info in infos.items():
            # An agent's flags stay up until its next turn, and here they belong to one step.
            for flag in ("illegal", "timed_out"):
                if agent != mover and flag in info:
                    info[flag] = False
        return infos

    @property
    def hand(self) -> Hand:
        """The hand in play, with every card. It follows the table; to try moves, take its `copy()`."""
        return self._turns.hand

    def set_timer(self, timer: Timer) -> None:
        """Internal. `with_move_clock` calls it.

        Args:
            timer: The clock.
        """
        self._turns.set_timer(timer)

    def state(self) -> np.ndarray:
        """The whole table, for a critic.

        Returns:
            Every seat's "vector" observation, so every hole card and no card that is still to come.
        """
        return self._turns.state()

    def render(self) -> Any:
        """Draws the table.

        Returns:
            Text or a picture, by `render_mode`, and None for a window.
        """
        return self._turns.render()

    def close(self) -> None:
        """Closes the window, if there is one."""
        self._turns.close()


parallel_env = HoldemParallelEnv
