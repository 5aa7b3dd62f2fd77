"""PettingZoo's turn-based environment."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from holdem_env.core.hand import Hand
from holdem_env.core.versions import game_id
from holdem_env.encoding.encoders import get_encoder
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.envs.base import RENDER_METADATA, Environment, Rendering, Timer, one_action
from holdem_env.sim.game import Game
from holdem_env.sim.simulator import Simulator, describe_mask, not_started
from holdem_env.sim.step import (
    EPISODE_OVER,
    HAND_OVER,
    ILLEGAL,
    NO_TURN,
    PLAY_ACTION,
    PLAY_DEFAULT,
    RING_FULL,
    SEAT,
    TERMINATED,
    UNMOVED,
)
from holdem_env.support.errors import IllegalMoveError, OutOfOrderError, quote, unknown, whole_number

# What the next step is. A plain turn is one with nothing to do but make the move.
_PLAIN_TURN, _TURN, _FORCED, _LEAVING, _NO_EPISODE = range(5)


class HoldemAECEnv(Environment, AECEnv):
    """Texas Hold'em, or another `variant`, for 2 to 10 agents, "player_0" and up by seat.

    Actions: 0 folds, 1 checks or calls, 2 to 7 raise by the `bet_sizes`, and 8 is all-in. In a limit
    game there are three, of which 2 raises.

    Observation: a dict. "observation" is what the seat sees, by default the 320 floats of the "vector"
    encoding. "action_mask" is all 0 for a seat that is not due, and absent with `actions="continuous"`.
    `state()` is the "vector" observations of all seats, end to end.

    Reward: big blinds won, when the hand ends. It sums to zero.

    Episode: one hand. With `episode="match"` it terminates when one player has every chip, and is truncated
    after `max_hands`. All agents end together. Before that, each that never had a turn gets one step with
    `info["forced"]` set, whose action is ignored.

    Args:
        render_mode: "ansi", "rgb_array", "human" or None.
        render_seat: Whose cards `render` shows, with None for all.
        max_cycles: PettingZoo's limit on an episode, which here counts the hands of a match or a series.
        **settings: The settings that every environment takes.

    Raises:
        InputError: A setting is unknown or out of bounds.

    >>> table = env(num_players=3)
    >>> table.reset(seed=0, options={"button": 0, "moves": ["raise 60"]})
    >>> for agent in table.agent_iter():
    ...     observation, reward, terminated, truncated, info = table.last()
    ...     print(agent, reward, "forced" if info["forced"] else "done" if terminated else "due")
    ...     table.step(None if terminated or truncated else 0)
    player_1 0.0 due
    player_2 0.0 due
    player_0 0.0 forced
    player_0 1.5 done
    player_1 -0.5 done
    player_2 -1.0 done
    """

    metadata = RENDER_METADATA | {"name": game_id("no-limit"), "is_parallelizable": False}

    def __init__(
        self,
        *,
        render_mode: str | None = None,
        render_seat: int | None = None,
        max_cycles: int | None = None,
        **settings: Any,
    ) -> None:
        if max_cycles is not None:
            cycles = whole_number("max_cycles", max_cycles, 1)
            if settings.get("episode") in ("match", "series"):
                hands = settings.get("max_hands")
                settings["max_hands"] = min(
                    cycles, whole_number("max_hands", cycles if hands is None else hands, 1)
                )
        self.game = game = Game(("render_mode", "render_seat", "max_cycles"), **settings)
        self.metadata = self.metadata | {"name": game_id(game.rules.variant)}
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(game.num_players)]
        self.agents: list[str] = []
        self.infos: dict[str, dict[str, Any]] = {}
        self.action_spaces = {agent: game.actions.space() for agent in self.possible_agents}
        self.observation_spaces = {agent: _observation_space(game) for agent in self.possible_agents}
        self._state_encoder = get_encoder("vector")
        highs = np.tile(self._state_encoder.space.high, game.num_players)
        self.state_space = spaces.Box(np.zeros_like(highs), highs, dtype=np.float32)

        self._simulator = Simulator(game, 1, EPISODE_OVER)
        self._rendering = Rendering(render_mode, render_seat, game.num_players)
        self._timer: Timer | None = None
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._zeros = dict.fromkeys(self.possible_agents, 0.0)
        self._zeros_of_last = [
            dict.fromkeys(self.possible_agents[first:], 0.0) for first in range(game.num_players, 0, -1)
        ]
        self._falses = dict.fromkeys(self.possible_agents, False)
        self._trues = dict.fromkeys(self.possible_agents, True)
        self._marks = {"forced": False, "illegal": False}
        self._no_mask = np.zeros(game.actions.count, np.int8)
        self._count = game.actions.count
        self._is_discrete, self._has_many_hands = game.actions.is_discrete, game.episode != "hand"
        self._is_plain = self._is_discrete and not self._has_many_hands and render_mode != "human"
        self._next = _NO_EPISODE
        self._is_owing = False  # Rewards are yet to be paid.
        self._ending = 0  # The flags of an episode's last hand, less the forced steps that have been taken.
        self._connect()

    def _connect(self) -> None:
        # A step takes a few microseconds, of which each look-up that this saves is a hundredth.
        self._step = self._simulator.step_one
        self._encode, self._observation, self._mask = self._simulator.first_table

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(("_step", "_encode", "_observation", "_mask"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._connect()

    def observation_space(self, agent: str) -> spaces.Space:
        """The observations of one agent.

        Args:
            agent: A name such as "player_0".

        Returns:
            A dict of "observation" and, with discrete actions, "action_mask".

        Raises:
            InputError: There is no such agent.
        """
        return self.observation_spaces[self.possible_agents[self._seat_of(agent)]]

    def action_space(self, agent: str) -> spaces.Space:
        """The actions of one agent.

        Args:
            agent: A name such as "player_0".

        Returns:
            Its own space, with a random stream of its own.

        Raises:
            InputError: There is no such agent.
        """
        return self.action_spaces[self.possible_agents[self._seat_of(agent)]]

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise unknown("agent", agent, self.possible_agents)
        return self._seats[agent]

    @property
    def hand(self) -> Hand:
        """The hand in play, with every card. It follows the table; to try moves, take its `copy()`."""
        self._next = max(self._next, _TURN)
        return self._simulator.lend()

    def set_timer(self, timer: Timer) -> None:
        """Internal. `with_move_clock` calls it.

        Args:
            timer: The clock.
        """
        self._timer, self._is_plain, self._next = timer, False, max(self._next, _TURN)
        self._marks["timed_out"] = False
        self.infos = {agent: self._marks | info for agent, info in self.infos.items()}
        timer.start()

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts an episode.

        Args:
            seed: Starts the series of deals anew. Without one, the deals go on from the last.
            options: A spot to start from, with any of `button`, `stacks`, `hole`, `board` and `moves`.

        Raises:
            InputError: The seed or an option is wrong. Nothing has changed.
        """
        simulator = self._simulator
        is_first = not simulator.is_dealt
        flags = self._step(simulator.prepare(seed, options, simulator.rows), 0)
        if is_first:  # An encoder that does not fit its space fails here, and not in mid-game.
            simulator.is_dealt = False
            self._encode[0]()
            simulator.is_dealt = True
        self.agents = agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = self._zeros.copy(), self._zeros.copy()
        self.terminations, self.truncations = self._falses.copy(), self._falses.copy()
        self.infos, self._is_owing = {}, False
        for agent in agents:
            self.infos[agent] = self._marks.copy()
        if flags <= SEAT and self._is_plain:
            self.agent_selection, self._next = agents[flags], _PLAIN_TURN
        else:
            self._share_episode_info()
            self._follow(flags)
            self._offer()

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        """Goes through the turns of an episode.

        Args:
            max_iter: The most turns to give.

        Returns:
            The agent that is selected, until all have left.

        Raises:
            OutOfOrderError: No episode is in play.
        """
        if not self._simulator.is_dealt:
            raise not_started()
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """What an agent sees now.

        Args:
            agent: A name such as "player_0".

        Returns:
            New arrays under "observation" and "action_mask". The mask is all 0 unless the agent is due.

        Raises:
            InputError: There is no such agent.
            OutOfOrderError: No episode is in play.
        """
        seat = self._seats.get(agent)
        if seat is None or not self._simulator.is_dealt:
            self._seat_of(agent)
            raise not_started()
        self._encode[seat]()
        if not self._is_discrete:
            return {"observation": self._observation.copy()}
        mask = self._mask if self._next <= _FORCED and agent == self.agent_selection else self._no_mask
        return {"observation": self._observation.copy(), "action_mask": mask.copy()}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """What the selected agent needs for its turn.

        Args:
            observe: Whether to work out its observation.

        Returns:
            Its observation, its reward since its last turn, whether it has terminated or been truncated,
            and its `info`.

        Raises:
            OutOfOrderError: No episode is in play.
        """
        if self._next == _NO_EPISODE:
            raise not_started()
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        """Takes the action of `agent_selection`, and selects the next agent.

        Args:
            action: One of the agent's space, or None once its episode is over.

        Raises:
            InputError: The action is outside the space, or is masked and `on_illegal` is "error".
            OutOfOrderError: No episode is in play, or the agent's is over and the action is not None.
        """
        if self._next == _PLAIN_TURN:
            if type(action) is not int or not 0 <= action < self._count:
                action = one_action(self.game.actions, action)
            flags = self._step(PLAY_ACTION, action)
            if flags <= SEAT:
                self.agent_selection = self.possible_agents[flags]
                return
            if flags & ILLEGAL:
                self._mark(flags, action, False)
            self._follow(flags)
            self._pay()
            if flags & ILLEGAL:
                self._simulator.warn_if_illegal(flags, "info['illegal']")
        elif self._next == _LEAVING:
            self._leave(action)
        elif self._next == _NO_EPISODE:
            raise not_started()
        else:
            self._take_turn(action)

    def _take_turn(self, action: Any) -> None:
        agent, simulator, timer = self.agent_selection, self._simulator, self._timer
        is_late = timer is not None and (action is None or timer.is_late())
        action = 0 if is_late else one_action(self.game.actions, action)
        if self._next == _FORCED:
            flags, is_late = 0, False
        elif is_late or self._is_discrete:
            flags = self._step(PLAY_DEFAULT if is_late else PLAY_ACTION, action)
        else:
            task, moves = simulator.choices_of([action])
            flags = self._step(task, moves.item())
        self._mark(flags, action, is_late)
        self.rewards = self._zeros.copy()
        self._cumulative_rewards[agent] = 0.0
        if self._next == _FORCED:
            self._ending ^= 1 << UNMOVED + self._seats[agent]
            self._wind_up()
        else:
            self._follow(flags)
        self._pay()
        self._offer()
        if flags & ILLEGAL:
            simulator.warn_if_illegal(flags, "info['illegal']")

    def _mark(self, flags: int, action: int, is_late: bool) -> None:
        """Says in `info` what became of an action."""
        agent = self.agent_selection
        if flags & ILLEGAL and self.game.on_illegal == "error":
            allowed = describe_mask(self._mask)
            raise IllegalMoveError(f"The action {action} is masked. {agent} may play: {allowed}.")
        info = self.infos[agent] = self.infos[agent] | self._marks
        info["illegal"] = flags & ILLEGAL != 0
        if is_late:
            info["timed_out"] = True

    def _follow(self, flags: int) -> None:
        """Selects who is next after a step, once any hands that give nobody a turn have been settled."""
        simulator, raised = self._simulator, flags
        self._next = _NO_EPISODE  # So it stays if a listener fails.
        if flags & RING_FULL or simulator.keeps_finished:
            simulator.see_to(flags, simulator.rows)
        while flags & NO_TURN:
            flags = simulator.step_first(PLAY_DEFAULT, 0)
            raised |= flags
        if raised & HAND_OVER:
            self._is_owing = True
            if self._has_many_hands:
                self._share_episode_info()
        if flags & EPISODE_OVER:
            self._ending = flags
            self._wind_up()
        else:
            self.agent_selection, self._next = self.possible_agents[flags & SEAT], _TURN

    def _wind_up(self) -> None:
        """Gives the next forced step, or else ends the episode."""
        if unmoved := self._ending >> UNMOVED:
            self.agent_selection = agent = self.possible_agents[(unmoved & -unmoved).bit_length() - 1]
            self.infos[agent] = self.infos[agent] | {"forced": True}
            self._next = _FORCED
            return
        if self._ending & TERMINATED:
            self.terminations = self._trues.copy()
        else:
            self.truncations = self._trues.copy()
        self.agent_selection, self._next = self.possible_agents[0], _LEAVING

    def _pay(self) -> None:
        # A reward must come after an agent's step, so it waits for the forced ones.
        if self._is_owing and self._next != _FORCED:
            rewards, totals, (owed,) = (
                self.rewards,
                self._cumulative_rewards,
                self._simulator.rewards.tolist(),
            )
            for agent, seat in self._seats.items():
                rewards[agent] = won = owed[seat]
                totals[agent] += won
            self._is_owing = False
            if self._has_many_hands:
                self._simulator.rewards.fill(0)

    def _offer(self) -> None:
        if self.render_mode == "human":
            self.render()
        if self._timer is not None:
            self._timer.start()

    def _leave(self, action: Any) -> None:
        """PettingZoo's `_was_dead_step`, for agents that all end together."""
        if action is not None:
            raise OutOfOrderError(
                f"Cannot take the action {quote(action)}: the episode is over. Step with None, or reset()."
            )
        agents = self.agents
        agent = agents.pop(0)
        del (
            self.terminations[agent],
            self.truncations[agent],
            self._cumulative_rewards[agent],
            self.infos[agent],
        )
        self.rewards = self._zeros_of_last[len(agents)].copy()
        if agents:
            self.agent_selection = agents[0]
        else:
            self._next = _NO_EPISODE

    def _share_episode_info(self) -> None:
        shared = self._simulator.first_episode_info()
        self.infos = {agent: info | shared for agent, info in self.infos.items()}

    def state(self) -> np.ndarray:
        """The whole table, for a critic.

        Returns:
            Every seat's "vector" observation, so every hole card and no card that is still to come.

        Raises:
            OutOfOrderError: There has been no `reset`.
        """
        if not self._simulator.is_dealt:
            raise not_started()
        seats = np.arange(self.game.num_players)
        return self._state_encoder.observe(TrustedSeen(self._simulator.records, 0 * seats, seats)).ravel()

    def render(self) -> Any:
        """Draws the table.

        Returns:
            Text or a picture, by `render_mode`, and None for a window.
        """
        return self._rendering.render(self._simulator.hand)

    def close(self) -> None:
        """Closes the window, if there is one."""
        self._rendering.close()


def _observation_space(game: Game) -> spaces.Dict:
    parts: dict[str, spaces.Space] = {"observation": copy.copy(game.encoder.space)}
    if game.actions.is_discrete:
        parts["action_mask"] = spaces.Box(0, 1, (game.actions.count,), np.int8)
    return spaces.Dict(parts)


env = HoldemAECEnv
