"""Win rates that can be believed: the arena, less luck, statistics, exploiters and the report."""

from holdem_env.evaluation.blunders import FoldChances, fold_chances
from holdem_env.evaluation.exploiters.endgame import EndgameResult, endgame_best_response
from holdem_env.evaluation.exploiters.exact import (
    ExactValue,
    Exploitability,
    exact_exploitability,
    exact_value,
)
from holdem_env.evaluation.exploiters.lbr.run import LbrResult, local_best_response
from holdem_env.evaluation.gains import Gain, search_gain
from holdem_env.evaluation.league import RoundRobin, Standing, round_robin
from holdem_env.evaluation.leaks.parts import CostlySpot, Leaks, Part
from holdem_env.evaluation.remote.matches import play_acpc, play_slumbot
from holdem_env.evaluation.remote.results import RemoteMatch
from holdem_env.evaluation.report import write_report
from holdem_env.evaluation.results import AgentResult, Evaluation, Interrupted
from holdem_env.evaluation.reviewing.pricing import PricedDecision
from holdem_env.evaluation.reviewing.run import PlayerCost, Review, review
from holdem_env.evaluation.stats.player_stats import Statistics
from holdem_env.evaluation.stats.recorded_hands import statistics
from holdem_env.evaluation.stats.series import ByHandNumber, SeriesRates
from holdem_env.evaluation.win_rates import evaluate
from holdem_env.support.moved import keep_old_names

__all__ = [
    "AgentResult",
    "ByHandNumber",
    "CostlySpot",
    "EndgameResult",
    "Evaluation",
    "ExactValue",
    "Exploitability",
    "FoldChances",
    "Gain",
    "Interrupted",
    "LbrResult",
    "Leaks",
    "Part",
    "PlayerCost",
    "PricedDecision",
    "RemoteMatch",
    "Review",
    "RoundRobin",
    "SeriesRates",
    "Standing",
    "Statistics",
    "endgame_best_response",
    "evaluate",
    "exact_exploitability",
    "exact_value",
    "fold_chances",
    "local_best_response",
    "play_acpc",
    "play_slumbot",
    "review",
    "round_robin",
    "search_gain",
    "statistics",
    "write_report",
]
keep_old_names(__name__)
