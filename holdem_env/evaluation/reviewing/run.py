"""`review`: from files of hands to each decision's cost, and each player's total."""

import collections
import contextlib
import dataclasses
import os
from collections.abc import Iterable
from typing import Any

from holdem_env.core.versions import versions
from holdem_env.evaluation.budget import OverBudget
from holdem_env.evaluation.leaks.parts import Tally
from holdem_env.evaluation.reviewing.pricing import PricedDecision, PricedHand, Pricer
from holdem_env.evaluation.reviewing.reference import STRAYS, Reference
from holdem_env.evaluation.stats.intervals import MIN_GROUPS
from holdem_env.history import Replay, replay
from holdem_env.solving.cfr import checked_target
from holdem_env.support.errors import InputError, one_of, quote
from holdem_env.support.interrupts import keeps_result, raise_with_result
from holdem_env.support.processes import count_workers
from holdem_env.support.progress import progress_bar

DEFAULT_UNTIL = 1.0
_NAMES_SHOWN, _WARNINGS_SHOWN = 8, 4


@dataclasses.dataclass(frozen=True)
class PlayerCost:
    """What one player's priced decisions cost together.

    Attributes:
        name: The player.
        hands: The hands that the player was dealt into, also those with nothing to price.
        decisions: How many decisions were priced.
        cost_bb: Their total cost, in big blinds.
        bb_per_100: The same, per 100 hands.
        ci95: The half-width of that rate's 95% interval, or None with fewer than 30 hands.
    """

    name: str
    hands: int
    decisions: int
    cost_bb: float
    bb_per_100: float
    ci95: float | None


@dataclasses.dataclass(frozen=True)
class Review:
    """What `review` found.

    Attributes:
        decisions: Each decision that was priced, in the order of the files.
        players: The total of each player who has one, those with the most decisions first.
        hands: How many hands were reviewed.
        skipped: How many decisions were not priced, by reason.
        unread: Each hand or file that could not be replayed, with the reason.
        assumes: What the prices rest on, in sentences.
        warnings: Reasons to distrust the totals.
        interrupted: Whether Ctrl-C or an agent's failure cut the run short.
        extra_questions: How many views the reference agent was asked about.
    """

    decisions: list[PricedDecision] = dataclasses.field(repr=False)
    players: list[PlayerCost]
    hands: int
    skipped: dict[str, int]
    unread: list[str] = dataclasses.field(repr=False)
    assumes: list[str] = dataclasses.field(repr=False)
    warnings: list[str]
    interrupted: bool
    extra_questions: int = dataclasses.field(default=0, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Turns the result into plain data.

        Returns:
            Every field, by name.
        """
        return dataclasses.asdict(self) | {"versions": versions(None)}


def review(
    hands: Any,
    *,
    player: str | None = None,
    reference: Any = None,
    subgame: Any = None,
    from_street: str = "turn",
    until: float = DEFAULT_UNTIL,
    workers: int | str = 1,
    progress: bool = False,
    question_budget: int | None = None,
) -> Review:
    """Prices each recorded decision on a turn or a river that two players began.

    The street is solved with the real bets in its tree, between the ranges that a reference agent would have
    after the same moves. A decision costs what the best move with the player's cards is worth beyond it.

    Args:
        hands: A file or a folder of hands, a list of those, or what `history.replay` gives.
        player: Whose decisions to price, by the name in the files. The default is everyone's.
        reference: Anything that `agents.load` takes, without memory. The default is "heads-up" at a table of
            two, "six-max" at a larger one, and "tight-aggressive" in a limit game.
        subgame: For hands that were played in a subgame, that subgame, whose ranges they then start from.
        from_street: "turn", or "river", which is many times as quick.
        until: The exploitability to solve to, in percent of the pot.
        workers: A number of processes, or "all". It does not change the figures.
        progress: Whether to show a progress bar on standard error.
        question_budget: The most views to ask the reference about. The review stops there, with a warning.
            It uses one process.

    Returns:
        The decisions, each player's total, and a count of what was skipped.

    Raises:
        InputError: An argument is not valid, no hand can be read, or `player` is in none of them.
        AgentError: The reference fails. It holds the review of the hands that are done.
        Interrupted: After Ctrl-C. It holds the review of the hands that are done.
    """
    from_street, workers = (
        one_of("street to review from", from_street, ("turn", "river")),
        count_workers(workers),
    )
    pricer = Pricer(
        Reference(reference, subgame, question_budget), player, from_street, checked_target(until)
    )
    questions = pricer.reference.questions
    replays, unread = _read(hands, player)
    done: list[PricedHand] = []
    try:
        with progress_bar("Reviewing", progress) as report:
            results: Any = (pricer.price(hand) for hand in replays)
            if (workers := min(questions.workers(workers), len(replays))) > 1:
                results = questions.map_in_workers(pricer.price, replays, workers, "The reference agent")
            with contextlib.closing(results):
                for result in results:
                    done.append(result)
                    report(len(done) / len(replays), f"{len(done):,} of {len(replays):,} hands")
    except OverBudget:
        if not done:
            raise
        summary = _summary(pricer, done, unread, interrupted=True)
        summary.warnings.append(questions.stop_warning(len(done), len(replays), "hands"))
        return summary
    except BaseException as error:
        if not keeps_result(error):
            raise
        raise_with_result(error, _summary(pricer, done, unread, interrupted=True))
    return _summary(pricer, done, unread, interrupted=False)


def _read(hands: Any, player: str | None) -> tuple[list[Replay], list[str]]:
    """The hands to review, and what is wrong with those that cannot be."""
    items = (
        hands if isinstance(hands, Iterable) and not isinstance(hands, str | bytes | os.PathLike) else [hands]
    )
    found = [hand for item in items for hand in ([item] if isinstance(item, Replay) else replay(item))]
    unread = [f"{hand.source}: {hand.message}" for hand in found if hand.status == "error"]
    replays = [hand for hand in found if hand.status != "error"]
    if not replays:
        raise InputError(" ".join(["There is no hand to review.", *unread[:1]]))
    names = collections.Counter(name for hand in replays for name in hand.players)
    if player is not None and not (isinstance(player, str) and player in names):
        most = ", ".join(quote(name) for name, _ in names.most_common(_NAMES_SHOWN))
        raise InputError(f"No hand has a player named {quote(player)}. The most active are {most}.")
    return [hand for hand in replays if player is None or player in hand.players], unread


def _summary(pricer: Pricer, done: list[PricedHand], unread: list[str], interrupted: bool) -> Review:
    decisions = [decision for hand in done for decision in hand.decisions]
    counts, dealt = collections.Counter(decision.player for decision in decisions), collections.Counter[str]()
    tallies, skipped = {name: Tally() for name in counts}, collections.Counter[str]()
    for hand in done:
        skipped += hand.skipped
        for name in tallies.keys() & hand.players:
            tallies[name].add(
                {"cost": 100 * sum(one.cost_bb for one in hand.decisions if one.player == name)}
            )
            dealt[name] += 1
    players = []
    for name, count in counts.most_common():
        rate, ci95 = tallies[name].rate("cost")
        total = round(rate * dealt[name] / 100, 4)
        players.append(
            PlayerCost(name, dealt[name], count, total, rate, ci95 if dealt[name] >= MIN_GROUPS else None)
        )

    references = (
        " or ".join(sorted({quote(hand.reference) for hand in done if hand.reference})) or "the reference"
    )
    assumes = [
        f"Each street begins with the ranges that {references} would have after the same moves, and at each "
        f"move {STRAYS:.0%} of a range strays from that.",
        f"From there the opponent plays the solver's strategy, to {pricer.until:g}% of the pot, and the "
        "player makes the best moves after this one. So exploiting the real opponent can show a cost.",
        "The tree has the real bets and a few sizes more. There is no rake, and a chip is worth a chip.",
    ]
    warnings = list(dict.fromkeys(warning for hand in done for warning in hand.warnings))[:_WARNINGS_SHOWN]
    if skipped["the player's cards are hidden"]:
        warnings.append(
            "Decisions with hidden cards are left out, and those are most folds. The totals lean to hands "
            "that were shown, and are too low."
        )
    if players and players[0].decisions < 100:
        warnings.append(
            "A few large errors make most of a total, so with under 100 decisions its interval is rough."
        )
    reasons, asked = dict(skipped.most_common()), pricer.reference.questions.asked
    return Review(decisions, players, len(done), reasons, unread, assumes, warnings, interrupted, asked)
