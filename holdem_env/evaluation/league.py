"""A round robin: every pair of agents, a cross table, and a ranking that admits cycles."""

import dataclasses
import functools
import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from holdem_env.core.versions import version_columns
from holdem_env.evaluation.arena.players import Player, listed, load_players
from holdem_env.evaluation.arena.records import Record
from holdem_env.evaluation.budget import checked_budget
from holdem_env.evaluation.plan import make_plan, open_record, plain_settings
from holdem_env.evaluation.results import AgentResult, Evaluation, Example, as_csv, versions_entry
from holdem_env.evaluation.resuming import journals_locked, journals_of, progress_label, resumed
from holdem_env.evaluation.stats.arena_statistics import ArenaStatistics
from holdem_env.evaluation.stats.example_hands import EXAMPLES, ArenaExamples
from holdem_env.evaluation.stats.intervals import MIN_GROUPS, rounded
from holdem_env.evaluation.stats.player_stats import Statistics
from holdem_env.evaluation.win_rates import Evaluator
from holdem_env.support.errors import InputError
from holdem_env.support.interrupts import raise_with_result
from holdem_env.support.progress import progress_bar

HOW_RANKS_WORK = (
    "Ranks come from who beats whom, not from the mean, which rewards winning most from the weakest. "
    "An agent ranks below all that beat it, so those in a cycle, or too close to call, can share a rank."
)
_MOST_EXAMPLES = 200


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
    extra_questions: int = 0


@dataclasses.dataclass(frozen=True)
class RoundRobin:
    """What a round robin found. `examples`, and each agent's `statistics`, come with `details=True`."""

    hands: int
    agents: list[Standing]  # in the order given
    # "bb_per_100", "ci95" and "estimator", by agent and opponent; None where the two did not meet.
    cross_table: dict[str, list[list[Any]]]
    cycles: list[list[str]]  # Within each, every agent beats every other, directly or through the rest.
    seed: int
    settings: dict[str, Any]
    interrupted: bool = False
    examples: list[Example] = dataclasses.field(default_factory=list, repr=False)
    warnings: list[str] = dataclasses.field(default_factory=list)  # those of the pair with the fewest hands
    options: dict[str, Any] | None = None  # the chosen spot, if any

    @property
    def ranking(self) -> list[Standing]:
        """By rank, then by mean."""
        return sorted(self.agents, key=lambda agent: (agent.rank, -(agent.bb_per_100 or 0)))

    @property
    def estimator(self) -> str:
        """The estimator of the rates, or several joined by "or" if the pairs used different ones."""
        return " or ".join(sorted({name for row in self.cross_table["estimator"] for name in row if name}))

    @property
    def verdicts(self) -> list[str]:
        """Sentences on each cycle, and on whether each agent's lead over the next is beyond its interval."""
        sentences = [f"These beat each other in a cycle: {', '.join(cycle)}." for cycle in self.cycles]
        for one, other in itertools.pairwise(self.ranking):
            if one.name in other.beats:
                one, other = other, one
            if other.name in one.beats:
                sentences.append(f"Head to head, {one.name} beats {other.name} by more than the interval.")
            elif self.cross_table["ci95"][self.agents.index(one)][self.agents.index(other)] is not None:
                sentences.append(f"Head to head, {one.name} and {other.name} are too close to call.")
        return sentences

    def to_dict(self) -> dict[str, Any]:
        """Turns the result into plain data.

        Returns:
            What `holdem eval --round-robin --json` prints.
        """
        return dataclasses.asdict(self) | versions_entry(self.settings)

    def to_csv(self) -> str:
        """Writes the cross table as CSV.

        Returns:
            The text, with a line for each agent and opponent.
        """
        named = version_columns(versions_entry(self.settings)["versions"])
        lines: list[Any] = [("name", "rank", "opponent", *self.cross_table, *named)]
        for (i, agent), (j, opponent) in itertools.permutations(enumerate(self.agents), 2):
            figures = [table[i][j] for table in self.cross_table.values()]
            lines.append((agent.name, agent.rank, opponent.name, *figures, *named.values()))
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
    options: Mapping[str, Any] | None = None,
    question_budget: int | None = None,
    **settings: Any,
) -> RoundRobin:
    """Plays every pair of agents, and ranks them by who beats whom.

    At a larger table than two, each agent of a pair plays alone against a table full of the other.

    Args:
        agents: Two or more of anything that `agents.load` takes.
        hands: The hands for each pair; 10,000 by default.
        until: Each pair plays until its interval is within this many bb/100.
        seed: The same seed gives the same result.
        estimator: How hands are scored, as in `evaluate`.
        duplicate: Whether each deal is replayed in every seating. By default, unless an agent has memory.
        details: Whether to keep statistics and example hands, which a report shows.
        record: A PHH file to which every hand is added.
        progress: Whether to show a progress bar.
        options: The spot from which every episode starts, as in `evaluate`.
        question_budget: The most extra questions for each agent, as in `evaluate`, over all its pairs.
        **settings: The game's settings, as the environments take them.

    Returns:
        The standings and the result of each pair.

    Raises:
        InputError: If an agent or a setting is not valid, or if whole matches are asked for.
        AgentError: If an agent fails. Its `result` is the result so far, or None.
        Interrupted: After Ctrl-C. It holds the result so far.

    >>> result = round_robin(["always-fold", "all-in", "tight-aggressive"], hands=2000, seed=0)
    >>> result.ranking[-1].name, result.cross_table["bb_per_100"][1][0]
    ('always-fold', 75.0)
    """
    sources = listed(agents)
    if settings.keys() & {"matches", "payouts", "blind_levels"} or settings.get("episode") == "match":
        raise InputError(
            "A round robin plays single hands or series. For whole matches and tournaments, evaluate the "
            "agents at one table."
        )
    plan = make_plan(2, hands, None, until, seed, estimator, duplicate, settings, options)
    budget = checked_budget(question_budget)
    players = load_players(sources, plan.game, budget)
    plan = resumed(plan, players, seed is not None)
    plan.duplicates_for(players)  # Refuses an agent with memory now, and not when its first pair comes up.
    heads_up = plan.game.num_players == 2
    pairing = itertools.combinations if heads_up else itertools.permutations
    pairs = list(pairing(range(len(players)), 2))
    kept = ArenaStatistics(players) if details else None
    results: dict[tuple[int, ...], Evaluation] = {}
    examples: dict[tuple[int, ...], ArenaExamples] = {}
    with journals_locked(players), progress_bar(progress_label("Round robin", players), progress) as report:
        writer = open_record(record)
        hands_file = Record(writer, journals_of(players)) if writer else None
        try:
            for number, pair in enumerate(pairs):
                # Each pair has deals of its own, so that the errors of an agent's results are independent.
                own_seed = int(np.random.SeedSequence([plan.seed, *pair]).generate_state(1, np.uint64)[0])
                own_plan = dataclasses.replace(plan, seed=own_seed)
                if kept:
                    kept.examples = examples[pair] = ArenaExamples(max(EXAMPLES // len(pairs), 2))
                if budget:  # Each of an agent's pairs adds a share of its budget.
                    for index in pair:
                        meets = [index in other for other in pairs]
                        players[index].questions.most = budget * sum(meets[: number + 1]) // sum(meets)
                run = Evaluator(own_plan, [players[i] for i in pair], kept)
                run.play(functools.partial(_report_pair, report, number, len(pairs)), hands_file)
                if run.groups >= MIN_GROUPS:
                    results[pair] = run.result(with_details=False)
                if stopped_by := run.stopped_by:
                    break
        except KeyboardInterrupt as interrupt:
            stopped_by = interrupt
    if stopped_by and not results:
        raise_with_result(stopped_by, None)
    met = {pair: result.agents[0] for pair, result in results.items()}
    if heads_up:
        met |= {pair[::-1]: result.agents[1] for pair, result in results.items()}
    cross_table = _cross_table(met, len(players))
    beats = _who_beats_whom(cross_table, heads_up)
    ranks, cycles = rank(beats)
    standings = []
    for index, player in enumerate(players):
        own = [met[pair] for pair in sorted(met) if pair[0] == index]
        beaten = [players[other].name for other in np.flatnonzero(beats[index])]
        standings.append(_standing(player, own, ranks[index], beaten, kept))
    result = RoundRobin(
        hands=sum(result.hands for result in results.values()),
        agents=standings,
        cross_table=cross_table,
        cycles=[[players[i].name for i in cycle] for cycle in cycles],
        seed=plan.seed,
        settings=plain_settings(plan.game),
        warnings=min(results.values(), key=lambda result: result.groups).warnings,
        interrupted=stopped_by is not None,
        examples=_from_each_in_turn(examples),
        options=plan.options,
    )
    if error := stopped_by or (kept and kept.failure):
        raise_with_result(error, result)
    return result


def _report_pair(report: Callable[..., None], number: int, pairs: int, share: float, _: str) -> None:
    report((number + min(share, 1)) / pairs, f"pair {number + 1} of {pairs}")


def _from_each_in_turn(examples: dict[tuple[int, ...], ArenaExamples]) -> list[Example]:
    """Pairs of neighbours come first, so that a report with room for few hands still shows every agent."""
    chosen = [examples[pair].chosen() for pair in sorted(examples, key=np.ptp)]
    in_turn = [example for turn in itertools.zip_longest(*chosen) for example in turn if example]
    return in_turn[:_MOST_EXAMPLES]


def _cross_table(met: dict[tuple[int, ...], AgentResult], agents: int) -> dict[str, list[list[Any]]]:
    """`met` holds the agent's result, by agent and opponent."""
    return {
        name: [[getattr(met.get((i, j)), name, None) for j in range(agents)] for i in range(agents)]
        for name in ("bb_per_100", "ci95", "raw_bb_per_100", "raw_ci95", "estimator")
    }


def _who_beats_whom(cross_table: dict[str, list[list[Any]]], heads_up: bool) -> np.ndarray:
    # None becomes NaN, which neither beats nor is beaten.
    rates, widths = (np.array(cross_table[name], np.float64) for name in ("bb_per_100", "ci95"))
    return rates > widths if heads_up else rates - rates.T > np.hypot(widths, widths.T)


def _standing(
    player: Player, own: list[AgentResult], place: int, beaten: list[str], details: ArenaStatistics | None
) -> Standing:
    rate, ci95 = _mean([(result.bb_per_100, result.ci95) for result in own])
    raw = _mean([(result.raw_bb_per_100, result.raw_ci95) for result in own])
    statistics = details.statistics(player) if details else None
    # Heads-up this is the same rate, but pooled hands would count the gaps between opponents as luck.
    if statistics and player.game.num_players == 2:
        statistics = dataclasses.replace(statistics, bb_per_100=rate, ci95=ci95)
    counts = player.decisions, player.illegal_moves
    return Standing(player.name, place, rate, ci95, *raw, beaten, *counts, statistics, player.questions.asked)


def _mean(rates: list[tuple[float, float]]) -> tuple[float | None, float | None]:
    """The mean of independent rates, each with its interval, and the interval of that mean."""
    if not rates:
        return None, None
    means, widths = zip(*rates, strict=True)
    return rounded(np.mean(means)), rounded(np.linalg.norm(widths) / len(widths))


def rank(beats: np.ndarray) -> tuple[list[int], list[list[int]]]:
    """Each agent's rank, and the cycles. One ranks below all that beat it, unless it beats them in a cycle.

    Args:
        beats: A square array that says whether each row's agent beats each column's.

    Returns:
        The ranks, from 1, and the agents of each cycle.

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
