"""What a run keeps beyond win rates: statistics, charts, who paid whom, and hands to look at."""

import numpy as np

from holdem_env.core.table import KEPT_MOVES
from holdem_env.evaluation.arena.duplicate import Arena, PlayedTurns, Watcher
from holdem_env.evaluation.arena.players import Player
from holdem_env.evaluation.stats.example_hands import ArenaExamples
from holdem_env.evaluation.stats.intervals import Rate
from holdem_env.evaluation.stats.player_stats import EVERYWHERE, Ledger, Statistics, positions_at
from holdem_env.evaluation.stats.preflop_charts import Spots
from holdem_env.support.errors import AgentError

_HANDS_SEARCHED = 50_000  # of each run, for the spots behind the charts


class ArenaStatistics(Watcher):
    """Follows one arena after another, so that a round robin pools each agent's hands."""

    def __init__(self, players: list[Player]) -> None:
        self.examples = ArenaExamples()
        self.failure: AgentError | None = None  # of an agent that was asked for its charts
        self._players, self._ledger = players, Ledger(len(players))
        self._spots = {player: Spots(player) for player in players}

    def follow(self, arena: Arena) -> None:
        """Turns to an arena at which some of the players meet."""
        self._arena, self._agents = arena, np.array([self._players.index(player) for player in arena.players])
        self._flow_rate: Rate | None = None

    def start_block(self, groups: int) -> None:
        """Makes room for the results of a block of `groups`."""
        players = len(self._agents)
        self._won, self._raw, self._hands = np.zeros((3, groups, players, EVERYWHERE + 1))  # by position
        self._flows = np.zeros((groups, players, players))  # by who wins and who pays

    def watch(self, decisions: PlayedTurns) -> None:
        self.examples.watch(decisions)
        arena, player = self._arena, decisions.player
        if player.known and arena.groups_played * arena.seats < _HANDS_SEARCHED:
            self._spots[player].keep(decisions.views)

    def hand_over(self, rows: np.ndarray, won: np.ndarray, raw: np.ndarray) -> None:
        """Takes each seat's result in big blinds, by the estimator and as it fell."""
        arena, records = self._arena, self._arena.records
        seating, short = arena.seating[rows], records["move_count"][rows] <= KEPT_MOVES
        chosen = len(arena.spot.moves)
        self._ledger.count(records, rows[short], self._agents[seating[short]], records["moves"], chosen)
        for row in rows[~short].tolist():
            self._ledger.count_hand(arena.simulator.hand(row), self._agents[arena.seating[row]], chosen)
        self.examples.choose_from(arena, rows[short])

        groups, positions = (rows // arena.seats)[:, None], positions_at(records, rows, arena.seats)
        dealt_in = positions >= 0
        for sums, amounts in (self._won, won), (self._raw, raw), (self._hands, 1):
            np.add.at(sums, (groups, seating, positions), amounts * dealt_in)
        # Each loser's chips go to the winners in proportion to what they won.
        gains, losses = np.maximum(raw, 0), np.maximum(-raw, 0)
        flows = gains[:, :, None] * losses[:, None] / np.maximum(gains.sum(axis=1), 1e-300)[:, None, None]
        cells = groups[..., None], seating[:, :, None], seating[:, None]
        np.add.at(self._flows, cells, flows - flows.transpose(0, 2, 1))

    def end_block(self) -> None:
        """Adds the block's results to the win rates, group by group."""
        for sums in self._won, self._raw, self._hands:
            sums[..., EVERYWHERE] = sums.sum(axis=-1)
        agents, positions = np.broadcast_to(self._agents[:, None], self._won.shape), np.arange(EVERYWHERE + 1)
        self._ledger.add_results(agents, positions, self._won, self._hands)
        self._ledger.add_results(agents, positions, self._raw, self._hands, raw=True)
        hands = np.repeat(self._hands[..., EVERYWHERE], len(self._agents), axis=1)
        rate = Rate.of(100 * self._flows.reshape(hands.shape), hands)
        self._flow_rate = self._flow_rate + rate if self._flow_rate else rate

    def cross_table(self) -> dict[str, list[list[float]]] | None:
        """What each agent of the latest arena really won from each other."""
        if not self._flow_rate:
            return None
        parts, rows = {"bb_per_100": self._flow_rate.mean, "ci95": self._flow_rate.ci95}, len(self._agents)
        return {name: (part.reshape(rows, -1).round(6) + 0).tolist() for name, part in parts.items()}

    def statistics(self, player: Player, raw: bool = False) -> Statistics:
        """The charts of an agent that can be asked cover every hand. Those of others hold what was seen."""
        (statistics,) = self._ledger.statistics([self._players.index(player)], raw)
        try:
            return self._spots[player].fill_in(statistics)
        except AgentError as error:  # It is raised once the result is whole, so that it can carry it.
            self.failure = self.failure or error
            return statistics
