"""Asking an agent for its move: the checks on its answer, and sampling from it."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from holdem_env.core.betting import default_move, legal_move
from holdem_env.core.hand import Hand
from holdem_env.core.moves import FOLD, MUCK, NO_MOVE, SHOW
from holdem_env.core.table import MAX_SEATS, SHOWDOWN
from holdem_env.encoding.views import Views, seen_of
from holdem_env.support.errors import AgentError, InputError, OutOfOrderError, quote
from holdem_env.support.generators import checked_generator
from holdem_env.support.jit import inline_kernel, kernel

_TOLERANCE = 1e-2  # Of a row's sum, which leaves room for half-precision networks.
_CERTAIN = np.ones((1, 1))


class Policy(Protocol):
    @property
    def name(self) -> str: ...

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray | None]: ...


class Answer(NamedTuple):
    """An agent's checked policy. Each array has the shape (views, k)."""

    given: np.ndarray  # the moves as the agent gave them
    moves: np.ndarray  # each in its plainest form, and 0 where it is illegal
    probabilities: np.ndarray  # float64, with rows that sum to 1


def certainties(count: int) -> np.ndarray:
    """The probabilities of one move for each view. `np.ones` would take three times as long."""
    return _CERTAIN.repeat(count, 0)


def ask(agent: Policy, views: Views) -> Answer:
    """The agent's policy. An exception or a malformed answer becomes an `AgentError` under its name."""
    tables, rows, _ = seen_of(views)
    try:
        moves, probabilities = agent.policy(views)
        given = np.asarray(moves)
        if probabilities is None:
            given = given[:, None] if given.ndim == 1 else given
            probabilities = certainties(len(views))
        probabilities = np.array(probabilities, np.float64, order="C")
    except AgentError:
        raise
    except Exception as error:
        raise _failure(agent, "failed", error) from error
    if given.dtype.kind not in "iu":
        raise AgentError(
            f"The agent {quote(agent.name)} must give whole numbers as moves, not {quote(moves)}."
        )
    if (
        given.ndim != 2
        or given.shape != probabilities.shape
        or len(given) != len(views)
        or not given.shape[1]
    ):
        raise AgentError(
            f"The agent {quote(agent.name)} must give moves and probabilities that both have the shape "
            f"({len(views)}, k), not {given.shape} and {probabilities.shape}."
        )
    given = given.astype(np.int64, order="C")
    plain = given.copy()
    row = check_answer(tables, rows, given, probabilities, plain)
    if row >= 0:
        raise AgentError(
            f"The agent {quote(agent.name)} gave the probabilities {quote(probabilities[row].tolist())}. "
            "They must be numbers from 0 to 1, with no NaN, that sum to 1."
        )
    return Answer(given, plain, probabilities)


def tell(agent: Any, views: Views) -> None:
    """Calls the agent's `end_hand`. An exception becomes an `AgentError` under its name."""
    try:
        agent.end_hand(views)
    except AgentError:
        raise
    except Exception as error:
        raise _failure(agent, "failed in end_hand", error) from error


def _failure(agent: Policy, failed: str, error: Exception) -> AgentError:
    return AgentError(f"The agent {quote(agent.name)} {failed}: {type(error).__name__}: {error}")


def own_view(hand: Hand, seat: int | None = None) -> Views:
    """`Views.of`, with a `table_id` for each seat, since one agent may play several."""
    views = Views.of(hand, seat)
    tables, _, seats = seen_of(views)
    tables["table_id"] = tables["table_id"] * MAX_SEATS + seats
    return views


def sample_columns(probabilities: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """For each row, the column that a uniform number from [0, 1) picks. Never one of probability 0."""
    columns = np.empty(len(probabilities), np.int64)
    _sample(probabilities, uniforms, columns)
    return columns


def or_default(views: Views, moves: np.ndarray) -> np.ndarray:
    """`Answer.moves`, or a pick from them, with a check or a fold in place of each illegal one."""
    moves = moves.astype(np.int64, order="C")
    _replace_illegal(*seen_of(views)[:2], moves[:, None] if moves.ndim == 1 else moves)
    return moves


def choose_move(agent: Any, hand: Hand, rng: Any = None) -> str:
    """Samples a move from an agent's strategy.

    Args:
        agent: An `Agent`.
        hand: A hand that is not over.
        rng: A seed or a NumPy Generator.

    Returns:
        A move in words, for the seat that is due.

    Raises:
        InputError: `agent` is no agent, or `rng` is no seed.
    """
    if isinstance(agent, type) or not hasattr(agent, "strategy"):
        raise InputError(f"choose_move takes an Agent, not {quote(agent)}. agents.load makes one.")
    generator = checked_generator("rng", rng)
    return draw_move(agent.strategy(hand), generator)


def draw_move(strategy: dict[str, float], rng: np.random.Generator) -> str:
    return list(strategy)[rng.choice(len(strategy), p=list(strategy.values()))]


def tell_end(agent: Any, hand: Hand, seat: int) -> None:
    """Tells an agent how a hand ended, under the `table_id` that `choose_move` gave that seat.

    Args:
        agent: An `Agent`.
        hand: A hand that is over.
        seat: The seat that the agent played.

    Raises:
        InputError: `agent` is no agent, or there is no such seat.
        OutOfOrderError: The hand is not over.
        AgentError: The agent failed.
    """
    if isinstance(agent, type) or not hasattr(agent, "end_hand"):
        raise InputError(f"tell_end takes an Agent, not {quote(agent)}. agents.load makes one.")
    views = own_view(hand, seat)
    if not views.hand_over.all():
        raise OutOfOrderError(f"{quote(hand)} is not over. Play it to its end first.")
    tell(agent, views)


@kernel
def check_answer(
    tables: np.ndarray, rows: np.ndarray, given: np.ndarray, shares: np.ndarray, plain: np.ndarray
) -> int:
    """Fills `plain` and makes each row of `shares` sum to 1. Returns the first bad row, or -1."""
    for i in range(len(rows)):
        table, total = tables[rows[i]], 0.0
        for column in range(given.shape[1]):
            move = given[i, column]
            if table.phase == SHOWDOWN:
                move = MUCK if move == FOLD or move == MUCK else SHOW
            plain[i, column] = legal_move(table, move)
            total += shares[i, column] if shares[i, column] >= 0 else np.nan
        if not abs(total - 1) <= _TOLERANCE:
            return i
        for column in range(given.shape[1]):
            shares[i, column] /= total
    return -1


@inline_kernel
def sample_column(probabilities: np.ndarray, row: int, uniform: float) -> int:
    below, chosen = 0.0, 0
    for column in range(probabilities.shape[1]):
        chosen = column if (probabilities[row, column] > 0) & (below <= uniform) else chosen
        below += probabilities[row, column]
    return chosen


@kernel
def _sample(probabilities: np.ndarray, uniforms: np.ndarray, columns: np.ndarray) -> None:
    for i in range(len(columns)):
        columns[i] = sample_column(probabilities, i, uniforms[i])


@kernel
def _replace_illegal(tables: np.ndarray, rows: np.ndarray, moves: np.ndarray) -> None:
    for i in range(len(rows)):
        for column in range(moves.shape[1]):
            if moves[i, column] == NO_MOVE:
                moves[i, column] = default_move(tables[rows[i]])
