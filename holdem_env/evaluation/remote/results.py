"""What a match that was dealt elsewhere found."""

import array
import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from holdem_env.core.rules import SETTINGS, Rules
from holdem_env.evaluation.arena.players import Player
from holdem_env.evaluation.results import versions_entry
from holdem_env.evaluation.stats.intervals import Rate, rounded, short_run_warnings


@dataclasses.dataclass(frozen=True)
class RemoteMatch:
    """Our agent's result at somebody else's table. Rates are in big blinds, or antes, per 100 hands.

    Attributes:
        name: The agent's name.
        hands: The hands that were finished, with those of the runs that this one resumed.
        chips: What the agent won in them, as the other side counts it.
        bb_per_100: The rate of those chips.
        ci95: The half-width of its 95% interval, and None for a single hand.
        estimator: The best way to take out luck that the known cards allow: "aivat-light", "all-in" or "raw".
        less_luck_bb_per_100: The same win rate, as `estimator` scores it.
        less_luck_ci95: The half-width of that rate's interval.
        unfinished: The hands that were given up because a move of ours got no reply.
        decisions: How many moves the agent made in this run.
        illegal_moves: How many of those were illegal, and were replaced.
        seed: The seed of the agent's choices.
        settings: The game's rules.
        interrupted: Whether Ctrl-C or an error cut the match short.
        warnings: Reasons to distrust the figures, such as too few hands.
    """

    name: str
    hands: int
    chips: float
    bb_per_100: float
    ci95: float | None
    estimator: str
    less_luck_bb_per_100: float
    less_luck_ci95: float | None
    unfinished: int
    decisions: int
    illegal_moves: int
    seed: int
    settings: dict[str, Any]
    interrupted: bool
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Turns the result into plain data.

        Returns:
            What `holdem connect --json` prints.
        """
        return dataclasses.asdict(self) | versions_entry(self.settings)


class Winnings:
    """The chips of each hand, by every estimator that has been able to score them all.

    Args:
        estimators: Those to try, from the best to "raw".
    """

    def __init__(self, *estimators: str) -> None:
        self._chips = {name: array.array("d") for name in estimators}
        self.hands = self.unfinished = 0
        self.warnings: list[str] = []

    def add(self, chips: Mapping[str, float]) -> None:
        self._chips = {name: earlier for name, earlier in self._chips.items() if name in chips}
        for name, earlier in self._chips.items():
            earlier.append(chips[name])
        self.hands += 1  # Last, so that Ctrl-C leaves no hand half counted.

    def result(self, player: Player, rules: Rules, seed: int, interrupted: bool) -> RemoteMatch | None:
        """None if there is no hand yet."""
        if not self.hands:
            return None
        estimator = next(iter(self._chips))
        chips = np.column_stack([self._chips[name][: self.hands] for name in ("raw", estimator)])
        rate = Rate.of(100 * chips / rules.unit, np.ones(chips.shape))
        raw_ci95, ci95 = (rounded(width) if self.hands > 1 else None for width in rate.ci95)
        warnings = self.warnings + short_run_warnings(self.hands, 1)
        if self.unfinished:
            warnings.append(
                f"Hands that were given up because a move got no reply are left out: {self.unfinished:,}. "
                "A long hand is the likelier to be lost, so many of them would bias the rate."
            )
        return RemoteMatch(
            name=player.name,
            hands=self.hands,
            chips=rounded(chips[:, 0].sum()),
            bb_per_100=rounded(rate.mean[0]),
            ci95=raw_ci95,
            estimator=estimator,
            less_luck_bb_per_100=rounded(rate.mean[1]),
            less_luck_ci95=ci95,
            unfinished=self.unfinished,
            decisions=player.decisions,
            illegal_moves=player.illegal_moves,
            seed=seed,
            settings={name: getattr(rules, name) for name in SETTINGS},
            interrupted=interrupted,
            warnings=warnings,
        )
