"""Local best response (Lisý and Bowling, 2017): a lower bound on how much an agent can be beaten by."""

import contextlib
import dataclasses
import os
from typing import Any

import numpy as np

from holdem_env.core.deck import checked_seed
from holdem_env.core.errors import InputError, one_of, quote, whole_number
from holdem_env.core.progress import progress_bar
from holdem_env.core.table import STREETS
from holdem_env.encoding.actions import Actions, BetSizes
from holdem_env.envs.game import Game
from holdem_env.evaluation.duel_details import DuelDetails
from holdem_env.evaluation.intervals import MIN_GROUPS, Rate
from holdem_env.evaluation.lbr_hands import Block, Duel, seat_of
from holdem_env.evaluation.lbr_workers import count_cores, play_blocks
from holdem_env.evaluation.plan import open_record, plain_settings
from holdem_env.evaluation.results import Example, Interrupted, is_ctrl_c
from holdem_env.evaluation.targets import heads_up_game, load_target
from holdem_env.evaluation.tracking import Statistics

DEFAULT_HANDS = 2000
_KEYWORDS = ("hands", "seed", "from_street", "sizes", "workers", "details", "record", "progress")


@dataclasses.dataclass(frozen=True)
class LbrResult:
    """What the exploiter won, in big blinds per 100 hands and as the mean of both seats."""

    agent: str
    bb_per_100: float
    ci95: float
    raw_bb_per_100: float  # the chips really won
    raw_ci95: float
    hands: int
    from_street: str
    sizes: list[float | str]
    decisions: int  # the agent's
    illegal_moves: int
    seed: int
    settings: dict[str, Any]
    interrupted: bool = False
    # With `details=True`: each player's statistics by name, and the rest as in `Evaluation`.
    statistics: dict[str, Statistics] = dataclasses.field(default_factory=dict, repr=False)
    winnings: dict[str, list[Any]] | None = dataclasses.field(default=None, repr=False)
    examples: list[Example] = dataclasses.field(default_factory=list, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(dataclasses.replace(self, settings=plain_settings(Game(**self.settings))))


def local_best_response(
    agent: Any,
    *,
    hands: int = DEFAULT_HANDS,
    seed: int | None = None,
    from_street: str = "preflop",
    sizes: BetSizes | None = None,
    workers: int | str = 1,
    details: bool = False,
    record: str | os.PathLike[str] | None = None,
    progress: bool = False,
    **settings: Any,
) -> LbrResult:
    """What a player who tracks `agent`'s range, and looks one move ahead, wins from it heads-up.

    The exploiter checks or calls before `from_street`. From there it may also fold, go all-in, or raise by
    one of `sizes`: pot fractions, by default the pot. `workers` is a number of processes or "all", and does
    not change the figures. `details` keeps what a report shows, and `record` is a `.phhs` file for the
    hands. Ctrl-C raises `Interrupted`.

    >>> result = local_best_response("always-fold", hands=100)
    >>> result.bb_per_100, result.ci95
    (75.0, 0.0)
    """
    game = heads_up_game("lbr", settings, _KEYWORDS)
    hands = whole_number("hands", hands, 2 * MIN_GROUPS)
    from_street = one_of("street", "preflop" if from_street == "pre-flop" else from_street, STREETS)
    workers = count_cores() if workers == "all" else whole_number("workers, if not 'all',", workers, 1, 1024)
    menu, target = _menu(game, from_street, sizes), load_target(agent, game, "lbr")
    whole_pairs, keep_hands = hands + hands % 2, details or record is not None
    duel = Duel(target, menu, from_street, checked_seed(seed), whole_pairs, keep_hands)
    writer = open_record(record)
    totals = _Totals(duel, DuelDetails(duel) if details else None)
    try:
        with progress_bar("Exploiting", progress) as report:
            blocks = play_blocks(duel, workers, lambda done: report(done / duel.hands, totals.remark))
            with contextlib.closing(blocks):
                for block in blocks:
                    if writer:
                        for number, hand in enumerate(block.hands, totals.hands):
                            writer.write(hand, players=duel.names_at(seat_of(number)))
                    totals.add(block)
                    report(totals.hands / duel.hands, totals.remark)
    except BaseException as error:
        if not is_ctrl_c(error):
            raise
        raise Interrupted(totals.final() if totals.hands else None) from None
    return totals.final()


def _menu(game: Game, from_street: str, sizes: BetSizes | None) -> Actions:
    if game.actions.kind != "push-fold":
        if isinstance(sizes, list | tuple) and sizes and isinstance(sizes[-1], str) and sizes[-1] == "all-in":
            sizes = sizes[:-1]
        try:
            return Actions("menu", (1,) if sizes is None else sizes)
        except InputError as error:
            raise InputError(f"Cannot use {quote(sizes)} as the exploiter's sizes: {error}") from None
    if from_street != "preflop" or sizes is not None:
        raise InputError(
            "In a push/fold game the exploiter only folds or goes all-in, before the flop. "
            "Leave out its street and its sizes, or actions='push-fold'."
        )
    return game.actions


class _Totals:
    """The interval comes from pairs of hands, one in each blind, so that position adds nothing to it."""

    def __init__(self, duel: Duel, details: DuelDetails | None) -> None:
        self.duel, self.details, self.remark = duel, details, ""
        self.hands = self.decisions = self.illegal_moves = 0
        self._rate: Rate | None = None

    def add(self, block: Block) -> None:
        if self.details:
            for number, (hand, chips) in enumerate(zip(block.hands, block.chips, strict=True), self.hands):
                self.details.add(hand, seat_of(number), chips)
        pairs = block.chips.reshape(-1, 2, 2).sum(axis=1) * 100 / self.duel.target.game.rules.big_blind
        rate = Rate.of(pairs, np.full(pairs.shape, 2))
        self._rate = rate if self._rate is None else self._rate + rate
        self.hands += len(block.chips)
        self.decisions += block.decisions
        self.illegal_moves += block.illegal_moves
        result = self.result()
        self.remark = f"{result.bb_per_100:+.1f} ± {result.ci95:.1f} bb/100"

    def final(self) -> LbrResult:
        result = self.result()
        more = self.details.fields(result.bb_per_100, result.ci95) if self.details else {}
        return dataclasses.replace(result, **more)

    def result(self) -> LbrResult:
        assert self._rate is not None
        duel = self.duel
        bb_per_100, raw_bb_per_100 = self._rate.mean.round(6).tolist()
        ci95, raw_ci95 = self._rate.ci95.round(6).tolist()
        # Where the cards never changed a result, there is no luck, and correcting for it would add some.
        if raw_ci95 == 0:
            bb_per_100, ci95 = raw_bb_per_100, raw_ci95
        return LbrResult(
            agent=duel.target.name,
            bb_per_100=bb_per_100,
            ci95=ci95,
            raw_bb_per_100=raw_bb_per_100,
            raw_ci95=raw_ci95,
            hands=self.hands,
            from_street=duel.from_street,
            sizes=[*duel.menu.bet_sizes, "all-in"],
            decisions=self.decisions,
            illegal_moves=self.illegal_moves,
            seed=duel.seed,
            settings=duel.target.game.settings(),
            interrupted=self.hands < duel.hands,
        )
