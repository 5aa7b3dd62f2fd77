"""What an evaluation found."""

import csv
import dataclasses
import io
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from holdem_env.core.versions import version_columns, versions
from holdem_env.evaluation.leaks.parts import Leaks
from holdem_env.evaluation.stats.example_hands import Example
from holdem_env.evaluation.stats.player_stats import Statistics
from holdem_env.evaluation.stats.series import ByHandNumber
from holdem_env.support.errors import InputError
from holdem_env.support.files import csv_text
from holdem_env.support.interrupts import Interrupted as Interrupted  # A released path.

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LOWER_BOUND = "This is a lower bound on how much the agent can be beaten by. A loss proves nothing."


@dataclasses.dataclass(frozen=True)
class AgentResult:
    """One agent's result. Rates are in big blinds per 100 hands, for each of its seats.

    A game without blinds counts in antes, and a tournament in the big blinds of its first level.

    Attributes:
        name: The agent's name, with a number after it if an earlier agent has the same.
        bb_per_100: The win rate, as `estimator` scores it.
        ci95: The half-width of its 95% interval.
        raw_bb_per_100: The rate of the chips that were really won.
        raw_ci95: The half-width of that rate's interval.
        estimator: The estimator that was used.
        seats: How many seats the agent filled.
        decisions: How many moves it made.
        illegal_moves: How many of those were illegal or could not be read, and were replaced.
        win_share: The share of whole matches that its seats won, if matches were played.
        win_share_ci95: The half-width of that share's interval.
        statistics: How it plays, with `details=True`.
        prize: The mean prize of one of its seats, if tournaments with payouts were played.
        prize_ci95: The half-width of that mean's interval.
        extra_questions: How many views it was asked about beyond its decisions, for AIVAT and for charts.
    """

    name: str
    bb_per_100: float
    ci95: float
    raw_bb_per_100: float
    raw_ci95: float
    estimator: str
    seats: int
    decisions: int
    illegal_moves: int
    win_share: float | None = None
    win_share_ci95: float | None = None
    statistics: Statistics | None = dataclasses.field(default=None, repr=False)
    prize: float | None = None
    prize_ci95: float | None = None
    extra_questions: int = 0


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found. `winnings`, `cross_table` and `examples` come with `details=True`.

    Attributes:
        hands: The hands that were played.
        agents: Each agent's result, in the order given.
        estimator: The estimator that was used.
        duplicate: Whether each deal was replayed in every seating.
        groups: The independent groups of deals, series or matches, from which the intervals come.
        seed: The seed that repeats the run.
        settings: The game's settings.
        matches: The whole matches that were played, if any.
        matches_cut_off: How many of them reached `max_hands`, and went to the chip leader.
        interrupted: Whether Ctrl-C or an agent's failure cut the run short.
        winnings: The big blinds won so far for each seat: "hands", then by agent "estimate" and "raw".
        cross_table: Raw "bb_per_100" and "ci95", by the agent that wins and the one that pays.
        examples: The largest pots and some typical hands.
        warnings: Reasons to distrust the figures, such as too few hands.
        options: The chosen spot from which every episode started, if any.
        leaks: Where the first agent's winnings come from, with `leaks=True`.
        by_hand_number: The win rates in the course of a series, if series were played.
    """

    hands: int
    agents: list[AgentResult]
    estimator: str
    duplicate: bool
    groups: int
    seed: int
    settings: dict[str, Any]
    matches: int | None = None
    matches_cut_off: int | None = None
    interrupted: bool = False
    winnings: dict[str, list[Any]] | None = dataclasses.field(default=None, repr=False)
    cross_table: dict[str, list[list[float]]] | None = dataclasses.field(default=None, repr=False)
    examples: list[Example] = dataclasses.field(default_factory=list, repr=False)
    warnings: list[str] = dataclasses.field(default_factory=list)
    options: dict[str, Any] | None = None
    leaks: Leaks | None = dataclasses.field(default=None, repr=False)
    by_hand_number: ByHandNumber | None = dataclasses.field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Turns the result into plain data.

        Returns:
            What `holdem eval --json` prints.
        """
        optional = "leaks", "by_hand_number"
        fields = {
            name: part for name, part in dataclasses.asdict(self).items() if part or name not in optional
        }
        return fields | versions_entry(self.settings)

    def figure(self) -> "Figure":
        """Draws the win rates by hand number. It needs Matplotlib, which the `train` extra brings.

        Returns:
            A Matplotlib figure, which may be changed and saved.

        Raises:
            InputError: No series were played.
        """
        if self.by_hand_number is None:
            raise InputError(
                "Only series of two hands or more have a figure. Evaluate with episode='series'."
            )
        from holdem_env.evaluation.stats.series_figure import draw

        series = self.hands // self.settings["max_hands"]
        note = f"{series:,} series, scored by {self.estimator}. Bands are 95% intervals over whole series."
        return draw(self.by_hand_number, unit_of(self.settings), note)

    def to_csv(self) -> str:
        """Writes the result as CSV.

        Returns:
            The text that `--csv` writes, with a line for each agent.
        """
        lines = self.to_dict()["agents"]
        for line in lines:
            line |= {"hands": self.hands, "seed": self.seed}
            if line["prize"] is None:
                del line["prize"], line["prize_ci95"]
            for name, figure in (line.pop("statistics") or {}).items():
                if not isinstance(figure, dict):
                    line.setdefault(name, figure)
            line |= version_columns(versions_entry(self.settings)["versions"])
        return as_csv([lines[0], *(line.values() for line in lines)])


def versions_entry(settings: dict[str, Any]) -> dict[str, dict[str, str]]:
    """What a result in the game of `settings` adds to its plain data."""
    return {"versions": versions(settings.get("variant", "no-limit"))}


def unit_of(settings: dict[str, Any]) -> str:
    """What the "bb" of a game's rates are, in words.

    >>> unit_of({"big_blind": 20}), unit_of({"big_blind": 0})
    ('big blinds', 'antes')
    """
    unit = "big blinds" if settings["big_blind"] else "antes"
    return f"first-level {unit}" if settings.get("blind_levels") else unit


def prize_in_words(agent: AgentResult, payouts: list[float]) -> str:
    """A mean prize and its interval, to the fourth digit of the largest payout."""
    decimals = max(3 - math.floor(math.log10(max(payouts))), 0)
    return f"{agent.prize:,.{decimals}f} ± {agent.prize_ci95:,.{decimals}f}"


def as_csv(lines: Iterable[Iterable[Any]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front.

    >>> as_csv([["=1+1", -2.5]])
    '"\\'=1+1",-2.5\\r\\n'
    """
    text = io.StringIO()
    # Quoted, a name stays in one cell even for a reader that splits at semicolons.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [csv_text(cell) if isinstance(cell, str) else cell for cell in line] for line in lines
    )
    return text.getvalue()
