"""Turns each kind of result into the data that the page's script draws."""

import dataclasses
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.encoding.views import Views
from holdem_env.evaluation.exploiters.lbr.run import LbrResult
from holdem_env.evaluation.exploiters.push_fold import ExactValue
from holdem_env.evaluation.exploiters.targets import load_target
from holdem_env.evaluation.league import RoundRobin
from holdem_env.evaluation.plan import plain_settings
from holdem_env.evaluation.report.recorded import RecordedHands
from holdem_env.evaluation.report.replayer import shortened, storyboard
from holdem_env.evaluation.results import LOWER_BOUND, Evaluation, Example
from holdem_env.evaluation.stats.player_stats import STARTING_HANDS, Charts, Statistics
from holdem_env.evaluation.stats.preflop_charts import Spots
from holdem_env.history import Replay, replay_text
from holdem_env.sim.game import Game
from holdem_env.support.errors import InputError, quote

_CHART_BYTES = 1_300_000  # for all agents together
_MOST_PLAYERS = 24  # of recorded hands, the most active

Data = dict[str, Any]


def describe(result: Any) -> Data:
    if isinstance(result, Evaluation):
        return _evaluation(result)
    if isinstance(result, RoundRobin):
        return _round_robin(result)
    if isinstance(result, LbrResult):
        return _lbr(result)
    if isinstance(result, ExactValue):
        return _exact(result)
    if isinstance(result, RecordedHands):
        return _recorded(result)
    if isinstance(result, Replay):
        return _recorded(RecordedHands([result]))
    if isinstance(result, Iterable) and not isinstance(result, str | bytes):
        return _recorded(RecordedHands(result))
    raise InputError(f"A report takes a result of this package, or replays, not {quote(result)}.")


def _evaluation(result: Evaluation) -> Data:
    names = [shortened(agent.name) for agent in result.agents]
    facts = [f"{result.hands:,} hands", f"{'duplicate' if result.duplicate else 'independent'} deals"]
    if result.matches:
        facts.insert(0, f"{result.matches:,} matches")
    return _arena(result, facts) | {
        "title": " vs ".join(names) if len(names) == 2 else f"{len(names)} agents at one table",
        "estimator": result.estimator,
        "winnings": result.winnings,
        "cross_table": result.cross_table,
        "cross_note": "What each row really won from each column, in bb/100 per seat, luck included.",
    }


def _round_robin(result: RoundRobin) -> Data:
    used = sorted({name for row in result.cross_table["estimator"] for name in row if name})
    return _arena(result, [f"{result.hands:,} hands"]) | {
        "title": f"Round robin of {len(result.agents)} agents",
        "estimator": ", ".join(used),
        "order": [result.agents.index(agent) for agent in result.ranking],
        "cycles": [[*map(shortened, cycle)] for cycle in result.cycles],
        "cross_table": {name: result.cross_table[name] for name in ("bb_per_100", "ci95")},
        "cross_note": "What each row wins against each column, in bb/100.",
    }


def _arena(result: Evaluation | RoundRobin, facts: list[str]) -> Data:
    agents: list[Any] = result.agents
    return {
        "facts": facts + _game_facts(result.settings) + ["stopped early"] * result.interrupted,
        "seed": str(result.seed),  # As text, since a script's numbers end at 2**53.
        "settings": result.settings,
        "agents": [{**vars(a), "name": shortened(a.name), "statistics": None, "beats": None} for a in agents],
        "players": _players({agent.name: agent.statistics for agent in agents if agent.statistics}),
        "hands": [*map(_example, result.examples)],
    }


def _lbr(result: LbrResult) -> Data:
    figures = ("bb_per_100", "ci95", "raw_bb_per_100", "raw_ci95")
    facts = [f"{result.hands:,} hands", f"from the {result.from_street}", *_game_facts(result.settings)]
    facts += [f"{result.illegal_moves:,} illegal moves replaced"] * (result.illegal_moves > 0)
    return {
        "title": f"Local best response vs {shortened(result.agent)}",
        "facts": facts + ["stopped early"] * result.interrupted,
        "seed": str(result.seed),
        "settings": result.settings,
        "estimator": "the exploiter's own",
        "remark": LOWER_BOUND,
        "agents": [{"name": "lbr"} | {name: getattr(result, name) for name in figures}],
        "winnings": result.winnings,
        "players": _players(result.statistics),
        "hands": [*map(_example, result.examples)],
    }


def _exact(result: ExactValue) -> Data:
    rates = {
        "mean of both seats": result.bb_per_100,
        "as the small blind": result.as_small_blind,
        "as the big blind": result.as_big_blind,
    }
    return {
        "title": "Exact push/fold value",
        "facts": ["2 seats"],
        "estimator": "none, since every deal is counted",
        "agents": [{"name": name, "bb_per_100": rate, "ci95": None} for name, rate in rates.items()],
        "decimals": 3,
        "players": [],
        "hands": [],
    }


def exact_response(result: ExactValue, agent: str, settings: Data) -> Data:
    """What `describe` gives, with the charts of the agent that was exploited."""
    settings = {"actions": "push-fold", **settings}
    game = Game(**settings)
    spots, hand = Spots(load_target(agent, game, "exact")), Hand(game.rules, seed=0)
    while not hand.is_over and not hand.at_showdown:
        spots.keep(Views.of(hand))
        hand.play("all-in" if hand.max_raise_to else "call")
    return _exact(result) | {
        "title": f"Exact best response vs {shortened(agent)}",
        "facts": _game_facts(game.settings()),
        "settings": plain_settings(game),
        "charts": [{"name": shortened(agent), "preflop": _as_lists(spots.charts())}],
    }


def _game_facts(settings: Data) -> list[str]:
    stacks = settings.get("stack_range") or settings["stack"]
    low, high = (f"{stack / settings['big_blind']:,.4g}" for stack in (np.min(stacks), np.max(stacks)))
    depth = low if low == high else f"{low} to {high}"
    return [f"{settings['num_players']} seats", f"{depth} big blinds deep"]


def _example(example: Example) -> Data:
    (replay,) = replay_text(example.phh)
    return storyboard(replay, example.kind, example.strategies) | {"source": ""}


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
        "estimator": "raw",
        "hands_first": True,
        "agents": [
            {"name": shortened(name), "bb_per_100": own.bb_per_100, "ci95": own.ci95}
            for name, own in statistics.items()
        ],
        "players": _players(statistics),
        "hands": [storyboard(replay, kind) for kind, replay in hands.examples()],
    }


def _players(statistics: dict[str, Statistics]) -> list[Data]:
    """Each one's statistics, with charts as lists of 169 for as many players as there is room for."""
    entries, room = [], _CHART_BYTES
    for name, own in statistics.items():
        charts = _as_lists(own.preflop)
        room -= len(json.dumps(charts, separators=(",", ":")))
        figures = dataclasses.asdict(dataclasses.replace(own, preflop={}))
        entries.append(figures | {"name": shortened(name), "preflop": charts if room > 0 else None})
    return entries


def _as_lists(charts: Charts) -> Data:
    return {
        position: {
            faced: [[*chart[cell].values()] if cell in chart else 0 for cell in STARTING_HANDS]
            for faced, chart in by_faced.items()
        }
        for position, by_faced in charts.items()
    }
