"""PettingZoo's turn-based environment."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from holdem_env.core.hand import Hand
from holdem_env.encoding.encoders import get_encoder
from holdem_env.envs.hooks import (
    RENDER_METADATA,
    LiveHand,
    Screen,
    Timer,
    not_started,
    one_action,
)
from holdem_env.envs.logs import Listener, RewardRule
from holdem_env.envs.notes import clear_notes, read_notes
from holdem_env.envs.one_table import OneTable
from holdem_env.envs.playing import (
    ACTION,
    DEFAULT_MOVE,
    HAND_OVER,
    ILLEGAL,
    MOVE,
    NEW_EPISODE,
    NEXT_HAND,
    NOTHING,
    REFUSED,
    RING_FULL,
    SEAT,
    TERMINATED,
    TRUNCATED,
    UNMOVED,
)
from holdem_env.envs.spots import start_episodes
from holdem_env.envs.tables import describe_mask, warn_of_illegal_action
from holdem_env.envs.undo import Undo, undone_on_error
from holdem_env.sim.game import Game
from holdem_env.support.errors import IllegalMoveError, OutOfOrderError, quote, unknown, whole_number

# What the next step is. A plain turn is one with nothing to do but make the move.
_PLAIN_TURN, _TURN, _FORCED, _LEAVING, _NO_EPISODE = range(5)


class HoldemAECEnv(AECEnv):
    """No-limit Texas Hold'em for 2 to 10 agents, "player_0" and up by seat.

    Actions: 0 folds, 1 checks or calls, 2 to 7 raise by the `bet_sizes`, and 8 is all-in.

    Observation: a dict. "observation" is what the seat sees, by default the 320 floats of the "vector"
    encoding. "action_mask" is all 0 for a seat that is not due, and absent with `actions="continuous"`.
    `state()` is the "vector" observations of all seats, end to end.

    Reward: big blinds won, when the hand ends. It sums to zero.

    Episode: one hand. With `episode="match"` it terminates when one player has every chip, and is truncated
    after `max_hands`. All agents end together. Before that, each that never had a turn gets one step with
    `info["forced"]` set, whose action is ignored.

    Arguments: the settings of `Rules`, and `episode`, `max_hands`, `stack_range`, `actions`, `bet_sizes`,
    `observation` and `on_illegal`. `render_seat` is whose cards `render` shows, with None for all.
    PettingZoo's `max_cycles` counts the hands of a match. The options of `reset` choose a spot: `button`,
    `stacks`, `hole`, `board` and `moves`.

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

    metadata = RENDER_METADATA | {"name": "holdem_no_limit_v0", "is_parallelizable": False}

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
            if settings.get("episode") == "match":
                hands = settings.get("max_hands")
                settings["max_hands"] = min(
                    cycles, whole_number("max_hands", cycles if hands is None else hands, 1)
                )
        self.game = game = Game(("render_mode", "render_seat", "max_cycles"), **settings)
        self.render_mode = render_mode
        self.reward_rule: RewardRule | None = None  # Set by `wrappers.rewards`.
        self.possible_agents = [f"player_{seat}" for seat in range(game.num_players)]
        self.agents: list[str] = []
        self.infos: dict[str, dict[str, Any]] = {}
        self.action_spaces = {agent: game.actions.space() for agent in self.possible_agents}
        self.observation_spaces = {agent: _observation_space(game) for agent in self.possible_agents}
        self._state_encoder = get_encoder("vector")
        highs = np.tile(self._state_encoder.space.high, game.num_players)
        self.state_space = spaces.Box(np.zeros_like(highs), highs, dtype=np.float32)

        self._table = OneTable(game)
        self._screen = Screen(render_mode, render_seat, game.num_players)
        self._live = LiveHand()
        self._timer: Timer | None = None
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._zeros = dict.fromkeys(self.possible_agents, 0.0)
        self._zeros_of_last = [
            dict.fromkeys(self.possible_agents[first:], 0.0) for first in range(game.num_players, 0, -1)
        ]
        self._falses = dict.fromkeys(self.possible_agents, False)
        self._trues = dict.fromkeys(self.possible_agents, True)
        self._flags = {"forced": False, "illegal": False}
        self._no_mask = np.zeros(game.actions.count, np.int8)
        self._count = game.actions.count
        self._is_discrete, self._is_match = game.actions.is_discrete, game.episode == "match"
        self._is_plain = self._is_discrete and not self._is_match and render_mode != "human"
        self._next = _NO_EPISODE
        self._owed: list[float] | None = None  # Rewards by seat that are yet to be paid.
        self._ending = 0  # The news of an episode's last hand, less the forced steps that have been taken.
        self._is_dealt = self._warned = False

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[self.possible_agents[self._seat_of(agent)]]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[self.possible_agents[self._seat_of(agent)]]

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise unknown("agent", agent, self.possible_agents)
        return self._seats[agent]

    @property
    def hand(self) -> Hand:
        """The hand in play, with every card. It follows the table; to try moves, take its `copy()`."""
        self._next = max(self._next, _TURN)
        return self._live.lend(self._table.hand())

    def on_hand_over(self, listener: Listener) -> None:
        """Calls `listener(hand)` with each hand that ends from now on."""
        self._table.batch.logs.listeners.append(listener)

    def set_timer(self, timer: Timer) -> None:
        """Called by `wrappers.clock`."""
        self._timer, self._is_plain, self._next = timer, False, max(self._next, _TURN)
        self._flags["timed_out"] = False
        self.infos = {agent: self._flags | info for agent, info in self.infos.items()}
        timer.start()

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        table, task = self._table, NEW_EPISODE
        if seed is not None or options is not None or not self._is_dealt:
            start_episodes(table.batch, table.rows, seed, options)
            if not self._is_dealt:
                table.encode[0]()  # An encoder that does not fit its space fails here, and not in mid-game.
            self._is_dealt, task = True, NOTHING
        self._owed = self._live.hand = None
        self.agents = agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = self._zeros.copy(), self._zeros.copy()
        self.terminations, self.truncations = self._falses.copy(), self._falses.copy()
        self.infos = {}
        for agent in agents:
            self.infos[agent] = self._flags.copy()
        if self._is_match:
            clear_notes(table.notes, table.rows)
            self._share_notes()
        news = table.advance(task, 0)
        if news <= SEAT and self._is_plain:
            self.agent_selection, self._next = agents[news], _PLAIN_TURN
        else:
            self._follow(news)
            self._offer()

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        if not self._is_dealt:
            raise not_started()
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        table, seat = self._table, self._seats.get(agent)
        if seat is None or not self._is_dealt:
            self._seat_of(agent)
            raise not_started()
        table.encode[seat]()
        if not self._is_discrete:
            return {"observation": table.observation.copy()}
        mask = table.mask if self._next <= _FORCED and agent == self.agent_selection else self._no_mask
        return {"observation": table.observation.copy(), "action_mask": mask.copy()}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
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
        if self._next == _PLAIN_TURN:
            if type(action) is not int or not 0 <= action < self._count:
                action = one_action(self.game.actions, action)
            news = self._table.advance(ACTION, action)
            if news <= SEAT:
                self.agent_selection = self.possible_agents[news]
                return
            if news & (ILLEGAL | REFUSED):
                self._take_illegal(news, action)
            self._follow(news)
            self._pay()
        elif self._next == _LEAVING:
            self._leave(action)
        elif self._next == _NO_EPISODE:
            raise not_started()
        else:
            self._take_turn(action)

    def _take_turn(self, action: Any) -> None:
        agent, table, timer = self.agent_selection, self._table, self._timer
        is_late = timer is not None and (action is None or timer.is_late())
        action = 0 if is_late else one_action(self.game.actions, action)
        if self._next == _FORCED:
            news, is_late = 0, False
        elif is_late:
            news = table.advance(DEFAULT_MOVE, 0)
        elif self._is_discrete:
            news = table.advance(ACTION, action)
        else:
            move = self.game.actions.continuous_moves(table.seen(self._seats[agent]), [action]).item()
            news = table.advance(MOVE, move)
        if not news & REFUSED:
            self.infos[agent] = self.infos[agent] | self._flags | ({"timed_out": True} if is_late else {})
        if news & (ILLEGAL | REFUSED):
            self._take_illegal(news, action)
        self.rewards = self._zeros.copy()
        self._cumulative_rewards[agent] = 0.0
        if self._next == _FORCED:
            self._ending ^= 1 << UNMOVED + self._seats[agent]
            self._wind_up()
        else:
            self._follow(news)
        self._pay()
        self._offer()

    def _take_illegal(self, news: int, action: int) -> None:
        agent = self.agent_selection
        if news & REFUSED:
            allowed = describe_mask(self._table.mask)
            raise IllegalMoveError(f"The action {action} is masked. {agent} may play: {allowed}.")
        self.infos[agent] = self.infos[agent] | {"illegal": True}

    def _follow(self, news: int) -> None:
        """Selects who is next. Hands that end are counted as owed, and a match is dealt on."""
        table, batch, first_news = self._table, self._table.batch, news
        self._next = _NO_EPISODE  # So it stays if a listener fails.
        if news & RING_FULL:
            batch.logs.save_full_rings(batch.records, table.rows)
        if self._live.hand is not None:
            self._live.follow(table.hand())
        while news & HAND_OVER:
            won = table.rewards if self.reward_rule is None else self.reward_rule(batch.records)[0]
            self._owed = (won if self._owed is None else won + self._owed).tolist()
            if batch.logs.listeners:
                batch.logs.announce(batch.records, table.rows)
            if self._is_match:
                self._share_notes()
            if news & (TERMINATED | TRUNCATED):
                self._ending = news
                self._wind_up()
                break
            news = table.advance(NEXT_HAND, 0)
        else:
            self.agent_selection, self._next = self.possible_agents[news & SEAT], _TURN
        if first_news & ILLEGAL and not self._warned:
            self._warned = True
            warn_of_illegal_action(self.game.on_illegal, "info['illegal']")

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
        if self._owed is not None and self._next != _FORCED:
            rewards, totals = self.rewards, self._cumulative_rewards
            for agent, seat in self._seats.items():
                rewards[agent] = won = self._owed[seat]
                totals[agent] += won
            self._owed = None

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

    def _undone_on_error(self) -> Undo:
        """For the Parallel environment, whose step observes too."""
        return undone_on_error(self._table.batch, self, self._table, self._live)

    def _share_notes(self) -> None:
        notes = {key: rows[0] for key, rows in read_notes(self._table.notes, self.game.num_players).items()}
        self.infos = {agent: info | notes for agent, info in self.infos.items()}

    def state(self) -> np.ndarray:
        """Every seat's "vector" observation, so every hole card and no card that is still to come."""
        self._table.check_dealt()
        return self._state_encoder.observe(self._table.seen(*self._seats.values())).ravel()

    def render(self) -> Any:
        return self._screen.render(self._table.hand)

    def close(self) -> None:
        self._screen.close()


def _observation_space(game: Game) -> spaces.Dict:
    parts: dict[str, spaces.Space] = {"observation": copy.copy(game.encoder.space)}
    if game.actions.is_discrete:
        parts["action_mask"] = spaces.Box(0, 1, (game.actions.count,), np.int8)
    return spaces.Dict(parts)


env = HoldemAECEnv
