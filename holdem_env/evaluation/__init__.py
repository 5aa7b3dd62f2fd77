"""Win rates that can be believed: the arena, less luck, statistics, exploiters and the report."""

from holdem_env.evaluation.results import AgentResult, Evaluation, Interrupted
from holdem_env.evaluation.runs import evaluate

__all__ = ["AgentResult", "Evaluation", "Interrupted", "evaluate"]
