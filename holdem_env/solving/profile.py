"""Both players' strategies on a public tree: their values, best responses to them, and each node."""

import dataclasses
import functools
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.core.deck import place_cards
from holdem_env.core.hand import Hand
from holdem_env.core.hand_setup import chosen_cards
from holdem_env.core.moves import ALL_IN, CALL, CHECK, format_move, parse_move
from holdem_env.core.table import STREETS
from holdem_env.ranges.range import Range
from holdem_env.solving.betting_tree import DEAL, DECISION, Line
from holdem_env.solving.passes.walk import add_up_range, walk, walk_board
from holdem_env.solving.passes.work import BEST, FOLLOW, PASS, RESPOND, new_pass
from holdem_env.solving.places import starts_of
from holdem_env.solving.tree import PublicTree
from holdem_env.support.errors import IllegalMoveError, InputError, OutOfOrderError, quote, whole_number
from holdem_env.support.lanes import aligned_zeros

# Gives the probabilities at a decision, as (moves, holdings). Only holdings in the player's range are read.
StrategyAt = Callable[["Node"], np.ndarray]

_KEPT_BYTES = 2**26  # of passes whose values nodes have read


class Values(NamedTuple):
    """Chips won in a hand, by player."""

    played: tuple[float, float]  # when both keep to their strategies
    best_responses: tuple[float, float]  # when that player alone does the best that it can

    @property
    def exploitability(self) -> float:
        """What a best response wins, as the mean of both players."""
        return sum(self.best_responses) / 2


# The passes that give `Values`.
MEASURING = (new_pass(0, FOLLOW), new_pass(0, BEST), new_pass(1, BEST))


def values_from(results: list[float]) -> Values:
    """From the results of the passes `MEASURING`."""
    played, first, second = results
    return Values((played, -played), (first, second))


class Profile:
    """A strategy for each player of a tree.

    Args:
        tree: The tree.
        weights: The strategies, as `PublicTree.new_strategy` lays them out. By default both players choose
            evenly.
    """

    def __init__(self, tree: PublicTree, weights: np.ndarray | None = None) -> None:
        if weights is None:
            tree.check_fits(8 * tree.size)
        self.tree, self.starts = tree, tree.starts
        self.weights = tree.new_strategy(np.float64) if weights is None else weights
        self._passes: dict[tuple[int, int, int], np.ndarray] = {}

    @classmethod
    def of(cls, tree: PublicTree, strategy: StrategyAt, players: Collection[int] = (0, 1)) -> "Profile":
        """Asks for a strategy at each decision that its player can reach.

        Args:
            tree: The tree.
            strategy: Takes a `Node`, whose `ranges` it may read, and gives an array (moves, holdings).
            players: Whose decisions to ask about. Any other player chooses evenly.

        Returns:
            The profile, in float64.

        Raises:
            InputError: It does not fit in memory, or an answer has the wrong shape or is no probability.
        """
        profile = cls(tree)
        for _ in profile._fill(strategy, players):
            pass
        return profile

    @property
    def root(self) -> "Node":
        """The first decision."""
        return Node(self, self.tree.betting.roots[0][0], self.tree.boards.listed[0].cards)

    def values(self) -> Values:
        """What each player wins as they play, and what each could win with a best response."""
        return values_from(self.tree.run(self.tree.work(self.weights, self.weights), MEASURING))

    def best_response(self, player: int) -> "Profile":
        """A copy in which `player` always takes the best move against the other's strategy."""
        self.tree.check_fits(self.weights.nbytes)
        weights = self.tree.new_strategy(self.weights.dtype)
        weights[:] = self.weights
        self.tree.run(self.tree.work(self.weights, weights), [new_pass(_checked_player(player), RESPOND)])
        return Profile(self.tree, weights)

    def weights_on(self, board: int, player: int) -> np.ndarray:
        """(moves, places): the part of `weights` for all of a player's decisions on a listed board."""
        tree = self.tree
        weights = self.weights[self.starts[board, player] :][: tree.sizes[board, player]]
        return weights.reshape(-1, tree.widths[board, player])[:, : tree.boards.counts[board, player]]

    def weights_at(self, board: int, line: Line) -> np.ndarray:
        """(moves, places): the part of `weights` for one decision on a listed board."""
        return self.weights_on(board, line.player)[line.slot : line.slot + len(line.moves)]

    def probabilities(self, board: int, line: Line, places: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(moves, places): the strategy at a decision on a listed board."""
        weights = np.maximum(self.weights_at(board, line)[:, places], 0, dtype=np.float64)
        weights += weights.sum(axis=0) == 0
        return weights / weights.sum(axis=0)

    def _fill(self, strategy: StrategyAt, players: Collection[int]) -> Iterator[int]:
        """Writes the strategy a board at a time, and yields each board's number when it is written."""
        deals: list[list[Node]] = []  # by depth, the nodes that the next board follows
        for number, board in enumerate(self.tree.boards.listed):
            del deals[board.depth :]
            waiting = [node._dealt(board.cards) for node in deals[-1]] if deals else [self.root]
            deals.append([])
            for node in waiting:
                if node.kind == DEAL:
                    deals[-1].append(node)
                elif node.kind == DECISION:
                    if node.player in players and node.ranges[node.player].any():
                        self.weights_at(number, node.line)[:] = self._asked(strategy, node, number)
                    waiting += node.children
            yield number

    def _asked(self, strategy: StrategyAt, node: "Node", board: int) -> np.ndarray:
        given = np.asarray(strategy(node), np.float64)
        if given.shape != (shape := (len(node.line.moves), len(self.tree.holdings))):
            raise InputError(f"The strategy at {node!r} must have the shape {shape}, not {given.shape}.")
        holdings = self.tree.places.held_on(board, node.line.player)
        given = np.where(node.ranges[node.line.player, holdings] > 0, given[:, holdings], 1 / len(given))
        if not (given.min() >= 0 and np.abs(given.sum(axis=0) - 1).max() < 1e-2):
            raise InputError(f"The strategy at {node!r} must give each holding probabilities that sum to 1.")
        return given

    def _counterfactual_values(self, board: int, player: int, mode: int) -> np.ndarray:
        """(rows, places): the values of a pass over a listed board and those that follow it."""
        if (board, player, mode) not in self._passes:
            work = self.tree.work(self.weights, self.weights, keep=True)
            task, path = np.array([new_pass(player, mode)], PASS)[0], [board]
            while path[0]:
                path.insert(0, self.tree.boards.listed[path[0]].parent)
            for earlier in path[:-1]:
                walk_board(work, task, earlier, 0, 0)
            walk(work, task, board, 0)
            if len(self._passes) > max(_KEPT_BYTES // work.rows.nbytes, 1):
                del self._passes[next(iter(self._passes))]
            self._passes[board, player, mode] = work.rows.reshape(-1, work.width)
        return self._passes[board, player, mode]


def measure(tree: PublicTree, strategy: StrategyAt, players: Collection[int] = (0, 1)) -> Values:
    """`Profile.of(tree, strategy, players).values()`, holding only one board of each street at a time."""
    sizes = np.array(tree.betting.move_counts) * tree.boards.width
    tree.check_fits(8 * int(sizes.sum()), threads=len(MEASURING))
    window = Profile(tree, aligned_zeros(int(sizes.sum()), np.float64))
    starts = starts_of(sizes)
    window.starts, boards = starts[tree.boards.depths], tree.boards.listed
    tasks = np.array(list(MEASURING), PASS)
    works = [tree.work(window.weights, window.weights)._replace(starts=window.starts) for _ in tasks]
    for number in window._fill(strategy, players):
        ended = [number]
        while ended[-1] and boards[ended[-1]].end == number + 1:
            ended.append(boards[ended[-1]].parent)
        for work, task in zip(works, tasks, strict=True):
            walk_board(work, task, number, 0, 0)
            for board in ended:
                if boards[board].end == number + 1:
                    walk_board(work, task, board, 0, 1)
        if number + 1 < len(boards):
            window.weights[starts[boards[number + 1].depth, 0] :] = 0
    for work, task in zip(works, tasks, strict=True):
        add_up_range(work, task)
    return values_from([tree.chips(value) for value in tasks["value"].tolist()])


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Node:
    """A line of betting on a board, with the strategies of a profile.

    Arrays by holding have the order of `holdings`, which in hold'em is that of `HOLDINGS`. A holding that a
    player cannot have, by its first range or by the board, has NaN as its strategy and values.

    Attributes:
        profile: The strategies.
        line: The betting so far, and the moves that may follow.
        cards: The numbers of the board's cards.
        parent: The node before, or None at the root.
    """

    profile: Profile
    line: Line
    cards: tuple[int, ...]
    parent: "Node | None" = None

    @property
    def kind(self) -> str:
        """What comes next: "decision" or "deal", or else how the hand ended: "fold" or "showdown"."""
        return self.line.kind

    @property
    def player(self) -> int | None:
        """Who is due: 0 for the first player, 1 for the button, and None if nobody is."""
        return self.line.player if self.kind == DECISION else None

    @property
    def street(self) -> str:
        """The street that is being bet, or that has just ended."""
        return STREETS[self.line.street]

    @property
    def board(self) -> str:
        """The cards that are face up."""
        return format_cards(self.cards)

    @property
    def pot(self) -> int:
        """All chips paid so far, this round's bets included."""
        return sum(self.line.paid)

    @property
    def history(self) -> list[str]:
        """The moves since the root."""
        return [format_move(move) for move in self.line.history]

    @property
    def moves(self) -> list[str]:
        """The moves of the player who is due, such as "check" and "raise 100"."""
        return [format_move(move) for move in self.line.moves]

    @property
    def holdings(self) -> np.ndarray:
        """(holdings, hole cards): the cards' numbers."""
        return self.profile.tree.holdings

    @property
    def children(self) -> list["Node"]:
        """The node after each move. For a deal, use `deal`."""
        lines = self.line.children if self.kind == DECISION else ()
        return [Node(self.profile, line, self.cards, self) for line in lines]

    def play(self, *moves: str | int) -> "Node":
        """The node after some moves.

        Args:
            moves: Each as `Hand.play` takes it, such as "check", "raise 100" or "all-in".

        Returns:
            The node.

        Raises:
            IllegalMoveError: A move is not in the tree at that point.
        """
        node = self
        for move in moves:
            code, line = parse_move(move), node.line
            code = (line.all_in or CALL) if code == ALL_IN else code
            code = CHECK if code == CALL and CHECK in line.moves else code
            if code not in line.moves:
                choices = f"Choose from: {', '.join(node.moves)}" if line.moves else f"A {node.kind} is next"
                raise IllegalMoveError(f"The tree has no move {quote(move)} at {node!r}. {choices}.")
            node = node.children[line.moves.index(code)]
        return node

    def deal(self, cards: str) -> "Node":
        """The node after the next street's cards.

        Args:
            cards: Those cards, such as "Qh".

        Returns:
            The node.

        Raises:
            InputError: These cards cannot come.
            OutOfOrderError: No cards are due.
        """
        if self.kind != DEAL:
            raise OutOfOrderError(f"No cards are due at {self!r}, which is a {self.kind}.")
        shape, board = self.profile.tree.shape, (*self.cards, *parse_cards(cards))
        due = shape.board_sizes[self.line.street + 1]
        if len(board) != due or len(set(board) & set(shape.deck)) != due:
            raise InputError(
                f"{due - len(self.cards)} of the deck's cards must come that are not on {self.board!r}, "
                f"not {quote(cards)}."
            )
        return self._dealt(board)

    def _dealt(self, board: tuple[int, ...]) -> "Node":
        return Node(self.profile, self.line.children[0], board, self)

    def hand(self) -> Hand:
        """Plays this line on the engine.

        Returns:
            The hand at this node. Its hidden cards are arbitrary.
        """
        hand = self.profile.tree.betting.start.copy()
        place_cards(hand.record[0], *chosen_cards(2, None, self.board, hand.rules.variant))
        for move in self.line.history:
            hand.play(move)
        return hand

    @functools.cached_property
    def _listed(self) -> tuple[int, int]:
        if self.parent and self.parent.cards == self.cards:
            return self.parent._listed
        return self.profile.tree.boards.find(self.cards)

    def _by_holding(self, player: int, by_place: np.ndarray) -> np.ndarray:
        board, renaming = self._listed
        places = self.profile.tree.places.by_holding(board, player, renaming)
        spread = np.full((*by_place.shape[:-1], len(places)), np.nan)
        spread[..., places >= 0] = by_place[..., places[places >= 0]]
        return spread

    @functools.cached_property
    def strategy(self) -> np.ndarray:
        """(moves, holdings): the probability of each move."""
        if self.kind != DECISION:
            raise OutOfOrderError(f"Nobody has a strategy at {self!r}, which is a {self.kind}.")
        return self._by_holding(self.line.player, self.profile.probabilities(self._listed[0], self.line))

    @functools.cached_property
    def ranges(self) -> np.ndarray:
        """(2, holdings): each player's first weight for a holding, times its chance of these moves."""
        tree, parent = self.profile.tree, self.parent
        if parent is None:
            return tree.ranges
        if parent.kind == DEAL:
            return parent.ranges * tree.boards.without(self.cards)
        ranges = parent.ranges.copy()
        ranges[parent.line.player] *= np.fmax(parent.strategy[parent.line.children.index(self.line)], 0)
        return ranges

    @property
    def shares(self) -> np.ndarray:
        """(2, holdings): the chance that a player has each holding here, given the other's range."""
        joint = self.ranges * [self.profile.tree.opposing(weights) for weights in self.ranges[::-1]]
        return joint / (joint[0].sum() or np.nan)

    @property
    def chance(self) -> float:
        """The chance that a hand comes here, with these very cards."""
        tree = self.profile.tree
        cards = tree.boards.chance_of(len(self.cards))
        return float(self.ranges[0] @ tree.opposing(self.ranges[1])) * cards / tree.deals

    def values(self, player: int, best: bool = False) -> np.ndarray:
        """The chips that come back to each holding, less what it bets from here. A fold is worth 0.

        Args:
            player: 0 or 1.
            best: Whether the player takes the best move from here on, in place of its strategy.

        Returns:
            A value for each holding. It is NaN where the other player never comes here against it.
        """
        tree, player = self.profile.tree, _checked_player(player)
        rows = self.profile._counterfactual_values(self._listed[0], player, BEST if best else FOLLOW)
        values = self._by_holding(player, rows[tree.schedule(True).row_of[self.line]])
        opposing = tree.opposing(self.ranges[1 - player])
        return (
            values * tree.betting.most_paid / np.where(opposing > 0, opposing, np.nan)
            + self.line.paid[player]
        )

    def move_values(self, best: bool = False) -> np.ndarray:
        """What each move is worth to the player who is due, counted as in `values`.

        Args:
            best: Whether the player takes the best moves after this one, in place of its strategy.

        Returns:
            An array (moves, holdings).

        Raises:
            OutOfOrderError: Nobody is due.
        """
        if (player := self.player) is None:
            raise OutOfOrderError(f"Nobody has a move at {self!r}, which is a {self.kind}.")
        paid = self.line.paid[player]
        return np.array([node.values(player, best) + paid - node.line.paid[player] for node in self.children])

    def strategy_of(self, hands: str | None = None) -> dict[str, float]:
        """The probability of each move for some holdings, weighted by how likely each is here.

        Args:
            hands: A holding or a range, such as "AsKd" or "AKs". By default it is the whole range.

        Returns:
            The probability of each of `moves`.

        Raises:
            InputError: Nobody is due, or the player can have none of those holdings.
        """
        strategy = self.strategy
        return dict(zip(self.moves, self._mean(strategy, self.line.player, hands).tolist(), strict=True))

    def value_of(self, player: int, hands: str | None = None) -> float:
        """The mean of `values` for some holdings, weighted by how likely each is here.

        Args:
            player: 0 or 1.
            hands: A holding or a range, such as "AsKd" or "AKs". By default it is the whole range.

        Returns:
            Chips.

        Raises:
            InputError: The player can have none of those holdings.
        """
        return float(self._mean(self.values(player), player, hands))

    def _mean(self, by_holding: np.ndarray, player: int, hands: str | None) -> np.ndarray:
        tree = self.profile.tree
        chosen = tree.ranges[player] * tree.boards.without(self.cards)
        if hands is not None and tree.shape.hole_cards == 1:
            chosen *= np.isin(tree.holdings[:, 0], parse_cards(hands))
        elif hands is not None:
            chosen *= Range(hands).weights > 0
        if not chosen.any():
            raise InputError(
                f"Player {player} cannot hold {quote(hands)} at {self!r}, by its range or the board."
            )
        weights = np.nan_to_num(self.shares[player]) * (chosen > 0)
        weights = weights if weights.any() else chosen  # Holdings that never come here still have a plan.
        return by_holding[..., weights > 0] @ weights[weights > 0] / weights.sum()

    def __repr__(self) -> str:
        return f"<Node: {', '.join(self.history) or 'the start'}{f' on {self.board}' if self.cards else ''}>"


def _checked_player(player: int) -> int:
    return whole_number("player", player, 0, 1)
