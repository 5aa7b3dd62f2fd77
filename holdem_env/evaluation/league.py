"""A round robin: every pair of agents, a cross table, and a ranking that admits cycles."""

import dataclasses
import functools
import itertools
import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from holdem_env.core.errors import InputError
from holdem_env.core.progress import progress_bar
from holdem_env.evaluation.details import Details
from holdem_env.evaluation.intervals import MIN_GROUPS, rounded
from holdem_env.evaluation.plan import make_plan, plain_settings
from holdem_env.evaluation.players import Player, listed, load_agents
from holdem_env.evaluation.results import Evaluation, Example, Interrupted, as_csv
from holdem_env.evaluation.runs import Run
from holdem_env.evaluation.tracking import Statistics
from holdem_env.history import HandWriter


@dataclasses.dataclass(frozen=True)
class Standing:
    """Rates are means over the agent's opponents, and None if Ctrl-C came before it had met one."""

    name: str
    rank: int  # From 1. Agents in a cycle share a rank, as may those that the hands cannot tell apart.
    bb_per_100: float | None
    ci95: float | None
    raw_bb_per_100: float | None
    raw_ci95: float | None
    beats: list[str]  # by more than the interval
    decisions: int
    illegal_moves: int
    statistics: Statistics | None = dataclasses.field(default=None, repr=False)


@dataclasses.dataclass(frozen=True)
class RoundRobin:
    hands: int
    agents: list[Standing]  # in the order given
    # "bb_per_100", "ci95" and "estimator", by agent and opponent; None where the two did not meet.
    cross_table: dict[str, list[list[Any]]]
    cycles: list[list[str]]  # Within each, every agent beats every other, directly or through the rest.
    seed: int
    settings: dict[str, Any]
    interrupted: bool = False
    examples: list[Example] = dataclasses.field(default_factory=list, repr=False)

    @property
    def ranking(self) -> list[Standing]:
        """By rank, then by mean."""
        return sorted(self.agents, key=lambda agent: (agent.rank, -(agent.bb_per_100 or 0)))

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `holdem eval --round-robin --json` prints it."""
        return dataclasses.asdict(self)

    def to_csv(self) -> str:
        """A line for each agent and opponent."""
        lines: list[Any] = [("name", "rank", "opponent", *self.cross_table)]
        for (i, agent), (j, opponent) in itertools.permutations(enumerate(self.agents), 2):
            lines.append(
                (agent.name, agent.rank, opponent.name, *(t[i][j] for t in self.cross_table.values()))
            )
        return as_csv(lines)


def round_robin(
    agents: Iterable[Any],
    *,
    hands: int | None = None,
    until: float | None = None,
    seed: int | None = None,
    estimator: str = "auto",
    duplicate: bool | None = None,
    details: bool = False,
    record: str | os.PathLike[str] | None = None,
    progress: bool = False,
    **settings: Any,
) -> RoundRobin:
    """Plays every pair of agents, with the arguments of `evaluate`; `hands` is for each pair.

    At a larger table than two, each agent of a pair plays alone against a table full of the other.

    >>> result = round_robin(["always-fold", "all-in", "tight-aggressive"], hands=2000, seed=0)
    >>> result.ranking[-1].name, result.cross_table["bb_per_100"][1][0]
    ('always-fold', 75.0)
    """
    sources = listed(agents)
    if "matches" in settings or settings.get("episode") == "match":
        raise InputError(
            "A round robin plays single hands. For whole matches, evaluate the agents at one table."
        )
    plan = make_plan(2, hands, None, until, seed, estimator, duplicate, settings)
    players = [Player(*pair, plan.game) for pair in zip(*load_agents(sources, plan.game), strict=True)]
    heads_up = plan.game.num_players == 2
    pairs = list((itertools.combinations if heads_up else itertools.permutations)(range(len(players)), 2))
    kept = Details(len(players)) if details else None
    writer = None if record is None else HandWriter(record)
    results: dict[tuple[int, ...], Evaluation] = {}
    with progress_bar("Round robin", progress) as report:
        try:
            for number, pair in enumerate(pairs):
                # Each pair has deals of its own, so that the errors of an agent's results are independent.
                own_seed = int(np.random.SeedSequence([plan.seed, *pair]).generate_state(1, np.uint64)[0])
                run = Run(dataclasses.replace(plan, seed=own_seed), [players[i] for i in pair], kept, pair)
                run.play(functools.partial(_report_pair, report, number, len(pairs)), writer)
                if run.groups >= MIN_GROUPS:
                    results[pair] = run.result(with_details=False)
                if interrupted := run.interrupted:
                    break
        except KeyboardInterrupt:
            interrupted = True
    if not results:
        raise Interrupted(None)
    agent_list, cross_table, cycles = _standings(players, results, heads_up, kept)
    result = RoundRobin(
        sum(result.hands for result in results.values()),
        agent_list,
        cross_table,
        cycles,
        plan.seed,
        plain_settings(plan.game),
        interrupted,
        kept.examples() if kept else [],
    )
    if interrupted:
        raise Interrupted(result)
    return result


def _report_pair(report: Callable[..., None], number: int, pairs: int, share: float, _: str) -> None:
    report((number + min(share, 1)) / pairs, f"pair {number + 1} of {pairs}")


def _standings(
    players: list[Player], results: dict[tuple[int, ...], Evaluation], heads_up: bool, details: Details | None
) -> tuple[list[Standing], dict[str, list[list[Any]]], list[list[str]]]:
    cells = {pair: result.agents[0] for pair, result in results.items()}
    if heads_up:
        cells |= {pair[::-1]: result.agents[1] for pair, result in results.items()}
    everyone = range(len(players))
    tables = {
        name: [[getattr(cells.get((i, j)), name, None) for j in everyone] for i in everyone]
        for name in ("bb_per_100", "ci95", "raw_bb_per_100", "raw_ci95", "estimator")
    }
    rates, widths = (np.array(tables[name], np.float64) for name in ("bb_per_100", "ci95"))
    beats = rates > widths if heads_up else rates - rates.T > np.hypot(widths, widths.T)
    ranks, cycles = rank(beats)

    standings = []
    for i, player in enumerate(players):
        means: dict[str, Any] = {}
        for rate, width in ("bb_per_100", "ci95"), ("raw_bb_per_100", "raw_ci95"):
            met = np.array([(tables[rate][i][j], tables[width][i][j]) for j in everyone if (i, j) in cells])
            means[rate] = rounded(met[:, 0].mean()) if len(met) else None
            means[width] = rounded(np.linalg.norm(met[:, 1]) / len(met)) if len(met) else None
        standings.append(
            Standing(
                player.name,
                ranks[i],
                **means,
                beats=[players[j].name for j in np.flatnonzero(beats[i])],
                decisions=player.decisions,
                illegal_moves=player.illegal_moves,
                statistics=details.statistics(i) if details else None,
            )
        )
    return standings, tables, [[players[i].name for i in cycle] for cycle in cycles]


def rank(beats: np.ndarray) -> tuple[list[int], list[list[int]]]:
    """Each agent's rank, and the cycles. One ranks below all that beat it, unless it beats them in a cycle.

    >>> rock_paper_scissors_and_a_loser = [[0, 0, 1, 1], [1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 0, 0]]
    >>> rank(np.array(rock_paper_scissors_and_a_loser, bool))
    ([1, 1, 1, 2], [[0, 1, 2]])
    """
    reaches = beats.copy()
    for middle in range(len(beats)):
        reaches |= reaches[:, middle, None] & reaches[middle]
    above = reaches & ~reaches.T
    ranks = np.ones(len(beats), np.int64)
    for agent in np.argsort(above.sum(axis=0)):  # Those above an agent have fewer above them, so come first.
        ranks[agent] += ranks[above[:, agent]].max(initial=0)
    cycles = {tuple(np.flatnonzero(row).tolist()) for row in reaches & reaches.T if row.any()}
    return ranks.tolist(), sorted(map(list, cycles))
