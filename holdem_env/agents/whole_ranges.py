"""An agent's policy for every holding at a public spot, from as few questions as give the same answers."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from holdem_env.agents.base import Agent, check_views, describe_move
from holdem_env.agents.functions import FunctionAgent
from holdem_env.agents.learned import LearnedAgent
from holdem_env.agents.loading import load
from holdem_env.agents.menus import menus_at
from holdem_env.agents.models import ModelAgent
from holdem_env.agents.network import Network
from holdem_env.agents.turns import Answer, Policy, ask
from holdem_env.core.cards import UNKNOWN
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.table import BETTING, VARIANT_NAMES
from holdem_env.core.variants import VARIANTS
from holdem_env.encoding.alike import NO_GROUP, group_alike
from holdem_env.encoding.encoders import AnyEncoder
from holdem_env.encoding.views import Views, imagined, seen_of
from holdem_env.ranges.holdings import holdings_of
from holdem_env.support.errors import AgentError, InputError, quote
from holdem_env.support.jit import kernel

NOT_ASKED = -1
_KEPT_BOARDS = 6
_BATCH = 8192  # views, so that a large network's outputs fit in memory


class RangePolicy(NamedTuple):
    """What an agent does with each holding at some spots.

    Attributes:
        moves: (spots, k): each move that some holding may make, once, in its plainest form. A row is padded
            with 0.
        probabilities: (spots, k, holdings) float32. A holding that was not asked about has 0 for every move.
    """

    moves: np.ndarray
    probabilities: np.ndarray


class Questions(NamedTuple):
    """The distinct questions about the holdings at some spots."""

    spots: np.ndarray  # of each question, in rising order
    numbers: np.ndarray  # (spots, holdings): the question that stands for each, or `NOT_ASKED`
    views: Views  # of each question

    def by_holding(self, moves: np.ndarray, probabilities: np.ndarray) -> RangePolicy:
        """Spreads legal answers over the holdings."""
        distinct, columns = np.zeros((len(self.numbers), moves.shape[1]), np.int64), np.empty_like(moves)
        while (width := _number_moves(self.spots, moves, probabilities, distinct, columns)) < 0:
            distinct = np.zeros((len(distinct), 4 * distinct.shape[1]), np.int64)
        by_question = np.zeros((width, len(self.spots) + 1), np.float32)  # `NOT_ASKED` reads the last.
        spread = np.empty((len(distinct), width, self.numbers.shape[1]), np.float32)
        _spread(columns, probabilities, self.numbers, by_question, spread)
        return RangePolicy(distinct[:, :width], spread)


class _Board(NamedTuple):
    groups: np.ndarray  # by holding
    holes: np.ndarray  # by group
    card_sums: np.ndarray | None  # by group, for a split network


def encoder_of(agent: Any) -> AnyEncoder | None:
    """The encoding through which alone an agent sees cards, or None if it may read them in other ways."""
    plain_policies = Network.policy, FunctionAgent.policy, ModelAgent.policy
    is_plain = "policy" not in vars(agent) and type(agent).policy in plain_policies
    return agent.encoder if is_plain else None


def holdings_at(views: Views) -> np.ndarray:
    """(holdings, hole cards): `HOLDINGS`, or each card of the deck if the views' game deals only one."""
    tables, rows, _ = seen_of(views)
    return holdings_of(VARIANTS[VARIANT_NAMES[tables["variant"][rows[0]]]])


class RangeAsker:
    """Asks an agent about whole ranges, and keeps what it works out for the latest boards.

    `voice` is asked in the agent's place, where a caller has wrapped it in checks. `count` is told of
    the questions that do not go through a voice, before they are asked.
    """

    def __init__(
        self, agent: Agent, voice: Policy | None = None, count: Callable[[int], object] | None = None
    ) -> None:
        self._count = count
        self._agent, self._voice, self._encoder = agent, voice or agent, encoder_of(agent)
        self._split = agent._split() if self._encoder and isinstance(agent, LearnedAgent) else None
        self._boards: dict[tuple[int, ...], _Board] = {}

    def ask(self, spots: Views, wanted: np.ndarray) -> tuple[Questions, Answer]:
        """Asks about the holdings that `wanted` marks, (spots, holdings). All spots must have one board."""
        board, numbers = self._board(spots), np.empty(wanted.shape, np.int32)
        pairs = np.empty((2, len(spots) * len(board.holes)), np.int64)
        count = _number_questions(wanted, board.groups, np.empty(len(board.holes), np.int64), numbers, pairs)
        of_spot, groups = pairs[:, :count]
        views = imagined(spots, of_spot, board.holes.take(groups, axis=0))
        questions = Questions(of_spot, numbers, views)
        if self._count and (self._split or self._voice is self._agent):
            self._count(count)
        if self._split is None or board.card_sums is None:
            return questions, self._ask_in_batches(views)
        assert isinstance(self._agent, LearnedAgent)
        menus, legal = menus_at(of_spot, *self._agent._open_moves(spots))
        with_cards = imagined(spots, np.arange(len(spots)), board.holes[:1].repeat(len(spots), axis=0))
        logits = self._split.logits(self._split.spot_sums(with_cards), of_spot, board.card_sums, groups)
        if not np.isfinite(logits).all():
            raise AgentError(f"The network {quote(self._voice.name)} overflows. Use an earlier checkpoint.")
        return questions, Answer(
            menus, menus, self._agent._weigh(views, logits, legal).astype(np.float64, order="C")
        )

    def _board(self, spots: Views) -> _Board:
        tables, rows, _ = seen_of(spots)
        key = int(tables["variant"][rows[0]]), *tables["board"][rows[0]].tolist()
        if key not in self._boards:
            holdings = holdings_at(spots)
            groups, firsts = group_alike(self._encoder, [card for card in key[1:] if card >= 0], holdings)
            holes = np.full((len(firsts), 2), UNKNOWN, np.int8)
            holes[:, : holdings.shape[1]] = holdings.take(firsts, axis=0)
            views = imagined(spots, np.zeros(len(holes), np.int64), holes)
            sums = self._split.card_sums(views) if self._split else None
            if len(self._boards) == _KEPT_BOARDS:
                del self._boards[next(iter(self._boards))]
            self._boards[key] = _Board(groups, holes, sums)
        self._boards[key] = self._boards.pop(key)  # It is now the latest.
        return self._boards[key]

    def _ask_in_batches(self, views: Views) -> Answer:
        if 0 < len(views) <= _BATCH:
            return ask(self._voice, views)
        answers = [ask(self._voice, views[start : start + _BATCH]) for start in range(0, len(views), _BATCH)]
        shape = len(views), max((answer.moves.shape[1] for answer in answers), default=1)
        whole = Answer(np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.zeros(shape))
        for number, answer in enumerate(answers):
            for array, part in zip(whole, answer, strict=True):
                array[number * _BATCH :][: len(part), : part.shape[1]] = part
        return whole


def range_policy(agent: Any, spots: Views, *, count: Callable[[int], object] | None = None) -> RangePolicy:
    """Gives an agent's probabilities for every holding at each of some public spots.

    The answers are those of `agent.policy(spot.with_hole(...))`, but come several times as fast from a
    network. Holdings that the agent's encoding cannot tell apart are asked about once. Spots that follow
    each other on one board share more of the work.

    >>> from holdem_env import Hand
    >>> policy = range_policy("all-in", Views.of(Hand()))
    >>> policy.moves.tolist(), policy.probabilities.shape
    ([[1000]], (1, 1, 1326))

    Args:
        agent: Anything that `agents.load` takes. It must have no memory.
        spots: Views of one variant, whose seats are due to bet. Their own hole cards make no difference.
        count: A function that is given the number of views, each time before the agent is asked about some.

    Returns:
        The moves and their probabilities. Holdings are in the order of `holdem_env.ranges.holdings.HOLDINGS`,
        or of the deck in a game of one hole card. Those that the board rules out have no probability.

    Raises:
        InputError: The agent has memory, there are no spots, or a seat is not due to bet.
        AgentError: The agent failed, or gave weight to an illegal move.
    """
    check_views(spots)
    agent, (tables, rows, _) = load(agent), seen_of(spots)
    if agent.stateful:
        raise InputError(f"{quote(agent.name)} has memory, so it may be asked about real turns only.")
    if len(set(tables["variant"][rows])) != 1:
        raise InputError("range_policy takes one or more spots, all of the same variant.")
    may_bet = spots.is_due & (tables["phase"][rows] == BETTING)
    if not may_bet.all():
        raise InputError(f"The seat of view {may_bet.argmin()} is not due to bet, so it has no policy there.")
    asker, wanted = RangeAsker(agent, count=count), np.ones((len(spots), len(holdings_at(spots))), bool)
    starts, parts = np.flatnonzero(np.diff(spots.board, axis=0, prepend=52).any(axis=1)).tolist(), []
    for start, end in itertools.pairwise([*starts, len(spots)]):
        questions, answer = asker.ask(spots[start:end], wanted[start:end])
        if (illegal := (answer.moves == NO_MOVE) & (answer.probabilities > 0)).any():
            row, column = np.argwhere(illegal)[0]
            raise AgentError(
                f"The agent {quote(agent.name)} may choose {describe_move(answer.given[row, column])}, "
                f"which is not legal here:\n{questions.views.text(row)}"
            )
        parts.append(questions.by_holding(answer.moves, answer.probabilities))
    shape = len(spots), max(part.moves.shape[1] for part in parts), wanted.shape[1]
    whole = RangePolicy(np.zeros(shape[:2], np.int64), np.zeros(shape, np.float32))
    for start, part in zip(starts, parts, strict=True):
        for array, its in zip(whole, part, strict=True):
            array[start : start + len(its), : its.shape[1]] = its
    return whole


def likeness_to(move: int, moves: np.ndarray, bet: int) -> np.ndarray:
    """How far each of an agent's moves stands for one that came. A size that it lacks goes to those nearby.

    `bet` is the amount that a raise adds to.
    """
    if move < 0 or move in moves:
        return (moves == move) * 1.0
    added = np.maximum(moves - bet, 0) / (move - bet)
    return np.minimum(added, 1 / np.maximum(added, 1)) ** 4


@kernel
def _number_questions(
    wanted: np.ndarray, groups: np.ndarray, by_group: np.ndarray, numbers: np.ndarray, pairs: np.ndarray
) -> int:
    """Lists each spot and group that has a wanted holding in `pairs`, and returns how many there are."""
    count = 0
    for spot in range(len(wanted)):
        for group in range(len(by_group)):
            by_group[group] = 0
        for holding in range(len(groups)):
            if wanted[spot, holding] and groups[holding] != NO_GROUP:
                by_group[groups[holding]] = 1
        for group in range(len(by_group)):
            if by_group[group]:
                by_group[group], pairs[0, count], pairs[1, count] = count, spot, group
                count += 1
        for holding in range(len(groups)):
            is_asked = wanted[spot, holding] and groups[holding] != NO_GROUP
            numbers[spot, holding] = by_group[groups[holding]] if is_asked else NOT_ASKED
    return count


@kernel
def _number_moves(
    spots: np.ndarray, moves: np.ndarray, probabilities: np.ndarray, distinct: np.ndarray, columns: np.ndarray
) -> int:
    """Lists each spot's moves in `distinct`, and where each went in `columns`.

    Returns the most at any spot, or -1 if `distinct` is too narrow.
    """
    width = 0
    for i in range(len(spots)):
        listed, column = distinct[spots[i]], -1
        for given in range(moves.shape[1]):
            columns[i, given] = -1
            if probabilities[i, given] > 0:
                column += 1  # A menu's moves come in the same order every time.
                if column == len(listed) or listed[column] != moves[i, given]:
                    column = 0
                    while listed[column] != moves[i, given] and listed[column] != NO_MOVE:
                        column += 1
                        if column == len(listed):
                            return -1
                listed[column], columns[i, given], width = moves[i, given], column, max(width, column + 1)
    return width


@kernel
def _spread(
    columns: np.ndarray,
    probabilities: np.ndarray,
    numbers: np.ndarray,
    summed: np.ndarray,
    spread: np.ndarray,
) -> None:
    for i in range(len(columns)):
        for given in range(columns.shape[1]):
            if columns[i, given] >= 0:
                summed[columns[i, given], i] += probabilities[i, given]
    for spot in range(len(numbers)):
        for column in range(len(summed)):
            for holding in range(numbers.shape[1]):
                spread[spot, column, holding] = summed[column, numbers[spot, holding]]
