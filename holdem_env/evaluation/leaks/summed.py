"""The leaks that an exact best response found, pooled over its boards or spots."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from holdem_env.agents.base import Agent
from holdem_env.core.hand import Hand
from holdem_env.core.moves import FOLD
from holdem_env.core.rules import Rules
from holdem_env.encoding.views import Views
from holdem_env.evaluation.exploiters import push_fold
from holdem_env.evaluation.exploiters.response.starts import Start
from holdem_env.evaluation.exploiters.targets import Target, load_target
from holdem_env.evaluation.leaks.comparison import KEPT_SPOTS, Choice, Costs
from holdem_env.evaluation.leaks.parts import Leaks, Part, Tally
from holdem_env.evaluation.leaks.words import Act, Situation, kind_of_board
from holdem_env.evaluation.stats.intervals import MIN_GROUPS, rounded
from holdem_env.ranges.holdings import HOLDINGS
from holdem_env.support.student import t_quantile

_COMPARED = {5: 40, 4: 5}  # the most starts of a sample that are solved, by the cards on their board
_BY_COST = (
    "A line's part is what the exploiter would lose if the solver made the agent's decisions there. "
    "To win it, the exploiter takes risks that the solver would punish."
)
_BY_ENDING = (
    "This game is too large to solve beside the response, so each hand's chips count where its first round "
    "of betting ended. A fold pays the other player even when it is right."
)


def compared(starts: Sequence[Start], board_size: int | None = None) -> Sequence[Start]:
    """The starts at which the solver is asked. They come first, and so are a fair sample.

    `board_size` is that of the spots, if the starts only lead to them.
    """
    return starts[: _COMPARED.get(board_size or len(starts[0].board))] if starts else starts


def summed_leaks(
    starts: Sequence[Start], outcomes: Sequence[Any], scales: Sequence[float], is_sample: bool
) -> Leaks:
    """`outcomes` are the `SpotValues` of the first starts, and `scales` turn each one's chips to bb/100."""
    rates = np.array([np.mean(outcome.chips) for outcome in outcomes]) * scales
    boards = [kind_of_board(start.board) for start in starts[: len(outcomes)]]
    whole, lines = Tally(is_sample), Tally(is_sample)
    for board, rate in zip(boards, rates, strict=True):
        whole.add({("board", board): rate})

    found: list[Costs] = [outcome.costs for outcome in outcomes[: len(compared(starts))]]
    is_solved = any(costs.is_solved for costs in found)
    choices: dict[Situation, Any] = collections.defaultdict(float)
    for costs, rate, scale in zip(found, rates, scales, strict=False):
        amounts: dict[Any, float] = collections.defaultdict(float)
        for key, chips in costs.chips.items():
            amounts["line", key] += chips * scale
            amounts["street", key[0]] += chips * scale
        if is_solved:
            amounts["rest", "what the solver would win back"] = rate - sum(costs.chips.values()) * scale
        lines.add(amounts)
        for situation, shares in costs.choices.items():
            choices[situation] += shares * scale

    rest, notes = lines.parts("rest"), _board_notes(boards, rates) if is_sample else []
    if len(found) < len(rates):
        gap = rounded(rates.mean() - rates[: len(found)].mean())
        rest.append(Part("the luck of which spots were solved", gap, is_rest=True))
        few = " So few give rough intervals." if len(found) < MIN_GROUPS else ""
        notes.append(f"Streets and lines come from the first {len(found)} of {len(rates):,} spots.{few}")
    spots = [
        (chips * scale, spot)
        for costs, scale in zip(found, scales, strict=False)
        for chips, spot in costs.spots
    ]
    by_words = {(spot.board, *spot.history): spot for _, spot in sorted(spots, key=lambda entry: -entry[0])}
    return Leaks(
        _BY_COST if is_solved else _BY_ENDING,
        lines.parts("street") + rest,
        [_line(lines, key, choices) for key in lines.keys("line")] + rest,
        whole.parts("board"),
        list(by_words.values())[:KEPT_SPOTS],
        notes,
    )


def _line(tally: Tally, key: Any, choices: dict[Situation, np.ndarray]) -> Part:
    if key not in choices:
        return tally.part(("line", key), ": ".join(key))
    agent, solver = choices[key] / choices[key][1].sum()
    shares = {"agent": agent.round(4).tolist(), "solver": solver.round(4).tolist()}
    return tally.part(("line", key), f"{key.street}: {key.line}", words=key.compare(agent, solver), **shares)


def _board_notes(boards: list[str], rates: np.ndarray) -> list[str]:
    """A kind of board can have a large part only because it is common."""
    notes = []
    for kind in sorted(set(boards)):
        own, others = rates[np.equal(boards, kind)], rates[np.not_equal(boards, kind)]
        if (freedom := min(len(own), len(others)) - 1) < 4:
            continue
        error = (own.var(ddof=1) / len(own) + others.var(ddof=1) / len(others)) ** 0.5
        if own.mean() - others.mean() > 1.15 * t_quantile(freedom) * error:  # It allows for four kinds.
            notes.append(f"Boards of the kind '{kind}' pay more than their share, and that is no noise.")
    if not notes and len(set(boards)) > 1:
        notes.append("No kind of board pays more than its share, beyond noise.")
    return notes


def push_fold_costs(rules: Rules, target: Target, response: Agent) -> Costs:
    """In push/fold the solver is `push-fold-nash`, and each blind has one decision."""
    costs, nash = Costs(), load_target("push-fold-nash", target.game, "exact")
    exploiter = Target(response, response.name, target.game)
    won = np.subtract(push_fold.value(rules, exploiter, target), push_fold.value(rules, exploiter, nash))
    hand, acts, chance = Hand(rules, seed=0), list[Act](), 1.0
    while not hand.is_over and not hand.at_showdown:
        view, history = Views.of(hand), [str(move) for move in hand.history]
        own, solver, pushes = (push_fold.all_in_chances(view, one) for one in (target, nash, exploiter))
        move = push_fold.push_at(view)
        if hand.to_call and chance:
            strategies = np.array([[1 - own, own], [1 - solver, solver]])
            situation, everything = Situation.after("preflop", acts), np.ones(len(HOLDINGS))
            choice = Choice(
                situation, "", history, hand.pot, chance, (FOLD, move), HOLDINGS, everything, strategies
            )
            costs.add(choice, float(won[int(hand.actor != hand.button)]), rules.unit)
        acts.append(Act(False, "raise" if move > 0 else "call", all_in=True))
        chance = float(pushes.mean())
        hand.play(move)
    return costs
