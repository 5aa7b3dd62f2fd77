"""One HTML file that shows a result, and works offline."""

from holdem_env.evaluation.report.page import write_report

__all__ = ["write_report"]
