"""Win rates that can be believed: the arena, less luck, statistics, exploiters and the report."""

from holdem_env.evaluation.exact import ExactValue, exact_exploitability, exact_value
from holdem_env.evaluation.lbr import LbrResult, local_best_response
from holdem_env.evaluation.league import RoundRobin, Standing, round_robin
from holdem_env.evaluation.real_hands import statistics
from holdem_env.evaluation.report import write_report
from holdem_env.evaluation.results import AgentResult, Evaluation, Interrupted
from holdem_env.evaluation.runs import evaluate
from holdem_env.evaluation.tracking import Statistics

__all__ = [
    "AgentResult",
    "Evaluation",
    "ExactValue",
    "Interrupted",
    "LbrResult",
    "RoundRobin",
    "Standing",
    "Statistics",
    "evaluate",
    "exact_exploitability",
    "exact_value",
    "local_best_response",
    "round_robin",
    "statistics",
    "write_report",
]
