"""An agent made from a function of a prompt."""

import collections
import dataclasses
import functools
import os
import threading
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from holdem_env.agents.base import Agent, check_views
from holdem_env.agents.language.calls import CallBatch
from holdem_env.agents.language.journal import Call, Journal, hash_of
from holdem_env.agents.language.replies import ReplyContext, read_reply
from holdem_env.agents.language.statements import UnusableReply
from holdem_env.agents.turns import or_default
from holdem_env.core.moves import CHECK, FOLD, NO_MOVE
from holdem_env.core.rules import Rules
from holdem_env.encoding.views import Views, seen_of
from holdem_env.support.errors import AgentError, InputError, quote, real_number, whole_number

PROMPT_VERSION = 2  # The version of `Views.text` that the prompts use.
INSTRUCTION = (
    "You are playing poker, and it is your turn. Amounts are chips, and a seat's bet is what it has put in "
    "on this street. You may think first. End your reply with a line that holds only your move."
)
_COUNTING = threading.Lock()


class TextAgent(Agent):
    """Plays what a language model replies. `from_text` makes one.

    Attributes:
        calls: How many calls of the function have been answered.
        reused: How many replies came from the journal instead.
        replaced_moves: How many moves were replaced, because no reply could be used.
    """

    stateful = True  # Every call has a price, so it is asked about real turns only.
    forgets_each_hand = True  # Each prompt stands alone, so deals may be duplicated.

    def __init__(
        self,
        _ask: Callable[[str], Any],
        _new_batch: Callable[[], CallBatch],
        _retries: int,
        _journal: Journal | None,
    ) -> None:
        self._ask, self._new_batch, self._retries, self._journal = _ask, _new_batch, _retries, _journal
        self.name = self._default_name = self._given_name = "language-model"
        self.calls = self.reused = self.replaced_moves = 0
        self._unread_replies: dict[int, str] = {}
        self._begin_run(0, False)

    def _begin_run(self, player: int, plays_push_fold: bool) -> None:
        self._player, self._plays_push_fold = player, plays_push_fold
        self._repeats = collections.Counter[str]()

    def check_rules(self, rules: Rules) -> None:
        """Refuses a game that the journal is not of.

        Args:
            rules: The table's settings.

        Raises:
            InputError: The journal is of another game.
        """
        if self._journal:
            self._journal.read()
            game = {"text_version": PROMPT_VERSION, "variant": rules.variant}
            self._journal.expect(game | dataclasses.asdict(rules))

    def policy(self, views: Views) -> tuple[np.ndarray, None]:
        """Asks the model about each view.

        Args:
            views: Views of seats that are due.

        Returns:
            A legal move for each view, and None, since the probabilities are not known.

        Raises:
            InputError: A seat is not due.
            AgentError: The function gave something other than text.
            TimeoutError: A call took too long. Any error of the function is passed on too.
        """
        check_views(views)
        if not views.is_due.all():
            raise InputError(
                f"The seat of view {views.is_due.argmin()} is not due, so there is nothing to ask."
            )
        (tables, rows, _), batch = seen_of(views), self._new_batch()
        jobs, repeats = [], collections.Counter[str]()
        for index, row in enumerate(rows):
            context = ReplyContext.of(tables[row])
            lines = self._lines(views.text(index, PROMPT_VERSION), context)
            turn = hash_of("\n".join(lines))
            call = Call(self._player, turn, self._repeats[turn] + repeats[turn], 0)
            repeats[turn] += 1
            jobs.append(functools.partial(self._decide, batch, call, lines, context))
        decided = batch.run(jobs)
        if self._journal:  # Only now, so that a batch that fails finds its replies when it is tried again.
            self._repeats.update(repeats)
        faults = self._unread_replies = {index: fault for index, (_, fault) in enumerate(decided) if fault}
        is_first = faults and not self.replaced_moves
        self.replaced_moves += len(faults)
        if is_first:
            warnings.warn(
                f"The agent {quote(self.name)} {next(iter(faults.values()))}. The move was "
                "replaced by a check or a fold. This is said once.",
                stacklevel=2,
            )
        return or_default(views, np.array([move for move, _ in decided], np.int64)), None

    def _lines(self, text: str, context: ReplyContext) -> list[str]:
        *state, choices = text.splitlines()
        if self._plays_push_fold and context.max_raise_to:
            choices = f"Your move: {'fold' if context.to_call else 'check'}, all-in."
        return [INSTRUCTION, "", *state, choices]

    def _decide(
        self, batch: CallBatch, call: Call, lines: list[str], context: ReplyContext
    ) -> tuple[int, str]:
        """The move, or `NO_MOVE` and the reason."""
        prompt = "\n".join(lines)
        for attempt in range(self._retries + 1):
            reply = self._reply(batch, call._replace(attempt=attempt), prompt)
            try:
                return self._checked(read_reply(reply, context), context), ""
            except UnusableReply as error:
                fault = f"replied {quote(reply)}, which could not be used because {error}"
                again = f"Your last reply could not be used, because {error}. Reply with one move only."
                prompt = "\n".join([*lines[:-1], again, lines[-1]])
        return NO_MOVE, fault

    def _checked(self, move: int, context: ReplyContext) -> int:
        all_in = context.max_raise_to
        if self._plays_push_fold and all_in and move not in (FOLD, CHECK, all_in):
            raise UnusableReply("in this game every bet must be all-in")
        return move

    def _reply(self, batch: CallBatch, call: Call, prompt: str) -> str:
        if self._journal and call in self._journal.replies:
            with _COUNTING:
                self.reused += 1
            return self._journal.replies[call]
        reply = batch.call(self._ask, prompt)
        if not isinstance(reply, str | None):  # Clients give None for a refusal, or a reply that was cut off.
            raise AgentError(
                f"The function of {quote(self.name)} must return the text of the reply, not a "
                f"{type(reply).__name__}."
            )
        with _COUNTING:
            self.calls += 1
        return self._journal.keep(call, prompt, reply or "") if self._journal else reply or ""


def unread_replies(agent: Any) -> dict[int, str]:
    """By view of an agent's latest batch, why a model's move was replaced. Wrappers pass these on."""
    return getattr(agent, "_unread_replies", {})


def from_text(
    ask: Callable[[str], Any],
    *,
    concurrency: int = 8,
    journal: str | os.PathLike[str] | None = None,
    retries: int = 2,
    timeout: float = 600,
    name: str | None = None,
) -> TextAgent:
    """An agent from `ask(prompt) -> free text`, such as a call of a language model.

    It is asked about real turns only. If no reply to a turn holds one legal move, the agent checks or folds,
    and the move is counted and marked as replaced.

    >>> from holdem_env import Hand
    >>> from_text(lambda prompt: "I won't fold. **I raise to 3bb.**").strategy(Hand())
    {'raise 60': 1.0}

    Args:
        ask: A plain or an async function. An error that it raises stops the run.
        concurrency: The most calls at once. Give 1 for a plain function that is not safe in threads.
        journal: A file that keeps every reply. A run that is started again with it resumes, and makes no
            finished call twice.
        retries: How many more times to ask after a reply that cannot be used.
        timeout: The seconds after which a call counts as hung, which stops the run.
        name: The agent's name in results.

    Returns:
        The agent.

    Raises:
        InputError: An argument is not valid, or `journal` names a file that holds something else.
    """
    if not callable(ask):
        raise InputError(f"from_text takes a function of a prompt, not a {type(ask).__name__}.")
    limits = whole_number("concurrency", concurrency, 1, 4096), real_number("timeout", timeout, 0.001, 10**6)
    agent = TextAgent(
        ask,
        functools.partial(CallBatch, *limits, finishes_calls=journal is not None),
        whole_number("retries", retries, 0, 100),
        None if journal is None else Journal(journal),
    )
    if name is not None:
        agent.name = agent._given_name = str(name)
    return agent
