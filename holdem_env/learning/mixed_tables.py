"""The tables that the self-play learner sits at: groups of `Tables`, each with its game and its opponent."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from holdem_env import agents
from holdem_env.agents.loading import load_opponent
from holdem_env.agents.turns import ask, or_default, sample_columns
from holdem_env.core.moves import CALL
from holdem_env.core.places import equity_changes
from holdem_env.core.table import MAX_SEATS, take_tables
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.envs.tables import Tables
from holdem_env.learning.critic_inputs import SEAT_WIDTH, write_critic_inputs
from holdem_env.learning.mix import PAST, Share
from holdem_env.ranges.all_in import expected_payoffs
from holdem_env.sim.game import Game
from holdem_env.sim.members import draw_members, populations_among
from holdem_env.sim.seating import DEALER, Seating
from holdem_env.support.errors import InputError

Array = Any  # A NumPy array here. The learner stacks the steps of a rollout into tensors of the same names.
_ALL_IN_RUNOUTS = 48
_OFF_MENU_SPREAD = 0.6  # The standard deviation of the logarithm of the factor that moves a raise.


class _Group:
    """The tables of one share, which are `rows` of all the learner's."""

    def __init__(self, share: Share, rows: slice, first_table: int) -> None:
        self.rows, count = rows, rows.stop - rows.start
        self.tables = Tables(count, first_table=first_table + rows.start, keep_finished=True, **share.game)
        self.plays_past = isinstance(share.opponent, str) and share.opponent == PAST
        self.opponent: agents.Agent | None = None
        if share.opponent is not None and not self.plays_past:
            self.opponent = load_opponent(share.opponent, self.tables.game)
        self.turn = self.tables.reset(0)
        self.simulator = simulator = self.tables._simulator
        self.seating = Seating(simulator)
        self.seating.agents[:, 1:] = 0  # Where there is an opponent, the learner has the first seat.
        self.seat_opponents()
        if self.opponent is not None:
            self.seating.tell_ends_to({0: self.opponent})

    def seat_opponents(self) -> None:
        """Gives each seat its `table_id`. A population's members stay until the next reset."""
        records, seating = self.simulator.records, self.seating
        seating.table_ids[:] = MAX_SEATS * records["table_number"][:, None] + np.arange(
            self.tables.num_players
        )
        if populations := populations_among({0: self.opponent}):
            draw_members(records, self.simulator.rows, seating, populations)


class Observed(NamedTuple):
    """The spot at every table. Seats in `privileged` and `baselines` are counted from the actor."""

    observations: Array
    moves: Array  # of each action; 0 where it is masked
    seats: Array
    streets: Array
    own: Array  # whether the decision is the learner's
    privileged: Array
    baselines: Array
    pots: Array  # (tables, actions): the pot in big blinds, were the action made and called


class Played(NamedTuple):
    """What happened at every table. An opponent's moves count as the nearest actions."""

    policy: Array  # the actor's, without exploration
    actions: Array
    importance: Array  # the action's chance under that policy, over its chance as it was sampled
    rewards: Array  # (tables, seats by number), as `_rewards` gives them
    hand_over: Array


class MixedTables:
    def __init__(self, shares: Sequence[Share], size: int, first_table: int, off_menu: float) -> None:
        ends = np.rint(np.cumsum([share for share, _, _ in shares]) * size).astype(int).tolist()
        self._groups = [
            _Group(share, slice(start, stop), first_table)
            for share, start, stop in zip(shares, [0, *ends], ends, strict=False)
            if stop > start
        ]
        self.games = [group.tables.game for group in self._groups]
        if any(game.actions != self.games[0].actions for game in self.games):
            raise InputError(
                "With actions='exact', every entry of selfplay.mix needs the same largest stack."
            )
        self.players = np.concatenate(
            [[group.tables.num_players] * len(group.tables) for group in self._groups]
        )
        self.max_players = int(self.players.max())
        self.plays_past = any(group.plays_past for group in self._groups)
        self._off_menu = off_menu
        self._scratch = np.zeros((3, MAX_SEATS), np.int64)

    def reset(self, seed: int, past_self: agents.Agent | None) -> None:
        for group in self._groups:
            group.turn = group.tables.reset(seed)
            group.seat_opponents()
            if group.plays_past:
                group.opponent = past_self

    def observe(self) -> Observed:
        parts = [self._observe_group(group) for group in self._groups]
        return parts[0] if len(parts) == 1 else Observed(*map(np.concatenate, zip(*parts, strict=True)))

    def _observe_group(self, group: _Group) -> Observed:
        tables, turn, count = group.tables, group.turn, len(group.tables)
        records, has_opponent = group.simulator.records, group.opponent is not None
        privileged = np.zeros((count, self.max_players, SEAT_WIDTH), np.float32)
        baselines = np.zeros((count, 2, self.max_players), np.float32)
        write_critic_inputs(records, has_opponent, self._scratch, privileged, baselines)
        moves = tables.game.actions.moves(TrustedSeen(records, np.arange(count), turn.seat.copy()))
        moves[turn.forced, 1] = CALL
        added = 2 * np.maximum(moves - records["current_bet"][:, None], 0)
        pots = ((records["pot"] + records["to_call"])[:, None] + added) / records["big_blind"][:, None]
        own = ~turn.forced & ((turn.seat == 0) | (not has_opponent))
        observations = turn.observation.reshape(count, -1)  # The next move overwrites it.
        streets, flat = records["street"].copy(), privileged.reshape(count, -1)
        return Observed(
            observations, moves, turn.seat.copy(), streets, own, flat, baselines, pots.astype(np.float32)
        )

    def play(
        self, observed: Observed, policy: np.ndarray, exploration: float, rng: np.random.Generator
    ) -> Played:
        """Samples and makes a move at each table: by `policy`, or else an opponent's, or one at random."""
        count = len(observed.seats)
        uniforms, legal = rng.random(count), observed.moves != 0
        policy = policy.copy(order="C")
        chances = (1 - exploration) * policy + legal * (
            exploration / np.count_nonzero(legal, axis=1, keepdims=True)
        )
        actions = sample_columns(chances, uniforms)
        moves = observed.moves[np.arange(count), actions]
        rewards, hand_over = np.zeros((count, self.max_players), np.float32), np.zeros(count, bool)
        for group in self._groups:
            tables, rows = group.tables, group.rows
            if self._off_menu:
                self._move_off_menu(group.simulator.records, moves[rows], rng)
            for agent, local in group.seating.round() if group.opponent is not None else ():
                if agent != DEALER:
                    theirs = rows.start + local
                    moves[theirs], actions[theirs], policy[theirs] = _ask(group, local, uniforms[theirs])
                    chances[theirs] = policy[theirs]
            group.turn = tables.play(moves[rows])
            ended = np.flatnonzero(group.turn.hand_over)
            finished = take_tables(group.simulator.finished, ended)
            rewards[rows.start + ended, : tables.num_players] = _rewards(tables.game, finished)
            hand_over[rows] = group.turn.hand_over
        taken = np.arange(count), actions
        return Played(
            policy, actions, (policy[taken] / chances[taken]).astype(np.float32), rewards, hand_over
        )

    def _move_off_menu(self, records: np.ndarray, moves: np.ndarray, rng: np.random.Generator) -> None:
        """Resizes some raises, so that the policy learns to answer sizes that it never picks."""
        rows = np.flatnonzero(
            (moves > 0) & (moves < records["max_raise_to"]) & (rng.random(len(moves)) < self._off_menu)
        )
        bet = records["current_bet"][rows]
        amounts = bet + (moves[rows] - bet) * rng.lognormal(0, _OFF_MENU_SPREAD, len(rows))
        moves[rows] = np.clip(amounts, records["min_raise_to"][rows], records["max_raise_to"][rows])


def _rewards(game: Game, finished: np.ndarray) -> np.ndarray:
    """What each seat won, in the big blinds of that hand, with all-ins at their expected value.

    With payouts it is the change in prize equity, scaled so that all the prizes are worth all the chips.
    """
    won = np.zeros((len(finished), game.num_players))
    if (payouts := game.keywords.payouts) and len(finished):
        chips = finished["starting_stack"][:, : game.num_players].sum(axis=1, keepdims=True)
        won = equity_changes(finished, payouts) * chips / sum(payouts)
    else:
        expected_payoffs(finished, won, _ALL_IN_RUNOUTS)
    return won / finished["big_blind"][:, None]


def _ask(group: _Group, rows: np.ndarray, uniforms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The opponent's moves, and its actions and their probabilities on the learner's menu."""
    assert group.opponent is not None
    views, menu = group.seating.views(rows), group.tables.game.actions
    answer = ask(group.opponent, views)
    moves = or_default(views, answer.moves)
    nearest = menu.nearest(views, moves)
    each = np.arange(len(rows))
    cells = (each[:, None] * menu.count + nearest).ravel()
    probabilities = np.bincount(cells, answer.probabilities.ravel(), len(rows) * menu.count)
    columns = sample_columns(answer.probabilities, uniforms)
    return moves[each, columns], nearest[each, columns], probabilities.reshape(len(rows), -1)
