"""Prices each decision of an agent against a best response, by putting the solver in the agent's place.

Hand the agent's decisions over to the solver one by one, the latest first, while the exploiter keeps its
plan. Each step lowers the exploiter's winnings by that decision's cost. So the costs add up to what the
exploiter wins from the agent, less what the same plan wins from the solver.
"""

import collections
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.cards import format_cards
from holdem_env.core.hand import Hand
from holdem_env.core.moves import CALL, CHECK, FOLD, NAMES, format_move
from holdem_env.evaluation.exploiters.response.responses import Response
from holdem_env.evaluation.exploiters.response.starts import Start
from holdem_env.evaluation.leaks.parts import CostlySpot
from holdem_env.evaluation.leaks.words import (
    CHOICES,
    Act,
    Situation,
    choice_of,
    ending,
    in_order,
    street_name,
)
from holdem_env.ranges.holdings import CHART_CELL, STARTING_HANDS
from holdem_env.solving.bet_sizes import StreetSizes
from holdem_env.solving.betting_tree import DEAL, DECISION, Line
from holdem_env.solving.cfr import Solver
from holdem_env.solving.profile import Node, Profile
from holdem_env.solving.tree import PublicTree
from holdem_env.support.errors import InputError

KEPT_SPOTS = 5
_MOST_WALKED = 10  # boards on which every decision is priced, which are enough for Leduc
_MOST_SOLVED = 50  # boards, which are enough for a turn
_RARE = 0.002  # A size of the agent's own that it bets with less of its range is not priced.
_ONE_BET = StreetSizes([0.75])


@dataclasses.dataclass
class Costs:
    """What was found at one start. Amounts are chips, as the mean of both seats.

    Attributes:
        chips: By `Situation`, or by a street and some words.
        choices: By situation, the agent's and the solver's `CHOICES`, each times the chance of coming there.
        spots: The costliest decisions, each after its chips.
        is_solved: Whether the solver could be asked. If not, `chips` go by how the first street ends.
    """

    chips: dict[Any, float] = dataclasses.field(default_factory=lambda: collections.defaultdict(float))
    choices: dict[Situation, np.ndarray] = dataclasses.field(default_factory=dict)
    spots: list[tuple[float, CostlySpot]] = dataclasses.field(default_factory=list)
    is_solved: bool = True

    def add(self, choice: "Choice", chips: float, unit: int) -> None:
        """Takes a decision, and what it costs in the hands where the agent has its seat."""
        self.chips[choice.situation] += chips / 2
        shares = choice.shares()
        self.choices[choice.situation] = self.choices.get(choice.situation, 0) + choice.chance * shares
        if chips > 0 and (len(self.spots) < KEPT_SPOTS or chips / 2 > self.spots[-1][0]):
            self.spots.append((chips / 2, choice.spot(chips / choice.chance / unit)))
            self.spots = sorted(self.spots, key=lambda entry: -entry[0])[:KEPT_SPOTS]


class Choice(NamedTuple):
    """One decision of the agent."""

    situation: Situation
    board: str
    history: list[str]
    pot: int
    chance: float
    moves: Sequence[int]
    holdings: np.ndarray
    reach: np.ndarray  # the agent's range
    strategies: np.ndarray  # (2, moves, holdings): the agent's and the solver's

    def _by_choice(self) -> np.ndarray:
        return np.eye(len(CHOICES))[[*map(choice_of, self.moves)]].T @ self.strategies

    def shares(self) -> np.ndarray:
        """(2, choices), over the agent's range."""
        return self._by_choice() @ self.reach / self.reach.sum()

    def spot(self, cost_bb: float) -> CostlySpot:
        """The decision as a result shows it."""
        cells, names = CHART_CELL, list(STARTING_HANDS)
        if self.holdings.shape[1] == 1:
            cells, names = np.arange(len(self.holdings)), [format_cards(cards) for cards in self.holdings]
        sums = np.array(
            [[np.bincount(cells, row * self.reach) for row in rows[::-1]] for rows in self._by_choice()]
        )
        totals = np.bincount(cells, self.reach)
        chart = {
            names[cell]: (sums[..., cell] / totals[cell]).round(3).tolist()
            for cell in np.flatnonzero(totals > 1e-3 * totals.max())
        }
        shares = self.strategies @ self.reach / self.reach.sum()
        made = np.flatnonzero(shares.max(axis=0) >= 0.005).tolist()
        agent, solver = shares[:, made].round(4).tolist()
        return CostlySpot(
            self.situation.compare(*self.shares()),
            self.board,
            self.history,
            self.pot,
            self.chance,
            round(cost_bb, 6),
            [format_move(self.moves[column]) for column in made],
            agent,
            solver,
            chart,
        )


def costs_of(responses: Sequence[Response]) -> Costs:
    """From the best responses of both players at one start."""
    costs = Costs()
    try:
        if len(responses[0].root.profile.tree.boards.listed) <= _MOST_WALKED or _is_turn(responses[0].root):
            for response in responses:
                _Comparison(response).add_to(costs)
            return costs
    except InputError:  # The solver's tree does not fit, which must not cost the result.
        pass
    costs = Costs(is_solved=False)
    for response in responses:
        for node in _ends(response.root):
            street, acts = _acts(node, 1 - response.player)
            costs.chips[street, ending(street, acts)] += _won(node, response.player, node.ranges) / 2
    return costs


def _is_turn(root: Node) -> bool:
    return 1 / root.profile.tree.boards.chance_of(root.profile.tree.shape.board_sizes[-1]) < _MOST_SOLVED


def _ends(node: Node) -> Iterator[Node]:
    if node.kind != DECISION:
        yield node
    for child in node.children:
        if child.chance > 0:
            yield from _ends(child)


def _acts(node: Node, agent: int) -> tuple[str, list[Act]]:
    """The street of the latest betting, and its moves."""
    shape, line, acts = node.profile.tree.shape, node.line, list[Act]()
    while (parent := line.parent) and parent.kind == DECISION:
        column = parent.children.index(line)
        move, size = parent.moves[column], 0.0 if shape.is_limit else parent.sizes[column]
        all_in = move == parent.all_in and not shape.is_limit
        acts.insert(0, Act(parent.player == agent, NAMES.get(move, "raise"), size, all_in))
        line = parent
    return street_name(shape, line.street), acts


def _joint(node: Node, player: int, ranges: np.ndarray) -> np.ndarray:
    """By holding of `player`, the chance that a hand comes here with it."""
    tree = node.profile.tree
    return (
        ranges[player]
        * tree.opposing(ranges[1 - player])
        * tree.boards.chance_of(len(node.cards))
        / tree.deals
    )


def _won(node: Node, player: int, ranges: np.ndarray) -> float:
    """What the hands that come here add to a player's winnings."""
    return float(_joint(node, player, ranges) @ np.nan_to_num(node.values(player) - node.line.paid[player]))


class _Comparison:
    """Solves the game of a response, with the agent's moves beside those of the exploiter's menu."""

    def __init__(self, response: Response) -> None:
        self._response, self._agent, given = response, 1 - response.player, response.root.profile.tree
        self._is_walked = len(given.boards.listed) <= _MOST_WALKED
        self._start, self._earlier = given.betting.start, given.betting.earlier_moves
        self._own_moves = dict(self._agents_moves(response.root))
        tree = PublicTree(self._start, self._menu, list(given.ranges), symmetric=False, by_history=True)
        solver = Solver(tree)
        solver.run(*((0.01, 2000) if tree.size < 20_000 else (0.2, 300) if self._is_walked else (1, 80)))
        self._solved = solver.profile
        self._mixed = Profile(tree)  # the solver's strategies, until the exploiter's plan is written in
        self._mixed.weights[:] = self._solved.weights
        self._visits: list[tuple[Node, Node, Node, np.ndarray]] = []
        self._walk(self._solved.root, self._mixed.root, response.root, response, tree.ranges)

    def _agents_moves(self, node: Node) -> Iterator[tuple[tuple[int, ...], list[int]]]:
        least = _RARE * node.profile.tree.ranges[self._agent].sum()
        usual = [child for child in node.children if child.ranges[self._agent].sum() >= least]
        if node.player == self._agent:
            yield tuple(node.line.history), [child.line.history[-1] for child in usual]
        for child in usual:
            yield from self._agents_moves(child)

    def _menu(self, hand: Hand) -> list[int]:
        menu = self._response.exploiter.menu(hand)
        if hand.street == self._start.street:
            return in_order([*menu, *self._own_moves.get(Start.of(hand).moves[self._earlier :], ())])
        if self._is_walked or hand.rules.shape.is_limit:
            return list(menu)
        return [FOLD, CALL] if hand.to_call else [CHECK, *[move for move in _ONE_BET(hand) if move > 0][:1]]

    def _walk(self, solved: Node, mixed: Node, given: Node, response: Response, ranges: np.ndarray) -> None:
        """Follows the three trees as far as the agent and the exploiter go, whose `ranges` these are."""
        tree, line = solved.profile.tree, solved.line
        if line.kind not in (DECISION, DEAL) or _joint(solved, 0, ranges).sum() < 1e-9:
            return
        if line.kind == DEAL and self._is_walked:
            for board in tree.boards.listed[1:]:
                cards, left = format_cards(board.cards[len(solved.cards) :]), tree.boards.without(board.cards)
                if line.children[0].kind == DECISION and _joint(solved, 0, ranges * left).sum() > 1e-9:
                    later = response.later(given, cards)
                    self._walk(solved.deal(cards), mixed.deal(cards), later.root, later, ranges * left)
            return
        if line.kind == DEAL or line.player == self._agent:
            self._visits.append((solved, mixed, given, ranges))
        if line.kind == DEAL:
            return
        strategy = _on_moves(given, line)
        if line.player != self._agent:
            # Against a range that cannot be there, the exploiter has no plan, and keeps the solver's.
            number = tree.boards.find(solved.cards)[0]
            held = tree.places.held_on(number, line.player)
            planned = tree.opposing(ranges[self._agent])[held] > 1e-12
            self._mixed.weights_at(number, line)[:, planned] = strategy[:, held[planned]]
        nodes = dict(zip(given.line.moves, given.children, strict=True))
        for move, chances, *children in zip(
            line.moves, strategy, solved.children, mixed.children, strict=True
        ):
            if move in nodes:
                narrowed = ranges.copy()
                narrowed[line.player] *= chances
                self._walk(children[0], children[1], nodes[move], response, narrowed)

    def add_to(self, costs: Costs) -> None:
        agent = self._agent
        for solved, mixed, given, ranges in self._visits:
            street, acts = _acts(solved, agent)
            if solved.kind == DEAL:
                later = street_name(solved.profile.tree.shape, solved.line.street + 1)
                betting = "a bet was called" if any(act.kind == "raise" for act in acts) else "both checked"
                chips = _won(given, 1 - agent, ranges) + _won(mixed, agent, ranges)
                costs.chips[later, f"all play after {betting} on the {street}"] += chips / 2
                continue
            strategies = np.array([_on_moves(given, solved.line), np.nan_to_num(solved.strategy)])
            joint, values = _joint(solved, agent, ranges), np.nan_to_num(mixed.move_values())
            losses = (strategies[1] * values).sum(axis=0) - values
            choice = Choice(
                Situation.after(street, acts),
                solved.board,
                solved.history,
                solved.pot,
                float(joint.sum()),
                solved.line.moves,
                solved.holdings,
                ranges[agent],
                strategies,
            )
            costs.add(choice, float((strategies[0] * losses).sum(axis=0) @ joint), self._start.rules.unit)


def _on_moves(node: Node, line: Line) -> np.ndarray:
    """(moves of `line`, holdings): the strategy at a node of another tree."""
    rows = dict(zip(node.line.moves, np.nan_to_num(node.strategy), strict=True))
    return np.array([rows.get(move, np.zeros(len(node.holdings))) for move in line.moves])
