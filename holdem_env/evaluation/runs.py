"""`evaluate`: plays block after block of hands, until there are enough."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from holdem_env.core.deck import checked_seed
from holdem_env.core.errors import InputError, quote
from holdem_env.core.progress import progress_bar
from holdem_env.evaluation.arena import Arena
from holdem_env.evaluation.details import Curve, Details
from holdem_env.evaluation.estimators import Scores, best_estimator
from holdem_env.evaluation.intervals import MIN_GROUPS, Rate, rounded, share_ci95
from holdem_env.evaluation.plan import Plan, make_plan, plain_settings
from holdem_env.evaluation.players import Player, listed, load_agents
from holdem_env.evaluation.results import AgentResult, Evaluation, Interrupted
from holdem_env.history import HandWriter

# The first few groups often lack a large pot, and so look more precise than they are.
_TRUSTED_GROUPS = 1000
_TRUSTED_MATCH_GROUPS = 100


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
    record: str | os.PathLike[str] | None = None,
    progress: bool = False,
    **settings: Any,
) -> Evaluation:
    """Each agent's win rate at one table, with a 95% interval.

    `agents` holds anything that `agents.load` takes; the last fills any seats that are left. The run lasts
    for `hands` (10,000), or for whole `matches`, or `until` every interval is that narrow. `details` keeps
    statistics and all else that a report shows. `record` names a PHH file for the hands. Other keywords
    are those of the environments. Ctrl-C raises `Interrupted`, which holds the result so far.

    >>> pusher, folder = evaluate(["all-in", "always-fold"], hands=1000, seed=0).agents
    >>> pusher.bb_per_100, pusher.ci95
    (75.0, 0.0)
    """
    sources = listed(agents)
    plan = make_plan(len(sources), hands, matches, until, seed, estimator, duplicate, settings)
    players = [Player(*pair, plan.game) for pair in zip(*load_agents(sources, plan.game), strict=True)]
    run = Run(plan, players, Details(len(players)) if details else None, range(len(players)))
    with progress_bar("Playing", progress) as report:
        run.play(report, None if record is None else HandWriter(record))
    if run.interrupted:
        raise Interrupted(run.result() if run.groups >= MIN_GROUPS else None)
    return run.result()


class Run:
    """`numbers` gives each player's number in `details`."""

    def __init__(
        self, plan: Plan, players: list[Player], details: Details | None, numbers: Sequence[int]
    ) -> None:
        self.plan, self.players, self.details, self.numbers = plan, players, details, numbers
        remembering = [player.name for player in players if player.remembers_deals]
        if plan.duplicate and remembering:
            raise InputError(
                f"Duplicate deals would show {quote(remembering[0])}, which has memory, the same cards "
                "twice. Leave out duplicate."
            )
        duplicate = not remembering if plan.duplicate is None else bool(plan.duplicate)
        self.arena = Arena(plan.game, players, checked_seed(plan.seed), duplicate)
        self._estimator, effort = plan.estimator, 1.0
        if plan.estimator == "auto":
            hands = plan.groups and plan.groups * self.arena.seats
            self._estimator, effort = best_estimator(
                players, None if plan.until else hands, plan.plays_matches
            )
        self._scores = Scores(self.arena, (self._estimator, "raw"), effort)
        self._rates: tuple[Rate, ...] = ()  # by the estimator, raw, and of matches won
        self._curve = Curve()
        self.hands = self._cut_off = 0
        self.interrupted = False
        if details:
            details.follow(self.arena, list(numbers))

    @property
    def groups(self) -> int:
        return self._rates[0].groups if self._rates else 0

    def play(self, report: Callable[..., None], writer: HandWriter | None = None) -> None:
        # Blocks start small, so that even a slow agent soon has a result to show.
        size = min(MIN_GROUPS + 2, self.arena.max_groups)
        try:
            while (share := self._share_done()) < 1:
                groups = min(size, (self.plan.groups or size + self.groups) - self.groups)
                if self.plan.until and share:  # About as many as still seem needed.
                    groups = min(groups, int(self.groups * max(1 / share - 1, 0.05)) + 1)
                self._play_block(groups, writer)
                size = min(size * (64 if self.plan.plays_matches else 4), self.arena.max_groups)
                rate = self._rates[self._choice()]
                report(self._share_done(), f"{self.hands:,} hands: {rate.mean[0]:+.1f} ± {rate.ci95[0]:.1f}")
        except (KeyboardInterrupt, SystemError) as error:
            # Numba wraps a Ctrl-C that lands in its dispatcher.
            if isinstance(error, SystemError) and not isinstance(error.__cause__, KeyboardInterrupt):
                raise
            self.interrupted = True

    def _share_done(self) -> float:
        plan = self.plan
        share = self.groups / plan.groups if plan.groups else 0.0
        if plan.until and self._rates:
            # Only the width decides when to stop, never the mean, so stopping favours no result.
            widths = share_ci95(self._rates[2]) if plan.plays_matches else self._rates[self._choice()].ci95
            fewest = _TRUSTED_MATCH_GROUPS if plan.plays_matches else _TRUSTED_GROUPS
            share = max(share, min((plan.until / max(widths.max(), 1e-9)) ** 2, self.groups / fewest))
        return share

    def _play_block(self, groups: int, writer: HandWriter | None) -> None:
        arena, big_blind = self.arena, self.plan.game.rules.big_blind
        won, raw, dealt = np.zeros((3, groups, len(self.players)))
        hands = np.zeros(groups)
        for rows in arena.play(groups, [*self._scores.watchers, *([self.details] if self.details else [])]):
            chips = self._scores.chips(rows)
            won += arena.by_group(rows, chips[self._estimator]) / big_blind
            raw += arena.by_group(rows, chips["raw"]) / big_blind
            dealt += arena.by_group(rows, arena.records["starting_stack"][rows, : arena.seats] > 0)
            hands += np.bincount(rows // arena.seats, minlength=groups)
            if self.details:
                self.details.hand_over(rows, chips[self._estimator] / big_blind, chips["raw"] / big_blind)
            for row in rows.tolist() if writer else ():
                names = [self.players[index].name for index in arena.seating[row]]
                writer.write(arena.batch.hand(row), players=names)  # type: ignore[union-attr]

        rates, cut_off = [Rate.of(100 * won, dealt), Rate.of(100 * raw, dealt)], 0
        if self.plan.plays_matches:
            rows = np.arange(groups * arena.seats)
            stacks = arena.records["stack"][rows, : arena.seats]
            leaders = stacks == stacks.max(axis=1, keepdims=True)
            wins = arena.by_group(rows, leaders / leaders.sum(axis=1, keepdims=True))
            rates.append(Rate.of(wins, np.full(wins.shape, arena.seats)))
            cut_off = int((np.count_nonzero(stacks, axis=1) > 1).sum())
        if self.details:
            self.details.block_over()
            self._curve.add(np.column_stack([hands, won / self._seats, raw / self._seats]))
        totals = tuple(old + new for old, new in zip(self._rates, rates, strict=False)) or tuple(rates)
        self._rates, self.hands, self._cut_off = (
            totals,
            self.hands + int(hands.sum()),
            self._cut_off + cut_off,
        )

    @property
    def _seats(self) -> np.ndarray:
        return np.bincount(self.arena.seating[0])

    def _choice(self) -> int:
        """Which of the rates to report. Where play hardly depends on the cards, the raw one is the best."""
        corrected, raw = (rate.deviation.max() for rate in self._rates[:2])
        is_better = raw < 1e-9 or (raw < corrected and self.groups >= _TRUSTED_GROUPS)
        return int(self.plan.estimator == "auto" and is_better)

    def result(self, with_details: bool = True) -> Evaluation:
        choice, details = self._choice(), self.details if with_details else None
        estimator = (self._estimator, "raw")[choice]
        if estimator == "aivat" and not any(player.known for player in self.players):
            estimator = "aivat-light"
        best, raw, *shares = self._rates[choice], *self._rates[1:]
        columns = dict(bb_per_100=best.mean, ci95=best.ci95, raw_bb_per_100=raw.mean, raw_ci95=raw.ci95)
        if shares:
            columns |= dict(win_share=shares[0].mean, win_share_ci95=share_ci95(shares[0]))
        agents = []
        for index, player in enumerate(self.players):
            figures: dict[str, Any] = {name: rounded(column[index]) for name, column in columns.items()}
            figures |= dict(seats=int(self._seats[index]), decisions=player.decisions)
            figures["statistics"] = details and details.statistics(self.numbers[index], raw=bool(choice))
            agents.append(
                AgentResult(player.name, estimator=estimator, illegal_moves=player.illegal_moves, **figures)
            )
        extras: dict[str, Any] = {}
        if shares:
            extras |= dict(matches=self.groups * self.arena.seats, matches_cut_off=self._cut_off)
        if details:
            hands, *curves = self._curve.points().round(2).T.tolist()
            both = curves[: len(agents)], curves[len(agents) :]
            extras["winnings"] = dict(hands=list(map(int, hands)), estimate=both[choice], raw=both[1])
            extras |= dict(cross_table=details.cross_table(), examples=details.examples())
        return Evaluation(
            self.hands,
            agents,
            estimator,
            self.arena.duplicate,
            self.groups,
            self.plan.seed,
            plain_settings(self.plan.game),
            interrupted=self.interrupted,
            **extras,
        )
