"""Extra questions: the views that an agent is asked about beyond the turns that it really plays."""

import contextlib
from collections.abc import Callable, Generator, Iterable
from typing import Any

from holdem_env.support.errors import AgentError, quote, whole_number
from holdem_env.support.processes import map_in_workers


class OverBudget(AgentError):
    """A measure needs more extra questions than its budget allows."""


class QuestionBudget:
    """Counts one agent's extra questions, and allows `most` of them, or any number for None."""

    def __init__(self, name: str, most: int | None = None) -> None:
        self.name, self.most, self.asked = name, checked_budget(most), 0

    def allows(self, questions: int) -> bool:
        return self.most is None or self.asked + questions <= self.most

    def spend(self, questions: int) -> None:
        """Call before asking.

        Raises:
            OverBudget: They would be too many. Nothing is counted.
        """
        if not self.allows(questions):
            raise OverBudget(
                f"The question budget of {self.most:,} is too small: {quote(self.name)} has been asked "
                f"{self.asked:,} extra questions, and the next step alone needs {questions:,}. Give a larger "
                "budget, or none."
            )
        self.asked += questions

    def workers(self, wanted: int) -> int:
        """A limit is kept in one process, since several could overspend between them."""
        return wanted if self.most is None else 1

    def map_in_workers(
        self, job: Callable[[Any], Any], items: Iterable[Any], workers: int, name: str
    ) -> Generator[Any, None, None]:
        """`map_in_workers` for a job that holds this budget. What the workers ask is counted here."""

        def counted(item: Any) -> tuple[Any, int]:
            before = self.asked
            return job(item), self.asked - before

        with contextlib.closing(map_in_workers(counted, items, workers, name)) as results:
            for result, questions in results:
                self.asked += questions
                yield result

    def stop_warning(self, done: int, planned: int, unit: str) -> str:
        """For a result that the budget cut short."""
        return f"The question budget of {self.most:,} ran out after {done:,} of the {planned:,} {unit}."


def checked_budget(most: int | None) -> int | None:
    return None if most is None else whole_number("question_budget", most, 0)
