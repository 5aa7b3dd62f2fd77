"""What every action is worth to every holding, at every decision of a small game, on given boards.

The solver's passes are laid out for one set of boards, which takes longer than a pass. These take any board.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from holdem_env.agents.base import Agent
from holdem_env.agents.whole_ranges import NOT_ASKED, RangeAsker
from holdem_env.core.cards import parse_cards
from holdem_env.core.hand import Hand
from holdem_env.core.hand_names import mask_of
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.ranking import hand_value
from holdem_env.core.table import record_type
from holdem_env.encoding.made_hands import MOST_CONNECTED
from holdem_env.encoding.views import Views
from holdem_env.evaluation.exploiters.response.growth import views_on
from holdem_env.evaluation.exploiters.response.starts import Start, first_ranges
from holdem_env.learning.yardstick import held_out_rivers
from holdem_env.ranges import matchups
from holdem_env.ranges.holdings import holdings_of
from holdem_env.sim.game import Game
from holdem_env.solving.bet_sizes import moves_on_menu
from holdem_env.solving.betting_tree import DEAL, DECISION, BettingTree, Line
from holdem_env.support.errors import InputError
from holdem_env.support.jit import kernel, vector_kernel

MOST_DECISIONS = 2000  # of the betting tree. Each is asked about for up to 1,326 holdings on every board.
_CANDIDATES, _EVENNESS = 128, 0.6  # An evenness of 1 would draw all textures among the candidates alike.
_REMEDY = 'Set selfplay.method to "hands", which fits any game.'
_CARD_SLOTS = 64  # A holding of one card gets a second from beyond the deck, which no other shares.

# A line of betting, listed after its parent. Chips are big blinds, and are won by player 0.
_LINE = record_type(
    [
        ("parent", "i8"),
        ("action", "i8"),  # that led here
        ("player", "i8"),  # who is due, or -1 at an end
        ("spot", "i8"),  # the number of a decision
        ("sure", "f8"),
        ("stake", "f8"),
    ]
)

Board = tuple[int, ...]


class Valued(NamedTuple):
    """A row for each decision of a street on one board, and each group of holdings that encode alike."""

    views: Views
    pots: np.ndarray  # in big blinds
    policy: np.ndarray  # (rows, actions)
    values: np.ndarray  # (rows, actions): counterfactual, in big blinds
    dealt: np.ndarray  # the weight of the row's deals
    own: np.ndarray  # the same, times the actor's chance of its moves so far
    opposing: np.ndarray  # the same, times the opponent's chance. `values` are sums over this weight


class _Street(NamedTuple):
    board_size: int
    records: np.ndarray  # of its decisions
    pots: np.ndarray


class RangeValues:
    """A game's betting tree, ready for any board.

    Raises:
        InputError: The game is not for two players with equal stacks, or its tree is too large.
    """

    def __init__(self, game: Game) -> None:
        _check_game(game)
        self._shape, self._unit = game.rules.shape, game.rules.unit
        self._given = tuple(parse_cards((game.subgame and game.subgame.board) or ""))
        start = Start(1, game.rules.stacks, self._given).first_hand(game)
        if start.actor is None:
            raise InputError("The blinds leave the learner no decision to make. Give larger stacks.")
        try:
            tree = BettingTree(start, functools.partial(moves_on_menu, game.actions))
        except InputError:
            tree = None
        if tree is None or tree.decisions > MOST_DECISIONS:
            raise InputError(
                f'The method "ranges" takes a game of at most {MOST_DECISIONS:,} public decisions, and this '
                f"one has {f'{tree.decisions:,}' if tree else 'far more'}. {_REMEDY}"
            )
        self.decisions = tree.decisions
        self._list_lines(tree, game)
        self._ranges, holdings = first_ranges(game), holdings_of(self._shape)
        self._masks = np.array([mask_of(cards) for cards in holdings.tolist()])
        self._cards = np.column_stack([holdings, 52 + np.arange(len(holdings))])[:, :2].copy()
        # Where all betting is before the flop, a table has each showdown's mean over all boards.
        self._by_table = self._streets[-1].board_size == 0 and self._shape.board_sizes[-1] == 5
        self._deck = [card for card in self._shape.deck if card not in self._given]
        self._to_come = 0 if self._by_table else self._shape.board_sizes[-1] - len(self._given)
        self._held_out = {_without_suits(parse_cards(board)) for board in held_out_rivers(game)}
        self._tables: dict[bytes, list[np.ndarray]] = {}

    def _list_lines(self, tree: BettingTree, game: Game) -> None:
        lines: list[tuple[int, int, int, int, float, float]] = []
        hands: dict[int, list[tuple[int, Hand]]] = {}

        def add(line: Line, hand: Hand, parent: int, action: int) -> None:
            while line.kind == DEAL:
                line = line.children[0]
            number = len(lines)
            lines.append((parent, action, line.player, -1, line.sure / self._unit, line.stake / self._unit))
            if line.kind == DECISION:
                hands.setdefault(line.street, []).append((number, hand))
                actions = np.flatnonzero(game.actions.moves(Views.of(hand))[0] != NO_MOVE).tolist()
                for child, move, its_action in zip(line.children, line.moves, actions, strict=True):
                    after = hand.copy()
                    after.play(move)
                    add(child, after, number, its_action)

        add(tree.roots[0][0], tree.start, -1, -1)
        self._lines, self._streets = np.array(lines, _LINE), []
        self._lines["spot"][[number for street in hands.values() for number, _ in street]] = range(
            self.decisions
        )
        for street, listed in hands.items():
            records = np.concatenate([hand.record for _, hand in listed], dtype=tree.start.record.dtype)
            self._streets.append(
                _Street(self._shape.board_sizes[street], records, records["pot"] / self._unit)
            )

    def most_rows(self, boards: int) -> int:
        """A bound on the rows that `of` gives for the boards of one `draw_boards`."""
        return min(boards, math.perm(len(self._deck), self._to_come)) * self.decisions * len(self._masks)

    def draw_boards(self, count: int, rng: np.random.Generator) -> list[Board]:
        """Whole boards at random, none held out, or each board once if there are no more than `count`."""
        if math.perm(len(self._deck), self._to_come) <= count:
            return [(*self._given, *cards) for cards in itertools.permutations(self._deck, self._to_come)]
        boards: list[Board] = []
        while len(boards) < count:
            board = self._draw_board(rng)
            if _without_suits(board) not in self._held_out:
                boards.append(board)
        return boards

    def _draw_board(self, rng: np.random.Generator) -> Board:
        if self._streets[0].board_size < self._shape.board_sizes[-1]:
            return (*self._given, *rng.permutation(self._deck)[: self._to_come].tolist())
        # Here each board is a game of its own, so rare textures may come more often than in play. If they do
        # not, the policy drifts on them between visits, and they become most of its exploitability.
        boards = rng.permuted(np.tile(self._deck, (_CANDIDATES, 1)), axis=1)[:, : self._to_come]
        textures = _textures(boards)
        weights = np.bincount(textures)[textures] ** -_EVENNESS
        return tuple(boards[rng.choice(_CANDIDATES, p=weights / weights.sum())].tolist())

    def of(self, agent: Agent, boards: Sequence[Board]) -> list[Valued]:
        """The values when `agent` plays both seats, summed over `boards`."""
        asker, asked = RangeAsker(agent), {}
        for board in boards:
            for street in self._streets:
                if (cards := board[: street.board_size]) not in asked:
                    asked[cards] = self._ask(asker, street, cards)
            self._add_board(board, [asked[board[: street.board_size]] for street in self._streets])
        return [valued for valued, _ in asked.values()]

    def _ask(self, asker: RangeAsker, street: _Street, cards: Board) -> tuple[Valued, np.ndarray]:
        """Rows whose sums are still 0, and the row of each decision and holding."""
        wanted = np.tile(self._ranges.any(axis=0), (len(street.records), 1))
        questions, answer = asker.ask(views_on(street.records, cards), wanted)
        policy, sums = answer.probabilities, np.zeros((3, len(questions.spots)))
        valued = Valued(questions.views, street.pots[questions.spots], policy, np.zeros_like(policy), *sums)
        return valued, questions.numbers

    def _add_board(self, board: Board, asked: list[tuple[Valued, np.ndarray]]) -> None:
        # Holdings that are alike on every street play alike, so the passes take each such class as one.
        live = np.flatnonzero((self._masks & mask_of(board) == 0) & (asked[0][1][0] != NOT_ASKED))
        keys = functools.reduce(lambda key, each: key << 12 | each[1][0, live], asked, np.int64(0))
        _, firsts, classes = np.unique(keys, return_index=True, return_inverse=True)
        rows = np.concatenate([numbers[:, live[firsts]] for _, numbers in asked])
        spans = np.cumsum([0, *(len(numbers) for _, numbers in asked)])

        reach = np.ones((2, len(self._lines), len(firsts)))
        for (valued, _), first, end in zip(asked, spans, spans[1:], strict=False):
            _spread_reach(self._lines, first, end, rows, valued.policy, reach)
        met, ahead = self._showdowns(board, live, classes, reach)
        values = np.zeros_like(reach)
        _value_ends(self._lines, met, ahead, values)
        for (valued, _), first, end in reversed(list(zip(asked, spans, spans[1:], strict=False))):
            _gather_values(self._lines, first, end, rows, reach, met, values, *valued[2:])

    def _showdowns(
        self, board: Board, live: np.ndarray, classes: np.ndarray, reach: np.ndarray
    ) -> np.ndarray:
        """By player, class and line: the weight of the deals that come there, and of wins less losses."""
        weights, opposing = self._ranges[:, live], np.ascontiguousarray(reach[::-1].transpose(0, 2, 1))
        if self._by_table:
            if (key := classes.tobytes()) not in self._tables:
                members, wins = np.eye(reach.shape[2])[classes], matchups.wins() / matchups.BOARDS
                self._tables[key] = [
                    members.T @ pairs @ members for pairs in (matchups.compatible(), wins - wins.T)
                ]
            return np.array([pairs @ opposing for pairs in self._tables[key]])
        strengths, sums = np.empty(len(live), np.int64), np.zeros((2, *opposing.shape))
        _rank_holdings(self._masks[live], mask_of(board), strengths)
        order = strengths.argsort()
        holdings = strengths[order], self._cards[live[order]], classes[order]
        for player in (0, 1):
            passed = np.zeros((_CARD_SLOTS + 1, len(self._lines)))
            its = weights[player, order], weights[1 - player, order], opposing[player]
            _sweep(*holdings, *its, passed, *sums[:, player])
        return sums


def _textures(boards: np.ndarray) -> np.ndarray:
    """A number for each board's pairs and trips, and for how near it is to a flush and to a straight."""
    ranks, suits = boards // 4, boards % 4
    pairings = (ranks[:, :, None] == ranks[:, None]).sum(axis=(1, 2))
    suited = (suits[:, :, None] == np.arange(4)).sum(axis=1).max(axis=1)
    connected = MOST_CONNECTED[np.bitwise_or.reduce(1 << ranks, axis=1)]
    return (pairings * 6 + suited.clip(2)) * 6 + connected.clip(3)


def _without_suits(cards: Sequence[int]) -> tuple[int, ...]:
    """The same for all boards that differ only by the order of their cards and the names of their suits."""
    return tuple(sorted(sum(1 << card // 4 for card in cards if card % 4 == suit) for suit in range(4)))


def _check_game(game: Game) -> None:
    needs = {
        f"two players, not {game.num_players}": game.num_players != 2,
        "fixed and equal stacks": game.stack_range or len(set(game.rules.stacks)) > 1,
        "single hands, not a match": game.episode == "match",
        "no choice at the showdown": game.rules.showdown == "choose",
        "a menu of bets, not 'exact' actions": game.actions.kind == "exact",
    }
    for need, is_unmet in needs.items():
        if is_unmet:
            raise InputError(f'The method "ranges" needs {need}. {_REMEDY}')


@kernel
def _rank_holdings(masks: np.ndarray, board: int, strengths: np.ndarray) -> None:
    for holding in range(len(masks)):
        strengths[holding] = hand_value(masks[holding] | board)


@vector_kernel
def _spread_reach(
    lines: np.ndarray, first: int, end: int, rows: np.ndarray, policy: np.ndarray, reach: np.ndarray
) -> None:
    """Writes each player's chance of the lines that follow the decisions from `first` to `end`."""
    for number in range(1, len(lines)):
        parent, action = lines[number].parent, lines[number].action
        actor, spot = lines[parent].player, lines[parent].spot
        if first <= spot < end:
            for i in range(rows.shape[1]):
                reach[actor, number, i] = reach[actor, parent, i] * policy[rows[spot, i], action]
                reach[1 - actor, number, i] = reach[1 - actor, parent, i]


@vector_kernel
def _sweep(
    strengths: np.ndarray,
    cards: np.ndarray,
    classes: np.ndarray,
    own: np.ndarray,
    other: np.ndarray,
    reach: np.ndarray,
    passed: np.ndarray,
    met: np.ndarray,
    ahead: np.ndarray,
) -> None:
    """Adds to `met` and `ahead`, going from the weakest holding up.

    `passed` sums the opponent's weight so far for each card, and in its last row for all. Wins less losses
    are what lies below a holding, plus what lies below or level with it, less all that it meets.
    """
    total, start = passed[_CARD_SLOTS], 0
    while start < len(cards):
        end = start
        while end < len(cards) and strengths[end] == strengths[start]:
            end += 1
        _add_unblocked(cards, classes, own, passed, ahead, start, end)
        for i in range(start, end):
            one, two, its, weight = passed[cards[i, 0]], passed[cards[i, 1]], reach[classes[i]], other[i]
            for line in range(len(total)):
                chance = weight * its[line]
                total[line] += chance
                one[line] += chance
                two[line] += chance
        _add_unblocked(cards, classes, own, passed, ahead, start, end)
        start = end
    _add_unblocked(cards, classes, own, passed, met, 0, len(cards))
    for group in range(len(met)):
        for line in range(len(total)):
            ahead[group, line] -= met[group, line]
    for i in range(len(cards)):  # A holding blocks itself with both cards, and so was taken off twice.
        sums, its, weight = met[classes[i]], reach[classes[i]], own[i] * other[i]
        for line in range(len(total)):
            sums[line] += weight * its[line]


@vector_kernel
def _add_unblocked(
    cards: np.ndarray,
    classes: np.ndarray,
    own: np.ndarray,
    passed: np.ndarray,
    out: np.ndarray,
    start: int,
    end: int,
) -> None:
    total = passed[_CARD_SLOTS]
    for i in range(start, end):
        one, two, sums, weight = passed[cards[i, 0]], passed[cards[i, 1]], out[classes[i]], own[i]
        for line in range(len(total)):
            sums[line] += weight * (total[line] - one[line] - two[line])


@vector_kernel
def _value_ends(lines: np.ndarray, met: np.ndarray, ahead: np.ndarray, values: np.ndarray) -> None:
    for number in range(len(lines)):
        line = lines[number]
        for player in range(2 if line.player < 0 else 0):
            sure = -line.sure if player else line.sure
            for i in range(values.shape[2]):
                values[player, number, i] = (
                    sure * met[player, i, number] + line.stake * ahead[player, i, number]
                )


@vector_kernel
def _gather_values(
    lines: np.ndarray,
    first: int,
    end: int,
    rows: np.ndarray,
    reach: np.ndarray,
    met: np.ndarray,
    by_line: np.ndarray,
    policy: np.ndarray,
    values: np.ndarray,
    dealt: np.ndarray,
    own: np.ndarray,
    opposing: np.ndarray,
) -> None:
    """Sums `by_line` up to the decisions from `first` to `end`, and adds to their rows."""
    for number in range(len(lines) - 1, 0, -1):
        parent, action = lines[number].parent, lines[number].action
        actor, spot = lines[parent].player, lines[parent].spot
        if not first <= spot < end:
            continue
        for i in range(rows.shape[1]):
            row, value = rows[spot, i], by_line[actor, number, i]
            values[row, action] += value
            by_line[actor, parent, i] += policy[row, action] * value
            by_line[1 - actor, parent, i] += by_line[1 - actor, number, i]
        for i in range(rows.shape[1] if number == parent + 1 else 0):
            dealt[rows[spot, i]] += met[actor, i, 0]
            own[rows[spot, i]] += met[actor, i, 0] * reach[actor, parent, i]
            opposing[rows[spot, i]] += met[actor, i, parent]
