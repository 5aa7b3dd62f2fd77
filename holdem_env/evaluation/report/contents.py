"""Turns each kind of result into the data that the page's script draws."""

import dataclasses
import functools
import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.variants import VARIANTS
from holdem_env.encoding.views import Views
from holdem_env.evaluation.exploiters.endgame import EndgameResult
from holdem_env.evaluation.exploiters.exact import ExactValue, Exploitability, seat_names
from holdem_env.evaluation.exploiters.lbr.run import LbrResult
from holdem_env.evaluation.exploiters.response.samples import cut_in_words
from holdem_env.evaluation.exploiters.targets import load_target
from holdem_env.evaluation.league import HOW_RANKS_WORK, RoundRobin
from holdem_env.evaluation.plan import plain_settings
from holdem_env.evaluation.report.hand_sample import RecordedHands
from holdem_env.evaluation.report.storyboard import cut_short, storyboard
from holdem_env.evaluation.results import LOWER_BOUND, Evaluation, Example, prize_in_words, unit_of
from holdem_env.evaluation.stats.hand_counts import MADE_HANDS, SINGLE_CARDS
from holdem_env.evaluation.stats.intervals import TRUSTED_GROUPS
from holdem_env.evaluation.stats.player_stats import Charts, Statistics
from holdem_env.evaluation.stats.preflop_charts import Spots
from holdem_env.evaluation.stats.series import ByHandNumber
from holdem_env.history import replay_text
from holdem_env.ranges.holdings import STARTING_HANDS
from holdem_env.sim.game import Game

_ROOM = 1_300_000  # bytes for all the charts, and as many again for the hands
_MOST_PLAYERS = 24  # of recorded hands, the most active

Data = dict[str, Any]

# The kinds of chart, each with the hands that its cells stand for.
_CHARTS: list[Data] = [
    {
        "title": "Starting hands",
        "hands": STARTING_HANDS,
        "columns": 13,
        "note": "Suited hands lie above the diagonal.",
    },
    {
        "title": "Starting hands",
        "hands": SINGLE_CARDS,
        "columns": 3,
        "note": "The first round, by the hole card.",
    },
    {
        "title": "Made hands",
        "hands": MADE_HANDS,
        "columns": 3,
        "note": "The first round, by what the hole cards make with the board, which may do it alone.",
    },
]


@functools.singledispatch
def describe(result: Any) -> Data:
    """The data for the page of anything that `write_report` takes. Each kind of result registers below."""
    several = isinstance(result, Iterable) and not isinstance(result, str | bytes)
    return _recorded(RecordedHands(result if several else [result]))


@describe.register
def _evaluation(result: Evaluation) -> Data:
    names = [cut_short(agent.name) for agent in result.agents]
    facts = [f"{'duplicate' if result.duplicate else 'independent'} deals"]
    payouts = result.settings.get("payouts")
    if result.matches:
        facts.insert(0, f"{result.matches:,} {'tournaments' if payouts else 'matches'}")
    return _arena(result, facts) | {
        "title": " vs ".join(names) if len(names) == 2 else f"{len(names)} agents at one table",
        "prizes": payouts and [prize_in_words(agent, payouts) for agent in result.agents],
        "winnings": result.winnings,
        "by_hand_number": result.by_hand_number and _by_hand_number(result.by_hand_number),
        "cross_table": result.cross_table,
        "cross_note": "What each row won from each column, in raw bb/100 for each seat.",
    }


def _by_hand_number(rates: ByHandNumber) -> Data:
    return vars(rates) | {"agents": [vars(agent) | {"name": cut_short(agent.name)} for agent in rates.agents]}


@describe.register
def _round_robin(result: RoundRobin) -> Data:
    return _arena(result, []) | {
        "title": f"Round robin of {len(result.agents)} agents",
        "remark": f"Each rate is the mean over the agent's opponents. {HOW_RANKS_WORK}",
        "order": [result.agents.index(agent) for agent in result.ranking],
        "verdicts": result.verdicts,
        "cross_table": {name: result.cross_table[name] for name in ("bb_per_100", "ci95")},
        "cross_note": f"What each row wins against each column, in bb/100 ({result.estimator}).",
    }


def _arena(result: Evaluation | RoundRobin, facts: list[str]) -> Data:
    agents: list[Any] = result.agents
    if result.options:
        facts = [*facts, "from a chosen spot"]
    return _run(result, facts) | {
        "options": result.options,
        "estimator": result.estimator,
        "agents": [{**vars(a), "name": cut_short(a.name), "statistics": None, "beats": None} for a in agents],
        **_players({agent.name: agent.statistics for agent in agents if agent.statistics}),
    }


def _run(result: Evaluation | RoundRobin | LbrResult, facts: list[str]) -> Data:
    """What the pages of all results that were played out have in common."""
    return {
        "facts": _all_facts([f"{result.hands:,} hands", *facts], result.settings, result.interrupted),
        "seed": str(result.seed),  # As text, since a script's numbers end at 2**53.
        "settings": result.settings,
        "unit": unit_of(result.settings),
        "warnings": result.warnings,
        "hands": _that_fit([*map(_example, result.examples)]),
        "hands_in_all": result.hands,
        **_leaks(result),
    }


@describe.register
def _lbr(result: LbrResult) -> Data:
    figures = ("bb_per_100", "ci95", "raw_bb_per_100", "raw_ci95")
    facts = [f"from the {result.from_street}"]
    if result.illegal_moves:
        facts.append(f"{result.illegal_moves:,} illegal moves replaced")
    facts.append(f"{result.extra_questions:,} extra questions")
    return _run(result, facts) | {
        "title": f"Local best response vs {cut_short(result.agent)}",
        "estimator": "luck taken out",
        "remark": LOWER_BOUND,
        "agents": [{"name": "lbr"} | {name: getattr(result, name) for name in figures}],
        "winnings": result.winnings,
        **_players(result.statistics),
    }


@describe.register
def _exact(result: ExactValue) -> Data:
    seats = [f"as the {name}" for name in seat_names(result.settings)]
    rows = [("mean of both seats", result.bb_per_100, result.ci95 if result.boards else None)]
    rows += [(seats[0], result.as_small_blind, None), (seats[1], result.as_big_blind, None)]
    page = _summed(result, [f"{result.boards:,} boards"] if result.boards else []) | {
        "title": "Exact value",
        "agents": [{"name": name, "bb_per_100": rate, "ci95": ci95} for name, rate, ci95 in rows],
    }
    if result.boards:
        page |= {"agents": page["agents"][:1], "estimator": "raw", "method": "Each board is summed exactly."}
    else:
        page["decimals"] = 3
    if isinstance(result, Exploitability):
        page |= {
            "title": f"Exact best response vs {cut_short(result.agent)}",
            "remark": cut_in_words(vars(result)),
        }
    return page


@describe.register
def _endgame(result: EndgameResult) -> Data:
    of_pot = (
        f"That is {result.pct_of_pot:.1f} ± {result.pct_of_pot_ci95:.1f}% of the pots that begin the street."
    )
    return _summed(result, [f"from the {result.from_street}", f"{result.spots:,} spots"]) | {
        "title": f"Endgame best response vs {cut_short(result.agent)}",
        "estimator": "raw",
        "method": "Each spot is summed exactly.",
        "remark": f"{of_pot} {cut_in_words(vars(result))} {LOWER_BOUND}",
        "agents": [{"name": "best response", "bb_per_100": result.bb_per_100, "ci95": result.ci95}],
    }


def _summed(result: ExactValue | EndgameResult, facts: list[str]) -> Data:
    """What the pages of all results that were summed over the deals have in common."""
    settings = result.settings or Game().settings()
    facts = [*facts, f"{result.extra_questions:,} extra questions"]
    return {
        "facts": _all_facts(facts, settings, result.interrupted),
        "unit": unit_of(settings),
        "seed": None if result.seed is None else str(result.seed),
        "settings": settings,
        "warnings": result.warnings,
        **_leaks(result),
    }


def _leaks(result: Any) -> Data:
    leaks = getattr(result, "leaks", None)
    return {"leaks": dataclasses.asdict(leaks) | {"hands": STARTING_HANDS}} if leaks else {}


def exact_response(
    result: Exploitability, agent: str, settings: Data, question_budget: int | None = None
) -> Data:
    """What `describe` gives, and in push/fold the charts of the agent that was exploited."""
    if result.settings["variant"] != "no-limit" or "subgame" in result.settings:
        return _exact(result)
    settings = {"actions": "push-fold", **settings}
    game = Game(**settings)
    target = load_target(agent, game, "exact", question_budget)
    target.questions.asked = result.extra_questions
    spots, hand = Spots(target), Hand(game.rules, seed=0)
    while not hand.is_over and not hand.at_showdown:
        spots.keep(Views.of(hand))
        hand.play("all-in" if hand.max_raise_to else "call")
    charts = _as_lists(spots.charts(), {}, STARTING_HANDS)
    return _exact(dataclasses.replace(result, extra_questions=target.questions.asked)) | {
        "settings": plain_settings(game),
        "chart": _CHARTS[0],
        "charts": [{"name": cut_short(target.name), "preflop": charts}],
    }


def _all_facts(of_run: list[str], settings: Data, interrupted: bool) -> list[str]:
    facts = [*of_run, *_game_facts(settings)]
    return [*facts, "stopped early"] if interrupted else facts


def _game_facts(settings: Data) -> list[str]:
    facts = [] if settings["variant"] == "no-limit" else [VARIANTS[settings["variant"]].title]
    facts.append(f"{settings['num_players']} seats")
    if subgame := settings.get("subgame"):
        board = f"the board {subgame['board']}" if "board" in subgame else f"a random {subgame['street']}"
        facts.append(f"from {board}, with a pot of {subgame['pot']:,} and {subgame['stack']:,} behind")
    else:
        stacks, unit = (
            settings.get("stack_range") or settings["stack"],
            settings["big_blind"] or settings["ante"],
        )
        low, high = (f"{stack / unit:,.4g}" for stack in (np.min(stacks), np.max(stacks)))
        facts.append(f"{low if low == high else f'{low} to {high}'} {unit_of(settings)} deep")
    if settings["episode"] == "series":
        facts.append(f"series of {settings['max_hands']:,} hands")
    if payouts := settings.get("payouts"):
        facts.append(f"payouts of {' / '.join(f'{prize:,.12g}' for prize in payouts)}")
    return facts


def _example(example: Example) -> Data:
    (replay,) = replay_text(example.phh)
    return storyboard(replay, example.kind, example.strategies) | {"source": ""}


@describe.register
def _recorded(hands: RecordedHands) -> Data:
    statistics = hands.players.statistics(_MOST_PLAYERS)
    everyone = len(hands.players.numbers)
    facts = [f"{count:,} {status}" for status, count in hands.statuses.items()]
    facts.append(f"{everyone:,} players")
    if everyone > len(statistics):
        facts[-1] += f", the {len(statistics)} most active shown"
    total = hands.statuses.total()
    return {
        "title": "1 recorded hand" if total == 1 else f"{total:,} recorded hands",
        "facts": facts,
        "unit": " or ".join(sorted(hands.units, reverse=True)),
        "estimator": "raw",
        "remark": "Rates are before any rake and cash-outs. "
        f"An interval from fewer than {TRUSTED_GROUPS:,} hands is often too narrow.",
        "hands_first": True,
        "agents": [
            {"name": cut_short(name), "bb_per_100": own.bb_per_100, "ci95": own.ci95}
            for name, own in statistics.items()
        ],
        **_players(statistics),
        "hands": _that_fit([storyboard(replay, kind) for kind, replay in hands.examples(statistics)]),
        "hands_in_all": total,
    }


def _players(statistics: dict[str, Statistics]) -> Data:
    """Each one's statistics, and the charts of as many as there is room for."""
    players, charts, kind = [], [], _kind_of_chart(statistics.values())
    for name, own in statistics.items():
        figures = dataclasses.asdict(
            dataclasses.replace(own, preflop={}, preflop_counts={}, made_hand_counts={})
        )
        players.append(figures | {"name": cut_short(name)})
        counts = own.made_hand_counts if kind["hands"] is MADE_HANDS else own.preflop_counts
        charts.append({"name": cut_short(name), "preflop": _as_lists(own.preflop, counts, kind["hands"])})
    return {"players": players, "chart": kind, "charts": _that_fit(charts)}


def _kind_of_chart(statistics: Iterable[Statistics]) -> Data:
    """The first that anybody has. Only recorded hands can be of several games."""
    charts = [charts for own in statistics for charts in (own.preflop, own.made_hand_counts)]
    seen = {
        hand
        for by_position in charts
        for by_faced in by_position.values()
        for chart in by_faced.values()
        for hand in chart
    }
    return next((kind for kind in _CHARTS if seen.intersection(kind["hands"])), _CHARTS[0])


def _that_fit(entries: list[Data]) -> list[Data]:
    sizes = np.cumsum([len(json.dumps(entry, separators=(",", ":"))) for entry in entries])
    return entries[: np.count_nonzero(sizes <= _ROOM)]


def _as_lists(shares: Charts, counts: Charts, hands: Sequence[str]) -> Data:
    """By position and action faced, the cells in order: counts where there are any, and else shares."""
    spots: Data = {}
    for charts in counts, shares:
        for position, by_faced in charts.items():
            for faced, chart in by_faced.items():
                cells = [[*chart[cell].values()] if cell in chart else 0 for cell in (*hands, "hidden")]
                if any(cells):
                    spots.setdefault(position, {}).setdefault(
                        faced, {"asked": charts is shares, "cells": cells}
                    )
    return spots
