"""The agents of a run: loading them, naming them, and holding their answers against the game."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from holdem_env.agents.acpc_program import AcpcProgram
from holdem_env.agents.base import Agent, describe_move, innermost
from holdem_env.agents.language.agent import TextAgent, unread_replies
from holdem_env.agents.learned import LearnedAgent, SharedAnswers
from holdem_env.agents.loading import load_for
from holdem_env.agents.populations import Population
from holdem_env.agents.simple import ignores_cards
from holdem_env.agents.turns import Answer, ask, or_default, sample_column
from holdem_env.agents.whole_ranges import encoder_of
from holdem_env.core.moves import ALL_IN, CALL, CHECK, FOLD, NO_MOVE, format_move
from holdem_env.encoding.actions import Actions
from holdem_env.encoding.views import Views
from holdem_env.evaluation.budget import QuestionBudget
from holdem_env.sim.game import Game
from holdem_env.support.errors import AgentError, InputError, quote
from holdem_env.support.jit import kernel

# Smaller blocks for a language model, whose result so far and record would otherwise lag by hours.
_TABLES_OF_A_MODEL = 512


class Player(Agent):
    """An agent in one run, with the count of its decisions, its illegal moves and its extra questions."""

    def __init__(self, agent: Agent, name: str, game: Game, question_budget: int | None = None) -> None:
        self.agent, self.name, self.game = agent, name, game
        self.questions = QuestionBudget(name, question_budget)
        # One that hears how hands end may learn from it, whatever it declares.
        self.stateful = bool(agent.stateful) or agent._hears_ends()
        # An agent whose memory is wiped at each deal cannot carry cards from one table to another.
        self.remembers_deals = self.stateful and not getattr(agent, "forgets_each_hand", False)
        # Whether it may be asked about cards that it does not hold.
        self.known = not self.stateful and self.questions.allows(1)
        self.ignores_cards = ignores_cards(agent)
        self.decisions = self.illegal_moves = 0
        # Views to ask about in one call. With "exact" actions, an answer has a column for every chip.
        actions = getattr(agent, "actions", None)
        columns = actions.count if isinstance(actions, Actions) else 1
        inner = innermost(agent)
        members = map(innermost, inner) if isinstance(inner, Population) else [inner]
        self.language_models = [member for member in members if isinstance(member, TextAgent)]
        self.batch_size = min(2_000_000 // columns, _TABLES_OF_A_MODEL if self.language_models else 8192)
        self._illegal = np.zeros((0, 2), np.int64)  # of the latest turns: a view, and the move given
        self._unread: dict[int, str] = {}  # likewise: why a language model gave no move
        self.tables_at_once = getattr(inner, "tables_at_once", self.batch_size)
        self.is_program = isinstance(inner, AcpcProgram)

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray | None]:
        moves, probabilities = self.agent.policy(views)
        self.known &= probabilities is not None
        return moves, probabilities

    def end_hand(self, views: Views) -> None:
        self.agent.end_hand(views)

    def _hears_ends(self) -> bool:
        return self.agent._hears_ends()

    def imagine(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        """The moves as they would be made, and their probabilities. Each view is an extra question."""
        self.questions.spend(len(views))
        answer = ask(self, views)
        return self._made_legal(views, answer), answer.probabilities

    def imagine_shared(self, views: Views) -> SharedAnswers:
        """`imagine` for many holdings at each spot, where a network answers equal questions in one row."""
        if isinstance(self.agent, LearnedAgent) and encoder_of(self.agent):
            shared = self.agent._shared_answers(views)
            if shared and np.isfinite(shared.probabilities).all():  # Its menu's moves are all legal.
                self.questions.spend(len(views))
                return shared._replace(probabilities=shared.probabilities.astype(np.float64, order="C"))
        return SharedAnswers(*self.imagine(views), np.arange(len(views)))

    def decide(self, views: Views, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What `imagine` gives, and the move drawn for each view."""
        answer = ask(self, views)
        if self.game.actions.kind == "push-fold":
            self._check_push_fold(views, answer)
        count, made = len(views), self._made_legal(views, answer)
        chosen, illegal = np.empty(count, np.int64), np.empty((count, 2), np.int64)
        self._illegal = illegal[: _draw(*answer, made, rng.random(count), chosen, illegal)]
        self._unread = unread_replies(self.agent)
        if self.game.on_illegal == "error":
            for index, reason in self.replaced():
                raise AgentError(f"The agent {quote(self.name)} {reason}:\n{views.text(index)}")
        self.decisions += count
        self.illegal_moves += len(self._illegal) + len(self._unread)
        return made, answer.probabilities, chosen

    def replaced(self) -> Iterator[tuple[int, str]]:
        """Each view of the latest `decide` whose move was replaced, with what the agent did there."""
        for index, given in self._illegal.tolist():
            yield index, f"chose {describe_move(given)}, which is not legal here"
        yield from self._unread.items()

    def _made_legal(self, views: Views, answer: Answer) -> np.ndarray:
        moves = answer.moves
        if self.game.on_illegal == "nearest":
            low, high = views.min_raise_to[:, None], views.max_raise_to[:, None]
            call = np.where(views.to_call > 0, CALL, CHECK)[:, None]
            nearest = np.where((answer.given > 0) & (high > 0), np.clip(answer.given, low, high), call)
            meant_to_stay = (answer.given > 0) | np.isin(answer.given, (CHECK, ALL_IN))
            moves = np.where((moves == NO_MOVE) & meant_to_stay, nearest, moves)
        return or_default(views, moves)

    def _check_push_fold(self, views: Views, answer: Answer) -> None:
        push = self.game.actions.moves(views)[:, 1:]
        fits = (answer.moves == push) | np.isin(answer.moves, (FOLD, CHECK, NO_MOVE))
        strays = answer.moves[~fits & (answer.probabilities > 0) & ~views.at_showdown[:, None]]
        if len(strays):
            raise AgentError(
                f"The agent {quote(self.name)} does not fit a push/fold game: it plays "
                f"{format_move(int(strays[0]))!r} short of all-in. Leave out actions='push-fold', "
                "or use an agent that only folds or goes all-in."
            )


@kernel
def _draw(
    given: np.ndarray,  # The first three are an `Answer`.
    plain: np.ndarray,
    probabilities: np.ndarray,
    made: np.ndarray,  # the moves as they would be made
    uniforms: np.ndarray,
    chosen: np.ndarray,
    illegal: np.ndarray,
) -> int:
    """Fills `chosen`. Lists in `illegal` each view that drew an illegal move, and returns their count."""
    count = 0
    for i in range(len(chosen)):
        column = sample_column(probabilities, i, uniforms[i])
        chosen[i] = made[i, column]
        if plain[i, column] == NO_MOVE:
            illegal[count, 0], illegal[count, 1] = i, given[i, column]
            count += 1
    return count


def listed(agents: Any) -> list[Any]:
    """The agents that a user gave, if they are at least two."""
    # Only a dict's keys would be read, so the agents that it names would never play.
    names_agents = isinstance(agents, Mapping) and any(agent is not None for agent in agents.values())
    if names_agents or isinstance(agents, str | os.PathLike) or not isinstance(agents, Iterable):
        raise InputError(f"agents must be a list such as ['heads-up', 'random'], not {quote(agents)}.")
    agents = list(agents)
    if len(agents) < 2:
        raise InputError(
            f"An evaluation needs at least two agents, not {len(agents)}. Add an opponent such as "
            "'tight-aggressive', or name an agent twice to have it play itself."
        )
    return agents


def load_agents(sources: list[Any], game: Game) -> tuple[list[Agent], list[str]]:
    """The agents, and a name for each that no other has."""
    agents = [load_for(source, game) for source in sources]
    names: list[str] = []
    for agent in agents:
        name, copies = str(agent.name), 1
        while name in names:
            copies += 1
            name = f"{agent.name} ({copies})"
        names.append(name)
    return agents, names


def load_players(sources: list[Any], game: Game, question_budget: int | None = None) -> list[Player]:
    """A player in `game` for each source that `agents.load` takes."""
    agents, names = load_agents(sources, game)
    return [Player(agent, name, game, question_budget) for agent, name in zip(agents, names, strict=True)]
