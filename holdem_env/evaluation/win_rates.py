"""`evaluate`: plays block after block of hands, until there are enough."""

import dataclasses
import os
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from holdem_env.agents.base import end_programs
from holdem_env.agents.search.agent import Search
from holdem_env.core.deck import checked_seed
from holdem_env.core.places import prizes
from holdem_env.evaluation.arena.duplicate import Arena
from holdem_env.evaluation.arena.players import Player, listed, load_players
from holdem_env.evaluation.arena.records import Record
from holdem_env.evaluation.leaks.played import HandEnd, PlayedLeaks
from holdem_env.evaluation.luck.estimators import Scores, best_estimator
from holdem_env.evaluation.plan import Plan, make_plan, open_record, plain_settings
from holdem_env.evaluation.results import AgentResult, Evaluation
from holdem_env.evaluation.resuming import journals_locked, journals_of, progress_label, resumed
from holdem_env.evaluation.stats.arena_statistics import ArenaStatistics
from holdem_env.evaluation.stats.intervals import (
    MIN_GROUPS,
    TRUSTED_GROUPS,
    Rate,
    rounded,
    share_ci95,
    short_run_warnings,
)
from holdem_env.evaluation.stats.series import ByHandNumber, Stretches
from holdem_env.evaluation.stats.winnings_curve import WinningsCurve
from holdem_env.protocols.peers import PeerError
from holdem_env.support.interrupts import keeps_result, raise_with_result
from holdem_env.support.progress import progress_bar

_SECONDS_BETWEEN_REPORTS = 0.1  # A report takes as long as a hand, and a block may have only two.


def evaluate(
    agents: Iterable[Any],
    *,
    hands: int | None = None,
    matches: int | None = None,
    until: float | None = None,
    seed: int | None = None,
    estimator: str = "auto",
    duplicate: bool | None = None,
    details: bool = False,
    leaks: bool = False,
    record: str | os.PathLike[str] | None = None,
    progress: bool = False,
    options: Mapping[str, Any] | None = None,
    question_budget: int | None = None,
    **settings: Any,
) -> Evaluation:
    """Each agent's win rate at one table, with a 95% interval.

    Args:
        agents: Two to ten of anything that `agents.load` takes. The last fills any seats that are left.
        hands: The hands to play, rounded up to whole groups; 10,000 by default. With `until`, the most.
            With `episode="series"` it is the total over all series.
        matches: Play this many whole matches in place of single hands.
        until: Play until every interval is within this many bb/100, or this share of the matches. With
            `payouts` it applies to the mean prizes.
        seed: The same seed gives the same result. The result names the one that was used. A run
            that resumes from the journal of a language model has the seed of that journal.
        estimator: How hands are scored: "raw", "all-in", "chance", "aivat-light" or "aivat", each of which
            leaves less luck in than the last. "auto" chooses among them.
        duplicate: Whether each deal is replayed in every seating. By default, unless an agent has memory.
        details: Whether to keep each agent's statistics, and all else that a report shows.
        leaks: Whether to split the first agent's winnings by how its hands ended, as for an exploiter.
        record: A PHH file to which every hand is added.
        progress: Whether to show a progress bar on standard error.
        options: The spot from which every episode starts, as `reset` takes it. Each agent plays it from
            every seat.
        question_budget: The most extra questions for each agent: views with cards that it does not hold, for
            AIVAT and for charts. With fewer, the interval is wider. By default there is no limit.
        **settings: The game's settings, as the environments take them.

    Returns:
        The result of each agent, in the order given.

    Raises:
        InputError: If an agent or an argument is not valid, or if the hands are too few for an interval.
        AgentError: If an agent raises an exception, or gives an answer that cannot be used. Its `result`
            is the result so far, or None if the hands are too few for an interval.
        Interrupted: After Ctrl-C. It holds the result so far.

    >>> pusher, folder = evaluate(["all-in", "always-fold"], hands=1000, seed=0).agents
    >>> pusher.bb_per_100, pusher.ci95
    (75.0, 0.0)
    """
    sources = listed(agents)
    plan = make_plan(len(sources), hands, matches, until, seed, estimator, duplicate, settings, options)
    players = load_players(sources, plan.game, question_budget)
    plan = resumed(plan, players, seed is not None)
    run = Evaluator(
        plan, players, ArenaStatistics(players) if details else None, PlayedLeaks() if leaks else None
    )
    with journals_locked(players), progress_bar(progress_label("Playing", players), progress) as report:
        writer = open_record(record)
        run.play(report, Record(writer, journals_of(players)) if writer else None)
    if run.stopped_by:
        raise_with_result(run.stopped_by, run.result() if run.groups >= MIN_GROUPS else None)
    result = run.result()
    if run.details and run.details.failure:
        raise_with_result(run.details.failure, result)
    return result


@dataclasses.dataclass(frozen=True)
class _Totals:
    """Of whole blocks. A run replaces them in one step, so that Ctrl-C never finds them half changed."""

    estimated: Rate
    raw: Rate
    hands: int
    wins: Rate | None = None  # of matches
    cut_off: int = 0
    prizes: Rate | None = None
    estimated_stretches: Rate | None = None  # of series
    raw_stretches: Rate | None = None

    def __add__(self, other: "_Totals") -> "_Totals":
        kept = {name: own for name, own in vars(self).items() if own is not None}
        return _Totals(**{name: own + getattr(other, name) for name, own in kept.items()})


class Evaluator:
    """Carries out a plan at one arena."""

    def __init__(
        self,
        plan: Plan,
        players: list[Player],
        details: ArenaStatistics | None,
        leaks: PlayedLeaks | None = None,
    ) -> None:
        self.plan, self.players, self.details, self._leaks = plan, players, details, leaks
        self.arena = Arena(
            plan.game, players, checked_seed(plan.seed), plan.duplicates_for(players), plan.options
        )
        self._estimator, effort = plan.estimator, 1.0
        hands = plan.groups * plan.group_size if plan.groups and not plan.until else None
        if plan.estimator == "auto":
            self._estimator, effort = best_estimator(players, hands, plan.plays_matches)
        self._scores = Scores(
            self.arena, (self._estimator, "raw"), effort, None if plan.plays_matches else hands
        )
        self._totals: _Totals | None = None
        self._curve = WinningsCurve()
        is_series = plan.game.episode == "series" and plan.game.max_hands > 1
        self._stretches = Stretches(plan.game.max_hands) if is_series else None
        self.stopped_by: BaseException | None = None  # Ctrl-C, or an agent's error
        if details:
            details.follow(self.arena)

    @property
    def groups(self) -> int:
        """How many have been played so far."""
        return self._totals.raw.groups if self._totals else 0

    def play(self, report: Callable[..., None], record: Record | None = None) -> None:
        """Plays until the plan is met, or it is `stopped_by` something. `report` is a progress bar's."""
        # Blocks start small, so that even a slow agent soon has a result to show.
        size, growth = MIN_GROUPS + 2, 64 if self.plan.plays_matches else 4
        if any(isinstance(player.agent, Search) for player in self.players):
            growth = 1  # It can keep the solves of only so many hands at once.
        next_report = 0.0
        try:
            while self._share_done() < 1:
                size = min(size, self.arena.max_groups)
                block = self._play_block(self._groups_wanted(size), record)
                self._totals = self._totals + block if self._totals else block
                size *= growth
                if time.monotonic() >= next_report:
                    self._report(report)
                    next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        except BaseException as error:
            if not keeps_result(error):
                raise
            self.stopped_by = error
            if record and isinstance(error, PeerError):
                record.add_finished(self.arena)
        finally:
            end_programs(self.players)
        self._report(report)

    def _report(self, report: Callable[..., None]) -> None:
        if totals := self._totals:
            rate = self._best(totals)
            report(self._share_done(), f"{totals.hands:,} hands: {rate.mean[0]:+.1f} ± {rate.ci95[0]:.1f}")

    def _groups_wanted(self, most: int) -> int:
        if self.plan.groups:
            most = min(most, self.plan.groups - self.groups)
        if self.plan.until and (share := self._share_done()):  # About as many as still seem needed.
            most = min(most, int(self.groups * max(1 / share - 1, 0.05)) + 1)
        return most

    def _share_done(self) -> float:
        plan, totals = self.plan, self._totals
        share = self.groups / plan.groups if plan.groups else 0.0
        if plan.until and totals:
            # Only the width decides when to stop, never the mean, so stopping favours no result.
            widths = share_ci95(totals.wins) if totals.wins else self._best(totals).ci95
            widths = self._prize_ci95(totals.prizes) if totals.prizes else widths
            share = max(
                share, min((plan.until / max(widths.max(), 1e-9)) ** 2, self.groups / plan.trusted_groups)
            )
        return share

    def _play_block(self, groups: int, record: Record | None) -> _Totals:
        arena, details, unit = self.arena, self.details, self.plan.game.rules.unit
        won, raw, dealt = np.zeros((3, groups, len(self.players)))
        hands = np.zeros(groups)
        stretches = self._stretches
        by_stretch = np.zeros((2, *won.shape, stretches.columns if stretches else 0))  # estimated, and raw
        watchers = [*self._scores.watchers, *([record] if record else [])]
        if details:
            details.start_block(groups)
            watchers.append(details)
        for hand_number, rows in enumerate(arena.play(groups, watchers)):
            chips = self._scores.chips(rows)
            gains = np.array([arena.by_group(rows, chips[name]) / unit for name in (self._estimator, "raw")])
            won += gains[0]
            raw += gains[1]
            if stretches:
                by_stretch += gains[..., None] * stretches.weights(hand_number)
            dealt += arena.by_group(rows, arena.records["starting_stack"][rows, : arena.seats] > 0)
            hands += np.bincount(rows // arena.seats, minlength=groups)
            if details:
                details.hand_over(rows, chips[self._estimator] / unit, chips["raw"] / unit)
            if self._leaks:
                self._add_leaks(self._leaks, rows, chips["raw"] / unit, chips[self._estimator] / unit)
            if record:
                record.add(arena, rows)

        of_matches = self._match_results(groups) if self.plan.plays_matches else ()
        block = _Totals(Rate.of(100 * won, dealt), Rate.of(100 * raw, dealt), int(hands.sum()), *of_matches)
        if stretches:
            seats = np.tile(np.repeat(arena.seats * self._seats, stretches.columns), (groups, 1))
            estimated, as_won = (Rate.of(100 * sums.reshape(groups, -1), seats) for sums in by_stretch)
            block = dataclasses.replace(block, estimated_stretches=estimated, raw_stretches=as_won)
        if details:
            details.end_block()
            self._curve.add(np.column_stack([hands, won / self._seats, raw / self._seats]))
        if self._leaks:
            self._leaks.end_groups()
        return block

    def _add_leaks(self, leaks: PlayedLeaks, rows: np.ndarray, raw: np.ndarray, won: np.ndarray) -> None:
        arena = self.arena
        is_dealt = arena.records["starting_stack"][rows, : arena.seats] > 0
        for index, seat in np.argwhere((arena.seating[rows] == 0) & is_dealt).tolist():
            end = HandEnd(arena.simulator.hand(rows[index]), seat)
            leaks.add(rows[index] // arena.seats, end, raw[index, seat], won[index, seat])

    def _match_results(self, groups: int) -> tuple[Rate, int, Rate | None]:
        """The shares of wins, how many matches were cut off and went to chip leaders, and the prizes."""
        arena = self.arena
        rows = np.arange(groups * arena.seats)
        stacks = arena.records["stack"][rows, : arena.seats]
        leaders = stacks == stacks.max(axis=1, keepdims=True)
        wins = arena.by_group(rows, leaders / leaders.sum(axis=1, keepdims=True))
        cut_off = np.count_nonzero(stacks, axis=1) > 1
        mean_prizes = None
        if payouts := self.plan.game.keywords.payouts:
            won = arena.by_group(rows, prizes(arena.records[: len(rows)], payouts))
            mean_prizes = Rate.of(won, np.full(won.shape, arena.seats) * self._seats)
        return Rate.of(wins, np.full(wins.shape, arena.seats)), int(cut_off.sum()), mean_prizes

    def _prize_ci95(self, mean_prizes: Rate) -> np.ndarray:
        payouts, seats = self.plan.game.keywords.payouts or (), self._seats
        rising = np.sort(np.pad(payouts, (0, self.arena.seats - len(payouts))))
        worst, best = (order.cumsum()[seats - 1] / seats for order in (rising, rising[::-1]))
        return share_ci95(mean_prizes, worst, best)

    @property
    def _seats(self) -> np.ndarray:
        """How many each player has."""
        return np.bincount(self.arena.seating[0])

    def _best(self, totals: _Totals) -> Rate:
        """The rate to report. Where play hardly depends on the cards, the raw one is the more precise."""
        estimated, raw = totals.estimated.deviation.max(), totals.raw.deviation.max()
        deals = self.groups * self.plan.group_size // self.arena.seats
        raw_is_better = raw < 1e-9 or (raw < estimated and deals >= TRUSTED_GROUPS)
        return totals.raw if self.plan.estimator == "auto" and raw_is_better else totals.estimated

    def result(self, with_details: bool = True) -> Evaluation:
        """The result of the whole blocks so far, of which there must be one."""
        totals, details = self._totals, self.details if with_details else None
        plan = self.plan
        assert totals is not None
        best = self._best(totals)
        is_raw = best is totals.raw
        estimator = "raw" if is_raw else self._estimator
        if estimator == "aivat" and not any(player.known for player in self.players):
            estimator = "aivat-light"
        agents = [
            AgentResult(
                name=player.name,
                bb_per_100=rounded(best.mean[index]),
                ci95=rounded(best.ci95[index]),
                raw_bb_per_100=rounded(totals.raw.mean[index]),
                raw_ci95=rounded(totals.raw.ci95[index]),
                estimator=estimator,
                seats=int(self._seats[index]),
                decisions=player.decisions,
                illegal_moves=player.illegal_moves,
                win_share=rounded(totals.wins.mean[index]) if totals.wins else None,
                win_share_ci95=rounded(share_ci95(totals.wins)[index]) if totals.wins else None,
                statistics=details.statistics(player, is_raw) if details else None,
                prize=rounded(totals.prizes.mean[index]) if totals.prizes else None,
                prize_ci95=rounded(self._prize_ci95(totals.prizes)[index]) if totals.prizes else None,
                extra_questions=player.questions.asked,  # with those of the charts above
            )
            for index, player in enumerate(self.players)
        ]
        return Evaluation(
            hands=totals.hands,
            agents=agents,
            estimator=estimator,
            duplicate=self.arena.duplicate,
            groups=self.groups,
            seed=plan.seed,
            settings=plain_settings(plan.game),
            matches=self.groups * self.arena.seats if totals.wins else None,
            matches_cut_off=totals.cut_off if totals.wins else None,
            interrupted=self.stopped_by is not None,
            warnings=short_run_warnings(
                self.groups, plan.group_size, plan.plays_matches, plan.trusted_groups
            ),
            winnings=self._curve.winnings(is_raw) if details else None,
            cross_table=details.cross_table() if details else None,
            examples=details.examples.chosen() if details else [],
            options=plan.options,
            leaks=self._leaks.leaks(is_raw) if self._leaks else None,
            by_hand_number=self._by_hand_number(
                totals.raw_stretches if is_raw else totals.estimated_stretches
            ),
        )

    def _by_hand_number(self, rate: Rate | None) -> ByHandNumber | None:
        if self._stretches is None or rate is None:
            return None
        return self._stretches.by_hand_number(rate, [player.name for player in self.players])
