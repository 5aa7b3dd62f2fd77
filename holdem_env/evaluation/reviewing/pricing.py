"""Prices the decisions of one recorded hand."""

import collections
import dataclasses
import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.cards import parse_cards
from holdem_env.core.hand import Hand
from holdem_env.core.moves import CALL, NAMES
from holdem_env.core.rules import MAX_CHIPS, Rules
from holdem_env.core.table import STREETS
from holdem_env.core.versions import versions
from holdem_env.evaluation.budget import OverBudget
from holdem_env.evaluation.exploiters.response.starts import Start
from holdem_env.evaluation.leaks.words import in_order
from holdem_env.evaluation.reviewing.reference import RecordedTurn, Reference, turns_of
from holdem_env.history import Replay
from holdem_env.ranges.holdings import HOLDING_OF
from holdem_env.solving.bet_sizes import StreetSizes
from holdem_env.solving.cfr import Solver
from holdem_env.solving.profile import Node
from holdem_env.solving.tree import PublicTree
from holdem_env.support.errors import InputError

_MENUS = {"turn": StreetSizes([0.75], [1]), "river": StreetSizes([0.5, 1], [1])}
_RIVER_TO_COME = StreetSizes([0.75], [])
_NEAR = 1.35  # A real bet takes the place of a size within this factor.
_MOST_RAISES = 2  # that the solver adds to a street of its own accord, before only all-in is left
_OFF_PATH = 0.01  # of a range. After a rarer move, the solver's ranges say nothing.
_MOST_ITERATIONS = 1000


@dataclasses.dataclass(frozen=True)
class PricedDecision:
    """One recorded decision, beside the solver's answer. Amounts in moves are in the file's units.

    Attributes:
        source: The file and the hand's place in it.
        player: Who moved.
        street: "turn" or "river".
        board: The cards that were face up.
        hole: The player's cards.
        line: The earlier moves of the street.
        pot_bb: The pot before the move, in big blinds.
        move: The move that was made.
        cost_bb: What the best move was worth beyond it, in big blinds.
        best: That best move.
        values_bb: What each move in the tree was worth, where a fold is worth 0.
        strategy: How often the solver makes each of them with these cards.
        variant: The hand's game.
    """

    source: str
    player: str
    street: str
    board: str
    hole: str
    line: list[str]
    pot_bb: float
    move: str
    cost_bb: float
    best: str
    values_bb: dict[str, float]
    strategy: dict[str, float]
    variant: str = "no-limit"

    def to_dict(self) -> dict[str, Any]:
        """Turns the decision into plain data.

        Returns:
            A line of `holdem review --json`.
        """
        return dataclasses.asdict(self) | {"versions": versions(self.variant)}


class PricedHand(NamedTuple):
    """What came of one hand."""

    players: list[str]
    decisions: list[PricedDecision]
    skipped: collections.Counter[str]  # decisions, by reason
    reference: str | None
    warnings: Sequence[str] = ()  # the reference's, such as that it was not trained for these stacks


@dataclasses.dataclass(frozen=True)
class Pricer:
    """Prices the decisions of `player`, or of everyone, from a street on."""

    reference: Reference
    player: str | None
    from_street: str
    until: float

    def price(self, replay: Replay) -> PricedHand:
        """Each street is solved on its own, from the reference's ranges at its start."""
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            priced = self._price(replay)
        return priced._replace(warnings=[str(warning.message) for warning in caught or ()])

    def _price(self, replay: Replay) -> PricedHand:
        turns, decisions, skipped = turns_of(replay), list[PricedDecision](), collections.Counter[str]()
        for _, group in itertools.groupby(range(len(turns)), lambda number: turns[number].hand.street):
            wanted, numbers = [], list(group)
            for number in numbers:
                if self.player in (None, replay.players[turns[number].seat]):
                    if reason := self._obstacle(turns[numbers[0]].hand, turns[number]):
                        skipped[reason] += 1
                    else:
                        wanted.append(number - numbers[0])
            count = len(decisions) + len(wanted)
            try:
                if wanted:
                    street = _Street(self, replay, turns[: numbers[0]], turns[numbers[0] : numbers[-1] + 1])
                    decisions.extend(street.price(wanted))
            except OverBudget:
                raise
            except InputError as error:
                skipped[f"not solved: {error}"] += count - len(decisions)
        name = self.reference.agent_at(turns[0].hand).name if decisions else None
        return PricedHand(replay.players, decisions, skipped, name)

    def _obstacle(self, start: Hand, turn: RecordedTurn) -> str | None:
        if start.rules.shape.streets != STREETS:
            return "the game has no turn or river"
        if STREETS.index(start.street) < STREETS.index(self.from_street):
            return f"before the {self.from_street}"
        if len(_seats(start)) != 2 or "all-in" in start.status:
            return "more than two players began the street"
        if "?" in (turn.hand.hole[turn.seat] or "?"):
            return "the player's cards are hidden"
        if "?" in start.board:
            return "a board card is unknown"
        if min(start.stacks[seat] for seat in _seats(start)) > MAX_CHIPS // 4:
            return "the stacks are unknown"
        return None


def _seats(start: Hand) -> list[int]:
    """Those with a bet to make, the first to act first."""
    seats = [seat for seat, status in enumerate(start.status) if status == "active"]
    return sorted(seats, key=lambda seat: seat != start.actor)


class _Street:
    """One street of a recorded hand, as a game between two equal stacks with the real bets in its tree."""

    def __init__(
        self, pricer: Pricer, replay: Replay, earlier: Sequence[RecordedTurn], turns: Sequence[RecordedTurn]
    ) -> None:
        self._pricer, self._replay, self._turns, real = pricer, replay, turns, turns[0].hand
        self._seats, self._big_blind = _seats(real), int(real.record["big_blind"].item())
        pricer.reference.agent_at(real).check_rules(real.rules)
        self._ranges = pricer.reference.first_ranges([*earlier, *turns][0].hand)
        for turn in earlier:
            if turn.seat in self._seats:
                self._narrow(self._ranges, turn)

        self._scale = scale = 1 + real.pot % 2  # Each player pays half of the pot.
        stack, blind = scale * min(real.stacks[seat] for seat in self._seats), scale * self._big_blind
        house = {name: getattr(real.rules, name) for name in ("variant", "min_raise", "max_raises")}
        rules = Rules(small_blind=blind, big_blind=blind, **house)
        hand = Hand.from_street(real.street, scale * real.pot, stack, rules=rules, seed=0, board=real.board)
        self._start, self._moves = hand.copy(), list[int]()
        for turn in turns:
            if hand.actor is None or hand.street != real.street:
                break
            move = turn.move
            if move > 0:  # Chips beyond the shorter stack change nothing.
                move = min(scale * move, hand.max_raise_to) if hand.max_raise_to else CALL
            hand.play(move)
            self._moves.append(move)

    def _narrow(self, ranges: np.ndarray, turn: RecordedTurn) -> None:
        player = self._seats.index(turn.seat)
        ranges[player] = self._pricer.reference.narrow(ranges[player], turn)

    def _menu(self, hand: Hand) -> list[int]:
        if hand.street != self._start.street:
            moves = _RIVER_TO_COME(hand)
            return (
                [move for move in moves if move < 0]
                if hand.to_call and not hand.rules.shape.is_limit
                else moves
            )
        made, moves = Start.of(hand).moves, _MENUS[hand.street](hand)
        if sum(move > 0 for move in made) >= _MOST_RAISES:
            moves = [move for move in moves if move < 0 or move == hand.max_raise_to]
        if len(made) < len(self._moves) and list(made) == self._moves[: len(made)]:
            real = self._moves[len(made)]
            near = [
                move for move in moves if 0 < real / _NEAR < move < min(real * _NEAR, hand.max_raise_to or 0)
            ]
            moves = in_order([real, *set(moves).difference(near)])
        return moves

    def _solve(self, number: int, ranges: np.ndarray) -> Node:
        hand = self._start.copy()
        for move in self._moves[:number]:
            hand.play(move)
        # Every holding has a trace of weight, so that the solver has a plan for the real ones.
        weights = np.maximum(ranges, 1e-6 * ranges.max(axis=1, keepdims=True))
        solver = Solver(PublicTree(hand, self._menu, list(weights), by_history=True))
        solver.run(self._pricer.until, _MOST_ITERATIONS)
        return solver.profile.root

    def price(self, wanted: list[int]) -> Iterator[PricedDecision]:
        """The decisions of these numbers within the street."""
        node = self._solve(0, self._ranges)
        for number, (turn, move) in enumerate(zip(self._turns, self._moves, strict=False)):
            if number in wanted:
                yield self._priced(number, node)
            if number == wanted[-1]:
                return
            after, player = node.play(move), node.line.player
            if after.ranges[player].sum() < _OFF_PATH * node.ranges[player].sum():
                ranges = node.ranges.copy()
                self._narrow(ranges, turn)
                after = self._solve(number + 1, ranges)
            node = after
        raise InputError("Its betting goes on after the shorter stack is all-in.")

    def _priced(self, number: int, node: Node) -> PricedDecision:
        hand, seat, _ = self._turns[number]
        holding = HOLDING_OF[tuple(parse_cards(hand.hole[seat] or ""))]
        values = node.move_values(best=True)[:, holding] / (self._scale * self._big_blind)
        if not np.isfinite(values).all():
            raise InputError("The other player's range has no holding that these cards leave possible.")
        made = node.line.moves.index(self._moves[number])
        names = [self._named(move // self._scale if move > 0 else move) for move in node.line.moves]
        names[made] = self._named(self._turns[number].move)
        return PricedDecision(
            source=self._replay.source,
            player=self._replay.players[seat],
            street=hand.street,
            board=hand.board,
            hole=hand.hole[seat] or "",
            line=[self._named(turn.move) for turn in self._turns[:number]],
            pot_bb=round(hand.pot / self._big_blind, 4),
            move=names[made],
            cost_bb=round(float(values.max() - values[made]), 4),
            best=names[made if values.max() - values[made] < 5e-5 else values.argmax()],
            values_bb=dict(zip(names, (values.round(4) + 0).tolist(), strict=True)),
            strategy=dict(zip(names, node.strategy[:, holding].round(4).tolist(), strict=True)),
            variant=hand.rules.variant,
        )

    def _named(self, move: int) -> str:
        return NAMES.get(move) or f"raise {self._replay.amount(move)}"
