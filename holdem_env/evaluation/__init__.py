"""Win rates that can be believed: the arena, less luck, statistics, exploiters and the report."""

from holdem_env.evaluation.league import RoundRobin, Standing, round_robin
from holdem_env.evaluation.results import AgentResult, Evaluation, Interrupted
from holdem_env.evaluation.runs import evaluate
from holdem_env.evaluation.tracking import Statistics, statistics

__all__ = [
    "AgentResult",
    "Evaluation",
    "Interrupted",
    "RoundRobin",
    "Standing",
    "Statistics",
    "evaluate",
    "round_robin",
    "statistics",
]
