"""Ties a run to the journals of its language models, so that it can be stopped and started again.

Nothing of the run is saved but its seed and the replies. Played again with those, it comes to the same place.
"""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence

from holdem_env.agents.base import innermost
from holdem_env.agents.language.journal import Journal
from holdem_env.core.rules import Rules
from holdem_env.evaluation.arena.players import Player
from holdem_env.evaluation.plan import Plan, plain_settings
from holdem_env.support.settings import declared


def journals_of(players: Sequence[Player]) -> list[Journal]:
    return [model._journal for player in players for model in player.language_models if model._journal]


@contextlib.contextmanager
def journals_locked(players: Sequence[Player]) -> Iterator[None]:
    """Keeps other runs from the players' journals, since two would pay for each call twice."""
    with contextlib.ExitStack() as stack:
        for journal in {journal.path.resolve(): journal for journal in journals_of(players)}.values():
            stack.enter_context(journal.locked())
        yield


def resumed(plan: Plan, players: list[Player], seed_was_given: bool) -> Plan:
    """Readies the language models for a run. Returns its plan, with a journal's seed unless one was given.

    Raises:
        InputError: A journal is of another run.
    """
    journals, names = journals_of(players), []
    seeds = [journal.facts["seed"] for journal in journals if "seed" in journal.facts]
    if seeds and not seed_was_given:
        plan = dataclasses.replace(plan, seed=seeds[0])
    for index, player in enumerate(players):
        if innermost(player) not in player.language_models:
            names.append(player.name)
        for number, model in enumerate(player.language_models):  # A population may have several.
            model._begin_run(index + number * len(players), plan.game.actions.kind == "push-fold")
            # A function that crashed may be mended under another name, and is still the same model.
            names.append(model._given_name)
    for journal in journals:
        # The rules were checked when the agent was loaded.
        game = {
            name: value for name, value in plain_settings(plan.game).items() if name not in declared(Rules)
        }
        deals = {"seed": plan.seed, "duplicate": plan.duplicates_for(players), "options": plan.options}
        journal.expect({"agents": names, **deals, **game})
    return plan


def progress_label(label: str, players: Sequence[Player]) -> str:
    """Says so if the run resumes."""
    replies = sum({journal.path: len(journal.replies) for journal in journals_of(players)}.values())
    return f"Resuming with {replies:,} replies" if replies else label
